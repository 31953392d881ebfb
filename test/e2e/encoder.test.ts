import { App, Fn, Lazy, LocalBackend, TerraformOutput, TerraformStack, TerraformVariable, Token } from 'cdktf';
import fc from 'fast-check';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { encode, text } from '../../src/terraform/encode';
import { startRig } from '../rig';

const SEED = 20261225;
const VALUE_OF_TOKEN = 'a "quoted" \\ ${value}\n';
const TOKEN = Symbol('token');

const awkward = [
  ...['"', '\\', '\\n', '\\"', '\n', '\r\n', '\t', '\b', '\f', '\0', "'", ' ', '.', '//', '#', '<<EOT', '<no value>'],
  ...['$', '$$', '${', '$${', '${HOME}', '%', '%{', '%%{', '%{x}', '%{ if true }', '{', '}', '{{ name }}', '~}'],
  ...['\\u0024', 'a.b/c', 'for', 'null', '1e5', '-1.5e+10', 'grüße', '日本語', '🚀', '\u2028', '\u00a0'],
];
/** A string as a list of pieces, some of which stand for the token. */
const pieces = fc.array(
  fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...awkward) }, fc.string(), fc.constant(TOKEN)),
  { maxLength: 6 },
);
const { document } = fc.letrec((tie) => ({
  document: fc.oneof(
    { maxDepth: 3 },
    pieces.map((string) => ({ string })),
    fc.oneof(fc.constant(null), fc.boolean(), fc.integer(), fc.constantFrom(0.5, -1e21)).map((scalar) => ({ scalar })),
    fc.array(tie('document'), { maxLength: 3 }).map((list) => ({ list })),
    fc.array(fc.tuple(pieces, tie('document')), { maxLength: 3 }).map((map) => ({ map })),
  ),
}));

const spell = (string, token) => string.map((piece) => (piece === TOKEN ? token : piece)).join('');

function build(shape, token) {
  if (shape.string) return spell(shape.string, token);
  if (shape.list) return shape.list.map((item) => build(item, token));
  if (shape.map)
    return Object.fromEntries(
      shape.map.map(([key, item], index) => [`${index}${spell(key, token)}`, build(item, token)]),
    );
  return shape.scalar;
}

let rig;
beforeAll(async () => {
  rig = await startRig({ aws: false });
});
afterAll(() => rig?.stop());

/** What real Terraform makes of the values that `outputs` returns. */
async function evaluate(binary, outputs) {
  const outdir = join(rig.dir, binary);
  rmSync(outdir, { recursive: true, force: true });
  mkdirSync(outdir);
  const app = new App({ outdir });
  const stack = new TerraformStack(app, 'text');
  new LocalBackend(stack, { path: 'state.json' });
  const token = new TerraformVariable(stack, 'token', { type: 'string' }).stringValue;
  for (const [name, value] of Object.entries(outputs(token))) new TerraformOutput(stack, name, { value });
  app.synth();

  const cwd = join(outdir, 'stacks/text');
  for (const args of [['init'], ['apply', '-auto-approve']]) {
    expect(await rig.run(binary, args, { cwd, env: { TF_VAR_token: VALUE_OF_TOKEN } })).toMatchObject({ code: 0 });
  }
  const state = JSON.parse(readFileSync(join(cwd, 'state.json'), 'utf8'));
  return Object.fromEntries(Object.entries(state.outputs).map(([name, { value }]) => [name, value]));
}

describe.each(['terraform', 'tofu'])('after %s has evaluated them', (binary) => {
  test('random documents and strings are unchanged, also next to a token', async () => {
    const documents = fc.sample(document, { seed: SEED, numRuns: 500 });
    const strings = fc.sample(pieces, { seed: SEED, numRuns: 500 });
    expect(strings.filter((string) => string.includes(TOKEN) && string.length > 1).length).toBeGreaterThan(50);

    const result = await evaluate(binary, (token) => ({
      documents: documents.map((shape) => encode(build(shape, token))),
      strings: strings.map((string) => text(spell(string, token))),
    }));
    expect(result.documents.map((json) => JSON.parse(json))).toEqual(
      documents.map((shape) => build(shape, VALUE_OF_TOKEN)),
    );
    expect(result.strings).toEqual(strings.map((string) => spell(string, VALUE_OF_TOKEN)));
  });

  test('tokens of every type keep their type, and a document can stand inside a function', async () => {
    const result = await evaluate(binary, (token) => {
      const length = Fn.lengthOf(token);
      const list = Fn.split(' ', token);
      const lazy = Lazy.stringValue({ produce: () => `"${token}"` });
      const map = Token.asStringMap(Fn.zipmap(['key'], [token]));
      return {
        document: encode({ length, inText: `n=${length}`, list, map, lazy, absent: undefined }),
        nested: Fn.upper(encode({ quote: '"x"' })),
      };
    });
    expect(JSON.parse(result.document)).toEqual({
      length: VALUE_OF_TOKEN.length,
      inText: `n=${VALUE_OF_TOKEN.length}`,
      list: VALUE_OF_TOKEN.split(' '),
      map: { key: VALUE_OF_TOKEN },
      lazy: `"${VALUE_OF_TOKEN}"`,
    });
    expect(result.nested).toBe('{"QUOTE":"\\"X\\""}');
  });
});
