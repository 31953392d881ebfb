const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { SCALE } = require('./fleet');

const MB = 1024 * 1024;
const MAX_ROUNDS = 11;

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** The median time and the highest memory of several runs. */
const summarize = (runs) => ({
  seconds: median(runs.map(({ seconds }) => seconds)),
  megabytes: Math.max(...runs.map(({ megabytes }) => megabytes)),
});

/**
 * Runs the measures in turns, so that all sides of a ratio see the same machine, and gives a summary of each. Only what
 * is cheap is repeated: a new round starts if it should end within `budget` seconds.
 */
async function inTurns(budget, ...measures) {
  const runs = measures.map(() => []);
  const started = performance.now();
  const hasTimeAfter = (rounds) => ((performance.now() - started) / rounds) * (rounds + 1) < budget * SCALE * 1000;
  for (let round = 0; round === 0 || (round < MAX_ROUNDS && hasTimeAfter(round)); round++) {
    for (const [index, measure] of measures.entries()) runs[index].push(await measure(round));
  }
  return runs.map(summarize);
}

/** Runs an app as the cdktf CLI does: its command in a shell, with a 4 GB heap. As in a pipeline, its output is new. */
function measureApp(command, { cwd, env, scratch }) {
  const outdir = path.join(scratch, 'cdktf.out');
  fs.rmSync(outdir, { recursive: true, force: true });
  const report = path.join(scratch, 'peak-memory');
  const preload = JSON.stringify(path.join(__dirname, 'report-memory.js'));
  const started = performance.now();
  const { status, stderr } = spawnSync(command, {
    cwd,
    shell: true,
    encoding: 'utf8',
    env: {
      ...process.env,
      CDKTF_OUTDIR: outdir,
      ...env,
      NODE_OPTIONS: `--max-old-space-size=4096 --require ${preload}`,
      BENCH_REPORT: report,
    },
  });
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0) throw new Error(`${command} failed:\n${stderr}`);
  return { seconds, megabytes: Number(fs.readFileSync(report, 'utf8')) / 1024 };
}

function readProc(file) {
  try {
    return fs.readFileSync(`/proc/${file}`, 'utf8');
  } catch {
    return ''; // The process has ended.
  }
}

function childrenOf(pid) {
  let threads = [];
  try {
    threads = fs.readdirSync(`/proc/${pid}/task`);
  } catch {
    // The process has ended.
  }
  return threads.flatMap((thread) => readProc(`${pid}/task/${thread}/children`).split(' ').filter(Boolean));
}

const descendants = (pid) => childrenOf(pid).flatMap((child) => [child, ...descendants(child)]);

const residentBytes = (pid) => Number(/VmRSS:\s*(\d+)/.exec(readProc(`${pid}/status`))?.[1] ?? 0) * 1024;

/** Times `run`, and samples the resident memory of each Terraform that it starts together with all its providers. */
async function measureTerraform(run) {
  let peak = 0;
  const sampler = setInterval(() => {
    const running = childrenOf(process.pid).filter((pid) => readProc(`${pid}/comm`).trim() === 'terraform');
    const pids = running.flatMap((terraform) => [terraform, ...descendants(terraform)]);
    peak = Math.max(
      peak,
      pids.map(residentBytes).reduce((sum, bytes) => sum + bytes, 0),
    );
  }, 200);
  const started = performance.now();
  try {
    const result = await run();
    return { result, seconds: (performance.now() - started) / 1000, megabytes: peak / MB };
  } finally {
    clearInterval(sampler);
  }
}

async function withScratch(work) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'bench-'));
  try {
    return await work(scratch);
  } finally {
    fs.rmSync(scratch, { recursive: true });
  }
}

module.exports = { inTurns, measureApp, measureTerraform, withScratch };
