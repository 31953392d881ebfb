// Installs the rig's programs from conda-forge, once per user and package list.
const { spawnSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

/** The first three are exactly the versions of the CDKTF bindings. */
const PROVIDERS = {
  aws: '6.25.0',
  kubernetes: '2.38.0',
  helm: '3.1.1',
  time: '0.14.0',
  external: '2.4.0',
  kubectl: '2.1.3',
};
const PACKAGES = [
  ...Object.entries(PROVIDERS).map(([name, version]) => `terraform-provider-${name}=${version}`),
  'terraform=1.15.5',
  'opentofu=1.11.5',
  'tflint=0.61.0',
  'terragrunt=1.0.6',
  'actionlint=1.7.12',
  'kubernetes-server=1.34.3',
  'kubernetes-client=1.34.3',
  'kubernetes-helm=4.2.0',
  'etcd=3.4.16',
  'argocd-cli=3.4.3',
  'redis-server=8.8.0',
  'moto=5.1.22',
  'jsonpath-ng', // moto needs it to deliver an event.
  'awscli=2.36.47',
  'python=3.12',
];
const NEWEST_PROVIDERS = { aws: '6.46.0', kubernetes: '3.1.0', helm: '3.1.2' };
/** These get a folder of their own, which is on no PATH. One folder cannot hold two versions of a package. */
const EXTRA_PACKAGES = [
  ...Object.entries(NEWEST_PROVIDERS).map(([name, version]) => `terraform-provider-${name}=${version}`),
  'checkov=3.2.489',
  'nodejs=22.22.3', // CDK Terrain's command line needs it.
];
const ARGO_CD_NAMES = ['application-controller', 'applicationset-controller', 'repo-server', 'k8s-auth'];

const cache =
  process.env.RIG_CACHE ??
  path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'cdktf-argocd-fleet');
/** For what is quick to make again. `npm ci` empties it. */
const scratch = path.join(__dirname, '..', '..', 'node_modules', '.cache', 'rig');
const prefixOf = (packages) =>
  path.resolve(cache, createHash('sha256').update(packages.join()).digest('hex').slice(0, 12));
const prefix = prefixOf(PACKAGES);
const bin = path.join(prefix, 'bin');
const mirror = path.join(prefix, 'plugins');
const extraBin = path.join(prefixOf(EXTRA_PACKAGES), 'bin');
const newestMirror = path.join(prefixOf(EXTRA_PACKAGES), 'plugins');

const REGISTRIES = ['registry.terraform.io', 'registry.opentofu.org'];
const providerSource = (name) => `${name === 'kubectl' ? 'alekc' : 'hashicorp'}/${name}`;
const providerFolder = (name, registry = REGISTRIES[0], source = providerSource(name)) =>
  path.join(mirror, registry, source, PROVIDERS[name], 'linux_amd64');
const providerProgram = (name, registry, source) =>
  path.join(providerFolder(name, registry, source), `terraform-provider-${name}_v${PROVIDERS[name]}`);
const onPath = (program) => !spawnSync(program, ['--version'], { stdio: 'ignore' }).error;

const installPrograms = () => installOnce(PACKAGES, linkPrograms);
/** Only tests of the full run need these, and each asks for them. */
const installExtraPrograms = () => installOnce(EXTRA_PACKAGES);

async function installOnce(packages, finish) {
  const folder = prefixOf(packages);
  const stamp = path.join(folder, '.installed');
  if (fs.existsSync(stamp)) return;
  if (process.platform !== 'linux' || process.arch !== 'x64') {
    throw new Error(`the end-to-end rig runs on Linux x86-64, not ${process.platform} ${process.arch}`);
  }
  if (!onPath('git')) throw new Error('the end-to-end rig needs git on PATH');
  const installer = ['micromamba', 'mamba', 'conda'].find(onPath);
  if (!installer) {
    throw new Error(
      `the end-to-end rig needs micromamba, mamba or conda on PATH, to install from conda-forge: ${packages.join(' ')}`,
    );
  }
  await withLock(`${folder}.lock`, () => {
    if (fs.existsSync(stamp)) return;
    install(installer, packages, folder);
    finish?.();
    fs.writeFileSync(stamp, packages.join('\n'));
  });
}

function install(installer, packages, folder) {
  console.error(`Installing programs for the rig (several GB) into ${folder}`);
  fs.rmSync(folder, { recursive: true, force: true });
  const args = ['create', '--yes', '--quiet', '--prefix', folder, '--override-channels', '-c', 'conda-forge'];
  const result = spawnSync(installer, [...args, ...packages], { encoding: 'utf8', maxBuffer: Infinity });
  if (result.status !== 0) {
    throw new Error(`${installer} could not install ${packages.join(' ')}:\n${result.stdout}${result.stderr}`);
  }
}

function linkPrograms() {
  for (const name of ARGO_CD_NAMES) fs.symlinkSync('argocd', path.join(bin, `argocd-${name}`));
  for (const name of Object.keys(PROVIDERS)) {
    // conda-forge files every provider under Terraform's registry and hashicorp/. OpenTofu follows no symbolic link.
    const installed = providerProgram(name, REGISTRIES[0], `hashicorp/${name}`);
    for (const registry of REGISTRIES.filter((each) => providerProgram(name, each) !== installed)) {
      fs.mkdirSync(providerFolder(name, registry), { recursive: true });
      fs.linkSync(installed, providerProgram(name, registry));
    }
  }
}

/** A lock that names its holder, so that one left by a dead process is taken over. */
async function withLock(file, work) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  for (;;) {
    try {
      fs.symlinkSync(String(process.pid), file);
      break;
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
      await sleep(1000);
      if (isAbandoned(file)) fs.rmSync(file, { force: true });
    }
  }
  try {
    await work();
  } finally {
    fs.unlinkSync(file);
  }
}

function isAbandoned(lock) {
  try {
    process.kill(Number(fs.readlinkSync(lock)), 0);
    return false;
  } catch (error) {
    return error.code === 'ESRCH';
  }
}

module.exports = {
  PROVIDERS,
  prefix,
  bin,
  cache,
  scratch,
  extraBin,
  mirror,
  newestMirror,
  providerSource,
  providerFolder,
  providerProgram,
  installPrograms,
  installExtraPrograms,
  withLock,
};
