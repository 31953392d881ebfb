// What a project needs to run on CDKTF and on CDK Terrain. test/e2e/cdk-terrain.test.ts installs and deploys the real one.
import { subset } from 'semver';
import { projectFiles } from '../../src/cli/init/files';
import { TERRAIN_PEERS } from './support/cdk-terrain';

const FLEET = {
  name: 'acme',
  hub: { cluster: 'control', account: '111111111111', region: 'eu-west-1' },
  argocd: { version: '10.1.1' },
  isExample: false,
};

const ownPeers = jest.requireActual('../../package.json').peerDependencies;
const peersByPackage = {
  cdktn: TERRAIN_PEERS,
  'cdktf-argocd-fleet': ownPeers,
  ...Object.fromEntries(
    Object.keys(ownPeers).map((name) => [name, jest.requireActual(`${name}/package.json`).peerDependencies]),
  ),
};

test.each([false, true])('every version that init allows suits every peer; fleet file: %s', (hasFleetFile) => {
  const { dependencies } = JSON.parse(projectFiles(FLEET, hasFleetFile)['package.json']);
  const conflicts = Object.entries(peersByPackage).flatMap(([name, peers]) =>
    Object.entries(peers ?? {})
      .filter(([peer, range]) => !subset(dependencies[peer], range))
      .map(([peer, range]) => `${name} needs ${peer} ${range}, and init allows ${dependencies[peer]}`),
  );
  expect(conflicts).toEqual([]);
});

test.each(['cdktf', 'cdktn'])("with %s under CDKTF's name, doctor advises that command", (name) => {
  jest.isolateModules(() => {
    jest.doMock('cdktf/package.json', () => ({ name }));
    const { deploy } = jest.requireActual('../../src/cli/doctor/fleet-advice');
    expect(deploy(['acme-hub'])).toBe(`npx --no-install ${name} deploy acme-hub --ignore-missing-stack-dependencies`);
  });
});
