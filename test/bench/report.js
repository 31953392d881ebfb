// A row is `{ work, ours, against, base, target }`, perhaps with a `floor` and `maxMegabytes`. `ours`, `base` and `floor`
// are measurements: `{ seconds, megabytes }`.

const HEAD = ['Work', 'Time', 'Memory', 'Against', 'Ratio', 'Target', 'Floor'];

const counted = (count) => Math.round(count).toLocaleString('en');
const times = (ratio) => `${ratio.toFixed(2)}×`;
const duration = ({ seconds }) => `${seconds.toFixed(seconds < 10 ? 2 : 1)}s`;

/** The row of ten times as many `things` as `count`. Its target holds for time and for memory. */
function tenfold(work, things, count, base, ours) {
  const against = `${counted(count)} ${things}`;
  return { work: `${work}, ${counted(10 * count)} ${things}`, ours, against, base, target: 10, comparesMemory: true };
}

function cellsOf({ work, ours, against, base, floor, target, maxMegabytes = Infinity, comparesMemory }) {
  const ratios = [ours.seconds / base.seconds, ...(comparesMemory ? [ours.megabytes / base.megabytes] : [])];
  const isMet = ratios.every((ratio) => ratio <= target) && ours.megabytes < maxMegabytes;
  const limit = maxMegabytes < Infinity ? `, ${counted(maxMegabytes)}MB` : '';
  return [
    work,
    duration(ours),
    `${counted(ours.megabytes)}MB`,
    `${against}, ${duration(base)}`,
    ratios.map(times).join(', '),
    `${target}×${limit}${isMet ? '' : ', missed'}`,
    floor ? times(floor.seconds / base.seconds) : '',
  ];
}

const line = (cells) => `| ${cells.join(' | ')} |`;

function markdown([head, ...rows]) {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column].length)));
  const padded = (row) => line(row.map((cell, column) => cell.padEnd(widths[column])));
  const rule = `|${widths.map((width) => '-'.repeat(width + 2)).join('|')}|`;
  return [padded(head), rule, ...rows.map(padded)].join('\n');
}

const rowText = (row) => line(cellsOf(row));
const timesTable = (rows) => [HEAD, ...rows.map(cellsOf)];

module.exports = { counted, markdown, rowText, tenfold, timesTable };
