// Rigs take turns on one set of servers, so a test could pass on what an earlier one left there.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startRig } from '../rig';

const onWarmStation = process.env.RIG_COLD ? test.skip : test;

async function withRig(options, use) {
  const rig = await startRig(options);
  try {
    return await use(rig);
  } finally {
    await rig.stop();
  }
}

onWarmStation('a rig finds nothing of the rig before it', async () => {
  const observe = async (rig) => {
    const cluster = rig.cluster('control');
    const names = async (kind) => (await cluster.list(kind)).map(({ metadata }) => metadata.name);
    const token = await cluster.serviceAccountToken('kube-system', 'probe');
    return {
      server: cluster.endpoint,
      inAws: await rig.inventory(),
      buckets: (await rig.run('aws', ['s3', 'ls'])).stdout,
      inCluster: [await names('secrets'), await names('customresourcedefinitions')],
      servesArgoCd: (await cluster.request('GET', '/apis/argoproj.io/v1alpha1')).status === 200,
      viewRules: (await cluster.get('clusterrole', 'view')).rules?.length,
      probeMayRead: (await cluster.request('GET', '/api/v1/secrets', { token })).status === 200,
      hasFileAtHome: existsSync(join(rig.baseEnv.HOME, 'left')),
    };
  };
  const addProbe = (rig) =>
    rig
      .cluster('control')
      .apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'probe', namespace: 'kube-system' } });
  const options = { clusters: { control: {} } };

  const fresh = await withRig(options, async (rig) => {
    await addProbe(rig);
    const before = await observe(rig);
    const cluster = rig.cluster('control');
    await rig.createRole('111111111111', 'left');
    await rig.aws().ssm.putParameter({ Name: '/left', Type: 'String', Value: 'behind' });
    await rig.run('aws', ['s3', 'mb', 's3://left']);
    await cluster.kubectl([
      'create',
      'clusterrolebinding',
      'left',
      '--clusterrole=cluster-admin',
      '--serviceaccount=kube-system:probe',
    ]);
    await cluster.apply({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'left', finalizers: ['example.com/hold'] },
    });
    await cluster.installCrds('argocd-lean');
    await cluster.patch('clusterrole', 'view', undefined, { rules: [] });
    writeFileSync(join(rig.baseEnv.HOME, 'left'), '');
    const after = await observe(rig);
    expect(Object.keys(before).filter((key) => JSON.stringify(after[key]) === JSON.stringify(before[key]))).toEqual([
      'server',
    ]);
    return before;
  });
  await withRig(options, async (rig) => {
    await addProbe(rig);
    expect(await observe(rig)).toEqual(fresh);
  });
});

onWarmStation('an app sees no variable, module or exit code of the app before it', () =>
  withRig({ aws: false }, async (rig) => {
    const app =
      "console.log(process.pid, process.env.WORD, require('./own').runs++); process.exitCode = process.env.CODE;";
    const project = rig.project({ app, files: { 'own.js': 'exports.runs = 0;' } });
    const first = await project.synth({ check: false, env: { WORD: 'first', CODE: '3' } });
    const [pid] = first.stdout.split(' ');
    expect(first).toMatchObject({ code: 3, stdout: `${pid} first 0\n` });
    const thrown = await project.synth({ check: false, app: "throw new Error('broken');" });
    expect(thrown).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('broken') });
    expect(await project.synth({ app })).toMatchObject({ code: 0, stdout: `${pid} undefined 0\n`, stderr: '' });
  }),
);
