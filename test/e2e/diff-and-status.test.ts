// The real controllers judge what `diff` foretells and what `status` reports, for an app of constructs. The tests run in order.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { eventually, startRig } from '../rig';
import { configMap } from './support/objects';

let rig, hub, shop, repo, charts, project, argocd, world;

const deploying = (path, more) => ({
  namespace: 'cart',
  source: { repoURL: repo.url, path },
  syncPolicy: { automated: { prune: true, selfHeal: true } },
  ...more,
});
const cluster = (more = {}) => ({
  server: shop.endpoint,
  caData: shop.caData,
  labels: { environment: 'dev' },
  ...more,
});
const edit = (changes = {}) =>
  project.synth({ files: { 'world.json': JSON.stringify((world = { ...world, ...changes })) } });
const commit = () =>
  project.bash('git add app.js cdktf.json world.json && git -c user.name=a -c user.email=a@example.com commit -qm a');

async function status(...args) {
  const { code, stdout, stderr } = await project.argocdFleet([
    'status',
    '--kubeconfig',
    hub.kubeconfig,
    '--json',
    ...args,
  ]);
  if (!stdout) throw new Error(stderr);
  const { applications, problems } = JSON.parse(stdout);
  const reasons = applications.flatMap(({ name, reason }) => (reason ? `${name}: ${reason}` : []));
  return { code, complaints: [...reasons, ...problems], applications, stderr };
}

async function workloads() {
  const names = await Promise.all(
    ['cart', 'pay'].map(async (namespace) =>
      (await shop.list('configmap', namespace)).map(({ metadata }) => `${namespace}/${metadata.name}`),
    ),
  );
  return names.flat().filter((name) => !name.includes('kube-root'));
}

/** A Helm repository with the chart "cache", whose ConfigMap is named by a value. */
async function serveChart() {
  const { dir } = await rig.gitRepo({
    'cache/Chart.yaml': { apiVersion: 'v2', name: 'cache', version: '1.2.3' },
    'cache/templates/map.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Values.name }}\n',
  });
  await rig.run('sh', ['-c', 'helm package cache && helm repo index .'], { cwd: dir });
  const files = Object.fromEntries(
    ['/index.yaml', '/cache-1.2.3.tgz'].map((name) => [name, readFileSync(join(dir, name))]),
  );
  const server = createServer(({ url }, response) => response.writeHead(files[url] ? 200 : 404).end(files[url]));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return server;
}

beforeAll(async () => {
  const control = { namespaces: ['argocd'], crds: ['argocd-lean'], controllerManager: true };
  rig = await startRig({
    aws: false,
    clusters: { control, shop: { namespaces: ['cart', 'pay'], controllerManager: true } },
  });
  [hub, shop, charts] = [rig.cluster('control'), rig.cluster('shop'), await serveChart()];
  const folders = ['db', 'web', 'kept'].map((name) => [`${name}/a.yaml`, configMap(name)]);
  repo = await rig.gitRepo({ ...Object.fromEntries(folders), 'values.yaml': { name: 'cache' } });
  const chart = { repoURL: `http://127.0.0.1:${charts.address().port}`, chart: 'cache', targetRevision: '1.2.3' };
  const sources = [
    { ...chart, helm: { valueFiles: ['$values/values.yaml'] } },
    { repoURL: repo.url, ref: 'values' },
  ];
  const clusterSelector = { environment: 'dev' };
  world = {
    kubeconfig: hub.kubeconfig,
    hasGitOps: true,
    clusters: { shop: cluster() },
    Application: {
      db: deploying('db', { cluster: 'shop' }),
      cache: deploying('', { cluster: 'shop', source: undefined, sources }),
    },
    ApplicationSet: {
      web: deploying('web', { clusterSelector, cascadeDelete: true }),
      kept: deploying('kept', { clusterSelector }),
    },
  };
  const app = readFileSync(join(__dirname, 'support/workloads-app.js'), 'utf8');
  project = rig.project({ app, env: { TF_VAR_token: shop.adminToken } });
  argocd = await rig.startArgoCd('control', { applicationSets: true });
  await edit();
  await project.bash('git init -q');
  await commit();
});
afterAll(async () => {
  charts?.close();
  await rig?.stop();
});

const head = async () => (await rig.run('git', ['rev-parse', 'HEAD'], { cwd: repo.dir })).stdout.trim();

test('status fails before the deploy, and waits until every Application runs the commit', async () => {
  expect(await status()).toMatchObject({
    code: 1,
    complaints: expect.arrayContaining([expect.stringMatching(/^web-shop: it should exist/)]),
  });
  const waiting = status(
    '--selector',
    'environment=dev',
    '--revision',
    await head(),
    '--revision',
    '1.2.3',
    '--wait',
    '300',
  );
  await project.apply('own');
  const { code, complaints, applications, stderr } = await waiting;
  expect({ code, complaints, stderr }).toEqual({
    code: 0,
    complaints: [],
    stderr: expect.stringContaining('Waiting: '),
  });
  expect(applications[0]).toMatchObject({
    name: 'cache',
    cluster: 'shop',
    sync: 'Synced',
    health: 'Healthy',
    revisions: ['1.2.3', await head()],
  });
  expect(await workloads()).toEqual(['cart/cache', 'cart/db', 'cart/kept', 'cart/web']);
});

test('status takes neither an older revision nor a selector that matches nothing for a success', async () => {
  expect(await status('--revision', 'f'.repeat(40))).toMatchObject({
    code: 1,
    complaints: expect.arrayContaining([expect.stringMatching(/^cache: it is at \w{7}, not at fffffff/)]),
  });
  expect(await status('--selector', 'environment=prod')).toMatchObject({
    code: 1,
    complaints: ['the selection matches no Application'],
  });
});

test('the workloads that diff calls deleted go, and no others', async () => {
  await edit({
    clusters: { shop: cluster({ labels: { environment: 'prod' } }) },
    Application: { ...world.Application, db: { ...world.Application.db, namespace: 'pay' } },
  });
  const { changes, unknown } = JSON.parse((await project.argocdFleet(['diff', '--since', 'HEAD', '--json'])).stdout);
  expect(changes.map(({ application, change, workloads }) => [application, change, workloads])).toEqual([
    ['db', 'moves', 'deleted'],
    ['web-shop', 'stops', 'deleted'],
    ['kept-shop', 'stops', 'kept'],
  ]);
  expect(unknown.filter(({ reason }) => !reason.includes('registered elsewhere'))).toEqual([]);

  await project.apply('own');
  await eventually(
    async () => {
      await argocd.nudgeApplicationSets();
      expect((await hub.list('application', 'argocd')).map(({ metadata }) => metadata.name)).toEqual(['cache', 'db']);
      expect(await workloads()).toEqual(['cart/cache', 'cart/kept', 'pay/db']);
    },
    { timeout: 90_000, interval: 300 },
  );
  expect((await status('--wait', '120')).complaints).toEqual([]);
});

test('status fails for a paused cluster, and for a dead one that Argo CD still calls healthy', async () => {
  const [{ metadata }] = await hub.list('secret', 'argocd', 'argocd.argoproj.io/secret-type=cluster');
  const pause = (value) =>
    hub.patch('secret', metadata.name, 'argocd', {
      metadata: { annotations: { 'argocd.argoproj.io/skip-reconcile': value } },
    });
  await argocd.stopControllers();
  await pause('true');
  expect(await status()).toMatchObject({
    code: 1,
    complaints: ['cache: its cluster is paused', 'db: its cluster is paused'],
  });
  await pause(null);
  await argocd.restart();
  await argocd.waitForSync('db');

  await shop.destroy();
  await argocd.refresh('db');
  const { code, applications } = await status();
  expect(code).toBe(1);
  expect(applications[1]).toMatchObject({
    sync: 'Synced',
    health: 'Healthy',
    reason: expect.stringContaining('unreachable from here (ECONNREFUSED)'),
  });
});
