const { requestJson } = require('./http');
const { flags, freePort, isListening } = require('./processes');

const base64 = (text) => Buffer.from(text).toString('base64');

/** One etcd serves all of a station's API servers, each below a prefix of its own. */
class Etcd {
  static async start(station) {
    const [port, peerPort] = [await freePort(), await freePort()];
    const [client, peer] = [port, peerPort].map((each) => `http://127.0.0.1:${each}`);
    const args = flags({
      'data-dir': station.folder('etcd'),
      'listen-client-urls': client,
      'advertise-client-urls': client,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
      'unsafe-no-fsync': true,
      'max-txn-ops': 100_000,
    });
    await station.processes.server('etcd', 'etcd', args, { env: station.baseEnv, ready: () => isListening(port) });
    return Object.assign(new Etcd(), { url: client });
  }

  async #call(operation, body) {
    const answer = await requestJson(`${this.url}/v3/kv/${operation}`, { method: 'POST', body });
    if (answer.status !== 200) throw new Error(`etcd refused a ${operation}: ${JSON.stringify(answer.body)}`);
    return answer.body;
  }

  /** The values below a prefix, by key. Both are in base64. */
  async read(prefix) {
    // The character after "/" is "0".
    const { kvs } = await this.#call('range', { key: base64(`${prefix}/`), range_end: base64(`${prefix}0`) });
    return new Map(kvs.map(({ key, value }) => [key, value]));
  }

  /** Puts back what `read` gave. An API server learns of that through its watches, as of any other write. */
  async restore(prefix, saved) {
    const now = await this.read(prefix);
    const added = [...now.keys()].filter((key) => !saved.has(key));
    const changed = [...saved].filter(([key, value]) => now.get(key) !== value);
    const success = [
      ...added.map((key) => ({ request_delete_range: { key } })),
      ...changed.map(([key, value]) => ({ request_put: { key, value } })),
    ];
    await this.#call('txn', { success });
  }
}

module.exports = { Etcd };
