// The one place that decides between real CRDs and our own, which accept any field.
const { createHash, randomUUID } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const YAML = require('yaml');
const { readJson } = require('./files');
const { prefix } = require('./programs');

/** Name: kind, versions (the stored one last) and, unless it is namespaced, scope. */
const KNOWN = {
  'applications.argoproj.io': ['Application', ['v1alpha1']],
  'applicationsets.argoproj.io': ['ApplicationSet', ['v1alpha1']],
  'appprojects.argoproj.io': ['AppProject', ['v1alpha1']],
  'argocds.argoproj.io': ['ArgoCD', ['v1alpha1', 'v1beta1']],
  'argocds.argocd-service.vsphere.vmware.com': ['ArgoCD', ['v1alpha1']],
  'clusters.cluster.x-k8s.io': ['Cluster', ['v1beta1', 'v1beta2']],
  'clusterresourcesets.addons.cluster.x-k8s.io': ['ClusterResourceSet', ['v1beta1', 'v1beta2']],
  'antreaconfigs.cni.tanzu.vmware.com': ['AntreaConfig', ['v1alpha1']],
  'clusternetworkpolicies.crd.antrea.io': ['ClusterNetworkPolicy', ['v1beta1'], 'Cluster'],
  'assign.mutations.gatekeeper.sh': ['Assign', ['v1alpha1', 'v1beta1', 'v1'], 'Cluster'],
  'assignmetadata.mutations.gatekeeper.sh': ['AssignMetadata', ['v1alpha1', 'v1beta1', 'v1'], 'Cluster'],
  'externalsecrets.external-secrets.io': ['ExternalSecret', ['v1']],
  'secretstores.external-secrets.io': ['SecretStore', ['v1']],
  'pushsecrets.external-secrets.io': ['PushSecret', ['v1alpha1']],
};
const ARGO_CD = ['applications.argoproj.io', 'applicationsets.argoproj.io', 'appprojects.argoproj.io'];

const folder = process.env.RIG_SCHEMAS ?? path.join(__dirname, '..', '..', '..', 'shared', 'schemas');
const available = fs.existsSync(folder);
const groupOf = (name) => name.slice(name.indexOf('.') + 1);

let texts;
function realTexts() {
  texts ??= (available ? fs.readdirSync(folder, { recursive: true }) : [])
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => ({ file, text: fs.readFileSync(path.join(folder, file), 'utf8') }));
  return texts;
}

/** Parsing megabytes of YAML takes seconds, so the result is kept beside the programs. */
function parseOnce(text) {
  const file = path.join(prefix, `crd-${createHash('sha256').update(text).digest('hex')}.json`);
  if (!fs.existsSync(file)) {
    const draft = `${file}.${randomUUID()}`;
    fs.writeFileSync(draft, JSON.stringify(YAML.parse(text)));
    fs.renameSync(draft, file);
  }
  return readJson(file);
}

function permissiveCrd(name) {
  const [kind, versions, scope = 'Namespaced'] = KNOWN[name];
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  // Argo CD writes only an ApplicationSet's status through the subresource.
  const subresources = kind === 'ApplicationSet' ? { status: {} } : undefined;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name },
    spec: {
      group: groupOf(name),
      scope,
      names: { kind, plural: name.split('.')[0] },
      versions: versions.map((each) => ({
        name: each,
        served: true,
        storage: each === versions.at(-1),
        schema,
        subresources,
      })),
    },
  };
}

function crd(name) {
  const real = realTexts().find(({ text }) => text.includes(`\n  name: ${name}\n`));
  return real ? parseOnce(real.text) : permissiveCrd(name);
}

/** The CRDs with this name or group. */
function crds(wanted) {
  const names =
    wanted === 'argocd' ? ARGO_CD : Object.keys(KNOWN).filter((name) => [name, groupOf(name)].includes(wanted));
  if (!names.length) throw new Error(`the rig knows no CRD ${wanted}: add it to ${__filename}`);
  return names.map(crd);
}

const crdNameOf = ({ apiVersion, kind }) =>
  Object.keys(KNOWN).find((name) => KNOWN[name][0] === kind && apiVersion.startsWith(`${groupOf(name)}/`));

function chartValues() {
  const values = realTexts().find(({ file }) => /argo-cd-.*values\.yaml$/.test(file));
  return values && YAML.parse(values.text);
}

module.exports = { available, crds, crdNameOf, chartValues };
