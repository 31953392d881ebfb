// The project that `init` writes.
import { randomUUID } from 'node:crypto';
import type { FleetProps } from '../../fleet/schema/fleet';
import { SCHEMA_LINK, toYaml } from '../fleet-file';
import { packageInfo } from '../package-info';
import { constructsSource, type NewFleet } from './construct-files';
import { tarballPath } from './own-package';

export const FLEET_FILE = 'fleet.yaml';
export const CONSTRUCTS_FILE = 'fleet.ts';

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
const lines = (...texts: readonly string[]) => `${texts.join('\n')}\n`;

/** The cdktf command reports each run and looks for updates, and prints an error when it is offline. */
const OFFLINE_SYNTH = 'cross-env CHECKPOINT_DISABLE=1 DISABLE_VERSION_CHECK=true cdktf synth';
const TOOLS = ['@swc/core', '@swc/jest', '@types/node', 'cdktf-cli', 'cross-env', 'jest', 'tsx', 'typescript'];

function manifest(name: string): object {
  const { name: library, peerDependencies, devDependencies } = packageInfo();
  return {
    name,
    private: true,
    scripts: { synth: OFFLINE_SYNTH, test: 'jest', typecheck: 'tsc' },
    dependencies: {
      ...peerDependencies,
      // The library takes newer versions too, but CDK Terrain 0.24 takes only 10.6 and 10.7.
      constructs: devDependencies.constructs,
      [library]: `file:${tarballPath()}`,
    },
    devDependencies: {
      // Jest brings this with it, and its version can lag behind Jest's own.
      '@jest/globals': devDependencies.jest?.replace(/\..*/, '.0.0'),
      ...Object.fromEntries(TOOLS.map((tool) => [tool, devDependencies[tool]])),
    },
    jest: {
      transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
      modulePathIgnorePatterns: ['<rootDir>/cdktf.out'],
    },
  };
}

function fleetFile({ name, hub, argocd: given, isExample }: NewFleet): string {
  const argocd =
    'version' in given
      ? given
      : { managed: { identityCenter: { instanceArn: given.instanceArn }, admins: [{ group: given.adminGroup }] } };
  const props: FleetProps = { version: 2, name, hub: { ...hub, argocd } };
  return lines(
    SCHEMA_LINK,
    ...(isExample ? ['# The hub below is an example: put in the EKS cluster that is to run Argo CD.'] : []),
    toYaml(props),
    '# Add a cluster here, or with: npx --no-install argocd-fleet add-cluster',
    'spokes: {}',
  );
}

function snapshotTest(snapshots: string, ...imports: readonly string[]): string {
  return lines(
    '// Commit __snapshots__/, and each pull request shows how the Terraform changes.',
    '// To accept a change: npm test -- -u',
    "import { expect, test } from '@jest/globals';",
    ...imports,
    '',
    `test('the Terraform', () => expect(${snapshots}).toMatchSnapshot());`,
  );
}

const constructsApp = (fleet: NewFleet) => ({
  'main.ts': lines(
    "import { App } from 'cdktf';",
    "import { buildFleet } from './fleet';",
    '',
    'const app = new App();',
    'buildFleet(app);',
    'app.synth();',
  ),
  [CONSTRUCTS_FILE]: constructsSource(fleet),
  'fleet.test.ts': snapshotTest(
    'snapshotApp(buildFleet)',
    "import { snapshotApp } from 'cdktf-argocd-fleet/testing';",
    "import { buildFleet } from './fleet';",
  ),
});

const fleetFileApp = (fleet: NewFleet) => ({
  'main.ts': lines("import { synthFleetFile } from 'cdktf-argocd-fleet/stacks';", '', 'synthFleetFile();'),
  [FLEET_FILE]: fleetFile(fleet),
  'fleet.test.ts': snapshotTest('snapshotFleet()', "import { snapshotFleet } from 'cdktf-argocd-fleet/testing';"),
});

export function projectFiles(fleet: NewFleet, hasFleetFile: boolean): Record<string, string> {
  return {
    'package.json': json(manifest(fleet.name)),
    'cdktf.json': json({
      language: 'typescript',
      app: 'node --import tsx main.ts',
      projectId: randomUUID(),
      sendCrashReports: 'false',
    }),
    'tsconfig.json': json({
      compilerOptions: { target: 'es2022', module: 'nodenext', strict: true, skipLibCheck: true, noEmit: true },
      exclude: ['node_modules', 'cdktf.out'],
    }),
    ...(hasFleetFile ? fleetFileApp(fleet) : constructsApp(fleet)),
    '.gitignore': lines('node_modules/', 'cdktf.out/', '.state/', '*.tfstate*'),
  };
}
