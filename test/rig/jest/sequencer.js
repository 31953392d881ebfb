const { default: Sequencer } = require('@jest/test-sequencer');

/** Files that take long for their size. One that started late would end the run alone, with a core idle. */
const LONG = [
  'pipeline',
  'recovery',
  'platform',
  'teams',
  'every-kind',
  'upgrade-programs',
  'workflow-deploy',
  'constructs-fleet',
  'workflow-validate',
  'tutorial',
  'upgrade',
  'mishaps',
  'scanner',
  'workflow-package',
  'readme',
  'cli-adopt',
  'doctor-fleet',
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
