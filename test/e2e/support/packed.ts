// The package as a user gets it: built, packed and installed outside the checkout, with the dependencies that `init` lists.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { dist, root, sourceFiles } from '../../../scripts/layout';
import { eventually } from '../../rig';

const NAME = 'cdktf-argocd-fleet';
const hashOf = (...parts) =>
  parts
    .reduce((hash, part) => hash.update(part), createHash('sha256'))
    .digest('hex')
    .slice(0, 16);
// Kept between runs, because the AWS bindings take long to unpack. The package itself is replaced when it changes.
const home = path.join(os.tmpdir(), `${NAME}-packed-${hashOf(root)}`);
const installed = path.join(home, 'installed');

function run(program, args, { cwd, env = {} }) {
  const quiet = {
    CHECKPOINT_DISABLE: '1',
    DISABLE_VERSION_CHECK: 'true',
    AWS_EC2_METADATA_DISABLED: 'true',
    NO_COLOR: '1',
  };
  // npm's own variables would point at the checkout.
  const inherited = Object.entries(process.env).filter(
    ([key]) => !/^(npm_(package|lifecycle|config_local_prefix)|NODE_PATH$|FLEET$)/.test(key),
  );
  const options = { cwd, env: { ...Object.fromEntries(inherited), ...quiet, ...env }, maxBuffer: 1 << 28 };
  return new Promise((resolve) => {
    const child = execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? 1) : 0, stdout, stderr, text: stdout + stderr }),
    );
    child.stdin.end();
  });
}

async function must(cwd, program, ...args) {
  const result = await run(program, args, { cwd });
  if (result.code !== 0) throw new Error(`${program} ${args.join(' ')} failed:\n${result.text}`);
  return result.stdout;
}

function inputs() {
  const top = fs
    .readdirSync(root)
    .filter((name) => /^(package\.json|tsconfig.*\.json|README\.md|LICENSE|NOTICE)$/.test(name));
  return [...top.map((name) => path.join(root, name)), ...sourceFiles(), ...sourceFiles(['scripts'])].sort();
}

/** Builds in a copy, since other tests are running the checkout's dist/. */
async function initFromBuild() {
  const copy = path.join(home, 'source');
  fs.rmSync(copy, { recursive: true, force: true });
  for (const file of inputs()) fs.cpSync(file, path.join(copy, path.relative(root, file)));
  fs.symlinkSync(fs.realpathSync(path.join(root, 'node_modules')), path.join(copy, 'node_modules'));
  // `npm ci` leaves a whole build, and the first change to a source file replaces it by one without types.
  if (fs.existsSync(path.join(dist, 'src', 'index.d.ts')))
    fs.cpSync(dist, path.join(copy, 'dist'), { recursive: true });
  else await must(copy, 'npm', 'run', 'build');
  await must(copy, 'node', 'dist/src/cli/main.js', 'init', 'template');
  return path.join(copy, 'template');
}

/** Installs the manifest and the tarball that `init` wrote, as they are. */
async function install() {
  const template = await initFromBuild();
  // npm would keep the earlier build, which has the same name and version.
  for (const stale of ['package-lock.json', 'node_modules/.package-lock.json', `node_modules/${NAME}`]) {
    fs.rmSync(path.join(installed, stale), { recursive: true, force: true });
  }
  for (const name of ['package.json', 'vendor']) {
    fs.cpSync(path.join(template, name), path.join(installed, name), { recursive: true });
  }
  await must(installed, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund');
}

/** Two workers may ask at once. A lock whose process has gone is taken over. */
function tryLock(file) {
  try {
    fs.symlinkSync(String(process.pid), file);
    return true;
  } catch {
    if (!fs.existsSync(`/proc/${fs.readlinkSync(file)}`)) fs.rmSync(file);
    return false;
  }
}

async function ensureInstalled() {
  const version = hashOf(...inputs().flatMap((file) => [file, fs.readFileSync(file)]));
  const [stamp, lock] = ['version', 'lock'].map((name) => path.join(home, name));
  fs.mkdirSync(home, { recursive: true });
  await eventually(() => tryLock(lock), { timeout: 850_000, interval: 1000 });
  try {
    if (!fs.existsSync(stamp) || fs.readFileSync(stamp, 'utf8') !== version) {
      fs.rmSync(stamp, { force: true });
      await install();
      fs.writeFileSync(stamp, version);
    }
  } finally {
    fs.rmSync(lock);
  }
}

/**
 * A fresh folder that holds only a link to the installed `node_modules`.
 * `run(program, args, { env }?)` runs in it and gives `{ code, stdout, stderr, text }`. Call `remove()` afterwards.
 */
export async function packedProject() {
  await ensureInstalled();
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'packed-project-'));
  fs.symlinkSync(path.join(installed, 'node_modules'), path.join(dir, 'node_modules'));
  return {
    dir,
    packageDir: path.join(installed, 'node_modules', NAME),
    run: (program, args = [], { env } = {}) => run(program, args, { cwd: dir, env }),
    remove: () => fs.rmSync(dir, { recursive: true, force: true }),
  };
}
