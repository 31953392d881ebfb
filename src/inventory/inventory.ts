import { checkApplicationSet, type CheckedSet } from '../argocd/checks/application-set';
import {
  BRIDGE_ANNOTATIONS,
  bridgeKeys,
  bridgeLabels,
  ClusterIndex,
  foreignCluster,
  isSystemKey,
  type KnownCluster,
} from '../argocd/cluster-metadata';
import { DISCOVERED_LABEL } from '../argocd/discovered';
import {
  type ArgoCdObject,
  projectObject,
  type ProjectSettings,
  type SetSettings,
  workloadOf,
} from '../argocd/objects';
import { type ClusterSelector, labelSelectorOf, selectorTest } from '../argocd/selectors';
import { teamSelects } from '../argocd/teams';
import { Fields, isKnownText, UNKNOWN, withUnknowns } from '../argocd/templates/values';
import { arnOfPlace } from '../aws/eks-place';
import { type Document, isDocument, unique, valueAt, withoutUndefined } from '../base/documents';
import { IN_CLUSTER_NAME, IN_CLUSTER_SERVER, SECRET_TYPE_LABEL } from '../base/names';
import { holdsToken } from '../cluster/manifest-text';
import { isToken } from '../terraform/encode';
import {
  type ClusterEntry,
  EntriesOfHub,
  hasSecret,
  type HubEntry,
  type HubKind,
  membershipOf,
  type ObjectEntry,
  type RoleFacts,
  type SpokeEntry,
  type TeamEntry,
  type WriterEntry,
} from './entries';
import { type DeployedApplication, type ExternalNames, kindOfHub } from './hub';

const isAddedLater = (key: string) => isSystemKey(key) && key !== DISCOVERED_LABEL;

function fieldsOf(ours: Document, given: unknown, isOpen: boolean): Fields {
  const known = withUnknowns(given ?? {});
  if (!isDocument(known)) return Fields.of({}, { ...Fields.ANY.options, ofTexts: true });
  const options = { ofTexts: true, mayHave: isAddedLater, ...(isOpen && Fields.ANY.options) };
  return Fields.of({ ...(withUnknowns(ours) as Document), ...withoutUndefined(known) }, options);
}

function knownCluster(cluster: ClusterEntry, kind: HubKind): KnownCluster {
  const { name, eks, settings, getsBridgeKeys, isHub } = cluster;
  const { labels, annotations, annotationsFromSpoke = [], project, namespaces } = settings;
  const inEks = eks && { eksName: eks.name, account: eks.account ?? UNKNOWN, region: eks.region ?? UNKNOWN };
  const facts = { name, environment: isToken(labels) ? undefined : labels?.environment, ...inEks };
  // The version and the VPC come from the cluster's record, so only Terraform knows them.
  const ourLabels = getsBridgeKeys && { ...bridgeLabels(facts), ...(eks && { kubernetes_version: UNKNOWN }) };
  const ourAnnotations = getsBridgeKeys && bridgeKeys(BRIDGE_ANNOTATIONS, { ...facts, vpcId: eks && UNKNOWN });
  const fromSpoke = Object.fromEntries(annotationsFromSpoke.map((key) => [key, UNKNOWN]));
  // A secret that was handed back may have gained keys since.
  const isOpen = membershipOf(cluster) === 'manual' && !isHub;
  const server = kind.dialsClusters ? cluster.server : eks && arnOfPlace(eks);
  return {
    name: withUnknowns(name) as string,
    server: isToken(server) ? undefined : server,
    project: withUnknowns(project) as string | undefined,
    namespaces: holdsToken(namespaces) ? undefined : namespaces,
    labels: fieldsOf({ [SECRET_TYPE_LABEL]: 'cluster', ...ourLabels }, labels, isOpen),
    annotations: fieldsOf({ ...ourAnnotations, ...fromSpoke }, annotations, isOpen),
  };
}

/** Everything that an app has added to one Argo CD. */
export class Inventory extends EntriesOfHub {
  private registered?: KnownCluster[];
  private readonly completed = new Map<ObjectEntry, ArgoCdObject>();
  private readonly ofTeams = new Map<TeamEntry, readonly string[]>();
  private readonly generated = new Map<ObjectEntry, CheckedSet>();

  /** @param hub Absent if the hub is of another app, where it may have much that this one cannot see. */
  constructor(readonly hub?: HubEntry) {
    super();
  }

  get kind(): HubKind {
    return this.hub?.kind ?? this.writers[0]?.kind ?? kindOfHub(this.spokes.find(({ hub }) => hub)?.hub ?? {});
  }

  get discover(): WriterEntry['discover'] {
    return this.writers.find(({ discover }) => discover)?.discover;
  }

  external(key: keyof ExternalNames): string[] {
    return unique(this.writers.flatMap(({ external }) => external?.[key] ?? []));
  }

  objectsOfKind(kind: string): ObjectEntry[] {
    return this.objects.filter(({ object }) => object.kind === kind);
  }

  /** The sets that deploy workloads. */
  get sets(): ObjectEntry[] {
    return this.objectsOfKind('ApplicationSet').filter(({ isInternal }) => !isInternal);
  }

  /** Whether a selector can match the hub's own cluster. */
  get knowsHubBySecret(): boolean {
    return !this.kind.dialsClusters || this.clusters.some(({ isHub }) => isHub);
  }

  /** The clusters that Argo CD has, as far as the app tells. */
  get knownClusters(): KnownCluster[] {
    const { hub, kind } = this;
    this.registered ??= this.clusters
      .filter((each) => each.destination && hasSecret(each))
      .map((each) => knownCluster(each, kind));
    if (this.knowsHubBySecret) return this.registered;
    const itself = { name: IN_CLUSTER_NAME, server: IN_CLUSTER_SERVER };
    const mayHaveSecret = hub?.mayHaveForeignSecrets ?? !hub;
    return [mayHaveSecret ? { ...foreignCluster(IN_CLUSTER_NAME), ...itself } : itself, ...this.registered];
  }

  /** Whether the hub may have clusters that are neither published nor in this app. */
  get hasForeignClusters(): boolean {
    return !this.hub || this.hub.mayHaveForeignSecrets === true || this.external('clusters').length > 0;
  }

  /** Whether the hub may have clusters whose labels and addresses the app does not know. */
  get hasOtherClusters(): boolean {
    return this.hasForeignClusters || this.discover !== undefined;
  }

  /** Whether a set must be kept from selecting the clusters that others publish. */
  excludesDiscovered(object: ArgoCdObject): boolean {
    const project = String(valueAt(workloadOf(object), 'project'));
    return object.kind === 'ApplicationSet' && this.discover?.projects.includes(project) === false;
  }

  /** The known clusters, and those that the app only names. */
  get namedClusters(): KnownCluster[] {
    const external = this.external('clusters').map((name) => foreignCluster(withUnknowns(name) as string));
    const known = this.knownClusters;
    const names = new Set(known.map(({ name }) => name));
    return [...external.filter(({ name }) => !names.has(name)), ...known];
  }

  /**
   * The names of the spokes that have all these labels, and of those for which only Terraform can tell. The hub is never
   * among them, since whoever deploys there can take Argo CD over. Nor is a discovered cluster, which picks its own labels.
   */
  select(selector: ClusterSelector): { matching: string[]; undecided: string[] } {
    const test = selectorTest(withUnknowns(labelSelectorOf(selector)));
    const hubs = new Set([IN_CLUSTER_NAME, ...this.clusters.filter(({ isHub }) => isHub).map(({ name }) => name)]);
    const [matching, undecided] = [[] as string[], [] as string[]];
    for (const { name, labels } of this.knownClusters) {
      const verdict = labels && !hubs.has(name) ? test(labels) : false;
      if (verdict !== false) (verdict && isKnownText(name) ? matching : undecided).push(name);
    }
    return { matching, undecided };
  }

  /** A project's options with what its selector matches among its `clusters`, since Argo CD knows only names there. */
  projectOptions({ options = {} }: ObjectEntry): ProjectSettings {
    const { clusterSelector, ...project } = options as ProjectSettings & { clusterSelector?: ClusterSelector };
    if (!clusterSelector) return project;
    return { ...project, clusters: unique([...(project.clusters ?? []), ...this.select(clusterSelector).matching]) };
  }

  /** The names of the clusters where a team has access. An unregistered one counts, since the team's people still get in. */
  clustersOf(team: TeamEntry): readonly string[] {
    const known = this.ofTeams.get(team);
    if (known) return known;
    const selected = this.clusters.filter(
      (each) => membershipOf(each) !== 'retired' && teamSelects(team, { ...each, labels: each.settings.labels }),
    );
    const names = unique([...team.clusters, ...selected.map(({ name }) => name)]);
    this.ofTeams.set(team, names);
    return names;
  }

  /** Those of a team's clusters where Argo CD can create a namespace. It cannot where it is limited to some. */
  clustersWithNamespacesFor(team: TeamEntry): string[] {
    const isLimited = ({ settings }: ClusterEntry) => settings.namespaces && !settings.clusterResources;
    const limited = new Set(this.clusters.filter(isLimited).map(({ name }) => name));
    return this.clustersOf(team)
      .filter((name) => !limited.has(name))
      .sort();
  }

  /** The object as Argo CD gets it. */
  objectOf(entry: ObjectEntry): ArgoCdObject {
    const { object, options, destination, lateSpec } = entry;
    const selects = object.kind === 'AppProject' && options?.clusterSelector;
    const selected = () => projectObject(object.metadata.name, this.projectOptions(entry)).spec.destinations;
    const late = () => (selects ? { destinations: selected() } : lateSpec?.(this));
    const complete = () => ({ ...object, spec: { ...object.spec, ...late() } });
    const kind = this.writers.find((writer) => writer.destination === destination)?.kind ?? this.kind;
    const applied = this.completed.get(entry) ?? kind.asApplied(complete(), destination.namespace);
    this.completed.set(entry, applied);
    return applied;
  }

  /** Runs a set's generators and templates as Argo CD would. */
  generate(entry: ObjectEntry): CheckedSet {
    const known = this.generated.get(entry);
    if (known) return known;
    const options = entry.options as SetSettings;
    // Without its hub, the app cannot say that a set reaches the hub's own cluster.
    const clusters = this.namedClusters.filter(
      ({ name, isForeign }) => this.hub ?? !(isForeign && name === IN_CLUSTER_NAME),
    );
    const elsewhere = (this.hub || isToken(options.clusters) ? [] : unique(options.clusters ?? []))
      .filter((name) => !isToken(name) && !clusters.some((cluster) => cluster.name === name))
      .map(foreignCluster);
    const { object } = entry;
    const seesOthers = this.hasForeignClusters || (this.hasOtherClusters && !this.excludesDiscovered(object));
    const checked = checkApplicationSet(object.metadata.name, options, [...clusters, ...elsewhere], seesOthers);
    this.generated.set(entry, checked);
    return checked;
  }

  /** The Applications that are sure to deploy to a cluster, sorted by name. */
  applicationsOn(clusterName: string): DeployedApplication[] {
    const index = new ClusterIndex(this.namedClusters);
    const text = (spec: unknown, ...path: string[]) => [valueAt(spec, ...path)].find(isKnownText) || undefined;
    const isThere = (spec: unknown) =>
      (index.at(valueAt(spec, 'destination'))?.name ?? text(spec, 'destination', 'name')) === clusterName;
    const written = this.objectsOfKind('Application').map(({ object }) => ({
      name: object.metadata.name,
      spec: withUnknowns(object.spec),
      applicationSet: undefined,
    }));
    const generated = this.sets.flatMap((set) =>
      this.generate(set)
        .applications.filter(({ certainty }) => certainty === 'sure')
        .map((each) => ({ ...each, applicationSet: set.object.metadata.name })),
    );
    return [...written, ...generated]
      .flatMap(({ name, spec, applicationSet }) =>
        isThere(spec)
          ? [
              {
                name,
                namespace: text(spec, 'destination', 'namespace'),
                project: text(spec, 'project'),
                applicationSet,
              },
            ]
          : [],
      )
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** The ARN of a role, or words that stand for it where synth cannot work it out. */
  arnOf(role: RoleFacts, { fleetName, id }: SpokeEntry): string {
    if (role.kind === 'hub') return this.hub?.roleArn ?? role.arn ?? `the hub role of ${fleetName}`;
    return role.arn ?? `the ${role.kind} role of ${fleetName}/${id}`;
  }
}
