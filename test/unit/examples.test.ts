// After a change that is meant: UPDATE_SNAPSHOTS=1 npm test -- examples
// The files hold each distinct block once. support/condensed/expand.ts says how to read them.
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { checkSnapshots, snapshotApp, snapshotFleet } from 'cdktf-argocd-fleet/testing';
import { diff } from 'jest-diff';
import { condense } from './support/condensed/condense';
import { expand } from './support/condensed/expand';
import { root } from './support/docs';
import { examples } from './support/examples';

const FOLDER = join(__dirname, 'example-snapshots');
const MAX_LINES = 10_000;
/** Later examples refer to earlier ones. So the plainest comes first, and the one that changes most comes last. */
const RANKS = { minimal: -1, platform: 1 };

/** An example in code makes an app and synthesizes it. Here it is handed the snapshot's app. */
function snapshotProgram(file) {
  return snapshotApp((app) => {
    app.synth = () => {};
    globalThis.exampleApp = app;
    jest.doMock('cdktf', () => ({
      ...jest.requireActual('cdktf'),
      App: function App() {
        return globalThis.exampleApp;
      },
    }));
    jest.requireActual(file);
  });
}

const taken = new Map();

/** An example's snapshots, by their paths in the folder. */
function snapshotsOf({ name, file }) {
  if (!taken.has(name)) taken.set(name, (file.endsWith('.ts') ? snapshotProgram : snapshotFleet)(join(root, file)));
  return Object.fromEntries(Object.entries(taken.get(name)).map(([key, text]) => [`${name}/${key}`, text]));
}

function rewriteFiles() {
  const ordered = examples.toSorted((a, b) => (RANKS[a.name] ?? 0) - (RANKS[b.name] ?? 0));
  checkSnapshots(condense(Object.assign({}, ...ordered.map(snapshotsOf))), FOLDER, { update: true });
}

function readFiles() {
  const files = readdirSync(FOLDER, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.snapshot'));
  return Object.fromEntries(
    files.map((file) => [
      file.replace(/\.snapshot$/, '').replaceAll(sep, '/'),
      // Git on Windows may have changed the line endings.
      readFileSync(join(FOLDER, file), 'utf8').replaceAll('\r\n', '\n'),
    ]),
  );
}

const exampleOf = (path) => path.split('/')[0];

let stored;
beforeAll(() => {
  if (['1', 'true'].includes(process.env.UPDATE_SNAPSHOTS)) rewriteFiles();
  stored = expand(readFiles());
}, 300_000);

test.each(examples)('$name is as its snapshots say', (example) => {
  const current = snapshotsOf(example);
  expect(Object.keys(current)).not.toEqual([]);
  const paths = new Set([
    ...Object.keys(current),
    ...Object.keys(stored).filter((path) => exampleOf(path) === example.name),
  ]);
  const differences = [...paths]
    .filter((path) => stored[path] !== current[path])
    .map((path) =>
      diff(stored[path] ?? '', current[path] ?? '', { aAnnotation: path, bAnnotation: 'now', expand: false }),
    );
  if (differences.length > 0)
    throw new Error([...differences, 'If that is what you meant, run the test with UPDATE_SNAPSHOTS=1.'].join('\n\n'));
});

test('no snapshot has outlived its example', () => {
  expect(new Set(Object.keys(stored).map(exampleOf))).toEqual(new Set(examples.map(({ name }) => name)));
});

test(`the files have at most ${MAX_LINES} lines`, () => {
  expect(Object.values(readFiles()).join('').match(/\n/g).length).toBeLessThanOrEqual(MAX_LINES);
});
