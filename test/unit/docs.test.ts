import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { snapshotFleet } from 'cdktf-argocd-fleet/testing';
import { transformSync } from 'esbuild';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { sourceFiles } from '../../scripts/layout';
import { isDocument, mergeDocuments } from '../../src/base/documents';
import { checkFleetText } from './support/fleet';
import { FleetError } from '../../src/base/problems';
import { createProgram } from '../../src/cli/program';
import { fleetJsonSchema, fleetSchema } from '../../src/fleet/schema/fleet';
import { pages, proseOf, root, samples, textOf } from './support/docs';
import { QUICK_NODE } from './support/quick-node';

/** What a sample without a name is merged over. */
const SMALLEST = {
  name: 'acme',
  hub: { cluster: 'control', account: '111111111111', region: 'eu-west-1', argocd: { version: '10.1.1' } },
  spokes: { shop: { account: '222222222222' } },
};

const folder = mkdtempSync(join(tmpdir(), 'docs-'));
afterAll(() => rmSync(folder, { recursive: true }));

const node = (args, cwd) =>
  promisify(execFile)(process.execPath, args, { cwd, env: { ...QUICK_NODE, PATH: process.env.PATH } }).then(
    () => '',
    ({ stdout, stderr }) => `failed: ${stdout}${stderr}`,
  );

describe('TypeScript samples', () => {
  const stackIn = (id, account) => `(() => {
    const scope = new sampleCdktf.TerraformStack(app, '${id}');
    new sampleAws.AwsProvider(scope, 'SampleAws', { region: 'eu-west-1', allowedAccountIds: ['${account}'] });
    return scope;
  })()`;

  /** What a sample may use without declaring it, as the README says. Each comes after those that it uses. */
  const GIVEN = {
    app: 'new sampleCdktf.App()',
    stack: stackIn('sample', '111111111111'),
    apps: stackIn('apps', '111111111111'),
    prod: stackIn('prod', '222222222222'),
    hub: `new sampleFleet.ArgoCdHub(stack, 'Hub', {
      fleetName: 'acme',
      cluster: sampleFleet.EksClusterRef.lookup(stack, 'Control', { name: 'control' }),
      installation: sampleFleet.ArgoCdInstallation.helm({ version: '10.1.1' }),
      registry: apps,
    })`,
    shop: `hub.addEksSpoke('shop', {
      cluster: sampleFleet.EksClusterRef.lookup(prod, 'Shop', { name: 'shop' }),
      labels: { environment: 'prod' },
    })`,
  };

  /** Declares what a sample uses of `GIVEN`, and synthesizes at the end. */
  function complete(sample) {
    let code = sample;
    for (const [name, value] of Object.entries(GIVEN).reverse()) {
      const bare = code.replace(/'[^'\n]*'|\/\/.*/g, '');
      const uses = new RegExp(`(?<![.\\w])${name}\\b(?!:)`).test(bare);
      const declares = new RegExp(`(const|let) ${name}\\b|\\(${name}(: \\w+\\)|\\) =>)`).test(bare);
      if (uses && !declares) code = `const ${name} = ${value};\n${code}`;
    }
    return [
      "import * as sampleCdktf from 'cdktf';",
      "import * as sampleAws from '@cdktf/provider-aws/lib/provider';",
      "import * as sampleFleet from 'cdktf-argocd-fleet';",
      code,
      /const app\b/.test(code) && !code.includes('app.synth()') ? 'app.synth();' : '',
    ].join('\n');
  }

  const programs = samples('ts').map(({ where, code }) => ({
    where,
    code: complete(code),
    dir: join(folder, where.replace(/\W/g, '-')),
  }));

  beforeAll(() => {
    symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'), 'junction');
    for (const { code, dir } of programs) {
      mkdirSync(join(dir, 'node_modules'), { recursive: true });
      symlinkSync(root, join(dir, 'node_modules/cdktf-argocd-fleet'), 'junction');
      writeFileSync(join(dir, 'main.ts'), code);
      writeFileSync(join(dir, 'main.js'), transformSync(code, { loader: 'ts', format: 'cjs' }).code);
      writeFileSync(join(dir, 'fleet.yaml'), stringify(SMALLEST));
      writeFileSync(join(dir, 'cdktf.json'), '{}');
    }
  });

  test('compile', async () => {
    const files = programs.map(({ dir }) => join(dir, 'main.ts'));
    expect(await node([require.resolve('./support/type-errors'), ...files], folder)).toBe('');
  }, 300_000);

  test.each(programs)('$where runs', async ({ dir }) => expect(await node(['main.js'], dir)).toBe(''));
});

describe('YAML samples', () => {
  const isFleet = (data) =>
    isDocument(data) &&
    !('apiVersion' in data || 'jobs' in data) &&
    Object.keys(data).some((key) => key in fleetSchema.shape);

  function synthesize(code) {
    const data = parse(code, { merge: true });
    const text = 'name' in data ? code : stringify(mergeDocuments(SMALLEST, data));
    return snapshotFleet(checkFleetText(text, 'fleet.yaml').props);
  }

  test.each(samples('yaml'))('$where is what it claims to be', ({ code, tag }) => {
    if (tag === 'invalid') return expect(() => synthesize(code)).toThrow(FleetError);
    const documents = parseAllDocuments(code, { merge: true });
    expect(documents.flatMap(({ errors }) => errors)).toEqual([]);
    if (isFleet(documents[0].toJS())) expect(synthesize(code)).not.toEqual({});
  });
});

describe('commands', () => {
  const commands = [...samples('sh'), ...samples('console')].flatMap(({ where, code }) =>
    [...code.matchAll(/\bargocd-fleet ((?:"[^"]*"|[^#)"\n])+)/g)].map(([, line]) => ({ where, line: line.trim() })),
  );

  /** Only the parser runs. */
  function disarm(command) {
    if (command.commands.length === 0) command.action(() => undefined);
    command.commands.forEach(disarm);
    return command;
  }

  test.each(commands)('$where: the program accepts $line', ({ line }) => {
    const expanded = line.replace('$(git rev-parse HEAD)', '4f2a91c');
    const words = expanded.match(/"[^"]*"|\S+/g).map((word) => word.replace(/["']/g, ''));
    expect(() => disarm(createProgram()).parse(words, { from: 'user' })).not.toThrow();
  });
});

test.each(pages)('the links of %s lead somewhere', (page) => {
  const anchorsOf = (target) =>
    [...proseOf(target).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\d _-]/gu, '')
        .replaceAll(' ', '-'),
    );
  const prose = proseOf(page).replace(/`[^`\n]*`/g, '');
  const broken = [...prose.matchAll(/\]\((?![a-z]+:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(root, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('every key of the fleet file has a description that says more than its default', () => {
  const keysIn = (schema, path) =>
    Object.entries(schema ?? {}).flatMap(([name, child]) => {
      if (typeof child !== 'object') return [];
      const below = keysIn(child, [...path, name]);
      return path.at(-1) === 'properties' ? [{ key: [...path, name].join('.'), ...child }, ...below] : below;
    });
  const keys = keysIn(fleetJsonSchema(), []);
  expect(keys.length).toBeGreaterThan(400);
  const unexplained = keys.filter(({ description = '' }) => /^($|Default:|Required)/.test(description));
  expect(unexplained.map(({ key }) => key)).toEqual([]);
});

test('the README leads to every page', () => {
  const unlisted = pages.filter((page) => page.startsWith('docs') && !proseOf('README.md').includes(`(${page})`));
  expect(unlisted).toEqual([]);
});

test('the README and the guides have at most 25,000 words', () => {
  const manual = pages.filter((page) => page === 'README.md' || dirname(page) === 'docs');
  expect(manual).toContain(join('docs', 'tutorial.md'));
  // Words are counted as `wc -w` counts them, code and tables included.
  const words = manual.flatMap((page) => textOf(page).match(/\S+/g));
  expect(words.length).toBeLessThanOrEqual(25_000);
});

test('every page that the code or an example names exists', () => {
  const files = sourceFiles(['src', 'stacks', 'examples']);
  const named = files.flatMap((file) => readFileSync(file, 'utf8').match(/\bdocs\/[\w/-]+\.md/g) ?? []);
  expect(named).toContain('docs/managed-hub.md');
  expect(named.filter((page) => !existsSync(join(root, page)))).toEqual([]);
});
