// Argo CD's own objects, built from the options that constructs and fleet files share.
import { type Document, mergeDocuments, valueAt } from './documents';

export const CASCADE_FINALIZER = 'resources-finalizer.argocd.argoproj.io';
export const DEFAULT_PROJECT = 'default';

interface ObjectOptions {
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
  readonly spec?: Document;
}

interface WorkloadOptions extends ObjectOptions {
  readonly project?: string;
  readonly namespace?: string;
  readonly cascadeDelete?: boolean;
  readonly source?: Document;
  readonly sources?: readonly Document[];
  readonly sourceHydrator?: Document;
  readonly syncPolicy?: Document;
  readonly ignoreDifferences?: readonly Document[];
  readonly info?: readonly Document[];
  readonly revisionHistoryLimit?: number;
}

interface SetOptions extends WorkloadOptions {
  readonly clusterSelector?: Record<string, string>;
  readonly clusters?: readonly string[];
  readonly generators?: readonly Document[];
  readonly goTemplate?: boolean;
  readonly template?: Document;
}

interface ProjectOptions extends ObjectOptions {
  readonly clusters?: readonly string[];
  readonly namespaces?: readonly string[];
  readonly destinations?: readonly Document[];
}

export interface ArgoCdObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: Document & { readonly name: string };
  readonly spec: Document;
}

const WORKLOAD_FIELDS = [
  ...['source', 'sources', 'sourceHydrator', 'syncPolicy', 'ignoreDifferences', 'info', 'revisionHistoryLimit'],
];
const SET_FIELDS = [
  ...['goTemplateOptions', 'template', 'templatePatch', 'strategy', 'preservedFields'],
  ...['ignoreApplicationDifferences', 'applyNestedSelectors'],
];
const PROJECT_FIELDS = [
  ...['description', 'sourceRepos', 'clusterResourceWhitelist', 'clusterResourceBlacklist'],
  ...['namespaceResourceWhitelist', 'namespaceResourceBlacklist', 'destinationServiceAccounts', 'orphanedResources'],
  ...[
    'permitOnlyProjectScopedClusters',
    'roles',
    'signatureKeys',
    'sourceIntegrity',
    'sourceNamespaces',
    'syncWindows',
  ],
];

function pick(options: object, fields: readonly string[]): Document {
  return Object.fromEntries(fields.map((field) => [field, valueAt(options, field)]));
}

function argoCdObject(kind: string, name: string, options: ObjectOptions, spec: Document, finalizers?: string[]) {
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind,
    metadata: { name, labels: options.labels, annotations: options.annotations, finalizers },
    spec: mergeDocuments(spec, options.spec),
  };
}

function workloadSpec(options: WorkloadOptions, cluster: string | undefined): Document {
  return {
    project: options.project ?? DEFAULT_PROJECT,
    destination: { name: cluster, namespace: options.namespace },
    ...pick(options, WORKLOAD_FIELDS),
  };
}

export function projectObject(name: string, options: ProjectOptions): ArgoCdObject {
  const byName = (options.clusters ?? []).flatMap((cluster) =>
    (options.namespaces ?? ['*']).map((namespace) => ({ name: cluster, namespace })),
  );
  // Spelt out, so that taking over the wide-open default project closes what is not listed.
  const closed = { sourceRepos: [], clusterResourceWhitelist: [] };
  const destinations = [...byName, ...(options.destinations ?? [])];
  return argoCdObject(
    'AppProject',
    name,
    options,
    mergeDocuments(closed, pick(options, PROJECT_FIELDS), { destinations }),
  );
}

export function applicationObject(name: string, options: WorkloadOptions & { readonly cluster: string }): ArgoCdObject {
  const finalizers = options.cascadeDelete ? [CASCADE_FINALIZER] : undefined;
  return argoCdObject('Application', name, options, workloadSpec(options, options.cluster), finalizers);
}

/** The name that Argo CD's cluster generator offers as `nameNormalized`. */
export function normalizedName(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9.-]/g, '-');
}

/** Filters the cluster generator, where a list generator would offer templates no labels, annotations or server. */
function clustersNamed(names: readonly string[]): Document {
  return { clusters: {}, selector: { matchExpressions: [{ key: 'name', operator: 'In', values: names }] } };
}

export function applicationSetObject(name: string, options: SetOptions): ArgoCdObject {
  const goTemplate = options.goTemplate ?? true;
  const parameter = (key: string) => `{{${goTemplate ? '.' : ''}${key}}}`;
  const generators = options.generators ?? [
    options.clusters
      ? clustersNamed(options.clusters)
      : { clusters: { selector: { matchLabels: options.clusterSelector } } },
  ];
  // Argo CD refuses a destination with both a name and a server.
  const byServer = [options.template, options.spec?.template].some((template) =>
    valueAt(template, 'spec', 'destination', 'server'),
  );
  const generated = {
    goTemplate,
    // A misspelt parameter would otherwise render as "<no value>".
    goTemplateOptions: goTemplate ? ['missingkey=error'] : undefined,
    generators,
    syncPolicy: { preserveResourcesOnDeletion: !options.cascadeDelete },
    template: {
      metadata: { name: `${name}-${parameter('nameNormalized')}` },
      spec: workloadSpec(options, byServer ? undefined : parameter('name')),
    },
  };
  return argoCdObject('ApplicationSet', name, options, mergeDocuments(generated, pick(options, SET_FIELDS)));
}

/** Checks the spec of an Application, or of an ApplicationSet's template. */
export function sourceProblem(spec: unknown): string | undefined {
  const given = ['source', 'sources', 'sourceHydrator'].filter((field) => valueAt(spec, field) !== undefined);
  if (given.length === 0) return 'there is nothing to deploy; add a source';
  if (given.length > 1) return `Argo CD would ignore one of ${given.join(' and ')}; keep one`;
  const incomplete = sourcesOf(spec).some((source) => typeof valueAt(source, 'repoURL') !== 'string');
  return incomplete ? "a source has no repoURL; add it, in Argo CD's spelling" : undefined;
}

export function sourcesOf(spec: unknown): unknown[] {
  return [
    valueAt(spec, 'sources') ?? valueAt(spec, 'source') ?? valueAt(spec, 'sourceHydrator', 'drySource') ?? [],
  ].flat();
}

/** The spec of an Application, or of those that an ApplicationSet generates. */
export function workloadOf({ kind, spec }: ArgoCdObject): unknown {
  return kind === 'ApplicationSet' ? valueAt(spec, 'template', 'spec') : spec;
}

/** Whether deleting the object deletes workloads, however that was asked for. */
export function cascades({ kind, metadata, spec }: ArgoCdObject): boolean {
  const finalizes = (holder: unknown) => String(valueAt(holder, 'finalizers')).includes(CASCADE_FINALIZER);
  if (kind !== 'ApplicationSet') return kind === 'Application' && finalizes(metadata);
  return (
    !valueAt(spec, 'syncPolicy', 'preserveResourcesOnDeletion') || finalizes(valueAt(spec, 'template', 'metadata'))
  );
}

export function destinationProblem(spec: unknown): string | undefined {
  if (!valueAt(spec, 'destination', 'name') || !valueAt(spec, 'destination', 'server')) return undefined;
  return 'Argo CD refuses a destination with both a name and a server; remove destination.server';
}

/** The key `syncPolicy` is each Application's, and Argo CD has another of that name for the set. */
export function setPolicyProblem({ syncPolicy }: SetOptions): string | undefined {
  if (valueAt(syncPolicy, 'preserveResourcesOnDeletion') !== undefined)
    return "this is each Application's policy; in place of preserveResourcesOnDeletion, use cascadeDelete";
  if (valueAt(syncPolicy, 'applicationsSync') !== undefined)
    return "this is each Application's policy; move applicationsSync to spec.syncPolicy";
  return undefined;
}

export function generatorProblem({ clusterSelector, clusters, generators, spec }: SetOptions): string | undefined {
  const given = [clusterSelector, clusters, generators ?? spec?.generators].filter(Boolean);
  if (given.length !== 1) return 'give exactly one of clusterSelector, clusters and generators';
  return Array.isArray(given[0]) && given[0].length === 0
    ? 'the list is empty; add to it, or remove the set'
    : undefined;
}

/** Like `sourceProblem`, but a patch or a generator's own template may bring the source. */
export function templateProblem(set: ArgoCdObject): string | undefined {
  return isCompletedLater(set) ? undefined : sourceProblem(workloadOf(set));
}

export function isCompletedLater({ spec }: ArgoCdObject): boolean {
  return spec.templatePatch !== undefined || JSON.stringify(spec.generators).includes('"template":');
}
