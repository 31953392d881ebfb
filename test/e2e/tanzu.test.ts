// One API server stands in for the Supervisor and another for the new cluster. The tests run in order.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { mapValues } from '../../src/base/documents';
import { eventually, schemas, startRig } from '../rig';
import { writeFiles } from '../rig/files';
import { crdNameOf } from '../rig/schemas';
import { AKO, EVERYTHING, MINIMAL } from '../unit/tanzu/fixtures';
import { FIRST_RELEASE, hasRelease, releasedApp, TODAYS_APP } from './support/release';
import { holders } from './support/secrets';
import {
  base64,
  issueKubeconfig,
  keepV1beta1Fields,
  runCronJob,
  serveCharts,
  tenantKubeconfig,
  writeTeamFolders,
} from './support/tanzu';

const NS = 'ns-1';
const STACK = 'acme-tanzu-dc1';
const CLUSTERS = 'clusters.cluster.x-k8s.io';
const OTHER_CRDS = [
  CLUSTERS,
  'antreaconfigs.cni.tanzu.vmware.com',
  'clusternetworkpolicies.crd.antrea.io',
  'assignmetadata.mutations.gatekeeper.sh',
  'externalsecrets.external-secrets.io',
  'pushsecrets.external-secrets.io',
  'secretstores.external-secrets.io',
];
const WAIT = { timeout: 240_000, interval: 1000 };
const GIT_PASSWORD = 'git-pa$$word';

let rig, supervisor, workload, repo, charts, project, argocd, clusters, issued, login;
let secrets;

const fleet = () => ({
  name: 'acme',
  secrets,
  tanzu: {
    dc1: {
      supervisor: { namespace: NS, kubeconfig: { path: login } },
      git: { url: repo.url, revision: 'main', directory: repo.dir, credentials: { variable: 'git' } },
      registration: { image: 'registry.example.com/kubectl:1.34' },
      defaults: MINIMAL,
      clusters,
    },
  },
});

const secret = (name, stringData) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace: NS },
  stringData,
});
const register = () => runCronJob(rig, supervisor, 'tkc-1-registration', NS);
const live = (name) => supervisor.get(CLUSTERS, name, NS);
const applications = async () => (await supervisor.list('applications', NS)).map(({ metadata }) => metadata.name);

async function uids() {
  const kinds = ['argocds.argoproj.io', 'appprojects', 'applications'];
  const lists = await Promise.all(kinds.map((kind) => supervisor.list(kind, NS)));
  const ofClusters = await supervisor.list('secret', NS, 'argocd-fleet/cluster');
  return [...lists.flat(), ...ofClusters].map(({ metadata }) => `${metadata.name} ${metadata.uid}`);
}

async function playClusterApi() {
  issued = await issueKubeconfig(workload);
  await supervisor.apply(secret('tkc-1-kubeconfig', { value: issued.text }));
}

async function commit() {
  await project.synth({ fleet: fleet() });
  await repo.commit();
}

beforeAll(async () => {
  const crds = ['argocd', 'argocds.argoproj.io', CLUSTERS, 'cni.tanzu.vmware.com'];
  rig = await startRig({
    aws: false,
    // Argo CD deletes in the foreground, which takes the garbage collector.
    clusters: {
      supervisor: { namespaces: [NS], crds, controllerManager: true },
      workload: { crds: ['crd.antrea.io'], controllerManager: true, podSecurity: 'restricted' },
    },
  });
  [supervisor, workload] = [rig.cluster('supervisor'), rig.cluster('workload')];
  await keepV1beta1Fields(supervisor);
  [repo, charts] = await Promise.all([rig.gitRepo(), serveCharts(rig, { ako: '2.1.1', gatekeeper: '3.23.0' })]);
  clusters = {
    'tkc-1': {
      apiVersion: 'v1beta2',
      labels: { environment: 'prod', numeric: '010' },
      nodePools: { general: { replicas: 2 } },
      antrea: { featureGates: { FlowExporter: true } },
      ako: { ...AKO, repoURL: charts.url },
      gatekeeper: { podSecurity: 'baseline', repoURL: charts.url },
      isolateNamespaces: true,
    },
    old: { class: 'tanzukubernetescluster', controlPlane: 1 },
  };
  const env = { TF_VAR_git: JSON.stringify({ username: 'argocd', password: GIT_PASSWORD }) };
  login = supervisor.kubeconfig;
  project = rig.project({ fleet: fleet(), env });
});

afterAll(async () => {
  charts?.stop();
  await rig?.stop();
});

test('after a deploy and a commit, Argo CD creates the AntreaConfig and then the Cluster', async () => {
  await project.synth({ app: hasRelease ? await releasedApp(FIRST_RELEASE) : undefined });
  await project.apply(STACK);
  await repo.commit();
  expect(await supervisor.get('argocds.argoproj.io', 'argocd', NS)).toBeDefined();
  const repositories = await supervisor.list('secret', NS, 'argocd.argoproj.io/secret-type=repository');
  expect(repositories.map(({ data }) => data.url).sort()).toEqual([repo.url, charts.url].map(base64).sort());
  expect(repositories.map(({ data }) => data.password)).toContain(base64(GIT_PASSWORD));

  argocd = await rig.startArgoCd('supervisor', { namespace: NS });
  for (const name of ['tkc-1', 'old', 'tkc-1.addons']) await argocd.waitForSync(name);
  const antrea = await supervisor.get('antreaconfig', 'tkc-1-antrea-package', NS);
  const cluster = await live('tkc-1');
  expect(antrea.spec.antrea.config.featureGates.FlowExporter).toBe(true);
  expect(cluster.spec.topology.classRef.name).toBe(MINIMAL.class);
  expect(Number(antrea.metadata.resourceVersion)).toBeLessThan(Number(cluster.metadata.resourceVersion));
  expect((await live('old')).spec.topology.controlPlane.replicas).toBe(1);
});

test("a tenant moves the released site to today's code, and no Cluster changes", async () => {
  const specs = async () => {
    const objects = [...(await supervisor.list(CLUSTERS, NS)), ...(await supervisor.list('antreaconfig', NS))];
    return objects.map(({ metadata, spec }) => [metadata.uid, metadata.generation, metadata.annotations, spec]);
  };
  const before = await specs();
  login = await tenantKubeconfig(supervisor, NS);
  const outside = await rig.run('kubectl', ['--kubeconfig', login, 'get', 'customresourcedefinitions']);
  expect(outside.stderr).toContain('forbidden');

  // The released code left Git's password in the state, and clearing it takes two deploys.
  if (hasRelease) secrets = 'state';
  const uidsBefore = await uids();
  await project.synth({ fleet: fleet(), app: TODAYS_APP });
  expect(await project.cdktf('deploy', '*')).toMatchObject({ code: 0 });
  const changed = await rig.run('git', ['diff', '--name-only'], { cwd: repo.dir });
  expect(changed.stdout).not.toMatch(/(cluster|antrea-config|ako.app)\.yaml/);
  if (hasRelease) await repo.commit();
  for (const name of ['tkc-1', 'old', 'tkc-1.addons']) await argocd.waitForSync(name);
  expect(await specs()).toEqual(before);
  expect(await uids()).toEqual(expect.arrayContaining(uidsBefore));
  expect(await supervisor.list('secret', NS, 'owner=helm')).toEqual([]);
  expect(project.state(STACK).addresses.filter((address) => address.startsWith('helm_release'))).toEqual([]);
});

test('the script waits for a kubeconfig, and registers nothing from a bad one', async () => {
  expect(await register()).toMatchObject({ code: 0, stdout: expect.stringContaining('has not written') });
  const { text, tls } = await issueKubeconfig(workload);
  for (const [value, message] of [
    [`${text}\n\t${tls.keyData}: [`, 'holds no readable kubeconfig'],
    [text.replace(/ +client-key-data: .*\n/, ''), 'lacks an inline CA, client certificate or key'],
    [text.replace(workload.endpoint, 'http://127.0.0.1:1'), 'has no https:// server address'],
  ]) {
    await supervisor.apply(secret('tkc-1-kubeconfig', { value }));
    expect(await register()).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
  }
  expect(await supervisor.clusterSecrets(NS)).toEqual({});
});

test("the script registers the cluster, and says what Avi's Secret lacks", async () => {
  await playClusterApi();
  await supervisor.apply(secret('avi-credentials', { username: 'avi', password: '' }));
  expect(await register()).toMatchObject({ code: 1, stderr: expect.stringContaining('password or authtoken') });
  expect((await supervisor.clusterSecrets(NS))['tkc-1']).toMatchObject({
    server: workload.endpoint,
    config: { tlsClientConfig: issued.tls },
    metadata: { labels: { environment: 'prod', numeric: '010' } },
  });
});

test("it delivers Avi's credentials, and prints no secret", async () => {
  const credentials = { username: 'avi', password: 'a "$(b)" \\ `c`\n', certificateAuthorityData: 'ca' };
  await supervisor.apply(secret('avi-credentials', credentials));
  const { code, stdout, stderr } = await register();
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(/^(\S+ serverside-applied\n){3}$/);
  expect(await workload.secretData('avi-secret', 'avi-system')).toEqual(credentials);
});

test('a token that AKO has rotated survives the script, and a changed source still arrives', async () => {
  const source = async (stringData) => {
    await supervisor.remove('secret', 'avi-credentials', NS);
    await supervisor.apply(secret('avi-credentials', { username: 'avi', ...stringData }));
  };
  const rotate = (authtoken, more = {}) =>
    workload.patch('secret', 'avi-secret', 'avi-system', { data: { authtoken: base64(authtoken), ...more } });
  const afterRun = async () => {
    const { code, stdout, stderr } = await register();
    expect([code, stderr, stdout]).toEqual([0, '', expect.stringMatching(/^(\S+ (serverside-applied|patched).*\n)+$/)]);
    return workload.secretData('avi-secret', 'avi-system');
  };

  await source({ authtoken: 'first' });
  expect(await afterRun()).toEqual({ username: 'avi', authtoken: 'first', 'delivered-authtoken': 'first' });
  // The released script left no record of what it had delivered.
  await rotate('rotated', { 'delivered-authtoken': null });
  expect((await afterRun()).authtoken).toBe('rotated');
  await rotate('rotated again');
  await source({ authtoken: 'first', certificateAuthorityData: 'new' });
  expect(await afterRun()).toMatchObject({ authtoken: 'rotated again', certificateAuthorityData: 'new' });
  await source({ authtoken: 'second' });
  expect((await afterRun()).authtoken).toBe('second');
  await rotate('rotated once more');
  await source({ password: 'word' });
  expect(await afterRun()).toEqual({ username: 'avi', password: 'word' });
});

test('its service account can reach no other secret', async () => {
  const token = await supervisor.serviceAccountToken(NS, 'tkc-1-registration');
  const path = `/api/v1/namespaces/${NS}/secrets`;
  const responses = await Promise.all([
    supervisor.request('GET', path, { token }),
    supervisor.request('GET', `${path}/old-kubeconfig`, { token }),
    supervisor.request('GET', `${path}/old-argocd-cluster`, { token }),
    supervisor.request('POST', path, { token, body: secret('new', {}) }),
    supervisor.request('DELETE', `${path}/tkc-1-kubeconfig`, { token }),
  ]);
  expect(responses.map(({ status }) => status)).toEqual([403, 403, 403, 403, 403]);
});

test('Argo CD syncs the network policy and the charts into the new cluster', async () => {
  for (const name of ['policies', 'ako', 'gatekeeper']) await argocd.waitForSync(`tkc-1.${name}`);
  expect((await workload.get('clusternetworkpolicies', 'isolate-namespaces')).spec.tier).toBe('securityops');
  expect((await workload.get('assignmetadata', 'default-pod-security')).spec.parameters.assign.value).toBe('baseline');
  const values = JSON.parse((await workload.get('configmap', 'ako', 'avi-system')).data.values);
  expect(values.ControllerSettings.serviceEngineGroupName).toBe('seg-1');
  const { labels } = (await workload.get('namespace', 'avi-system')).metadata;
  expect(labels['pod-security.kubernetes.io/enforce']).toBe('baseline');
});

test('a chart, a plain folder and a large CRD sync, and a baseline pod gets in though no Gatekeeper runs', async () => {
  await writeTeamFolders(rig, repo.dir);
  clusters['tkc-1'].folders = {
    shop: { path: 'teams/shop' },
    web: {
      path: 'teams/web',
      ignoreDifferences: [{ group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/replicas'] }],
    },
    big: { path: 'teams/big', syncOptions: ['ServerSideApply=true'] },
  };
  await commit();
  for (const name of ['addons', 'shop', 'web', 'big']) await argocd.waitForSync(`tkc-1.${name}`);
  expect(await workload.get('service', 'shop', 'shop')).toBeDefined();
  expect(await workload.get('customresourcedefinitions', 'bigs.example.com')).toBeDefined();
  expect((await supervisor.get('application', 'tkc-1.web', NS)).spec.ignoreDifferences).toHaveLength(1);

  const { spec } = (await workload.get('deployment', 'web', 'web')).spec.template;
  const statusIn = async (namespace) => {
    const body = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web' }, spec };
    return (await workload.request('POST', `/api/v1/namespaces/${namespace}/pods?dryRun=All`, { body })).status;
  };
  expect([await statusIn('web'), await statusIn('default')]).toEqual([201, 403]);
  delete clusters['tkc-1'].folders;
});

test("deleteConfig reaches AKO's chart while the cluster is still there", async () => {
  const deleteConfig = async () =>
    JSON.parse((await workload.get('configmap', 'ako', 'avi-system')).data.values).AKOSettings.deleteConfig;
  expect(await deleteConfig()).toBeUndefined();
  clusters['tkc-1'].ako.deleteConfig = true;
  await commit();
  for (const name of ['addons', 'ako']) await argocd.waitForSync(`tkc-1.${name}`);
  expect(await deleteConfig()).toBe('true');
  delete clusters['tkc-1'].ako.deleteConfig;
});

test("the second deploy takes Git's password out of the state, and an edit to the project is undone", async () => {
  const before = await uids();
  secrets = undefined;
  await commit();
  await project.apply(STACK);
  expect(await uids()).toEqual(before);
  expect(holders({ state: project.state(STACK).text }, [GIT_PASSWORD])).toEqual([]);

  await supervisor.patch('appproject', STACK, NS, { spec: { sourceNamespaces: ['*'] } });
  await project.apply(STACK);
  expect((await supervisor.get('appproject', STACK, NS)).spec).not.toHaveProperty('sourceNamespaces');
});

test('a change of replicas fails the check, is one line in Git and reaches the Cluster', async () => {
  clusters['tkc-1'].nodePools.general.replicas = 5;
  const check = await project.synth({ fleet: fleet(), env: { FLEET_RENDER: 'check' }, check: false });
  expect(check).toMatchObject({ code: 1, stderr: expect.stringMatching(/outdated: clusters\/tkc-1\/cluster.yaml\n$/) });
  await commit();
  const { stdout } = await rig.run('git', ['show', '--numstat', '--format='], { cwd: repo.dir });
  expect(stdout).toBe('1\t1\tclusters/tkc-1/cluster.yaml\n');
  await argocd.waitForSync('tkc-1');
  expect((await live('tkc-1')).spec.topology.workers.machineDeployments[0].replicas).toBe(5);
  await project.synth({ hcl: true });
  expect(await project.plan(STACK)).toMatchObject({ code: 0 });
});

test('a rotated kubeconfig reaches the cluster secret', async () => {
  const before = issued.tls;
  await playClusterApi();
  expect((await register()).code).toBe(0);
  expect(issued.tls.certData).not.toBe(before.certData);
  expect((await supervisor.clusterSecrets(NS))['tkc-1'].config.tlsClientConfig).toEqual(issued.tls);
});

test('the last policy is pruned, and a removed add-on keeps running', async () => {
  Object.assign(clusters['tkc-1'], { isolateNamespaces: false, gatekeeper: undefined });
  await commit();
  for (const name of ['addons', 'policies']) await argocd.waitForSync(`tkc-1.${name}`);
  expect(await workload.list('clusternetworkpolicies')).toEqual([]);
  expect(await applications()).not.toContain('tkc-1.gatekeeper');
  expect(await workload.get('configmap', 'gatekeeper', 'gatekeeper-system')).toBeDefined();
});

test('two steps delete a cluster on purpose, with all that served it', async () => {
  clusters.old.deletionProtection = false;
  await commit();
  await project.apply(STACK);
  await argocd.waitForSync('old');
  expect((await live('old')).metadata.deletionTimestamp).toBeUndefined();

  delete clusters.old;
  await commit();
  await project.apply(STACK);
  await eventually(async () => !(await applications()).some((name) => name.startsWith('old')), WAIT);
  expect((await supervisor.list(CLUSTERS, NS)).map(({ metadata }) => metadata.name)).toEqual(['tkc-1']);
  for (const kind of ['cronjob', 'role', 'serviceaccount', 'secret']) {
    expect(await supervisor.list(kind, NS, 'argocd-fleet/cluster=old')).toEqual([]);
  }
});

test('those applies kept the other cluster registered, and its key is in neither the state nor Git', async () => {
  expect((await supervisor.clusterSecrets(NS))['tkc-1'].config.tlsClientConfig).toEqual(issued.tls);
  expect(project.state(STACK).text).not.toMatch(/tlsClientConfig|eyJ0bHNDbGllbnRDb25maWci/);
  const history = (await rig.run('git', ['log', '--patch'], { cwd: repo.dir })).stdout;
  expect(history).toContain('kind: Cluster');
  for (const text of [issued.tls.keyData, GIT_PASSWORD]) expect(history).not.toContain(text);
});

test('neither a destroy, a prune, a removed folder nor a deleted Application deletes the Cluster', async () => {
  const { uid } = (await live('tkc-1')).metadata;
  const expectUntouched = async () => {
    const { metadata } = await live('tkc-1');
    expect([metadata.uid, metadata.deletionTimestamp]).toEqual([uid, undefined]);
    expect(await supervisor.get('antreaconfig', 'tkc-1-antrea-package', NS)).toBeDefined();
  };

  await project.destroy(STACK);
  expect(await applications()).not.toContain('tkc-1');
  expect(await supervisor.clusterSecrets(NS)).toEqual({});
  await expectUntouched();
  // A new deploy takes the cluster back.
  await project.apply(STACK);
  await argocd.waitForSync('tkc-1');
  expect((await register()).code).toBe(0);

  const revision = await repo.commit({
    'clusters/tkc-1/cluster.yaml': null,
    'clusters/tkc-1/antrea-config.yaml': null,
  });
  await supervisor.patch('application', 'tkc-1', NS, { operation: { sync: { prune: true, revision } } });
  await eventually(async () => {
    const { syncResult } = (await supervisor.get('application', 'tkc-1', NS)).status.operationState;
    expect(syncResult.resources.find(({ kind }) => kind === 'Cluster').status).toBe('PruneSkipped');
  }, WAIT);
  await expectUntouched();

  clusters = {};
  await commit();
  expect(readdirSync(repo.dir)).toEqual(['.git', 'teams']);
  await argocd.waitForFailure('tkc-1', 'app path does not exist');
  await expectUntouched();

  // As `argocd app delete` does.
  const finalizers = ['resources-finalizer.argocd.argoproj.io'];
  await supervisor.patch('application', 'tkc-1', NS, { metadata: { finalizers } });
  await supervisor.remove('application', 'tkc-1', NS);
  await eventually(async () => !(await applications()).includes('tkc-1'), WAIT);
  await expectUntouched();
  await argocd.stop();
});

describe('the rendered objects', () => {
  let objects;
  beforeAll(async () => {
    const variants = Object.fromEntries(
      ['v1beta1', 'v1beta2'].flatMap((apiVersion) => [
        [`bare-${apiVersion}`, { ...MINIMAL, apiVersion, deletionProtection: false }],
        ...['legacy', 'generic'].map((each) => [
          `${each}-${apiVersion}`,
          { ...EVERYTHING, apiVersion, classVariables: each },
        ]),
      ]),
    );
    const site = (namespace, registration) => ({
      supervisor: { namespace, kubeconfig: { path: supervisor.kubeconfig } },
      git: { url: repo.url, path: namespace, directory: 'gitops' },
      registration,
      // Two clusters of one name cannot share an Avi cloud.
      clusters: mapValues(variants, (each) => ({ ...each, ako: each.ako && { ...each.ako, cloud: namespace } })),
    });
    const tanzu = {
      a: site('a', { image: 'kubectl', imagePullSecrets: ['pull'] }),
      b: site('b', { externalSecrets: true }),
    };
    const example = readFileSync(join(__dirname, '../../examples/tanzu/fleet.yaml'), 'utf8');
    const projects = [{ name: 'acme', tanzu }, example].map((each) => rig.project({ fleet: each }));
    await Promise.all(projects.map((each) => each.synth()));
    objects = projects.flatMap(({ dir }) =>
      readdirSync(join(dir, 'gitops'), { recursive: true })
        .filter((file) => file.endsWith('.yaml'))
        .flatMap((file) => parseAllDocuments(readFileSync(join(dir, 'gitops', file), 'utf8'), { version: '1.1' }))
        .map((document) => document.toJS()),
    );
  });

  /** On the API server that holds none of them yet. */
  async function expectStrictlyValid(chosen) {
    expect(await workload.validate(chosen)).toEqual([]);
    const misspelt = await workload.validate([{ ...chosen[0], misspelt: true }]);
    expect(misspelt).toEqual([expect.stringContaining('misspelt')]);
  }

  test("of Kubernetes' and Argo CD's kinds pass strict validation", async () => {
    expect(new Set(objects.map(({ kind }) => kind)).size).toBe(13);
    await expectStrictlyValid(objects.filter((object) => !OTHER_CRDS.includes(crdNameOf(object))));
  });

  for (const name of OTHER_CRDS) {
    schemas.testWith(name)(`of ${name} pass strict validation`, () =>
      expectStrictlyValid(objects.filter((object) => crdNameOf(object) === name)),
    );
  }

  // The operator is not on the rig. Helm has the same template language and the same functions.
  test("hold an ExternalSecret whose templates give the CronJob's result", async () => {
    const { data } = objects.find(({ kind }) => kind === 'ExternalSecret').spec.target.template;
    const chart = join(rig.dir, 'template');
    writeFiles(chart, {
      'Chart.yaml': { apiVersion: 'v2', name: 'template', version: '1.0.0' },
      'values.yaml': { kubeconfig: issued.text },
      'templates/out.yaml': `{{ with .Values }}\nserver: ${data.server}\nconfig:{{ " " }}${data.config}\n{{ end }}`,
    });
    const { stdout } = await rig.run('helm', ['template', chart]);
    expect(parseAllDocuments(stdout)[0].toJS()).toEqual({
      server: workload.endpoint,
      config: { tlsClientConfig: issued.tls },
    });
  });

  test('hold a PushSecret whose template lets a password through, and stops a token', async () => {
    const [template] = Object.values(
      objects.find(({ kind }) => kind === 'PushSecret').spec.template.metadata.annotations,
    );
    const chart = join(rig.dir, 'push');
    writeFiles(chart, {
      'Chart.yaml': { apiVersion: 'v2', name: 'push', version: '1.0.0' },
      'templates/out.yaml': `login: {{ with .Values }}${template}{{ end }}`,
    });
    const pushing = (key) => rig.run('helm', ['template', chart, '--set', `${key}=x`]);
    expect((await pushing('password')).stdout).toContain('login: password');
    expect(await pushing('authtoken')).toMatchObject({ code: 1, stderr: expect.stringContaining('give a password') });
  });
});
