// A fleet that the bindings' providers deployed passes to the newest ones. The tests run in order.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NEWEST_TESTED_VERSIONS } from '../../src/base/providers';
import { eventually, startRig } from '../rig';
import { installExtraPrograms, mirror, newestMirror } from '../rig/programs';
import { accountsOn, actionsOf, fleetOn, SHOP_ACCOUNT } from './support/fleet';
import { configMap } from './support/objects';

const providers = { aws: '~> 6.46', kubernetes: '~> 3.1', helm: '~> 3.1' };
const SPOKES = ['shop', 'legacy', 'vault'];

let rig, hub, repo, fleet, project, argocd;
/** With these options Terraform chooses and starts its providers as it does for users. */
let asUser;

function richFleet() {
  const dns = {
    namespace: 'dns',
    serviceAccount: 'dns',
    policy: { Statement: [{ Effect: 'Allow', Action: 'route53:ListHostedZones', Resource: '*' }] },
  };
  const labels = { environment: 'prod' };
  return fleetOn(rig, {
    accounts: accountsOn(rig, 'platform', 'prod'),
    hub: { secrets: { okta: { ssm: '/acme/okta' } } },
    spokes: {
      shop: { account: 'prod', labels, podRoles: { dns }, network: { allowFrom: ['10.0.0.0/16'] } },
      legacy: { access: 'aws-auth', namespaces: ['default'], labels },
      vault: { access: 'token', labels },
    },
    repositories: { private: { url: 'https://git.example.com/private.git', credentials: { ssm: '/acme/git' } } },
    projects: { shop: { sourceRepos: [repo.url], clusterSelector: labels } },
    applicationSets: {
      web: {
        ...{ project: 'shop', namespace: 'default', clusterSelector: labels },
        ...{ source: { repoURL: repo.url, path: 'web' }, syncPolicy: { automated: {} } },
      },
    },
  });
}

async function expectSync(value, ids = SPOKES) {
  await repo.commit({ 'web/map.yaml': { ...configMap('web'), data: { value } } });
  for (const id of ids) {
    await eventually(async () => {
      await argocd.nudgeApplicationSets();
      return Boolean(await hub.get('application', `web-${id}`, 'argocd'));
    });
    await argocd.waitForSync(`web-${id}`);
    expect((await rig.cluster(id).get('configmap', 'web', 'default')).data).toEqual({ value });
  }
}

const secretUids = async () => Object.values(await hub.clusterSecrets()).map(({ metadata }) => metadata.uid);

beforeAll(installExtraPrograms);
beforeAll(async () => {
  const clusters = {
    control: {},
    shop: {
      account: SHOP_ACCOUNT,
      vpc: { cidr: '10.1.0.0/16' },
      endpointPublicAccess: false,
      endpointPrivateAccess: true,
    },
    legacy: { authenticationMode: 'CONFIG_MAP' },
    vault: { controllerManager: true },
    pay: { account: SHOP_ACCOUNT },
  };
  rig = await startRig({ clusters });
  hub = rig.cluster('control');
  repo = await rig.gitRepo({ 'web/map.yaml': configMap('web') });
  for (const [Name, value] of Object.entries({
    '/acme/git': { username: 'git', password: 'one' },
    '/acme/okta': { id: 'two' },
  }))
    await rig.aws().ssm.putParameter({ Name, Type: 'SecureString', Value: JSON.stringify(value) });

  const settings = join(rig.dir, 'newest.tfrc');
  const mirrors = [mirror, newestMirror].map((path) => `filesystem_mirror { path = ${JSON.stringify(path)} }\n`);
  writeFileSync(settings, `provider_installation {\n${mirrors.join('')}}\n`);
  asUser = { warm: false, env: { TF_CLI_CONFIG_FILE: settings } };

  fleet = richFleet();
  project = rig.project({ fleet });
  await project.synth();
  await project.applyAll();
  argocd = await rig.startArgoCd('control', { applicationSets: true });
  await expectSync('pinned');
});
afterAll(() => rig?.stop());

test('the lock file of the old providers does not stop cdktf', async () => {
  const cwd = project.stackDir('acme-hub');
  expect(await rig.run('terraform', ['init'], { cwd, ...asUser })).toMatchObject({ code: 0 });
  await project.synth({ fleet: { ...fleet, providers } });
  expect(await project.cdktf('diff', 'acme-hub', '--skip-synth', asUser)).toMatchObject({ code: 0 });

  const { stdout } = await rig.run('terraform', ['version', '-json'], { cwd });
  const wanted = Object.entries(NEWEST_TESTED_VERSIONS).map(([name, version]) => [
    `registry.terraform.io/hashicorp/${name}`,
    version,
  ]);
  expect(JSON.parse(stdout).provider_selections).toMatchObject(Object.fromEntries(wanted));
});

test('over the old states, they change nothing, and Argo CD keeps syncing', async () => {
  const before = await secretUids();
  for (const stack of project.stackNames()) {
    await rig.run('terraform', ['init', '-upgrade'], { cwd: project.stackDir(stack), ...asUser });
    const plan = await project.plan(stack, asUser);
    const actions = plan.code === 0 ? [] : await actionsOf(plan);
    const warnings = plan.text.match(/Warning: .*/g);
    expect({ stack, actions, warnings }).toEqual({ stack, actions: [], warnings: null });
  }
  expect(await secretUids()).toEqual(before);
  await expectSync('planned');
});

test('they add a spoke, rotate a token and upgrade the release', async () => {
  const tokenOfVault = async () => (await hub.clusterSecrets()).vault.config.bearerToken;
  const [token, before] = [await tokenOfVault(), await secretUids()];
  const { shop, vault } = fleet.spokes;
  const spokes = {
    ...fleet.spokes,
    pay: { account: 'prod', labels: shop.labels },
    vault: { ...vault, tokenVersion: 2 },
  };
  const values = { ...rig.chart.values, configs: { cm: { url: 'https://argocd.example.com' } } };
  await project.synth({
    fleet: { ...fleet, providers, spokes, hub: { ...fleet.hub, argocd: { ...rig.chart, values } } },
  });
  await project.applyAll(asUser);

  expect(await tokenOfVault()).not.toBe(token);
  expect(await secretUids()).toEqual(expect.arrayContaining(before));
  expect((await hub.get('configmap', 'argocd-cm', 'argocd')).data.url).toBe('https://argocd.example.com');
  expect(project.state('acme-registry').text).not.toContain(await tokenOfVault());
  await expectSync('newest', [...SPOKES, 'pay']);
  expect((await project.plan('acme-registry', asUser)).code).toBe(0);
});

test('they destroy the fleet, and leave its workloads', async () => {
  await project.destroyAll(asUser);
  const { roles, accessEntries, associations } = await rig.inventory();
  expect({ roles, accessEntries, associations }).toEqual({ roles: [], accessEntries: [], associations: [] });
  expect(await hub.clusterSecrets()).toEqual({});
  expect(await rig.cluster('shop').get('configmap', 'web', 'default')).toBeDefined();
});
