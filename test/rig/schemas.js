// The CRDs of the rig. Those of Argo CD and External Secrets come from npm packages, and are strict in every clone. The
// others accept any field, unless RIG_SCHEMAS names a folder with the real ones.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const YAML = require('yaml');
const { schemas: argoCdSchemas } = require('../../src/argocd/schemas.generated');
const { readJson, writeWhole } = require('./files');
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
/** The CRDs whose types are in @kubernetes-models/external-secrets. */
const EXTERNAL_SECRETS = Object.keys(KNOWN).filter((name) => name.endsWith('.external-secrets.io'));
const SHORT_NAMES = { Application: ['app'], ApplicationSet: ['appset'], AppProject: ['appproj'] };
const CHART_VALUES = 'argo-cd-values.yaml';
const ANY_FIELD = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

const folder = process.env.RIG_SCHEMAS;
const groupOf = (name) => name.slice(name.indexOf('.') + 1);

let texts;
/** The text of a CRD, or of the chart's values, if RIG_SCHEMAS has it. */
function suppliedText(name) {
  texts ??= (folder ? fs.readdirSync(folder, { recursive: true }) : [])
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => ({ file, text: fs.readFileSync(path.join(folder, file), 'utf8') }));
  return texts.find(({ file, text }) =>
    name === CHART_VALUES ? /argo-cd-.*values\.yaml$/.test(file) : text.includes(`\n  name: ${name}\n`),
  )?.text;
}

/** Parsing megabytes of YAML takes seconds, so the result is kept beside the programs. */
function supplied(name) {
  const text = suppliedText(name);
  if (text === undefined) return undefined;
  const file = path.join(prefix, `crd-${createHash('sha256').update(text).digest('hex')}.json`);
  if (!fs.existsSync(file)) writeWhole(file, JSON.stringify(YAML.parse(text)));
  return readJson(file);
}

function crdOf(name, openAPIV3Schema) {
  const [kind, versions, scope = 'Namespaced'] = KNOWN[name];
  // Argo CD writes only an ApplicationSet's status through the subresource.
  const subresources = kind === 'ApplicationSet' ? { status: {} } : undefined;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name },
    spec: {
      group: groupOf(name),
      scope,
      names: { kind, plural: name.split('.')[0], shortNames: SHORT_NAMES[kind] },
      versions: versions.map((each) => ({
        name: each,
        served: true,
        storage: each === versions.at(-1),
        schema: { openAPIV3Schema },
        subresources,
      })),
    },
  };
}

function schemaWithoutRealCrd(name) {
  if (!EXTERNAL_SECRETS.includes(name)) return ANY_FIELD;
  const [kind, [version]] = KNOWN[name];
  // This loads the TypeScript compiler, which few tests need.
  const { deriveSchemas } = require('../../scripts/argocd-schemas/derive');
  return deriveSchemas(`external-secrets/${groupOf(name)}/${version}`, [kind])[kind];
}

function crd(name) {
  if (!ARGO_CD.includes(name)) return supplied(name) ?? crdOf(name, schemaWithoutRealCrd(name));
  const openApiOnly = (key, value) => (key === 'decodedAs' ? undefined : value);
  return crdOf(name, JSON.parse(JSON.stringify(argoCdSchemas[KNOWN[name][0]], openApiOnly)));
}

/**
 * Argo CD's CRDs spell out a source or a template again wherever one can stand, which costs an API server and each of
 * its clients seconds. In this copy any field is accepted in what only Argo CD writes, in a generator's own template,
 * and in a generator inside another.
 */
function lean(definition) {
  const copy = JSON.parse(JSON.stringify(definition));
  const { properties } = copy.spec.versions[0].schema.openAPIV3Schema;
  for (const key of ['status', 'operation']) if (properties[key]) properties[key] = ANY_FIELD;
  for (const { properties: fields = {} } of Object.values(
    properties.spec.properties.generators?.items.properties ?? {},
  )) {
    if (fields.template) fields.template = ANY_FIELD;
    if (fields.generators) fields.generators = { type: 'array', items: ANY_FIELD };
  }
  return copy;
}

/** The CRDs with this name or group. */
function crds(wanted) {
  if (wanted === 'argocd-lean') return crds('argocd').map(lean);
  const names =
    wanted === 'argocd' ? ARGO_CD : Object.keys(KNOWN).filter((name) => [name, groupOf(name)].includes(wanted));
  if (!names.length) throw new Error(`the rig knows no CRD ${wanted}: add it to ${__filename}`);
  return names.map(crd);
}

const crdNameOf = ({ apiVersion, kind }) =>
  Object.keys(KNOWN).find((name) => KNOWN[name][0] === kind && apiVersion.startsWith(`${groupOf(name)}/`));

/** Whether the API server will refuse an unknown field in an object of this CRD. */
const isStrict = (name) =>
  ARGO_CD.includes(name) || EXTERNAL_SECRETS.includes(name) || suppliedText(name) !== undefined;

/** jest's `test`, or a skip that names what only RIG_SCHEMAS can supply. jest/skipped.js prints it after the run. */
function testWith(...names) {
  const missing = names.filter((name) => !EXTERNAL_SECRETS.includes(name) && suppliedText(name) === undefined);
  if (missing.length === 0) return globalThis.test;
  return (title, body) => globalThis.test.skip(`${title} [RIG_SCHEMAS lacks ${missing.join(', ')}]`, body);
}

module.exports = { ARGO_CD, CHART_VALUES, crdNameOf, crds, isStrict, supplied, testWith };
