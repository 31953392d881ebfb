// Which changes delete a workload, in an app of constructs under the real controllers. The tests run in order.
import { join } from 'node:path';
import { eventually, startRig } from '../rig';
import { CASCADE_FINALIZER, configMap, liveObjects, uidsOf } from './support/objects';
import { refusingWrites } from './support/refusing-writes';
import { holders } from './support/secrets';

const STACK = 'own';
const WAIT = { timeout: 90_000, interval: 300 };
const WORKLOADS = ['db', 'web', 'wave-1', 'wave-2'];

let rig, hub, shop, repo, project, argocd, world, running;

const deploying = (path) => ({
  project: 'shop',
  namespace: 'cart',
  source: { repoURL: repo.url, path },
  syncPolicy: { automated: {} },
  cascadeDelete: true,
});
const cluster = (more = {}) => ({ server: shop.endpoint, caData: shop.caData, labels: { tier: 'a' }, ...more });
const shopProject = (clusters = ['*']) => ({ sourceRepos: [repo.url], clusters, namespaces: ['cart'] });
const set = (more = {}) => ({ ...deploying('web'), clusterSelector: { tier: 'a' }, ...more });

const synth = (changes = {}) => project.synth({ files: { 'world.json': JSON.stringify({ ...world, ...changes }) } });

async function deploy(changes, options) {
  await synth(changes);
  return project.apply(STACK, options);
}

async function workloads() {
  const maps = (await shop.list('configmap', 'cart')).filter(({ metadata }) => WORKLOADS.includes(metadata.name));
  return Object.fromEntries(maps.map(({ metadata }) => [metadata.name, metadata.deletionTimestamp ?? metadata.uid]));
}

const applications = async () => (await hub.list('application', 'argocd')).map(({ metadata }) => metadata.name);

/** Waits until exactly these Applications are there. One that cascades goes only after its workloads. */
const expectApplications = (...names) =>
  eventually(async () => {
    await argocd.nudgeApplicationSets();
    expect(await applications()).toEqual(names);
  }, WAIT);

/** Brings back the world that each test starts from, and remembers its workloads. */
async function restore() {
  await deploy();
  await expectApplications('db', 'web-shop');
  await Promise.all(['db', 'web-shop'].map((name) => argocd.waitForSync(name)));
  running = await workloads();
  expect(Object.keys(running)).toEqual(['db', 'web']);
}

const addresses = (pattern) => project.state(STACK).addresses.filter((address) => pattern.test(address));

beforeAll(async () => {
  const control = { namespaces: ['argocd'], crds: ['argocd-lean'], controllerManager: true };
  rig = await startRig({ aws: false, clusters: { control, shop: { namespaces: ['cart'], controllerManager: true } } });
  [hub, shop, repo] = [rig.cluster('control'), rig.cluster('shop'), await rig.gitRepo()];
  const inWave = (wave) => {
    const map = configMap(`wave-${wave}`);
    return { ...map, metadata: { ...map.metadata, annotations: { 'argocd.argoproj.io/sync-wave': String(wave) } } };
  };
  await repo.commit({
    'db/a.yaml': configMap('db'),
    'web/a.yaml': configMap('web'),
    'waves/1.yaml': inWave(1),
    'waves/2.yaml': inWave(2),
  });
  world = {
    kubeconfig: hub.kubeconfig,
    hasGitOps: true,
    clusters: { shop: cluster() },
    AppProject: { shop: shopProject() },
    Application: { db: { ...deploying('db'), cluster: 'shop' } },
    ApplicationSet: { web: set() },
  };
  project = rig.project({ app: join(__dirname, 'support/workloads-app.js'), env: { TF_VAR_token: shop.adminToken } });
  argocd = await rig.startArgoCd('control', { applicationSets: true });
  await restore();
});
afterAll(() => rig?.stop());

test("a ClusterSecret's token works, and is not in the state", async () => {
  expect(holders({ state: project.state(STACK).text }, [shop.adminToken])).toEqual([]);
  expect((await project.plan(STACK)).code).toBe(0);
});

test('tainting every resource but the steps replaces no object and no workload', async () => {
  const [before, generated] = [await uidsOf(hub), await hub.get('application', 'web-shop', 'argocd')];
  for (const address of addresses(/^kube/)) await project.terraform(STACK, ['taint', address]);
  await project.apply(STACK);
  await argocd.refreshApplicationSet('web');
  expect(await uidsOf(hub)).toEqual(before);
  expect((await hub.get('application', 'web-shop', 'argocd')).metadata.uid).toBe(generated.metadata.uid);
  expect(await workloads()).toEqual(running);
});

test('a label that is renamed in the cluster and in the selector deletes nothing, also when the apply fails in between', async () => {
  const changes = {
    clusters: { shop: cluster({ labels: { stage: 'a' } }) },
    ApplicationSet: { web: set({ clusterSelector: { stage: 'a' } }) },
  };
  const failed = await refusingWrites(
    hub,
    'applicationsets',
    'has(object.spec.generators[0].clusters.selector.matchLabels.stage)',
    () => deploy(changes, { check: false }),
  );
  expect(failed.text).toContain('refused by the test');
  expect((await hub.clusterSecrets()).shop.metadata.labels).not.toHaveProperty('tier');
  await project.apply(STACK);
  await argocd.refreshApplicationSet('web');
  expect(await workloads()).toEqual(running);
  expect((await project.plan(STACK)).code).toBe(0);
  await deploy();
});

test('a cascade that is turned off in the deploy that unmatches the cluster deletes nothing', async () => {
  await deploy({
    clusters: { shop: cluster({ labels: { tier: 'b' } }) },
    ApplicationSet: { web: set({ cascadeDelete: false }) },
  });
  await expectApplications('db');
  expect(await workloads()).toEqual(running);
  await restore();
});

test('a stalled set whose cascade is turned off loses its finalizers, and keeps its workloads when it is dropped', async () => {
  // Synth does not run this function, so only the controller meets the fault.
  const stalled = (more) => ({
    web: set({ template: { metadata: { labels: { a: '{{ mustToDate "2006" "never" }}' } } }, ...more }),
  });
  await deploy({ ApplicationSet: stalled({ cascadeDelete: false }) });
  await eventually(
    async () => JSON.stringify((await hub.get('applicationset', 'web', 'argocd')).status).includes('mustToDate'),
    WAIT,
  );
  expect((await hub.get('application', 'web-shop', 'argocd')).metadata.finalizers).toBeUndefined();
  await hub.patch('application', 'web-shop', 'argocd', { metadata: { finalizers: [CASCADE_FINALIZER] } });
  await deploy({ ApplicationSet: {} });
  await expectApplications('db');
  expect(await workloads()).toEqual(running);
  await restore();
});

test('unregistering a cluster keeps the workloads of the Applications that go with it', async () => {
  await deploy({ clusters: {}, Application: {} });
  await expectApplications();
  expect(await workloads()).toEqual(running);
  await restore();
});

test('renaming a cluster keeps the workloads of a set that goes by its server', async () => {
  const ApplicationSet = { web: set({ template: { spec: { destination: { server: '{{.server}}' } } } }) };
  await deploy({ ApplicationSet });
  await argocd.refreshApplicationSet('web');
  // The Application that is dropped in the same deploy still names the cluster as it was called.
  await deploy({ ApplicationSet, clusters: { shop: cluster({ name: 'store' }) }, Application: {} });
  await expectApplications('web-store');
  expect(await workloads()).toEqual({ web: running.web });
  await restore();
});

test('a deletion that takes a while finishes, although the deploy takes the cluster out of the project', async () => {
  const waves = (selector) => ({
    ...world.ApplicationSet,
    waves: set({ ...deploying('waves'), project: 'waves', clusterSelector: selector }),
  });
  await deploy({
    ApplicationSet: waves({ tier: 'a' }),
    AppProject: { ...world.AppProject, waves: shopProject(['shop']) },
  });
  await expectApplications('db', 'waves-shop', 'web-shop');
  await argocd.waitForSync('waves-shop');
  await shop.patch('configmap', 'wave-2', 'cart', { metadata: { finalizers: ['example.com/slow'] } });

  await deploy({
    ApplicationSet: waves({ tier: 'b' }),
    AppProject: { ...world.AppProject, waves: shopProject(['other']) },
  });
  await eventually(
    async () => (await shop.get('configmap', 'wave-2', 'cart')).metadata.deletionTimestamp !== undefined,
    WAIT,
  );
  expect((await hub.get('appproject', 'waves', 'argocd')).spec.destinations).toEqual([
    { name: 'other', namespace: 'cart' },
  ]);
  await shop.patch('configmap', 'wave-2', 'cart', { metadata: { finalizers: null } });
  await expectApplications('db', 'web-shop');
  expect(await workloads()).toEqual(running);
});

test("a label may not change if someone else's set would then delete workloads", async () => {
  const { spec } = await hub.get('applicationset', 'web', 'argocd');
  const template = { metadata: { name: 'theirs-{{.name}}' }, spec: { ...spec.template.spec, syncPolicy: {} } };
  const metadata = { name: 'theirs', namespace: 'argocd' };
  await hub.apply({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ApplicationSet',
    metadata,
    spec: { ...spec, template },
  });
  await expectApplications('db', 'theirs-shop', 'web-shop');
  await synth({ clusters: { shop: cluster({ labels: { tier: 'b' } }) } });
  const refused = await project.plan(STACK);
  expect([refused.code, refused.text]).toEqual([
    1,
    expect.stringContaining('the set theirs would delete the Application theirs-shop'),
  ]);
  await synth({ clusters: { shop: cluster({ labels: { tier: 'a', more: 'x' } }) } });
  expect((await project.plan(STACK)).code).toBe(2);

  await hub.patch('applicationset', 'theirs', 'argocd', {
    spec: { syncPolicy: { preserveResourcesOnDeletion: true } },
  });
  await eventually(async () => !(await hub.get('application', 'theirs-shop', 'argocd')).metadata.finalizers, WAIT);
  await synth({ clusters: { shop: cluster({ labels: { tier: 'b' } }) } });
  expect((await project.plan(STACK)).code).toBe(2);
  await hub.remove('applicationset', 'theirs', 'argocd');
});

test('an edited namespace fails the plan, and so does deleting the code of a GitOps that has objects', async () => {
  await synth({ namespace: 'gitops' });
  expect(await project.plan(STACK)).toMatchObject({
    code: 1,
    text: expect.stringContaining('was deployed to the namespace argocd'),
  });
  await synth({ hasGitOps: false });
  expect(await project.plan(STACK)).toMatchObject({
    code: 1,
    text: expect.stringContaining('deploy_without_the_objects_before_deleting'),
  });
});

test('a destroy deletes the objects and keeps every workload', async () => {
  await deploy();
  await project.destroy(STACK);
  await expectApplications();
  expect(Object.keys(await liveObjects(hub)).filter((key) => !key.includes('argocd-fleet-deleting'))).toEqual([
    'AppProject/default',
  ]);
  expect(await workloads()).toEqual(running);
  await restore();
});

test('without its state, a stack deletes what the code has dropped, and nothing else', async () => {
  await deploy({ Repository: { old: { url: 'https://git.example.com/old.git' } } });
  const before = await uidsOf(hub);
  const [secret] = addresses(/^kubernetes_secret_v1\.shop/);
  const others = addresses(/^(?!data\.)/).filter((address) => address !== secret);
  await project.terraform(STACK, ['state', 'rm', ...others]);
  await deploy({ Application: {} });
  await expectApplications('web-shop');
  expect(await workloads()).toEqual({ web: running.web });
  expect((await uidsOf(hub))['ApplicationSet/web']).toBe(before['ApplicationSet/web']);
  expect(await hub.get('secret', 'acme-repo-old', 'argocd')).toBeUndefined();
  expect((await project.plan(STACK)).code).toBe(0);
});

test('a set that is dropped with its project takes its workloads', async () => {
  await deploy({ Application: {}, ApplicationSet: {}, AppProject: {} });
  expect([await applications(), await workloads()]).toEqual([[], {}]);
  expect(await hub.get('appproject', 'shop', 'argocd')).toBeUndefined();
});
