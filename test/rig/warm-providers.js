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

/** Each provider's version of the plugin protocol. */
const PROTOCOLS = { aws: 5, kubernetes: 5, kubectl: 5, helm: 6, time: 5, external: 5 };
/** A command that installs its providers as a user does gets these from the mirror. */
const SMALL = ['time', 'external'];
const COOKIE = 'd602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2';
const IDLE_LIMIT = 16;
const GET_SCHEMA = /\/Get(Provider)?Schema$/;
const STOP = /\/Stop(Provider)?$/;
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
  /^(helm_|kubectl_|time_|external$)/,
];
/** The variables that decide where a provider calls, and as whom. */
const LOGIN_VARIABLE = /^(AWS_|TF_AWS_|KUBE|HELM_|HOME$)|_PROXY$/i;
/** A process remembers the token of a login command, and the kinds that it has listed for `kubernetes_resources`. */
const REMEMBERED = /client\.authentication\.k8s\.io|kubernetes_(resource|manifest)/;
const RELATIVE_KUBECONFIG = /config_path"?\s*[:=]\s*"[^/]/;

/** Which commands a provider's process can serve: `any`, those of one `folder`, or only the one that starts it. */
function reachOf(name, config) {
  if (name === 'aws' || name === 'time') return 'any';
  // The scripts that `external` runs get its folder and all its variables.
  if (name === 'external' || REMEMBERED.test(config)) return 'command';
  return name === 'helm' || RELATIVE_KUBECONFIG.test(config) ? 'folder' : 'any';
}

function environmentOf(pid) {
  const entries = fs.readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').filter(Boolean);
  return Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s, 2)));
}

class WarmProviders {
  #station;
  #front;
  #unconfigured = {};
  #idle = [];
  #answers = new Map();
  #types = new Set();

  constructor(station) {
    this.#station = station;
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

  /** Ends the idle processes that can serve only one project's folder. */
  forgetFolders() {
    for (const provider of this.#idle.splice(0)) {
      if (provider.reach === 'any') this.#idle.push(provider);
      else provider.stop();
    }
  }

  /** The wrapper sends its process id, becomes Terraform, and so holds the connection until the command ends. */
  #greet(wrapper) {
    wrapper.on('error', () => {});
    wrapper.once('data', (line) => {
      const pid = Number(line);
      const command = { pid, env: environmentOf(pid), folder: this.#station.folder('providers'), leases: new Map() };
      const installs = command.env.TF_CLI_CONFIG_FILE !== this.#station.fastTerraformEnv.TF_CLI_CONFIG_FILE;
      const relayed = Object.entries(PROTOCOLS).filter(([name]) => !installs || !SMALL.includes(name));
      const servers = [];
      const addresses = relayed.map(([name, ProtocolVersion]) => {
        const Addr = { Network: 'unix', String: path.join(command.folder, name) };
        const server = grpc.createServer(`tfplugin${ProtocolVersion}.Provider`, () => this.#instance(name, command));
        servers.push(server.listen(Addr.String).unref());
        return [providerSource(name), { Protocol: 'grpc', ProtocolVersion, Pid: command.pid, Test: true, Addr }];
      });
      wrapper.write(`${JSON.stringify(Object.fromEntries(addresses))}\n`);
      wrapper.on('close', () => {
        for (const server of servers) server.close();
        fs.rmSync(command.folder, { recursive: true, force: true });
        this.#release(command);
      });
    });
  }

  /** Each of Terraform's provider instances makes its own connection. Until it is configured, it needs no process. */
  #instance(name, command) {
    let configured;
    return async (method, body) => {
      if (GET_SCHEMA.test(method)) return this.#schemaFor(command, name, method, body);
      if (name === 'aws' && PURE.test(method)) return this.#stored(name, method, body);
      if (CONFIGURE.test(method)) {
        const lease = await this.#lease(command, name, method, body);
        configured = lease.provider;
        return lease.reply;
      }
      const provider = configured ?? (await this.#withoutConfiguration(name));
      // After a Ctrl-C, a process may go on with its work or refuse any more.
      if (STOP.test(method) && configured) configured.key = undefined;
      return grpc.call(provider.session, method, body);
    };
  }

  #withoutConfiguration(name) {
    return (this.#unconfigured[name] ??= this.#start(name, {
      ...this.#station.baseEnv,
      ...this.#station.fastTerraformEnv,
    }));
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

  /** A configured process, until the command ends. One that has a `key` then waits for a command with the same. */
  #lease({ pid, env, leases }, name, method, body) {
    const { baseEnv, fastTerraformEnv } = this.#station;
    const login = Object.entries(env).filter(([variable]) => LOGIN_VARIABLE.test(variable));
    const rest = Object.entries({ ...baseEnv, ...fastTerraformEnv }).filter(([each]) => !LOGIN_VARIABLE.test(each));
    const folder = fs.readlinkSync(`/proc/${pid}/cwd`);
    const reach = reachOf(name, configText(folder));
    // A folder that was deleted and made again is another one.
    const place = reach === 'folder' && fs.statSync(`/proc/${pid}/cwd`).ino;
    const key = reach === 'command' ? undefined : JSON.stringify([name, login.sort(), place]);

    // Each provider makes all its clients anew when it is configured.
    const configure = async () => {
      const index = key ? this.#idle.findLastIndex((provider) => provider.key === key) : -1;
      const [idle] = index < 0 ? [] : this.#idle.splice(index, 1);
      const variables = key ? Object.fromEntries([...rest, ...login]) : env;
      const provider = idle ?? {
        ...(await this.#start(name, variables, reach === 'any' ? undefined : folder)),
        reach,
        key,
      };
      return { provider, reply: await grpc.call(provider.session, method, body) };
    };
    // Planning and applying share a process where they give it the same configuration.
    const id = `${name} ${grpc.fieldOf(body, CONFIG_FIELD).toString('base64')}`;
    if (!leases.has(id)) leases.set(id, configure());
    return leases.get(id);
  }

  async #release({ leases }) {
    const providers = (await Promise.allSettled(leases.values())).flatMap(({ value }) => value?.provider ?? []);
    this.#idle.push(...providers.filter(({ key }) => key));
    const surplus = this.#idle.splice(0, this.#idle.length - IDLE_LIMIT);
    for (const provider of [...providers.filter(({ key }) => !key), ...surplus]) provider.stop();
  }

  async #start(name, env, cwd) {
    const handshake = { TF_PLUGIN_MAGIC_COOKIE: COOKIE, PLUGIN_PROTOCOL_VERSIONS: PROTOCOLS[name] };
    const { child, output, stop, done } = this.#station.processes.command(providerProgram(name), [], {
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
    const session = http2.connect('http://provider', {
      ...grpc.LIMITS,
      createConnection: () => net.connect(socket).unref(),
    });
    session.on('error', () => {}); // Its calls fail by themselves.
    return { session, stop };
  }
}

module.exports = { WarmProviders };
