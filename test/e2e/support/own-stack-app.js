// A user's own stack that creates both clusters. examples/own-stack is the same, with the real chart.
const { EksCluster } = require('@cdktf/provider-aws/lib/eks-cluster');
const { AwsProvider } = require('@cdktf/provider-aws/lib/provider');
const { App, LocalBackend, TerraformStack } = require('cdktf');
const fleet = require('cdktf-argocd-fleet');

const app = new App();
const stack = new TerraformStack(app, 'platform');
new LocalBackend(stack, { path: '../../../.state/platform.tfstate' });
new AwsProvider(stack, 'aws', { region: 'eu-west-1' });

const createCluster = (name) =>
  fleet.EksClusterRef.of(
    new EksCluster(stack, `${name}-cluster`, {
      name,
      roleArn: 'arn:aws:iam::111111111111:role/terraform',
      vpcConfig: { subnetIds: ['subnet-0123456789abcdef0', 'subnet-0123456789abcdef1'] },
      accessConfig: { authenticationMode: 'API', bootstrapClusterCreatorAdminPermissions: true },
    }),
  );

const control = createCluster('control');
const login = fleet.ClusterLogin.eks(stack, 'control', control);
const hub = new fleet.ArgoCdHub(stack, 'Hub', {
  fleetName: 'acme',
  cluster: control,
  login,
  installation: fleet.ArgoCdInstallation.helm({
    chart: process.env.HUB_CHART,
    wait: false,
    values: JSON.parse(process.env.HUB_VALUES),
  }),
  propagationSeconds: 0,
});
const shop = new fleet.EksSpoke(stack, 'shop', { hub, cluster: createCluster('shop') });
fleet.ClusterSecret.fromSpoke(stack, 'ShopSecret', shop, { login, dependsOn: hub.ready });
fleet.ClusterSecret.inCluster(stack, 'HubSecret', { login, dependsOn: hub.ready });
app.synth();
