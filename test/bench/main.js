// npm run bench [-- <part>...]. It reports; a missed target is not an error. README.md has the method.
const os = require('node:os');
require('../../scripts/ensure-built')();
const { benchDeploy, benchThousand } = require('./deploy');
const { benchDiff } = require('./diff');
const { benchGrowth } = require('./growth');
const { benchObjects } = require('./objects');
const { benchRegistry } = require('./registry');
const { markdown, rowText, timesTable } = require('./report');
const { stopScenes } = require('./scene');
const { benchSynth } = require('./synth');

/** Each yields rows, or `{ table }`. They run in this order, since the later ones use what the deploys leave. */
const PARTS = {
  synth: benchSynth,
  diff: benchDiff,
  deploy: benchDeploy,
  thousand: benchThousand,
  growth: benchGrowth,
  registry: benchRegistry,
  objects: benchObjects,
};

async function main(names) {
  const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) throw new Error(`there is no benchmark "${unknown}"; use one of: ${Object.keys(PARTS).join(', ')}`);
  const cpus = os.cpus();
  console.log(`${cpus.length} × ${cpus[0].model}, Node ${process.version}, load ${os.loadavg()[0].toFixed(1)}\n`);
  const [rows, tables] = [[], []];
  for (const [name, part] of Object.entries(PARTS)) {
    if (names.length > 0 && !names.includes(name)) continue;
    try {
      for await (const { table, ...row } of part()) {
        if (table) tables.push(table);
        else rows.push(row);
        console.log(table ? markdown(table) : `${rowText(row)} after ${Math.round(process.uptime())} s`);
      }
    } catch (error) {
      // The other parts take minutes, and their figures are still good.
      console.error(`${name} failed: ${error.message}`);
      process.exitCode = 1;
    }
  }
  for (const table of [timesTable(rows), ...tables]) console.log(`\n${markdown(table)}`);
}

main(process.argv.slice(2))
  .catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  })
  .finally(stopScenes);
