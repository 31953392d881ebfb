// The ECR login. No pod runs on the rig, so each renewal is the job's own command, run as a process with what the
// kubelet and EKS would give that pod.
import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startRig } from '../rig';
import { writeFiles } from '../rig/files';
import { accountsOn, actionsOf, fleetOn, HUB_ACCOUNT, SHOP_ACCOUNT } from './support/fleet';

const REGISTRY = 'acme-registry';
const NAME = 'acme-ecr-login';
const ROLE = `arn:aws:iam::${HUB_ACCOUNT}:role/argocd-acme.ecr`;
const repositories = {
  charts: { url: `${HUB_ACCOUNT}.dkr.ecr.eu-west-1.amazonaws.com/charts`, type: 'helm', credentials: { ecr: true } },
  shop: { url: `oci://${SHOP_ACCOUNT}.dkr.ecr.us-east-1.amazonaws.com/shop`, credentials: { ecr: true } },
  open: { url: 'https://git.example.com/open.git' },
};
const ecrLogin = { image: 'mirror.example.com/aws-cli:2', tolerations: [{ key: 'infra', operator: 'Exists' }] };
const withIrsa = { hub: { identity: 'irsa', ecrLogin } };
const ecrArn = (account, region, name) => `arn:aws:ecr:${region}:${account}:repository/${name}`;

let rig, hub, project;

const fleetWith = (settings) => fleetOn(rig, { accounts: accountsOn(rig, 'platform'), ...settings });
const secretOf = (name) => hub.secretData(`acme-repo-${name}`, 'argocd');
const setPassword = (name, password) =>
  hub.patch('secret', `acme-repo-${name}`, 'argocd', { stringData: { password } });
const firstRun = () => hub.get('job', NAME, 'argocd');
const scheduledPod = async () => (await hub.get('cronjob', NAME, 'argocd')).spec.jobTemplate.spec.template.spec;

async function runPod({ serviceAccountName, containers: [{ command, args, env, workingDir }] }) {
  expect(workingDir).toBe('/var/run/secrets/kubernetes.io/serviceaccount');
  const [cwd, HOME] = ['account-', 'home-'].map((name) => mkdtempSync(join(rig.dir, name)));
  const token = await hub.serviceAccountToken('argocd', serviceAccountName);
  writeFiles(cwd, { token, 'ca.crt': hub.caPem, namespace: 'argocd' });
  const { hostname, port } = new URL(hub.endpoint);
  const variables = {
    ...{ AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined },
    ...Object.fromEntries(env.map(({ name, value }) => [name, value])),
    ...(await hub.podIdentityVariables('argocd', serviceAccountName)),
    ...{ HOME, KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port },
  };
  const since = (await rig.requests()).at(-1).id;
  const result = await rig.run(command[0], [...command.slice(1), ...args], { cwd, env: variables });
  return { ...result, requests: await rig.requests({ since }) };
}

const tokensOf = ({ requests }) =>
  requests
    .filter(({ action }) => action === 'ecr:GetAuthorizationToken')
    .map(({ principal, region, status }) => [principal, region, status]);

beforeAll(async () => {
  rig = await startRig({ clusters: { control: { controllerManager: true, oidcProvider: true } } });
  hub = rig.cluster('control');
  project = rig.project({ fleet: fleetWith({ repositories }) });
  await project.synth();
  for (const stack of ['acme-hub', REGISTRY]) await project.apply(stack);
});
afterAll(() => rig?.stop());

test('the first apply starts a job, whose script gives each secret a token of its region', async () => {
  const settings = { name: 'charts', url: repositories.charts.url, type: 'helm', enableOCI: 'true', username: 'AWS' };
  expect(await secretOf('charts')).toEqual(settings);

  const run = await runPod((await firstRun()).spec.template.spec);
  expect(run).toMatchObject({ code: 0, stderr: '' });
  expect(tokensOf(run)).toEqual([
    [ROLE, 'eu-west-1', 200],
    [ROLE, 'us-east-1', 200],
  ]);
  const { stdout } = await rig.run('aws', ['ecr', 'get-login-password']);
  expect(await secretOf('charts')).toEqual({ ...settings, password: stdout.trim() });
  expect(await secretOf('shop')).toMatchObject({ type: 'oci', username: 'AWS', password: stdout.trim() });
  expect(run.text).not.toContain(stdout.trim());
});

test('a plan does not fight the renewal', async () => {
  await setPassword('charts', 'renewed-since');
  expect(await actionsOf(await project.plan(REGISTRY))).toEqual([]);
});

test("the pod's service account can change those secrets, and nothing else", async () => {
  const token = await hub.serviceAccountToken('argocd', NAME);
  const secrets = '/api/v1/namespaces/argocd/secrets';
  const statusOf = async (method, path, body?) => {
    const contentType = method === 'PATCH' ? 'application/merge-patch+json' : undefined;
    return (await hub.request(method, path, { token, body, contentType })).status;
  };
  const change = { stringData: { password: 'changed' } };
  expect(await statusOf('PATCH', `${secrets}/acme-repo-shop`, change)).toBe(200);
  const others = (await hub.list('secrets', 'argocd'))
    .map(({ metadata }) => metadata.name)
    .filter((name) => !['acme-repo-charts', 'acme-repo-shop'].includes(name));
  expect(others).toEqual(expect.arrayContaining(['acme-repo-open', 'acme-cluster-in-cluster']));
  for (const name of others) expect([name, await statusOf('PATCH', `${secrets}/${name}`, change)]).toEqual([name, 403]);
  expect(await statusOf('GET', secrets)).toBe(403);
  expect(await statusOf('POST', secrets, { metadata: { name: 'new' } })).toBe(403);
  expect(await statusOf('DELETE', `${secrets}/acme-repo-shop`)).toBe(403);
});

test('the scheduled script replaces a password, and goes on past a secret that it may not change', async () => {
  await setPassword('charts', 'expired');
  const pod = await scheduledPod();
  pod.containers[0].args = ['eu-west-1:acme-repo-open', pod.containers[0].args[0]];
  const run = await runPod(pod);
  expect(run.code).toBe(1);
  expect(run.stderr).toMatch(/403[^]*acme-repo-open keeps its password/);
  expect(await secretOf('open')).not.toHaveProperty('password');
  expect((await secretOf('charts')).password).toMatch(/auth-token/);
  expect(tokensOf(run)).toHaveLength(1);
});

test('the role can only pull, and only from those repositories, also in another account', async () => {
  const own = (name) => ecrArn(HUB_ACCOUNT, 'eu-west-1', name);
  expect(await rig.can(ROLE, 'ecr:BatchGetImage', own('charts/web'))).toBe(true);
  expect(await rig.can(ROLE, 'ecr:ListImages', own('charts/web'))).toBe(true);
  expect(await rig.can(ROLE, 'ecr:PutImage', own('charts/web'))).toBe(false);
  expect(await rig.can(ROLE, 'ecr:BatchGetImage', own('charts-private'))).toBe(false);
  expect(await rig.can(ROLE, 'ecr:BatchGetImage', ecrArn(HUB_ACCOUNT, 'us-east-1', 'charts/web'))).toBe(false);

  const page = readFileSync(join(__dirname, '../../docs/repositories.md'), 'utf8');
  const resourcePolicy = JSON.parse(/```json\n([^`]*ecr:BatchGetImage[^`]*)```/.exec(page)[1]);
  const inShop = (name) =>
    rig.can(ROLE, 'ecr:BatchGetImage', ecrArn(SHOP_ACCOUNT, 'us-east-1', name), { resourcePolicy });
  expect(await inShop('shop')).toBe(true);
  expect(await inShop('billing')).toBe(false);
  expect(project.state('acme-hub').outputs.ecr_role_arn).toBe(ROLE);
  await expect(hub.podCredentials('argocd', 'argocd-repo-server')).rejects.toThrow('No association');
});

test('Pod Security admits the pod at the level restricted', async () => {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await hub.patch('namespace', 'argocd', undefined, { metadata: { labels } });
  const create = (spec) =>
    hub.request('POST', '/api/v1/namespaces/argocd/pods?dryRun=All', { body: { metadata: { name: 'renew' }, spec } });
  const pod = await scheduledPod();
  expect(await create(pod)).toMatchObject({ status: 201, body: { kind: 'Pod' } });
  expect((await firstRun()).spec.template.spec).toEqual(pod);
  expect((await create({ ...pod, securityContext: {} })).body.message).toContain('violates PodSecurity');
});

test('with IRSA, the renewal works and no state or plan holds a token', async () => {
  await setPassword('charts', 'token-of-an-earlier-run');
  await project.terraform(REGISTRY, ['apply', '-refresh-only', '-auto-approve']);
  expect(project.state(REGISTRY).text).not.toContain('token-of-an-earlier-run');
  const earlier = (await firstRun()).metadata.uid;

  await project.synth({ fleet: fleetWith({ ...withIrsa, repositories }) });
  for (const stack of ['acme-hub', REGISTRY]) await project.apply(stack);
  const { metadata, spec } = await firstRun();
  expect(metadata.uid).not.toBe(earlier);
  expect(spec.template.spec).toMatchObject({
    tolerations: ecrLogin.tolerations,
    containers: [{ image: ecrLogin.image }],
  });

  expect(await scheduledPod()).toEqual(spec.template.spec);

  const run = await runPod(spec.template.spec);
  expect(run).toMatchObject({ code: 0, stderr: '' });
  expect(run.requests[0]).toMatchObject({ action: 'sts:AssumeRoleWithWebIdentity', resource: ROLE, status: 200 });
  const { password } = await secretOf('charts');
  expect(password).toMatch(/auth-token/);

  const plan = await project.plan(REGISTRY);
  expect(await actionsOf(plan)).toEqual([]);
  const stored = project.state(REGISTRY).text + JSON.stringify(await plan.json());
  for (const value of [password, 'token-of-an-earlier-run'])
    expect([value, stored.includes(value)]).toEqual([value, false]);
});

test('a changed setting, which rewrites the secret, starts the job again', async () => {
  const earlier = (await firstRun()).metadata.uid;
  const changed = { ...repositories, charts: { ...repositories.charts, proxy: 'http://proxy:3128' } };
  await project.synth({ fleet: fleetWith({ ...withIrsa, repositories: changed }) });
  await project.apply(REGISTRY);
  expect(await secretOf('charts')).toMatchObject({ proxy: 'http://proxy:3128' });
  expect((await firstRun()).metadata.uid).not.toBe(earlier);
});

test('the constructs take an address that only Terraform knows, also as HCL', async () => {
  const app = `
    const { App, TerraformStack, TerraformVariable } = require('cdktf');
    const { AwsProvider } = require('@cdktf/provider-aws/lib/provider');
    const fleet = require('cdktf-argocd-fleet');
    const app = new App();
    const stack = new TerraformStack(app, 'own');
    const provider = new AwsProvider(stack, 'aws', { region: 'eu-west-1' });
    const cluster = fleet.EksClusterRef.lookup(stack, 'Cluster', { name: 'control', provider });
    const login = fleet.ClusterLogin.eks(stack, 'Login', cluster, { auth: 'token' });
    const gitOps = new fleet.GitOps(stack, 'GitOps', { name: 'own', login });
    const role = new fleet.EcrPullRole(stack, 'Role', { fleetName: 'own', cluster });
    const credentials = fleet.RepositoryCredentials.fromEcr(new fleet.EcrLogin(stack, 'Ecr', { gitOps, role }));
    const url = new TerraformVariable(stack, 'url', { type: 'string' }).stringValue;
    new fleet.Repository(stack, 'charts', { gitOps, url, type: 'helm', credentials });
    app.synth();`;
  const own = rig.project({ app });
  await own.synth({ hcl: true });
  const planWith = (url) => own.plan('own', { args: [`-var=url=${url}`] });
  const changes = await (await planWith(`${SHOP_ACCOUNT}.dkr.ecr.us-east-1.amazonaws.com/team/charts`)).changes();
  const planned = (type) => changes.find(({ address }) => address.startsWith(`${type}.`)).after;
  expect(JSON.parse(planned('aws_iam_role_policy').policy).Statement[1].Resource).toEqual(
    ['team/charts', 'team/charts/*'].map((name) => ecrArn(SHOP_ACCOUNT, 'us-east-1', name)),
  );
  expect(planned('kubernetes_job_v1').spec[0].template[0].spec[0].container[0].args).toEqual([
    'us-east-1:own-repo-charts',
  ]);
  expect((await planWith('registry.example.com/charts')).text).toContain('pattern did not match');
});
