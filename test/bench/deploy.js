// Deploying the spokes, against the one root that a person would write for them.
const fs = require('node:fs');
const path = require('node:path');
const pLimit = require('p-limit');
const { checked } = require('../rig/processes');
const { callTables, countCalls } = require('./calls');
const { LARGE, USUAL } = require('./fleet');
const { handWrittenRoot } = require('./hand-written-root');
const { measureTerraform } = require('./measure');
const { counted, tenfold } = require('./report');
const { sceneOf } = require('./scene');

const CREATED = /Apply complete! Resources: [1-9]\d* added, 0 changed, 0 destroyed/;
const UNCHANGED = /No changes/;
/** As with `cdktf deploy --parallelism 2`: one for each core of the machine that the targets were set on. */
const STACKS_AT_A_TIME = 2;

/**
 * Runs `init` and `apply` as in a fresh checkout, with none of the rig's shortcuts: providers come from a mirror, and
 * are checked against their checksums. An empty value restores Go's default, which the rig changes.
 */
async function deploy(rig, cwd, expected) {
  const run = async (...args) =>
    checked(await rig.run('terraform', [...args, '-input=false', '-no-color'], { cwd, env: { GOGC: '' } }), args[0]);
  fs.rmSync(path.join(cwd, '.terraform'), { recursive: true, force: true });
  await run('init');
  const { text } = await run('apply', '-auto-approve');
  if (!expected.test(text)) throw new Error(`the apply in ${cwd} went wrong:\n${text.slice(-3000)}`);
}

function measureDeploy(rig, folders, expected) {
  const limit = pLimit(STACKS_AT_A_TIME);
  const deployAll = () => Promise.all(folders.map((folder) => limit(deploy, rig, folder, expected)));
  return countCalls(rig, () => measureTerraform(deployAll));
}

const foldersOf = (project, prefix = '') =>
  project
    .stackNames()
    .filter((name) => name.startsWith(prefix))
    .map((name) => project.stackDir(name));

async function write(rig, stacks) {
  const project = rig.project({ stacks });
  await project.synth();
  return foldersOf(project);
}

/** The floor: the hand-written root, cut into one for each account as the fleet is. */
function rootsByAccount(spokes) {
  const byAccount = {};
  for (const [id, spoke] of Object.entries(spokes)) (byAccount[spoke.account] ??= {})[id] = spoke;
  return Object.fromEntries(Object.entries(byAccount).map(([id, own]) => [id, handWrittenRoot(own, 'floor')]));
}

async function measureFirstDeploy(size) {
  const scene = await sceneOf(size);
  scene.firstDeploy ??= await measureDeploy(scene.rig, foldersOf(scene.project, 'bench-account-'), CREATED);
  scene.hasRecords = true;
  return scene.firstDeploy;
}

async function* benchDeploy() {
  const { rig, fleet, project } = await sceneOf(USUAL);
  const byHand = await write(rig, { root: handWrittenRoot(fleet.spokes, 'by-hand') });
  const byAccount = await write(rig, rootsByAccount(fleet.spokes));
  const compare = async (work, ours, expected) => ({
    work,
    ours,
    against: 'Hand-written root',
    base: await measureDeploy(rig, byHand, expected),
    floor: await measureDeploy(rig, byAccount, expected),
    target: 1.3,
  });
  const first = await compare(
    `First deploy, ${counted(USUAL.spokes)} spokes`,
    await measureFirstDeploy(USUAL),
    CREATED,
  );
  yield first;
  const unchanged = await measureDeploy(rig, foldersOf(project, 'bench-account-'), UNCHANGED);
  const again = await compare('Deploy with no change', unchanged, UNCHANGED);
  yield again;
  // An apply that finds nothing to change makes only the calls of its plan.
  for (const table of callTables(first, again, USUAL.spokes)) yield { table };
}

async function* benchThousand() {
  const base = await measureFirstDeploy(USUAL);
  yield tenfold('First deploy', 'spokes', USUAL.spokes, base, await measureFirstDeploy(LARGE));
}

module.exports = { benchDeploy, benchThousand };
