import {
  applicationObject,
  applicationSetObject,
  type ArgoCdObject,
  DEFAULT_PROJECT,
  destinationProblem,
  isCompletedLater,
  setPolicyProblem,
  sourceProblem,
  templateProblem,
  workloadOf,
} from '../argocd-objects';
import { sortedEntries, valueAt } from '../documents';
import { clusterSelectors, fill, parameterSets, selects } from '../generators';
import { type Findings, type KeyPath, show } from '../problems';
import { isPattern, normalizeRepository } from '../project-rules';
import { repositoryProblems } from '../repository-rules';
import type { HubFleet } from '../resolved';
import { checkSpelling } from './argocd-spelling';
import { fixedText, ReferenceCheck } from './references';

function checkRepositories({ props }: HubFleet, references: ReferenceCheck, findings: Findings): void {
  const owners = new Map<string, string>();
  for (const [name, repository] of sortedEntries(props.repositories)) {
    const { url, project, credentialTemplate = false } = repository;
    const path = ['repositories', name];
    if (project) references.projectExists(project, [...path, 'project']);
    for (const [key, problem] of repositoryProblems(repository)) findings.error([...path, key], problem);
    const claim = JSON.stringify([normalizeRepository(url), project, credentialTemplate]);
    const other = owners.get(claim);
    if (other)
      findings.error([...path, 'url'], `${show(other)} is the same repository, and Argo CD uses one; keep one`);
    owners.set(claim, name);
  }
}

function checkProjects({ props }: HubFleet, references: ReferenceCheck, findings: Findings): void {
  for (const [name, project] of sortedEntries(props.projects)) {
    const { clusters, namespaces, destinations } = project;
    const path = ['projects', name];
    const exists = (cluster: unknown, ...key: KeyPath) =>
      typeof cluster === 'string' &&
      cluster &&
      !isPattern(cluster) &&
      references.clusterExists(cluster, [...path, ...key]);
    clusters?.forEach((cluster, index) => exists(cluster, 'clusters', index));
    destinations?.forEach((destination, index) => exists(destination.name, 'destinations', index));
    if (namespaces && !clusters)
      findings.error([...path, 'namespaces'], 'these are namespaces of clusters, and none is listed; add clusters');
    checkSpelling(project, path, findings);
  }
}

/** Checks each Application that the set is sure to generate, and the template for those that only Argo CD knows. */
function checkGenerated(set: ArgoCdObject, path: KeyPath, references: ReferenceCheck): void {
  // A patch or a generator's own template may replace anything in the template.
  const patch = `${String(set.spec.templatePatch)} ${JSON.stringify(set.spec.generators)}`;
  if (isCompletedLater(set) && /\b(project|destination|repoURL)\b/.test(patch)) return;
  references.workload(workloadOf(set), path, 'template');
  for (const parameters of parameterSets(set.spec.generators, [...references.clusters.values()])) {
    references.workload(fill(workloadOf(set), parameters), path, 'generators');
    const name = fixedText(fill(valueAt(set.spec, 'template', 'metadata', 'name'), parameters));
    if (name && !isCompletedLater(set)) references.uniqueApplication(name, path);
  }
}

function checkApplicationSets({ props }: HubFleet, references: ReferenceCheck, findings: Findings): void {
  const clusters = [...references.clusters.values()];
  for (const [name, set] of sortedEntries(props.applicationSets)) {
    const path = ['applicationSets', name];
    const object = applicationSetObject(name, set);
    findings.error([...path, 'source'], templateProblem(object));
    findings.error([...path, 'syncPolicy'], setPolicyProblem(set));
    findings.error([...path, 'template'], destinationProblem(workloadOf(object)));
    checkSpelling(set, path, findings);
    set.clusters?.forEach((cluster, index) => references.clusterExists(cluster, [...path, 'clusters', index]));
    for (const selector of clusterSelectors(object.spec.generators)) {
      if (clusters.some((cluster) => selects(selector, cluster) !== false)) continue;
      findings.warn(
        [...path, set.clusterSelector ? 'clusterSelector' : 'generators'],
        `${show(set.clusterSelector ?? selector)} matches no cluster that this fleet lists; check the spokes' labels`,
      );
    }
    checkGenerated(object, path, references);
  }
}

export function checkGitOps(fleet: HubFleet, findings: Findings): void {
  const { props } = fleet;
  const references = new ReferenceCheck(fleet, findings);
  checkRepositories(fleet, references, findings);
  if (props.lockDefaultProject && props.projects?.[DEFAULT_PROJECT]) {
    findings.error(['lockDefaultProject'], 'projects.default already says what that project may do; keep one');
  }
  props.discover?.projects?.forEach((name, index) => references.projectExists(name, ['discover', 'projects', index]));
  for (const { id, settings, state } of fleet.spokes) {
    if (settings.project && state === 'active') references.projectExists(settings.project, ['spokes', id, 'project']);
  }
  checkProjects(fleet, references, findings);
  for (const [name, application] of sortedEntries(props.applications)) {
    const path = ['applications', name];
    const { spec } = applicationObject(name, application);
    findings.error([...path, 'source'], sourceProblem(spec));
    findings.error([...path, 'spec'], destinationProblem(spec));
    checkSpelling(application, path, findings);
    references.uniqueApplication(name, path);
    references.workload(spec, path, 'cluster');
  }
  checkApplicationSets(fleet, references, findings);
}
