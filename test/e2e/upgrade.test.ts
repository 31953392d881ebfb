// A fleet of every kind of spoke that the first release deployed passes to today's code, and then to version 2. In order.
import { startRig } from '../rig';
import { MINIMAL } from '../unit/tanzu/fixtures';
import { ALLOWED, readAndWrite } from './support/access';
import { fleetOn, PROD_STACK, SHOP_ACCOUNT, TEAM_ACCOUNT } from './support/fleet';
import { CASCADE_FINALIZER, REGISTRY } from './support/objects';
import { describeWithRelease, FIRST_RELEASE, releasedApp, TODAYS_APP } from './support/release';
import {
  askingForTheState,
  expectNothingRemadeInAws,
  expectSync,
  GIT_PARAMETER,
  GIT_PASSWORD,
  helmReleases,
  holdersInState,
  liveFleet,
  storeGitCredentials,
  upgrade,
  upgradedFrom,
} from './support/upgrade';

const SITE_NAMESPACE = 'site';
const SITE_STACK = 'acme-tanzu-dc1';
const SYNCED_SPOKES = ['shop', 'legacy', 'edge'];

let rig, hub, repo, fleet, project, argocd, sre, deployed, credentials;

function richFleet() {
  const edge = rig.cluster('edge');
  const labels = { environment: 'prod' };
  const workload = (path) => ({
    project: 'shop',
    namespace: 'cart',
    source: { repoURL: repo.url, path },
    syncPolicy: { automated: {} },
  });
  // In version 2 the hub would come to trust an account without spokes, and replace its pause for IAM.
  const { platform, prod } = fleetOn(rig).accounts;
  return fleetOn(rig, {
    version: 1,
    accounts: { platform, prod },
    spokes: {
      shop: { account: 'prod', labels, principals: { sre: { arn: sre, policy: 'admin' } } },
      legacy: {
        account: 'prod',
        access: 'aws-auth',
        role: 'hub',
        namespaces: ['cart'],
        labels,
        principals: { sre: { arn: sre, policy: 'edit', namespaces: ['cart'] } },
      },
      edge: { access: 'token', server: edge.endpoint, kubeconfig: { path: edge.kubeconfig }, labels },
      // Nothing is deployed to this cluster, so only its secret exists.
      gke: { access: 'exec', server: 'https://gke.invalid', caData: edge.caData, exec: { command: 'true' } },
    },
    lockDefaultProject: true,
    repositories: { private: { url: 'https://git.example.com/private.git', credentials: { ssm: GIT_PARAMETER } } },
    projects: { shop: { sourceRepos: [repo.url], clusters: SYNCED_SPOKES, namespaces: ['cart'] } },
    applications: { cart: { ...workload('cart'), cluster: 'shop', cascadeDelete: true } },
    applicationSets: { web: { ...workload('web'), clusterSelector: labels } },
    // The hub's API server also stands in for the Supervisor.
    tanzu: {
      dc1: {
        supervisor: { namespace: SITE_NAMESPACE, kubeconfig: { path: hub.kubeconfig } },
        git: { url: repo.url, revision: 'main', path: 'clusters', directory: repo.dir },
        registration: { image: 'registry.example.com/kubectl:1.34' },
        clusters: { one: MINIMAL },
      },
    },
  });
}

const live = () => liveFleet(hub, ['argocds.argoproj.io']);
const expectSyncOf = (value) => expectSync({ rig, hub, argocd, repo, spokes: SYNCED_SPOKES }, value);

/** Hands the spokes over, and applies the stacks in the worst order. */
async function moveTo(next, expectedMove) {
  const since = (await rig.requests()).length;
  expect((await project.synth({ fleet: next })).stderr).toMatch(/spokes\.shop: .* run argocd-fleet move-spokes/);
  const moved = await project.argocdFleet(['move-spokes'], { warm: false });
  expect(moved).toMatchObject({ code: 0, stdout: expect.stringContaining(expectedMove) });
  await expectNothingRemadeInAws(rig, since);
  await upgrade(rig, project, project.stackNames().reverse());
}

describeWithRelease(`a fleet of version 1 that ${FIRST_RELEASE} deployed`, () => {
  let release;

  beforeAll(async () => {
    rig = await startRig({
      accounts: { [TEAM_ACCOUNT]: {} },
      clusters: {
        control: { namespaces: [SITE_NAMESPACE], crds: ['argocds.argoproj.io'] },
        shop: { account: SHOP_ACCOUNT, namespaces: ['cart', 'argocd'] },
        legacy: { account: SHOP_ACCOUNT, authenticationMode: 'CONFIG_MAP', namespaces: ['cart'] },
        edge: { eks: false, controllerManager: true, namespaces: ['cart'] },
      },
    });
    hub = rig.cluster('control');
    [repo, sre] = await Promise.all([rig.gitRepo(), rig.createRole(SHOP_ACCOUNT, 'sre')]);
    await storeGitCredentials(rig);
    release = await releasedApp(FIRST_RELEASE);
    fleet = richFleet();
    project = rig.project({ fleet, app: release });
    await project.synth();
    await project.applyAll();
    argocd = await rig.startArgoCd('control', { applicationSets: true });
    await expectSyncOf('released');
    deployed = await live();
    credentials = [GIT_PASSWORD, (await hub.clusterSecrets()).edge.config.bearerToken];
  });
  afterAll(() => rig?.stop());

  test('cannot go straight to write-only, which would leave its credentials in the state', async () => {
    expect(holdersInState(project, REGISTRY, credentials)).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^kubernetes_secret_v1\..*edge/),
        expect.stringMatching(/^kubernetes_secret_v1\..*private/),
      ]),
    );
    const stacks = project.stackNames();
    await project.synth({ app: TODAYS_APP });
    expect(project.stackNames()).toEqual(stacks);
    await upgrade(
      rig,
      project,
      stacks.filter((stack) => stack !== REGISTRY),
    );
    expect(await askingForTheState(project, REGISTRY)).toEqual([
      expect.stringMatching(/private.*holds this secret's credentials/),
      expect.stringContaining('holds the token of edge '),
    ]);
  });

  test('passes to this code in two deploys, with nothing replaced or destroyed and no credential left', async () => {
    expect(Object.keys(await hub.clusterSecrets()).sort()).toEqual(['edge', 'gke', 'in-cluster', 'legacy', 'shop']);
    expect(Object.keys(deployed.uids)).toEqual(
      expect.arrayContaining(['argocd/AppProject/default', 'argocd/Application/web-edge', 'site/ArgoCD/argocd']),
    );
    expect(deployed.content['Application/cart'].finalizers).toEqual([CASCADE_FINALIZER]);

    for (const secrets of ['state', undefined]) {
      await project.synth({ fleet: { ...fleet, secrets } });
      await upgrade(rig, project, [REGISTRY, SITE_STACK]);
      expect(await live()).toEqual(upgradedFrom(deployed));
    }
    expect(await helmReleases(hub)).toEqual(['argocd']);
    expect(holdersInState(project, REGISTRY, credentials)).toEqual([]);
  });

  test('still lets Argo CD and its principals in', async () => {
    // The restart drops Argo CD's cached tokens, which would hide a broken link.
    await argocd.restart();
    await expectSyncOf('upgraded');
    const session = await rig.sessionOf(sre);
    for (const cluster of [rig.cluster('shop'), rig.cluster('legacy')]) {
      expect(await readAndWrite(cluster, await cluster.token(session), 'cart')).toEqual(ALLOWED);
    }
  });

  test('moves to version 2, and every object keeps its UID', async () => {
    await moveTo({ ...fleet, version: 2 }, `from acme-spoke-shop to ${PROD_STACK}`);
    expect(project.stackNames()).not.toContain('acme-spoke-shop');
    expect(await live()).toEqual(upgradedFrom(deployed));
    await expectSyncOf('version 2');
  });

  test('moves back to a stack for each spoke', async () => {
    await moveTo({ ...fleet, version: 2, spokeStacks: 'cluster' }, 'to acme-spoke-shop');
    expect(project.state(PROD_STACK).addresses).toEqual([]);
    await argocd.restart();
    await expectSyncOf('moved back');
  });

  test('passes to this code with IRSA and an Argo CD that someone else installed', async () => {
    const cluster = rig.cluster('shop');
    const names = ['argocd-server', 'argocd-application-controller', 'argocd-applicationset-controller'];
    await cluster.apply(
      ...names.map((name) => ({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: 'argocd' } })),
    );
    const existing = { identity: 'irsa', oidcProvider: 'create', argocd: { install: false } };
    const other = rig.project({
      app: release,
      fleet: fleetOn(rig, { version: 1, name: 'other', hub: { cluster: 'shop', account: 'prod', ...existing } }),
    });
    await other.synth();
    await other.apply('other-hub');
    await other.synth({ app: TODAYS_APP });
    await upgrade(rig, other, ['other-hub']);
    expect((await cluster.get('serviceaccount', names[1], 'argocd')).metadata.annotations).toHaveProperty([
      'eks.amazonaws.com/role-arn',
    ]);
  });
});
