// The generated roles; then the examples, deployed as JSON and planned as HCL.
import { startRig } from '../rig';
import { examples } from '../unit/support/examples';
import { ExampleWorlds, HUB, PROD, RIG } from './support/example-worlds';
import { expectNoChangeAsHcl } from './support/formats';
import { Administrator } from './support/permissions';
import { pathWithRememberedTokens } from './support/remembered-tokens';

let rig, worlds, PATH;
beforeAll(async () => {
  rig = await startRig(RIG);
  worlds = new ExampleWorlds(rig);
  PATH = pathWithRememberedTokens(rig);
  await worlds.start();
});
afterAll(() => rig?.stop());

describe('an app of constructs, as the roles that `argocd-fleet roles` writes for it', () => {
  const role = (account, name) => `arn:aws:iam::${account}:role/${name}`;
  const world = (spokes, team, actions = ['route53:ListHostedZones', 'route53:GetChange']) => ({
    WORLD: JSON.stringify({ chart: worlds.chart, spokes, tags: { team }, actions }),
    FLEET: '',
    PATH,
  });
  const DENIED = 'not authorized';
  let project, as, planner, before;

  test('is deployed, from Terraform that is formatted', async () => {
    for (const name of ['shop', 'stall']) await worlds.cluster(PROD, 'eu-west-1', name);
    project = rig.project({ app: 'test/e2e/support/roles-app.js', env: world(['shop'], 'platform') });
    const granted = await new Administrator(rig).grant(project, '--github', 'acme/fleet');
    ({ deployer: as, planner } = granted);
    expect(granted.warnings).toBe('');
    expect(await rig.run('terraform', ['fmt', '-check', '-diff', '-recursive', granted.folder])).toMatchObject({
      code: 0,
    });
    before = await rig.inventory();
    await project.applyAll({ as });
    expect(Object.keys(await rig.cluster('control').clusterSecrets()).sort()).toEqual(['in-cluster', 'shop', 'vault']);
    // The boundary lets the hub role do its job.
    const hubRole = await rig.sessionOf(role(HUB, 'fleet/argocd-acme.hub'));
    await rig.assumeRole(hubRole, role(PROD, 'fleet/argocd-acme.spoke.shop'));
  });

  test('a pull request plans a new spoke, and reads no token and no other state', async () => {
    await project.synth({ env: world(['shop', 'stall'], 'shops') });
    const readOnly = { as: planner, env: { TF_VAR_plan_only: 'true' }, args: ['-lock=false'] };
    expect(await project.plan('shops', readOnly)).toMatchObject({ code: 2 });
    const { ssm } = rig.aws(await rig.assumeRole(planner, role(HUB, 'acme-plan')));
    await expect(ssm.getParameter({ Name: `/argocd-fleet/acme/tokens/${PROD}/vault` })).rejects.toThrow(DENIED);
    await expect(rig.assumeRole(planner, role(PROD, 'acme-deploy'))).rejects.toThrow(DENIED);
    const mayRead = (stack) =>
      rig.can(role(HUB, 'argocd-acme.planner'), 's3:GetObject', `arn:aws:s3:::acme-state/roles/${stack}.tfstate`, {
        resourceAccount: HUB,
      });
    expect(await Promise.all(['shops', 'platform', 'apps', 'vault'].map(mayRead))).toEqual([true, false, false, false]);
  });

  test("the new spoke needs its cluster's tag, and no administrator", async () => {
    const { eks } = rig.aws(await rig.assumeRole(as, role(PROD, 'acme-deploy')));
    const tagging = { resourceArn: rig.cluster(`${PROD}-eu-west-1-stall`).arn, tags: { 'argocd-fleet/acme': 'spoke' } };
    const principalArn = role(PROD, 'fleet/argocd-acme.spoke.shop');
    await expect(eks.createAccessEntry({ clusterName: 'stall', principalArn })).rejects.toThrow(DENIED);
    await expect(eks.tagResource(tagging)).rejects.toThrow(DENIED);
    await rig.aws(PROD).eks.tagResource(tagging);
    await project.apply('shops', { as });
    expect((await rig.inventory()).accessEntries).toContainEqual({
      cluster: 'stall',
      principalArn: role(PROD, 'fleet/argocd-acme.spoke.stall'),
    });
  });

  test('a policy may shrink, and one that outgrows the boundary fails the plan', async () => {
    await project.synth({ env: world(['shop', 'stall'], 'shops', ['route53:GetChange']) });
    expect(await project.plan('shops', { as })).toMatchObject({ code: 2 });
    await project.synth({ env: world(['shop', 'stall'], 'shops', ['route53:GetChange', 's3:GetObject']) });
    expect(await project.plan('shops', { as })).toMatchObject({
      code: 1,
      text: expect.stringContaining('boundary of argocd-acme.pod.shop.dns does not allow all of this policy yet'),
    });
  });

  test('is destroyed', async () => {
    await project.synth({ env: world(['shop', 'stall'], 'shops') });
    await project.destroyAll({ as });
    expect(await rig.inventory()).toEqual(before);
  });
});

/** Deploying them all takes ten minutes. Other files deploy the platform and the rest's features, and all are validated. */
const ALWAYS_DEPLOYED = ['sample', 'managed', 'typed-fleet', 'client-certificate'];
const deployed = examples.filter(({ name }) => process.env.RIG_FULL || ALWAYS_DEPLOYED.includes(name));

test.each(deployed)('$name, applied as JSON, plans nothing as HCL', async (example) => {
  const options = await worlds.project(example);
  const project = rig.project({ ...options, env: { ...options.env, PATH } });
  await project.synth();
  await project.applyAll();
  await expectNoChangeAsHcl(project);
});
