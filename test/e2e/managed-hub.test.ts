// A hub whose Argo CD EKS runs. The rig has no such Argo CD, so nothing here shows a sync by it: the tests follow
// each secret to its cluster, and act there with the capability role's own token.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { evaluate, eventually, startRig } from '../rig';
import { capabilityOf, reachAsCapability } from '../rig/capability';
import { doctor } from './support/cli';
import { actionsOf, fleetOn, HUB_ACCOUNT, PROD_STACK, SHOP_ACCOUNT, TEAM_STACK } from './support/fleet';
import { callAws } from './support/secrets';

const ROLE = `arn:aws:iam::${HUB_ACCOUNT}:role/argocd-acme.hub`;
const SERVICE = 'capabilities.eks.amazonaws.com';
const identityCenter = { instanceArn: 'arn:aws:sso:::instance/ssoins-0123456789abcdef' };
const OUTSIDER = '99999999-2222-3333-4444-555555555555';

let rig, hub, shop, people;
beforeAll(async () => {
  rig = await startRig({
    clusters: {
      control: {},
      shop: { account: SHOP_ACCOUNT, namespaces: ['cart'], endpointPublicAccess: false, endpointPrivateAccess: true },
      'shop-us': { name: 'shop', account: SHOP_ACCOUNT, region: 'us-east-1', paper: true },
      lab: { account: '333333333333', paper: true },
    },
  });
  [hub, shop] = [rig.cluster('control'), rig.cluster('shop')];
  const add = (identity) => rig.control('addIdentity', { account: HUB_ACCOUNT, ...identity });
  people = { platform: await add({ group: 'Platform "EU"' }), ada: await add({ user: 'ada@example.com' }) };
});
afterAll(() => rig?.stop());

const reach = (name) =>
  reachAsCapability(
    rig,
    hub,
    name,
    ['control', 'shop', 'shop-us', 'lab'].map((key) => rig.cluster(key)),
  );

async function deployStatus({ cluster, token }, namespace) {
  const body = { metadata: { generateName: 'probe-' } };
  return (await cluster.request('POST', `/api/v1/namespaces/${namespace}/configmaps`, { token, body })).status;
}

async function mappings() {
  const { rbacRoleMappings } = (await capabilityOf(rig, hub)).configuration.argoCd;
  return Object.fromEntries(
    rbacRoleMappings.map(({ role, identities }) => [role, identities.map(({ id }) => id).sort()]),
  );
}

describe('a new fleet', () => {
  const source = { repoURL: 'https://git-codecommit.eu-west-1.amazonaws.com/v1/repos/platform', path: 'web' };
  const managed = {
    identityCenter,
    admins: [{ group: 'Platform "EU"' }, { user: 'ada@example.com' }],
    viewers: [{ user: 'ada@example.com' }],
    vpcEndpoints: ['vpce-0123456789abcdef0'],
  };
  const connection = '0123abcd-2222-3333-4444-555555555555';
  const repositories = {
    platform: { url: source.repoURL },
    shop: {
      url: `https://codeconnections.eu-west-1.amazonaws.com/git-http/${HUB_ACCOUNT}/eu-west-1/${connection}/acme/shop.git`,
    },
    charts: { url: `${HUB_ACCOUNT}.dkr.ecr.eu-west-1.amazonaws.com/charts`, type: 'helm', credentials: { ecr: true } },
    acme: {
      url: 'https://git.example.com/acme',
      credentialTemplate: true,
      credentials: { secretsManager: 'acme/git' },
    },
  };
  const spokes = {
    shop: { account: 'prod', namespaces: ['cart'] },
    'shop-us': { account: 'prod', cluster: 'shop', region: 'us-east-1' },
  };
  const fleet = (changes = {}, capability = managed) =>
    fleetOn(rig, {
      tags: { team: 'platform' },
      hub: { argocd: { managed: capability } },
      spokes,
      repositories,
      discover: { accounts: ['team'] },
      projects: { web: { sourceRepos: ['*'], clusters: ['*'], sourceNamespaces: ['team-*'] } },
      lockDefaultProject: true,
      applications: { web: { project: 'web', cluster: 'in-cluster', namespace: 'default', source } },
      ...changes,
    });
  let project, publisher, before, secretArn;

  test('deploys across accounts and regions, and a second plan is empty', async () => {
    before = await rig.inventory();
    const SecretString = JSON.stringify({ username: 'git', token: 'never-read-by-terraform' });
    secretArn = (await callAws(rig, 'secretsmanager', 'CreateSecret', { Name: 'acme/git', SecretString })).ARN;
    project = rig.project({ fleet: fleet() });
    const published = { publisher: 'lab-team', hub: { argocd: { managed: {} } }, spokes: { lab: { account: 'team' } } };
    publisher = rig.project({ fleet: fleetOn(rig, published) });
    await Promise.all([project.synth(), publisher.synth()]);
    await project.apply('acme-hub');
    await publisher.apply(TEAM_STACK);
    await project.apply(PROD_STACK);
    await project.apply('acme-registry');
    for (const stack of project.stackNames()) {
      const { code, text } = await project.plan(stack);
      expect({ stack, code, text }).toMatchObject({ code: 0, text: expect.not.stringContaining('Warning') });
    }

    const { roles, associations, accessEntries } = await rig.inventory();
    expect(roles).toEqual([ROLE, `arn:aws:iam::${HUB_ACCOUNT}:role/argocd-acme.registrar`]);
    expect(associations).toEqual([]);
    expect(accessEntries.map(({ cluster, principalArn }) => `${cluster} ${principalArn}`).sort()).toEqual(
      ['control', 'lab', 'shop', 'shop'].map((name) => `${name} ${ROLE}`),
    );
    expect(await mappings()).toEqual({ ADMIN: [people.platform, people.ada].sort(), VIEWER: [people.ada] });
    const { argoCd } = (await capabilityOf(rig, hub)).configuration;
    expect(argoCd.networkAccess.vpceIds).toEqual(managed.vpcEndpoints);
    expect(project.state('acme-hub').outputs.argocd_url).toEqual(argoCd.serverUrl);
  });

  test('each secret names its cluster by ARN and holds no login, and each project admits the namespace', async () => {
    const secrets = Object.values(await hub.clusterSecrets());
    expect(Object.fromEntries(secrets.map(({ name, server, config }) => [name, { server, config }]))).toEqual({
      'in-cluster': { server: hub.arn },
      shop: { server: shop.arn },
      'shop-us': { server: rig.cluster('shop-us').arn },
      lab: { server: rig.cluster('lab').arn },
    });
    const projects = await hub.list('appprojects', 'argocd');
    expect(projects.map(({ spec }) => spec.sourceNamespaces)).toEqual([['argocd'], ['argocd', 'team-*']]);
    const parameters = await hub.get('configmap', 'argocd-cmd-params-cm', 'argocd');
    expect(parameters.data['application.namespaces']).toBe('team-*');
  });

  test("the role's own token deploys in its scope, reads the whole cluster, and writes nowhere else", async () => {
    expect(await deployStatus(await reach('in-cluster'), 'default')).toBe(201);
    const spoke = await reach('shop');
    expect(await deployStatus(spoke, 'cart')).toBe(201);
    expect(await deployStatus(spoke, 'default')).toBe(403);
    const { token } = spoke;
    expect((await shop.request('GET', '/api/v1/secrets', { token })).status).toBe(200);
    expect(
      (await shop.request('POST', '/api/v1/namespaces', { token, body: { metadata: { name: 'x' } } })).status,
    ).toBe(403);
  });

  test("only the capability's service can assume the role", async () => {
    const { Role } = await rig.aws().iam.getRole({ RoleName: 'argocd-acme.hub' });
    const resourcePolicy = JSON.parse(decodeURIComponent(Role.AssumeRolePolicyDocument));
    const mayAssume = (principal) => evaluate({ principal, action: 'sts:AssumeRole', resource: ROLE, resourcePolicy });
    expect(await mayAssume(SERVICE)).toBe(true);
    for (const other of ['pods.eks.amazonaws.com', 'eks.amazonaws.com', 'ec2.amazonaws.com'])
      expect([other, await mayAssume(other)]).toEqual([other, false]);
    for (const account of [HUB_ACCOUNT, SHOP_ACCOUNT])
      await expect(rig.assumeRole(account, ROLE)).rejects.toThrow('not authorized');
    expect(await rig.can(ROLE, 'sts:AssumeRole', rig.deployRole(SHOP_ACCOUNT))).toBe(false);
  });

  test('the role reads only the listed repositories and secrets, and nothing stores a credential', async () => {
    const arn = (service, resource) => `arn:aws:${service}:eu-west-1:${HUB_ACCOUNT}:${resource}`;
    const through = (repository, permission = 'read_only') => ({
      'codeconnections:FullRepositoryId': repository,
      'codeconnections:ProviderPermissionsRequired': permission,
    });
    const decrypting = (secret) => ({
      'kms:ViaService': 'secretsmanager.eu-west-1.amazonaws.com',
      'kms:EncryptionContext:SecretARN': secret,
    });
    const [used, key] = [arn('codeconnections', `connection/${connection}`), arn('kms', `key/${connection}`)];
    const otherSecret = arn('secretsmanager', 'secret:acme/git-admin-AbCdEf');
    const cases = [
      [true, 'codecommit:GitPull', arn('codecommit', 'platform')],
      [false, 'codecommit:GitPull', arn('codecommit', 'platform-secrets')],
      [false, 'codecommit:GitPush', arn('codecommit', 'platform')],
      [true, 'codeconnections:UseConnection', used, through('acme/shop')],
      [false, 'codeconnections:UseConnection', used, through('acme/payroll')],
      [false, 'codeconnections:UseConnection', used, through('acme/shop', 'read_write')],
      [false, 'codeconnections:UseConnection', arn('codeconnections', `connection/${OUTSIDER}`), through('acme/shop')],
      [true, 'ecr:GetAuthorizationToken', '*'],
      [true, 'ecr:BatchGetImage', arn('ecr', 'repository/charts/web')],
      [false, 'ecr:BatchGetImage', arn('ecr', 'repository/charts-private')],
      [false, 'ecr:PutImage', arn('ecr', 'repository/charts/web')],
      [true, 'secretsmanager:GetSecretValue', secretArn],
      [false, 'secretsmanager:GetSecretValue', otherSecret],
      [false, 'secretsmanager:PutSecretValue', secretArn],
      [true, 'kms:Decrypt', key, decrypting(secretArn)],
      [false, 'kms:Decrypt', key, decrypting(otherSecret)],
      [false, 'kms:Decrypt', key, { 'kms:EncryptionContext:SecretARN': secretArn }],
    ];
    const verdicts = [];
    for (const [, action, resource, context] of cases)
      verdicts.push(await rig.can(ROLE, action, resource, { context }));
    expect(cases.filter(([expected], index) => verdicts[index] !== expected)).toEqual([]);

    expect(await hub.secretData('acme-repo-acme', 'argocd')).toEqual({
      name: 'acme',
      type: 'git',
      url: repositories.acme.url,
      secretArn,
    });
    expect(await rig.requests({ action: 'secretsmanager:GetSecretValue' })).toEqual([]);
  });

  test('doctor finds the hub sound, with and without its file, and names each link that is broken by hand', async () => {
    const sound = await doctor(rig, ['--fleet', project.fleetFile, '--assume-role', 'terraform']);
    // No controller runs, so the Application on the hub has never been compared.
    expect(sound).toMatchObject({ code: 0, faults: [], warnings: [], unknown: ['in-cluster argocd'] });
    const byKubeconfig = await doctor(rig, ['--kubeconfig', hub.kubeconfig, '--assume-role', 'terraform']);
    expect(byKubeconfig).toMatchObject({ faults: [], unknown: ['in-cluster argocd'] });

    const { eks, iam } = rig.aws();
    const trust = (Action) => {
      const Statement = [{ Effect: 'Allow', Principal: { Service: SERVICE }, Action }];
      const PolicyDocument = JSON.stringify({ Version: '2012-10-17', Statement });
      return iam.updateAssumeRolePolicy({ RoleName: 'argocd-acme.hub', PolicyDocument });
    };
    const policyArn = (name) => `arn:aws:eks::aws:cluster-access-policy/${name}`;
    const entry = { clusterName: 'shop', principalArn: ROLE };
    const addOrUpdateRoleMappings = [{ role: 'ADMIN', identities: [{ id: OUTSIDER, type: 'SSO_USER' }] }];
    await eks.updateCapability({
      ...{ clusterName: 'control', capabilityName: 'argocd-acme' },
      configuration: { argoCd: { rbacRoleMappings: { addOrUpdateRoleMappings } } },
    });
    await trust('sts:AssumeRole');
    await rig.control('updateCapability', {
      id: hub.id,
      status: 'DEGRADED',
      health: { issues: [{ code: 'AccessDenied' }] },
    });
    await rig
      .aws(SHOP_ACCOUNT)
      .eks.disassociateAccessPolicy({ ...entry, policyArn: policyArn('AmazonEKSAdminViewPolicy') });
    await rig.aws(SHOP_ACCOUNT, 'us-east-1').eks.deleteAccessEntry(entry);
    await eks.disassociateAccessPolicy({
      ...entry,
      clusterName: 'control',
      policyArn: policyArn('AmazonEKSClusterAdminPolicy'),
    });
    const { metadata } = (await hub.clusterSecrets()).lab;
    await hub.patch('secret', metadata.name, 'argocd', { stringData: { server: rig.cluster('lab').endpoint } });

    const { faults, broken } = await doctor(rig, ['--fleet', project.fleetFile, '--assume-role', 'terraform']);
    await rig.control('updateCapability', { id: hub.id, status: 'ACTIVE', health: { issues: [] } });
    expect(faults).toEqual([
      'hub capability-unhealthy',
      'hub hub-role-trust',
      'hub mappings-differ',
      'in-cluster rights-too-narrow',
      'lab server-invalid',
      'shop rights-partial',
      'shop-us access-entry-missing',
    ]);
    expect(broken.find(({ link }) => link === 'mappings').detail).toContain(`grants ADMIN for the user ${OUTSIDER},`);
  });

  test('one apply revokes a person who left a role, one added by hand, and the private endpoint', async () => {
    expect((await mappings()).ADMIN).toContain(OUTSIDER);
    await project.synth({
      fleet: fleet({}, { ...managed, admins: managed.admins.slice(0, 1), vpcEndpoints: undefined }),
    });

    // A revocation that fails is not lost: the apply fails, and the next one tries again.
    const cannotRun = await project.apply('acme-hub', { check: false, env: { NODE_OPTIONS: '--no-such-option' } });
    expect(cannotRun.code).not.toBe(0);
    expect((await mappings()).ADMIN).toContain(people.ada);

    expect((await project.apply('acme-hub')).text).toContain(`ADMIN of ${people.ada}`);
    expect(await mappings()).toEqual({ ADMIN: [people.platform], VIEWER: [people.ada] });
    expect((await capabilityOf(rig, hub)).configuration.argoCd.networkAccess).toBeUndefined();
    expect((await project.plan('acme-hub')).code).toBe(0);
  });

  test("a team's group gets its role by id, and can sign in for as long as the team is there", async () => {
    const id = await rig.control('addIdentity', { account: HUB_ACCOUNT, group: 'Leads, Retail' });
    const retail = { sourceRepos: ['*'], clusters: ['shop-us'], namespaces: ['cart'], admins: ['Leads, Retail'] };
    await project.synth({ fleet: fleet({ teams: { retail } }) });
    await project.apply('acme-hub');
    await project.apply('acme-registry');
    expect((await mappings()).VIEWER).toEqual([people.ada, id].sort());
    expect((await hub.get('appproject', 'retail', 'argocd')).spec.roles).toMatchObject([{ groups: [id] }]);

    await project.synth({ fleet: fleet() });
    await project.apply('acme-hub');
    expect((await mappings()).VIEWER).toEqual([people.ada]);
  });

  test('a retired spoke refuses the role, and a destroy leaves nothing in AWS', async () => {
    await project.synth({ fleet: fleet({ spokes: { ...spokes, shop: { ...spokes.shop, state: 'retired' } } }) });
    await project.apply(PROD_STACK);
    await project.apply('acme-registry');
    await expect(reach('shop')).rejects.toThrow('no cluster is registered as shop');
    expect(await deployStatus({ cluster: shop, token: await shop.token(await rig.sessionOf(ROLE)) }, 'cart')).toBe(401);

    await project.destroy('acme-registry');
    await publisher.destroy(TEAM_STACK);
    await project.destroy(PROD_STACK);
    await project.destroy('acme-hub');
    expect(await rig.inventory()).toEqual(before);
    await expect(capabilityOf(rig, hub)).rejects.toThrow('has no capability');
    expect(await shop.list('configmap', 'cart')).not.toEqual([]);
  });
});

test('a fleet moves from its own Argo CD by the guide, and loses no Application and no workload', async () => {
  const repo = await rig.gitRepo({
    'web/map.yaml': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'web' } },
    'jobs/map.yaml': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'jobs' } },
  });
  const source = { repoURL: repo.url, path: 'web' };
  const deployed = { project: 'web', namespace: 'cart', syncPolicy: { automated: {} } };
  const fleet = (argocd, cascadeDelete = false) =>
    fleetOn(rig, {
      // The tests above have their spokes in an account's stack.
      spokeStacks: 'cluster',
      hub: { argocd },
      spokes: { shop: { account: 'prod', network: argocd.managed ? undefined : { existing: true } } },
      projects: { web: { sourceRepos: ['*'], clusters: ['shop'] } },
      applications: { web: { ...deployed, cluster: 'shop', source, cascadeDelete: true } },
      applicationSets: {
        jobs: { ...deployed, clusters: ['shop'], source: { ...source, path: 'jobs' }, cascadeDelete },
      },
    });
  const project = rig.project({ fleet: fleet(rig.chart, true) });
  await project.synth();
  await project.applyAll();
  const argocd = await rig.startArgoCd('control', { applicationSets: true });
  await argocd.waitForSync('web');
  await eventually(async () => Boolean(await shop.get('configmap', 'jobs', 'cart')), { timeout: 120_000 });
  const identities = async () => {
    const secret = (await hub.clusterSecrets()).shop;
    const objects = [
      await hub.get('applications', 'web', 'argocd'),
      await shop.get('configmap', 'web', 'cart'),
      await shop.get('configmap', 'jobs', 'cart'),
      secret,
    ];
    return objects.map(({ metadata }) => [metadata.uid, metadata.deletionTimestamp]);
  };
  const before = await identities();

  const guide = readFileSync(join(__dirname, '../../docs/managed-hub.md'), 'utf8');
  const [, finalizing] = /get applications -o '(jsonpath=.*)'/.exec(guide) ?? [];
  const cascading = async () => (await hub.kubectl(['-n', 'argocd', 'get', 'applications', '-o', finalizing])).stdout;
  expect(await cascading()).toBe('jobs-shop\nweb\n');
  await project.synth({ fleet: fleet(rig.chart) });
  await project.apply('acme-registry');
  await eventually(async () => (await cascading()) === 'web\n');

  await project.synth({ fleet: fleet({ managed: { identityCenter, admins: [{ groupId: people.platform }] } }) });
  expect((await project.plan('acme-spoke-shop')).text).toContain(
    "Deploy the hub's stack with hub.argocd.managed first",
  );
  const { text } = await project.plan('acme-hub');
  const [, stopCommand] = /Then stop it: kubectl (.*--replicas=0)/.exec(text) ?? [];
  expect((await hub.kubectl(stopCommand.split(' '))).code).toBe(0);
  await argocd.stop();

  const plan = await project.plan('acme-hub');
  expect(await actionsOf(plan)).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^forget helm_release/),
      expect.stringMatching(/^update aws_iam_role\.Hub/),
    ]),
  );
  await project.apply('acme-hub', { plan });
  await project.apply('acme-spoke-shop');
  await project.apply('acme-registry');
  const uninstalled = await rig.run('helm', ['--kubeconfig', hub.kubeconfig, '-n', 'argocd', 'uninstall', 'argocd']);
  expect(uninstalled).toMatchObject({ code: 0 });

  expect(await identities()).toEqual(before);
  expect(await deployStatus(await reach('shop'), 'cart')).toBe(201);
  // An earlier role of this name had an entry on the hub, which would shut this one out if the destroy had left it.
  expect(await deployStatus(await reach('in-cluster'), 'default')).toBe(201);
  const { roles, associations } = await rig.inventory();
  expect({ spokeRoles: roles.filter((arn) => arn.includes('.spoke.')), associations }).toEqual({
    spokeRoles: [],
    associations: [],
  });
});

test("the construct works in a user's own stack that creates the cluster, and survives a recreated role", async () => {
  const own = await rig.addCluster('own', { created: false });
  const paper = await rig.addCluster('paper', { paper: true });
  const project = rig.project({ app: join(__dirname, 'support/managed-stack-app.js') });
  await project.synth();
  await project.apply('platform');
  expect((await project.plan('platform')).code).toBe(0);
  expect((await own.clusterSecrets()).paper.server).toBe(paper.arn);

  const role = project.state('platform').addresses.find((address) => address.startsWith('aws_iam_role.'));
  await project.apply('platform', { args: [`-replace=${role}`] });
  const inCluster = await reachAsCapability(rig, own, 'in-cluster', [own]);
  expect(await deployStatus(inCluster, 'default')).toBe(201);
  expect(await deployStatus(inCluster, 'kube-system')).toBe(403);
  expect((await own.get('appprojects', 'web', 'argocd')).spec.sourceNamespaces).toEqual(['argocd']);
});

test("the stand-in refuses what AWS's documentation says that EKS refuses", async () => {
  const trusting = (Action) => ({
    trust: { Version: '2012-10-17', Statement: [{ Effect: 'Allow', Principal: { Service: SERVICE }, Action }] },
  });
  const both = trusting(['sts:AssumeRole', 'sts:TagSession']);
  const cluster = await rig.addCluster('bare', { paper: true });
  const roleArn = await rig.createRole(HUB_ACCOUNT, 'capability', both);
  const { eks } = rig.aws();
  const awsIdc = { idcInstanceArn: identityCenter.instanceArn };
  const create = (changes = {}, argoCd = { awsIdc }) =>
    eks.createCapability({
      ...{ clusterName: 'bare', capabilityName: 'one', type: 'ARGOCD', roleArn, deletePropagationPolicy: 'RETAIN' },
      ...{ configuration: { argoCd }, ...changes },
    });
  const grant = () =>
    eks.associateAccessPolicy({
      ...{ clusterName: 'bare', principalArn: roleArn, accessScope: { type: 'cluster' } },
      policyArn: 'arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy',
    });
  const users = (count) => Array.from({ length: count }, (_, index) => ({ id: `user-${index}`, type: 'SSO_USER' }));
  const mapping = (role, identities) => ({ awsIdc, rbacRoleMappings: [{ role, identities }] });

  await expect(create({}, {})).rejects.toThrow('needs an Identity Center instance');
  await expect(create({ deletePropagationPolicy: 'DELETE' })).rejects.toThrow('RETAIN');
  await expect(create({}, mapping('OWNER', users(1)))).rejects.toThrow('no role OWNER');
  await expect(create({}, mapping('ADMIN', users(1001)))).rejects.toThrow('1000 identities');
  const untagged = await rig.createRole(HUB_ACCOUNT, 'untagged', trusting('sts:AssumeRole'));
  await expect(create({ roleArn: untagged })).rejects.toThrow('sts:TagSession');
  const foreign = await rig.createRole(SHOP_ACCOUNT, 'capability', both);
  await expect(create({ roleArn: foreign })).rejects.toThrow("cluster's account");
  await cluster.update({ authenticationMode: 'CONFIG_MAP' });
  await expect(create()).rejects.toThrow('authentication mode');
  await cluster.update({ authenticationMode: 'API' });
  await expect(grant()).rejects.toThrow('could not be found');

  await create();
  await grant();
  await expect(create({ capabilityName: 'two' })).rejects.toThrow('one capability of each type');
  await expect(eks.createAccessEntry({ clusterName: 'bare', principalArn: roleArn })).rejects.toThrow('already in use');

  const labels = { 'argocd.argoproj.io/secret-type': 'cluster' };
  const stringData = { name: 'by-address', server: shop.endpoint };
  await hub.apply({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'by-address', namespace: 'argocd', labels },
    stringData,
  });
  await expect(reach('by-address')).rejects.toThrow('is not the ARN of an EKS cluster');
});
