import type { Construct } from 'constructs';
import type * as argo from '../argocd/fields.generated';
import {
  type ApplicationSettings,
  isCascadeFinalizer,
  type ProjectSettings,
  type SetSettings,
} from '../argocd/objects';
import type { ClusterSelector } from '../argocd/selectors';
import { type Document, listAt, mergeDocuments, valueAt, withoutUndefined } from '../base/documents';
import { DEFAULT_NAMESPACE } from '../base/names';
import { show } from '../base/problems';
import * as rules from '../base/rules';
import { unlessEmpty } from '../base/tokens';
import { nameOfCluster } from '../inventory/hub';
import { isToken } from '../terraform/encode';
import { check, checkEach, refuse } from '../terraform/refuse';
import type { GitOps } from './git-ops';

/** What every Argo CD object takes. */
export interface ArgoCdObjectOptions {
  /** Of a pasted manifest. It has no effect. */
  readonly apiVersion?: string;
  /** Of a pasted manifest. It must be the kind that you add. */
  readonly kind?: string;
  /** Of a pasted manifest. Its name, labels, annotations and an Application's finalizers are kept. */
  readonly metadata?: Record<string, unknown>;
  /** @default - the name in `metadata`, or else the construct's id */
  readonly name?: string;
  /** @default - none */
  readonly labels?: Record<string, string>;
  /** @default - none */
  readonly annotations?: Record<string, string>;
  /**
   * Any field of Argo CD's spec, merged over the rest. It is untyped, so a field that is newer than this library goes here.
   * @default - nothing more
   */
  readonly spec?: Record<string, unknown>;
}

/** Where an object goes, if it is not added through its hub or its project. */
export interface GitOpsPlacement {
  /** The hub that gets the object. */
  readonly gitOps: GitOps;
}

/** What to deploy. Fields without a description are Argo CD's own, and pass through as they are. */
export interface WorkloadOptions extends ArgoCdObjectOptions {
  /**
   * The namespace in the destination cluster.
   * @default - each object's own
   */
  readonly namespace?: string;
  /**
   * Delete the workloads when this is removed from the code, or when a registered cluster stops matching the set.
   * @default false
   */
  readonly cascadeDelete?: boolean;
  readonly source?: argo.ApplicationSource;
  readonly sources?: argo.ApplicationSource[];
  readonly sourceHydrator?: argo.SourceHydrator;
  readonly syncPolicy?: argo.SyncPolicy;
  readonly ignoreDifferences?: argo.ResourceIgnoreDifferences[];
  readonly info?: argo.Info[];
  readonly revisionHistoryLimit?: number;
}

export interface WorkloadPlacement extends GitOpsPlacement {
  /** @default "default" */
  readonly project?: string;
}

/** @internal */
export function checkSelector(
  scope: Construct,
  selector: ClusterSelector | undefined,
  keyRule = rules.metadataKey,
): void {
  for (const [key, wanted] of Object.entries(selector && !isToken(selector) ? selector : {})) {
    check(scope, 'clusterSelector', key, keyRule);
    if (!Array.isArray(wanted)) continue;
    if (wanted.length === 0)
      refuse(scope, 'clusterSelector', `the list of ${show(key)} is empty, and so matches no cluster; add a value`);
    checkEach(scope, 'clusterSelector', wanted, rules.labelValue);
  }
}

/** kubectl adds this to what it applies, and it would be out of date at once. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** What the `metadata` of a pasted manifest says, as options. */
function fromManifest(scope: Construct, kind: string, props: ArgoCdObjectOptions & GitOpsPlacement): Document {
  const { metadata, gitOps, labels, annotations } = props;
  if (props.kind !== undefined && props.kind !== kind)
    refuse(
      scope,
      'kind',
      `this manifest is of the kind ${show(props.kind)}, and is added as ${kind}; add it as what it is`,
    );
  if (!metadata) return {};
  const { namespace = DEFAULT_NAMESPACE } = metadata;
  if (namespace !== DEFAULT_NAMESPACE && namespace !== gitOps.namespace && !isToken(gitOps.namespace))
    refuse(
      scope,
      'metadata',
      `objects go into Argo CD's own namespace, ${gitOps.namespace}; remove the namespace ${show(namespace)}`,
    );
  const under = (key: string, own?: Document) =>
    metadata[key]
      ? withoutUndefined({ ...mergeDocuments(metadata[key] as Document, own), [LAST_APPLIED]: undefined })
      : own;
  const finalizers = kind === 'Application' ? listAt(metadata, 'finalizers').map(String) : [];
  const cascades = finalizers.some(isCascadeFinalizer);
  if (cascades && valueAt(props, 'cascadeDelete') === false)
    refuse(scope, 'cascadeDelete', 'the finalizer in metadata deletes workloads all the same; remove that, or this');
  return {
    name: metadata.name ?? props.name,
    labels: under('labels', labels),
    annotations: under('annotations', annotations),
    finalizers: unlessEmpty(finalizers),
  };
}

/** The props without the hub, with a pasted manifest taken apart, and with each cluster by its name. */
export function plainOptions(scope: Construct, kind: string, props: ArgoCdObjectOptions & GitOpsPlacement) {
  const { cluster, clusters } = props as { cluster?: string; clusters?: string[] };
  const names = clusters && (isToken(clusters) ? clusters : clusters.map(nameOfCluster));
  const plain = {
    ...props,
    ...{ gitOps: undefined, metadata: undefined, finalizers: undefined },
    ...fromManifest(scope, kind, props),
    cluster: cluster && nameOfCluster(cluster),
    clusters: names,
  };
  return withoutUndefined<unknown>(plain) as Document &
    ProjectSettings &
    SetSettings &
    ApplicationSettings & { readonly name?: string };
}
