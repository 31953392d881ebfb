// Each construct stands alone in a user's stack, but for what it cannot do without.
import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { TerraformStack, Testing } from 'cdktf';
import * as library from 'cdktf-argocd-fleet';
import { Fleet } from 'cdktf-argocd-fleet/stacks';
import { Construct } from 'constructs';
import { GIT_URL, MINIMAL } from './tanzu/fixtures';

const FLOOR = '>= 1.11.2';
const fleetName = 'acme';
const account = '111111111111';
const roleArn = `arn:aws:iam::${account}:role/team`;
let app;
/** Looked up in another stack, so that the look-up does not do the construct's job. */
const cluster = (name = 'shop') => {
  const other = new TerraformStack(app, `cluster-${app.node.children.length}`);
  return library.EksClusterRef.lookup(other, name, { name, account, provider: aws(other) });
};
const aws = (stack) => new AwsProvider(stack, 'Aws', { region: 'eu-west-1' });
const login = (stack) => library.ClusterLogin.kubeconfig(stack, 'Login', { path: '/kubeconfig' });
const gitOps = (stack) => new library.GitOps(stack, 'GitOps', { name: fleetName, login: login(stack) });
const remoteHub = (stack) => new library.RemoteHub(stack, 'Hub', { fleetName, provider: aws(stack) });
const installation = () => library.ArgoCdInstallation.helm({ version: '10.1.1' });
const hubElsewhere = () => {
  const other = new TerraformStack(app, 'hub');
  const props = { fleetName, cluster: cluster('control'), login: login(other), installation: installation() };
  return new library.ArgoCdHub(other, 'Hub', props);
};
const siteProps = (stack) => ({
  name: 'dc1',
  namespace: 'ns-1',
  login: login(stack),
  git: { url: GIT_URL, directory: 'gitops' },
  registration: { externalSecrets: true },
});
const ECR = `oci://${account}.dkr.ecr.eu-west-1.amazonaws.com/charts`;
const source = { repoURL: GIT_URL, path: 'cart' };
const side = (octet) => ({ cidrs: [`10.${octet}.0.0/16`], routeTables: [`rtb-0000000${octet}`] });

/** The props of each construct. */
const PROPS = {
  Application: (stack) => ({ gitOps: gitOps(stack), cluster: 'shop', namespace: 'cart', source }),
  ApplicationSet: (stack) => ({ gitOps: gitOps(stack), clusters: ['shop'], namespace: 'cart', source }),
  AppProject: (stack) => ({ gitOps: gitOps(stack), sourceRepos: [GIT_URL], clusters: ['shop'] }),
  ArgoCdHub: (stack) => ({ fleetName, cluster: cluster(), login: login(stack), installation: installation() }),
  ArgoCdSecret: (stack) => ({ gitOps: gitOps(stack), source: library.SecretSource.fromSsm('/okta', aws(stack)) }),
  AwsAuth: () => ({ cluster: cluster(), owner: 'team' }),
  ClusterPrincipal: () => ({ cluster: cluster(), arn: roleArn, groups: ['viewers'] }),
  ClusterRegistry: (stack) => ({
    fleetName,
    cluster: cluster(),
    login: library.ClusterLogin.eks(stack, 'Login', cluster()),
  }),
  ClusterSecret: (stack) => ({
    login: login(stack),
    server: 'https://shop.example.com',
    auth: library.ClusterAuth.exec({ command: 'login' }),
  }),
  EksSpoke: () => ({ hub: hubElsewhere(), cluster: cluster() }),
  GitOps: (stack) => ({ name: fleetName, login: login(stack) }),
  HubRecord: () => ({ hub: hubElsewhere(), cluster: cluster('control') }),
  ManagedArgoCdHub: (stack) => ({
    fleetName,
    cluster: cluster(),
    login: login(stack),
    identityCenter: { instanceArn: 'arn:aws:sso:::instance/ssoins-1111111111111111', admins: [{ group: 'admins' }] },
  }),
  NetworkPath: () => ({ cluster: cluster(), allowFrom: ['10.1.0.0/16'] }),
  PodRoles: () => ({
    fleetName,
    cluster: cluster(),
    roles: { dns: { namespace: 'dns', serviceAccount: 'dns', managedPolicies: ['dns'] } },
  }),
  Registrar: () => ({ fleetName, cluster: cluster(), accounts: ['222222222222'] }),
  RemoteHub: (stack) => ({ fleetName, provider: aws(stack) }),
  Repository: (stack) => ({ gitOps: gitOps(stack), url: GIT_URL }),
  SpokeRecord: (stack) => {
    const hub = remoteHub(stack);
    return { hub, account, spoke: new library.EksSpoke(stack, 'shop', { hub, cluster: cluster() }) };
  },
  SsmValue: () => ({ name: '/shop/queue' }),
  TanzuCluster: (stack) => ({ site: new library.TanzuSite(stack, 'Site', siteProps(stack)), ...MINIMAL }),
  TanzuSite: siteProps,
  TokenSpoke: (stack) => ({ fleetName, login: login(stack), server: 'https://shop.example.com' }),
  TransitGatewayRoutes: (stack) => ({ id: 'tgw-00000001', hub: side(1), spoke: side(2), hubProvider: aws(stack) }),
};

const BUILDERS = {
  ...Object.fromEntries(
    Object.entries(PROPS).map(([name, props]) => [name, (stack) => new library[name](stack, 'it', props(stack))]),
  ),
  ClusterLogin: login,
  AccountGuard: (stack) => new library.AccountGuard(stack, 'it', { fleetName, region: 'eu-west-1', spokes: [] }),
  RoutesRecord: (stack) => {
    new library.TransitGatewayRoutes(stack, 'Routes', PROPS.TransitGatewayRoutes(stack));
    const home = { stackAccount: account, stackRegion: 'eu-west-1' };
    new library.RoutesRecord(stack, 'it', {
      fleetName,
      provider: stack.allProviders()[0],
      region: 'eu-west-1',
      ...home,
    });
  },
  RecordedHub: (stack) => {
    aws(stack);
    library.ArgoCdHub.fromRecord(stack, 'it', { fleetName, account, region: 'eu-west-1' }).addProject('shop');
  },
  EcrLogin: (stack) => {
    const props = { gitOps: gitOps(stack) };
    const role = { roleArn, namespace: 'argocd', serviceAccount: 'ecr' };
    const credentials = library.RepositoryCredentials.fromEcr(new library.EcrLogin(stack, 'it', { ...props, role }));
    new library.Repository(stack, 'charts', { ...props, url: ECR, credentials, type: library.RepositoryType.OCI });
  },
  EcrPullRole: (stack) => new library.EcrPullRole(stack, 'it', { fleetName, cluster: cluster() }).allowPull(ECR),
  'EksClusterRef.lookup': (stack) =>
    library.EksClusterRef.lookup(stack, 'Shop', { name: 'shop', provider: aws(stack) }),
  'PlanOnly.allow': (stack) => library.PlanOnly.allow(aws(stack), { planRole: roleArn }),
};

function requiredVersionWith(build) {
  app = Testing.app();
  const stack = new TerraformStack(app, 'own');
  build(stack);
  stack.prepareStack();
  return stack.toTerraform().terraform?.required_version;
}

test('every exported construct has a case here', () => {
  // The other cases reach these, a team needs a hub, and Waves adds nothing to a stack.
  const inherited = ['HubBase', 'OwnHub', 'FleetEksSpoke', 'FleetTokenSpoke', 'Team', 'Waves'];
  const constructs = Object.keys(library).filter(
    (name) => library[name].prototype instanceof Construct && !inherited.includes(name),
  );
  expect(constructs.length).toBeGreaterThan(20);
  expect(Object.keys(BUILDERS)).toEqual(expect.arrayContaining(constructs));
});

test.each(Object.keys(BUILDERS))('%s makes its stack state the Terraform that it needs', (name) => {
  expect(requiredVersionWith(BUILDERS[name])).toBe(FLOOR);
});

test('a stack without one of them is left alone', () => expect(requiredVersionWith(aws)).toBeUndefined());

test("a user's own requirement wins, whether it is set before the construct or after it", () => {
  const override = (stack) => stack.addOverride('terraform.required_version', '~> 1.15');
  expect(requiredVersionWith((stack) => [override(stack), login(stack)])).toBe('~> 1.15');
  expect(requiredVersionWith((stack) => [login(stack), override(stack)])).toBe('~> 1.15');
});

test("each of a fleet's stacks states it, unless the user overrides it there", () => {
  const hub = { cluster: 'control', account, region: 'eu-west-1', argocd: { version: '10.1.1' } };
  const fleet = new Fleet(Testing.app(), { name: fleetName, hub, spokes: { shop: {} } });
  fleet.registry.addOverride('terraform.required_version', '~> 1.15');
  expect(fleet.stacks.map((stack) => stack.toTerraform().terraform.required_version)).toEqual([
    FLOOR,
    FLOOR,
    '~> 1.15',
  ]);
});
