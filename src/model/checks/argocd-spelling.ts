// Catches slips in Argo CD's most used fields at synth. The full check is at apply, against the hub's own CRDs,
// since a field that is unknown here may belong to a later Argo CD.
import { isDocument } from '../documents';
import { type Findings, type KeyPath, show } from '../problems';
import { nearest } from '../suggest';

const SOURCE = 'repoURL path chart targetRevision tagPrefix ref name helm kustomize directory plugin';
const RESOURCE = 'group kind name';

/** The fields of each map, or of each list's items, by the key that holds it. */
const FIELDS = new Map(
  Object.entries({
    source: SOURCE,
    sources: SOURCE,
    helm:
      'releaseName valueFiles values valuesObject parameters fileParameters ignoreMissingValueFiles passCredentials ' +
      'skipCrds skipSchemaValidation skipTests version namespace kubeVersion apiVersions',
    directory: 'recurse include exclude jsonnet',
    syncPolicy: 'automated syncOptions retry managedNamespaceMetadata',
    automated: 'enabled prune selfHeal allowEmpty',
    ignoreDifferences: 'group kind name namespace jsonPointers jqPathExpressions managedFieldsManagers',
    destinations: 'name server namespace',
    clusterResourceWhitelist: RESOURCE,
    clusterResourceBlacklist: RESOURCE,
  }).map(([key, fields]) => [key, fields.split(' ')]),
);

function checkFields(value: unknown, fields: readonly string[], path: KeyPath, findings: Findings): void {
  if (Array.isArray(value)) value.forEach((item, index) => checkFields(item, fields, [...path, index], findings));
  if (!isDocument(value)) return;
  for (const key of Object.keys(value).filter((each) => !fields.includes(each))) {
    const meant = nearest(key, fields);
    if (meant === undefined) continue;
    const message = `Argo CD has no field ${show(key)} here; did you mean "${meant}"?`;
    if (key.toLowerCase().replace(/[-_]/g, '') === meant.toLowerCase()) findings.error([...path, key], message);
    else findings.warn([...path, key], `${message} The apply fails unless the hub's Argo CD knows it`);
  }
  checkSpelling(value, path, findings);
}

export function checkSpelling(settings: object, path: KeyPath, findings: Findings): void {
  for (const [key, value] of Object.entries(settings)) {
    const fields = FIELDS.get(key);
    if (fields) checkFields(value, fields, [...path, key], findings);
  }
}
