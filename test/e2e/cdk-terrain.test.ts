// The steps of docs/upgrading.md that put CDK Terrain under the unchanged package.
import fs from 'node:fs';
import path from 'node:path';
import YAML from 'yaml';
import { startRig } from '../rig';
import { bin, extraBin, installExtraPrograms } from '../rig/programs';
import { TERRAIN_PEERS } from '../unit/support/cdk-terrain';
import { root, samples } from '../unit/support/docs';
import { HUB_ACCOUNT, SHOP_ACCOUNT } from './support/fleet';
import { packedProject } from './support/packed';
import { pathWithRememberedTokens } from './support/remembered-tokens';
import { WorkflowRunner } from './support/workflow-runner';

const { code: STEPS } = samples('sh').find(({ code }) => code.includes('npm:cdktn'));
const APP = `import { synthFleetFile } from 'cdktf-argocd-fleet/stacks';
if (process.env.OWN_STACK) require('./own-stack');
else synthFleetFile();
`;
const CASES = [false, true].flatMap((hcl) => [
  { name: 'a whole platform', hcl, env: {} },
  { name: 'constructs in a stack of their own', hcl, env: { OWN_STACK: '1' } },
]);

const NPM = {
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
  // Without this, npm only warns of some conflicts.
  npm_config_strict_peer_deps: 'true',
};

let project;
/** The package.json that `init` wrote. */
let manifest;
/** What CDKTF wrote for each case. */
const expected = new Map();

async function must(script, env = {}) {
  const PATH = [extraBin, bin, process.env.PATH].join(path.delimiter);
  const { code, text } = await project.run('bash', ['-ec', script], { env: { PATH, CI: '', ...NPM, ...env } });
  expect({ script, failure: code === 0 ? undefined : text }).toEqual({ script });
  return text;
}

/** Each stack's configuration. Only its comment of metadata names the framework's version. */
async function synthesize({ hcl, env }) {
  await must(`npm run synth -- ${hcl ? '--hcl' : ''}`, env);
  const read = (...parts) => fs.readFileSync(path.join(project.dir, 'cdktf.out', ...parts), 'utf8');
  const { stacks } = JSON.parse(read('manifest.json'));
  const configOf = (name) =>
    hcl ? read('stacks', name, 'cdk.tf') : { ...JSON.parse(read('stacks', name, 'cdk.tf.json')), '//': undefined };
  return Object.fromEntries(Object.keys(stacks).map((name) => [name, configOf(name)]));
}

beforeAll(installExtraPrograms);
beforeAll(async () => {
  project = await packedProject();
  await must('npx --no argocd-fleet init --name acme --fleet-file');
  manifest = fs.readFileSync(path.join(project.dir, 'package.json'), 'utf8');
  fs.copyFileSync(path.join(root, 'examples/platform/fleet.yaml'), path.join(project.dir, 'fleet.yaml'));
  fs.copyFileSync(path.join(root, 'examples/own-stack/main.ts'), path.join(project.dir, 'own-stack.ts'));
  fs.writeFileSync(path.join(project.dir, 'main.ts'), APP);
  for (const each of CASES) expected.set(each, await synthesize(each));
  await must('npm test');
  await must(STEPS);
});
afterAll(() => project?.remove());

test('the project has the fork under the old name, and no CDKTF', () => {
  const { packages } = JSON.parse(fs.readFileSync(path.join(project.dir, 'package-lock.json'), 'utf8'));
  const underOldName = Object.keys(packages).filter((folder) => /node_modules\/cdktf(-cli)?$/.test(folder));
  expect(underOldName.map((folder) => packages[folder].name)).toEqual(['cdktn']);
  expect(packages['node_modules/cdktf'].peerDependencies).toEqual(TERRAIN_PEERS);
});

test("npm finds every peer satisfied, and the lock file fit for the workflows' npm ci", async () => {
  await must('npm ls --all');
  await must('npm ci --dry-run --ignore-scripts');
});

test('it type-checks, and its snapshots still hold', async () => {
  await must('npm run typecheck');
  expect(await must('npm test', { CI: 'true' })).toMatch(/Snapshots: +1 passed/);
});

test.each(CASES)('$name is what CDKTF wrote; HCL: $hcl', async (each) => {
  const stacks = await synthesize(each);
  expect(JSON.stringify(stacks)).toContain('aws_eks_access_entry');
  expect(stacks).toEqual(expected.get(each));
});

test("the library's advice names the fork's command", async () => {
  // The last case has left HCL, which recover refuses before it runs Terraform.
  expect(await must("! npx --no argocd-fleet recover '*'")).toContain('run cdktn synth --hcl');
});

describe('on the rig', () => {
  const DEPLOY = "npx --no-install cdktn deploy '*' --auto-approve --skip-provider-lock";
  let rig, env;
  beforeAll(async () => {
    const paper = { paper: true };
    rig = await startRig({
      clusters: { control: {}, second: {}, blog: paper, pay: paper, shop: { account: SHOP_ACCOUNT, ...paper } },
    });
    const PATH = [extraBin, pathWithRememberedTokens(rig)].join(path.delimiter);
    // The rig's own values of these three would lead to the checkout, and so to CDKTF.
    env = {
      NODE_PATH: undefined,
      TSX_TSCONFIG_PATH: undefined,
      FLEET: undefined,
      PATH,
      npm_config_offline: 'true',
      ...NPM,
    };
  });
  afterAll(() => rig?.stop());

  const registeredOn = async (hub) => Object.keys(await rig.cluster(hub).clusterSecrets()).sort();

  /** Makes a rig's project a new one from `init`, with the packages that the steps installed. */
  async function startOver(onRig, ...flags) {
    const at = (name) => path.join(onRig.dir, name);
    for (const name of ['node_modules', 'cdktf.json']) fs.rmSync(at(name), { recursive: true });
    await must(`npx --no argocd-fleet init "$FOLDER" --name acme ${flags.join(' ')}`, { FOLDER: onRig.dir });
    expect(fs.readFileSync(at('package.json'), 'utf8')).toBe(manifest);
    fs.symlinkSync(path.join(project.dir, 'node_modules'), at('node_modules'));
    for (const name of ['package.json', 'package-lock.json']) fs.copyFileSync(path.join(project.dir, name), at(name));
    // A link is no folder, so init's line does not match it.
    fs.appendFileSync(at('.gitignore'), 'node_modules\n');
    return {
      edit: (name, change) => fs.writeFileSync(at(name), change(fs.readFileSync(at(name), 'utf8'))),
      async deploy() {
        // The rig reads the stacks, to know which providers to keep running.
        const first = await rig.run('node', ['--import', 'tsx', 'main.ts'], { cwd: onRig.dir });
        expect(first).toMatchObject({ code: 0 });
        expect(await onRig.bash(DEPLOY)).toMatchObject({ code: 0 });
      },
    };
  }

  test('cdktn deploys a fleet file, and the generated workflow goes on from its states', async () => {
    const onRig = rig.project({ env });
    const runner = new WorkflowRunner(rig, onRig, { ACME_DEPLOY_ROLE: rig.deployRole(HUB_ACCOUNT) });
    const { edit, deploy } = await startOver(onRig, '--fleet-file');
    expect(await rig.run('aws', ['s3', 'mb', 's3://acme-state'])).toMatchObject({ code: 0 });
    edit('fleet.yaml', () =>
      YAML.stringify({
        version: 2,
        name: 'acme',
        backend: { s3: { bucket: 'acme-state', region: 'eu-west-1' } },
        hub: {
          cluster: 'control',
          account: HUB_ACCOUNT,
          region: 'eu-west-1',
          argocd: rig.chart,
          propagationSeconds: 0,
        },
        spokes: { blog: {} },
      }),
    );
    await deploy();
    expect(await registeredOn('control')).toEqual(['blog', 'in-cluster']);

    await runner.git('init', '--initial-branch=main');
    await runner.commit();
    expect(await onRig.bash('npx --no argocd-fleet pipeline github')).toMatchObject({ code: 0, stderr: '' });
    runner.github.answer({ deployed: [await runner.git('rev-parse', 'HEAD')] });
    expect(await onRig.bash(`npx --no argocd-fleet add-cluster ${rig.cluster('pay').arn}`)).toMatchObject({ code: 0 });
    await runner.commit();
    const { failed, text } = await runner.run('acme-deploy.yml', 'push');
    expect({ failed, text }).toMatchObject({ failed: [] });
    expect(await registeredOn('control')).toEqual(['blog', 'in-cluster', 'pay']);
  });

  test("cdktn deploys init's constructs, with the spoke in their comment", async () => {
    const onRig = rig.project({ env });
    const { edit, deploy } = await startOver(onRig, '--hub', rig.cluster('second').arn);
    edit('fleet.ts', (source) =>
      source
        .replace("'acme'", "'code'")
        .replace("{ version: '10.1.1' }", () => JSON.stringify(rig.chart))
        .replace(/^ *\/\/ const shopStack[^]*?\n\n/m, (spoke) => spoke.replaceAll('// ', '')),
    );
    await deploy();
    const { shop } = await rig.cluster('second').clusterSecrets();
    expect(shop.server).toBe(rig.cluster('shop').endpoint);
    expect((await rig.inventory()).accessEntries).toContainEqual({
      cluster: 'shop',
      principalArn: shop.config.awsAuthConfig.roleARN,
    });
    expect(await onRig.bash('npx --no argocd-fleet graph')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('shop'),
    });
  });
});
