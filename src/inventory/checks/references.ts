import { needsServiceAccounts } from '../../argocd/checks/features';
import { ClusterIndex, type KnownCluster } from '../../argocd/cluster-metadata';
import { DEFAULT_PROJECT, sourcesOf } from '../../argocd/objects';
import { isPattern } from '../../argocd/project-rules';
import { isKnownText } from '../../argocd/templates/values';
import { listAt, valueAt } from '../../base/documents';
import { IN_CLUSTER_SERVER, KUBE_NAMESPACES } from '../../base/names';
import { type Findings, type KeyPath, show, suggestion } from '../../base/problems';
import { looksLikeToken } from '../../base/tokens';
import { at, hasSecret, membershipOf, type ObjectEntry } from '../entries';
import type { ExternalNames } from '../hub';
import type { Inventory } from '../inventory';
import { Project } from '../project';

const knownText = (value: unknown) => (isKnownText(value) ? value : undefined);

/** Every cluster has these, so Argo CD never needs to create them. */
const BUILT_IN_NAMESPACES = ['default', ...KUBE_NAMESPACES];

/** Checks that what Argo CD's objects name exists, and that their projects allow it. */
export class ReferenceCheck {
  private readonly index: ClusterIndex;
  private readonly clusters: ReadonlyMap<string, KnownCluster>;
  /** Any address that the code spells out may be one of theirs. */
  private readonly withUnknownAddress: KnownCluster[];
  private readonly impersonates: boolean;
  private readonly projects = new Map<string, Project>();
  private readonly isDefaultLocked: boolean;
  private readonly applicationOwners = new Map<string, string>();
  /** A name that only Terraform knows may be any. */
  private readonly hasUnknown: Record<keyof ExternalNames, boolean>;

  constructor(
    private readonly inventory: Inventory,
    private readonly findings: Findings,
  ) {
    const clusters = inventory.namedClusters;
    this.index = new ClusterIndex(clusters);
    this.clusters = this.index.byName;
    this.withUnknownAddress = clusters.filter(({ server }) => server === undefined);
    this.impersonates = inventory.hub !== undefined && needsServiceAccounts(inventory.hub.instance);
    const projects = inventory.objectsOfKind('AppProject');
    this.isDefaultLocked = projects.some(({ isLock }) => isLock);
    for (const entry of projects.filter(({ isLock }) => !isLock))
      this.projects.set(entry.object.metadata.name, new Project(entry, inventory, clusters));
    this.hasUnknown = {
      clusters: !clusters.every(({ name }) => isKnownText(name)),
      projects: [...this.projects.keys(), ...inventory.external('projects')].some(looksLikeToken),
    };
  }

  /** The hub of another app may well have what this app does not. */
  private missing(key: keyof ExternalNames, path: KeyPath, message: string): void {
    if (!this.hasUnknown[key]) this.findings[this.inventory.hub ? 'error' : 'warn'](path, message);
  }

  private clusterAdvice(name: string): string {
    return `${suggestion(name, [...this.clusters.keys()])} (one that is registered elsewhere goes in external.clusters)`;
  }

  clusterExists(name: string, path: KeyPath): void {
    if (this.clusters.has(name) || looksLikeToken(name)) return;
    const gone = this.inventory.clusters.find((cluster) => cluster.name === name);
    // A cluster that this app publishes gets its secret from the hub's app.
    if (gone && hasSecret(gone)) return;
    const fix = gone ? `spoke ${show(gone.id)} is ${membershipOf(gone)}, so remove this too` : this.clusterAdvice(name);
    this.missing('clusters', path, `there is no cluster ${show(name)}; ${fix}`);
  }

  /** Only a warning, since a project may well forbid a cluster before it is registered. */
  deniedClusterExists(name: string, path: KeyPath): void {
    const isKnown = this.clusters.has(name) || this.inventory.clusters.some((cluster) => cluster.name === name);
    if (isPattern(name) || isKnown || looksLikeToken(name) || this.hasUnknown.clusters) return;
    this.findings.warn(path, `there is no cluster ${show(name)}, so this forbids nothing; ${this.clusterAdvice(name)}`);
  }

  projectExists(name: string, path: KeyPath): void {
    if (name === DEFAULT_PROJECT || this.projects.has(name) || looksLikeToken(name)) return;
    const known = [DEFAULT_PROJECT, ...this.projects.keys(), ...this.inventory.external('projects')];
    if (known.includes(name)) return;
    const fix = `${suggestion(name, known)} (one that is owned elsewhere goes in external.projects)`;
    this.missing('projects', path, `there is no project ${show(name)}; ${fix}`);
  }

  uniqueApplication(name: string, { object, ...entry }: ObjectEntry): void {
    const other = this.applicationOwners.get(name);
    if (other) this.findings.error(at(entry), `${other} also makes an Application named ${show(name)}; rename one`);
    this.applicationOwners.set(name, `the ${object.kind} ${show(object.metadata.name)}`);
  }

  /** Checks an Application's spec against its project, and its cluster. */
  workload(spec: unknown, path: KeyPath, clusterKey: string): void {
    const clusterName = knownText(valueAt(spec, 'destination', 'name'));
    if (clusterName) this.clusterExists(clusterName, [...path, clusterKey]);
    const name = knownText(valueAt(spec, 'project'));
    if (name !== undefined) this.projectExists(name, [...path, 'project']);
    if (name === DEFAULT_PROJECT && this.isDefaultLocked) {
      this.findings.error(
        [...path, 'project'],
        'the project "default" is locked and deploys nothing; name another project',
      );
    }
    const project = this.projects.get(name ?? '');
    if (project) this.sources(spec, project, path);

    const destination = valueAt(spec, 'destination');
    const candidates = this.clustersAt(destination, [...path, clusterKey]);
    const namespace = knownText(valueAt(destination, 'namespace') ?? '');
    // A team has its own finding.
    if (project && this.impersonates && !this.inventory.teams.some((team) => team.name === name))
      this.serviceAccounts(project, candidates, namespace, path);
    if (project && namespace) this.namespaceCreation(spec, project, namespace, path);
    const [cluster, other] = candidates;
    if (!cluster) return;
    const where = other ? `the cluster at ${show(valueAt(destination, 'server'))}` : `cluster ${show(cluster.name)}`;
    if (namespace && candidates.every(({ namespaces }) => namespaces && !namespaces.includes(namespace))) {
      const usable = other ? 'other namespaces' : cluster.namespaces?.join(', ');
      this.findings.error(
        [...path, 'namespace'],
        `Argo CD may use only ${usable} in ${where}; add ${show(namespace)} to that spoke's namespaces`,
      );
    }
    if (project && !candidates.some((each) => project.permitsDestination(each, namespace)))
      this.forbidden(
        project,
        [...path, 'project'],
        `${namespace === undefined ? 'every namespace' : `namespace ${show(namespace)}`} in ${where}; add them to its clusters and namespaces`,
      );
  }

  /** The cluster that a destination names, or those that it may name. It gives none where that may be any. */
  private clustersAt(destination: unknown, path: KeyPath): KnownCluster[] {
    const cluster = this.index.at(destination);
    if (cluster) return [cluster];
    const server = knownText(valueAt(destination, 'server'));
    if (!server || valueAt(destination, 'name')) return [];
    const isAddress = /^(https?:\/\/|arn:)/.test(server);
    const isTheHubs = server.replace(/\/+$/, '') === IN_CLUSTER_SERVER;
    if (isAddress && this.inventory.hasOtherClusters) return [];
    if (isAddress && !isTheHubs && this.withUnknownAddress.length > 0) return this.withUnknownAddress;
    const fix = isAddress
      ? 'correct it, or list the cluster in external.clusters'
      : 'a server is an address, so write a name as destination.name';
    this.missing('clusters', path, `there is no cluster at ${show(server)}; ${fix}`);
    return [];
  }

  private forbidden({ name, mayInherit }: Project, path: KeyPath, what: string): void {
    const unless = mayInherit ? 'unless a global project allows it, ' : '';
    this.findings[mayInherit ? 'warn' : 'error'](path, `${unless}project ${show(name)} forbids ${what}`);
  }

  private serviceAccounts(project: Project, clusters: KnownCluster[], namespace: string | undefined, path: KeyPath) {
    const cause = 'the Helm values switch impersonation on';
    const example = "[{ server: '*', namespace: '*', defaultServiceAccount: deployer }]";
    if (project.listed('destinationServiceAccounts').length === 0)
      return this.findings.error(
        at(project.entry),
        `${cause}, so every sync in this project would fail; add destinationServiceAccounts, like ${example}`,
      );
    if (namespace === undefined || clusters.length === 0) return;
    if (clusters.some((cluster) => project.hasServiceAccountFor(cluster, namespace))) return;
    this.findings.error(
      [...path, 'project'],
      `${cause}, and none of the destinationServiceAccounts of project ${show(project.name)} matches namespace ` +
        `${show(namespace)} in cluster ${show(clusters[0]?.name)}; their server is an address and never a name, so write it like ${example}`,
    );
  }

  /** Only a warning, since the sync works while the namespace exists. */
  private namespaceCreation(spec: unknown, project: Project, namespace: string, path: KeyPath): void {
    if (!listAt(spec, 'syncPolicy', 'syncOptions').includes('CreateNamespace=true')) return;
    const isManaged = valueAt(spec, 'syncPolicy', 'managedNamespaceMetadata') !== undefined;
    if ((BUILT_IN_NAMESPACES.includes(namespace) && !isManaged) || project.permitsCreating(namespace)) return;
    const when = isManaged ? 'whenever it has to create or label the namespace' : 'unless the namespace exists';
    this.findings.warn(
      [...path, 'syncPolicy'],
      `project ${show(project.name)} forbids the kind Namespace, so with CreateNamespace=true the sync fails ${when}; ` +
        "add { group: '', kind: Namespace } to its clusterResourceWhitelist, or remove the option",
    );
  }

  private sources(spec: unknown, project: Project, path: KeyPath): void {
    for (const url of sourcesOf(spec).flatMap((source) => knownText(valueAt(source, 'repoURL')) ?? [])) {
      if (project.permitsSource(url)) continue;
      const fix = 'add it to its sourceRepos (there, * stops at "/" and ** does not)';
      this.forbidden(project, [...path, 'source'], `the repository ${show(url)}; ${fix}`);
    }
  }
}
