// The AWS calls of a deploy, and the time that AWS's rate limits would make of them. README.md has the limits' sources.
const { counted } = require('./report');

/** The calls a second that SSM allows in one account and region. Actions in one entry share their limit. */
const SSM_LIMITS = [
  { actions: ['GetParameter', 'GetParametersByPath'], rate: 40 },
  { actions: ['PutParameter'], rate: 3 },
  { actions: ['DescribeParameters'], rate: 3 },
];
const ESTIMATED_SIZES = [100, 1000];
/** Actions that are rarer than this for each spoke are logins and listings, which a stack makes once. */
const RARE = 0.9;

/** Adds `calls` to what `measure` gives: the number of AWS calls that it made, by action. */
async function countCalls(rig, measure) {
  const since = (await rig.requests({})).length;
  const measured = await measure();
  const calls = {};
  for (const { action } of await rig.requests({ since })) calls[action] = (calls[action] ?? 0) + 1;
  return { ...measured, calls };
}

const sumOf = (calls, actions) => actions.reduce((sum, action) => sum + (calls[action] ?? 0), 0);

/** Actions with the same counts share a row. */
function countsTable(first, plan, spokes) {
  const runs = [first.ours, first.base, plan.ours, plan.base].map(({ calls }) => calls);
  const cellsOf = (actions) => runs.map((calls) => String(Number((sumOf(calls, actions) / spokes).toFixed(2))));
  const all = [...new Set(runs.flatMap(Object.keys))].sort();
  const rare = all.filter((action) => runs.every((calls) => sumOf(calls, [action]) / spokes < RARE));
  const byCells = new Map();
  for (const action of all.filter((each) => !rare.includes(each))) {
    const cells = cellsOf([action]).join();
    byCells.set(cells, [...(byCells.get(cells) ?? []), action]);
  }
  return [
    ['Calls for each spoke', 'First deploy', 'By hand', 'Plan', 'By hand'],
    ...[...byCells].map(([cells, actions]) => [actions.join(', '), ...cells.split(',')]),
    ['Others', ...cellsOf(rare)],
    ['All', ...cellsOf(all)],
  ];
}

/** All stacks share the limits of the hub's account, so the busiest limit sets the pace however many run at once. */
function estimateTable(first, plan, spokes) {
  const secondsPerSpoke = ({ ours: { calls } }) =>
    Math.max(
      ...SSM_LIMITS.map(
        ({ actions, rate }) =>
          sumOf(
            calls,
            actions.map((name) => `ssm:${name}`),
          ) /
          spokes /
          rate,
      ),
    );
  const show = (seconds) => (seconds < 120 ? `${Math.round(seconds)} s` : `${(seconds / 60).toFixed(1)} min`);
  return [
    ['Spokes', 'First deploy', 'Plan'],
    ...ESTIMATED_SIZES.map((size) => [counted(size), ...[first, plan].map((row) => show(size * secondsPerSpoke(row)))]),
  ];
}

const callTables = (first, plan, spokes) => [countsTable(first, plan, spokes), estimateTable(first, plan, spokes)];

module.exports = { callTables, countCalls };
