import {
  AppProject,
  AwsAuth,
  ClusterAuth,
  ClusterRegistry,
  ClusterSecret,
  EksClusterRef,
  EksSpoke,
  GitOps,
  ManagedArgoCdHub,
  RoleRef,
  SpokeAccess,
  SpokeRole,
} from 'cdktf-argocd-fleet';
import { chartOf } from '../../../src/cli/graph';
import { formatProblem } from '../../../src/base/problems';
import { AppInventory } from '../../../src/inventory/app-inventory';
import { checkFleet } from '../../../stacks/build/check';
import { addressesOf, configOf, fleetOf, ownStack, resourcesOf, synth, writtenData } from './support';

const identityCenter = { instanceArn: 'arn:aws:sso:::instance/ssoins-0123456789abcdef' };
const uuid = (index) => `${String(index).padStart(8, '0')}-2222-3333-4444-555555555555`;
const capability = { identityCenter, admins: [{ groupId: uuid(1) }] };
const source = { repoURL: 'https://git.example.com/web', path: 'web' };

const managedFleet = ({ hub = {}, argocd = {}, managed = {}, ...rest } = {}) =>
  fleetOf({ hub: { ...hub, argocd: { ...argocd, managed: { ...capability, ...managed } } }, ...rest });
const shop = (settings) => ({ spokes: { shop: settings } });
const app = (settings) => ({ applications: { web: { cluster: 'in-cluster', source, ...settings } } });
const project = (settings) => ({ projects: { web: { sourceRepos: ['*'], ...settings } } });
const set = (settings) => ({ applicationSets: { web: { source, ...settings } } });
const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index}`, entry]));
const warningsOf = (changes) => checkFleet(managedFleet(changes)).warnings.map(formatProblem);

describe('the fleet file', () => {
  const exec = { access: 'exec', server: 'https://gke.example.com', exec: { command: 'login' } };
  const byAddress = { spec: { destination: { name: null, server: 'https://kubernetes.default.svc' } } };
  const listed = {
    generators: [{ list: { elements: [{ url: 'https://a.example.com' }] } }],
    template: { metadata: { name: 'web' }, spec: { destination: { server: '{{.url}}' } } },
  };

  test.each([
    [shop({ access: 'aws-auth' }), /spokes.shop.access: .*only by an access entry/],
    [shop({ access: 'token' }), /spokes.shop.access: .*only by an access entry/],
    [shop(exec), /spokes.shop.access: .*only EKS clusters/],
    [{ spokeDefaults: { role: 'dedicated' }, spokes: { a: {}, b: {} } }, /^spokeDefaults.role: .*assumes no other/],
    [shop({ roleArn: 'arn:aws:iam::111111111111:role/own' }), /spokes.shop.roleArn: .*assumes no other/],
    [shop({ adopt: { roleArn: 'arn:aws:iam::111111111111:role/own' } }), /spokes.shop.adopt: .*assumes no other/],
    [shop({ shard: 0 }), /spokes.shop.shard: AWS scales/],
    [shop({ proxyUrl: 'http://proxy:3128' }), /spokes.shop.proxyUrl: AWS makes its own connection/],
    [{ argocd: { values: { server: {} } } }, /hub.argocd.values: .*no Helm values/],
    [{ argocd: { shards: 2 } }, /hub.argocd.shards: .*scales it/],
    [{ argocd: { install: false } }, /hub.argocd.install: .*no Helm release/],
    [{ hub: { identity: 'irsa' } }, /hub.identity: .*outside the cluster/],
    [{ hub: { roleArn: 'arn:aws:iam::222222222222:role/own' } }, /hub.roleArn/],
    [{ managed: { identityCenter: undefined } }, /identityCenter: .*no other login/],
    [{ managed: { admins: [{ group: 'a', user: 'b' }] } }, /exactly one of group/],
    [{ managed: { admins: [{ groupId: 'platform' }] } }, /give the UUID, or the name/],
    [{ managed: { admins: [{ group: 'a' }, { group: 'a' }] } }, /admins\[1\]: .*listed twice/],
    [{ managed: { vpcEndpoints: [] } }, /open to the internet/],
    [{ hub: { inCluster: false }, managed: { namespaces: ['a'] } }, /deploys nothing to the hub/],
    [{ hub: { inCluster: false }, ...app() }, /there is no cluster "in-cluster"/],
    [{ managed: { namespaces: ['a'] }, ...app({ namespace: 'b' }) }, /may use only a in cluster "in-cluster"/],
    [app({ source: { ...source, plugin: { name: 'sops' } } }), /web.source: .*no config management plugin/],
    [app(byAddress), /web.cluster: .*by its ARN/],
    [set(listed), /applicationSets.web: .*"https:\/\/a.example.com" matches none/],
    [set({ clusters: ['in-cluster'], strategy: { type: 'RollingSync' } }), /strategy: .*every step at once/],
    [project({ destinations: [{ server: '!https://kubernetes.default.svc', namespace: '*' }] }), /matches none/],
    [project({ destinationServiceAccounts: [{ server: '*', defaultServiceAccount: 'a' }] }), /cannot impersonate/],
    [
      { repositories: { web: { url: 'https://git-codecommit.eu-west-1.amazonaws.com/web' } } },
      /web.url: the role reads only/,
    ],
    [project({ sourceNamespaces: ['kube-system'] }), /system namespace/],
    [project({ sourceNamespaces: Object.keys(many(51)) }), /takes 50 sourceNamespaces/],
  ])('refuses %j', (changes, message) => {
    expect(() => checkFleet(managedFleet(changes))).toThrow(message);
  });

  test.each([
    [shop({ namespaces: ['cart'] }), /spokes.shop.namespaces: .*read the whole cluster, Secrets included/],
    [{ managed: { namespaces: ['a'] } }, /managed.namespaces: .*read the whole cluster/],
    [shop({ network: { allowFrom: ['10.0.0.0/8'] } }), /reaches even a private endpoint/],
    [shop({ paused: true }), /does not say .* paused/],
    [
      app({ source: { ...source, repoURL: 'https://git-codecommit.eu-west-1.amazonaws.com/v1/repos/web' } }),
      /role may not read/,
    ],
    [{ managed: { admins: [] } }, /nobody can administer/],
    [{ spokes: many(80, {}) }, /80 remote clusters, and EKS's Argo CD takes 100/],
    [{ managed: { viewers: Array.from({ length: 799 }, (_, index) => ({ userId: uuid(index) })) } }, /800 users/],
    [{ spokes: many(59, {}), applicationSets: many(40, { clusterSelector: {}, source }) }, /2400 Applications/],
  ])('warns, case %#', (changes, message) => {
    expect(warningsOf(changes)).toEqual([expect.stringMatching(message)]);
  });

  test('takes the most spokes below the warning, two clusters of one name, and a project that names one by ARN', () => {
    const spokes = { ...many(77, {}), eu: { cluster: 'shop' }, us: { cluster: 'shop', region: 'us-east-1' } };
    const destinations = [{ server: 'arn:aws:eks:us-east-1:111111111111:cluster/shop', namespace: '*' }];
    const deployingTo = (cluster) => ({ spokes, ...project({ destinations }), ...app({ project: 'web', cluster }) });
    expect(warningsOf(deployingTo('us'))).toEqual([]);
    expect(() => warningsOf(deployingTo('eu'))).toThrow('forbids');
  });

  test("counts an Application for each namespace that Argo CD creates, and none for a team's pattern or a limited cluster", () => {
    const labels = { tier: 'shop' };
    const team = { sourceRepos: [source.repoURL], clusterSelector: labels, namespaces: ['cart', 'pay', 'web-*'] };
    const warnings = warningsOf({
      spokes: { ...many(59, { labels }), small: { labels, namespaces: ['cart', 'pay'] } },
      applicationSets: many(40, { clusterSelector: {}, source }),
      teams: { retail: team },
    });
    // The sets reach the hub and 60 spokes.
    expect(warnings).toContainEqual(expect.stringContaining(`there are ${40 * 61 + 2 * 59} Applications`));
  });

  test('a spoke of another access can still be retired, as it was deployed', () => {
    const retired = shop({ access: 'aws-auth', state: 'retired', clusterGone: true });
    expect(synth(managedFleet(retired))['acme-spoke-shop']).toEqual(synth(fleetOf(retired))['acme-spoke-shop']);
  });

  test('handing the hub back forgets the capability, its role and its rights', () => {
    const repositories = { web: { url: source.repoURL, credentials: { secretsManager: 'acme/git' } } };
    const running = addressesOf(synth(managedFleet({ repositories }))['acme-hub']).filter((address) =>
      /\.Hub_(?!Home_|Place_|Namespace_)/.test(address),
    );
    const { removed } = synth(managedFleet({ hub: { state: 'manual' }, repositories }))['acme-hub'];
    expect(running).toContainEqual(expect.stringMatching(/^aws_iam_role_policy/));
    expect(removed.map(({ from }) => from)).toEqual(expect.arrayContaining(running));
  });

  test("the hub's podRoles keep the agent that our own install managed, at its address", () => {
    const podRoles = {
      dns: { namespace: 'dns', serviceAccount: 'dns', managedPolicies: ['arn:aws:iam::aws:policy/A'] },
    };
    const hub = { podIdentityAgent: 'install', podRoles };
    const agentsOf = (fleet) => Object.keys(synth(fleet)['acme-hub'].resource.aws_eks_addon);
    expect(agentsOf(managedFleet({ hub }))).toEqual(agentsOf(fleetOf({ hub })));
  });

  test.each([
    ['acme/shop.git', 'acme/shop'],
    ['acme/shop', 'acme/shop'],
    ['acme/team/shop.github.io.git/', 'acme/team/shop.github.io'],
  ])('a connection to %s is limited to %s', (path, repository) => {
    const url = `https://codeconnections.eu-west-1.amazonaws.com/git-http/111111111111/eu-west-1/${uuid(1)}/${path}`;
    const [{ policy }] = resourcesOf(
      synth(managedFleet({ repositories: { shop: { url } } }))['acme-hub'],
      'aws_iam_role_policy',
    );
    expect(policy).toContain(`"codeconnections:FullRepositoryId" = ["${repository}"]`);
  });

  test('the graph shows who logs in, and how far the role reaches', () => {
    const changes = { managed: { viewers: [{ user: 'ada' }] }, ...shop({ namespaces: ['cart'] }) };
    const text = chartOf(checkFleet(managedFleet(changes))).text();
    for (const part of ['EKS capability', 'user ada', 'viewer', 'in-cluster', 'cart, and reads the whole cluster'])
      expect(text).toContain(part);
    expect(text).not.toContain('AssumeRole');
  });
});

describe("in a user's own stack", () => {
  function scene(props = {}) {
    const own = ownStack();
    const { stack, cluster, login, provider } = own;
    const hub = new ManagedArgoCdHub(stack, 'Hub', { fleetName: 'acme', cluster, login, ...capability, ...props });
    return { ...own, hub, other: EksClusterRef.lookup(stack, 'Shop', { name: 'shop', provider }) };
  }

  test('a scoped spoke gets two policies and no role, and each secret an ARN and no config', () => {
    const { stack, hub, login, other } = scene();
    const spoke = new EksSpoke(stack, 'shop', { hub, cluster: other, namespaces: ['cart'] });
    ClusterSecret.fromSpoke(stack, 'ShopSecret', spoke, { login });
    ClusterSecret.fromManagedHub(stack, 'HubSecret', hub, { login });
    const config = configOf(stack);
    expect(resourcesOf(config, 'aws_iam_role')).toHaveLength(1);
    const secrets = resourcesOf(config, 'kubernetes_secret_v1');
    expect(secrets.map(writtenData)).toEqual([
      { name: 'shop', namespaces: 'cart', server: '<ref>' },
      { name: 'in-cluster', server: '<ref>' },
    ]);
    expect(secrets.map(({ data_wo }) => /"server" = ([\w.]+)/.exec(data_wo)[1])).toEqual([
      'data.aws_eks_cluster.Shop.arn',
      'data.aws_eks_cluster.Cluster.arn',
    ]);
    expect(spoke.ready).toHaveLength(3);
    expect(JSON.stringify(spoke.node.metadata)).toContain('read the whole cluster');
  });

  test.each([
    [
      'a spoke role',
      ({ stack, hub, other }) => new EksSpoke(stack, 's', { hub, cluster: other, role: SpokeRole.dedicated() }),
      'assumes no other',
    ],
    [
      'aws-auth',
      ({ stack, hub, other, login }) => {
        const access = SpokeAccess.awsAuth(new AwsAuth(stack, 'Rows', { cluster: other, owner: 'me' }), login);
        return new EksSpoke(stack, 's', { hub, cluster: other, access });
      },
      'only by an access entry',
    ],
    [
      'a secret by address',
      ({ stack, login }) => ClusterSecret.inCluster(stack, 's', { login }),
      'knows each cluster by its ARN',
    ],
    [
      'a shard',
      ({ stack, login, other }) =>
        new ClusterSecret(stack, 's', { login, server: other.arn, auth: ClusterAuth.capability(), shard: 0 }),
      'AWS scales',
    ],
    [
      'a registry of the other kind',
      ({ stack, cluster, login }) => new ClusterRegistry(stack, 'R', { fleetName: 'acme', cluster, login }),
      'managed: true',
    ],
    [
      'a GitOps of the other kind',
      ({ stack, login }) => new AppProject(stack, 'web', { gitOps: new GitOps(stack, 'G', { name: 'acme', login }) }),
      'give the GitOps managed: true',
    ],
    [
      'a repository that the role cannot read',
      ({ hub }) => hub.allowRepository('https://github.com/acme/web'),
      'the role reads only',
    ],
  ])('%s is refused', (_, build, message) => {
    const parts = scene();
    expect(() => {
      build(parts);
      configOf(parts.stack);
    }).toThrow(message);
  });

  test("a role of your own must be in the cluster's account, and keeps its access entry on destroy", () => {
    expect(() => configOf(scene({ role: RoleRef.fromArn('arn:aws:iam::222222222222:role/own') }).stack)).toThrow(
      'is not in account 111111111111',
    );
    const config = configOf(scene({ role: RoleRef.fromArn('arn:aws:iam::111111111111:role/own') }).stack);
    expect(JSON.stringify(config)).not.toContain('delete-entry');
  });
});

describe("a group's name in a project's role", () => {
  const roles = [{ name: 'dev', groups: ['shop-team', uuid(2)] }];

  test.each([{ roles }, { spec: { roles } }, { roles, clusterSelector: { tier: 'gold' } }])(
    'is looked up, and an id stays: %j',
    (settings) => {
      const fleet = managedFleet({ ...shop({ labels: { tier: 'gold' } }), ...project(settings) });
      const registry = synth(fleet)['acme-registry'];
      const [lookUp, ...others] = Object.values(registry.data.aws_identitystore_group);
      expect([lookUp.alternate_identifier.unique_attribute.attribute_value, ...others]).toEqual(['shop-team']);
      const manifest = Object.values(registry.locals).find((local) => local['AppProject/web'])['AppProject/web'];
      expect(manifest).toMatch(
        new RegExp(`"groups" = \\[data.aws_identitystore_group.[\\w-]+.group_id, "${uuid(2)}"]`),
      );
    },
  );

  test('stays a name in what diff compares', () => {
    const { app } = checkFleet(managedFleet({ ...shop({}), ...project({ roles, clusters: ['shop'] }) }));
    expect(JSON.stringify(AppInventory.of(app).report('preview'))).toContain('group shop-team, as dev of project web');
  });

  test('is refused in an app that does not know the Identity Center', () => {
    const { stack, login } = ownStack();
    new AppProject(stack, 'web', { gitOps: new GitOps(stack, 'GitOps', { name: 'a', login, managed: true }), roles });
    expect(() => configOf(stack)).toThrow(/knows groups by id.*"shop-team"/);
  });
});
