import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './docs';
import { QUICK_NODE } from './quick-node';

const inFolder = (name) =>
  ['main.ts', 'fleet.yaml'].map((file) => `examples/${name}/${file}`).find((file) => existsSync(join(root, file)));

/** The sample fleet and every example, each with its `fleet.yaml` or `main.ts`, from the repository's root. */
export const examples = [
  { name: 'sample', file: 'stacks/fleet.yaml' },
  ...readdirSync(join(root, 'examples'))
    .map((name) => ({ name, file: inFolder(name) }))
    .filter(({ file }) => file),
];

/** Runs an example's app as `cdktf synth` would, but writes nothing outside `outdir`. */
export function synthExample(file, outdir, env = {}) {
  const args = file.endsWith('.ts')
    ? ['--require', require.resolve('../../rig/typescript'), file]
    : ['dist/stacks/main.js'];
  execFileSync(process.execPath, args, {
    cwd: root,
    stdio: 'pipe',
    env: { ...QUICK_NODE, PATH: process.env.PATH, FLEET: file, FLEET_RENDER: 'skip', CDKTF_OUTDIR: outdir, ...env },
  });
}
