import {
  applicationObject,
  applicationSetObject,
  DEFAULT_PROJECT,
  normalizedName,
  projectObject,
  sourceProblem,
  sourcesOf,
  templateProblem,
} from '../argocd-objects';
import { type Document, mapValues, sortedEntries, valueAt } from '../documents';
import { type KnownCluster, knownClusters } from '../known-clusters';
import { type Findings, type KeyPath, show } from '../problems';
import { isPattern, permitsDestination, permitsSource } from '../project-rules';
import type { HubFleet } from '../resolved';
import type { FleetProps } from '../schema/fleet';
import { suggestion } from '../suggest';

type SetSettings = NonNullable<FleetProps['applicationSets']>[string];

/** Text that is the same in every generated Application. */
const fixedText = (value: unknown) => (typeof value === 'string' && !value.includes('{{') ? value : undefined);

class ReferenceCheck {
  private readonly clusters: Map<string, KnownCluster>;
  private readonly projects: Record<string, Document>;
  private readonly applicationOwners = new Map<string, string>();

  constructor(
    private readonly fleet: HubFleet,
    private readonly findings: Findings,
  ) {
    const external = (fleet.props.external?.clusters ?? []).map((name) => ({ name }));
    this.clusters = new Map([...external, ...knownClusters(fleet)].map((cluster) => [cluster.name, cluster]));
    this.projects = mapValues(fleet.props.projects ?? {}, (project, name) => projectObject(name, project).spec);
  }

  clusterExists(name: string, path: KeyPath): boolean {
    if (this.clusters.has(name)) return true;
    const inactive = this.fleet.spokes.find((spoke) => spoke.name === name);
    const fix = inactive
      ? `spoke ${show(inactive.id)} is ${inactive.state}, so remove this too`
      : `${suggestion(name, [...this.clusters.keys()])} (one that is registered elsewhere goes in external.clusters)`;
    this.findings.error(path, `there is no cluster ${show(name)}; ${fix}`);
    return false;
  }

  projectExists(name: string, path: KeyPath): void {
    const known = [DEFAULT_PROJECT, ...Object.keys(this.projects), ...(this.fleet.props.external?.projects ?? [])];
    if (known.includes(name)) return;
    this.findings.error(
      path,
      `there is no project ${show(name)}; ${suggestion(name, known)} (one that is owned elsewhere goes in external.projects)`,
    );
  }

  uniqueApplication(name: string, path: KeyPath): void {
    const other = this.applicationOwners.get(name);
    if (other) this.findings.error(path, `${other} also makes an Application named ${show(name)}; rename one`);
    this.applicationOwners.set(name, path.join('.'));
  }

  /** Checks an Application's spec against its project, for each cluster that it goes to. */
  workload(spec: unknown, clusters: readonly string[], path: KeyPath): void {
    const name = fixedText(valueAt(spec, 'project'));
    if (name !== undefined) this.projectExists(name, [...path, 'project']);
    if (name === DEFAULT_PROJECT && this.fleet.props.lockDefaultProject) {
      this.findings.error(
        [...path, 'project'],
        'the project "default" is locked and deploys nothing; name another project',
      );
    }
    const project = name !== undefined && Object.hasOwn(this.projects, name) ? this.projects[name] : undefined;
    if (project && name) this.sources(spec, name, project, path);

    const namespace = fixedText(valueAt(spec, 'destination', 'namespace') ?? '');
    if (namespace === undefined) return;
    for (const cluster of clusters.flatMap((each) => this.clusters.get(each) ?? [])) {
      if (namespace && cluster.namespaces && !cluster.namespaces.includes(namespace)) {
        this.findings.error(
          [...path, 'namespace'],
          `Argo CD may use only ${cluster.namespaces.join(', ')} in cluster ${show(cluster.name)}; add ${show(namespace)} to that spoke's namespaces`,
        );
      }
      if (project && name && !this.permits(name, project, cluster, namespace)) {
        this.findings.error(
          [...path, 'project'],
          `project ${show(name)} forbids namespace ${show(namespace)} in cluster ${show(cluster.name)}; add them to its clusters and namespaces`,
        );
      }
    }
  }

  private permits(name: string, project: Document, cluster: KnownCluster, namespace: string): boolean {
    // Argo CD adds a cluster to the destinations of the project that its secret names.
    const scoped = cluster.project === name ? (cluster.namespaces ?? ['*']) : [];
    const destinations = [
      ...(project.destinations as Document[]),
      ...scoped.map((each) => ({ name: cluster.name, namespace: each })),
    ];
    const outOfScope = project.permitOnlyProjectScopedClusters && cluster.labels && cluster.project !== name;
    return !outOfScope && permitsDestination(destinations, cluster.name, namespace);
  }

  private sources(spec: unknown, name: string, project: Document, path: KeyPath): void {
    const scoped = Object.values(this.fleet.props.repositories ?? {}).filter(
      (repository) => repository.project === name,
    );
    const allowed = [...(project.sourceRepos as string[]), ...scoped.map(({ url }) => url)];
    for (const url of sourcesOf(spec).flatMap((source) => fixedText(valueAt(source, 'repoURL')) ?? [])) {
      if (permitsSource(allowed, url)) continue;
      this.findings.error(
        [...path, 'source'],
        `project ${show(name)} forbids the repository ${show(url)}; add it to its sourceRepos (there, * stops at "/" and ** does not)`,
      );
    }
  }

  selected({ clusterSelector, clusters = [] }: SetSettings, path: KeyPath): string[] {
    if (!clusterSelector)
      return clusters.filter((name, index) => this.clusterExists(name, [...path, 'clusters', index]));
    const wanted = Object.entries(clusterSelector);
    const matching = [...this.clusters.values()].filter(({ labels }) =>
      wanted.every(([key, value]) => labels?.[key] === value),
    );
    // Only Terraform knows a cluster's version.
    if (matching.length === 0 && !('kubernetes_version' in clusterSelector)) {
      this.findings.warn(
        [...path, 'clusterSelector'],
        `${show(clusterSelector)} matches no cluster in this fleet; check the spokes' labels`,
      );
    }
    return matching.map(({ name }) => name);
  }
}

function checkRepositories({ props }: HubFleet, references: ReferenceCheck, findings: Findings): void {
  for (const [name, { url, type, project, credentials, credentialTemplate }] of sortedEntries(props.repositories)) {
    const path = ['repositories', name];
    if (project) references.projectExists(project, [...path, 'project']);
    if (type && url.startsWith('oci://') !== (type === 'oci')) {
      findings.error(
        [...path, 'url'],
        'oci:// goes with type: oci alone; a registry of Helm charts takes type: helm and no scheme',
      );
    }
    if (credentialTemplate && !credentials)
      findings.error([...path, 'credentialTemplate'], 'there are no credentials to share; add them');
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
  for (const [name, { clusters, namespaces }] of sortedEntries(props.projects)) {
    clusters?.forEach(
      (cluster, index) =>
        isPattern(cluster) || references.clusterExists(cluster, ['projects', name, 'clusters', index]),
    );
    if (namespaces && !clusters)
      findings.error(
        ['projects', name, 'namespaces'],
        'these are namespaces of clusters, and none is listed; add clusters',
      );
  }
  for (const [name, application] of sortedEntries(props.applications)) {
    const path = ['applications', name];
    const { spec } = applicationObject(name, application);
    findings.error([...path, 'source'], sourceProblem(spec));
    references.uniqueApplication(name, path);
    references.clusterExists(application.cluster, [...path, 'cluster']);
    references.workload(spec, [application.cluster], path);
  }
  for (const [name, set] of sortedEntries(props.applicationSets)) {
    const path = ['applicationSets', name];
    const object = applicationSetObject(name, set);
    const template = valueAt(object.spec, 'template', 'spec');
    findings.error([...path, 'source'], templateProblem(object));
    const selected = references.selected(set, path);
    const fixedCluster = fixedText(valueAt(template, 'destination', 'name'));
    if (fixedCluster) references.clusterExists(fixedCluster, [...path, 'template']);
    references.workload(template, fixedCluster ? [fixedCluster] : selected, path);
    if (!set.template && !set.spec)
      for (const cluster of selected) references.uniqueApplication(`${name}-${normalizedName(cluster)}`, path);
  }
}
