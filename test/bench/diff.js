// `argocd-fleet diff` after one changed label, against one synth of the same fleet.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { stringify } = require('yaml');
const { fleetOf, LARGE, numbered, setOf } = require('./fleet');
const { inTurns, measureApp, withScratch } = require('./measure');
const { counted } = require('./report');
const { measureSynth, node } = require('./synth');

const SETS = 20;
const DIFF = `${node('../../dist/src/cli/main.js')} diff --since HEAD | grep -q '^+ app-1-spoke-0 '`;

function measureDiff(scratch) {
  const cwd = path.join(scratch, 'project');
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com', ...args], { cwd });
  const fleet = { ...fleetOf(LARGE.spokes), applicationSets: numbered('app', SETS, setOf) };
  const write = () => fs.writeFileSync(path.join(cwd, 'fleet.yaml'), stringify(fleet));
  fs.mkdirSync(cwd);
  write();
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--message', 'Fleet');
  fleet.spokes['spoke-0'].labels.environment = 'prod';
  write();
  return inTurns(
    40,
    () => measureApp(DIFF, { cwd, scratch }),
    () => measureSynth(fleet, scratch),
  );
}

async function* benchDiff() {
  const [ours, base] = await withScratch(measureDiff);
  yield { work: `diff, ${counted(LARGE.spokes)} spokes, ${SETS} sets`, ours, against: 'Synth', base, target: 2.5 };
}

module.exports = { benchDiff };
