// Every credential is a marked value, and nothing that Terraform writes or prints may hold a mark. The tests run in order.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as path from 'node:path';
import { eventually, startRig } from '../rig';
import { policyDocument } from '../rig/names';
import { fleetOn, HUB_ACCOUNT, SHOP_ACCOUNT, TEAM_ACCOUNT, accountsOn } from './support/fleet';
import { refusingWrites } from './support/refusing-writes';
import { callS3, holders, logsOf, textsIn, unzipPlan, versionsIn } from './support/secrets';

const BUCKET = 'states';
let rig, edge;
const marks = [];
/** The content of every plan that was saved, by file. */
const plans = {};

function plant() {
  marks.push(randomBytes(15).toString('hex'));
  return marks.at(-1);
}

/** A cluster picks its tokens, so they are marked once they exist. */
async function markTokens() {
  const secrets = await edge.list('secret', 'kube-system');
  marks.push(...secrets.map(({ data }) => atob(data.token).split('.')[2]));
}

async function deploy(project, stack, options = {}) {
  const plan = await project.plan(stack, options);
  expect(plan).toMatchObject({ code: 2 });
  Object.assign(plans, await unzipPlan(rig, plan), { [`${plan.file}.json`]: JSON.stringify(await plan.json()) });
  const result = await project.apply(stack, { ...options, plan });
  await markTokens();
  return result;
}

async function expectNoMarks(project) {
  const states = await versionsIn(rig, BUCKET);
  const logs = logsOf(rig);
  expect(Object.values(states).filter((text) => text.includes('"serial"')).length).toBeGreaterThan(2);
  expect(logs['commands.log']).toContain('Apply complete');
  expect(holders({ ...states, ...plans, ...logs, ...textsIn(path.join(project.dir, 'cdktf.out')) }, marks)).toEqual([]);
}

const statusWith = async (token) => (await edge.request('GET', '/api/v1/namespaces', { token })).status;

beforeAll(async () => {
  rig = await startRig({
    clusters: { control: {}, own: {}, edge: { eks: false, controllerManager: true } },
    accounts: { [SHOP_ACCOUNT]: {} },
  });
  edge = rig.cluster('edge');
  await callS3(rig, 'PUT', `/${BUCKET}`);
  await callS3(
    rig,
    'PUT',
    `/${BUCKET}?versioning`,
    '<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>',
  );
});
afterAll(() => rig?.stop());

describe('a fleet', () => {
  const [SPOKE, REGISTRY] = ['acme-spoke-edge', 'acme-registry'];
  const Name = `/argocd-fleet/acme/tokens/${SHOP_ACCOUNT}/edge`;
  let fleet, project, hub, password;
  const tokenOnHub = async () => (await hub.clusterSecrets()).edge.config.bearerToken;

  async function rotate() {
    const Value = JSON.stringify({ username: 'argocd', password: (password = plant()) });
    await rig.aws().ssm.putParameter({ Name: '/acme/git', Type: 'SecureString', Value, Overwrite: true });
    fleet.spokes.edge.tokenVersion += 1;
    await project.synth({ fleet });
  }

  test('stores and prints no credential as it is deployed, rotated, and stopped halfway', async () => {
    hub = rig.cluster('control');
    const connection = { server: edge.endpoint, kubeconfig: { path: edge.kubeconfig } };
    fleet = fleetOn(rig, {
      accounts: accountsOn(rig, 'platform', 'prod'),
      backend: { s3: { bucket: BUCKET, region: 'us-east-1' } },
      hub: { secrets: { okta: { ssm: '/acme/git' } } },
      spokes: { edge: { access: 'token', account: 'prod', ...connection, tokenVersion: 0 } },
      repositories: { git: { url: 'https://git.example.com/a.git', credentials: { ssm: '/acme/git' } } },
    });
    project = rig.project({ fleet });
    await rotate();
    for (const stack of ['acme-hub', SPOKE, REGISTRY]) await deploy(project, stack);
    const first = await tokenOnHub();
    expect(await statusWith(first)).toBe(200);

    await rotate();
    await deploy(project, SPOKE);
    const isRepository = "object.metadata.name == 'acme-repo-git'";
    const failed = await refusingWrites(hub, 'secrets', isRepository, () =>
      deploy(project, REGISTRY, { check: false }),
    );
    expect(failed.text).toContain('refused by the test');
    await deploy(project, REGISTRY);
    expect((await hub.secretData('acme-repo-git', 'argocd')).password).toBe(password);
    expect(await statusWith(await tokenOnHub())).toBe(200);
    expect(await tokenOnHub()).not.toBe(first);
    expect((await project.plan(SPOKE)).code).toBe(0);
    await expectNoMarks(project);
    expect(holders({ live: JSON.stringify(await hub.list('secret', 'argocd')) }, marks)).toEqual(['live']);
  });

  test("lets only the registry's deployer and the spoke's own account decrypt the token", async () => {
    const withPolicy = async (name, ...Action) => {
      const policy = policyDocument({ Effect: 'Allow', Action, Resource: '*' });
      return rig.sessionOf(await rig.createRole(HUB_ACCOUNT, name, { policy }));
    };
    const registrar = (account) =>
      rig.sessionOf(`arn:aws:iam::${HUB_ACCOUNT}:role/argocd-acme.registrar`, {
        tags: { 'argocd-fleet-account': account },
      });
    const callers = {
      node: await withPolicy('node', 'ssm:GetParameter*'),
      auditor: await withPolicy('auditor', 'ssm:Get*', 'kms:Decrypt'),
      otherAccount: await registrar(TEAM_ACCOUNT),
      ownAccount: await registrar(SHOP_ACCOUNT),
      deployer: await rig.assumeRole(HUB_ACCOUNT, rig.deployRole(HUB_ACCOUNT)),
    };
    const token = await tokenOnHub();
    const readers = [];
    for (const [name, who] of Object.entries(callers)) {
      const answer = await rig
        .aws(who)
        .ssm.getParameter({ Name, WithDecryption: true })
        .catch((error) => error);
      if (answer.Parameter?.Value === token) readers.push(name);
      else expect(answer.name).toBe('AccessDeniedException');
    }
    expect(readers).toEqual(['ownAccount', 'deployer']);
  });

  test('does not register a token that was never published', async () => {
    const before = await tokenOnHub();
    await rig.aws().ssm.deleteParameter({ Name });
    const parameter = (await project.terraform(SPOKE, ['state', 'list'])).stdout.match(
      /^aws_ssm_parameter\S*Token\S*/m,
    )[0];
    await project.apply(SPOKE, { args: [`-target=${parameter}`] });
    expect(await project.plan(REGISTRY)).toMatchObject({
      code: 1,
      text: expect.stringContaining('edge failed before it published its token'),
    });
    for (const stack of [SPOKE, REGISTRY]) await project.apply(stack);
    expect(await tokenOnHub()).toBe(before);
  });

  test('refuses a deleted entry that would leave the token valid, and revokes it once the spoke is retired', async () => {
    const token = await tokenOnHub();
    await project.synth({ fleet: { ...fleet, spokes: {} } });
    await project.apply('acme-hub');
    expect(await project.plan(REGISTRY)).toMatchObject({
      code: 1,
      text: expect.stringMatching(/acme-spoke-edge, which this app no longer has.*state: retired/),
    });

    // The hub's stack has just let go of the key, and the spoke's still needs it to delete its token.
    await project.synth({ fleet: { ...fleet, spokes: { edge: { ...fleet.spokes.edge, state: 'retired' } } } });
    await project.apply(SPOKE);
    await project.synth({ fleet: { ...fleet, spokes: {} } });
    expect((await project.apply(REGISTRY)).text).not.toContain('Warning');
    expect(JSON.stringify((await rig.inventory()).parameters)).not.toContain('/edge');
    await eventually(async () => expect(await statusWith(token)).toBe(401));
  });
});

describe('an app of constructs', () => {
  let project, hub, world, env;
  const synth = (changes = {}) => project.synth({ env: { WORLD: JSON.stringify({ ...world, ...changes }) } });

  async function rotate(changes = {}) {
    // Helm's --set gives a meaning to each of these characters.
    const [TF_VAR_webhook, password] = [`{${plant()},a=b\\ "c"\n`, plant()];
    env = { TF_VAR_webhook, TF_VAR_git: JSON.stringify({ username: 'argocd', password }) };
    world = { ...world, round: world.round + 1, ...changes };
    await synth();
  }

  async function expectCurrentValues() {
    expect((await hub.secretData('argocd-secret', 'cd'))['webhook.github.secret']).toBe(env.TF_VAR_webhook);
    expect((await hub.secretData('own-repo-git', 'cd')).password).toBe(JSON.parse(env.TF_VAR_git).password);
    expect(await statusWith((await hub.clusterSecrets('cd')).edge.config.bearerToken)).toBe(200);
  }

  /** Its output would put a mark into the rig's log. */
  const helm = (command) => project.bash(`helm --kubeconfig ${hub.kubeconfig} --namespace cd ${command}`);

  test('stores and prints no credential as it is deployed, rotated, and stopped halfway', async () => {
    hub = rig.cluster('own');
    world = {
      chart: rig.chart,
      edge: { kubeconfig: edge.kubeconfig, server: edge.endpoint },
      bucket: BUCKET,
      round: 0,
      replicas: 1,
    };
    project = rig.project({ app: path.join(__dirname, 'support', 'canary-app.js') });
    await rotate({ isEphemeral: true });
    await deploy(project, 'platform', { env });
    await expectCurrentValues();

    await rotate();
    const failed = await refusingWrites(hub, 'secrets', "request.name in ['argocd-secret', 'cluster-edge']", () =>
      deploy(project, 'platform', { env, check: false }),
    );
    expect(failed.text).toContain('refused by the test');
    await deploy(project, 'platform', { env });
    await expectCurrentValues();
    expect((await project.plan('platform', { env })).code).toBe(0);
    await expectNoMarks(project);
  });

  test('keeps a sensitive Helm value through other changes and a rollback by hand, and out of the state', async () => {
    await rotate({ isEphemeral: false });
    await project.apply('platform', { env });
    await synth({ replicas: 2 });
    await project.apply('platform', { env });
    await expectCurrentValues();

    expect(await helm('rollback argocd 1')).toMatchObject({ code: 0 });
    await project.apply('platform', { env });
    await expectCurrentValues();
    await helm('get values argocd --output json > values.json');
    const { server, configs } = JSON.parse(readFileSync(path.join(project.dir, 'values.json'), 'utf8'));
    expect(server.env).toEqual([
      { name: 'A,B', value: env.TF_VAR_webhook },
      { port: 80, on: true, text: '80' },
    ]);
    expect([server.replicas, configs.cm.url]).toEqual([2, 'https://own.example.com']);
    expect((await project.plan('platform', { env })).code).toBe(0);
    await expectNoMarks(project);
  });

  test('refuses a sensitive value that only the state could carry', async () => {
    await synth({ misuse: true });
    const { code, text } = await project.plan('platform', { env: { ...env, TF_VAR_webhook: plant() } });
    expect(code).toBe(1);
    expect(text).toContain('The Helm value dex is sensitive');
    expect(text).toContain('Application/web would hold a sensitive value');
    expect(holders({ text }, marks)).toEqual([]);
  });
});
