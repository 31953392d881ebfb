// The format of example-snapshots/ loses nothing, and keeps a small change small.
import fc from 'fast-check';
import { condense } from './support/condensed/condense';
import { expand } from './support/condensed/expand';

const role = (name, ...more) =>
  ['resource "aws_iam_role" "Role_0A1B2C3D" {', `  name = "${name}"`, '  path = "/"', ...more, '}'].join('\n');
const stack = (...blocks) => `${blocks.join('\n\n')}\n`;
const PROVIDER = 'provider "aws" {\n  region = "eu-west-1"\n}';

test('any snapshots come back as they were', () => {
  // So few lines make blocks that are equal, alike, reordered and of one name.
  const line = fc.constantFrom('a {', 'b {', '}', '', '  x = 1', '  x = 2', '  y = 1', '  - z', '~ z', '# c', ' ');
  const text = fc.array(line, { maxLength: 40, size: 'max' }).map((lines) => `${lines.join('\n')}\n`);
  fc.assert(
    fc.property(fc.array(text, { maxLength: 6 }), (texts) => {
      const snapshots = Object.fromEntries(texts.map((each, index) => [`example/${index}`, each]));
      expect(expand(condense(snapshots))).toEqual(snapshots);
    }),
    { numRuns: 500 },
  );
});

test('a later snapshot names the blocks that it shares, and shows each line that differs', () => {
  const first = stack(PROVIDER, role('hub', '  tags = {}', '  permissions_boundary = "b"'));
  const second = stack(PROVIDER, role('shop', '  description = "d"', '  tags = {}'));
  expect(condense({ first, second }).second.split('\n')).toEqual([
    '@ as in first: provider.aws',
    '@ Role, like Role in first at 2 4 5',
    '~   name = "shop"',
    '+   description = "d"',
    '-   permissions_boundary = "b"',
    '',
  ]);
});

test('a change that all snapshots share shows in the first alone', () => {
  const later = (...more) =>
    condense({ first: stack(PROVIDER, role('hub', ...more)), second: stack(role('shop', ...more)) }).second;
  expect(later('  tags = {}')).toBe(later());
});
