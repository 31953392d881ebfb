const { spawn } = require('node:child_process');
const { randomInt } = require('node:crypto');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { stripVTControlCharacters } = require('node:util');

const START_TIMEOUT = 180_000;

const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);

/** Every child of one rig or station. Each leads a process group, so that its own children end with it. */
class Processes {
  #running = new Set();
  #stopped = false;
  #inBackground;

  /** Processes `inBackground` do not keep this one alive, and end with it. */
  constructor(logs, { inBackground = false } = {}) {
    this.logs = logs;
    this.#inBackground = inBackground;
    fs.mkdirSync(logs, { recursive: true });
    this.reaper = spawn(process.execPath, [path.join(__dirname, 'reaper.js')], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.reaper.unref();
  }

  /** Names a folder that is deleted once all the processes have ended. A later call replaces it. */
  removeAtEnd(folder = '') {
    this.reaper.stdin.write(`folder ${folder}\n`);
  }

  /** Starts a command and collects what it prints. */
  command(program, args, { env, cwd, input }) {
    const handle = this.#spawn(program, args, { env, cwd, stdio: 'pipe' });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) {
      handle.child[stream].setEncoding('utf8').on('data', (chunk) => (output[stream] += chunk));
    }
    handle.child.stdin.on('error', () => {}).end(input); // A program may exit without reading its input.
    const done = handle.exited.then((code) => ({ code, ...output, text: plainText(output.stdout + output.stderr) }));
    return { ...handle, output, done };
  }

  /** Starts a server, and waits until `ready` neither throws nor returns false. */
  async server(name, program, args, { env, cwd, ready }) {
    const logFile = path.join(this.logs, `${name}.log`);
    const descriptor = fs.openSync(logFile, 'a');
    const offset = fs.fstatSync(descriptor).size;
    const handle = this.#spawn(program, args, { env, cwd, stdio: ['ignore', descriptor, descriptor] });
    fs.closeSync(descriptor);
    const log = () => fs.readFileSync(logFile).subarray(offset).toString();

    let problem;
    handle.exited.then(
      (code) => (problem = `exited with ${code}`),
      (error) => (problem = error.message),
    );
    const deadline = Date.now() + START_TIMEOUT;
    const isReady = async () => ready(log);
    while (!(await isReady().catch(() => false))) {
      if (Date.now() > deadline) problem = 'did not become ready';
      if (problem) throw new Error(`${name} ${problem}; the end of ${logFile}:\n${log().slice(-2000)}`);
      await sleep(100);
    }
    return handle;
  }

  async stopAll() {
    this.#stopped = true;
    await Promise.all([...this.#running].map((handle) => handle.stop()));
    this.reaper.stdin.end();
  }

  #spawn(program, args, options) {
    if (this.#stopped) throw new Error(`cannot start ${program}: the rig has stopped`);
    const child = spawn(program, args, { ...options, detached: true });
    const signal = (name) => {
      try {
        if (this.#running.has(handle)) process.kill(-child.pid, name);
      } catch (error) {
        if (error.code !== 'ESRCH') throw error;
      }
    };
    const exited = new Promise((resolve, reject) => {
      child.on('error', reject).on('close', (code, signalName) => resolve(code ?? signalName));
      child.on('exit', () => {
        signal('SIGKILL');
        this.#running.delete(handle);
        this.reaper.stdin.write(`ended ${child.pid}\n`);
      });
    });
    const stop = () => {
      for (const part of [child, ...child.stdio]) part?.ref();
      signal('SIGKILL');
      return exited;
    };
    const handle = { child, exited, signal, stop };
    if (this.#inBackground) for (const part of [child, ...child.stdio]) part?.unref();
    if (child.pid) {
      this.#running.add(handle);
      this.reaper.stdin.write(`started ${child.pid}\n`);
    }
    return handle;
  }
}

/** Undoes Terraform's colours, boxes and line wrapping, so that a message can be matched as it was written. */
function plainText(text) {
  const plain = stripVTControlCharacters(text);
  const unboxed = plain.replace(/^.*?[╷╵]$|^[^│\n]*│ ?/gm, '');
  const start = unboxed.search(/^(Error|Warning): /m);
  if (start < 0) return unboxed;
  // Terraform wraps diagnostics at 78 columns: a line was wrapped if the next word would not have fitted.
  const unwrapped = unboxed
    .slice(start)
    .replace(/\n(?<=^(\S.*)\n)(?=(\S+))/gm, (newline, line, word) => (line.length + word.length >= 74 ? ' ' : newline));
  return unboxed.slice(0, start) + unwrapped;
}

const handedOut = new Set();

/** A free port below the range of outgoing connections, one of which could take it before its server starts. */
async function freePort() {
  for (;;) {
    const port = randomInt(10_000, 32_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    const free = await new Promise((resolve) => {
      const server = net.createServer().on('error', () => resolve(false));
      server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
    });
    if (free) return port;
  }
}

const isListening = (port) =>
  new Promise((resolve) => {
    const socket = net.connect(port, '127.0.0.1').on('error', () => resolve(false));
    socket.on('connect', () => resolve(Boolean(socket.destroy())));
  });

function checked(result, what) {
  if (result.code !== 0) throw new Error(`${what} exited with ${result.code}:\n${result.text.slice(-6000)}`);
  return result;
}

module.exports = { Processes, flags, freePort, isListening, plainText, checked };
