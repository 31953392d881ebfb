// What the synth is compared with: a CDKTF app that makes a fleet's roles, entries, records and secrets with the
// providers' own classes. It checks nothing, and has the fleet's stacks: the hub, one for each account, and the registry.
const { DataAwsEksCluster } = require('@cdktf/provider-aws/lib/data-aws-eks-cluster');
const { DataAwsSsmParameter } = require('@cdktf/provider-aws/lib/data-aws-ssm-parameter');
const { EksAccessEntry } = require('@cdktf/provider-aws/lib/eks-access-entry');
const { EksAccessPolicyAssociation } = require('@cdktf/provider-aws/lib/eks-access-policy-association');
const { EksPodIdentityAssociation } = require('@cdktf/provider-aws/lib/eks-pod-identity-association');
const { IamRole } = require('@cdktf/provider-aws/lib/iam-role');
const { IamRolePolicy } = require('@cdktf/provider-aws/lib/iam-role-policy');
const { AwsProvider } = require('@cdktf/provider-aws/lib/provider');
const { SsmParameter } = require('@cdktf/provider-aws/lib/ssm-parameter');
const { HelmProvider } = require('@cdktf/provider-helm/lib/provider');
const { Release } = require('@cdktf/provider-helm/lib/release');
const { KubernetesProvider } = require('@cdktf/provider-kubernetes/lib/provider');
const { SecretV1 } = require('@cdktf/provider-kubernetes/lib/secret-v1');
const { App, Fn, TerraformStack } = require('cdktf');
const { Construct } = require('constructs');
const { fleetOf } = require('./fleet');

const { hub, spokes } = fleetOf(Number(process.argv[2]));
const accounts = [...new Set(Object.values(spokes).map(({ account }) => account))];
const ASSUME = ['sts:AssumeRole', 'sts:TagSession'];

const roleArn = (account, name) => `arn:aws:iam::${account}:role/${name}`;
const recordName = (account, id) => `/plain/clusters/${account}/${id}`;
const allow = (statement) => JSON.stringify({ Version: '2012-10-17', Statement: [{ Effect: 'Allow', ...statement }] });

function addRole(scope, name, Principal, rights) {
  const role = new IamRole(scope, name, { name, assumeRolePolicy: allow({ Principal, Action: ASSUME }) });
  if (rights) new IamRolePolicy(scope, `${name}-policy`, { role: role.name, policy: allow(rights) });
  return role;
}

function logInToHub(stack) {
  new AwsProvider(stack, 'aws', { region: hub.region });
  const cluster = new DataAwsEksCluster(stack, 'hub', { name: hub.cluster });
  const args = ['eks', 'get-token', '--cluster-name', hub.cluster];
  return {
    host: cluster.endpoint,
    clusterCaCertificate: Fn.base64decode(cluster.certificateAuthority.get(0).data),
    exec: { apiVersion: 'client.authentication.k8s.io/v1beta1', command: 'aws', args },
  };
}

function addHub(stack) {
  new HelmProvider(stack, 'helm', { kubernetes: logInToHub(stack) });
  const spokeRoles = { Action: ASSUME, Resource: accounts.map((account) => roleArn(account, 'spoke-*')) };
  const role = addRole(stack, 'argocd', { Service: 'pods.eks.amazonaws.com' }, spokeRoles);
  const records = { Action: 'ssm:*', Resource: 'arn:aws:ssm:*:*:parameter/plain/*' };
  addRole(stack, 'registrar', { AWS: accounts }, records);
  const dependsOn = ['server', 'application-controller', 'applicationset-controller'].map(
    (name) =>
      new EksPodIdentityAssociation(stack, name, {
        clusterName: hub.cluster,
        namespace: 'argocd',
        serviceAccount: `argocd-${name}`,
        roleArn: role.arn,
      }),
  );
  const chart = { repository: 'https://argoproj.github.io/argo-helm', chart: 'argo-cd', version: hub.argocd.version };
  new Release(stack, 'release', { name: 'argocd', namespace: 'argocd', createNamespace: true, ...chart, dependsOn });
}

function addAccount(stack, account) {
  const deployer = { roleArn: roleArn(account, 'terraform') };
  new AwsProvider(stack, 'aws', { region: hub.region, assumeRole: [deployer] });
  const assumeRole = [deployer, { roleArn: roleArn(hub.account, 'registrar') }];
  return {
    stack,
    registrar: new AwsProvider(stack, 'registrar', { alias: 'registrar', region: hub.region, assumeRole }),
  };
}

function addSpoke({ stack, registrar }, id, { account, region }) {
  const scope = new Construct(stack, id);
  const cluster = new DataAwsEksCluster(scope, 'cluster', { name: id, region });
  const role = addRole(scope, id, { AWS: roleArn(hub.account, 'argocd') });
  const entry = new EksAccessEntry(scope, 'entry', { clusterName: id, region, principalArn: role.arn });
  const policy = new EksAccessPolicyAssociation(scope, 'policy', {
    clusterName: id,
    region,
    principalArn: entry.principalArn,
    policyArn: 'arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy',
    accessScope: { type: 'cluster' },
  });
  const record = { server: cluster.endpoint, caData: cluster.certificateAuthority.get(0).data, roleArn: role.arn };
  new SsmParameter(scope, 'record', {
    provider: registrar,
    name: recordName(account, id),
    type: 'String',
    insecureValue: Fn.jsonencode(record),
    dependsOn: [policy],
  });
}

function addSecret(stack, id, { account, labels }) {
  const scope = new Construct(stack, id);
  const record = Fn.jsondecode(
    new DataAwsSsmParameter(scope, 'record', { name: recordName(account, id) }).insecureValue,
  );
  const config = {
    awsAuthConfig: { clusterName: id, roleARN: Fn.lookup(record, 'roleArn') },
    tlsClientConfig: { caData: Fn.lookup(record, 'caData') },
  };
  new SecretV1(scope, 'secret', {
    metadata: { name: id, namespace: 'argocd', labels: { 'argocd.argoproj.io/secret-type': 'cluster', ...labels } },
    data: { name: id, server: Fn.lookup(record, 'server'), config: Fn.jsonencode(config) },
  });
}

const app = new App({ stackTraces: false });
addHub(new TerraformStack(app, 'hub'));
const byAccount = new Map(accounts.map((id) => [id, addAccount(new TerraformStack(app, `account-${id}`), id)]));
const registry = new TerraformStack(app, 'registry');
const login = logInToHub(registry);
new KubernetesProvider(registry, 'kubernetes', { ...login, exec: [login.exec] });
for (const [id, spoke] of Object.entries(spokes)) {
  addSpoke(byAccount.get(spoke.account), id, spoke);
  addSecret(registry, id, spoke);
}
app.synth();
