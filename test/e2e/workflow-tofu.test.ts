// The pipeline of docs/terraform.md: no CDKTF and no checkout, only copied folders, OpenTofu and a bucket.
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { startRig } from '../rig';

const BUCKET = 'acme-state';

let rig;
beforeAll(async () => {
  rig = await startRig({ clusters: { control: {}, shop: { account: '222222222222', paper: true } } });
});
afterAll(() => rig?.stop());

async function must(program, args, cwd) {
  const result = await rig.run(program, args, { cwd });
  expect({ args, failure: result.code === 0 ? undefined : result.text }).toEqual({ args });
  return result.stdout;
}

test('plain tofu deploys copied folders in the written order, with the state in S3', async () => {
  await must('aws', ['s3', 'mb', `s3://${BUCKET}`]);
  const project = rig.project({
    fleet: {
      version: 2,
      name: 'acme',
      backend: { s3: { bucket: BUCKET, region: 'eu-west-1', keyPrefix: 'fleet' } },
      hub: {
        cluster: 'control',
        account: '111111111111',
        region: 'eu-west-1',
        argocd: rig.chart,
        propagationSeconds: 0,
      },
      spokes: { shop: { account: '222222222222', deployRole: 'terraform' } },
      projects: { shop: { clusters: ['shop'] } },
    },
  });
  await project.synth();
  const { stacks } = JSON.parse(readFileSync(join(project.dir, 'cdktf.out/apply-order.json'), 'utf8'));
  const copies = stacks.map(({ directory }) => {
    const copy = rig.folder('runner');
    cpSync(join(project.dir, 'cdktf.out', directory), copy, { recursive: true });
    return copy;
  });
  rmSync(project.dir, { recursive: true });

  for (const copy of copies) {
    await must('tofu', ['init', '-input=false'], copy);
    await must('tofu', ['apply', '-input=false', '-auto-approve'], copy);
  }

  const hub = rig.cluster('control');
  expect((await hub.clusterSecrets()).shop).toMatchObject({ server: rig.cluster('shop').endpoint });
  expect(await hub.get('appprojects', 'shop', 'argocd')).toBeDefined();
  const keys = await must('aws', ['s3api', 'list-objects-v2', '--bucket', BUCKET, '--query', 'Contents[].Key']);
  expect(JSON.parse(keys)).toEqual(
    ['account-222222222222', 'hub', 'registry'].map((stack) => `fleet/acme-${stack}.tfstate`),
  );
});
