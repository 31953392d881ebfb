import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { spawnSync } from 'node:child_process';
import { root } from './support/docs';
import { QUICK_NODE } from './support/quick-node';

const FLEET = `name: acme
backend: { s3: { bucket: acme-state, region: eu-west-1 } }
hub: { cluster: control, account: 111111111111, region: eu-west-1, argocd: { chart: ./chart } }
spokes:
  shop: { account: 222222222222, access: aws-auth, labels: { a: b, c: d } }
  edge: { access: token, server: "https://edge.example.com", kubeconfig: { path: kube/edge } }
applications:
  root: { cluster: shop, namespace: a, source: { repoURL: "https://git.example.com/a", path: a } }
`;

const folder = mkdtempSync(join(tmpdir(), 'portable-'));
afterAll(() => rmSync(folder, { recursive: true }));

function synthElsewhere(fleet, env) {
  const cwd = mkdtempSync(join(folder, 'checkout-'));
  cpSync(join(root, 'test/rig/chart'), join(cwd, 'chart'), { recursive: true });
  writeFileSync(join(cwd, 'fleet.yaml'), fleet);
  const options = { cwd, env: { ...QUICK_NODE, FLEET: 'fleet.yaml', ...env }, encoding: 'utf8' };
  const { status, stderr } = spawnSync(process.execPath, [join(root, 'scripts/app.js')], options);
  const paths = readdirSync(cwd, { recursive: true }).filter((path) => path.startsWith('cdktf.out'));
  const files = paths.filter((path) => statSync(join(cwd, path)).isFile());
  return {
    status,
    stderr,
    paths,
    files: Object.fromEntries(files.map((file) => [file, readFileSync(join(cwd, file), 'utf8')])),
  };
}

test.each([
  ['cdk.tf.json', {}],
  ['cdk.tf', { SYNTH_HCL_OUTPUT: 'true' }],
])('%s is the same from any checkout, however the file is typed, and names no place on this machine', (name, env) => {
  const { status, stderr, files } = synthElsewhere(FLEET, env);
  expect([status, stderr]).toEqual([0, expect.any(String)]);
  const retyped = Buffer.from(`\ufeff${FLEET.replace('a: b, c: d', 'c: d, a: b').replaceAll('\n', '\r\n')}`, 'utf16le');
  expect(synthElsewhere(retyped, { ...env, TZ: 'Asia/Tokyo', LANG: 'tr_TR.UTF-8' }).files).toEqual(files);

  expect(Object.keys(files).filter((file) => [folder, root].some((path) => files[file].includes(path)))).toEqual([]);
  expect(files[join('cdktf.out/stacks/acme-spoke-edge', name)]).toContain('"../../../kube/edge');
  for (const stack of ['hub', 'spoke-shop', 'spoke-edge', 'registry']) {
    expect(files[join(`cdktf.out/stacks/acme-${stack}`, name)]).toMatch(/required_version"?:? +=? ?">= 1.11.2"/);
  }
});

test('a bad file gives its problems, no stack trace and no output', () => {
  const { status, stderr, files } = synthElsewhere(FLEET.replace('access: aws-auth', 'acess: aws-auth'));
  expect({ status, files }).toEqual({ status: 1, files: {} });
  expect(stderr).toMatch(/^fleet.yaml:5:34: spokes.shop.acess: unknown key[^\n]*\n$/);
});
