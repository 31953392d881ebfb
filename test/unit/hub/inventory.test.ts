// The one validation over all that an app's constructs say of each other.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TerraformVariable } from 'cdktf';
import { Application, ClusterAuth, ClusterSecret, EksClusterRef, EksSpoke, GitOps } from 'cdktf-argocd-fleet';
import { root } from '../support/docs';
import { warningsIn } from '../support/fleet';
import { newSite } from '../tanzu/support';
import { errorsIn, HUB, repoURL, scene, SHOP, source, stackIn } from './support';

test("one run lists every problem, each with its construct's path", () => {
  const { app, hub, addSpoke } = scene();
  const shop = addSpoke('shop', { namespaces: ['cart'], shard: 3 });
  addSpoke('twin', { name: 'shop', place: { name: 'shop' } });
  addSpoke('itself', { place: { name: 'control', account: HUB }, stack: stackIn(app, 'home') });
  addSpoke('beijing', { stack: stackIn(app, 'china', { region: 'cn-north-1' }) });
  hub.lockDefaultProject();
  const retail = hub.addProject('retail', { sourceRepos: [repoURL], clusters: [shop, 'shpo'], namespaces: ['cart'] });
  retail.addApplication('pay', { cluster: 'beijing', namespace: 'pay', source });
  retail.addApplication('cart', {
    cluster: shop,
    namespace: 'cart',
    source,
    syncPolicy: { automated: { selfHeal: 'yes' } },
  });
  new Application(hub.gitOps, 'stray', { gitOps: hub.gitOps, cluster: shop, namespace: 'cart', source });

  expect(errorsIn(app).sort()).toEqual(
    [
      /^apps\/GitOps\/Project\/retail\/cart: syncPolicy.automated.selfHeal: found "yes"/,
      /^apps\/GitOps\/Project\/retail\/pay: project: project "retail" forbids namespace "pay"/,
      /^apps\/GitOps\/Project\/retail: clusters\[1\]: there is no cluster "shpo"; did you mean "shop"\?/,
      /^apps\/GitOps\/stray: project: the project "default" is locked/,
      /^china\/acme-beijing\/Spoke: region: cn-north-1 is in another partition/,
      /^home\/acme-itself\/Spoke: cluster: the hub, which Argo CD knows as in-cluster, is the same cluster/,
      /^shop\/acme-shop\/Spoke: shard: /,
      /^shop\/acme-twin\/Spoke: cluster: spoke "shop" is the same cluster/,
      /^shop\/acme-twin\/Spoke: name: spoke "shop" has the name "shop" too/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('the constructors join the same inventory, in whatever order they are called', () => {
  const { app, platform, hub } = scene({ registry: undefined });
  const { login } = hub;
  const gitOps = new GitOps(platform, 'Own', { name: 'own', login });
  new Application(platform, 'pay', { gitOps, cluster: 'shop', namespace: 'pay', source });
  const spokeOf = (id, name) =>
    new EksSpoke(platform, id, {
      hub,
      spokeId: 'shop',
      namespaces: ['cart'],
      cluster: EksClusterRef.lookup(platform, name, { name, account: SHOP }),
    });
  ClusterSecret.fromSpoke(platform, 'Secret', spokeOf('first', 'a'), { login });
  spokeOf('second', 'b');
  expect(errorsIn(app).sort()).toEqual([
    expect.stringMatching(/^platform\/pay: namespace: Argo CD may use only cart in cluster "shop"/),
    expect.stringMatching(/^platform\/second: spokeId: platform\/first has the id "shop" too/),
  ]);
  expect(hub.applicationsOn('shop').map(({ name }) => name)).toEqual(['pay']);
});

test('a token is unknown, and never an error', () => {
  const { platform, hub } = scene({ registry: undefined });
  const { stringValue: text, listValue: list, numberValue: shard } = new TerraformVariable(platform, 'given', {});
  const auth = ClusterAuth.aws({ clusterName: text });
  new ClusterSecret(platform, 'some', {
    login: hub.login,
    name: text,
    server: text,
    auth,
    namespaces: list,
    shard,
    labels: { a: text },
  });
  const project = hub.addProject('retail', { sourceRepos: list, clusters: [text], namespaces: list });
  project.addApplication('cart', { cluster: 'any', namespace: text, source });
  project.addApplication('pay', { cluster: 'in-cluster', namespace: 'pay', source: { repoURL: text, path: 'a' } });
  project.addApplicationSet('web', { clusterSelector: { a: 'b' }, namespace: 'web', source });
  expect(warningsIn(platform)).toEqual([]);
});

test('names in external are accepted', () => {
  const { app, hub } = scene({ external: { clusters: ['legacy'], projects: ['old'] } });
  new Application(hub.gitOps, 'web', { gitOps: hub.gitOps, cluster: 'legacy', project: 'old', source });
  expect(errorsIn(app)).toEqual([]);
});

test("a Tanzu site's objects get the same checks", () => {
  const { app, site, add } = newSite();
  add('tkc-1', {});
  const { gitOps, project } = site;
  new Application(gitOps, 'typo', { gitOps, cluster: 'tkc1', source });
  project.addApplication('foreign', { cluster: 'tkc-1', namespace: 'web', source });
  expect(errorsIn(app)).toEqual([
    expect.stringContaining('typo: cluster: there is no cluster "tkc1"; did you mean "tkc-1"?'),
    expect.stringMatching(/foreign: source: project "\S+" forbids the repository/),
  ]);
});

test("Argo CD's fields are typed, and newer ones go in spec", () => {
  const calls = [
    "source: { repoURL: 'a', helm: { valuesObject: { any: 1 } } }, syncPolicy: { automated: { selfHeal: true } }",
    'spec: { source: { newerField: 1 } }',
    "syncPolicy: { automated: { selfheal: 'yes' } }",
    "syncPolicy: { automated: { selfHeal: 'yes' } }",
    'source: { repoUrl: 1, pth: 3 }',
  ];
  const folder = mkdtempSync(join(root, 'node_modules', '.typed-'));
  const header = "import type { ApplicationOptions } from '../../src/gitops/application';";
  const lines = calls.map((call, index) => `export const a${index}: ApplicationOptions = { cluster: 'a', ${call} };`);
  writeFileSync(join(folder, 'calls.ts'), [header, ...lines].join('\n'));
  const args = [require.resolve('../support/type-errors'), join(folder, 'calls.ts')];
  const { stdout } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  rmSync(folder, { recursive: true });
  expect([...stdout.matchAll(/^\S+?\((\d+),/gm)].map(([, line]) => Number(line) - 2)).toEqual([2, 3, 4]);
}, 180_000);

test("a second GitOps of the hub's name is refused, since each would delete the other's objects", () => {
  const { app, apps, hub } = scene();
  new GitOps(apps, 'Own', { name: 'acme', login: hub.gitOps.login });
  expect(errorsIn(app)).toEqual([expect.stringMatching(/^apps\/Own: name: apps\/GitOps has the name "acme" too/)]);
});
