const { default: Sequencer } = require('@jest/test-sequencer');

/** Files that take long for their size. One that started late would end the run alone, with a core idle. */
const LONG = [
  'recovery',
  'pipeline',
  'workflow-deploy',
  'upgrade-programs',
  'platform',
  'every-kind',
  'tutorial',
  'workflow-validate',
  'upgrade',
  'constructs-fleet',
  'mishaps',
  'aws-behaviour',
  'readme',
  'cli-adopt',
  'account-stacks',
  'cli-packed',
  'doctor-fleet',
  'workflow-package',
  'hub-constructs',
];

/** A fresh clone has no timings, and jest would go by size alone. */
module.exports = class LongFirst extends Sequencer {
  async sort(tests) {
    const sorted = await super.sort(tests);
    if (sorted.every(({ duration }) => duration !== undefined)) return sorted;
    const long = LONG.flatMap((name) => sorted.filter(({ path }) => path.endsWith(`/${name}.test.ts`)));
    return [...new Set([...long, ...sorted])];
  }
};
