// The servers of a rig that are slow to start. The rigs of one jest worker take turns on a station, and each finds it empty.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { ApiServer } = require('./api-server');
const { createEnvironment } = require('./environment');
const { Etcd } = require('./etcd');
const { requestJson } = require('./http');
const { Processes, freePort, isListening } = require('./processes');
const { WarmNode } = require('./warm-node');
const { WarmProviders } = require('./warm-providers');

/** Most rigs need no more. Even an idle one takes memory and time. */
const SPARE_API_SERVERS = 4;

const idle = [];

class Station {
  #aws;
  #moto;
  #etcd;
  #apiServers = { lent: [], spare: [] };

  /** A warm station is used again, and its programs take shortcuts. Any other sees programs start as a user's do. */
  static async take({ warm }) {
    return idle.pop() ?? new Station(`http://127.0.0.1:${await freePort()}`, warm);
  }

  constructor(awsUrl, isWarm) {
    Object.assign(this, { awsUrl, isWarm });
    this.dir = fs.mkdtempSync(path.join(os.tmpdir(), 'rig-station-'));
    this.processes = new Processes(path.join(this.dir, 'logs'), { inBackground: true });
    this.processes.removeAtEnd(this.dir);
    ({ base: this.baseEnv, fastTerraform: this.fastTerraformEnv } = createEnvironment(this.dir, awsUrl, isWarm));
    this.#emptyHome();
    this.warmProviders = new WarmProviders(this);
    if (!isWarm) return;
    this.warmNode = new WarmNode(this);
    const awsCli = [path.join(__dirname, 'warm-aws-cli.py'), 'serve', this.baseEnv.RIG_AWS_CLI];
    this.processes.command('python', awsCli, { env: this.baseEnv });
  }

  folder(name) {
    return fs.mkdtempSync(path.join(this.dir, `${name}-`));
  }

  run(program, args, { cwd }) {
    return this.processes.command(program, args, { env: this.baseEnv, cwd }).done;
  }

  /** The stand-in for AWS starts with no account. */
  async startAws({ withMoto, log }) {
    const { port } = new URL(this.awsUrl);
    const args = [path.join(__dirname, 'aws', 'main.js'), port];
    const options = { env: this.baseEnv, ready: () => isListening(Number(port)) };
    this.#aws ??= this.processes.server('aws', process.execPath, args, options);
    const [MOTO_URL] = await Promise.all([withMoto ? this.#startMoto() : '', this.#aws]);
    await requestJson(`${this.awsUrl}/_start`, { method: 'POST', body: { MOTO_URL, REQUEST_LOG: log } });
  }

  /** Gives its address. */
  #startMoto() {
    const env = { ...this.baseEnv, MOTO_EC2_LOAD_DEFAULT_AMIS: 'false' };
    return (this.#moto ??= freePort().then(async (port) => {
      const options = { env, ready: () => isListening(port) };
      await this.processes.server('moto', 'moto_server', ['--host', '127.0.0.1', '--port', port], options);
      return `http://127.0.0.1:${port}`;
    }));
  }

  etcd() {
    return (this.#etcd ??= Etcd.start(this));
  }

  async apiServer(settings) {
    const { lent, spare } = this.#apiServers;
    const index = spare.findIndex((server) => server.has(settings));
    const server = index < 0 ? await ApiServer.start(this, settings) : spare.splice(index, 1)[0];
    lent.push(server);
    return server;
  }

  /** Call this once the rig's own processes have ended. `keep` leaves the logs on disk. */
  async giveBack({ keep }) {
    if (keep) this.processes.removeAtEnd(undefined);
    if (keep || !this.isWarm) return void (await Promise.all([this.processes.stopAll(), this.warmProviders.close()]));

    const { lent, spare } = this.#apiServers;
    const servers = [...lent.splice(0), ...spare.splice(0)].sort((a, b) => b.isUsual - a.isUsual);
    for (const server of servers) {
      if (spare.length < SPARE_API_SERVERS && (await server.empty())) spare.push(server);
      else await server.stop();
    }
    this.warmProviders.forgetFolders();
    await this.warmNode.endIfLarge();
    if (this.#moto) {
      const { status } = await requestJson(`${await this.#moto}/moto-api/reset`, { method: 'POST' });
      if (status !== 200) throw new Error(`moto answered its reset with ${status}`);
    }
    // A late request must not write to the log of a rig that has gone.
    await this.startAws({ log: os.devNull });
    this.#emptyHome();
    idle.push(this);
  }

  #emptyHome() {
    fs.rmSync(this.baseEnv.HOME, { recursive: true, force: true });
    fs.mkdirSync(path.join(this.baseEnv.HOME, '.aws'), { recursive: true });
  }
}

module.exports = { Station };
