import { EksCluster } from '@cdktf/provider-aws/lib/eks-cluster';
import { Fn, TerraformVariable } from 'cdktf';
import {
  ArgoCdHub,
  ArgoCdInstallation,
  ClusterLogin,
  EksClusterRef,
  EksSpoke,
  HubIdentity,
  PodRoleIdentity,
  PodRoles,
} from 'cdktf-argocd-fleet';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { podRoleName } from '../../../src/base/names';
import { checkFleet } from '../../../stacks/build/check';
import { checkFleetText, inventoryOf } from '../support/fleet';
import { accountStack, addressesOf, configOf, documentOf, fleetOf, ownStack, resourcesOf, synth } from './support';

const statement = { Effect: 'Allow', Action: 'route53:List*', Resource: '*' };
const dns = { namespace: 'dns', serviceAccount: 'dns-sa', policy: { Statement: [statement] } };
const shop = (settings, rest = {}) => ({ spokes: { shop: settings }, ...rest });
const role = (settings) => shop({ podRoles: { dns: { ...dns, ...settings } } });
const withStatement = (changes) => role({ policy: { Statement: [{ ...statement, ...changes }] } });

const folder = mkdtempSync(join(tmpdir(), 'pod-roles-'));
afterAll(() => rmSync(folder, { recursive: true }));
function fromFile(name, content) {
  if (content !== undefined) writeFileSync(join(folder, name), content);
  return role({ policy: undefined, policyFile: join(folder, name) });
}

// prettier-ignore
test.each([
  ['a key that is no prefix', shop({ podRoles: { 'External DNS': dns } }), 'is not a usable prefix'],
  ['a misspelt key', role({ namspace: 'a' }), 'spokes.shop.podRoles.dns.namspace: unknown key "namspace"; did you mean "namespace"?'],
  ['no service account', role({ serviceAccount: undefined }), 'podRoles.dns.serviceAccount: this is required'],
  ['true in place of a role', shop({ podRoles: { dns: true } }), 'podRoles.dns: found true where a map'],
  ['a pattern for a namespace', role({ namespace: 'dns-*' }), 'is not a DNS label'],
  ['leaving out an unknown default', shop({ podRoles: { dsn: false } }, { spokeDefaults: { podRoles: { dns } } }), 'no such role to leave out; did you mean "dns"?'],
  ['two roles for a service account', shop({ podRoles: { a: dns, b: dns } }), 'podRoles.b: dns/dns-sa has the role "a" already'],
  ['a cluster that is not EKS', shop({ access: 'exec', server: 'https://a.example.com', exec: { command: 'a' }, podRoles: { dns } }), 'applies only with an EKS cluster'],
  ['an agent that nothing needs', shop({ podIdentityAgent: 'install' }), 'applies only with podRoles that use Pod Identity'],
  ['a contradicting annotation', shop({ podRoles: { dns }, annotations: { dns_namespace: 'other' } }), 'annotations.dns_namespace: podRoles sets this to "dns"'],
  ["Argo CD's own service account", { hub: { podRoles: { a: { ...dns, namespace: 'argocd', serviceAccount: 'argocd-server' } } } }, 'this service account has the hub role'],
  ["another account's policy", role({ managedPolicies: ['arn:aws:iam::333333333333:policy/a'] }), 'is not in account 111111111111'],
  ["another partition's policy", role({ managedPolicies: ['arn:aws-cn:iam::aws:policy/a'] }), 'start it with arn:aws:'],
  ['two policies', role({ policyFile: 'a.json' }), 'keep one of them'],
  ['an empty policy', role({ policy: {} }), 'the policy has no Statement'],
  ['a statement in place of a policy', role({ policy: statement }), 'IAM does not know the key "Effect"'],
  ['a trust policy', withStatement({ Principal: '*' }), "policy.Statement[0].Principal: a role's own policy names no principal"],
  ["Terraform's spelling", withStatement({ Action: undefined, actions: ['s3:*'] }), 'did you mean "Action"?'],
  ['no resource', withStatement({ Resource: undefined }), 'needs one of Resource and NotResource'],
  ['an empty list of resources', withStatement({ Resource: [] }), 'Resource: found []; give a text'],
  ['an unknown placeholder', withStatement({ Resource: [{ template: '{clutser}' }] }), 'Resource[0]: there is no placeholder {clutser}; did you mean "cluster"?'],
  ['a parameter in a policy', withStatement({ Resource: { ssm: '/a' } }), 'found {"ssm":"/a"}; give a text'],
  ['a lower-case effect', withStatement({ Effect: 'allow' }), 'write Allow or Deny'],
  ['a policy that IAM cannot hold', withStatement({ Resource: 'a'.repeat(10240) }), 'IAM allows 10240; move a part of it to managedPolicies'],
  ['a missing file', fromFile('missing.json'), 'missing.json: there is no such file'],
  ['a file that is not JSON', fromFile('page.json', '<html>'), 'page.json: this is neither a policy nor'],
  ['a file with a bad statement', fromFile('bad.json', '{"Statement":[{"Effect":"Allow","Action":"*"}]}'), 'bad.json: Statement[0]: a statement needs one of Resource'],
])('refuses %s', (_, fleet, message) => {
  expect(() => checkFleet(fleetOf(fleet))).toThrow(message);
});

test('a mistake in a default is reported once, and a role without a policy is warned of', () => {
  const fleet = (settings) => fleetOf({ spokeDefaults: { podRoles: { dns: settings } }, spokes: { a: {}, b: {} } });
  expect(() => checkFleet(fleet({ ...dns, policy: {} }))).toThrow(/^spokeDefaults.podRoles.dns.policy: [^\n]*$/);
  const bare = { ...dns, policy: undefined };
  expect(checkFleet(fleet(bare)).warnings.map(({ message }) => message)).toEqual([
    expect.stringContaining('this role may do nothing'),
  ]);
  expect(checkFleet(fleet({ ...bare, managedPolicies: [] })).warnings).toEqual([]);
});

test("a spoke's role replaces the default whole, and a cluster that is not EKS gets none", () => {
  const own = { namespace: 'other', serviceAccount: 'a', managedPolicies: ['a'] };
  const gke = { access: 'exec', server: 'https://a.example.com', exec: { command: 'a' } };
  const spokeDefaults = { podRoles: { dns }, annotations: { dns_iam_role_arn: 'pasted' } };
  const fleet = checkFleet(fleetOf({ spokeDefaults, spokes: { gke, shop: { podRoles: { dns: own } } } }));
  expect(fleet.spokes.map(({ settings }) => settings.podRoles)).toEqual([undefined, { dns: own }]);
  expect(inventoryOf(fleet).clusters.at(-1).settings.annotations).toEqual({
    dns_iam_role_arn: 'arn:aws:iam::111111111111:role/argocd-acme.pod.shop.dns',
    dns_namespace: 'other',
    dns_service_account: 'a',
  });
});

test("a policy's file is found from the fleet file, and null does not pass for leaving the roles out", () => {
  writeFileSync(join(folder, 'dns.json'), `\ufeff${JSON.stringify({ Statement: statement })}`);
  const read = (fleet) => checkFleetText(stringify(fleetOf(fleet)), join(folder, 'fleet.yaml'));
  const config = synth(read(role({ policy: undefined, policyFile: 'dns.json' })).props)[accountStack()];
  expect(resourcesOf(config, 'aws_iam_role_policy').map(({ policy }) => documentOf(policy))).toEqual([
    { Version: '2012-10-17', Statement: statement },
  ]);
  expect(() => read(shop({ podRoles: null }, { spokeDefaults: { podRoles: { dns } } }))).toThrow(
    'write false for each role to leave out',
  );
});

test("a policy's templates are filled for each cluster, and IAM's own variables stay", () => {
  const Resource = [
    { template: 'arn:{partition}:sqs:{region}:{account}:{cluster}-${aws:userid}' },
    'arn:aws:s3:::{id}',
  ];
  const podRoles = fromFile('queue.json', JSON.stringify({ Statement: { ...statement, Resource } })).spokes.shop
    .podRoles;
  const spoke = { cluster: 'shop-prod', account: '222222222222', region: 'us-east-1', podRoles };
  const fleet = fleetOf(shop(spoke));
  const [{ policy }] = resourcesOf(synth(fleet)[accountStack(spoke.account)], 'aws_iam_role_policy');
  expect(documentOf(policy).Statement.Resource).toEqual([
    'arn:aws:sqs:us-east-1:222222222222:shop-prod-${aws:userid}',
    'arn:aws:s3:::{id}',
  ]);
  expect(checkFleet(fleet).warnings.map(({ message }) => message)).toEqual([
    expect.stringContaining('Statement.Resource[1]: IAM gets "arn:aws:s3:::{id}" as it is'),
  ]);
});

test("more managed policies than IAM's default quota are warned of, and more than its highest refused", () => {
  const attaching = (length) => fleetOf(role({ managedPolicies: Array.from({ length }, (_, index) => `p${index}`) }));
  const warningsOf = (length) => checkFleet(attaching(length)).warnings.map(({ message }) => message);
  expect(warningsOf(10)).toEqual([]);
  expect(warningsOf(25)).toEqual([expect.stringContaining('has 25 policies, and IAM attaches 10 unless')]);
  expect(() => checkFleet(attaching(26))).toThrow('has 26 policies, and IAM attaches at most 25');
});

test("long names fit IAM's limit and stay apart", () => {
  const names = ['a', 'b'].map((end) => podRoleName('f'.repeat(63), 'c'.repeat(63), `external_dns_${end}`, {}));
  expect(names.map(({ length }) => length)).toEqual([64, 64]);
  expect(names[0]).not.toBe(names[1]);
});

test.each([
  ['pod-identity', { podIdentityAgent: 'install', oidcProvider: 'create' }],
  ['irsa', { podIdentityAgent: 'install', oidcProvider: 'create' }],
])('the roles of a hub with %s share its agent and its OIDC provider', (identity, keys) => {
  const podRoles = { dns: { ...dns, identity: 'both' } };
  const config = synth(fleetOf({ hub: { identity, ...keys, podRoles } }))['acme-hub'];
  expect(resourcesOf(config, 'aws_eks_addon')).toHaveLength(1);
  expect(resourcesOf(config, 'aws_iam_openid_connect_provider')).toHaveLength(1);
  expect(Object.keys(config.data)).not.toContain('aws_iam_openid_connect_provider');
});

test('a hub that is handed back forgets its roles', () => {
  const hub = { podIdentityAgent: 'install', podRoles: { dns } };
  const made = addressesOf(synth(fleetOf({ hub }))['acme-hub']).filter((address) => address.includes('PodRoles'));
  const config = synth(fleetOf({ hub: { ...hub, state: 'manual' } }))['acme-hub'];
  expect(made).toHaveLength(4);
  expect(config.removed.map(({ from }) => from)).toEqual(expect.arrayContaining(made));
  expect(addressesOf(config).join()).not.toContain('PodRoles');
});

describe('the construct', () => {
  test("takes tokens, and its ARN comes after the role's association", () => {
    const { stack, cluster } = ownStack();
    const variable = (id) => new TerraformVariable(stack, id, {}).stringValue;
    const options = { namespace: variable('ns'), policy: Fn.jsondecode(variable('json')) };
    const roles = { dns: { ...dns, ...options, managedPolicies: [variable('arn')] } };
    const { annotations } = new PodRoles(stack, 'Roles', { fleetName: 'acme', cluster, roles });
    stack.addOverride('locals.arn', annotations.dns_iam_role_arn);
    const config = configOf(stack);
    expect(config.locals.arn).toMatch(/^\$\{aws_eks_pod_identity_association\..*\.role_arn\}$/);
    expect(resourcesOf(config, 'aws_iam_role_policy')[0].policy).toBe('${jsonencode(jsondecode(var.json))}');
    expect(resourcesOf(config, 'aws_iam_role_policy_attachment')[0].policy_arn).toBe('${var.arn}');
  });

  test('installs one agent on a new cluster, and takes its OIDC provider', () => {
    const { stack } = ownStack();
    const resource = new EksCluster(stack, 'New', { name: 'new', roleArn: 'a', vpcConfig: { subnetIds: [] } });
    const cluster = EksClusterRef.of(resource);
    const login = ClusterLogin.eks(stack, 'NewLogin', cluster);
    const installation = ArgoCdInstallation.helm({ version: '10.1.1' });
    new ArgoCdHub(stack, 'Hub', { fleetName: 'acme', cluster, login, installation, identity: HubIdentity.irsa() });
    const site = { fleetName: 'acme', cluster };
    new PodRoles(stack, 'A', { ...site, roles: { a: { ...dns, identity: PodRoleIdentity.BOTH } } });
    new PodRoles(stack, 'B', { ...site, roles: { b: { ...dns, namespace: 'b' } } });
    const config = configOf(stack);
    expect(resourcesOf(config, 'aws_eks_addon')).toHaveLength(1);
    expect(Object.keys(config.data)).not.toContain('aws_iam_openid_connect_provider');
  });

  test('leaves with its spoke', () => {
    const { stack, cluster } = ownStack();
    const hub = { fleetName: 'acme', roleArn: 'arn:aws:iam::111111111111:role/hub' };
    const spoke = new EksSpoke(stack, 'shop', { hub, cluster });
    new PodRoles(stack, 'Roles', { fleetName: 'acme', cluster, spoke, roles: { dns } });
    spoke.retire();
    expect(addressesOf(configOf(stack)).filter((address) => !address.includes('_Retired_'))).toEqual([]);
  });

  test.each([
    [{ a: dns, b: dns }, 'has the role "a" already'],
    [{ A: dns }, 'is not a usable prefix'],
    [{ a: { ...dns, namespace: undefined } }, 'namespace: this is required'],
    [{ a: { ...dns, identity: 'oidc' } }, '"oidc" is not allowed; use pod-identity, irsa or both'],
    [{ a: { ...dns, policy: '{}' } }, 'roles.a.policy: found text; give an object'],
  ])('fails on bad roles (%#)', (roles, message) => {
    const { stack, cluster } = ownStack();
    expect(() => new PodRoles(stack, 'Roles', { fleetName: 'acme', cluster, roles })).toThrow(message);
  });
});
