// What a cluster's secret says of it, and what a set's generator can therefore see.
import { valueAt, withoutUndefined } from '../base/documents';
import { labelValue } from '../base/rules';
import { looksLikeToken } from '../base/tokens';
import { Fields, isKnownText, UNKNOWN } from './templates/values';

/** What a cluster's GitOps Bridge keys are made from. A key whose fact is missing is left out. */
export interface ClusterFacts {
  readonly name?: string;
  readonly environment?: string;
  readonly eksName?: string;
  readonly account?: string;
  readonly region?: string;
  readonly vpcId?: string;
  readonly kubernetesVersion?: string;
}

type KeyTable = Readonly<Record<string, keyof ClusterFacts>>;
const SHARED_KEYS: KeyTable = { cluster_name: 'name', environment: 'environment', aws_cluster_name: 'eksName' };

export const BRIDGE_LABELS: KeyTable = { ...SHARED_KEYS, kubernetes_version: 'kubernetesVersion' };
export const BRIDGE_ANNOTATIONS: KeyTable = {
  ...SHARED_KEYS,
  aws_region: 'region',
  aws_account_id: 'account',
  aws_vpc_id: 'vpcId',
};

/** The registry and Argo CD put keys with these prefixes on each secret. */
export const isSystemKey = (key: string) => /^(argocd-fleet|argocd\.argoproj\.io)\//.test(key);

export function bridgeKeys(table: KeyTable, facts: ClusterFacts): Record<string, string> {
  return withoutUndefined(Object.fromEntries(Object.entries(table).map(([key, fact]) => [key, facts[fact]])));
}

/** Leaves out a value that cannot be a label, such as a long EKS name; the annotation still has it. */
export function bridgeLabels(facts: ClusterFacts): Record<string, string> {
  const isUsable = (value: string) => looksLikeToken(value) || labelValue(value) === undefined;
  return Object.fromEntries(Object.entries(bridgeKeys(BRIDGE_LABELS, facts)).filter(([, value]) => isUsable(value)));
}

/** A cluster that Argo CD has, as far as it is known at synth. */
export interface KnownCluster {
  readonly name: string;
  /** Absent when the cluster has no secret, so that no selector matches it. */
  readonly labels?: Fields;
  readonly annotations?: Fields;
  /** Someone else writes its secret, so no selector is known to match it. */
  readonly isForeign?: boolean;
  /** Absent when only Terraform knows it. */
  readonly server?: string;
  readonly project?: string;
  readonly namespaces?: string[];
}

/** A cluster whose secret someone else writes, so that only its name is known. */
export function foreignCluster(name: string): KnownCluster {
  const labels = Fields.of({}, { ...Fields.ANY.options, ofTexts: true });
  return { name, isForeign: true, project: UNKNOWN, labels, annotations: Fields.ANY };
}

const ADDRESS_MARK = `https://${UNKNOWN}#`;

/**
 * A cluster's address. One that only Terraform knows is text with an unknown part and the cluster's name, so that it
 * still leads to its cluster after a template has passed it on.
 */
export const addressOf = ({ name, server }: KnownCluster) =>
  server ?? (isKnownText(name) ? ADDRESS_MARK + name : UNKNOWN);

/** Whether nothing in the text is unknown but clusters' addresses, which stay the same as long as their clusters do. */
export const isSettled = (text: string) => isKnownText(text.replaceAll(ADDRESS_MARK, ''));

/** Text as a message shows it. */
export const withUnknownsShown = (text: string) =>
  text.replaceAll(ADDRESS_MARK, 'the address of ').replaceAll(UNKNOWN, '...');

/** Finds the cluster that an Application's destination names. */
export class ClusterIndex {
  readonly byName: ReadonlyMap<string, KnownCluster>;
  private readonly byAddress: ReadonlyMap<string, KnownCluster>;

  constructor(clusters: readonly KnownCluster[]) {
    this.byName = new Map(clusters.map((cluster) => [cluster.name, cluster]));
    this.byAddress = new Map(clusters.map((cluster) => [addressOf(cluster).replace(/\/+$/, ''), cluster]));
  }

  at(destination: unknown): KnownCluster | undefined {
    const [name, server] = [valueAt(destination, 'name'), valueAt(destination, 'server')];
    if (name) return isKnownText(name) ? this.byName.get(name) : undefined;
    return typeof server === 'string' && isSettled(server) ? this.byAddress.get(server.replace(/\/+$/, '')) : undefined;
  }
}
