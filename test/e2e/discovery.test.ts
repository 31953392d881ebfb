// The registry against records: those of other teams, and those of spokes on their way out.
import { startRig } from '../rig';
import {
  accountsOn,
  actionsOf,
  fleetOn,
  HUB_ACCOUNT,
  PLATFORM_STACK,
  PROD_STACK,
  SHOP_ACCOUNT,
  TEAM_ACCOUNT,
  TEAM_STACK,
} from './support/fleet';

const REGISTRY = 'acme-registry';
const CLUSTERS = '/argocd-fleet/acme/clusters';
const LONG_ID = 'analytics-warehouse-of-the-european-subsidiary-production';
const roleOf = (id, account = TEAM_ACCOUNT) => `arn:aws:iam::${account}:role/argocd-acme.spoke.${id}`;

let rig, owner, team, fleet, published;

const ssm = () => rig.aws(HUB_ACCOUNT).ssm;
const secrets = () => rig.cluster('control').clusterSecrets();
const names = async () => Object.keys(await secrets()).sort();
const withSpokes = (base, changes) => ({
  ...base,
  spokes: Object.fromEntries(Object.entries(base.spokes).map(([id, spoke]) => [id, { ...spoke, ...changes[id] }])),
});

beforeAll(async () => {
  rig = await startRig({
    clusters: {
      control: { crds: ['argocd-lean'], namespaces: ['argocd'] },
      data: { account: TEAM_ACCOUNT, namespaces: ['jobs'] },
      [LONG_ID]: { account: TEAM_ACCOUNT, paper: true },
      shop: { account: SHOP_ACCOUNT, paper: true },
      old: { paper: true },
    },
  });
  const hub = { argocd: { install: false }, annotateServiceAccounts: false, gitOpsBridge: true };
  fleet = fleetOn(rig, {
    hub,
    spokes: { shop: { account: 'prod' }, old: {} },
    discover: { accounts: ['team', 'platform'], projects: ['data'] },
    external: { projects: ['data'] },
  });
  published = fleetOn(rig, {
    accounts: accountsOn(rig, 'team'),
    hub: { ...hub, account: HUB_ACCOUNT },
    publisher: 'data-team',
    spokes: {
      data: {
        name: 'Data Lake',
        account: 'team',
        project: 'data',
        namespaces: ['jobs'],
        labels: { environment: 'prod' },
        annotations: { note: '{{ name }} ${x}' },
      },
      [LONG_ID]: { account: 'team' },
    },
  });
  owner = rig.project({ fleet });
  team = rig.project({ fleet: published, as: TEAM_ACCOUNT });
  await owner.synth();
  for (const stack of ['acme-hub', PLATFORM_STACK, PROD_STACK, REGISTRY]) await owner.apply(stack);
});
afterAll(() => rig?.stop());

test("another team's spokes appear on the next apply of the registry, and the hub can reach them", async () => {
  expect(await names()).toEqual(['old', 'shop']);
  await team.synth();
  expect(team.stackNames()).toEqual([TEAM_STACK]);
  await team.applyAll();
  await owner.apply(REGISTRY);

  const { 'Data Lake': data, [LONG_ID]: long } = await secrets();
  expect(data).toMatchObject({ server: rig.cluster('data').endpoint, project: 'data', namespaces: 'jobs' });
  expect(data.config.awsAuthConfig).toEqual({ clusterName: 'data', roleARN: roleOf('data') });
  expect(data.metadata.labels).toMatchObject({ environment: 'prod', aws_cluster_name: 'data' });
  expect(data.metadata.annotations).toMatchObject({ note: '{{ name }} ${x}', aws_account_id: TEAM_ACCOUNT });
  const token = await rig.argoCdToken('control', data.config.awsAuthConfig);
  expect((await rig.cluster('data').request('GET', '/api/v1/namespaces/jobs/secrets', { token })).status).toBe(200);

  // IAM's limit shortens this role's name, and the registry has to derive the same one.
  expect(long.config.awsAuthConfig.roleARN.split('/')[1]).toMatch(/^argocd-acme\.spoke\.analytics.{28}_[0-9a-f]{8}$/);
  expect(await rig.argoCdToken('control', long.config.awsAuthConfig)).toMatch(/^k8s-aws-v1\./);
});

describe('bad records', () => {
  const hubItself = 'points at the hub itself';
  const ownRole = 'must name its own spoke role';
  const notJson = 'is not a JSON object with a version';
  /** By id: what differs from a good record, and what the message says. */
  const cases = () => ({
    'other-account': [{ roleArn: roleOf('shop', SHOP_ACCOUNT) }, ownRole],
    'other-spoke': [{ roleArn: roleOf('data') }, ownRole],
    'hub-role': [{ roleArn: `arn:aws:iam::${HUB_ACCOUNT}:role/argocd-acme.hub` }, ownRole],
    'no-role': [{ roleArn: undefined }, ownRole],
    'null-role': [{ roleArn: null }, ownRole],
    'in-cluster-address': [{ server: 'https://kubernetes.default.svc' }, hubItself],
    respelt: [{ server: 'https://Kubernetes.Default.svc.cluster.local.:443/' }, hubItself],
    'hub-endpoint': [{ server: `${rig.cluster('control').endpoint}/x/..` }, hubItself],
    'hub-name': [{ name: 'In-Cluster' }, "the hub's name"],
    project: [{ project: 'default' }, 'claims the project "default"'],
    'same-name': [{ name: 'shop' }, 'have the same name shop'],
    'same-server': [{ server: `${rig.cluster('data').endpoint}/` }, 'have the same server'],
    exec: [{ execProviderConfig: { command: 'id' } }, 'has fields that no record may have: ["execProviderConfig"]'],
    version: [{ version: 2 }, 'has version 2'],
    text: ['oops', notJson],
    list: ['[1]', notJson],
    nothing: ['null', notJson],
    'secret-type': [{ labels: { 'argocd.argoproj.io/secret-type': 'repository' } }, 'has labels that'],
    owner: [{ annotations: { 'argocd-fleet/owner': 'acme/shop' } }, 'has annotations that'],
    types: [{ name: ['a'], server: {}, namespaces: 'a', labels: 3, project: [], state: {} }, 'has no usable name'],
    'all-namespaces': [{ namespaces: ['a,b'] }, 'has namespaces that are not a list of names'],
  });
  const parameter = (id) => `${CLUSTERS}/${TEAM_ACCOUNT}/${id}`;
  let before;

  beforeAll(async () => {
    before = await secrets();
    const good = JSON.parse((await ssm().getParameter({ Name: parameter('data') })).Parameter.Value);
    const put = (Name, id, edit) => {
      const record = { ...good, annotations: {}, name: id, server: `https://${id}.example.com`, roleArn: roleOf(id) };
      const Value = typeof edit === 'string' ? edit : JSON.stringify({ ...record, ...edit }, null, 1);
      return ssm().putParameter({ Name, Value, Type: 'String' });
    };
    for (const [id, [edit]] of Object.entries(cases())) await put(parameter(id), id, edit);
    await put(parameter('good'), 'good', {});
    await put(`${CLUSTERS}/${SHOP_ACCOUNT}/unadmitted`, 'unadmitted', { roleArn: roleOf('unadmitted', SHOP_ACCOUNT) });
  });

  test('each fail the apply by name, and no secret changes', async () => {
    const apply = await owner.apply(REGISTRY, { check: false });
    expect(apply.code).toBe(1);
    const messages = apply.text.slice(apply.text.indexOf('No cluster secret is changed')).split(/\s- (?=\/)/);
    const about = (id) => messages.filter((message) => message.includes(`${parameter(id)} `)).join('\n');
    for (const [id, [, message]] of Object.entries(cases()))
      expect([id, about(id)]).toEqual([id, expect.stringContaining(message)]);
    expect(about('good')).toBe('');
    expect(await secrets()).toEqual(before);
  });

  test('are set aside by exclude, and the good one beside them is registered', async () => {
    const exclude = Object.keys(cases()).map((id, index) => (index % 2 ? parameter(id) : `${TEAM_ACCOUNT}/${id}`));
    fleet = { ...fleet, discover: { ...fleet.discover, exclude } };
    await owner.synth({ fleet });
    await owner.apply(REGISTRY);
    const { good, ...others } = await secrets();
    expect(good.server).toBe('https://good.example.com');
    expect(others).toEqual(before);
  });
});

test('a publisher removes its secret by unregistering, and can then retire', async () => {
  await team.synth({ fleet: withSpokes(published, { data: { state: 'unregistered' } }) });
  await team.apply(TEAM_STACK);
  await owner.apply(REGISTRY);
  expect(await names()).toEqual([LONG_ID, 'good', 'old', 'shop']);

  await team.synth({ fleet: withSpokes(published, { data: { state: 'retired' } }) });
  await team.apply(TEAM_STACK);
  expect((await owner.plan(REGISTRY)).code).toBe(0);
});

test('a published record that vanishes fails the plan, until the owner excludes it', async () => {
  await team.destroy(TEAM_STACK);
  const plan = await owner.plan(REGISTRY);
  expect(plan.code).toBe(1);
  expect(plan.text).toContain(`${CLUSTERS}/${TEAM_ACCOUNT}/${LONG_ID} is gone, but its cluster's secret is live`);

  fleet.discover.exclude.push(`${TEAM_ACCOUNT}/${LONG_ID}`);
  await owner.synth({ fleet });
  await owner.apply(REGISTRY);
  expect(await names()).toEqual(['good', 'old', 'shop']);
});

test("deleting a spoke's entry meets no objection while its stack stays, and discovery does not take its record", async () => {
  await owner.synth({ fleet: { ...fleet, spokes: { shop: fleet.spokes.shop } } });
  const plan = await owner.plan(REGISTRY);
  expect(plan.text).not.toContain(`${CLUSTERS}/${HUB_ACCOUNT}/old`);
  expect(await actionsOf(plan)).toEqual([expect.stringMatching(/^delete kubernetes_secret_v1\.\w+\["old"\]$/)]);
});

test('an unregistered spoke loses only its secret, and a retired one whose cluster is gone leaves nothing', async () => {
  await rig.cluster('old').destroy();
  await owner.synth({ fleet: withSpokes(fleet, { shop: { state: 'unregistered' }, old: { state: 'retired' } }) });
  expect((await owner.plan(PROD_STACK)).code).toBe(0);
  await owner.apply(PLATFORM_STACK);
  const apply = await owner.apply(REGISTRY);
  expect(apply.text).not.toContain('Read this before you apply');
  expect(await names()).toEqual(['good']);
  const inventory = JSON.stringify(await rig.inventory());
  expect(inventory).toContain('spoke.shop');
  expect(inventory).not.toMatch(/spoke\.old|\d\/old/);
});
