import { join } from 'node:path';
import { startRig } from '../rig';
import { fleetOn, HUB_ACCOUNT } from './support/fleet';

let rig;
beforeAll(async () => {
  rig = await startRig({
    clusters: { control: { created: false, addons: [] }, shop: { created: false }, legacy: { oidcProvider: true } },
  });
});
afterAll(() => rig?.stop());

test('the constructs work in one stack, beside clusters that it creates, with no SSM', async () => {
  const env = { HUB_CHART: rig.chart.chart, HUB_VALUES: JSON.stringify(rig.chart.values) };
  const project = rig.project({ app: join(__dirname, 'support/own-stack-app.js'), env });
  await project.synth();
  await project.apply('platform');
  expect((await project.plan('platform')).code).toBe(0);

  const argocd = await rig.startArgoCd('control');
  await argocd.deployProbe({ name: 'hello', cluster: 'shop', namespace: 'default' });
  await argocd.waitForSync('hello');
  expect(await rig.cluster('shop').get('configmap', 'hello', 'default')).toBeDefined();
  expect(Object.keys(await rig.cluster('control').clusterSecrets()).sort()).toEqual(['in-cluster', 'shop']);
  expect((await rig.requests()).filter(({ action }) => action.startsWith('ssm:'))).toEqual([]);
  await argocd.stop();

  await project.destroy('platform');
  expect(await rig.inventory()).toEqual({ roles: [], accessEntries: [], associations: [], parameters: [] });
});

describe.each(['pod-identity', 'irsa'])('an Argo CD that is already there, with %s', (identity) => {
  const names = { server: 'cd-server', controller: 'cd-controller', applicationSet: 'cd-controller' };

  test('gets the identity on the service accounts that the file names, and keeps their other annotations', async () => {
    const hub = rig.cluster('legacy');
    await hub.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'cd' } });
    for (const name of new Set(Object.values(names))) {
      await hub.apply({
        apiVersion: 'v1',
        kind: 'ServiceAccount',
        metadata: { name, namespace: 'cd', annotations: { team: 'cd' } },
      });
    }
    const argocd = { install: false, serviceAccounts: names };
    const project = rig.project({
      fleet: fleetOn(rig, { hub: { cluster: 'legacy', namespace: 'cd', identity, argocd } }),
    });
    await project.synth();
    const apply = await project.apply('acme-hub');
    expect(apply.text).toContain('kubectl -n cd delete pods --field-selector spec.serviceAccountName=cd-controller');
    expect(await hub.list('secrets', 'cd')).toEqual([]);

    const annotations = async () => (await hub.get('serviceaccount', 'cd-controller', 'cd')).metadata.annotations;
    const tokenAs = (serviceAccount) =>
      rig.argoCdToken('legacy', { clusterName: 'legacy', namespace: 'cd', serviceAccount });
    expect(await annotations()).toMatchObject({
      team: 'cd',
      'eks.amazonaws.com/role-arn': `arn:aws:iam::${HUB_ACCOUNT}:role/argocd-acme.hub`,
    });
    expect(await tokenAs('cd-controller')).toMatch(/^k8s-aws-v1\./);

    await project.destroy('acme-hub');
    expect(await annotations()).toMatchObject({ team: 'cd' });
    expect(await annotations()).not.toHaveProperty(['eks.amazonaws.com/role-arn']);
    await expect(tokenAs('cd-controller')).rejects.toThrow();
  });
});
