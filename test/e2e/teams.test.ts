// Two teams on a cluster that also gets an add-on, under the real Argo CD.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, startRig } from '../rig';
import { fleetOn, PROD_STACK, SHOP_ACCOUNT } from './support/fleet';

const SSO_PATH = '/aws-reserved/sso.amazonaws.com/eu-west-1/';
const LEADS = 'CN=Retail Leads,OU=${groups},DC=example';
const SLOW = { timeout: 180_000 };

const configMap = (name, namespace?) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace } });
const TAKEOVER = {
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRoleBinding',
  metadata: { name: 'takeover' },
  roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
  subjects: [{ apiGroup: 'rbac.authorization.k8s.io', kind: 'Group', name: 'system:authenticated' }],
};
const SIDES = [
  { team: 'retail', own: 'cart', other: 'index' },
  { team: 'search', own: 'index', other: 'cart' },
];

let rig, fleet, project, argocd, repos, people, hub, shop;

beforeAll(async () => {
  rig = await startRig({
    clusters: {
      control: {},
      shop: { account: SHOP_ACCOUNT },
      legacy: { account: SHOP_ACCOUNT, authenticationMode: 'CONFIG_MAP' },
    },
  });
  [hub, shop] = [rig.cluster('control'), rig.cluster('shop')];
  await shop.kubectl(['apply', '-f', '-'], {
    input: JSON.stringify({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: 'pay', labels: { made: 'earlier' } },
    }),
  });
  people = {
    retail: await rig.createRole(SHOP_ACCOUNT, 'AWSReservedSSO_RetailDev_0123456789abcdef', { path: SSO_PATH }),
    search: await rig.createRole(SHOP_ACCOUNT, 'search'),
  };
  repos = { addOns: await rig.gitRepo({ 'dns/settings.yaml': configMap('dns') }) };
  for (const { team, other } of SIDES)
    repos[team] = await rig.gitRepo({
      'web/web.yaml': configMap(team),
      'stray/stray.yaml': configMap('stray', other),
      'takeover/binding.yaml': TAKEOVER,
    });
  const setOf = (name, namespace) => ({
    project: name,
    clusters: ['shop'],
    namespace,
    source: { repoURL: repos[name].url, path: 'web' },
    syncPolicy: { automated: {} },
  });
  fleet = fleetOn(rig, {
    spokeDefaults: { account: 'prod' },
    spokes: {
      shop: { labels: { environment: 'prod' } },
      legacy: { access: 'aws-auth', labels: { environment: 'lab' } },
    },
    teams: {
      retail: {
        sourceRepos: [repos.retail.url],
        clusterSelector: { environment: ['dev', 'prod'] },
        namespaces: ['cart', 'pay', 'retail-*'],
        admins: [LEADS],
        viewers: ['retail-devs'],
        principals: { devs: { permissionSet: 'RetailDev', policy: 'edit' } },
      },
      search: {
        sourceRepos: [repos.search.url],
        clusters: ['shop'],
        namespaces: ['index'],
        admins: ['search-leads'],
        principals: { ops: { arn: people.search, policy: 'admin' } },
      },
    },
    projects: { 'add-ons': { sourceRepos: [repos.addOns.url], clusterSelector: { environment: ['prod', 'lab'] } } },
    applicationSets: {
      retail: setOf('retail', 'cart'),
      search: setOf('search', 'index'),
      dns: {
        project: 'add-ons',
        clusterSelector: { environment: ['prod', 'staging'] },
        namespace: 'kube-system',
        source: { repoURL: repos.addOns.url, path: 'dns' },
        syncPolicy: { automated: {} },
      },
    },
  });
  project = rig.project({ fleet });
  await deploy('acme-hub', PROD_STACK, 'acme-spoke-legacy', 'acme-registry');
  argocd = await rig.startArgoCd('control', { applicationSets: true });
});
afterAll(() => rig?.stop());

async function deploy(...stacks) {
  await project.synth({ fleet });
  for (const stack of stacks) await project.apply(stack);
}

const applications = () => hub.list('applications', 'argocd');
const makers = async () => (await applications()).filter(({ spec }) => spec.project === 'acme-team-namespaces');

/** Waits until Argo CD has made sure of exactly these namespaces. */
const namespacesAreMade = (...places) =>
  eventually(
    async () => {
      await argocd.nudgeApplicationSets();
      const states = (await makers()).map(
        ({ spec: { destination }, status, operation }) =>
          `${destination.name}/${destination.namespace} ${operation ? 'waits' : status?.operationState?.phase}`,
      );
      expect(states.sort()).toEqual(places.map((place) => `${place} Succeeded`));
    },
    { ...SLOW, interval: 1000 },
  );

async function asTeam(team, cluster, object) {
  const token = await cluster.token(await rig.sessionOf(people[team]));
  const { code, text } = await cluster.kubectl(['create', '-f', '-'], { token, input: JSON.stringify(object) });
  return code === 0 ? 'created' : (/Forbidden|Unauthorized|logged in|credentials/.exec(text)?.[0] ?? text);
}

test('Argo CD creates the namespaces, and leaves one that was there as it is', async () => {
  const before = await shop.get('namespace', 'pay');
  await namespacesAreMade('shop/cart', 'shop/index', 'shop/pay');
  const names = (await shop.list('namespaces')).map(({ metadata }) => metadata.name);
  expect(names.filter((name) => !/^(kube-|default)/.test(name))).toEqual(['cart', 'index', 'pay']);
  expect(await shop.get('namespace', 'pay')).toEqual(before);
  expect(before.metadata.labels.made).toBe('earlier');
  expect(await rig.cluster('legacy').get('namespace', 'cart')).toBeUndefined();
  expect(await rig.requests({ action: 'proxy:Connect' })).toEqual([]);
});

test('each team syncs its own namespace, beside the add-on', async () => {
  for (const name of ['retail-shop', 'search-shop', 'dns-shop']) await argocd.waitForSync(name);
  expect(await shop.get('configmap', 'retail', 'cart')).toBeDefined();
  expect(await shop.get('configmap', 'search', 'index')).toBeDefined();
  expect(await shop.get('configmap', 'dns', 'kube-system')).toBeDefined();
  expect(await hub.get('application', 'dns-legacy', 'argocd')).toBeUndefined();
});

test('a namespace is synced once, and status leaves it out from then on', async () => {
  const times = async () =>
    (await makers()).map(({ status, operation }) => [status.operationState.startedAt, operation]);
  const before = await times();
  await argocd.refreshApplicationSet('team-retail-namespaces');
  const { metadata } = (await makers())[0];
  expect((await argocd.refresh(metadata.name)).status).toMatchObject({
    sync: { status: 'Synced' },
    health: { status: 'Healthy' },
  });
  expect(await times()).toEqual(before);
  const { code, stdout } = await project.argocdFleet(['status', '--json']);
  expect(JSON.parse(stdout).applications.map(({ name }) => name)).toEqual(['dns-shop', 'retail-shop', 'search-shop']);
  expect(code).toBe(0);
});

test("through Argo CD, neither team can write to the other's namespace or bind a cluster role", async () => {
  const attempts = SIDES.flatMap(({ team, own, other }) =>
    [
      ['aimed', { path: 'web', namespace: other }, /do not match any of the allowed destinations/],
      ['stray', { path: 'stray', namespace: own }, new RegExp(`namespace ${other} is not permitted`)],
      ['takeover', { path: 'takeover', namespace: own }, /ClusterRoleBinding is not permitted/],
      ['borrowed', { path: 'dns', namespace: own, url: repos.addOns.url }, /repo .* is not permitted/],
    ].map(([kind, attempt, refusal]) => ({ name: `${team}-${kind}`, team, refusal, ...attempt })),
  );
  for (const { name, team, path, namespace, url = repos[team].url } of attempts)
    await argocd.createApplication(name, {
      project: team,
      source: { repoURL: url, path },
      destination: { name: 'shop', namespace },
    });
  const outcomes = await argocd.outcomes(attempts.map(({ name }) => name));
  for (const { name, refusal } of attempts) {
    expect(outcomes[name]).toMatch(refusal);
    await hub.remove('application', name, 'argocd');
  }
  for (const { team, other } of SIDES)
    for (const name of [team, 'stray']) expect(await shop.get('configmap', name, other)).toBeUndefined();
  expect(await shop.get('clusterrolebinding', 'takeover')).toBeUndefined();
});

test.each(SIDES)('with kubectl, $team writes only in its own namespace', async ({ team, own, other }) => {
  expect(await asTeam(team, shop, configMap('by-hand', own))).toBe('created');
  expect(await asTeam(team, shop, configMap('stray', other))).toBe('Forbidden');
  expect(await asTeam(team, shop, configMap('stray', 'kube-system'))).toBe('Forbidden');
  expect(await asTeam(team, shop, TAKEOVER)).toBe('Forbidden');
});

test("Argo CD's own evaluator gives each group its team's Applications and logs, and no more", async () => {
  // Argo CD turns a project's roles into these lines.
  const lines = (await hub.list('appprojects', 'argocd')).flatMap(({ metadata, spec: { roles = [] } }) =>
    roles.flatMap(({ name, groups, policies }) => [
      ...policies,
      ...groups.map((group) => `g, ${group}, proj:${metadata.name}:${name}`),
    ]),
  );
  const file = join(rig.dir, 'policy.csv');
  writeFileSync(file, lines.join('\n'));
  const questions = [
    [LEADS, 'sync', 'applications', 'retail/web', 'Yes'],
    [LEADS, 'create', 'applications', 'retail/web', 'Yes'],
    [LEADS, 'delete//Pod/cart/web-0', 'applications', 'retail/web', 'Yes'],
    [LEADS, 'get', 'logs', 'retail/web', 'Yes'],
    [LEADS, 'override', 'applications', 'retail/web', 'No'],
    [LEADS, 'create', 'applicationsets', 'retail/web', 'No'],
    [LEADS, 'update', 'projects', 'retail', 'No'],
    [LEADS, 'get', 'applications', 'search/web', 'No'],
    [LEADS, 'create', 'applications', 'acme-team-namespaces/web', 'No'],
    ['CN=Retail Leads', 'get', 'applications', 'retail/web', 'No'],
    ['retail-devs', 'get', 'logs', 'retail/web', 'Yes'],
    ['retail-devs', 'sync', 'applications', 'retail/web', 'No'],
    ['search-leads', 'sync', 'applications', 'search/web', 'Yes'],
    ['search-leads', 'get', 'logs', 'retail/web', 'No'],
  ];
  for (const question of questions) {
    const asked = question.slice(0, -1);
    // The command asks for a kubeconfig, although it reads only the file.
    const { stdout } = await rig.run('argocd', [
      'admin',
      'settings',
      'rbac',
      'can',
      ...asked,
      '--policy-file',
      file,
      '--kubeconfig',
      hub.kubeconfig,
    ]);
    expect([...asked, stdout.trim()]).toEqual(question);
  }
});

test('a cluster that gains the label gets it all, through aws-auth too, and one that loses it keeps its namespaces', async () => {
  const legacy = rig.cluster('legacy');
  fleet.spokes.legacy.labels.environment = 'dev';
  fleet.spokes.shop.labels.environment = 'staging';
  fleet.projects['add-ons'].clusterSelector.environment = ['staging'];
  fleet.applicationSets.retail.clusters = ['legacy'];
  await deploy(PROD_STACK, 'acme-spoke-legacy', 'acme-registry');
  await namespacesAreMade('legacy/cart', 'legacy/pay', 'shop/index');
  await argocd.waitForSync('retail-legacy');
  expect(await asTeam('retail', legacy, configMap('by-hand', 'pay'))).toBe('created');
  expect(await asTeam('retail', legacy, configMap('stray', 'default'))).toBe('Forbidden');
  expect(await asTeam('retail', shop, configMap('late', 'cart'))).toMatch(/Unauthorized|logged in|credentials/);
  expect((await shop.get('namespace', 'cart')).metadata.deletionTimestamp).toBeUndefined();
  expect(await shop.get('configmap', 'retail', 'cart')).toBeDefined();
});

test('a rebuilt cluster gets its namespaces again, also when it is down at first', async () => {
  await shop.destroy();
  await shop.rebuild();
  const earlier = (await makers()).map(({ metadata }) => metadata.name);
  await deploy(PROD_STACK);
  await shop.goOffline();
  await project.apply('acme-registry');
  await eventually(
    async () => {
      await argocd.nudgeApplicationSets();
      const fresh = (await makers()).filter(({ metadata }) => !earlier.includes(metadata.name));
      expect(fresh.map(({ status }) => status?.operationState?.retryCount > 0)).toEqual([true]);
    },
    { ...SLOW, interval: 1000 },
  );
  await shop.comeBack();
  await namespacesAreMade('legacy/cart', 'legacy/pay', 'shop/index');
  expect(await shop.get('namespace', 'index')).toBeDefined();
});

test('removing the teams takes their access away, and deletes no namespace', async () => {
  const legacy = rig.cluster('legacy');
  delete fleet.teams;
  fleet.applicationSets = { dns: fleet.applicationSets.dns };
  await deploy(PROD_STACK, 'acme-spoke-legacy', 'acme-registry');
  expect((await hub.list('appprojects', 'argocd')).map(({ metadata }) => metadata.name)).toEqual([
    'add-ons',
    'default',
  ]);
  expect((await legacy.list('rolebindings', 'pay')).length).toBe(0);
  expect(JSON.stringify((await rig.inventory()).accessEntries)).not.toMatch(/RetailDev|role\/search/);
  for (const [cluster, name] of [
    [legacy, 'cart'],
    [legacy, 'pay'],
    [shop, 'index'],
  ])
    expect((await cluster.get('namespace', name)).metadata).not.toHaveProperty('deletionTimestamp');
  expect(await legacy.get('configmap', 'retail', 'cart')).toBeDefined();
});
