// A healthy hand-built hub with a cluster of each kind, and the means to break it and put it back.
import YAML from 'yaml';
import { startRig } from '../../rig';
import { buildHubByHand, clusterSecret } from './hand-built-hub';

export const HUB_ACCOUNT = '111111111111';
export const SHOP_ACCOUNT = '222222222222';
export const CONTROLLER = 'argocd-application-controller';
export const SERVER = 'argocd-server';

export const binding = (name, subject, namespace?) => ({
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
  metadata: { name, namespace },
  roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
  subjects: [subject],
});

/** Gives the hub's subnets a way out, and the functions that take it away and restore it. */
export async function addEgress(rig, hub) {
  const { ec2 } = rig.aws(hub.account);
  const { InternetGateway } = await ec2.createInternetGateway({});
  await ec2.attachInternetGateway({ VpcId: hub.vpc.vpcId, InternetGatewayId: InternetGateway.InternetGatewayId });
  const routes = hub.vpc.routeTableIds.map((RouteTableId) => ({ RouteTableId, DestinationCidrBlock: '0.0.0.0/0' }));
  const restore = async () => {
    for (const route of routes) await ec2.createRoute({ ...route, GatewayId: InternetGateway.InternetGatewayId });
  };
  await restore();
  return { restore, remove: () => Promise.all(routes.map((route) => ec2.deleteRoute(route))) };
}

export async function admitPods(hub) {
  for (const serviceAccount of [CONTROLLER, SERVER]) {
    const labels = { 'app.kubernetes.io/name': serviceAccount };
    await hub.admitPod({ namespace: 'argocd', name: `${serviceAccount}-0`, serviceAccount, labels });
  }
}

/** shop: a role of its own, in another account. pay: the management role, assumed again. old: aws-auth. edge: a token. */
export async function startScene() {
  const rig = await startRig({
    clusters: {
      control: { vpc: { cidr: '10.1.0.0/16' }, crds: ['argocd-lean'] },
      shop: { account: SHOP_ACCOUNT, vpc: { cidr: '10.2.0.0/16' }, authenticationMode: 'API', namespaces: ['cart'] },
      pay: { name: 'pay-prod', paper: true, authenticationMode: 'API' },
      old: { authenticationMode: 'CONFIG_MAP' },
      edge: { eks: false, namespaces: ['cart'] },
    },
  });
  const [hub, old, edge] = ['control', 'old', 'edge'].map((key) => rig.cluster(key));
  const built = await buildHubByHand(rig, { spokes: { shop: { role: 'own' }, pay: {} } });
  const egress = await addEgress(rig, hub);
  await admitPods(hub);

  const trust = { Effect: 'Allow', Principal: { AWS: built.roleArn }, Action: ['sts:AssumeRole', 'sts:TagSession'] };
  const oldRole = await rig.createRole(HUB_ACCOUNT, 'argocd-old', {
    path: '/platform/',
    trust: { Version: '2012-10-17', Statement: [trust] },
  });
  const nodeRows = YAML.parse((await old.get('configmap', 'aws-auth', 'kube-system')).data.mapRoles);
  const oldRow = { rolearn: oldRole.replace('/platform/', '/'), username: 'argocd', groups: ['argocd'] };
  const setRows = (rows) =>
    old.patch('configmap', 'aws-auth', 'kube-system', { data: { mapRoles: YAML.stringify(rows) } });
  await setRows([...nodeRows, oldRow]);
  await old.apply(binding('argocd', { kind: 'Group', name: 'argocd' }));

  async function issueToken(name, namespace?) {
    await edge.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: 'default' } });
    await edge.apply(binding(name, { kind: 'ServiceAccount', name, namespace: 'default' }, namespace));
    return edge.serviceAccountToken('default', name);
  }
  const edgeToken = await issueToken('argocd-manager');

  const logins = {
    shop: { awsAuthConfig: { clusterName: 'shop', roleARN: built.spokes.shop.roleArn } },
    pay: { awsAuthConfig: { clusterName: 'pay-prod', roleARN: built.roleArn } },
    old: { awsAuthConfig: { clusterName: 'old', roleARN: oldRole } },
    edge: { bearerToken: edgeToken },
  };
  /** Writes a cluster's secret anew; `config` is merged into the healthy one unless it is text. */
  async function writeSecret(key, { config = {}, secretName = `${key}-cluster`, ...data } = {}) {
    const { endpoint, caData } = rig.cluster(key);
    const whole = typeof config === 'string' ? config : { ...logins[key], tlsClientConfig: { caData }, ...config };
    if (await hub.get('secret', secretName, 'argocd')) await hub.remove('secret', secretName, 'argocd');
    await hub.apply(clusterSecret(secretName, { name: key, server: endpoint, config: whole, ...data }));
  }
  await writeSecret('old');
  await writeSecret('edge');

  /** Whether the real argocd-k8s-auth, run with the live secret's settings, gets a token that may list in the cluster. */
  async function argoCdGetsIn(key) {
    const { config } = (await hub.clusterSecrets())[key];
    const token = config.bearerToken ?? (await rig.argoCdToken('control', config.awsAuthConfig).catch(() => undefined));
    if (!token || rig.cluster(key).options.paper) return Boolean(token);
    return (await rig.cluster(key).request('GET', '/api/v1/configmaps?limit=1', { token })).status === 200;
  }

  return {
    rig,
    hub,
    built,
    egress,
    oldRole,
    oldRow,
    nodeRows,
    setRows,
    edgeToken,
    issueToken,
    writeSecret,
    argoCdGetsIn,
  };
}
