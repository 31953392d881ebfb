import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments, stringify } from 'yaml';
import { eventually, startRig } from '../rig';
import {
  accountsOn,
  actionsOf,
  fleetOn,
  HUB_ACCOUNT,
  PLATFORM_STACK,
  PROD_STACK,
  SHOP_ACCOUNT,
  TEAM_ACCOUNT,
} from './support/fleet';

const HUB_ROLE = `arn:aws:iam::${HUB_ACCOUNT}:role/platform/argocd-acme.hub`;
const REGISTRAR = `arn:aws:iam::${HUB_ACCOUNT}:role/platform/argocd-acme.registrar`;
const SHOP_ROLE = `arn:aws:iam::${SHOP_ACCOUNT}:role/platform/argocd-acme.spoke.shop`;
const SHOP_RECORD = `/argocd-fleet/acme/clusters/${SHOP_ACCOUNT}/shop`;
const STAGING_RECORD = `/argocd-fleet/acme/clusters/${HUB_ACCOUNT}/staging`;
const AWKWARD = 'say "hi" \\n \\ \n ${HOME} $${x} %{x} {{ name }} grüße 日本 🚀 $';

let rig, project, fleet, argocd;

beforeAll(async () => {
  rig = await startRig({
    accounts: { [TEAM_ACCOUNT]: {} },
    clusters: {
      control: {},
      staging: {},
      shop: { name: 'shop-prod', account: SHOP_ACCOUNT, region: 'us-east-1', namespaces: ['cart', 'pay'] },
      later: { account: TEAM_ACCOUNT, paper: true },
    },
  });
  const values = { ...rig.chart.values, notes: { 'dotted.key': AWKWARD } };
  fleet = fleetOn(rig, {
    kubernetesAuth: 'exec',
    iam: { path: '/platform/' },
    tags: { team: 'platform' },
    accounts: accountsOn(rig, 'prod'),
    hub: {
      account: HUB_ACCOUNT,
      deployRole: 'terraform',
      argocd: { ...rig.chart, values },
      labels: { environment: 'control' },
    },
    spokes: {
      // One spoke is in a stack of its own, and one in its account's.
      staging: { role: 'hub', ownStack: true },
      shop: {
        name: 'shop-eu',
        cluster: 'shop-prod',
        account: 'prod',
        region: 'us-east-1',
        namespaces: ['cart', 'pay'],
        shard: 0,
        labels: { environment: 'prod' },
        annotations: { 'example.com/note': AWKWARD },
      },
    },
  });
  project = rig.project({ fleet });
});
afterAll(() => rig?.stop());

const hubAws = () => rig.aws(HUB_ACCOUNT);
const secrets = () => rig.cluster('control').clusterSecrets();
const readParameter = async (Name) => (await hubAws().ssm.getParameter({ Name })).Parameter.Value;
const writeParameter = (Name, Value) => hubAws().ssm.putParameter({ Name, Value, Type: 'String', Overwrite: true });
const withSpokes = (spokes) => ({ ...fleet, spokes: { ...fleet.spokes, ...spokes } });

test('cdktf deploy succeeds the first time, and Argo CD syncs into both spokes', async () => {
  const deploy = await project.cdktf('deploy', '*');
  expect(deploy).toMatchObject({ code: 0 });

  argocd = await rig.startArgoCd('control');
  await argocd.deployProbe({ name: 'to-staging', cluster: 'staging', namespace: 'default' });
  await argocd.deployProbe({ name: 'to-shop', cluster: 'shop-eu', namespace: 'cart' });
  await argocd.waitForSync('to-staging');
  await argocd.waitForSync('to-shop');
  expect(await rig.cluster('staging').get('configmap', 'to-staging', 'default')).toBeDefined();
  expect(await rig.cluster('shop').get('configmap', 'to-shop', 'cart')).toBeDefined();
});

test('a second plan shows no changes and no warning of ours', async () => {
  await project.synth();
  expect(project.stackNames().sort()).toEqual([PROD_STACK, 'acme-hub', 'acme-registry', 'acme-spoke-staging']);
  for (const stack of project.stackNames()) {
    const plan = await project.plan(stack);
    expect([stack, plan.code, plan.text]).toEqual([stack, 0, expect.not.stringContaining('Check block')]);
  }
});

test("the scoped role's own token gets a 403 outside its namespaces", async () => {
  const token = await argocd.token({ clusterName: 'shop-prod', roleARN: SHOP_ROLE });
  const status = async (path) => (await rig.cluster('shop').request('GET', `/api/v1/${path}`, { token })).status;
  expect(await status('namespaces/pay/secrets')).toBe(200);
  expect(await status('namespaces/kube-system/secrets')).toBe(403);
  expect(await status('nodes')).toBe(403);
});

describe('the cluster secrets', () => {
  test('mean the same as those of argocd admin cluster generate-spec', async () => {
    const live = await secrets();
    const cases = [
      ['staging', 'staging', ['--aws-cluster-name', 'staging']],
      [
        'shop',
        'shop-eu',
        ['--aws-cluster-name', 'shop-prod', '--aws-role-arn', SHOP_ROLE, '--namespace', 'cart,pay', '--shard', '0'],
      ],
    ];
    for (const [key, name, flags] of cases) {
      const { endpoint: server, caData } = rig.cluster(key);
      const kubeconfig = join(rig.dir, `${key}-plain.yaml`);
      const contexts = [{ name: key, context: { cluster: key, user: key } }];
      const clusters = [{ name: key, cluster: { server, 'certificate-authority-data': caData } }];
      writeFileSync(
        kubeconfig,
        stringify({ apiVersion: 'v1', kind: 'Config', contexts, clusters, users: [{ name: key, user: {} }] }),
      );
      const spec = await rig.run('argocd', [
        'admin',
        'cluster',
        'generate-spec',
        key,
        '--kubeconfig',
        kubeconfig,
        '--name',
        name,
        ...flags,
      ]);
      const theirs = parseAllDocuments(spec.stdout)[0].toJS();

      const { metadata, ...ours } = live[name];
      expect(ours).toEqual({ ...theirs.stringData, config: JSON.parse(theirs.stringData.config) });
      expect(metadata.labels).toMatchObject(theirs.metadata.labels);
      expect(Buffer.from(ours.config.tlsClientConfig.caData, 'base64').toString()).toBe(rig.cluster(key).caPem);
    }
    expect(live.staging.config.awsAuthConfig).toEqual({ clusterName: 'staging' });
    expect(live['shop-eu'].config.awsAuthConfig).toEqual({ clusterName: 'shop-prod', roleARN: SHOP_ROLE });
  });

  test("include the hub's own", async () => {
    const { server, metadata } = (await secrets())['in-cluster'];
    expect(server).toBe('https://kubernetes.default.svc');
    expect(metadata.labels).toMatchObject({ environment: 'control', aws_cluster_name: 'control' });
  });
});

test("users' text arrives unchanged in Helm values and annotations, beside the role's ARN", async () => {
  expect((await secrets())['shop-eu'].metadata.annotations['example.com/note']).toBe(AWKWARD);
  const { kubeconfig } = rig.cluster('control');
  const { stdout } = await rig.run('helm', [
    'get',
    'values',
    'argocd',
    '-n',
    'argocd',
    '-o',
    'json',
    '--kubeconfig',
    kubeconfig,
  ]);
  expect(JSON.parse(stdout).notes).toEqual({ 'dotted.key': AWKWARD });
  for (const name of ['server', 'application-controller', 'applicationset-controller']) {
    const account = await rig.cluster('control').get('serviceaccount', `argocd-${name}`, 'argocd');
    expect(account.metadata.annotations['eks.amazonaws.com/role-arn']).toBe(HUB_ROLE);
  }
});

describe('an independent policy evaluator agrees that', () => {
  test('the hub role can assume no role outside the fleet', async () => {
    const mayAssume = (account, name) =>
      rig.can(HUB_ROLE, 'sts:AssumeRole', `arn:aws:iam::${account}:role/${name}`, { resourceAccount: account });
    expect(await mayAssume(SHOP_ACCOUNT, 'platform/argocd-acme.spoke.any')).toBe(true);
    expect(await mayAssume(SHOP_ACCOUNT, 'terraform')).toBe(false);
    expect(await mayAssume(SHOP_ACCOUNT, 'platform/argocd-acme-two.spoke.shop')).toBe(false);
    expect(await mayAssume(TEAM_ACCOUNT, 'platform/argocd-acme.spoke.shop')).toBe(false);
    expect(await rig.can(HUB_ROLE, 'eks:DescribeCluster', rig.cluster('staging').arn)).toBe(false);
    const session = await rig.sessionOf(HUB_ROLE);
    const Tags = [{ Key: 'argocd-fleet-account', Value: HUB_ACCOUNT }];
    await expect(rig.assumeRole(session, REGISTRAR, { Tags })).rejects.toThrow(/not authorized/);
    await expect(rig.assumeRole(session, HUB_ROLE)).rejects.toThrow(/not authorized/);
  });

  test("nobody else in the hub's account can assume a spoke role", async () => {
    await expect(rig.assumeRole(HUB_ACCOUNT, SHOP_ROLE)).rejects.toThrow(/not authorized/);
  });

  test.each([
    ['control', 'other', 'argocd-server'],
    ['control', 'argocd', 'argocd-repo-server'],
    ['staging', 'argocd', 'argocd-server'],
  ])(
    'a pod of %s in %s as %s cannot get the hub role, even with an association',
    async (clusterName, namespace, serviceAccount) => {
      const { eks } = hubAws();
      const { association } = await eks.createPodIdentityAssociation({
        clusterName,
        namespace,
        serviceAccount,
        roleArn: HUB_ROLE,
      });
      await expect(rig.cluster(clusterName).podCredentials(namespace, serviceAccount)).rejects.toThrow(
        /not authorized|denied/i,
      );
      await eks.deletePodIdentityAssociation({ clusterName, associationId: association.associationId });
    },
  );

  test("one account cannot write another's records or read their values", async () => {
    const asAccount = (Value) =>
      rig.assumeRole(SHOP_ACCOUNT, REGISTRAR, { Tags: [{ Key: 'argocd-fleet-account', Value }] });
    await expect(asAccount(HUB_ACCOUNT)).rejects.toThrow(/not authorized/);
    await expect(rig.assumeRole(SHOP_ACCOUNT, REGISTRAR)).rejects.toThrow(/not authorized/);
    const stranger = { Tags: [{ Key: 'argocd-fleet-account', Value: TEAM_ACCOUNT }] };
    await expect(rig.assumeRole(TEAM_ACCOUNT, REGISTRAR, stranger)).rejects.toThrow(/not authorized/);

    const { ssm } = rig.aws(await asAccount(SHOP_ACCOUNT));
    expect((await ssm.getParameter({ Name: SHOP_RECORD })).Parameter.Value).toContain('shop-prod');
    const put = (Name) => ssm.putParameter({ Name, Value: '{}', Type: 'String', Overwrite: true });
    for (const attempt of [
      () => put(STAGING_RECORD),
      () => put('/argocd-fleet/acme/hub'),
      () => put(`/argocd-fleet/acme/tokens/${HUB_ACCOUNT}/staging`),
      () => ssm.deleteParameter({ Name: STAGING_RECORD }),
      () => ssm.getParameter({ Name: STAGING_RECORD }),
      () => ssm.getParametersByPath({ Path: '/argocd-fleet/acme', Recursive: true }),
    ]) {
      await expect(attempt()).rejects.toThrow(/not authorized/);
    }
  });
});

describe("a listed spoke's record", () => {
  let original;
  beforeAll(async () => (original = await readParameter(SHOP_RECORD)));
  afterEach(() => writeParameter(SHOP_RECORD, original));
  const planWith = async (edit) => {
    await writeParameter(
      SHOP_RECORD,
      typeof edit === 'string' ? edit : JSON.stringify({ ...JSON.parse(original), ...edit }, null, 1),
    );
    return project.plan('acme-registry');
  };

  test("gains nothing by claiming another cluster's name, role or labels", async () => {
    const claims = {
      name: 'staging',
      roleArn: HUB_ROLE,
      labels: { tier: 'gold' },
      project: 'default',
    };
    const plan = await planWith({ ...claims, namespaces: [], origin: 'team', execProviderConfig: { command: 'id' } });
    expect(plan.code).toBe(0);
  });

  test.each([
    ['is not JSON', () => 'oops', 'is not a JSON object with a version'],
    [
      'names another cluster',
      () => ({ clusterName: 'staging' }),
      'says that the spoke shop was deployed to the cluster',
    ],
    ['has a later version', () => ({ version: 2 }), 'has version 2, and this release reads only 1'],
    [
      'names the in-cluster address',
      () => ({ server: 'https://Kubernetes.Default.svc.:443/' }),
      'points at the hub itself',
    ],
    ["names the hub's endpoint", () => ({ server: `${rig.cluster('control').endpoint}/` }), 'points at the hub itself'],
    ["names another spoke's server", () => ({ server: `${rig.cluster('staging').endpoint}/` }), 'have the same server'],
    ['has a CA encoded twice', () => ({ caData: btoa(rig.cluster('shop').caData) }), 'base64-encoded once'],
  ])('fails the plan, by name, when it %s', async (_, edit, message) => {
    const plan = await planWith(edit());
    expect(plan.code).toBe(1);
    expect(plan.text).toContain(SHOP_RECORD);
    expect(plan.text).toContain(message);
    expect(plan.text).not.toContain('will be destroyed');
  });

  test('that has vanished fails the apply, and its secret stays', async () => {
    await hubAws().ssm.deleteParameter({ Name: SHOP_RECORD });
    const apply = await project.apply('acme-registry', { check: false });
    expect(apply.code).toBe(1);
    expect(apply.text).toContain(`${SHOP_RECORD} is gone, but its cluster's secret is live`);
    expect(await secrets()).toHaveProperty(['shop-eu']);
  });
});

describe('the rig can fail: the sync stops without', () => {
  const expectStopped = async (pattern) => {
    await argocd.restart();
    expect(await argocd.waitForFailure('to-shop', pattern)).toMatch(pattern);
  };

  test("sts:TagSession in the spoke's trust", async () => {
    const { iam } = rig.aws(SHOP_ACCOUNT);
    const RoleName = 'argocd-acme.spoke.shop';
    const trust = JSON.parse(decodeURIComponent((await iam.getRole({ RoleName })).Role.AssumeRolePolicyDocument));
    trust.Statement[0].Action = 'sts:AssumeRole';
    await iam.updateAssumeRolePolicy({ RoleName, PolicyDocument: JSON.stringify(trust) });
    await expectStopped(/exit code 20/);
    await project.apply(PROD_STACK);
  });

  test('the access entry', async () => {
    await rig
      .aws(SHOP_ACCOUNT, 'us-east-1')
      .eks.deleteAccessEntry({ clusterName: 'shop-prod', principalArn: SHOP_ROLE });
    await expectStopped(/provide credentials/);
    await project.apply(PROD_STACK);
  });

  test('the association; putting it back changes the pods, so that they restart', async () => {
    const { eks } = hubAws();
    const fingerprint = async () => {
      const [controller] = await rig.cluster('control').list('statefulsets', 'argocd');
      return controller.spec.template.metadata.annotations['argocd-fleet/identity'];
    };
    const before = await fingerprint();
    const { associations } = await eks.listPodIdentityAssociations({
      clusterName: 'control',
      serviceAccount: 'argocd-application-controller',
      namespace: 'argocd',
    });
    await eks.deletePodIdentityAssociation({ clusterName: 'control', associationId: associations[0].associationId });
    await expectStopped(/exit code 20/);
    await project.apply('acme-hub');
    expect(await fingerprint()).not.toBe(before);
  });
});

test('recreating the hub role and a spoke role leaves no dead access entry', async () => {
  await rig.aws(SHOP_ACCOUNT).iam.deleteRole({ RoleName: 'argocd-acme.spoke.shop' });
  const hubRole = project.state('acme-hub').addresses.find((address) => address.startsWith('aws_iam_role.Hub'));
  await project.apply('acme-hub', { args: [`-replace=${hubRole}`] });
  await project.apply('acme-spoke-staging');
  await project.apply(PROD_STACK);

  expect((await project.plan('acme-hub')).code).toBe(0);

  await argocd.restart();
  await argocd.deployProbe({ name: 'staging-again', cluster: 'staging', namespace: 'default' });
  await argocd.deployProbe({ name: 'shop-again', cluster: 'shop-eu', namespace: 'pay' });
  await argocd.waitForSync('staging-again');
  await argocd.waitForSync('shop-again');
  expect(await rig.cluster('staging').get('configmap', 'staging-again', 'default')).toBeDefined();
  expect(await rig.cluster('shop').get('configmap', 'shop-again', 'pay')).toBeDefined();
});

describe('at plan', () => {
  afterAll(() => project.synth({ fleet }));

  test('a spoke that has never been applied is only a warning, and changes nothing else', async () => {
    await project.synth({ fleet: withSpokes({ later: { account: TEAM_ACCOUNT, deployRole: 'terraform' } }) });
    const registry = await project.plan('acme-registry');
    expect(registry.code).toBe(0);
    expect(registry.text).toContain(`/argocd-fleet/acme/clusters/${TEAM_ACCOUNT}/later does not exist yet`);
    expect((await project.plan(PROD_STACK)).code).toBe(0);
    const hubActions = await actionsOf(await project.plan('acme-hub'));
    expect(hubActions.filter((action) => !/^update aws_iam_role|time_sleep.Registrar/.test(action))).toEqual([]);
  });

  test('access entries on a cluster in CONFIG_MAP mode fail, with the fix', async () => {
    await rig.addCluster('old', { paper: true, authenticationMode: 'CONFIG_MAP' });
    await project.synth({ fleet: withSpokes({ old: {} }) });
    const plan = await project.plan(PLATFORM_STACK);
    expect(plan.code).toBe(1);
    expect(plan.text).toContain('The cluster old is in CONFIG_MAP mode');
    expect(plan.text).toContain('--access-config authenticationMode=API_AND_CONFIG_MAP');
  });

  test('credentials for the wrong account fail, with the fix', async () => {
    await project.synth({ fleet: withSpokes({ stray: { account: '444444444444' } }) });
    const plan = await project.plan('acme-account-444444444444');
    expect(plan.code).toBe(1);
    expect(plan.text).toContain(`AWS account ID not allowed: ${HUB_ACCOUNT}`);
    expect(plan.text).toContain('belongs in account 444444444444. Set deployRole or profile');
  });

  test('editing the account of a spoke with its own stack fails, with the fix', async () => {
    await rig.addCluster('twin', { name: 'staging', account: SHOP_ACCOUNT, paper: true });
    await project.synth({ fleet: withSpokes({ staging: { ...fleet.spokes.staging, account: 'prod' } }) });
    const plan = await project.plan('acme-spoke-staging');
    expect(plan.code).toBe(1);
    expect(plan.text).toContain(`was deployed to account ${HUB_ACCOUNT}, and now names account ${SHOP_ACCOUNT}`);
    expect(plan.text).toContain('To move a spoke, retire it (state: retired');
  });

  test('a wrong handoff prefix fails the registry, and removes nothing', async () => {
    await project.synth({ fleet: { ...fleet, handoff: { prefix: '/elsewhere' } } });
    const plan = await project.plan('acme-registry');
    expect(plan.code).toBe(1);
    expect(plan.text).toContain('/elsewhere/acme/hub is missing');
    expect(plan.text).not.toContain('will be destroyed');
  });

  test('a hub without the Pod Identity agent fails, unless it is in Auto Mode', async () => {
    await project.synth({ fleet });
    await rig.cluster('control').update({ addons: [] });
    const plan = await project.plan('acme-hub');
    expect(plan.code).toBe(1);
    expect(plan.text).toContain('If the Pod Identity add-on is not found, set podIdentityAgent: install.');
    await rig.cluster('control').update({ autoMode: true, nodegroups: [] });
    expect((await project.plan('acme-hub')).code).toBe(0);
    await rig
      .cluster('control')
      .update({ autoMode: false, nodegroups: ['default'], addons: ['eks-pod-identity-agent'] });
  });
});

test('cdktf destroy leaves nothing of ours, and keeps the namespaces and workloads', async () => {
  expect((await rig.inventory()).roles).toHaveLength(3);
  expect(await project.cdktf('destroy', '*')).toMatchObject({ code: 0 });

  expect(await rig.inventory()).toEqual({ roles: [], accessEntries: [], associations: [], parameters: [] });
  await eventually(async () => expect(await secrets()).toEqual({}));
  for (const name of ['cart', 'pay'])
    expect((await rig.cluster('shop').get('namespace', name)).status.phase).toBe('Active');
  expect(await rig.cluster('shop').get('configmap', 'to-shop', 'cart')).toBeDefined();
});
