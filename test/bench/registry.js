// The plan of an applied registry, against a bare root with the same secrets.
const { writeFiles } = require('../rig/files');
const { bareRegistryOf } = require('./bare-registry');
const { LARGE } = require('./fleet');
const { inTurns } = require('./measure');
const { writeReadingRoot } = require('./reading-root');
const { counted } = require('./report');
const { measureCommand, QUICKLY, REGISTRY, sceneWithRecords } = require('./scene');

async function* benchRegistry() {
  const { rig, project } = await sceneWithRecords(LARGE);
  await project.apply(REGISTRY, QUICKLY);
  const { root, files } = bareRegistryOf(rig.cluster('control'), JSON.parse(project.state(REGISTRY).text));
  const bare = rig.project({ stacks: { root } });
  await bare.synth();
  writeFiles(bare.stackDir('root'), files);
  const reading = rig.project();
  await writeReadingRoot(reading, root, project);
  writeFiles(reading.stackDir('root'), files);
  const [ours, base, floor] = await inTurns(
    120,
    () => measureCommand(project, 'plan', REGISTRY, /No changes/),
    () => measureCommand(bare, 'plan', 'root', /No changes/),
    () => measureCommand(reading, 'plan', 'root', /No changes/),
  );
  yield {
    work: `Registry's plan, ${counted(LARGE.spokes)} clusters`,
    ours,
    against: 'Bare root',
    base,
    floor,
    target: 1.2,
  };
}

module.exports = { benchRegistry };
