// Checks projects, Applications and sets: each by itself, and against what it names.
import { checkApplication } from '../../argocd/checks/application';
import { checkProject } from '../../argocd/checks/project';
import { discoveredProblem } from '../../argocd/discovered';
import { FieldCheck, optionSchema, specSchemaOf } from '../../argocd/fields';
import { allGenerators, selectedClusters } from '../../argocd/generators';
import { DEFAULT_PROJECT, type SetSettings, sizeProblem } from '../../argocd/objects';
import { denies, isPattern } from '../../argocd/project-rules';
import type { ClusterSelector } from '../../argocd/selectors';
import { withUnknowns } from '../../argocd/templates/values';
import { groupBy, listAt, valueAt } from '../../base/documents';
import { Findings, type KeyPath, show } from '../../base/problems';
import { checkCharacters } from '../../go-yaml/characters';
import { isToken } from '../../terraform/encode';
import { at, type ObjectEntry } from '../entries';
import type { Inventory } from '../inventory';
import type { ReferenceCheck } from './references';

/** Checks Argo CD's fields under the options in which they were written, and then in the object that those make up. */
function checkFields(entry: ObjectEntry, findings: Findings): void {
  const { options = {}, object } = entry;
  const [written, whole] = [new Findings(), new Findings()];
  const check = new FieldCheck(written, isToken);
  for (const [key, value] of Object.entries(options))
    check.value(value, optionSchema(object.kind, key), { path: at(entry, key), isPartial: true });
  checkCharacters(entry.options ?? object, at(entry), written);
  findings.errors.push(...written.errors);
  // A fault that has been reported at an option would show again in the whole, in other words.
  const [own] = at(entry);
  if (!findings.errors.some(({ path }) => path[0] === own))
    new FieldCheck(whole, isToken).value(object.spec, specSchemaOf(object.kind), { path: at(entry, 'spec') });
  findings.errors.push(...whole.errors);
  findings.warnings.push(...(entry.options ? written : whole).warnings);
}

function checkSelector(inventory: Inventory, selector: ClusterSelector, path: KeyPath, findings: Findings) {
  const { matching, undecided } = inventory.select(selector);
  if (undecided.length > 0)
    findings.error(
      path,
      `only Terraform knows whether ${show(undecided[0])} has these labels; select by labels that the fleet gives`,
    );
  else if (matching.length === 0)
    findings.warn(
      path,
      `${show(selector)} matches no spoke that this fleet lists; check the spokes' labels. The hub goes in clusters, as in-cluster`,
    );
}

function checkAppProject(inventory: Inventory, entry: ObjectEntry, references: ReferenceCheck, findings: Findings) {
  const { object, options = {} } = entry;
  const selector = options.clusterSelector as ClusterSelector | undefined;
  if (selector) checkSelector(inventory, selector, at(entry, 'clusterSelector'), findings);
  // Only now is it known how many destinations the selector gives.
  if (selector) findings.error(at(entry, 'clusterSelector'), sizeProblem(inventory.objectOf(entry)));
  const exists = (cluster: unknown, ...key: KeyPath) => {
    if (typeof cluster !== 'string' || !cluster) return;
    if (denies(cluster)) references.deniedClusterExists(cluster.slice(1), at(entry, ...key));
    else if (!isPattern(cluster)) references.clusterExists(cluster, at(entry, ...key));
  };
  listAt(options, 'clusters').forEach((cluster, index) => exists(cluster, 'clusters', index));
  listAt(options, 'destinations').forEach((each, index) => exists(valueAt(each, 'name'), 'destinations', index));
  checkProject(object.metadata.name, inventory.projectOptions(entry), at(entry), findings, inventory.namedClusters);
}

function checkOneApplication(entry: ObjectEntry, references: ReferenceCheck, findings: Findings): void {
  const { metadata, spec } = entry.object;
  if (entry.options) checkApplication(metadata.name, entry.options, at(entry), findings);
  references.uniqueApplication(metadata.name, entry);
  // An Application, unlike a set's template, may leave its project empty.
  references.workload(
    withUnknowns({ ...spec, project: spec.project || DEFAULT_PROJECT }),
    at(entry),
    entry.options?.cluster ? 'cluster' : 'spec',
  );
}

function warnOfIdleSelectors(inventory: Inventory, entry: ObjectEntry, findings: Findings): void {
  const { clusterSelector } = entry.options as SetSettings;
  for (const { generator } of allGenerators(withUnknowns(entry.object.spec))) {
    const selector = valueAt(generator, 'clusters', 'selector');
    if (!selector || selectedClusters(selector, inventory.namedClusters).length > 0) continue;
    findings.warn(
      at(entry, clusterSelector ? 'clusterSelector' : 'generators'),
      `${show(clusterSelector ?? selector)} matches no cluster that this fleet lists; check the spokes' labels`,
    );
  }
}

function checkSet(inventory: Inventory, entry: ObjectEntry, references: ReferenceCheck, findings: Findings): void {
  const { object, options } = entry;
  listAt(options, 'clusters').forEach((name, index) =>
    references.clusterExists(String(name), at(entry, 'clusters', index)),
  );
  const excludes = inventory.excludesDiscovered(object);
  if (excludes) findings.error(at(entry), discoveredProblem(object, inventory.knowsHubBySecret));
  if (inventory.hub && (excludes || !inventory.discover)) warnOfIdleSelectors(inventory, entry, findings);
  const { applications, findings: own } = inventory.generate(entry);
  for (const { path, message } of own.errors) findings.error(at(entry, ...path), message);
  for (const { path, message } of own.warnings) findings.warn(at(entry, ...path), message);
  const path = at(entry);
  for (const { name, spec, certainty } of applications) {
    if (certainty !== 'doubtful') references.workload(spec, path, 'template');
    if (certainty === 'sure') references.uniqueApplication(name, entry);
  }
}

/** A `GitOps` deletes each object of its name that its own code lacks. */
function checkOwners({ writers }: Inventory, findings: Findings): void {
  for (const [name, [first, ...others]] of groupBy(writers, (writer) => writer.name)) {
    for (const other of name && first ? others : [])
      findings.error(
        at(other, 'name'),
        `${first?.owner.node.path} has the name ${show(name)} too, so each would delete the other's objects; ` +
          "rename one, or use the hub's own gitOps",
      );
  }
}

export function checkObjects(inventory: Inventory, references: ReferenceCheck, findings: Findings): void {
  checkOwners(inventory, findings);
  for (const writer of inventory.writers)
    writer.discover?.projects.forEach((name, index) =>
      references.projectExists(name, at(writer, 'discover', 'projects', index)),
    );
  for (const entry of inventory.objectsOfKind('AppProject')) checkAppProject(inventory, entry, references, findings);
  for (const entry of inventory.objectsOfKind('Application')) checkOneApplication(entry, references, findings);
  for (const entry of inventory.sets) checkSet(inventory, entry, references, findings);
  for (const entry of inventory.objects) checkFields(entry, findings);
}
