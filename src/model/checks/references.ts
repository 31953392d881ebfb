import { DEFAULT_PROJECT, projectObject, sourcesOf } from '../argocd-objects';
import { type Document, mapValues, valueAt } from '../documents';
import { type KnownCluster, knownClusters } from '../known-clusters';
import { type Findings, type KeyPath, show } from '../problems';
import { permitsDestination, permitsSource } from '../project-rules';
import type { HubFleet } from '../resolved';
import { suggestion } from '../suggest';

/** Text that no template still has to fill in. */
export const fixedText = (value: unknown) => (typeof value === 'string' && !value.includes('{{') ? value : undefined);

/** Checks that what Argo CD's objects name exists, and that their projects allow it. */
export class ReferenceCheck {
  readonly clusters: Map<string, KnownCluster>;
  private readonly projects: Record<string, Document>;
  private readonly applicationOwners = new Map<string, string>();
  private readonly reported = new Set<string>();

  constructor(
    private readonly fleet: HubFleet,
    private readonly findings: Findings,
  ) {
    const external = (fleet.props.external?.clusters ?? []).map((name) => ({ name }));
    this.clusters = new Map([...external, ...knownClusters(fleet)].map((cluster) => [cluster.name, cluster]));
    this.projects = mapValues(fleet.props.projects ?? {}, (project, name) => projectObject(name, project).spec);
  }

  /** Once, although each Application of a set may have the same fault. */
  private error(path: KeyPath, message: string): void {
    const finding = JSON.stringify([path, message]);
    if (!this.reported.has(finding)) this.findings.error(path, message);
    this.reported.add(finding);
  }

  clusterExists(name: string, path: KeyPath): boolean {
    if (this.clusters.has(name)) return true;
    const inactive = this.fleet.spokes.find((spoke) => spoke.name === name);
    const fix = inactive
      ? `spoke ${show(inactive.id)} is ${inactive.state}, so remove this too`
      : `${suggestion(name, [...this.clusters.keys()])} (one that is registered elsewhere goes in external.clusters)`;
    this.error(path, `there is no cluster ${show(name)}; ${fix}`);
    return false;
  }

  projectExists(name: string, path: KeyPath): void {
    const known = [DEFAULT_PROJECT, ...Object.keys(this.projects), ...(this.fleet.props.external?.projects ?? [])];
    if (known.includes(name)) return;
    this.error(
      path,
      `there is no project ${show(name)}; ${suggestion(name, known)} (one that is owned elsewhere goes in external.projects)`,
    );
  }

  uniqueApplication(name: string, path: KeyPath): void {
    const other = this.applicationOwners.get(name);
    if (other) this.error(path, `${other} also makes an Application named ${show(name)}; rename one`);
    this.applicationOwners.set(name, path.join('.'));
  }

  /** Checks an Application's spec against its project, and its cluster. */
  workload(spec: unknown, path: KeyPath, clusterKey: string): void {
    const clusterName = fixedText(valueAt(spec, 'destination', 'name'));
    if (clusterName) this.clusterExists(clusterName, [...path, clusterKey]);
    const name = fixedText(valueAt(spec, 'project'));
    if (name !== undefined) this.projectExists(name, [...path, 'project']);
    if (name === DEFAULT_PROJECT && this.fleet.props.lockDefaultProject) {
      this.error([...path, 'project'], 'the project "default" is locked and deploys nothing; name another project');
    }
    const project = name !== undefined && Object.hasOwn(this.projects, name) ? this.projects[name] : undefined;
    if (project && name) this.sources(spec, name, project, path);

    const namespace = fixedText(valueAt(spec, 'destination', 'namespace') ?? '');
    const cluster = this.clusters.get(clusterName ?? '');
    if (namespace === undefined || !cluster) return;
    if (namespace && cluster.namespaces && !cluster.namespaces.includes(namespace)) {
      this.error(
        [...path, 'namespace'],
        `Argo CD may use only ${cluster.namespaces.join(', ')} in cluster ${show(cluster.name)}; add ${show(namespace)} to that spoke's namespaces`,
      );
    }
    if (project && name && !this.permits(name, project, cluster, namespace)) {
      this.error(
        [...path, 'project'],
        `project ${show(name)} forbids namespace ${show(namespace)} in cluster ${show(cluster.name)}; add them to its clusters and namespaces`,
      );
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
    return !outOfScope && permitsDestination(destinations, cluster, namespace);
  }

  private sources(spec: unknown, name: string, project: Document, path: KeyPath): void {
    const scoped = Object.values(this.fleet.props.repositories ?? {}).filter(
      (repository) => repository.project === name,
    );
    const allowed = [...(project.sourceRepos as string[]), ...scoped.map(({ url }) => url)];
    for (const url of sourcesOf(spec).flatMap((source) => fixedText(valueAt(source, 'repoURL')) ?? [])) {
      if (permitsSource(allowed, url)) continue;
      this.error(
        [...path, 'source'],
        `project ${show(name)} forbids the repository ${show(url)}; add it to its sourceRepos (there, * stops at "/" and ** does not)`,
      );
    }
  }
}
