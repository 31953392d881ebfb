import fs from 'node:fs';
import path from 'node:path';
import { startRig } from '../rig';
import { cli, doctor } from './support/cli';
import { HUB_ACCOUNT, SHOP_ACCOUNT } from './support/doctor-scene';
import { buildHubByHand, clusterSecret } from './support/hand-built-hub';

let rig;
afterAll(() => rig?.stop());

test('the file that adopt writes for a hand-built hub deploys with nothing destroyed', async () => {
  rig = await startRig({
    clusters: {
      control: { crds: ['argocd-lean'] },
      shop: { account: SHOP_ACCOUNT },
      pay: { name: 'pay-prod', paper: true },
    },
  });
  const [hub, shop] = [rig.cluster('control'), rig.cluster('shop')];
  await buildHubByHand(rig, { spokes: { shop: { role: 'own' }, pay: {} } });
  // `kubectl apply` copies the whole secret into an annotation.
  const edge = clusterSecret('edge-cluster', {
    name: 'edge',
    server: 'https://127.0.0.1:1',
    config: { bearerToken: 'sesame' },
  });
  await hub.kubectl(['apply', '-f', '-'], { input: JSON.stringify(edge) });
  const execProviderConfig = {
    command: 'argocd-k8s-auth',
    args: ['gcp'],
    apiVersion: 'client.authentication.k8s.io/v1beta1',
  };
  const config = { execProviderConfig, tlsClientConfig: { caData: shop.caData } };
  const gke = clusterSecret('gke', {
    name: 'GKE 1',
    server: 'https://127.0.0.1:2',
    config,
    project: 'team',
    namespaces: 'b,a',
    shard: '1',
  });
  await hub.kubectl(['apply', '-f', '-'], { input: JSON.stringify(gke) });
  const secrets = async () =>
    Object.values(await hub.clusterSecrets()).map(({ name, server, config, metadata }) => ({
      ...{
        name,
        server,
        uid: metadata.uid,
        labels: metadata.labels,
        owner: metadata.annotations?.['example.com/owner'],
      },
      ...{
        login: config.awsAuthConfig ?? config.execProviderConfig ?? config.bearerToken,
        caData: config.tlsClientConfig?.caData,
      },
    }));
  const [before, inventory] = [await secrets(), await rig.inventory()];

  const since = (await rig.requests()).at(-1).id;
  const run = await cli(rig, [
    'adopt',
    '--kubeconfig',
    hub.kubeconfig,
    '--assume-role',
    'terraform',
    '--name',
    'acme',
    '--timeout',
    '60',
  ]);
  expect(run).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/takes over 3 clusters[^]*edge: .*stored credential/),
  });
  const actions = (await rig.requests({ since })).map(({ action }) => action);
  expect(actions.filter((action) => !/:(Get|List|Describe)|^sts:AssumeRole$/.test(action))).toEqual([]);
  const fleet = fs.readFileSync(path.join(rig.dir, 'fleet.yaml'), 'utf8');
  expect(fleet).not.toContain('sesame');
  expect(fleet).not.toContain(edge.data.config);

  const project = rig.project({ fleet, as: HUB_ACCOUNT });
  await project.synth();
  expect(project.stackNames()).toHaveLength(4);
  for (const stack of project.stackNames()) {
    const plan = await project.plan(stack);
    expect(plan).toMatchObject({ code: 2 });
    expect((await plan.changes()).filter(({ actions }) => actions.includes('delete'))).toEqual([]);
    await project.apply(stack, { plan });
  }

  expect(await secrets()).toEqual(before);
  expect((await rig.inventory()).accessEntries).toEqual(inventory.accessEntries);
  const token = await rig.argoCdToken('control', before.find(({ name }) => name === 'shop').login);
  expect(await shop.request('GET', '/api/v1/configmaps', { token })).toMatchObject({ status: 200 });
  const { faults, report } = await doctor(rig, ['shop', 'pay', '--fleet', project.fleetFile]);
  expect({ faults, stacks: report.clusters.map(({ stacks }) => stacks[0]) }).toEqual({
    faults: [],
    stacks: [`acme-account-${HUB_ACCOUNT}`, `acme-account-${SHOP_ACCOUNT}`],
  });
});
