// Starts the real Kubernetes programs.
const { generateKeyPairSync } = require('node:crypto');
const path = require('node:path');
const { createSigned } = require('./certificates');
const { eventually } = require('./eventually');
const { writeFiles } = require('./files');
const { requestJson } = require('./http');
const { freePort, isListening } = require('./processes');

const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);

const kubeconfigOf = (name, cluster, user, namespace) => ({
  apiVersion: 'v1',
  kind: 'Config',
  'current-context': name,
  clusters: [{ name, cluster }],
  users: [{ name, user }],
  contexts: [{ name, context: { cluster: name, user: name, namespace } }],
});

/** One etcd serves all of a rig's API servers. */
async function startEtcd(rig) {
  const [port, peerPort] = [await freePort(), await freePort()];
  const [client, peer] = [port, peerPort].map((each) => `http://127.0.0.1:${each}`);
  const args = flags({
    'data-dir': rig.folder('etcd'),
    'listen-client-urls': client,
    'advertise-client-urls': client,
    'listen-peer-urls': peer,
    'initial-advertise-peer-urls': peer,
    'initial-cluster': `default=${peer}`,
    'unsafe-no-fsync': true,
  });
  await rig.processes.server('etcd', 'etcd', args, { env: rig.baseEnv, ready: () => isListening(port) });
  return client;
}

function createSigningKeys() {
  const publicKeyEncoding = { type: 'spki', format: 'pem' };
  const privateKeyEncoding = { type: 'sec1', format: 'pem' };
  return generateKeyPairSync('ec', { namedCurve: 'P-256', publicKeyEncoding, privateKeyEncoding });
}

function eksWebhooks(rig, { dir, id }) {
  for (const hook of ['authenticate', 'authorize']) {
    writeFiles(dir, { [hook]: kubeconfigOf('eks', { server: `${rig.awsUrl}/_${hook}/${id}` }, {}) });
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
function podSecurityDefault({ dir, options }) {
  const configuration = {
    apiVersion: 'pod-security.admission.config.k8s.io/v1',
    kind: 'PodSecurityConfiguration',
    defaults: { enforce: options.podSecurity },
  };
  const type = { apiVersion: 'apiserver.config.k8s.io/v1', kind: 'AdmissionConfiguration' };
  writeFiles(dir, { 'admission.yaml': { ...type, plugins: [{ name: 'PodSecurity', configuration }] } });
  return { 'admission-control-config-file': 'admission.yaml' };
}

const createServerCertificate = (rig, dir) =>
  createSigned(rig, dir, 'server', '/CN=kube-apiserver', 'subjectAltName=IP:127.0.0.1,DNS:kubernetes');

/** The API server watches these two files. */
async function replaceServerCertificate(rig, cluster, authority) {
  const { certPem, keyPem } = await createServerCertificate(rig, authority.dir);
  writeFiles(cluster.dir, { 'server.crt': certPem, 'server.key': keyPem });
  await eventually(() => requestJson(`${cluster.endpoint}/readyz`, { ca: authority.certPem }));
}

async function startApiServer(rig, cluster, signingKey) {
  const { dir, id } = cluster;
  writeFiles(dir, { 'signing.key': signingKey, 'tokens.csv': `${cluster.adminToken},admin,admin,system:masters\n` });
  await createServerCertificate(rig, dir);
  const args = flags({
    'etcd-servers': await rig.etcd(),
    'etcd-prefix': `/${id}`,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': new URL(cluster.endpoint).port,
    'endpoint-reconciler-type': 'none',
    'service-cluster-ip-range': '10.100.0.0/16',
    'tls-cert-file': 'server.crt',
    'tls-private-key-file': 'server.key',
    'client-ca-file': 'ca.crt',
    'token-auth-file': 'tokens.csv',
    'service-account-issuer': cluster.issuer,
    'service-account-key-file': 'signing.key',
    'service-account-signing-key-file': 'signing.key',
    'api-audiences': 'https://kubernetes.default.svc',
    'authorization-mode': 'RBAC',
    'disable-admission-plugins': 'ServiceAccount',
    // These only cost time here.
    'enable-priority-and-fairness': false,
    'watch-cache': false,
    'etcd-count-metric-poll-period': 0,
    profiling: false,
    ...(cluster.options.podSecurity && podSecurityDefault(cluster)),
    ...(cluster.options.eks && eksWebhooks(rig, cluster)),
  });
  const ready = async () =>
    (await cluster.request('GET', '/readyz')).status === 200 &&
    (await cluster.request('GET', '/api/v1/namespaces/default')).status === 200;
  return rig.processes.server(`${cluster.context}-apiserver`, 'kube-apiserver', args, {
    env: { ...rig.baseEnv, GOGC: '400' },
    cwd: dir,
    ready,
  });
}

function startControllerManager(rig, cluster) {
  const args = flags({
    kubeconfig: cluster.kubeconfig,
    controllers:
      'serviceaccount,serviceaccount-token,namespace,garbagecollector,clusterrole-aggregation,root-ca-cert-publisher',
    'service-account-private-key-file': 'signing.key',
    'root-ca-file': 'ca.crt',
    'leader-elect': false,
    'secure-port': 0,
    'kube-api-qps': 200,
    'kube-api-burst': 400,
  });
  const options = {
    env: rig.baseEnv,
    cwd: cluster.dir,
    ready: () => cluster.get('serviceaccount', 'default', 'default'),
  };
  return rig.processes.server(`${cluster.context}-controller-manager`, 'kube-controller-manager', args, options);
}

/** Gives view, edit and admin their rules, as the controller manager would, and returns those. */
async function aggregateBuiltInRoles(cluster) {
  const roles = {};
  let rules = [];
  for (const name of ['view', 'edit', 'admin']) {
    rules = [...rules, ...(await cluster.get('clusterrole', `system:aggregate-to-${name}`)).rules];
    await cluster.patch('clusterrole', name, undefined, { rules });
    roles[name] = rules;
  }
  return roles;
}

module.exports = {
  kubeconfigOf,
  startEtcd,
  createSigningKeys,
  startApiServer,
  replaceServerCertificate,
  startControllerManager,
  aggregateBuiltInRoles,
};
