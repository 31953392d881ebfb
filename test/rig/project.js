const fs = require('node:fs');
const path = require('node:path');
const { eventually } = require('./eventually');
const { readJson, writeFiles } = require('./files');
const { checked, plainText } = require('./processes');
const { cache, PROVIDERS, providerSource } = require('./programs');
const { configText, readState } = require('./stack-folder');

const repository = path.join(__dirname, '..', '..');
const LIBRARY = path.join('node_modules', 'cdktf-argocd-fleet');
const OVERRIDES_WARNING = /Warning: Provider development overrides are in effect\n[^]*?\n - [^]*?\n\n[^]*?(\n\n|$)/g;
const LOCAL_MODULE = /\bsource"?\s*[:=]\s*"\.[^"]*"/;
const shellWord = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** A folder with an app, and Terraform to run on its stacks. */
class Project {
  #rig;
  #options;
  #source;
  /** By stack, the binary, backend and local modules that it was last initialized for. */
  #initialized = new Map();
  #plans = 0;

  constructor(rig, options = {}) {
    this.#rig = rig;
    this.#options = { binary: 'terraform', ...options };
    this.dir = rig.folder('project');
    this.fleetFile = path.join(this.dir, 'fleet.yaml');
    fs.mkdirSync(path.join(this.dir, 'node_modules'));
    fs.symlinkSync(repository, path.join(this.dir, LIBRARY));
    this.#writeSource(options);
  }

  #writeSource({ fleet, app, stacks, files }) {
    writeFiles(this.dir, files);
    if (fleet !== undefined) writeFiles(this.dir, { 'fleet.yaml': fleet });
    if (stacks) this.#source = { stacks };
    if (app && /^\S+\.[cm]?[jt]s$/.test(app)) {
      const file = [this.dir, repository].map((folder) => path.resolve(folder, app)).find(fs.existsSync) ?? app;
      this.#source = { args: app.endsWith('ts') ? ['--require', require.resolve('tsx/cjs'), file] : [file] };
    } else if (app) {
      writeFiles(this.dir, { 'app.js': app });
      this.#source = { args: ['app.js'] };
    }
    this.#source ??= { args: [path.join(repository, 'dist', 'stacks', 'main.js')] };
    const command = [process.execPath, ...(this.#source.args ?? [])].map(shellWord).join(' ');
    const settings = { language: 'typescript', app: command, projectId: 'rig', sendCrashReports: 'false' };
    writeFiles(this.dir, { 'cdktf.json': JSON.stringify(settings) });
  }

  #env({ as = this.#options.as, env } = {}) {
    return {
      ...this.#rig.env(as),
      ...this.#rig.fastTerraformEnv,
      FLEET: this.fleetFile,
      NODE_PATH: path.join(repository, 'node_modules'),
      TSX_TSCONFIG_PATH: path.join(repository, 'tsconfig.json'),
      TERRAFORM_BINARY_NAME: this.#options.binary,
      ...this.#options.env,
      ...env,
    };
  }

  #start(program, args, cwd, options) {
    const command = this.#rig.processes.command(program, args, { cwd, env: this.#env(options) });
    return { ...command, done: this.#logged([program, ...args], cwd, command.done) };
  }

  async #logged(words, cwd, done) {
    const started = Date.now();
    const result = await done;
    const text = result.text.replace(OVERRIDES_WARNING, '');
    const heading = `\n$ ${words.join(' ')}\n# in ${cwd}: exit ${result.code} after ${Date.now() - started} ms\n`;
    fs.appendFileSync(path.join(this.#rig.processes.logs, 'commands.log'), heading + text);
    return { ...result, text };
  }

  /** The warm process holds today's library, so an app of a released one starts afresh. */
  #runApp(options) {
    const [{ warmNode }, { args }, cwd] = [this.#rig.station, this.#source, this.dir];
    const file = path.resolve(cwd, args.at(-1));
    const isReleased = file.startsWith(cache) || fs.readlinkSync(path.join(cwd, LIBRARY)) !== repository;
    const { warm = true } = { ...this.#options, ...options };
    if (!warmNode || !warm || isReleased) return this.#start(process.execPath, args, cwd, options).done;
    return this.#logged(['node', file], cwd, warmNode.run(file, { cwd, env: this.#env(options) }));
  }

  async synth({ hcl = false, check = true, ...options } = {}) {
    this.#writeSource(options);
    if (this.#source.stacks) return this.#writeStacks();
    const env = {
      CDKTF_OUTDIR: path.join(this.dir, 'cdktf.out'),
      ...(hcl && { SYNTH_HCL_OUTPUT: 'true' }),
      ...options.env,
    };
    const result = await this.#runApp({ ...options, env });
    if (result.code === 0 && fs.existsSync(path.join(this.dir, 'cdktf.out', 'manifest.json'))) {
      // Terraform would read both forms.
      for (const stack of this.stackNames())
        fs.rmSync(path.join(this.stackDir(stack), hcl ? 'cdk.tf.json' : 'cdk.tf'), { force: true });
    }
    return check ? checked(result, 'synth') : result;
  }

  #writeStacks() {
    const stacks = {};
    for (const [name, config] of Object.entries(this.#source.stacks)) {
      const used = Object.keys(config.provider ?? {}).map((each) => [
        each,
        { source: providerSource(each), version: PROVIDERS[each] },
      ]);
      const terraform = { required_providers: Object.fromEntries(used), ...config.terraform };
      writeFiles(this.stackDir(name), { 'cdk.tf.json': JSON.stringify({ ...config, terraform }, null, 2) });
      stacks[name] = { dependencies: [] };
    }
    writeFiles(this.dir, { 'cdktf.out/manifest.json': JSON.stringify({ stacks }) });
    return { code: 0, stdout: '', stderr: '', text: '' };
  }

  stackDir(stack) {
    return path.join(this.dir, 'cdktf.out', 'stacks', stack);
  }

  stackNames() {
    const { stacks } = readJson(path.join(this.dir, 'cdktf.out', 'manifest.json'));
    const ordered = new Set();
    const visit = (name) => {
      if (!ordered.has(name)) stacks[name].dependencies.forEach(visit);
      ordered.add(name);
    };
    Object.keys(stacks).forEach(visit);
    return [...ordered];
  }

  config(stack) {
    return readJson(path.join(this.stackDir(stack), 'cdk.tf.json'));
  }

  /** Only when needed: once there is state, `init` hashes the providers that it names, overridden or not. */
  async #initialize(stack, binary, options) {
    const cwd = this.stackDir(stack);
    const settings = fs.existsSync(path.join(cwd, 'cdk.tf.json'))
      ? JSON.stringify(this.config(stack).terraform)
      : /^terraform \{[^]*?^\}/m.exec(fs.readFileSync(path.join(cwd, 'cdk.tf'), 'utf8'))?.[0];
    const modules = configText(cwd).match(new RegExp(LOCAL_MODULE, 'g'));
    const wanted = `${binary} ${settings} ${modules}`;
    if (this.#initialized.get(stack) === wanted && fs.existsSync(path.join(cwd, '.terraform'))) return;
    checked(
      await this.#start(binary, ['init', '-input=false', '-reconfigure', '-no-color'], cwd, options).done,
      'init',
    );
    fs.mkdirSync(path.join(cwd, '.terraform'), { recursive: true });
    this.#initialized.set(stack, wanted);
  }

  async spawn(stack, args, options = {}) {
    const cwd = this.stackDir(stack);
    if (!fs.existsSync(cwd)) throw new Error(`there is no stack ${stack} in ${this.dir}: was it synthesized?`);
    const { binary = this.#options.binary } = options;
    // Validating needs no backend.
    if (args[0] !== 'validate' || LOCAL_MODULE.test(configText(cwd))) await this.#initialize(stack, binary, options);
    const env = { [`TF_CLI_ARGS_${args[0]}`]: '-no-color', ...options.env };
    const { child, output, signal, done } = this.#start(binary, args, cwd, { ...options, env });
    const printed = () => plainText(output.stdout + output.stderr);
    const interrupt = () => signal('SIGINT'); // To the whole group, as a terminal does.
    child.stdout.on('data', function watch() {
      if (!options.interruptWhen?.(output.stdout)) return;
      child.stdout.off('data', watch);
      interrupt();
    });
    return {
      done,
      waitFor: (pattern) => eventually(() => Boolean(printed().match(pattern)), { interval: 50, timeout: 300_000 }),
      interrupt,
    };
  }

  /** The options, with the variables that lead every Terraform below a command to the warm providers. */
  async #warmed(options) {
    const { warm = !process.env.RIG_COLD && !this.#env(options).TF_LOG } = { ...this.#options, ...options };
    return warm ? { ...options, env: { ...options.env, ...(await this.#rig.warmProviders.env()) } } : options;
  }

  async terraform(stack, args, options = {}) {
    return (await this.spawn(stack, args, await this.#warmed(options))).done;
  }

  async argocdFleet(args, options = {}) {
    const main = path.join(repository, 'dist', 'src', 'cli', 'main.js');
    return this.#start(process.execPath, [main, ...args], this.dir, await this.#warmed(options)).done;
  }

  async bash(script, options = {}) {
    const args = ['--noprofile', '--norc', '-eo', 'pipefail', '-c', script];
    return this.#start('bash', args, this.dir, await this.#warmed(options)).done;
  }

  async plan(stack, { args = [], ...options } = {}) {
    const file = path.join(this.dir, `${stack}-${++this.#plans}.tfplan`);
    const result = await this.terraform(
      stack,
      ['plan', '-input=false', '-detailed-exitcode', `-out=${file}`, ...args],
      options,
    );
    let shown;
    const json = async () => {
      if (result.code === 1) checked(result, `plan of ${stack}`);
      shown ??= checked(await this.terraform(stack, ['show', '-json', file], options), 'show').stdout;
      return JSON.parse(shown);
    };
    const changes = async () =>
      ((await json()).resource_changes ?? [])
        .filter(({ change }) => change.actions[0] !== 'no-op' || change.importing)
        .map(({ address, type, change: { actions, before, after, importing } }) => ({
          address,
          type,
          actions,
          before,
          after,
          importing,
        }));
    return { ...result, file, json, changes };
  }

  async #change(verb, stack, { args = [], plan, check = true, ...options } = {}) {
    const result = await this.terraform(
      stack,
      [verb, '-input=false', '-auto-approve', ...args, ...(plan ? [plan.file] : [])],
      options,
    );
    return check ? checked(result, `${verb} of ${stack}`) : result;
  }

  apply(stack, options) {
    return this.#change('apply', stack, options);
  }

  destroy(stack, options) {
    return this.#change('destroy', stack, options);
  }

  /** Stops at the first failure. The result has the last exit code, and everything that was printed. */
  async #changeAll(verb, stacks, options) {
    const all = { code: 0, stdout: '', stderr: '', text: '' };
    for (const stack of stacks) {
      const result = await this.#change(verb, stack, options);
      for (const stream of ['stdout', 'stderr', 'text']) all[stream] += result[stream];
      if (result.code !== 0) return { ...all, code: result.code };
    }
    return all;
  }

  applyAll(options) {
    return this.#changeAll('apply', this.stackNames(), options);
  }

  destroyAll(options) {
    return this.#changeAll('destroy', this.stackNames().reverse(), options);
  }

  state(stack) {
    return readState(this.stackDir(stack));
  }

  async cdktf(...args) {
    const options = typeof args.at(-1) === 'object' ? args.pop() : {};
    const extra = {
      deploy: ['--auto-approve', '--skip-provider-lock', '--parallelism=2'],
      destroy: ['--auto-approve', '--skip-provider-lock', '--parallelism=2'],
      diff: ['--skip-provider-lock'],
    };
    const cli = path.join(repository, 'node_modules', 'cdktf-cli', 'bundle', 'bin', 'cdktf');
    return this.#start(
      process.execPath,
      [cli, ...args, ...(extra[args[0]] ?? []), ...(options.args ?? [])],
      this.dir,
      await this.#warmed(options),
    ).done;
  }
}

module.exports = { Project };
