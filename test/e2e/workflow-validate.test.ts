// Terraform and OpenTofu accept every example, as JSON and as HCL, and the HCL passes terraform fmt and tflint.
import { join } from 'node:path';
import { startRig } from '../rig';
import { root } from '../unit/support/docs';
import { examples } from '../unit/support/examples';

let rig;
beforeAll(async () => {
  rig = await startRig({ clusters: {} });
});
afterAll(() => rig?.stop());

const AWKWARD = `require(${JSON.stringify(require.resolve('tsx/cjs'))});
const app = new (require('cdktf').App)();
require(${JSON.stringify(join(root, 'test/unit/support/awkward-stack.ts'))}).awkwardStack(app);
app.synth();`;

const seen = new Set();

/** Many examples have the same stack but for its spoke's id, accounts and regions. One of each is validated. */
function isNew(project, stack) {
  const config = JSON.stringify(project.config(stack));
  const id = /-spoke-(.*)/.exec(stack)?.[1] ?? /"([a-z0-9-]+)_Holder"/.exec(config)?.[1] ?? stack;
  const shape = config.replaceAll(id, '').replace(/\b(\d{12}|[a-z]{2}-[a-z]+-\d)\b/g, '');
  return !seen.has(shape) && seen.add(shape);
}

const sourceOf = (file) => (file.endsWith('.ts') ? { app: file } : { env: { FLEET: join(root, file) } });

test.each([
  ...examples.map(({ name, file }) => ({ name, source: sourceOf(file), isExample: true })),
  { name: "a user's own awkward stack", source: { app: AWKWARD, warm: false } },
])('$name', async ({ source, isExample }) => {
  const project = rig.project({ ...source, env: { ...source.env, FLEET_RENDER: 'skip' } });
  await project.synth();
  const stacks = project.stackNames().filter((stack) => isNew(project, stack));
  // The HCL is made from the JSON, and the other tests mostly run Terraform on JSON. So this pair finds the most.
  const isExhaustive = !isExample || process.env.RIG_FULL;
  for (const hcl of isExhaustive ? [false, true] : [true]) {
    if (hcl) await project.synth({ hcl });
    for (const binary of isExhaustive ? ['terraform', 'tofu'] : ['tofu']) {
      for (const stack of stacks) {
        // An example's bucket does not exist, and validating needs none.
        const env = { TF_CLI_ARGS_init: '-backend=false' };
        const { stdout } = await project.terraform(stack, ['validate', '-json'], { binary, env });
        const findings = JSON.parse(stdout).diagnostics.filter(({ summary }) => !/development overrides/.test(summary));
        expect({ stack, binary, hcl, findings }).toEqual({ stack, binary, hcl, findings: [] });
      }
    }
  }
  const format = await rig.run('terraform', ['fmt', '-check', '-diff', '-recursive', 'cdktf.out'], {
    cwd: project.dir,
  });
  if (!isExample) {
    // The renderer leaves the spacing of a user's code inside a string as it is.
    const reformatted = format.stdout.split('\n').filter((line) => /^- /.test(line) && !line.includes('${'));
    expect({ errors: format.stderr, reformatted }).toEqual({ errors: '', reformatted: [] });
    return;
  }
  expect(format).toMatchObject({ code: 0, stdout: '' });
  for (const stack of stacks) {
    const options = { cwd: project.stackDir(stack), env: { TFLINT_DISABLE_VERSION_CHECK: '1' } };
    const { code, stdout, stderr } = await rig.run('tflint', ['--format=compact'], options);
    expect({ stack, code, stdout, stderr }).toEqual({ stack, code: 0, stdout: '', stderr: '' });
  }
});
