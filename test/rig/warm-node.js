// Most of a small synth is loading modules. This runs one app after another in a process that keeps them loaded.
const http = require('node:http');
const Module = require('node:module');
const path = require('node:path');
const { inspect } = require('node:util');
const pLimit = require('p-limit');
const { requestJson } = require('./http');
const { isLasting } = require('./lasting');
const { freePort, isListening, plainText } = require('./processes');

const repository = path.join(__dirname, '..', '..');
/** CDKTF never forgets a token, so the process grows with each app. */
const APPS_FOR_A_PROCESS = 60;

class WarmNode {
  #station;
  #server;
  #apps = 0;
  #inTurn = pLimit(1);

  constructor(station) {
    this.#station = station;
  }

  /** Gives what a command's `done` does. The app must finish without waiting for anything. */
  run(file, { cwd, env }) {
    return this.#inTurn(async () => {
      this.#server ??= await this.#start();
      this.#apps++;
      const { body } = await requestJson(this.#server.url, { method: 'POST', body: { file, cwd, env } });
      return { ...body, text: plainText(body.stdout + body.stderr) };
    });
  }

  /** Call this between rigs, so that the apps of one rig all get the same process. */
  async endIfLarge() {
    if (this.#apps < APPS_FOR_A_PROCESS) return;
    await this.#server.stop();
    this.#server = undefined;
    this.#apps = 0;
  }

  async #start() {
    const port = await freePort();
    const env = { ...this.#station.baseEnv, NODE_PATH: path.join(repository, 'node_modules') };
    const options = { env, ready: () => isListening(port) };
    const server = await this.#station.processes.server('node', process.execPath, [__filename, port], options);
    return { ...server, url: `http://127.0.0.1:${port}` };
  }
}

/** The app gets its own variables, folder and output, and its own modules are loaded anew. */
function runApp({ file, cwd, env }) {
  const output = { stdout: '', stderr: '' };
  for (const stream of Object.keys(output)) process[stream].write = (text) => Boolean((output[stream] += text));
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.exitCode = 0;
  try {
    Module.createRequire(file)(file);
  } catch (error) {
    output.stderr += inspect(error);
    process.exitCode = 1;
  }
  for (const name of Object.keys(require.cache)) if (name === file || !isLasting(name)) delete require.cache[name];
  return { code: Number(process.exitCode ?? 0), ...output };
}

function serve(port) {
  require('./typescript');
  const answer = async (request, response) => {
    const result = runApp(JSON.parse(Buffer.concat(await request.toArray())));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(result));
  };
  http.createServer(answer).listen(port, '127.0.0.1');
}

if (require.main === module) serve(Number(process.argv[2]));
module.exports = { WarmNode };
