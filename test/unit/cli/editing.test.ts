// Finding, checking and adding many clusters to a fleet file, run as a user runs them.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import YAML from 'yaml';
import { QUICK_NODE } from '../support/quick-node';

const DIST = path.join(__dirname, '../../../dist');
const FLEET = {
  name: 'acme',
  hub: { cluster: 'control', account: '111111111111', region: 'eu-west-1', argocd: { version: '10.1.1' } },
};
const HUB = YAML.stringify(FLEET);
const arnOf = (name, region) => `arn:aws:eks:${region}:222222222222:cluster/${name}`;

let dir;
beforeEach(() => (dir = fs.mkdtempSync(path.join(os.tmpdir(), 'cli-'))));
afterEach(() => fs.rmSync(dir, { recursive: true }));

const at = (file) => path.join(dir, file);
const write = (content, file = 'fleet.yaml') => fs.writeFileSync(at(file), content);
const read = (file = 'fleet.yaml') => fs.readFileSync(at(file), 'utf8');
const spokes = () => YAML.parse(read()).spokes;
const run = (script, args, env = {}) =>
  new Promise((resolve) => {
    const options = { cwd: dir, env: { ...QUICK_NODE, HOME: dir, AWS_EC2_METADATA_DISABLED: 'true', ...env } };
    execFile(process.execPath, [path.join(DIST, script), ...args], options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
const cli = (...args) => run('src/cli/main.js', args);

describe('add-cluster', () => {
  test('takes many clusters, and tells two of one name apart', async () => {
    write(HUB);
    const clusters = [arnOf('Shop', 'us-east-1'), arnOf('Shop', 'eu-west-1'), 'pay'];
    const { status } = await cli('add-cluster', ...clusters, '--region', 'us-east-2', '--labels', 'a=1');
    expect([status, spokes()]).toEqual([
      0,
      {
        shop: { cluster: clusters[0], labels: { a: '1' } },
        'shop-eu-west-1': { cluster: clusters[1], labels: { a: '1' } },
        pay: { cluster: 'pay', region: 'us-east-2', labels: { a: '1' } },
      },
    ]);
  });

  test.each([
    [['a', 'b', '--id', 'c'], '--id is for one cluster'],
    [['a', 'b', '--labels', 'x'], '--labels: '],
    [['a', 'pay'], /spokes.pay\S*: .*is the same cluster/],
    [['a', 'not a name'], 'spokes.not-a-name.cluster: '],
    [['a', '--all'], 'name none'],
    [['--all'], '--all needs --account'],
    [['--all', '--account', 'prod'], '--account: '],
    [['a', '--annotations', 'k=1', '--annotations', 'k=2'], '"k" is given twice'],
    [['a', '--annotations', 'argocd-fleet/owner=x'], '--annotations: '],
  ])('%j adds none', async (args, message) => {
    write(`${HUB}spokes: { pay: {} }\n`);
    const { status, stderr } = await cli('add-cluster', ...args);
    expect(stderr).toMatch(message);
    expect([status, spokes(), fs.readdirSync(dir)]).toEqual([2, { pay: {} }, ['fleet.yaml']]);
  });

  test('an annotation keeps its commas, equals signs and line breaks', async () => {
    write(`${HUB}spokes: { pay: {} }\n`);
    const flags = ['zones=a,b, json={"a":1,"b":2}', 'query=x=1\\,y=2', 'lines=one\n\ntwo'];
    await cli('add-cluster', 'shop', ...flags.flatMap((flag) => ['--annotations', flag]));
    expect(spokes().shop.annotations).toEqual({
      zones: 'a,b',
      json: '{"a":1,"b":2}',
      query: 'x=1,y=2',
      lines: 'one\n\ntwo',
    });
  });

  test('commands that run at once lose nothing', async () => {
    write(HUB);
    const ids = ['a', 'b', 'c', 'd', 'e', 'f'];
    const runs = await Promise.all(ids.map((id) => cli('add-cluster', id)));
    expect(runs.map(({ stderr }) => stderr).join('')).toBe('');
    expect([Object.keys(spokes()).sort(), fs.readdirSync(dir)]).toEqual([ids, ['fleet.yaml']]);
  });

  test('takes over the lock of a command that was killed', async () => {
    write(HUB);
    fs.mkdirSync(at('fleet.yaml.lock'));
    fs.utimesSync(at('fleet.yaml.lock'), 0, 0);
    expect((await cli('add-cluster', 'a')).status).toBe(0);
  });

  test('JSON stays JSON, in its own layout', async () => {
    const json = (value) => `${JSON.stringify(value, null, 4)}\n`;
    write(json(FLEET), 'fleet.json');
    await cli('add-cluster', 'a', 'b');
    await cli('add-cluster', 'c');
    expect(read('fleet.json')).toBe(
      json({ ...FLEET, spokes: { a: { cluster: 'a' }, b: { cluster: 'b' }, c: { cluster: 'c' } } }),
    );
  });

  test("keeps PowerShell's UTF-16, and refuses bytes that it could not write back", async () => {
    write(Buffer.from(`\uFEFF${HUB}`, 'utf16le'));
    await cli('add-cluster', 'a');
    expect(fs.readFileSync(at('fleet.yaml'), 'utf16le')).toBe(`\uFEFF${HUB}spokes:\n  a:\n    cluster: a\n`);
    write(Buffer.from(`# café\n${HUB}`, 'latin1'));
    expect((await cli('add-cluster', 'a')).stderr).toContain('save it as UTF-8');
  });
});

describe('validate', () => {
  test('passes a good file, and writes nothing', async () => {
    write(HUB);
    expect(await cli('validate', '--strict')).toEqual({
      status: 0,
      stdout: 'fleet.yaml is valid. It makes 2 stacks.\n',
      stderr: '',
    });
    expect(fs.readdirSync(dir)).toEqual(['fleet.yaml']);
  });

  test('lists every problem of every file, at its line', async () => {
    write(`${HUB}spokes:\n  a: { acess: token }\n  B: {}\n`);
    write('name: [', 'other.yaml');
    const { status, stdout } = await cli('validate', 'fleet.yaml', 'other.yaml', '--json');
    const problems = JSON.parse(stdout).files.flatMap((file) =>
      file.problems.map((problem) => problem.split(':', 2).join(':')),
    );
    expect([status, problems]).toEqual([1, ['fleet.yaml:9', 'fleet.yaml:10', 'other.yaml:1']]);
  });

  test.each([
    ['a Markdown fence', `\`\`\`yaml\n# ours\n${HUB}`, 'remove the ``` lines'],
    ['a tab', HUB.replace('  cluster', '\tcluster'), 'indent with spaces'],
    ['a comment in JSON', `// ours\n${JSON.stringify(FLEET, null, 2)}`, 'comments start with #'],
  ])('%s is one problem, not one for each line after it', async (_, text, fix) => {
    write(text);
    expect((await cli('validate')).stdout.split('\n')).toEqual([
      expect.stringContaining(fix),
      'fleet.yaml has 1 problem.',
      '',
    ]);
  });

  test('finds what only the constructs check', async () => {
    write(YAML.stringify({ ...FLEET, hub: { ...FLEET.hub, argocd: { chart: './missing' } } }));
    expect(await cli('validate')).toMatchObject({ status: 1, stdout: expect.stringContaining('missing') });
  });

  test('a warning shows once, and fails only with --strict', async () => {
    write(`${HUB}spokes:\n  a: { namespaces: [web], clusterResources: true }\n`);
    const { status, stdout } = await cli('validate');
    expect([status, stdout.match(/^warning: fleet.yaml:9/gm)?.length]).toEqual([0, 1]);
    expect((await cli('validate', '--strict')).status).toBe(1);
  });

  test('a file that is not there is no verdict', async () =>
    expect((await cli('validate', 'none.yaml')).status).toBe(2));
});

test.each([
  [{}, 'fleet.json'],
  [{ FLEET: 'other.yaml' }, 'other.yaml'],
])('with %j, the app and every command read %s', async (env, file) => {
  write('nme: a', 'fleet.json');
  write('nme: a', 'other.yaml');
  const commands = [['add-cluster', 'a'], ['validate'], ['graph'], ['doctor'], ['recover', '*']];
  const runs = [run('stacks/main.js', [], env), ...commands.map((args) => run('src/cli/main.js', args, env))];
  for (const { stdout, stderr } of await Promise.all(runs)) expect(stdout + stderr).toContain(`${file}:1:1: nme`);
});
