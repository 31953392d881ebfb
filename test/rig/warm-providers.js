// Terraform starts each provider three to seven times a command and reads its whole schema, which is most of the
// command's cost. This relays Terraform's calls to real providers, and starts as few of them as it can.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const http2 = require('node:http2');
const net = require('node:net');
const path = require('node:path');
const { writeWhole } = require('./files');
const grpc = require('./grpc');
const { PROVIDERS, providerProgram, providerSource, scratch } = require('./programs');
const { configText } = require('./stack-folder');

/** Each provider's version of the plugin protocol. The others start too quickly to be worth it. */
const PROTOCOLS = { aws: 5, kubernetes: 5, kubectl: 5, helm: 6 };
const COOKIE = 'd602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2';
const IDLE_LIMIT = 8;
const GET_SCHEMA = /\/Get(Provider)?Schema$/;
const CONFIGURE = /\/Configure(Provider)?$/;
/** The AWS provider's slow calls whose answer depends only on the request. */
const PURE = /\/(GetResourceIdentitySchemas|PrepareProviderConfig)$/;
/** The provider's block, in a request to Configure. The rest differs between planning and applying. */
const CONFIG_FIELD = 2;
/** The maps of resource and data source schemas, in the answer to GetSchema. */
const SCHEMA_FIELDS = [2, 3];
/** Schemas sent whatever the configuration names, since a state made elsewhere may hold these types. */
const USUAL_TYPES = [
  /^aws_(iam_(role|policy|openid)|eks_|ssm_param|route$|vpc_security_group|ec2_transit_gateway_route)/,
  /^kubernetes_(secret|config_map|service_account|(cluster_)?role|annotations|resource)/,
  /^(helm|kubectl)_/,
];
/** The variables that decide where the AWS provider calls, and as whom. */
const AWS_VARIABLE = /^(AWS_|TF_AWS_|HOME$)|_PROXY$/i;

function environmentOf(pid) {
  const entries = fs.readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').filter(Boolean);
  return Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s, 2)));
}

class WarmProviders {
  #rig;
  #front;
  #unconfigured = {};
  #idle = [];
  #answers = new Map();
  #types = new Set();

  constructor(rig) {
    this.#rig = rig;
  }

  /** The variables that make `wrappers/terraform` come here, whichever program runs it. */
  async env() {
    this.#front ??= new Promise((resolve) => {
      const server = net.createServer((wrapper) => this.#greet(wrapper)).unref();
      server.listen(0, '127.0.0.1', () => resolve(server));
    });
    return { RIG_PROVIDERS_PORT: String((await this.#front).address().port) };
  }

  async close() {
    (await this.#front)?.close();
  }

  /** The wrapper sends its process id, becomes Terraform, and so holds the connection until the command ends. */
  #greet(wrapper) {
    wrapper.on('error', () => {});
    wrapper.once('data', (line) => {
      const command = { pid: Number(line), folder: this.#rig.folder('providers'), leases: new Map() };
      const servers = [];
      const addresses = Object.entries(PROTOCOLS).map(([name, ProtocolVersion]) => {
        const Addr = { Network: 'unix', String: path.join(command.folder, name) };
        const server = grpc.createServer(`tfplugin${ProtocolVersion}.Provider`, (closed) =>
          this.#instance(name, command, closed),
        );
        servers.push(server.listen(Addr.String));
        return [providerSource(name), { Protocol: 'grpc', ProtocolVersion, Pid: command.pid, Test: true, Addr }];
      });
      wrapper.write(`${JSON.stringify(Object.fromEntries(addresses))}\n`);
      wrapper.on('close', () => {
        for (const server of servers) server.close();
        this.#release(command);
      });
    });
  }

  /** Each of Terraform's provider instances makes its own connection. Until it is configured, it needs no process. */
  #instance(name, command, closed) {
    let configured;
    return async (method, body) => {
      if (GET_SCHEMA.test(method)) return this.#schemaFor(command, name, method, body);
      if (name === 'aws' && PURE.test(method)) return this.#stored(name, method, body);
      if (!CONFIGURE.test(method))
        return grpc.call((configured ?? (await this.#withoutConfiguration(name))).session, method, body);
      if (name === 'aws') {
        const lease = await this.#leaseAws(command, method, body);
        configured = lease.provider;
        return lease.reply;
      }
      // These remember tokens and the cluster's kinds, so each instance gets a new process, as it does without the rig.
      configured = await this.#start(name, environmentOf(command.pid), fs.readlinkSync(`/proc/${command.pid}/cwd`));
      closed.then(configured.stop);
      return grpc.call(configured.session, method, body);
    };
  }

  #withoutConfiguration(name) {
    return (this.#unconfigured[name] ??= this.#start(name, { ...this.#rig.baseEnv, ...this.#rig.fastTerraformEnv }));
  }

  #remembered(key, load) {
    if (!this.#answers.has(key)) this.#answers.set(key, load());
    return this.#answers.get(key);
  }

  /** The real provider's answer, kept on disk for all rigs. */
  #stored(name, method, body) {
    const request = createHash('sha256').update(method).update(body).digest('hex');
    const file = path.join(scratch, `${name}-${PROVIDERS[name]}-${request}`);
    return this.#remembered(file, async () => {
      if (fs.existsSync(file)) return { status: '0', body: fs.readFileSync(file) };
      const reply = await grpc.call((await this.#withoutConfiguration(name)).session, method, body);
      if (reply.status === '0') writeWhole(file, reply.body);
      return reply;
    });
  }

  #schemaFor({ pid }, name, method, body) {
    // Never forgotten, since a state may hold a type that its configuration no longer names.
    for (const [type] of configText(`/proc/${pid}/cwd`).matchAll(/\b(aws|kubernetes)_\w+/g)) this.#types.add(type);
    const wanted = (type) => this.#types.has(type) || USUAL_TYPES.some((usual) => usual.test(type));
    return this.#remembered(`${name} ${this.#types.size}`, async () => {
      const reply = await this.#stored(name, method, body);
      return { ...reply, body: grpc.filterMaps(reply.body, SCHEMA_FIELDS, wanted) };
    });
  }

  /** A process only ever sees one configuration, so nothing can leak from another. It logs in anew for each command. */
  #leaseAws({ pid, leases }, method, body) {
    const variables = Object.entries(environmentOf(pid)).filter(([name]) => AWS_VARIABLE.test(name));
    const key = JSON.stringify(variables.sort()) + grpc.fieldOf(body, CONFIG_FIELD).toString('base64');
    const { baseEnv, fastTerraformEnv } = this.#rig;
    const rest = Object.entries({ ...baseEnv, ...fastTerraformEnv }).filter(([name]) => !AWS_VARIABLE.test(name));
    const configure = async () => {
      const index = this.#idle.findIndex((provider) => provider.key === key);
      const [idle] = index < 0 ? [] : this.#idle.splice(index, 1);
      const provider = idle ?? { ...(await this.#start('aws', Object.fromEntries([...rest, ...variables]))), key };
      return { provider, reply: await grpc.call(provider.session, method, body) };
    };
    if (!leases.has(key)) leases.set(key, configure());
    return leases.get(key);
  }

  async #release({ leases }) {
    for (const { value } of await Promise.allSettled(leases.values())) if (value) this.#idle.push(value.provider);
    for (const provider of this.#idle.splice(0, this.#idle.length - IDLE_LIMIT)) provider.stop();
  }

  async #start(name, env, cwd) {
    const handshake = { TF_PLUGIN_MAGIC_COOKIE: COOKIE, PLUGIN_PROTOCOL_VERSIONS: PROTOCOLS[name] };
    const { child, output, stop, done } = this.#rig.processes.command(providerProgram(name), [], {
      env: { ...env, ...handshake },
      cwd,
    });
    const socket = await new Promise((resolve, reject) => {
      child.stdout.on('data', () => {
        const address = /\|unix\|(.*?)\|grpc/.exec(output.stdout);
        if (address) resolve(address[1]);
      });
      done.then(({ text }) => reject(new Error(`the provider ${name} ended: ${text}`)), reject);
    });
    const session = http2.connect('http://provider', { ...grpc.LIMITS, createConnection: () => net.connect(socket) });
    session.on('error', () => {}); // Its calls fail by themselves.
    return { session, stop };
  }
}

module.exports = { WarmProviders };
