// A real kube-apiserver, with the keys and the address that a cluster takes from it.
const { generateKeyPairSync, randomBytes } = require('node:crypto');
const path = require('node:path');
const { isDeepStrictEqual } = require('node:util');
const { createAuthority, createSigned } = require('./certificates');
const { eventually } = require('./eventually');
const { writeFiles } = require('./files');
const { requestJson } = require('./http');
const { KubeClient, kubeconfigOf } = require('./kube');
const { DEFAULT_REGION } = require('./names');
const { flags, freePort } = require('./processes');

/** What tells one cluster from another. A paper cluster has this too. */
async function createIdentity(station, region) {
  const id = randomBytes(16).toString('hex').toUpperCase();
  const dir = station.folder('cluster');
  const { publicKey, privateKey } = generateKeyPairSync('ec', {
    namedCurve: 'P-256',
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'sec1', format: 'pem' },
  });
  writeFiles(dir, { 'signing.key': privateKey });
  const issuer = `https://oidc.eks.${region}.amazonaws.com/id/${id}`;
  return { id, dir, issuer, signingKey: publicKey, caPem: (await createAuthority(station, dir)).certPem };
}

/** Every server has these, so that any rig can take it. They refuse everyone unless EKS knows the cluster. */
function eksWebhooks(station, { dir, id }) {
  for (const hook of ['authenticate', 'authorize']) {
    writeFiles(dir, { [hook]: kubeconfigOf('eks', { server: `${station.awsUrl}/_${hook}/${id}` }, {}) });
  }
  return {
    'authentication-token-webhook-config-file': path.join(dir, 'authenticate'),
    'authentication-token-webhook-cache-ttl': '0s',
    'authorization-mode': 'RBAC,Webhook',
    'authorization-webhook-config-file': path.join(dir, 'authorize'),
    'authorization-webhook-version': 'v1',
    'authorization-webhook-cache-authorized-ttl': '1ms',
    'authorization-webhook-cache-unauthorized-ttl': '1ms',
  };
}

/** The level that is enforced in each namespace that names none. */
function podSecurityDefault({ dir, settings }) {
  const configuration = {
    apiVersion: 'pod-security.admission.config.k8s.io/v1',
    kind: 'PodSecurityConfiguration',
    defaults: { enforce: settings.podSecurity },
  };
  const type = { apiVersion: 'apiserver.config.k8s.io/v1', kind: 'AdmissionConfiguration' };
  writeFiles(dir, { 'admission.yaml': { ...type, plugins: [{ name: 'PodSecurity', configuration }] } });
  return { 'admission-control-config-file': 'admission.yaml' };
}

const createServerCertificate = (station, dir) =>
  createSigned(station, dir, 'server', '/CN=kube-apiserver', 'subjectAltName=IP:127.0.0.1,DNS:kubernetes');

class ApiServer extends KubeClient {
  #station;
  #process;
  #contentAtStart;
  #hasOtherCertificate = false;

  /** `settings` are `{ region, podSecurity }`. */
  static async start(station, settings) {
    const server = Object.assign(new ApiServer(), await createIdentity(station, settings.region), {
      settings,
      endpoint: `https://127.0.0.1:${await freePort()}`,
      adminToken: randomBytes(16).toString('hex'),
    });
    server.#station = station;
    writeFiles(server.dir, { 'tokens.csv': `${server.adminToken},admin,admin,system:masters\n` });
    await server.resume();
    server.builtInRoles = await server.#aggregateBuiltInRoles();
    server.#contentAtStart = await (await station.etcd()).read(`/${server.id}`);
    return server;
  }

  has(settings) {
    return isDeepStrictEqual({ ...settings }, { ...this.settings });
  }

  /** Whether most rigs could use it. */
  get isUsual() {
    return this.has({ region: DEFAULT_REGION, podSecurity: undefined });
  }

  async resume() {
    const [station, { id, dir, settings }] = [this.#station, this];
    await createServerCertificate(station, dir);
    const args = flags({
      'etcd-servers': (await station.etcd()).url,
      'etcd-prefix': `/${id}`,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': new URL(this.endpoint).port,
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': '10.100.0.0/16',
      'tls-cert-file': 'server.crt',
      'tls-private-key-file': 'server.key',
      'client-ca-file': 'ca.crt',
      'token-auth-file': 'tokens.csv',
      'service-account-issuer': this.issuer,
      'service-account-key-file': 'signing.key',
      'service-account-signing-key-file': 'signing.key',
      'api-audiences': 'https://kubernetes.default.svc',
      'disable-admission-plugins': 'ServiceAccount',
      // These only cost time here.
      'enable-priority-and-fairness': false,
      'watch-cache': false,
      'etcd-count-metric-poll-period': 0,
      profiling: false,
      ...(settings.podSecurity && podSecurityDefault(this)),
      ...eksWebhooks(station, this),
    });
    const ready = async () =>
      (await this.request('GET', '/readyz')).status === 200 &&
      (await this.request('GET', '/api/v1/namespaces/default')).status === 200;
    const options = { env: { ...station.baseEnv, GOGC: '400', GOMEMLIMIT: '500MiB' }, cwd: dir, ready };
    this.#process = await station.processes.server(`apiserver-${id}`, 'kube-apiserver', args, options);
  }

  async stop() {
    await this.#process?.stop();
    this.#process = undefined;
  }

  /** The API server watches these two files. */
  async useCertificateOf(authority) {
    this.#hasOtherCertificate = true;
    const { certPem, keyPem } = await createServerCertificate(this.#station, authority.dir);
    writeFiles(this.dir, { 'server.crt': certPem, 'server.key': keyPem });
    await eventually(() => requestJson(`${this.endpoint}/readyz`, { ca: authority.certPem }));
  }

  /** Takes away all that was written since the start. Gives false if the server cannot become as new. */
  async empty() {
    if (!this.#process || this.#hasOtherCertificate) return false;
    const groups = async () => (await this.request('GET', '/apis')).body.groups.map(({ name }) => name);
    const added = (await this.list('customresourcedefinitions')).map(({ spec }) => spec.group);
    await (await this.#station.etcd()).restore(`/${this.id}`, this.#contentAtStart);
    await eventually(async () => !(await groups()).some((group) => added.includes(group)), { interval: 50 });
    return true;
  }

  /** Gives view, edit and admin their rules, as the controller manager would, and returns those. */
  async #aggregateBuiltInRoles() {
    const roles = {};
    let rules = [];
    for (const name of ['view', 'edit', 'admin']) {
      rules = [...rules, ...(await this.get('clusterrole', `system:aggregate-to-${name}`)).rules];
      await this.patch('clusterrole', name, undefined, { rules });
      roles[name] = rules;
    }
    return roles;
  }
}

module.exports = { ApiServer, createIdentity };
