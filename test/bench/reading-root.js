// The floor of the registry's rows: a bare root that also reads what the registry's checks need, and then checks nothing.
const fs = require('node:fs');
const path = require('node:path');
const { REGISTRY } = require('./scene');

const withoutModule = (blocks) =>
  Object.fromEntries(Object.entries(blocks).filter(([, block]) => !JSON.stringify(block).includes('module.')));

/** Writes the stack `root` of `floor`: the bare root, with the hub's look-up and the scripts of the fleet's registry. */
async function writeReadingRoot(floor, root, fleetProject) {
  const { data, locals } = fleetProject.config(REGISTRY);
  const reads = {
    aws_eks_cluster: { ...root.data.aws_eks_cluster, ...data.aws_eks_cluster },
    external: withoutModule(data.external),
  };
  const used = Object.entries(locals).filter(([name]) => /^(Login|GitOps)_/.test(name));
  await floor.synth({
    stacks: {
      root: {
        ...root,
        provider: { ...root.provider, external: {} },
        data: { ...root.data, ...reads },
        locals: { ...root.locals, ...Object.fromEntries(used) },
      },
    },
  });
  fs.cpSync(path.join(fleetProject.stackDir(REGISTRY), 'assets'), path.join(floor.stackDir('root'), 'assets'), {
    recursive: true,
  });
}

module.exports = { writeReadingRoot };
