// Draws sequences of edits and mishaps, runs them under the real Argo CD, and checks three invariants after each deploy:
//
//   1. No workload is deleted unless the code asks for that, and a deletion that it asks for finishes.
//   2. After a green apply the hub is what the code says. A refusal comes before any change.
//   3. No access is left behind or taken away in silence.
//
// test/README.md says how to run more sequences, and how to run one again.
import fc from 'fast-check';
import { MISHAPS } from './support/mishaps/mishaps';
import { Operator } from './support/mishaps/operator';
import { sequence } from './support/mishaps/sequences';
import { World } from './support/mishaps/world';

const { MISHAP_SEEDS = '11,16', MISHAP_SEQUENCES, MISHAP_SHRINK_SECONDS = '300', MISHAP_VERBOSE } = process.env;
const SHRINK_MS = Number(MISHAP_SHRINK_SECONDS) * 1000;
const TIMEOUT = 900_000 + SHRINK_MS;

const counts = new Map();
const count = (what) => counts.set(what, (counts.get(what) ?? 0) + 1);
let world;

/** Reads a list such as "1-3,7". */
const seedsIn = (text) =>
  text.split(',').flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    if (!(first <= last)) throw new Error(`MISHAP_SEEDS takes numbers and ranges, such as 1-30,42, and not "${range}"`);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });

/** A sequence that failed may leave the rig beyond repair. The next one then gets a new rig. */
async function begin(keeping, log) {
  const isNew = !world || world.isBroken;
  if (isNew) {
    await world?.rig?.stop();
    world = new World();
    await world.start();
  }
  const followsFailure = world.hasFailed;
  world.hasFailed = true;
  const operator = new Operator(world, count, log);
  try {
    await operator.begin(keeping);
    return operator;
  } catch (error) {
    world.isBroken = true;
    if (!followsFailure) throw error;
    return begin(keeping, log);
  }
}

async function run(drawn) {
  const lines = [];
  const log = (line) => {
    lines.push(line);
    if (MISHAP_VERBOSE) process.stderr.write(`${new Date().toISOString().slice(11, 19)} ${line}\n`);
  };
  count('sequences');
  try {
    log(`begin ${JSON.stringify(drawn)}`);
    const operator = await begin(drawn.keeping ?? [], log);
    for (const { edits, mishap = { kind: 'none' } } of drawn.steps) {
      log(`${edits.join(', ')}; mishap: ${JSON.stringify(mishap)}`);
      count(`mishap: ${mishap.kind}`);
      await MISHAPS[mishap.kind](operator, edits, mishap);
    }
    log('finish');
    await operator.finish();
    world.hasFailed = false;
  } catch (error) {
    count('sequences that failed');
    log(`FAILED: ${error.message}`);
    const again = `MISHAP_SEQUENCES='${JSON.stringify([drawn])}' npm run test:e2e -- e2e/mishaps`;
    throw new Error(`${lines.join('\n')}\n\nTo run this sequence again: ${again}`, { cause: error });
  }
}

afterAll(async () => {
  const lines = [...counts].sort().map(([what, times]) => `${String(times).padStart(6)}  ${what}\n`);
  process.stderr.write(lines.join(''));
  await world?.rig?.stop();
});

if (MISHAP_SEQUENCES) {
  test.each(JSON.parse(MISHAP_SEQUENCES))('the invariants hold in the given sequence %#', run, TIMEOUT);
} else {
  test.each(seedsIn(MISHAP_SEEDS))(
    'the invariants hold in the sequence of seed %i',
    async (seed) => {
      // Each try costs several deploys, so shrinking has a limit. It starts at the first failure.
      let deadline = Infinity;
      const property = fc.asyncProperty(sequence, async (drawn) => {
        fc.pre(Date.now() < deadline);
        await run(drawn).finally(() => (deadline = Math.min(deadline, Date.now() + SHRINK_MS)));
      });
      await fc.assert(property, { seed, numRuns: 1, unbiased: true, includeErrorInReport: true });
    },
    TIMEOUT,
  );
}
