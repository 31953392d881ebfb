const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { ArgoCd, runK8sAuth } = require('./argocd');
const { awsClients, createVpc } = require('./aws-clients');
const { Cluster } = require('./cluster');
const { credentialVariables } = require('./environment');
const { writeFiles } = require('./files');
const { createGitRepo } = require('./git');
const { callControl } = require('./http');
const { DEFAULT_ACCOUNT, HOME_REGIONS, deployerKeys, partitionOf, policyDocument } = require('./names');
const { Processes } = require('./processes');
const { installPrograms } = require('./programs');
const { Project } = require('./project');
const schemas = require('./schemas');
const { Station } = require('./station');

class Rig {
  #clusters = new Map();
  #accounts = new Map();
  #organization;
  #awsStarted;
  #chartFolder;
  #stopped;

  constructor({ organization, aws = true }, station) {
    this.#organization = organization;
    this.hasAws = aws;
    const { awsUrl, baseEnv, fastTerraformEnv, warmProviders } = station;
    Object.assign(this, { station, awsUrl, baseEnv, fastTerraformEnv, warmProviders });
    this.dir = fs.mkdtempSync(path.join(os.tmpdir(), 'rig-'));
    this.processes = new Processes(path.join(this.dir, 'logs'));
    globalThis.rigSession?.rigs.push(this);
  }

  async start({ accounts = {}, clusters = {} }) {
    // Even without AWS the stand-in runs, as the proxy at which stray requests end.
    this.#awsStarted = this.station.startAws({ withMoto: this.hasAws, log: path.join(this.processes.logs, 'aws.log') });
    const wanted = this.hasAws ? { [DEFAULT_ACCOUNT]: {}, ...accounts } : {};
    const partitionFor = (id) => {
      const home = Object.values(clusters).find(({ account = DEFAULT_ACCOUNT, region }) => account === id && region);
      return home && partitionOf(home.region);
    };
    await Promise.all([
      this.#awsStarted,
      ...Object.entries(wanted).map(([id, options]) =>
        this.addAccount(id, { partition: partitionFor(id), ...options }),
      ),
      ...Object.entries(clusters).map(([key, options]) => this.addCluster(key, options)),
    ]);
  }

  async control(operation, input) {
    if (!this.hasAws) throw new Error('this rig was started with aws: false');
    await this.#awsStarted;
    return callControl(this.awsUrl, operation, input);
  }

  folder(name) {
    return fs.mkdtempSync(path.join(this.dir, `${name}-`));
  }

  /** Does nothing if the account exists. */
  addAccount(id, { partition = 'aws', organization = this.#organization, ...settings } = {}) {
    if (!this.#accounts.has(id)) {
      const { accessKeyId, secretAccessKey } = deployerKeys(id);
      const profile = `[${this.profile(id)}]\naws_access_key_id=${accessKeyId}\naws_secret_access_key=${secretAccessKey}\n`;
      fs.appendFileSync(path.join(this.baseEnv.HOME, '.aws', 'credentials'), profile);
      // moto is not safe for concurrent first calls, so accounts are made in turn.
      const earlier = Promise.all([...this.#accounts.values()].map((account) => account.created));
      const created = earlier.then(() => this.control('addAccount', { id, partition, organization, ...settings }));
      this.#accounts.set(id, { partition, created });
    }
    return this.#accounts.get(id).created;
  }

  addCluster(key, options = {}) {
    if (this.#clusters.has(key)) throw new Error(`the rig already has a cluster ${key}`);
    this.#clusters.set(key, new Cluster(this, key, options));
    return this.cluster(key).start();
  }

  cluster(key) {
    if (!this.#clusters.has(key)) throw new Error(`the rig has no cluster ${key}, only ${[...this.#clusters.keys()]}`);
    return this.#clusters.get(key);
  }

  #partition(who) {
    return this.#accounts.get(who)?.partition ?? 'aws';
  }

  deployRole(account) {
    return `arn:${this.#partition(account)}:iam::${account}:role/terraform`;
  }

  profile(account) {
    return `deployer-${account}`;
  }

  credentials(who = DEFAULT_ACCOUNT) {
    return typeof who === 'string' ? deployerKeys(who) : who;
  }

  env(who = DEFAULT_ACCOUNT) {
    return {
      ...this.baseEnv,
      AWS_REGION: HOME_REGIONS[this.#partition(who)],
      ...credentialVariables(this.credentials(who)),
    };
  }

  aws(who = DEFAULT_ACCOUNT, region = HOME_REGIONS[this.#partition(who)]) {
    return awsClients({ endpoint: this.awsUrl, credentials: this.credentials(who), region });
  }

  async assumeRole(who, RoleArn, input = {}) {
    const { Credentials } = await this.aws(who).sts.assumeRole({ RoleArn, RoleSessionName: 'rig', ...input });
    return {
      accessKeyId: Credentials.AccessKeyId,
      secretAccessKey: Credentials.SecretAccessKey,
      sessionToken: Credentials.SessionToken,
    };
  }

  async sessionOf(roleArn, { tags } = {}) {
    const { accessKeyId, secretAccessKey, sessionToken } = await this.control('sessionOf', { roleArn, tags });
    return { accessKeyId, secretAccessKey, sessionToken };
  }

  async createRole(account, RoleName, { path: Path, trust, policy, boundary } = {}) {
    await this.addAccount(account);
    const { iam } = this.aws(account);
    const root = `arn:${this.#partition(account)}:iam::${account}:root`;
    const document = trust ?? policyDocument({ Effect: 'Allow', Principal: { AWS: root }, Action: 'sts:AssumeRole' });
    const { Role } = await iam.createRole({
      RoleName,
      Path,
      AssumeRolePolicyDocument: JSON.stringify(document),
      PermissionsBoundary: boundary,
    });
    if (policy) await iam.putRolePolicy({ RoleName, PolicyName: 'policy', PolicyDocument: JSON.stringify(policy) });
    return Role.Arn;
  }

  async createVpc({ account = DEFAULT_ACCOUNT, region = HOME_REGIONS.aws, cidr }) {
    await this.addAccount(account, { partition: partitionOf(region) });
    return createVpc(this.aws(account, region).ec2, { region, cidr });
  }

  can(roleArn, action, resource, options = {}) {
    return this.control('can', { roleArn, action, resource, ...options });
  }

  requests(filter) {
    return this.control('requests', filter);
  }

  throttle(callsPerSecond = {}) {
    return this.control('setRateLimits', callsPerSecond);
  }

  inventory() {
    return this.control('inventory');
  }

  run(program, args = [], { env, cwd = this.dir, input } = {}) {
    return this.processes.command(program, args, { env: { ...this.env(), ...env }, cwd, input }).done;
  }

  get chart() {
    this.#chartFolder ??= process.env.ARGOCD_CHART ? path.resolve(process.env.ARGOCD_CHART) : this.#writeStandInChart();
    return { chart: this.#chartFolder, wait: false, values: { redisSecretInit: { enabled: false } } };
  }

  #writeStandInChart() {
    const folder = path.join(this.dir, 'argo-cd');
    fs.cpSync(path.join(__dirname, 'chart'), folder, { recursive: true });
    for (const crd of schemas.crds('argocd-lean'))
      writeFiles(folder, { [`crds/${crd.metadata.name}.json`]: JSON.stringify(crd) });
    return folder;
  }

  gitRepo(files) {
    return createGitRepo(this, files);
  }

  project(options) {
    return new Project(this, options);
  }

  startArgoCd(key, options) {
    return new ArgoCd(this, this.cluster(key), options).start();
  }

  async argoCdToken(key, { namespace = 'argocd', serviceAccount = 'argocd-application-controller', ...target }) {
    return runK8sAuth(this, await this.cluster(key).podIdentityVariables(namespace, serviceAccount), target);
  }

  stop({ keep = process.env.RIG_KEEP || globalThis.rigSession?.failed } = {}) {
    return (this.#stopped ??= this.processes.stopAll().then(async () => {
      await this.station.giveBack({ keep });
      if (keep) process.stderr.write(`The rig's logs and projects are in ${this.dir} and ${this.station.dir}\n`);
      else fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
    }));
  }
}

async function startRig(options = {}) {
  await installPrograms();
  const session = options.shared === false ? undefined : globalThis.rigSession;
  const rig = new Rig(options, await (session?.takeStation() ?? Station.take({ warm: false })));
  try {
    await rig.start(options);
  } catch (error) {
    await rig.stop({ keep: true });
    throw error;
  }
  return rig;
}

module.exports = { startRig };
