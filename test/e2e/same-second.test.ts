// Terraform and the API server tell the time in whole seconds. What happens twice in one second must still count twice.
import { App, TerraformStack, TerraformVariable, Testing } from 'cdktf';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WRITE_ONLY_ANNOTATION } from '../../src/base/names';
import { PROVIDER_MANAGER } from '../../src/runtime/shared/secret';
import { PlainResource } from '../../src/terraform/blocks';
import { latch } from '../../src/terraform/latch';
import { startRig } from '../rig';

let rig;
beforeAll(async () => {
  rig = await startRig({ aws: false, clusters: { hub: {} } });
});
afterAll(() => rig?.stop());

const nextSecond = () => sleep(1000 - (Date.now() % 1000));

test.each(['terraform', 'tofu'])('%s runs a step in each apply in which it is due, and in no other', async (binary) => {
  const stack = new TerraformStack(new App({ outdir: rig.dir }), 'steps');
  const isDue = new TerraformVariable(stack, 'due', { type: 'bool' }).stringValue;
  new PlainResource(stack, 'step', 'terraform_data', { triggers_replace: latch(stack, 'latch', isDue) });
  const { resource, variable } = JSON.parse(Testing.synth(stack));
  const project = rig.project({ stacks: { steps: { resource, variable } }, binary });
  await project.synth();

  const runs = new Set();
  const counts = [];
  for (const due of [false, true, true, true, false, true, false]) {
    await project.apply('steps', { args: ['-var', `due=${due}`] });
    counts.push(runs.add(project.state('steps').resources['terraform_data.step'].id).size);
  }
  expect(counts).toEqual([1, 2, 3, 4, 4, 5, 5]);

  // On a slow machine no two applies share a second. This shows on any machine that no clock decides the plan.
  const { resource_changes } = await (await project.plan('steps', { args: ['-var', 'due=true'] })).json();
  expect(resource_changes.find(({ name }) => name === 'step').change).toMatchObject({
    actions: ['delete', 'create'],
    after_unknown: { triggers_replace: true },
  });
});

test.each([
  ['stamps', (result) => JSON.parse(result.only)],
  ['clusters', (result) => JSON.parse(result.secrets)[0]],
])('the script %s finds an edit that comes right after an apply has undone another', async (name, pick) => {
  const hub = rig.cluster('hub');
  const namespace = name;
  await hub.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  const labels = { 'argocd.argoproj.io/secret-type': 'cluster' };
  await hub.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace, labels } });
  const edit = (project) => hub.patch('secret', name, namespace, { stringData: { project } });
  const secrets = JSON.stringify({ only: { namespace, name } });
  const look = async () => {
    const { stdout } = await rig.run('node', [join(__dirname, '../../dist/src/assets/live-secrets/main.cjs'), name], {
      input: JSON.stringify({ kubeconfig: hub.kubeconfig, namespace, fleet: 'acme', secrets }),
    });
    return pick(JSON.parse(stdout));
  };
  const stampAsApplyWould = async () => {
    const body = { metadata: { annotations: { [WRITE_ONLY_ANNOTATION]: `hash.${(await look()).next}` } } };
    const path = `/api/v1/namespaces/${namespace}/secrets/${name}?fieldManager=${PROVIDER_MANAGER}`;
    await hub.request('PATCH', path, { body, contentType: 'application/merge-patch+json' });
  };

  await nextSecond();
  await edit('first');
  await stampAsApplyWould();
  await edit('second');
  expect((await look()).edited).toBe(true);
  await stampAsApplyWould();
  expect((await look()).edited).toBe(false);
});
