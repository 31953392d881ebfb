// What each example expects to exist already. All share one rig, each under its own name and in its own namespace.
import { cpSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { mergeDocuments } from '../../../src/base/documents';
import { checkFleetFile } from '../../../stacks/build/check';
import { root } from '../../unit/support/docs';
import { CLUSTER_ADMIN } from './hand-built-hub';
import { createTransitGateway } from './transit-gateway';

export const [HUB, PROD, TEAM] = ['111111111111', '222222222222', '333333333333'];

export const RIG = {
  organization: 'o-a1b2c3d4e5',
  accounts: { [TEAM]: {} },
  clusters: {
    control: { namespaces: ['ns-1', 'adoption'], crds: ['argocd', 'argocds.argoproj.io', 'clusters.cluster.x-k8s.io'] },
    legacy: { account: PROD, namespaces: ['cart', 'pay'], controllerManager: true },
    vault: { account: PROD, controllerManager: true },
  },
};

const SSO_PATH = '/aws-reserved/sso.amazonaws.com/eu-west-1/';
const ANYTHING = { Version: '2012-10-17', Statement: [{ Effect: 'Allow', Action: '*', Resource: '*' }] };
const base64 = (text) => Buffer.from(text).toString('base64');
const variables = (values) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [`TF_VAR_${key}`, value]));

export class ExampleWorlds {
  #known = new Set([`${HUB}-eu-west-1-control`, `${PROD}-eu-west-1-legacy`, `${PROD}-eu-west-1-vault`]);

  constructor(private readonly rig) {}

  async aws(...args) {
    const { code, text, stdout } = await this.rig.run('aws', args);
    if (code !== 0) throw new Error(text);
    return stdout.trim();
  }

  async start() {
    // The hub has the CRDs already, and Helm would spend seconds on them for each release.
    this.chart = { ...this.rig.chart, chart: this.rig.folder('chart') };
    cpSync(this.rig.chart.chart, this.chart.chart, { recursive: true, filter: (path) => basename(path) !== 'crds' });
    this.vpc = await this.rig.createVpc({ cidr: '10.8.0.0/16' });
    for (const bucket of ['acme-state', 'acme-prod-state']) await this.aws('s3', 'mb', `s3://${bucket}`);
  }

  /** A cluster with no API server, unless the rig has one of that name already. */
  async cluster(account, region, name, options = {}) {
    const key = `${account}-${region}-${name}`;
    if (!this.#known.has(key)) await this.rig.addCluster(key, { name, account, region, paper: true, ...options });
    this.#known.add(key);
    return key;
  }

  /** The options of the rig's project for an example. */
  async project({ name, file }) {
    const changes = (await this[name]?.()) ?? {};
    if (file.endsWith('.ts')) return { app: 'main.ts', files: { 'main.ts': this.program(name, file) }, env: changes };

    const { props, hub, spokes } = checkFleetFile(join(root, file));
    for (const { eksName, target } of spokes) {
      if (eksName) await this.cluster(target.account, target.region, changes.spokes?.[eksName]?.cluster ?? eksName);
    }
    const installs = props.hub?.argocd?.version && !props.publisher;
    const argocd = installs ? { ...this.chart, releaseName: name } : undefined;
    const onTheRig = hub && { hub: { namespace: name, argocd, propagationSeconds: 0 } };
    const fleet = mergeDocuments(props, { name }, onTheRig, changes);
    if (installs) delete fleet.hub.argocd.version;
    return { fleet, env: { FLEET_RENDER: 'skip' } };
  }

  program(name, file) {
    // These create a hub of their own. Only the second applies objects there, and so needs the chart's CRDs.
    const createsHub = ['own-stack', 'cluster-module'].includes(name);
    const chart = JSON.stringify({ ...(name === 'cluster-module' ? this.rig.chart : this.chart), releaseName: name });
    const namespace = createsHub ? 'argocd' : name;
    return readFileSync(join(root, file), 'utf8')
      .replace(/{ version: '[\d.]+' }(\)?)/, `${chart}$1, namespace: '${namespace}', propagationSeconds: 0`)
      .replace("'acme'", `'${name}'`)
      .replace(/createCluster\('/g, '$&own-')
      .replace(/clusterFromModule\('/g, '$&module-')
      .replace('__dirname', JSON.stringify(join(root, dirname(file))));
  }

  /** For a program that creates its hub's cluster and its spoke's. Gives its environment. */
  async clustersToCreate(prefix, hubOptions = {}) {
    await this.rig.addCluster(`${prefix}-control`, { created: false, ...hubOptions });
    await this.rig.addCluster(`${prefix}-shop`, { created: false, paper: true });
    return variables({ cluster_role_arn: this.rig.deployRole(HUB), subnet_ids: JSON.stringify(this.vpc.subnetIds) });
  }

  // One method for each example that needs more than its clusters. It returns what to change in the fleet, or for a
  // program its environment.

  async adoption() {
    const { rig } = this;
    const management = await rig.createRole(HUB, 'argocd-management');
    const shopRole = await rig.createRole(PROD, 'argocd-shop');
    for (const [name, account, principalArn, roleArn, environment] of [
      ['shop', PROD, shopRole, shopRole, 'prod'],
      ['staging', HUB, management, undefined, 'staging'],
    ]) {
      const { endpoint, caData } = rig.cluster(await this.cluster(account, 'eu-west-1', name));
      const [{ eks }, entry] = [rig.aws(account), { clusterName: name, principalArn }];
      await eks.createAccessEntry(entry);
      await eks.associateAccessPolicy({ ...entry, policyArn: CLUSTER_ADMIN, accessScope: { type: 'cluster' } });
      const config = { awsAuthConfig: { clusterName: name, roleARN: roleArn }, tlsClientConfig: { caData } };
      await rig.cluster('control').apply({
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: {
          name: `${name}-cluster`,
          namespace: 'adoption',
          labels: { 'argocd.argoproj.io/secret-type': 'cluster', environment },
        },
        stringData: { name, server: endpoint, config: JSON.stringify(config) },
      });
    }
  }

  async applications() {
    const Value = JSON.stringify({ username: 'git', password: 'secret' });
    await this.rig.aws().ssm.putParameter({ Name: '/acme/git', Type: 'SecureString', Value });
  }

  async 'aws-auth-new-cluster'() {
    await this.rig.addCluster('batch', { created: false });
    for (const role of ['control-plane', 'linux', 'windows', 'fargate'])
      await this.rig.createRole(HUB, `batch-${role}`);
    return variables({ subnet_ids: JSON.stringify(this.vpc.subnetIds) });
  }

  async 'client-certificate'() {
    const cluster = this.rig.cluster('vault');
    const hub = this.rig.cluster('control');
    await hub.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'argocd' } });
    const { certPem, keyPem } = await cluster.clientCertificate('argocd', []);
    const { endpoint: server, caData: ca } = cluster;
    return variables({ kubeconfig: hub.kubeconfig, server, ca, certificate: base64(certPem), key: base64(keyPem) });
  }

  'cluster-module'() {
    return this.clustersToCreate('module', { addons: [] });
  }

  'discovery-publisher'() {
    return { name: 'discovery' };
  }

  estate() {
    const policyFile = join(root, 'examples/estate/shared/external-dns.json');
    return { spokeDefaults: { podRoles: { external_dns: { policyFile } } } };
  }

  async managed() {
    await this.rig.control('addIdentity', { account: HUB, group: 'platform' });
  }

  async 'multi-account'() {
    for (const account of [HUB, PROD]) {
      await this.rig
        .aws(account)
        .iam.createPolicy({ PolicyName: 'boundary', PolicyDocument: JSON.stringify(ANYTHING) });
    }
  }

  /** All in the hub's account, since moto cannot share a transit gateway. */
  async network() {
    const { ec2 } = this.rig.aws();
    const vpc = await this.rig.createVpc({ cidr: '10.1.0.0/16' });
    const transitGateway = await createTransitGateway(this.rig, this.vpc, vpc);
    // The example keeps its own address ranges.
    for (const side of [transitGateway.hub, transitGateway.spoke]) delete side.cidrs;
    const spokes = {};
    for (const id of ['shop', 'blog', 'tools']) {
      const cluster = `private-${id}`;
      const { GroupId } = await ec2.createSecurityGroup({ GroupName: id, Description: id, VpcId: vpc.vpcId });
      await this.cluster(HUB, 'eu-west-1', cluster, { vpc: { ...vpc, clusterSecurityGroupId: GroupId } });
      spokes[id] = {
        cluster,
        network: id === 'tools' ? { allowFrom: [vpc.clusterSecurityGroupId] } : { transitGateway },
      };
    }
    return { accounts: { prod: { id: HUB, deployRole: 'terraform' } }, spokes };
  }

  'own-stack'() {
    return this.clustersToCreate('own');
  }

  async platform() {
    const { rig } = this;
    for (const account of [HUB, PROD, TEAM]) {
      const policy = { PolicyName: 'load-balancer-controller', PolicyDocument: JSON.stringify(ANYTHING) };
      await rig.aws(account).iam.createPolicy(policy);
      for (const set of ['ShopDev', 'SearchDev'])
        await rig.createRole(account, `AWSReservedSSO_${set}_0123456789abcdef`, { path: SSO_PATH });
      for (const region of ['eu-west-1', 'us-east-1'])
        await rig.aws(account, region).ssm.putParameter({ Name: '/acme/domain', Type: 'String', Value: 'example.com' });
    }
    await rig.aws().ssm.putParameter({ Name: '/acme/okta', Type: 'SecureString', Value: '{"clientSecret":"secret"}' });
  }

  async principals() {
    await this.rig.createRole(TEAM, 'sre', { path: '/teams/' });
    await this.rig.createRole(TEAM, 'ci');
    await this.rig.createRole(PROD, 'AWSReservedSSO_Support_0123456789abcdef', { path: SSO_PATH });
  }

  tanzu() {
    const kubeconfig = { path: this.rig.cluster('control').kubeconfig, context: 'control' };
    return { tanzu: { dc1: { supervisor: { kubeconfig } } } };
  }

  async tokens() {
    const key = await this.aws('kms', 'create-key', '--query', 'KeyMetadata.KeyId', '--output', 'text');
    await this.aws('kms', 'create-alias', '--alias-name', 'alias/argocd-fleet', '--target-key-id', key);
    return { spokes: { edge: { kubeconfig: { path: this.rig.cluster('legacy').kubeconfig, context: 'legacy' } } } };
  }

  async 'typed-fleet'() {
    for (const region of ['eu-west-1', 'us-east-1']) await this.cluster(PROD, region, 'shop');
  }
}
