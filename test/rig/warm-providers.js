// Terraform starts the AWS provider three to seven times a command and reads its whole schema, which is most of the
// command's cost. This keeps real providers running between commands, and relays Terraform's calls to them.
const http2 = require('node:http2');
const net = require('node:net');
const path = require('node:path');
const { eventually } = require('./eventually');
const grpc = require('./grpc');
const { providerProgram } = require('./programs');

const IDLE_LIMIT = 5;
const HANDSHAKE = {
  TF_PLUGIN_MAGIC_COOKIE: 'd602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2',
  PLUGIN_PROTOCOL_VERSIONS: '5',
};
/** Calls whose answer depends only on the request. */
const PURE = ['GetSchema', 'GetResourceIdentitySchemas', 'PrepareProviderConfig'];
/** The maps of resource and data source schemas, in the answer to GetSchema. */
const SCHEMA_FIELDS = [2, 3];
/** Schemas sent whatever the configuration names, since a state made elsewhere may hold these types. */
const USUAL_TYPES =
  /^aws_(iam_(role|policy|openid)|eks_|ssm_param|route$|vpc_security_group|ec2_transit_gateway_route)/;

class WarmProviders {
  #rig;
  #unconfigured;
  #idle = [];
  #answers = new Map();
  #types = new Set();

  constructor(rig) {
    this.#rig = rig;
  }

  /** Serves one command, whose environment is `env` and whose configuration is the text `config`. */
  async attach(env, config) {
    // Never forgotten, since a state may hold a type that its configuration no longer names.
    for (const [type] of config.matchAll(/\baws_\w+/g)) this.#types.add(type);
    this.#unconfigured ??= this.#start({ ...this.#rig.baseEnv, ...this.#rig.fastTerraformEnv });
    const unconfigured = await this.#unconfigured;
    const leases = new Map();

    // Each of Terraform's provider instances makes its own connection.
    const server = grpc.createServer('tfplugin5.Provider', () => {
      let provider = unconfigured;
      return async (method, body) => {
        const name = path.basename(method);
        if (PURE.includes(name)) return this.#answer(unconfigured, method, body);
        if (name !== 'Configure') return grpc.call(provider.session, method, body);
        // A process only ever sees one configuration, so nothing can leak from another. It logs in anew for each command.
        const key = JSON.stringify(env) + body.toString('base64');
        if (!leases.has(key)) leases.set(key, this.#configure(key, env, method, body));
        const lease = await leases.get(key);
        provider = lease.provider;
        return lease.reply;
      };
    });
    const socket = path.join(this.#rig.folder('provider'), 'socket');
    await new Promise((resolve) => server.listen(socket, resolve));

    const address = {
      Protocol: 'grpc',
      ProtocolVersion: 5,
      Pid: unconfigured.pid,
      Test: true,
      Addr: { Network: 'unix', String: socket },
    };
    const release = async () => {
      server.close();
      for (const { value } of await Promise.allSettled(leases.values())) if (value) this.#idle.push(value.provider);
      await Promise.all(this.#idle.splice(0, this.#idle.length - IDLE_LIMIT).map((provider) => provider.stop()));
    };
    return { env: { TF_REATTACH_PROVIDERS: JSON.stringify({ 'hashicorp/aws': address }) }, release };
  }

  async #answer(provider, method, body) {
    const key = method + body.toString('base64');
    if (!this.#answers.has(key)) this.#answers.set(key, grpc.call(provider.session, method, body));
    const reply = await this.#answers.get(key);
    const wanted = (type) => USUAL_TYPES.test(type) || this.#types.has(type);
    return method.endsWith('/GetSchema')
      ? { ...reply, body: grpc.filterMaps(reply.body, SCHEMA_FIELDS, wanted) }
      : reply;
  }

  async #configure(key, env, method, body) {
    const index = this.#idle.findIndex((provider) => provider.key === key);
    const provider = index < 0 ? { ...(await this.#start(env)), key } : this.#idle.splice(index, 1)[0];
    return { provider, reply: await grpc.call(provider.session, method, body) };
  }

  async #start(env) {
    const { child, output, stop } = this.#rig.processes.command(providerProgram('aws'), [], {
      env: { ...env, ...HANDSHAKE },
    });
    const socket = await eventually(() => /\|unix\|(.*?)\|grpc/.exec(output.stdout)?.[1] ?? false, { interval: 50 });
    const session = http2.connect('http://provider', { ...grpc.LIMITS, createConnection: () => net.connect(socket) });
    session.on('error', () => {}); // Its calls fail by themselves.
    return { pid: child.pid, session, stop };
  }
}

module.exports = { WarmProviders };
