// A fleet file's synth, against a CDKTF app that makes the same with the providers' classes.
const fs = require('node:fs');
const path = require('node:path');
const { stringify } = require('yaml');
const { fleetOf, LARGE, USUAL } = require('./fleet');
const { inTurns, measureApp, withScratch } = require('./measure');
const { counted, tenfold } = require('./report');

const node = (file, ...args) =>
  ['node', ...[path.join(__dirname, file), ...args].map((word) => JSON.stringify(word))].join(' ');

/** Measures the built app, as a project with the package installed runs it. */
function measureSynth(fleet, scratch) {
  const FLEET = path.join(scratch, 'fleet.yaml');
  fs.writeFileSync(FLEET, stringify(fleet));
  return measureApp(node('../../dist/stacks/main.js'), { cwd: scratch, env: { FLEET }, scratch });
}

function measureFloor(scratch) {
  const blocks = path.join(scratch, 'blocks');
  if (!fs.existsSync(blocks)) fs.renameSync(path.join(scratch, 'cdktf.out/stacks'), blocks);
  return measureApp(node('floor-app.js', 'fleet.yaml', blocks), { cwd: scratch, scratch });
}

const compare = (spokes, budget) =>
  withScratch(async (scratch) => {
    const [ours, floor, base] = await inTurns(
      budget,
      () => measureSynth(fleetOf(spokes), scratch),
      () => measureFloor(scratch),
      () => measureApp(node('plain-app.js', spokes), { cwd: scratch, scratch }),
    );
    return { work: `Synth, ${counted(spokes)} spokes`, ours, against: 'Plain CDKTF', base, floor };
  });

async function* benchSynth() {
  yield { ...(await compare(2, 15)), target: 1.5 };
  const large = await compare(LARGE.spokes, 50);
  yield { ...large, target: 1.2, maxMegabytes: 1000 };
  const usual = fleetOf(USUAL.spokes, USUAL.accounts);
  const [base] = await withScratch((scratch) => inTurns(5, () => measureSynth(usual, scratch)));
  yield tenfold('Synth', 'spokes', USUAL.spokes, base, large.ours);
}

module.exports = { benchSynth, measureSynth, node };
