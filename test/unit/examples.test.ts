// After a change that is meant: UPDATE_SNAPSHOTS=1 npm test -- examples
import { join } from 'node:path';
import { checkSnapshots, snapshotApp, snapshotFleet } from 'cdktf-argocd-fleet/testing';
import { root } from './support/docs';
import { examples } from './support/examples';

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

test.each(examples)('$name is as its snapshots say', ({ name, file }) => {
  const snapshots = (file.endsWith('.ts') ? snapshotProgram : snapshotFleet)(join(root, file));
  expect(Object.keys(snapshots)).not.toEqual([]);
  checkSnapshots(snapshots, join(__dirname, 'example-snapshots', name));
});
