const { randomBytes } = require('node:crypto');
const path = require('node:path');
const { createIdentity } = require('./api-server');
const { presignToken } = require('./aws-clients');
const { createAuthority, createSigned } = require('./certificates');
const { startControllerManager } = require('./controller-manager');
const { writeFiles } = require('./files');
const { requestJson } = require('./http');
const { KubeClient, kubeconfigOf } = require('./kube');
const { DEFAULT_ACCOUNT, DEFAULT_REGION, POD_IDENTITY_AGENT, partitionOf } = require('./names');
const { nodesOf, writeNodeRows, writeNodes } = require('./nodes');

/** The options that EKS reports, and `update` can change. */
const EKS_DEFAULTS = {
  version: '1.34',
  authenticationMode: 'API_AND_CONFIG_MAP',
  endpointPublicAccess: true,
  endpointPrivateAccess: false,
  publicAccessCidrs: ['0.0.0.0/0'],
  vpc: undefined,
  autoMode: false,
  serviceIpv6Cidr: undefined,
  addons: [POD_IDENTITY_AGENT],
  nodegroups: ['default'],
  fargateProfiles: [],
};
const DEFAULTS = {
  ...EKS_DEFAULTS,
  ...{ name: undefined, account: DEFAULT_ACCOUNT, region: DEFAULT_REGION },
  ...{
    eks: true,
    paper: false,
    created: true,
    oidcProvider: false,
    controllerManager: false,
    podSecurity: undefined,
    namespaces: [],
    crds: [],
  },
};

/** Nothing pulls it. It tells doctor which programs the pod has, and names the version that the rig runs. */
const ARGOCD_IMAGE = 'argoproj/argocd:v3.4.3';

const hex = (length) => randomBytes(length).toString('hex').slice(length);
const inventVpc = () => ({
  vpcId: `vpc-${hex(17)}`,
  subnetIds: [`subnet-${hex(17)}`, `subnet-${hex(17)}`],
  clusterSecurityGroupId: `sg-${hex(17)}`,
});

function refuseUnknown(options, known) {
  const unknown = Object.keys(options).find((key) => !(key in known));
  if (unknown) throw new Error(`unknown cluster option ${unknown}; known: ${Object.keys(known).join(', ')}`);
}

class Cluster extends KubeClient {
  #rig;
  #apiServer;
  #controllerManager;
  #computeRoles;
  #successorCa;

  constructor(rig, key, options) {
    super();
    refuseUnknown(options, DEFAULTS);
    this.#rig = rig;
    this.options = { ...DEFAULTS, eks: rig.hasAws, ...options };
    const { name = key, account, region } = this.options;
    Object.assign(this, { name, account, region, context: key });
    this.arn = `arn:${partitionOf(region)}:eks:${region}:${account}:cluster/${name}`;
    this.kubeconfig = path.join(rig.folder(key), 'kubeconfig');
  }

  async start() {
    const rig = this.#rig;
    const { eks, paper, created, controllerManager, podSecurity, namespaces, crds } = this.options;
    const { name, account, region } = this;
    this.#apiServer = paper ? undefined : await rig.station.apiServer({ region, podSecurity });
    const source = this.#apiServer ?? (await createIdentity(rig.station, region));
    const { id, dir, issuer, caPem, adminToken, signingKey, builtInRoles } = source;
    const { endpoint = `https://${id}.${region}.eks.invalid` } = source;
    const caData = Buffer.from(caPem).toString('base64');
    Object.assign(this, { id, dir, issuer, endpoint, caPem, caData, adminToken });

    if (!paper) {
      this.#writeKubeconfig(this.kubeconfig, {});
      if (controllerManager) this.#controllerManager = await startControllerManager(rig, this);
      for (const namespace of namespaces) await this.ensureNamespace(namespace);
      await this.installCrds(crds);
    }
    if (!eks) return this;

    await rig.addAccount(account, { partition: partitionOf(region) });
    const description = { id, name, account, region, endpoint, caData, issuer, adminToken, created, builtInRoles };
    await rig.control('addCluster', { ...description, signingKey });
    const settings = Object.fromEntries(Object.keys(EKS_DEFAULTS).map((key) => [key, this.options[key]]));
    await this.update({
      ...settings,
      vpc: this.vpc ?? settings.vpc ?? inventVpc(),
      ...(!created && { nodegroups: [] }),
    });
    if (this.options.oidcProvider) {
      const provider = { Url: issuer, ClientIDList: ['sts.amazonaws.com'], ThumbprintList: [hex(40)] };
      await rig.aws(account, region).iam.createOpenIDConnectProvider(provider);
    }
    return this;
  }

  async update(changes) {
    refuseUnknown(changes, EKS_DEFAULTS);
    const { id, account, region } = this;
    const { nodegroups, fargateProfiles, vpc, ...settings } = changes;
    Object.assign(this.options, changes);
    if (vpc) this.vpc = vpc.vpcId ? vpc : await this.#rig.createVpc({ account, region, ...vpc });
    await this.#rig.control('updateCluster', { id, vpc: this.vpc, ...settings });
    if (nodegroups || fargateProfiles) await this.#replaceCompute();
    else if ('autoMode' in changes && !this.options.paper) await writeNodes(this);
  }

  async #replaceCompute() {
    const { nodegroups, fargateProfiles, paper, authenticationMode } = this.options;
    const previous = this.#computeRoles;
    this.#computeRoles = await this.#rig.control('setCompute', { id: this.id, nodegroups, fargateProfiles });
    if (paper) return;
    await writeNodes(this);
    if (authenticationMode !== 'API') await writeNodeRows(this, this.#computeRoles, previous);
  }

  /** The first step of a rotation: EKS reports a second CA, and the API server still uses the first. */
  async appendCa() {
    const dir = this.#rig.folder(`${this.context}-successor`);
    this.#successorCa = { dir, ...(await createAuthority(this.#rig, dir)) };
    this.caPem += this.#successorCa.certPem;
    this.caData = Buffer.from(this.caPem).toString('base64');
    if (!this.options.paper) this.#writeKubeconfig(this.kubeconfig, {});
    await this.#rig.control('updateCluster', { id: this.id, caData: this.caData });
  }

  /** The second step: new connections get a certificate from the successor. EKS goes on reporting both. */
  activateCa() {
    return this.#apiServer.useCertificateOf(this.#successorCa);
  }

  /** The API server stops, and its objects stay. */
  async goOffline() {
    await Promise.all([this.#apiServer?.stop(), this.#controllerManager?.stop()]);
  }

  async comeBack() {
    await this.#apiServer.resume();
    if (this.options.controllerManager) this.#controllerManager = await startControllerManager(this.#rig, this);
  }

  async destroy() {
    await this.goOffline();
    if (this.options.eks) await this.#rig.control('removeCluster', { id: this.id });
    this.adminToken = undefined;
  }

  async rebuild() {
    await this.destroy();
    return this.start();
  }

  kubectl(args, { token, input } = {}) {
    const kubeconfig = token ? this.kubeconfigFor({ token }) : this.kubeconfig;
    return this.#rig.run('kubectl', ['--kubeconfig', kubeconfig, ...args], { input });
  }

  kubeconfigFor(options = {}) {
    return this.#writeKubeconfig(path.join(this.dir, `kubeconfig-${hex(8)}`), options);
  }

  #writeKubeconfig(file, { token = this.adminToken, namespace }) {
    const server = { server: this.endpoint, 'certificate-authority-data': this.caData };
    writeFiles('', { [file]: kubeconfigOf(this.context, server, { token }, namespace) });
    return file;
  }

  clientCertificate(user, groups = []) {
    const subject = `/CN=${user}${groups.map((group) => `/O=${group}`).join('')}`;
    return createSigned(this.#rig, this.dir, `client-${hex(8)}`, subject, 'extendedKeyUsage=clientAuth');
  }

  token(who = this.account, { clusterName = this.name } = {}) {
    return presignToken({
      endpoint: this.#rig.awsUrl,
      credentials: this.#rig.credentials(who),
      region: this.region,
      clusterName,
    });
  }

  #agentUrl(namespace, serviceAccount) {
    return `${this.#rig.awsUrl}/_pod/${this.id}/${namespace}/${serviceAccount}`;
  }

  async podCredentials(namespace, serviceAccount) {
    const { status, body } = await requestJson(this.#agentUrl(namespace, serviceAccount));
    if (status !== 200) throw new Error(`${body.code}: ${body.message}`);
    return { accessKeyId: body.AccessKeyId, secretAccessKey: body.SecretAccessKey, sessionToken: body.Token };
  }

  /** What EKS's webhook would inject into a pod now. An association outranks the annotation. */
  async podIdentityVariables(namespace, serviceAccount) {
    if (!this.options.eks) return {};
    const tokenFile = (token) => {
      const file = path.join(this.dir, `token-${hex(8)}`);
      writeFiles('', { [file]: token });
      return file;
    };
    const regional = {
      AWS_STS_REGIONAL_ENDPOINTS: 'regional',
      AWS_REGION: this.region,
      AWS_DEFAULT_REGION: this.region,
    };
    if (await this.#rig.control('hasAssociation', { id: this.id, namespace, serviceAccount })) {
      return {
        ...regional,
        AWS_CONTAINER_CREDENTIALS_FULL_URI: this.#agentUrl(namespace, serviceAccount),
        AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE: tokenFile(serviceAccount),
      };
    }
    const annotations = (await this.get('serviceaccount', serviceAccount, namespace))?.metadata.annotations ?? {};
    if (!annotations['eks.amazonaws.com/role-arn']) return {};
    const audience = annotations['eks.amazonaws.com/audience'] ?? 'sts.amazonaws.com';
    return {
      ...regional,
      AWS_ROLE_ARN: annotations['eks.amazonaws.com/role-arn'],
      AWS_WEB_IDENTITY_TOKEN_FILE: tokenFile(await this.serviceAccountToken(namespace, serviceAccount, [audience])),
    };
  }

  /** The variables that a kubelet would give the pod's container. */
  async variablesOfPod(namespace, name) {
    const [{ env = [], envFrom = [] }] = (await this.get('pod', name, namespace)).spec.containers;
    const variables = [];
    for (const { secretRef, configMapRef, prefix = '' } of envFrom) {
      const data = secretRef
        ? await this.secretData(secretRef.name, namespace)
        : (await this.get('configmap', configMapRef.name, namespace)).data;
      variables.push(...Object.entries(data).map(([key, value]) => [prefix + key, value]));
    }
    return Object.fromEntries([...variables, ...env.map((variable) => [variable.name, variable.value])]);
  }

  async admitPod({ namespace, name, serviceAccount, labels, env: own, envFrom }) {
    const variables = await this.podIdentityVariables(namespace, serviceAccount);
    const env = Object.entries({ ...variables, ...own }).map(([key, value]) => ({ name: key, value }));
    if (await this.get('pod', name, namespace)) await this.remove('pod', name, namespace);
    const spec = {
      serviceAccountName: serviceAccount,
      nodeName: this.options.eks ? Object.keys(nodesOf(this.options))[0] : undefined,
      terminationGracePeriodSeconds: 0, // No kubelet would confirm the deletion.
      containers: [{ name: 'main', image: ARGOCD_IMAGE, env, envFrom }],
    };
    await this.ensure({ apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace, labels }, spec });
    const running = { body: { status: { phase: 'Running' } }, contentType: 'application/merge-patch+json' };
    await this.request('PATCH', `/api/v1/namespaces/${namespace}/pods/${name}/status`, running);
    return variables;
  }
}

module.exports = { Cluster };
