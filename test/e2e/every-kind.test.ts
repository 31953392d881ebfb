// Two fleets that between them have every kind of stack. Each is deployed and planned as the roles that
// `argocd-fleet roles` writes for it, and comes back after the loss of each state. The tests run in order.
import { readsSecrets } from '../../src/cli/pipeline/read-only';
import { startRig } from '../rig';
import { capabilityOf } from '../rig/capability';
import { policyDocument } from '../rig/names';
import { MINIMAL } from '../unit/tanzu/fixtures';
import { actionsOf, HUB_ACCOUNT, SHOP_ACCOUNT } from './support/fleet';
import { Administrator, GENERATED_ROLES as ROLES } from './support/permissions';
import { loseState, recover } from './support/recovery';
import { callAws } from './support/secrets';
import { createTransitGateway } from './support/transit-gateway';

const PLAN_ONLY = { TF_VAR_plan_only: 'true' };
const SITE_NAMESPACE = 'site';

let rig, administrator, runner;

beforeAll(async () => {
  const isPrivate = { endpointPublicAccess: false, endpointPrivateAccess: true };
  rig = await startRig({
    clusters: {
      control: {
        controllerManager: true,
        vpc: { cidr: '10.0.0.0/16' },
        namespaces: [SITE_NAMESPACE],
        crds: ['argocd-lean'],
      },
      managed: {},
      legacy: {},
      tools: { paper: true, vpc: { cidr: '10.1.0.0/16' }, ...isPrivate },
      shop: { paper: true, account: SHOP_ACCOUNT, oidcProvider: true },
    },
  });
  administrator = new Administrator(rig);
  await rig.createRole(SHOP_ACCOUNT, 'AWSReservedSSO_Dev_0123456789abcdef', {
    path: '/aws-reserved/sso.amazonaws.com/',
  });
  await rig.aws(SHOP_ACCOUNT).ssm.putParameter({ Name: '/acme/queue', Type: 'String', Value: 'jobs' });
  await rig.aws().ssm.putParameter({ Name: '/acme/okta', Type: 'SecureString', Value: '{"clientSecret":"one"}' });
  await callAws(rig, 'secretsmanager', 'CreateSecret', {
    Name: 'acme/git',
    SecretString: '{"username":"a","password":"b"}',
  });
});
afterAll(() => rig?.stop());

function fleetWith(hub, rest = {}) {
  const policy = { Statement: [{ Effect: 'Allow', Action: 'route53:ListHostedZones', Resource: '*' }] };
  const podRoles = { dns: { namespace: 'dns', serviceAccount: 'dns', identity: 'both', policy } };
  const principals = { developers: { permissionSet: 'Dev', policy: 'view' } };
  const shop = { account: SHOP_ACCOUNT, podRoles, principals, annotations: { queue: { ssm: '/acme/queue' } } };
  const charts = `${HUB_ACCOUNT}.dkr.ecr.eu-west-1.amazonaws.com/charts`;
  return {
    ...{ version: 2, name: 'acme', kubernetesAuth: 'token', spokeDefaults: ROLES },
    iam: { permissionsBoundary: 'argocd-acme.boundary' },
    hub: {
      account: HUB_ACCOUNT,
      region: 'eu-west-1',
      propagationSeconds: 0,
      secrets: { okta: { ssm: '/acme/okta' } },
      ...ROLES,
      ...hub,
    },
    repositories: {
      charts: { url: charts, type: 'helm', credentials: { ecr: true } },
      web: { url: 'https://git.example.com/web.git', credentials: { secretsManager: 'acme/git' } },
    },
    projects: { shop: { clusters: ['shop'] } },
    ...rest,
    spokes: { shop, ...rest.spokes },
  };
}

/** A project whose commands run as the generated deployer. */
async function projectWithRoles(options) {
  const { deployer, planner, warnings } = await administrator.grant(rig.project(options));
  expect(warnings).toBe('');
  runner = planner;
  const project = rig.project({ ...options, as: deployer });
  await project.synth();
  return project;
}

const NETWORK = 'acme-network-111111111111-eu-west-1';

/** Plans each stack that a pull request does. None may fail, warn, or ask AWS for anything but a read. */
async function expectReadOnlyPlans(project, stacks) {
  const open = project.stackNames().filter((name) => !readsSecrets({ folder: project.stackDir(name) }));
  expect(open.sort()).toEqual(stacks);
  const since = (await rig.requests()).at(-1).id;
  for (const stack of stacks) {
    const { code, text } = await project.plan(stack, { as: runner, env: PLAN_ONLY, args: ['-lock=false'] });
    expect({ stack, trouble: code === 1 || text.includes('Check block') ? text : undefined }).toEqual({ stack });
  }
  const requests = await rig.requests({ since });
  expect(requests.map(({ principal }) => principal)).toContain(`arn:aws:iam::${SHOP_ACCOUNT}:role/${ROLES.planRole}`);
  const isRead = ({ action }) => /:(Get|List|Describe|Search|AssumeRole$)/.test(action);
  expect(requests.filter((request) => !isRead(request) || request.status === 403)).toEqual([]);
}

/** Loses and recovers each state. What AWS and the hub hold must stay, and the plans must be what they were. Returns the log. */
async function expectRecovery(project, hub) {
  const observe = async () => {
    const plans = {};
    for (const stack of project.stackNames()) plans[stack] = await actionsOf(await project.plan(stack));
    const objects = [
      ...(await hub.list('secret', undefined, 'argocd.argoproj.io/secret-type=cluster')),
      ...(await hub.list('applications')),
      ...(await hub.list('appprojects')),
    ];
    return { plans, inventory: await rig.inventory(), uids: objects.map(({ metadata }) => metadata.uid) };
  };
  const before = await observe();
  let log = '';
  for (const stack of project.stackNames()) {
    loseState(project, stack);
    // moto does not report the attachment of a gateway's route, so every plan would replace those routes.
    log += await recover(project, stack, ...(stack.includes('-network-') ? ['--force'] : []));
  }
  expect(await observe()).toEqual(before);
  return log;
}

describe('a hub with IRSA, secrets and ECR; spokes with roles, values, people, routes and aws-auth; a Tanzu site', () => {
  let project;

  beforeAll(async () => {
    const repo = await rig.gitRepo({});
    const hub = { cluster: 'control', identity: 'irsa', oidcProvider: 'create', argocd: rig.chart };
    const transitGateway = await createTransitGateway(rig, rig.cluster('control').vpc, rig.cluster('tools').vpc);
    const spokes = { tools: { network: { transitGateway } }, legacy: { access: 'aws-auth' } };
    const dc1 = {
      argocd: 'existing',
      supervisor: { namespace: SITE_NAMESPACE, kubeconfig: { path: rig.cluster('control').kubeconfig } },
      git: { url: repo.url, directory: repo.dir },
      ...{ registration: { image: 'registry.example.com/kubectl:1.34' }, clusters: { one: MINIMAL } },
    };
    project = await projectWithRoles({ fleet: fleetWith(hub, { spokes, tanzu: { dc1 } }) });
    await project.applyAll();
  });
  // The next fleet has the same name and the same spoke.
  afterAll(async () => {
    const stacks = ['acme-account-222222222222', 'acme-account-111111111111', 'acme-spoke-legacy', NETWORK, 'acme-hub'];
    for (const stack of stacks) await project.destroy(stack);
  });

  test('is recovered', async () => {
    expect(await expectRecovery(project, rig.cluster('control'))).toContain('import aws_iam_openid_connect_provider');
  });

  test('plans read-only', () =>
    expectReadOnlyPlans(project, [
      'acme-account-111111111111',
      'acme-account-222222222222',
      NETWORK,
      'acme-spoke-legacy',
    ]));
});

describe('a hub that EKS runs, with OpenTofu', () => {
  let project, platform;

  test('is created by the next apply after its creation has failed', async () => {
    platform = await rig.control('addIdentity', { account: HUB_ACCOUNT, group: 'platform' });
    const identityCenter = { instanceArn: 'arn:aws:sso:::instance/ssoins-0123456789abcdef' };
    const argocd = { managed: { identityCenter, admins: [{ group: 'platform' }] } };
    const projects = { shop: { clusters: ['shop'], roles: [{ name: 'dev', groups: ['platform'] }] } };
    project = await projectWithRoles({
      fleet: fleetWith({ cluster: 'managed', argocd }, { projects }),
      binary: 'tofu',
    });
    const status = async () => (await capabilityOf(rig, rig.cluster('managed'))).status;

    const { iam } = rig.aws();
    const refusal = { RoleName: ROLES.deployRole, PolicyName: 'refusal' };
    const denial = policyDocument({ Effect: 'Deny', Action: 'sso:CreateApplicationAssignment', Resource: '*' });
    await iam.putRolePolicy({ ...refusal, PolicyDocument: JSON.stringify(denial) });
    const failed = await project.apply('acme-hub', { check: false });
    expect(failed).toMatchObject({ code: 1, text: expect.stringContaining('put the cause right and apply again') });
    expect(await status()).toBe('CREATE_FAILED');

    await iam.deleteRolePolicy(refusal);
    await project.applyAll();
    expect(await status()).toBe('ACTIVE');
    expect((await project.plan('acme-hub')).code).toBe(0);
  });

  test("gets its secrets and its project's group by id, and its spoke its roles, values and people", async () => {
    const hub = rig.cluster('managed');
    expect((await hub.get('appproject', 'shop', 'argocd')).spec.roles).toEqual([{ name: 'dev', groups: [platform] }]);
    expect(await hub.secretData('okta', 'argocd')).toEqual({ clientSecret: 'one' });
    expect((await hub.clusterSecrets()).shop.metadata.annotations).toMatchObject({
      queue: 'jobs',
      dns_iam_role_arn: `arn:aws:iam::${SHOP_ACCOUNT}:role/argocd-acme.pod.shop.dns`,
    });
    expect(JSON.stringify((await rig.inventory()).accessEntries)).toContain('AWSReservedSSO_Dev_');
  });

  test('is recovered', () => expectRecovery(project, rig.cluster('managed')));

  test('plans read-only', () => expectReadOnlyPlans(project, ['acme-account-222222222222']));

  test('is destroyed', async () => {
    await project.destroy('acme-hub');
    expect((await rig.aws().eks.listCapabilities({ clusterName: 'managed' })).capabilities).toEqual([]);
  });
});
