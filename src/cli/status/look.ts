// One look at a hub: its Applications, held against the code and the selection.
import pLimit from 'p-limit';
import { NO_REPOSITORY } from '../../argocd/team-namespaces';
import { parseArn } from '../../base/arn';
import { unique, valueAt } from '../../base/documents';
import { IN_CLUSTER_NAME, IN_CLUSTER_SERVER } from '../../base/names';
import type { PreviewedHub, PreviewedObject } from '../../stored/preview';
import { lifetimeOfResults, readApplications } from '../doctor/activity';
import { describeErrors } from '../doctor/checks/reported-errors';
import type { Application, ApplicationSet } from '../live/argocd-objects';
import { type ClusterSecret, clusterSecretsAmong, displayName, isPaused, publicAddress } from '../live/cluster-secret';
import type { LiveHub } from '../live/hub';
import { ifSeen } from '../live/unseen';
import type { Dial } from './dial';
import { isAt, reasonOf, shortRevision } from './reasons';

export interface Selection {
  readonly clusters: readonly string[];
  readonly labels: readonly (readonly [key: string, value: string])[];
  readonly accounts: readonly string[];
  readonly revisions: readonly string[];
}

export interface ApplicationStatus {
  readonly name: string;
  readonly cluster: string;
  readonly applicationSet?: string;
  readonly sync?: string;
  readonly health?: string;
  /** One for each source. */
  readonly revisions: readonly string[];
  /** Absent if it is well. */
  readonly reason?: string;
}

export interface Status {
  readonly ok: boolean;
  readonly applications: readonly ApplicationStatus[];
  /** What is wrong apart from them. */
  readonly problems: readonly string[];
}

// A pipeline's gate knows these two by their words.
export const PAUSED = 'its cluster is paused';
export const NO_APPLICATION = 'the hub has no Application';

const DIALS_AT_ONCE = 100;

/** The clusters, as the hub has them and as the code does. */
class Clusters {
  private readonly secrets = new Map<string, ClusterSecret>();
  private readonly inCode;

  constructor(
    secrets: readonly ClusterSecret[],
    expected: PreviewedHub | undefined,
    private readonly selection: Selection,
  ) {
    for (const secret of secrets) for (const key of [secret.server, displayName(secret)]) this.secrets.set(key, secret);
    this.inCode = new Map(expected?.clusters.map((cluster) => [cluster.name, cluster]));
  }

  /** Takes a name or an address. */
  nameOf(written: string): string {
    const secret = this.secrets.get(written.replace(/\/+$/, ''));
    return secret ? displayName(secret) : written === IN_CLUSTER_SERVER ? IN_CLUSTER_NAME : publicAddress(written);
  }

  /** Why each of these clusters does not answer, if it does not. */
  async dialed(names: readonly string[], dial: Dial): Promise<Map<string, string | undefined>> {
    const ask = async (name: string) => {
      const secret = this.secrets.get(name);
      return [name, secret && (await dial(secret))] as const;
    };
    const limit = pLimit(DIALS_AT_ONCE);
    return new Map(await Promise.all(names.map((name) => limit(ask, name))));
  }

  problemOf(name: string): string | undefined {
    const secret = this.secrets.get(name);
    if (secret) return isPaused(secret) ? PAUSED : undefined;
    return name === IN_CLUSTER_NAME ? undefined : 'its cluster is not registered';
  }

  /** A label counts as the hub has it or as the code does, so that a change that has not arrived hides nothing. */
  selects(name: string, ownLabels: unknown = {}): boolean {
    const { clusters, labels, accounts } = this.selection;
    const [secret, inCode] = [this.secrets.get(name), this.inCode.get(name)];
    const roleArn = secret?.login.kind === 'aws' ? secret.login.roleArn : secret?.server;
    const account = inCode?.account ?? secret?.source.annotations.aws_account_id ?? parseArn(roleArn ?? '')?.account;
    const hasLabel = ([key, value]: readonly [string, string]) =>
      [secret?.source.labels, inCode?.labels, ownLabels].some((each) => valueAt(each, key) === value);
    const isAmong = (choices: readonly string[], value = '') => choices.length === 0 || choices.includes(value);
    return isAmong(clusters, name) && isAmong(accounts, account) && labels.every(hasLabel);
  }
}

/** An Application that only creates a team's namespace counts until it has done so. */
const hasMadeNamespace = ({ sources = [], operation }: Application) =>
  sources[0]?.repoURL === NO_REPOSITORY && operation === 'Succeeded';

const isNarrowed = ({ clusters, labels, accounts }: Selection) => clusters.length + labels.length + accounts.length > 0;

/** A set that has stalled leaves its Applications missing or out of date, however well they look. */
function setProblem(set: ApplicationSet | undefined): string | undefined {
  if (!set) return 'is not on the hub';
  if (set.errors.length > 0) return describeErrors(set.errors);
  return set.isReconciled ? undefined : 'has not been seen by its controller';
}

function setProblems(
  sets: readonly ApplicationSet[],
  inCode: readonly PreviewedObject[],
  rows: readonly ApplicationStatus[],
  clusters: Clusters,
  selection: Selection,
): string[] {
  const mayReach = ({ possible }: PreviewedObject) =>
    possible.some(({ cluster }) => cluster === undefined || clusters.selects(clusters.nameOf(cluster)));
  const concerned = unique([
    ...rows.flatMap(({ applicationSet }) => applicationSet ?? []),
    ...inCode.filter(mayReach).map(({ name }) => name),
    ...(isNarrowed(selection) ? [] : [...sets, ...inCode].map(({ name }) => name)),
  ]);
  const byName = new Map(sets.map((set) => [set.name, set]));
  return concerned.sort().flatMap((name) => {
    const problem = setProblem(byName.get(name));
    return problem ? `the set ${name} ${problem}` : [];
  });
}

export async function look(
  hub: Pick<LiveHub, 'api' | 'namespace'>,
  expected: PreviewedHub | undefined,
  selection: Selection,
  dial?: Dial,
): Promise<Status> {
  const { api, namespace } = hub;
  const [live, sets, secrets, settings] = await Promise.all([
    readApplications(hub),
    api.applicationSets(namespace),
    api.secrets(namespace),
    ifSeen(() => api.configMap(namespace, 'argocd-cm')),
  ]);
  const clusters = new Clusters(
    clusterSecretsAmong(secrets).filter(({ labelled }) => labelled),
    expected,
    selection,
  );
  const oldest = Date.now() - lifetimeOfResults(settings?.['timeout.reconciliation']);
  const inNoStep = new Set(sets.flatMap((set) => set.inNoStep ?? []));
  const objects = expected?.objects ?? [];
  const wanted = new Map(objects.flatMap((owner) => owner.applications.map((each) => [each.name, { ...each, owner }])));
  const nameOf = (each: Application) => (each.namespace === namespace ? each.name : `${each.namespace}/${each.name}`);
  const clusterOf = ({ destination }: Application) => clusters.nameOf(destination.name ?? destination.server ?? '');
  const selected = live.filter((each) => !hasMadeNamespace(each) && clusters.selects(clusterOf(each), each.labels));

  const toDial = unique(selected.map(clusterOf)).filter((name) => !clusters.problemOf(name));
  const silent = dial && (await clusters.dialed(toDial, dial));

  const present = selected.map((application): ApplicationStatus => {
    const { set: applicationSet, sync, health, sources = [] } = application;
    const [name, cluster] = [nameOf(application), clusterOf(application)];
    const inCode = wanted.get(name);
    const followsCode = inCode?.owner.actions.includes('update') && !inCode.owner.ignoresDifferences;
    const circumstances = {
      ...selection,
      expected: followsCode ? inCode : undefined,
      oldest,
      isInNoStep: inNoStep.has(name),
    };
    const reason = clusters.problemOf(cluster) ?? silent?.get(cluster) ?? reasonOf(application, circumstances);
    return {
      name,
      cluster,
      applicationSet,
      sync,
      health,
      revisions: sources.map(({ revision = '' }) => revision),
      reason,
    };
  });
  const places = new Set(live.map((each) => `${clusterOf(each)} ${nameOf(each)}`));
  const missing = [...wanted.values()].flatMap(({ name, cluster: written, fields, owner }): ApplicationStatus[] => {
    const cluster = clusters.nameOf(written);
    if (places.has(`${cluster} ${name}`) || !clusters.selects(cluster, valueAt(fields, 'metadata', 'labels')))
      return [];
    const reason = ['it should exist, and does not', clusters.problemOf(cluster)].filter(Boolean).join('; ');
    return [
      {
        name,
        cluster,
        applicationSet: owner.kind === 'ApplicationSet' ? owner.name : undefined,
        revisions: [],
        reason,
      },
    ];
  });

  const applications = [...present, ...missing].sort((a, b) =>
    `${a.cluster} ${a.name}` < `${b.cluster} ${b.name}` ? -1 : 1,
  );
  const reached = new Set(applications.map(({ cluster }) => cluster));
  const isRunning = (revision: string) =>
    selected.some(({ sources = [] }) => sources.some((source) => isAt(source, revision)));
  const problems = [
    ...(applications.length === 0
      ? [isNarrowed(selection) ? 'the selection matches no Application' : NO_APPLICATION]
      : []),
    ...selection.clusters
      .filter((name) => reached.size > 0 && !reached.has(name))
      .map((name) => `no selected Application is on the cluster ${name}`),
    ...selection.revisions
      .filter((each) => !isRunning(each))
      .map((each) => `no selected Application is at ${shortRevision(each)}`),
    ...setProblems(
      sets,
      objects.filter(({ kind }) => kind === 'ApplicationSet'),
      applications,
      clusters,
      selection,
    ),
  ];
  return { ok: problems.length === 0 && applications.every(({ reason }) => !reason), applications, problems };
}
