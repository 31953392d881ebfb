// Reads condensed snapshots. A snapshot is a list of blocks, and each distinct block is written in one place only:
//
//   @ Role                                          A new block. Its text follows.
//   @ as in minimal/acme-hub: Role, Policy          These blocks of that snapshot, unchanged.
//   @ Role, like Role in minimal/acme-hub at 3 4 7  That block, with an edit at each of these lines:
//   ~ text                                          line 3 now reads so,
//   - text                                          line 4 is gone,
//   + text                                          and this comes before line 7,
//     text                                          as does this.
//
// The numbers stand apart from the edits, so that a new line in a shared block does not make those look changed.

function edited(original: string[], numbers: number[], edits: string[]) {
  const slots = [...original.map((line) => ({ added: [], kept: [line] })), { added: [], kept: [] }];
  let slot;
  for (const edit of edits) {
    const [sign, text] = [edit[0]?.trim(), edit.slice(2)];
    if (sign) slot = slots[numbers.shift() - 1];
    if (sign === '~') slot.kept = [text];
    else if (sign === '-') slot.kept = [];
    else slot.added.push(text);
  }
  return slots.flatMap(({ added, kept }) => [...added, ...kept]);
}

const entriesOf = (text: string) =>
  text
    .split(/^@ /m)
    .slice(1)
    .map((entry) => entry.slice(0, -1).split('\n'));

/** The full text of each snapshot. */
export function expand(condensed: Record<string, string>): Record<string, string> {
  const entries = new Map(Object.entries(condensed).map(([snapshot, text]) => [snapshot, entriesOf(text)]));

  function find(snapshot, name) {
    const entry = entries.get(snapshot)?.find(([head]) => head.split(',')[0] === name);
    if (!entry) throw new Error(`${snapshot} has no block ${name}; run the test with UPDATE_SNAPSHOTS=1`);
    return blocksOf(entry)[0];
  }

  function blocksOf([head, ...body]) {
    const same = /^as in (.+): (.+)$/.exec(head);
    if (same) return same[2].split(', ').map((name) => find(same[1], name));
    const like = /, like (\S+) in (.+) at ([\d ]+)$/.exec(head);
    return [like ? edited(find(like[2], like[1]), like[3].split(' ').map(Number), body) : body];
  }

  const textOf = (own) =>
    own
      .flatMap(blocksOf)
      .map((lines) => `${lines.join('\n')}\n`)
      .join('\n');
  return Object.fromEntries([...entries].map(([snapshot, own]) => [snapshot, textOf(own)]));
}
