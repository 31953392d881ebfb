// examples/platform under the real Argo CD. Only its charts' addresses and its backend are replaced.
import { join } from 'node:path';
import { mergeDocuments } from '../../src/base/documents';
import { checkFleetFile } from '../../stacks/build/check';
import { eventually, startRig } from '../rig';
import { root } from '../unit/support/docs';
import { serveCharts } from './support/chart-server';
import { ExampleWorlds, HUB, PROD, TEAM } from './support/example-worlds';
import { expectNoChangeAsHcl } from './support/formats';

const CLUSTERS = {
  control: {},
  'shop-staging': { account: TEAM },
  'shop-eu': { account: PROD },
  'batch-us': { account: PROD, region: 'us-east-1' },
};
const ADD_ONS = ['external-dns', 'external-secrets', 'karpenter', 'load-balancer-controller', 'node-pools'];
const SETS = {
  'in-cluster': ADD_ONS,
  'shop-staging': [...ADD_ONS, 'search', 'shop'],
  'shop-eu': [...ADD_ONS, 'search', 'shop'],
  'batch-us': [...ADD_ONS, 'search'],
};

let rig, charts, project, argocd, applications;

beforeAll(async () => {
  rig = await startRig({ clusters: CLUSTERS });
  await new ExampleWorlds(rig).platform();
  const { props } = checkFleetFile(join(root, 'examples/platform/fleet.yaml'));
  const fleet = mergeDocuments(props, { kubernetesAuth: 'token', hub: { argocd: rig.chart, propagationSeconds: 0 } });
  delete fleet.backend;
  delete fleet.hub.argocd.version;
  const sources = Object.values(fleet.applicationSets).map(({ source }) => source);
  charts = await serveCharts(rig, sources);
  // Each repository keeps an address of its own, so the projects still have to permit the right ones.
  const local = (url) => `${charts.url}/${url.replace(/\W/g, '')}`;
  for (const source of sources) source.repoURL = local(source.repoURL);
  for (const owner of Object.values({ ...fleet.projects, ...fleet.teams }))
    owner.sourceRepos = owner.sourceRepos.map(local);
  project = rig.project({ fleet });
  await project.synth();
  await project.applyAll();
  argocd = await rig.startArgoCd('control', { applicationSets: true });
});
afterAll(async () => {
  charts?.close();
  await rig?.stop();
});

const valuesIn = async (cluster, release, namespace) =>
  JSON.parse((await cluster.get('configmap', `${release}-values`, namespace)).data.values);
const syncOf = (name) => applications.find(({ metadata }) => metadata.name === name).status.operationState;

test('every set reaches its clusters with no help, staging first', async () => {
  const wanted = Object.entries(SETS).flatMap(([cluster, sets]) => sets.map((set) => `${set}-${cluster}`));
  const arrived = async () => {
    const all = await rig.cluster('control').list('applications', 'argocd');
    applications = all.filter(({ spec }) => spec.project !== 'acme-team-namespaces');
    const states = applications.map(({ metadata, status }) => [
      metadata.name,
      status?.sync?.status,
      status?.operationState?.phase,
    ]);
    expect(states.sort()).toEqual(wanted.sort().map((name) => [name, 'Synced', 'Succeeded']));
  };
  await eventually(arrived, { timeout: 420_000, interval: 2000 });
  for (const set of SETS['shop-eu'])
    expect(syncOf(`${set}-shop-eu`).startedAt >= syncOf(`${set}-shop-staging`).finishedAt).toBe(true);
});

test("a team's namespace is made once, although the sets' controller reacts to every sync", async () => {
  const all = await rig.cluster('control').list('applications', 'argocd');
  const makers = all.filter(({ spec }) => spec.project === 'acme-team-namespaces');
  expect(makers.map(({ status, operation }) => [status.history.length, operation])).toEqual(
    Array(5).fill([1, undefined]),
  );
  expect(await valuesIn(rig.cluster('shop-eu'), 'shop', 'shop')).toEqual({ host: 'shop.example.com' });
  expect(await rig.cluster('batch-us').get('namespace', 'shop')).toBeUndefined();
});

describe.each([
  ['control', 'in-cluster', HUB],
  ['batch-us', 'batch-us', PROD],
])('in %s', (key, id, account) => {
  test.each([
    ['aws_load_balancer_controller', 'aws-load-balancer-controller', 'kube-system'],
    ['external_dns', 'external-dns', 'external-dns'],
    ['external_secrets', 'external-secrets', 'external-secrets'],
    ['karpenter', 'karpenter', 'kube-system'],
  ])("the service account that %s's chart made gets its role", async (role, release, namespace) => {
    const cluster = rig.cluster(key);
    const { name } = (await valuesIn(cluster, release, namespace)).serviceAccount;
    expect(await cluster.get('serviceaccount', name, namespace)).toBeDefined();
    const { Arn } = await rig.aws(await cluster.podCredentials(namespace, name)).sts.getCallerIdentity({});
    expect(Arn).toContain(`:${account}:assumed-role/argocd-acme.pod.${id}.${role}/`);
  });

  test("Karpenter's charts are given a queue that it may read, and a role that nodes join with", async () => {
    const cluster = rig.cluster(key);
    const { settings } = await valuesIn(cluster, 'karpenter', 'kube-system');
    const { role } = await valuesIn(cluster, 'node-pools', 'kube-system');
    const controller = `arn:aws:iam::${account}:role/argocd-acme.pod.${id}.karpenter`;
    const queue = `arn:aws:sqs:${cluster.region}:${account}:${settings.interruptionQueue}`;
    expect(await rig.can(controller, 'sqs:ReceiveMessage', queue)).toBe(true);
    expect(await rig.can(controller, 'eks:DescribeCluster', cluster.arn)).toBe(true);
    const node = { clusterName: settings.clusterName, principalArn: `arn:aws:iam::${account}:role/${role}` };
    const { accessEntry } = await rig.aws(account, cluster.region).eks.describeAccessEntry(node);
    expect(accessEntry.type).toBe('EC2_LINUX');
  });
});

test('applied as JSON and synced, it plans nothing as HCL', async () => {
  await argocd.stop();
  await expectNoChangeAsHcl(project);
});
