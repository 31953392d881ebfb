// The commands that need no cluster, run as a user runs them.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import YAML from 'yaml';
import { version } from '../../../package.json';
import { QUICK_NODE } from '../support/quick-node';

const ROOT = path.join(__dirname, '../../..');
const CLI = path.join(ROOT, 'dist/src/cli/main.js');
const INSTANCE = 'arn:aws:sso:::instance/ssoins-0123456789abcdef';
const SHOP = 'arn:aws:eks:us-east-1:012345678901:cluster/Shop_Prod';
const HUB =
  'name: acme\nhub: { cluster: control, account: "111111111111", region: eu-west-1, argocd: { version: 10.1.1 } }\n';

let dir;
beforeEach(() => (dir = fs.mkdtempSync(path.join(os.tmpdir(), 'cli-'))));
afterEach(() => fs.rmSync(dir, { recursive: true }));

const at = (file) => path.join(dir, file);
const read = (file = 'fleet.yaml') => fs.readFileSync(at(file), 'utf8');
const write = (text, file = 'fleet.yaml') => {
  fs.mkdirSync(path.dirname(at(file)), { recursive: true });
  fs.writeFileSync(at(file), text);
};
const node = (...args) =>
  spawnSync(process.execPath, args, {
    cwd: dir,
    encoding: 'utf8',
    env: { ...QUICK_NODE, HOME: dir, PATH: process.env.PATH, AWS_EC2_METADATA_DISABLED: 'true' },
  });
const cli = (...args) => node(CLI, ...args);

describe('the program', () => {
  test('tells its version, and each command has examples', () => {
    expect(cli('--version')).toMatchObject({ status: 0, stdout: `${version}\n` });
    for (const command of ['init', 'add-cluster', 'validate', 'adopt', 'doctor', 'graph', 'recover']) {
      expect(cli(command, '--help')).toMatchObject({
        status: 0,
        stdout: expect.stringContaining(`Examples:\n  argocd-fleet ${command}`),
      });
    }
  });

  test('the help gives the exit codes, and has notes for a subcommand too', () => {
    expect(cli('doctor', '--help').stdout).toContain('Exit codes: 0 nothing is broken');
    expect(cli('pipeline', 'terragrunt', '--help').stdout).toContain('\n  - to deploy: --since');
  });

  test.each([
    [['doktor'], 'Did you mean doctor?'],
    [['doctor', '--timeout', '0'], 'give 1 to 9999'],
    [['doctor', '--assume-role', 'arn:aws:sts::111111111111:assumed-role/a/b'], 'is an STS session'],
    [['doctor'], 'there is no kubeconfig at'],
    [['doctor', '--kubeconfig', 'broken'], 'cannot read the kubeconfig broken (not a valid kubeconfig)'],
    [['doctor', '--kubeconfig', 'contexts', '--context', 'contrl'], 'did you mean "control"?'],
    [['doctor', '--fleet', 'missing.yaml'], 'there is no such file'],
    [['adopt', '--output', 'broken'], 'overwrites nothing'],
    [['graph'], 'there is no fleet.yaml'],
    [['init', 'broken/below'], 'ENOTDIR'],
  ])('%j exits with 2 and no stack trace', (args, message) => {
    write('users: [{ token: sesame', 'broken');
    write('contexts: [{ name: control, context: { cluster: c } }]', 'contexts');
    const { status, stdout, stderr } = cli(...args);
    expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
    expect(stderr).not.toMatch(/^\s+at |sesame/m);
  });

  test('a command loads only what it uses', () => {
    write(HUB);
    write("process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')));", 'spy.js');
    const { status, stderr } = node('--require', './spy.js', CLI, 'graph');
    expect({ status, stderr }).toEqual({ status: 0, stderr: expect.stringContaining('node_modules/commander/') });
    expect(stderr).not.toMatch(/node_modules\/(@aws-sdk|@inquirer)\//);
    // So does the synth that it runs.
    const synth = node('--require', './spy.js', path.join(ROOT, 'dist/stacks/main.js'));
    expect(synth).toMatchObject({ status: 0, stderr: expect.stringContaining('provider-aws/lib/iam-role/') });
    expect(synth.stderr).not.toMatch(/\/(cron-job-v1|sqs-queue|tanzu\/render|hub\/managed)\//);
  });
});

describe('init', () => {
  /** Stands in for `npm install`. */
  function install() {
    fs.mkdirSync(at('node_modules'));
    fs.symlinkSync(ROOT, at('node_modules/cdktf-argocd-fleet'), 'junction');
    for (const name of ['@cdktf', 'cdktf', 'tsx'])
      fs.symlinkSync(path.join(ROOT, 'node_modules', name), at(`node_modules/${name}`), 'junction');
  }
  function synthesize() {
    expect(node('--import', 'tsx', 'main.ts')).toMatchObject({ status: 0, stderr: '' });
    const configOf = (name) => [name, JSON.parse(read(`cdktf.out/stacks/${name}/cdk.tf.json`))];
    return Object.fromEntries(fs.readdirSync(at('cdktf.out/stacks')).map(configOf));
  }

  test('writes constructs, whose stacks are tied to an account and keep their states outside cdktf.out', () => {
    const { stdout } = cli('init', '--name', 'acme', '--hub', SHOP, '--chart-version', '10.2.0');
    expect(stdout).toContain('Next:\n  npm install\n  # add a spoke in fleet.ts\n  npm test\n');
    expect(fs.existsSync(at('fleet.yaml'))).toBe(false);
    install();
    const stacks = synthesize();
    expect(Object.keys(stacks)).toEqual(['acme-hub', 'acme-registry']);
    for (const name of Object.keys(stacks)) {
      const { provider, terraform } = stacks[name];
      expect(provider.aws[0]).toMatchObject({ region: 'us-east-1', allowed_account_ids: ['012345678901'] });
      expect(path.resolve(at(`cdktf.out/stacks/${name}`), terraform.backend.local.path)).toBe(
        at(`.state/${name}.tfstate`),
      );
    }
    expect(Object.values(stacks['acme-hub'].resource.helm_release)).toMatchObject([{ version: '10.2.0' }]);
    expect(cli('graph').stdout).toContain('Argo CD on Shop');
  });

  test("in constructs for a hub that EKS runs, a group's name stays text", () => {
    const group = `SRE's "a" \\ \`b\` */`;
    expect(
      cli('init', '--name', 'acme', '--hub', SHOP, '--identity-center', INSTANCE, '--admin-group', group).status,
    ).toBe(0);
    install();
    const { resource, data, output } = synthesize()['acme-hub'];
    expect(resource).toHaveProperty('aws_eks_capability');
    expect(output).toHaveProperty('argocd_url');
    const [{ alternate_identifier: lookUp }] = Object.values(data.aws_identitystore_group);
    expect(lookUp.unique_attribute.attribute_value).toContain(JSON.stringify(group));
  });

  test('in a project of constructs, the commands for a fleet file say what to do instead', () => {
    expect(cli('init').stdout).toContain('# put your own hub in fleet.ts');
    for (const args of [['add-cluster', SHOP], ['validate']]) {
      const stderr = expect.stringMatching(/^error: .*hub\.addEksSpoke.*npm run synth\n$/);
      expect(cli(...args)).toMatchObject({ status: 2, stderr });
    }
  });

  test('starts a hub that EKS runs, given an Identity Center and a group', () => {
    const flags = ['--fleet-file', '--hub', SHOP, '--identity-center', INSTANCE];
    expect(cli('init', ...flags).stderr).toContain('--admin-group is required');
    expect(cli('init', ...flags, '--admin-group', 'sre', '--chart-version', '10.1.1').stderr).toContain(
      'does not apply',
    );
    expect(cli('init', ...flags, '--admin-group', 'Site: "SRE"').status).toBe(0);
    expect(cli('graph').stdout).toMatch(/EKS capability[^]*admin/);
  });

  test('writes a valid fleet file, named after its folder', () => {
    expect(cli('init', 'My Fleet', '--fleet-file', '--hub', SHOP).stdout).toMatch(/cd 'My Fleet'[^]*add-cluster/);
    expect(YAML.parse(read('My Fleet/fleet.yaml'))).toMatchObject({
      version: 2,
      name: 'my-fleet',
      hub: { account: '012345678901' },
    });
    expect(cli('graph', '-f', 'My Fleet/fleet.yaml').status).toBe(0);
  });

  test('writes nothing when a file is in the way, or a flag is bad', () => {
    write('mine', 'main.ts');
    expect(cli('init')).toMatchObject({ status: 2, stderr: expect.stringContaining('already has main.ts') });
    expect(cli('init', 'new', '--name', 'No', '--chart-version', 'latest').stderr).toMatch(
      /--name: .*\n.*--chart-version: /,
    );
    expect([fs.readdirSync(dir), read('main.ts')]).toEqual([['main.ts'], 'mine']);
  });

  test.each(['fleet.yaml', 'fleet.yml'])('keeps a %s, as adopt writes one, and builds the project on it', (file) => {
    write(HUB, file);
    expect(cli('init')).toMatchObject({ status: 0, stdout: expect.stringContaining(`Kept your ${file}`) });
    expect([read(file), read('main.ts')]).toEqual([HUB, expect.stringContaining('synthFleetFile()')]);
    expect(fs.readdirSync(dir).filter((name) => name.startsWith('fleet'))).toEqual(['fleet.test.ts', file]);
  });
});

describe('add-cluster', () => {
  test("an EKS cluster's ARN is enough", () => {
    write(HUB);
    expect(cli('add-cluster', SHOP)).toMatchObject({ status: 0, stdout: expect.stringContaining('no deployRole') });
    expect(read()).toBe(`${HUB}spokes:\n  shop-prod:\n    cluster: ${SHOP}\n`);
  });

  test('text stays text, and a path starts at the file', () => {
    write(HUB, 'stacks/fleet.yaml');
    const flags = [
      '--server',
      'https://edge.example.com',
      '--context',
      'no',
      '--kubeconfig',
      'kube/edge',
      '--id',
      '007',
    ];
    expect(cli('add-cluster', ...flags, '--labels', 'a=1.10,b=on', '--labels', 'c=').status).toBe(0);
    expect(YAML.parse(read('stacks/fleet.yaml'), { version: '1.1' }).spokes['007']).toMatchObject({
      kubeconfig: { path: '../kube/edge', context: 'no' },
      labels: { a: '1.10', b: 'on', c: '' },
    });
  });

  test("a Tanzu cluster takes its site's settings", () => {
    const cluster = { version: 'v1.33.3+vmware.1-fips', class: 'builtin-generic-v3.4.0', storageClass: 'vsan' };
    const dc1 = {
      supervisor: { namespace: 'ns-1', kubeconfig: { path: 'config' } },
      git: { url: 'https://git.example.com/a.git', directory: 'gitops' },
      registration: { externalSecrets: true },
      defaults: { vmClass: 'small' },
      clusters: { 'tkc-1': cluster },
    };
    write(YAML.stringify({ name: 'acme', tanzu: { dc1 } }));
    expect(cli('add-cluster', '--type', 'tanzu', '--id', 'tkc-2', '--workers', '4')).toMatchObject({
      status: 0,
      stderr: '',
    });
    expect(YAML.parse(read()).tanzu.dc1.clusters['tkc-2']).toEqual({
      ...cluster,
      nodePools: { general: { replicas: 4 } },
    });
    expect(cli('add-cluster', SHOP).stderr).toContain('has no hub');
  });

  test.each([
    [[], '--type is required'],
    [['--type', 'token'], /--server is required.*\n.*--context is required/],
    [['pay'], 'already has a spoke "pay"'],
    [['pay', '--id', 'again'], 'is the same cluster'],
    [['arn:aws:eks:eu-west-1:111111111111:cluster/control'], 'the hub'],
    [['shop', '--id', 'in-cluster'], "the hub's own name"],
    [['shop', '--id', 'Shop', '--account', '12'], /--account: .*\n.*--id: /],
    [['shop', '--access', 'awsauth'], 'did you mean "aws-auth"?'],
    [['shop', '--labels', 'prod'], 'write key=value'],
    [['shop', '--namespaces', ''], '--namespaces: '],
    [[SHOP, '--workers', '2'], '--workers does not apply here'],
  ])('%j is refused, and the file stays as it is', (args, message) => {
    write(`${HUB}spokes: { pay: {} }\n`);
    const { status, stderr } = cli('add-cluster', ...args);
    expect(stderr).toMatch(message);
    expect([status, read(), fs.readdirSync(dir)]).toEqual([2, `${HUB}spokes: { pay: {} }\n`, ['fleet.yaml']]);
  });

  test('keeps a link, the mode and a byte order mark', () => {
    write(`\uFEFF${HUB}`, 'real.yaml');
    fs.chmodSync(at('real.yaml'), 0o640);
    fs.symlinkSync('real.yaml', at('fleet.yaml'));
    expect(cli('add-cluster', 'shop').status).toBe(0);
    expect(read('real.yaml')).toBe(`\uFEFF${HUB}spokes:\n  shop:\n    cluster: shop\n`);
    expect([fs.lstatSync(at('fleet.yaml')).isSymbolicLink(), fs.statSync(at('real.yaml')).mode & 0o777]).toEqual([
      true,
      0o640,
    ]);
  });
});

describe('graph', () => {
  const spokes = {
    shop: {
      account: 'prod',
      namespaces: ['cart'],
      principals: { sre: { arn: 'arn:aws:iam::333333333333:role/sre', policy: 'view' } },
    },
    end: { role: 'hub', state: 'unregistered' },
    gone: { state: 'retired' },
    gke: { access: 'exec', server: 'https://gke.example.com', exec: { command: 'a"]|`<b>' } },
  };
  /** Each edge, with the first line of its ends' labels. */
  function edgesOf(text) {
    const labels = Object.fromEntries([...text.matchAll(/(\w+)\(?\["([^"<]*)/g)].map(([, id, label]) => [id, label]));
    return [...text.matchAll(/(\w+) (-\.?->)\|"([^"]*)"\| (\w+)$/gm)].map(
      ([, from, arrow, label, to]) => `${labels[from]} ${arrow} ${labels[to]}: ${label}`,
    );
  }
  beforeEach(() => write(HUB + YAML.stringify({ accounts: { prod: { id: '222222222222' } }, spokes })));

  test('shows who can reach what', () => {
    const { stdout } = cli('graph');
    expect(edgesOf(stdout)).toEqual([
      'Argo CD on control --> argocd-acme.hub: Pod Identity',
      'argocd-acme.hub -.-> end (unregistered): access entry: whole cluster',
      'Argo CD on control --> gke: exec: a#34;#93;#124;#96;#60;b#62;',
      'argocd-acme.hub --> argocd-acme.spoke.shop: AssumeRole',
      'argocd-acme.spoke.shop --> shop: access entry: cart',
      'sre --> shop: view: whole cluster',
      'prod (222222222222) -.-> argocd-acme.registrar: writes its own records',
    ]);
    expect(stdout).toMatch(
      /\["prod \(222222222222\)"\]\n +spoke_shop.*\n +role_\w+\(\["argocd-acme.spoke.shop"\]\)\n +end\n/,
    );
  });

  test('shows only the clusters named, as Markdown', () => {
    const { stdout } = cli('graph', 'gke', '--markdown');
    expect(stdout).toMatch(/^```mermaid\nflowchart LR\n[^`]*```\n$/);
    expect(edgesOf(stdout)).toHaveLength(2);
  });
});
