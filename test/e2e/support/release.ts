// The released code, from Git history, for the tests that upgrade from it.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { root } from '../../../scripts/layout';
import { cache, withLock } from '../../rig/programs';

export const FIRST_RELEASE = 'f239fd7';
export const SECOND_RELEASE = '6258911';
export const TODAYS_APP = 'dist/stacks/main.js';

const missing = [FIRST_RELEASE, SECOND_RELEASE].find(
  (commit) => spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: root }).status !== 0,
);
export const hasRelease = missing === undefined;

/** jest's `describe`, or a skip whose title names the missing commit. jest/skipped.js prints it after the run. */
export const describeWithRelease = hasRelease
  ? describe
  : (title, body) => describe.skip(`${title} [Git history lacks ${missing}]`, body);

/** The folder of the release, built once for all tests. It runs on today's dependencies, so those are in its name. */
export async function releasedLibrary(commit) {
  const packages = fs.realpathSync(join(root, 'node_modules'));
  const lockFile = fs.readFileSync(join(root, 'package-lock.json'));
  const hash = createHash('sha256').update(packages).update(lockFile).digest('hex').slice(0, 12);
  const folder = join(cache, 'releases', `${commit}-${hash}`);
  await withLock(`${folder}.lock`, () => {
    if (fs.existsSync(join(folder, 'dist', '.built'))) return;
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder);
    execFileSync('git', ['archive', `--output=${join(folder, 'source.tar')}`, commit], { cwd: root });
    execFileSync('tar', ['-xf', 'source.tar'], { cwd: folder });
    fs.symlinkSync(packages, join(folder, 'node_modules'));
    execFileSync(process.execPath, ['scripts/build.js'], { cwd: folder });
  });
  return folder;
}

/** The release's app for a fleet file. */
export const releasedApp = async (commit) => join(await releasedLibrary(commit), 'dist', 'stacks', 'main.js');

/** Decides what `require('cdktf-argocd-fleet')` gives in the project's own app: a release, or else this code. */
export async function installLibrary(project, commit?) {
  const link = join(project.dir, 'node_modules', 'cdktf-argocd-fleet');
  fs.unlinkSync(link);
  fs.symlinkSync(commit ? await releasedLibrary(commit) : root, link);
}
