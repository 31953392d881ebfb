import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkFleetFile } from '../../stacks/build/check';
import { resourcesOf, synth } from './core/support';
import { root } from './support/docs';
import { inventoryOf } from './support/fleet';

test('one more line gives a cluster its roles, its add-ons and its teams', () => {
  const folder = mkdtempSync(join(tmpdir(), 'platform-'));
  const example = readFileSync(join(root, 'examples/platform/fleet.yaml'), 'utf8');
  const line = '  shop-ap: { account: prod, region: ap-south-1, labels: { purpose: web } }\n';
  writeFileSync(join(folder, 'fleet.yaml'), example.replace('\nspokes:\n', `$&${line}`));
  const fleet = checkFleetFile(join(folder, 'fleet.yaml'));
  rmSync(folder, { recursive: true });

  expect(fleet.warnings).toEqual([]);
  const inventory = inventoryOf(fleet);
  const project = inventory.objects.find(
    ({ object }) => object.kind === 'AppProject' && object.metadata.name === 'shop',
  );
  expect(inventory.projectOptions(project).clusters).toEqual(['shop-ap', 'shop-eu', 'shop-staging']);
  expect(inventory.applicationsOn('shop-ap').map(({ name, namespace }) => [name, namespace])).toEqual([
    ['external-dns-shop-ap', 'external-dns'],
    ['external-secrets-shop-ap', 'external-secrets'],
    ['karpenter-shop-ap', 'kube-system'],
    ['load-balancer-controller-shop-ap', 'kube-system'],
    ['node-pools-shop-ap', 'kube-system'],
    ['search-shop-ap', 'search'],
    ['shop-shop-ap', 'shop'],
  ]);
  const config = synth(fleet.props)['acme-account-222222222222'];
  const added = (type) => resourcesOf(config, type).filter(({ region }) => region === 'ap-south-1');
  expect(
    added('aws_eks_pod_identity_association')
      .map((each) => each.service_account)
      .sort(),
  ).toEqual(['aws-load-balancer-controller', 'external-dns', 'external-secrets', 'karpenter']);
  expect(
    added('aws_eks_access_policy_association')
      .flatMap((each) => each.access_scope.namespaces ?? [])
      .sort(),
  ).toEqual(['search', 'shop']);
});
