// Writes snapshots so that each distinct block stands in one place only. expand.ts describes the format.
import { DIFF_DELETE, DIFF_INSERT, diffLinesRaw } from 'jest-diff';

/** How many of the blocks that have most lines in common are compared line by line. */
const CANDIDATES = 8;

/** A block's label, or else its first words. It stays the same when the rest of the block changes. */
function nameOf(lines: string[]) {
  const [first = 'notes', second = ''] = lines.filter((line) => !line.startsWith('#'));
  const label =
    /^(?:resource|data) "\w+" "(.+?)"/.exec(first)?.[1] ??
    (first === 'locals {' ? second.split('=')[0] : undefined) ??
    (/^(moved|removed) \{/.test(first) ? `${first} ${second.split('.').at(-1)}` : first.split(':')[0]);
  return (label.replace(/_[0-9A-F]{8}\b/, '').match(/[\w-]+/g) ?? ['text']).slice(0, 3).join('.');
}

/** Lines that start alike, such as two values of one key, are shown as one changed line. Others show what went. */
const startOf = (line: string) => /^\s*[^\s_=:]*/.exec(line)[0];

function editsBetween(original: string[], lines: string[]) {
  const edits = [];
  let number = 1;
  // The lines that have gone since the last one that stayed, and that a new line may yet replace.
  let gone = [];
  for (const { 0: kind, 1: text } of diffLinesRaw(original, lines)) {
    if (kind === DIFF_DELETE) {
      gone.push({ number: number++, sign: '-', text });
      edits.push(gone.at(-1));
    } else if (kind === DIFF_INSERT) {
      const index = gone.findIndex((old) => startOf(old.text) === startOf(text));
      if (index < 0) edits.push({ number: gone[0]?.number ?? number, sign: '+', text });
      else Object.assign(gone.splice(0, index + 1).at(-1), { sign: '~', text });
    } else {
      number++;
      gone = [];
    }
  }
  const isAdded = (edit) => Number(edit.sign === '+');
  return edits.sort((a, b) => a.number - b.number || isAdded(b) - isAdded(a));
}

function variant(name, like) {
  const continues = ({ number, sign }, index) => sign === '+' && like.edits[index - 1]?.number === number;
  const numbers = like.edits.filter((edit, index) => !continues(edit, index)).map(({ number }) => number);
  const lines = like.edits.map((edit, index) => {
    const sign = continues(edit, index) ? ' ' : edit.sign;
    return edit.text ? `${sign} ${edit.text}` : sign.trim();
  });
  return [`@ ${name}, like ${like.name} in ${like.snapshot} at ${numbers.join(' ')}`, ...lines];
}

/** The earlier block that takes the fewest edits, and of equals the first. None, if the edits would save little. */
function nearest(earlier, lines: string[]) {
  const own = new Set(lines);
  const distance = (block) => block.lines.length - 2 * block.lines.filter((line) => own.has(line)).length;
  const [best] = earlier
    .map((block) => ({ block, distance: distance(block) }))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, CANDIDATES)
    .map(({ block }) => ({ ...block, edits: editsBetween(block.lines, lines) }))
    .sort((a, b) => a.edits.length - b.edits.length);
  return best?.edits.length < lines.length * 0.8 ? best : undefined;
}

/** A snapshot refers only to itself and to those before it. */
export function condense(snapshots: Record<string, string>): Record<string, string> {
  const written = new Map();

  function condenseOne(snapshot, text) {
    const output = [];
    const names = new Map();
    for (const block of text.replace(/\n$/, '').split(/\n\n(?=\S)/)) {
      const same = written.get(block);
      if (same) {
        const head = `@ as in ${same.snapshot}: `;
        output.push(output.at(-1)?.startsWith(head) ? `${output.pop()}, ${same.name}` : head + same.name);
        continue;
      }
      const lines = block.split('\n');
      const label = nameOf(lines);
      names.set(label, (names.get(label) ?? 0) + 1);
      const name = names.get(label) > 1 ? `${label}#${names.get(label)}` : label;
      const like = nearest([...written.values()], lines);
      output.push(...(like ? variant(name, like) : [`@ ${name}`, block]));
      written.set(block, { snapshot, name, lines });
    }
    return `${output.join('\n')}\n`;
  }

  return Object.fromEntries(
    Object.entries(snapshots).map(([snapshot, text]) => [snapshot, condenseOne(snapshot, text)]),
  );
}
