// `argocd-fleet roles`. An evaluator of IAM policies that is not ours judges what the roles may do.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { IamRole } from '@cdktf/provider-aws/lib/iam-role';
import { S3Bucket } from '@cdktf/provider-aws/lib/s3-bucket';
import { IamRolePolicy } from '@cdktf/provider-aws/lib/iam-role-policy';
import { App } from 'cdktf';
import { ClusterLogin, EksClusterRef } from 'cdktf-argocd-fleet';
import { Fleet } from 'cdktf-argocd-fleet/stacks';
import YAML from 'yaml';
import { readStacks } from '../../../src/cli/app/synthesized';
import { RESOURCE_TYPES } from '../../../src/cli/recover/resource-types';
import { designRoles } from '../../../src/cli/roles/design';
import { trustGitHub } from '../../../src/cli/roles/github-trust';
import { UNKNOWN, valueOf } from '../../../src/cli/roles/known-values';
import { NEEDS } from '../../../src/cli/roles/needs';
import { rootsOf } from '../../../src/cli/roles/root';
import { StackReading } from '../../../src/cli/roles/stack-reading';
import { packed } from '../../../src/cli/roles/statements';
import { evaluate } from '../../rig/policy';
import { fleetOf } from '../core/support';
import { QUICK_NODE } from '../support/quick-node';

const [HUB, PROD] = ['111111111111', '222222222222'];
const CLI = path.join(__dirname, '../../../dist/src/cli/main.js');
const ROLES = { deployRole: 'deploy', planRole: 'plan' };
const role = (account, name) => `arn:aws:iam::${account}:role/${name}`;
const boundaryOf = (account) => `arn:aws:iam::${account}:policy/argocd-acme.boundary`;
const document = (Statement) => JSON.parse(JSON.stringify({ Version: '2012-10-17', Statement }));
const podRole = (rest) => ({ namespace: 'dns', serviceAccount: 'dns', ...rest });
const allowing = (Action) => ({ Statement: [{ Effect: 'Allow', Action, Resource: '*' }] });

let dir;
beforeAll(() => (dir = fs.mkdtempSync(path.join(os.tmpdir(), 'roles-'))));
afterAll(() => fs.rmSync(dir, { recursive: true }));

const fleetWith = ({ hub = {}, ...rest } = {}) =>
  fleetOf({
    iam: { permissionsBoundary: 'argocd-acme.boundary' },
    backend: { s3: { bucket: 'states', region: 'eu-west-1' } },
    hub: { ...ROLES, secrets: { okta: { ssm: '/acme/okta' } }, ...hub },
    spokeDefaults: { account: PROD, ...ROLES },
    spokes: {
      shop: { podRoles: { dns: podRole({ policy: allowing('route53:ListHostedZones') }) } },
      vault: { access: 'token' },
    },
    ...rest,
  });

function readingsOf(props, extend?) {
  const outdir = path.join(fs.mkdtempSync(path.join(dir, 'app-')), 'cdktf.out');
  const app = new App({ outdir, stackTraces: false });
  const { stacks } = new Fleet(app, props);
  extend?.((name) => stacks.find(({ node }) => node.id === name));
  app.synth();
  const owner = { fleet: props.name, name: props.name, pipeline: props.name };
  return readStacks(outdir).map((stack) => new StackReading(stack, owner));
}

const designOf = (props, extend?) => designRoles(readingsOf(props, extend));

const roleIn = ({ roles }, arn) => roles.find((each) => each.arn === arn);

function may(design, principal, action, resource, context = {}) {
  const identityPolicies = packed(roleIn(design, principal).statements).map(document);
  // A key leaves the decision to the account's own policies, unless its policy says more.
  const open = { Effect: 'Allow', Principal: { AWS: `arn:aws:iam::${HUB}:root` }, Action: 'kms:*', Resource: '*' };
  const resourcePolicy = action.startsWith('kms:') ? document([open]) : undefined;
  return evaluate({ principal, action, resource, identityPolicies, resourcePolicy, context });
}

describe('the roles of a fleet', () => {
  let design;
  beforeAll(() => (design = designOf(fleetWith())));
  const bounded = { 'iam:PermissionsBoundary': boundaryOf(PROD) };
  const cluster = (name) => `arn:aws:eks:eu-west-1:${PROD}:cluster/${name}`;
  const entry = (name, who) => `arn:aws:eks:eu-west-1:${PROD}:access-entry/${name}/role/${PROD}/${who}/id`;
  const parameter = (name) => `arn:aws:ssm:eu-west-1:${HUB}:parameter${name}`;
  const KEY = `arn:aws:kms:eu-west-1:${HUB}:key/1234abcd-12ab-34cd-56ef-1234567890ab`;

  test.each([
    [true, 'iam:CreateRole', role(PROD, 'argocd-acme.spoke.next'), bounded],
    [false, 'iam:CreateRole', role(PROD, 'argocd-acme.spoke.next'), {}],
    [false, 'iam:CreateRole', role(PROD, 'argocd-acme-dr.spoke.next'), bounded],
    [true, 'iam:PutRolePolicy', role(PROD, 'argocd-acme.pod.next.dns'), bounded],
    [false, 'iam:PutRolePolicy', role(PROD, 'argocd-acme.pod.next.dns'), {}],
    [false, 'iam:PutRolePolicy', role(PROD, 'deploy'), bounded],
    [false, 'iam:UpdateAssumeRolePolicy', role(PROD, 'deploy'), bounded],
    [false, 'iam:AttachRolePolicy', role(PROD, 'argocd-acme.pod.shop.dns'), bounded],
    [false, 'iam:DeleteRolePermissionsBoundary', role(PROD, 'argocd-acme.pod.shop.dns'), bounded],
    [false, 'iam:CreatePolicyVersion', boundaryOf(PROD), {}],
    [false, 'iam:PassRole', role(PROD, 'admin'), {}],
    [true, 'eks:CreateAccessEntry', cluster('shop'), {}],
    [false, 'eks:CreateAccessEntry', cluster('other'), {}],
    [true, 'eks:CreateAccessEntry', cluster('other'), { 'aws:ResourceTag/argocd-fleet/acme': 'spoke' }],
    [false, 'eks:TagResource', cluster('other'), {}],
    [true, 'eks:TagResource', cluster('shop'), { 'aws:TagKeys': ['team'] }],
    [false, 'eks:TagResource', cluster('shop'), { 'aws:TagKeys': ['argocd-fleet/acme'] }],
    [true, 'eks:AssociateAccessPolicy', entry('other', 'argocd-acme.spoke.other'), {}],
    [false, 'eks:AssociateAccessPolicy', entry('other', 'deploy'), {}],
  ])("a spoke's deployer: %s for %s on %s with %j", async (allowed, action, resource, context) => {
    expect(await may(design, role(PROD, 'deploy'), action, resource, context)).toBe(allowed);
  });

  test("the hub's deployer opens its own secrets, and changes no key by its own rights", async () => {
    const opens = (name) =>
      may(design, role(HUB, 'deploy'), 'kms:Decrypt', KEY, { 'kms:EncryptionContext:PARAMETER_ARN': parameter(name) });
    const names = ['/acme/okta', `/argocd-fleet/acme/tokens/${PROD}/vault`, '/payroll'];
    expect(await Promise.all(names.map(opens))).toEqual([true, true, false]);
    expect(await may(design, role(HUB, 'deploy'), 'kms:PutKeyPolicy', KEY)).toBe(false);
  });

  test("the boundary allows what the account's roles may do, and no more", async () => {
    const boundary = document(design.boundaries.find(({ arn }) => arn === boundaryOf(PROD)).statements);
    const request = { principal: role(PROD, 'argocd-acme.pod.shop.dns'), resource: '*', boundary };
    const does = (action) => evaluate({ ...request, action, identityPolicies: [document(allowing('*').Statement)] });
    expect([await does('route53:ListHostedZones'), await does('iam:ListUsers')]).toEqual([true, false]);
  });

  test('the plan roles only read, and no token, secret or state of a stack that has one', async () => {
    const planners = design.roles.filter(({ mode }) => mode === 'plan');
    expect(planners.map(({ arn }) => arn).sort()).toEqual([
      role(HUB, 'argocd-acme.planner'),
      role(HUB, 'plan'),
      role(PROD, 'plan'),
    ]);
    const allowed = planners.flatMap(({ statements }) => statements).filter(({ Effect }) => Effect === 'Allow');
    const on = (prefix) =>
      allowed.filter(({ Action }) => Action[0].startsWith(prefix)).flatMap(({ Resource }) => Resource);
    expect(allowed.flatMap(({ Action }) => Action).filter((each) => !/:(Get|List|Describe)|^sts:/.test(each))).toEqual([
      'kms:Decrypt',
    ]);
    expect(new Set(on('sts:'))).toEqual(new Set([role(HUB, 'plan'), role(PROD, 'plan')]));
    expect(on('s3:GetObject')).toEqual([`arn:aws:s3:::states/acme-account-${PROD}.tfstate`]);
    const reads = (name) => may(design, role(HUB, 'plan'), 'ssm:GetParameter', parameter(name));
    const names = ['/argocd-fleet/acme/hub', `/argocd-fleet/acme/tokens/${PROD}/vault`, '/acme/okta'];
    expect(await Promise.all(names.map(reads))).toEqual([true, false, false]);
    expect(planners.flatMap(({ clusters }) => clusters)).toEqual([]);
  });

  test('a deployer is let into only the clusters whose API servers its stacks call', () => {
    const clustersOf = (account) => new Set(roleIn(design, role(account, 'deploy')).clusters.map(({ name }) => name));
    expect([clustersOf(HUB), clustersOf(PROD)]).toEqual([new Set(['control']), new Set(['vault'])]);
  });
});

test.each([
  ['acme/fleet', 'deploy', 'repo:acme/fleet:environment:shop-eu', true],
  ['acme/fleet', 'deploy', 'repo:acme@12/fleet@345:environment:shop-eu-refresh', true],
  ['acme/fleet', 'deploy', 'repo:acme@12/fleet@345:pull_request', false],
  ['acme/fleet', 'deploy', 'repo:acme/fleet:ref:refs/heads/main', false],
  ['acme/fleet', 'deploy', 'repo:acme@12/fleet@345:environment:shop-us', false],
  ['acme/fleet', 'deploy', 'repo:acme@12/fleet-2@6:environment:shop-eu', false],
  ['acme/fleet', 'deploy', 'repo:acme@12/other@6:ref:refs/heads/a/fleet@1:environment:shop-eu', false],
  ['acme/fleet', 'plan', 'repo:acme/fleet:pull_request', true],
  ['acme/fleet', 'plan', 'repo:acme@12/fleet@345:pull_request', true],
  ['acme/fleet', 'plan', 'repo:acme-2@7/fleet@8:pull_request', false],
  ['acme@12/fleet@345', 'deploy', 'repo:acme@12/fleet@345:environment:shop-eu', true],
  ['acme@12/fleet@345', 'deploy', 'repo:acme@99/fleet@678:environment:shop-eu', false],
])('--github %s: may the %s role be assumed by %s? %s', async (flag, mode, sub, allowed) => {
  const trust = trustGitHub({ partition: 'aws', account: HUB }, flag, 'shop-eu', mode);
  const repository = sub.split(':')[1].replace(/@\d+/g, '');
  const claims = Object.entries({ sub, repository, aud: 'sts.amazonaws.com' });
  const request = {
    principal: trust.Principal.Federated,
    action: 'sts:AssumeRoleWithWebIdentity',
    resource: role(HUB, 'runner'),
    context: Object.fromEntries(claims.map(([key, value]) => [`token.actions.githubusercontent.com:${key}`, value])),
  };
  // The evaluator drops GitHub's condition keys, so they are respelt as three that it knows.
  const respelt = JSON.stringify({ ...request, resourcePolicy: document([trust]) })
    .replaceAll('.com:repository"', '.com:oaud"')
    .replaceAll('token.actions.githubusercontent.com:', 'accounts.google.com:');
  expect(await evaluate(JSON.parse(respelt))).toBe(allowed);
});

test.each([
  [
    'no boundary',
    { iam: undefined },
    /could give any right to argocd-acme\..*permissionsBoundary: argocd-acme\.boundary/,
  ],
  ['a key and no role', { hub: { deployRole: undefined, planRole: undefined } }, /give the hub a deployRole/],
  [
    'a deployer named like a spoke role',
    { spokeDefaults: { account: PROD, deployRole: 'argocd-acme.spoke.ci' } },
    /another name/,
  ],
  [
    'two accounts without roles',
    { hub: { deployRole: undefined, planRole: undefined }, spokeDefaults: { account: PROD, profile: 'prod' } },
    /one runner/,
  ],
])('a fleet with %s is refused', (_, changes, message) => {
  expect(() => designOf(fleetWith(changes))).toThrow(message);
});

test("a deployer may make the fleet's queues and node roles, and sends events nowhere else", async () => {
  const design = designOf(fleetWith({ spokes: { shop: { podRoles: { dns: podRole({ nodeRole: {}, queue: {} }) } } } }));
  const queue = (name) => `arn:aws:sqs:us-east-1:${PROD}:${name}`;
  const rule = (name) => `arn:aws:events:us-east-1:${PROD}:rule/${name}`;
  const cases = [
    [true, 'sqs:CreateQueue', queue('argocd-acme_next_dns')],
    [false, 'sqs:SetQueueAttributes', queue('argocd-acme-dr_next_dns')],
    [false, 'sqs:SendMessage', queue('argocd-acme_shop_dns')],
    [true, 'events:PutRule', rule('argocd-acme_next_dns')],
    [false, 'events:DeleteRule', rule('audit')],
    [true, 'events:PutTargets', rule('argocd-acme_a_b'), { 'events:TargetArn': [queue('argocd-acme_a_b')] }],
    [false, 'events:PutTargets', rule('argocd-acme_a_b'), { 'events:TargetArn': [queue('other')] }],
    [true, 'iam:CreateRole', role(PROD, 'argocd-acme.node.next.dns'), { 'iam:PermissionsBoundary': boundaryOf(PROD) }],
    [false, 'iam:CreateRole', role(PROD, 'argocd-acme.node.next.dns')],
    [true, 'iam:PassRole', role(PROD, 'argocd-acme.node.next.dns')],
  ];
  for (const [allowed, ...request] of cases)
    expect([await may(design, role(PROD, 'deploy'), ...request), ...request]).toEqual([allowed, ...request]);
  const { statements, managedPolicies } = design.boundaries.find(({ arn }) => arn === boundaryOf(PROD));
  expect(managedPolicies).toContain('arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy');
  expect(statements.flatMap(({ Action }) => Action)).toEqual(
    expect.arrayContaining(['iam:PassRole', 'sqs:DeleteMessage']),
  );
});

test('what the roles cannot cover, or hold back, is said', () => {
  const spokes = { shop: { podRoles: { dns: podRole({ policy: allowing('iam:*') }) } } };
  const { warnings, roles } = designOf(fleetWith({ spokes }), (stackNamed) => {
    const stack = stackNamed(`acme-account-${PROD}`);
    new S3Bucket(stack, 'logs');
    new IamRole(stack, 'mine', { name: 'mine', assumeRolePolicy: '{}' });
  });
  expect(warnings).toEqual([
    expect.stringMatching(/account 222222222222 lets an add-on's role write IAM/),
    expect.stringMatching(/rights for aws_iam_role\.mine, aws_s3_bucket\.logs of acme-account-2+ are not known/),
    expect.stringMatching(/may not read the state of acme-account-2+: aws_s3_bucket\.logs may put a secret there/),
  ]);
  expect(JSON.stringify(roles)).not.toContain('role/mine');
  const withTokens = designOf(fleetWith({ kubernetesAuth: 'token', spokes: { old: { access: 'aws-auth' } } }));
  expect(withTokens.warnings).toEqual([
    expect.stringMatching(/state of acme-spoke-old: it holds the deployer's token/),
  ]);
});

describe('rights that no AWS resource of the fleet shows', () => {
  let design;
  beforeAll(() => {
    design = designOf(fleetWith({ spokes: { shop: {}, vault: { access: 'token' } } }), (stackNamed) => {
      const [registry, shops] = [stackNamed('acme-registry'), stackNamed(`acme-account-${PROD}`)];
      new IamRolePolicy(registry, 'fence', { role: 'argocd-old.hub', name: 'fence', policy: '{}' });
      const listing = registry.node.findAll().find(({ node }) => node.id === 'Wanted');
      registry.addOverride(`locals.${listing.friendlyUniqueId}.edge.connection.token_parameter`, '/edge/token');
      expect(
        ClusterLogin.eks(shops, 'Far', EksClusterRef.lookup(shops, 'far', { name: 'far' }))._forScripts,
      ).toBeTruthy();
    });
  });

  test("a policy on another's role, which must have a boundary", async () => {
    const puts = (context) =>
      may(design, role(HUB, 'deploy'), 'iam:PutRolePolicy', role(HUB, 'team/argocd-old.hub'), context);
    expect([await puts({ 'iam:PermissionsBoundary': boundaryOf(HUB) }), await puts({})]).toEqual([true, false]);
    expect(rootsOf(design).get(HUB)).toContain('Give the role argocd-old.hub a permissions boundary');
  });

  test("a token that the registry's listing names", async () => {
    const reads = (name) =>
      may(design, role(HUB, 'deploy'), 'ssm:GetParameter', `arn:aws:ssm:eu-west-1:${HUB}:parameter${name}`);
    expect([await reads('/edge/token'), await reads('/edge/other')]).toEqual([true, false]);
  });

  test('a cluster that only a script logs in to', () => {
    expect(roleIn(design, role(PROD, 'deploy')).clusters.map(({ name }) => name)).toContain('far');
  });
});

test('fleets with roles of their own get nothing of each other', async () => {
  const own = { deployRole: 'dev-deploy', planRole: 'dev-plan' };
  const dev = fleetWith({
    name: 'dev',
    iam: { permissionsBoundary: 'argocd-dev.boundary' },
    hub: { cluster: 'control-dev', ...own },
    spokeDefaults: { account: PROD, ...own },
    spokes: { lab: {} },
  });
  const design = designRoles([...readingsOf(fleetWith()), ...readingsOf(dev)]);
  const assumes = (name) => may(design, role(HUB, 'argocd-dev.deployer'), 'sts:AssumeRole', role(PROD, name));
  const enters = (name) =>
    may(design, role(PROD, 'dev-deploy'), 'eks:CreateAccessEntry', `arn:aws:eks:eu-west-1:${PROD}:cluster/${name}`);
  expect(roleIn(design, role(PROD, 'deploy')).callers.map(({ arn }) => arn)).not.toContain(
    role(HUB, 'argocd-dev.deployer'),
  );
  expect(await assumes('deploy')).toBe(false);
  expect([await enters('lab'), await enters('shop')]).toEqual([true, false]);
});

test('one managed policy bounds its role itself, and several join the boundary', () => {
  const podRoles = {
    dns: podRole({ managedPolicies: ['alone'] }),
    mesh: podRole({ serviceAccount: 'mesh', managedPolicies: ['first', 'second'] }),
  };
  const design = designOf(fleetWith({ spokes: { shop: { podRoles } } }));
  const { managedPolicies } = design.boundaries.find(({ arn }) => arn === boundaryOf(PROD));
  expect(managedPolicies).toEqual(['first', 'second'].map((name) => `arn:aws:iam::${PROD}:policy/${name}`));
  expect(design.warnings).toEqual([]);
});

test("a hundred spokes of one account fit IAM's limits", async () => {
  const podRoles = { dns: podRole({ policy: allowing('route53:ListHostedZones') }) };
  const spokes = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`cluster-${index}`, { podRoles }]));
  const design = designOf(fleetWith({ spokes }));
  const sizes = packed(roleIn(design, role(PROD, 'deploy')).statements).map(
    (each) => JSON.stringify(document(each)).length,
  );
  expect(sizes.length).toBeGreaterThan(1);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(6144);
  expect([...rootsOf(design).keys()]).toEqual([HUB, PROD]);
  const last = `arn:aws:eks:eu-west-1:${PROD}:cluster/cluster-99`;
  expect(await may(design, role(PROD, 'deploy'), 'eks:CreateAccessEntry', last)).toBe(true);
});

test('every type of resource that the library makes in AWS has its rights', () => {
  // Only the examples create these two.
  const types = Object.keys(RESOURCE_TYPES).filter((type) => /^aws_(?!eks_cluster$|eks_node_group$)/.test(type));
  expect(types.filter((type) => !NEEDS[type])).toEqual([]);
});

test.each([
  ['${jsonencode({"a" = ["x\\u0024{y}", 1], b = true})}', { a: ['x${y}', 1], b: true }],
  ['a-${split(":", local.arn)[1]}', 'a-aws'],
  ['${local.flag ? "a" : "b"}', 'b'],
  ['a-${var.other}', UNKNOWN],
  ['${upper("a")}', UNKNOWN],
  ['${"a" == "b"}', UNKNOWN],
  ['${[for each in ["a"] : each]}', UNKNOWN],
])('the value of %s', (argument, expected) => {
  const scope = ([, name]) => ({ arn: 'arn:aws', flag: false })[name] ?? UNKNOWN;
  expect(valueOf(argument, scope)).toEqual(expected);
});

describe('the command', () => {
  let cwd;
  beforeEach(() => (cwd = fs.mkdtempSync(path.join(dir, 'cli-'))));
  const write = (file, fleet) => fs.writeFileSync(path.join(cwd, file), YAML.stringify(fleet));
  const rootOf = (account) => fs.readFileSync(path.join(cwd, 'roles', account, 'main.tf'), 'utf8');
  const run = (...flags) => {
    const env = { ...QUICK_NODE, HOME: cwd, PATH: process.env.PATH, AWS_EC2_METADATA_DISABLED: 'true' };
    return spawnSync(process.execPath, [CLI, 'roles', ...flags], { cwd, env, encoding: 'utf8' });
  };
  const refusal = (text) => ({ status: 2, stderr: expect.stringContaining(text) });

  test('writes a root for each account, and names one that is no longer used', () => {
    write('fleet.yaml', fleetWith({ name: '3-shops' }));
    expect(run('--github', 'acme/*')).toMatchObject(refusal('like acme/fleet'));
    expect(run('--github', 'acme/fleet')).toMatchObject({ status: 0, stderr: '' });
    expect(rootOf(HUB).match(/(?<=^output ")\w+/gm)).toEqual(['FLEET_3_SHOPS_DEPLOY_ROLE', 'FLEET_3_SHOPS_PLAN_ROLE']);
    write('fleet.yaml', fleetWith({ name: '3-shops', spokes: {} }));
    expect(run().stderr).toContain(`no stack uses account ${PROD} any more`);
  });

  test('makes a role that two fleets share once, and drops no fleet unasked', () => {
    write('fleet.yaml', fleetWith());
    write('other.yaml', fleetWith({ name: 'acme-dr', hub: { cluster: 'control-dr' } }));
    expect(run('--fleet', 'fleet.yaml', '--fleet', 'other.yaml', '--github', 'acme/fleet')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('acme, acme-dr share the role deploy'),
    });
    const heads = [HUB, PROD].map((account) => rootOf(account).match(/^(resource|data|check|output) .*/gm));
    expect(heads).toEqual(heads.map((all) => [...new Set(all)]));
    for (const name of ['acme', 'acme-dr']) expect(rootOf(PROD)).toContain(role(HUB, `argocd-${name}.deployer`));
    expect(run()).toMatchObject(refusal('also has the roles of acme-dr'));
    expect(run('--force').status).toBe(0);
    expect(rootOf(PROD)).not.toContain('acme-dr');
  });
});
