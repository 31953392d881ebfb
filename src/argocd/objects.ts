// Argo CD's own objects, built from the options that constructs and fleet files share.
import { type Document, isDocument, listAt, mergeDocuments, valueAt } from '../base/documents';
import { isResolvable, unlessEmpty } from '../base/tokens';
import { childSchema, specSchemaOf } from './fields';
import { kindOf } from './generators';
import type { FieldSchema } from './schemas.generated';
import { type ClusterSelector, labelSelectorOf } from './selectors';
import { hasOldStylePlaceholder } from './templates/render';
import { UNKNOWN, withUnknowns } from './templates/values';

export const CASCADE_FINALIZER = 'resources-finalizer.argocd.argoproj.io';
/** It may end in a way of deleting, such as `/background`. */
export const isCascadeFinalizer = (name: unknown) => String(name).includes(CASCADE_FINALIZER);
export const DEFAULT_PROJECT = 'default';
export const API_VERSION = 'argoproj.io/v1alpha1';

export const EVERY_KIND = [{ group: '*', kind: '*' }];

interface ObjectOptions {
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
  readonly spec?: Document;
}

export interface WorkloadSettings extends ObjectOptions {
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

export interface ApplicationSettings extends WorkloadSettings {
  readonly cluster?: string;
  /** Those of a pasted manifest. */
  readonly finalizers?: readonly string[];
}

export interface SetSettings extends WorkloadSettings {
  readonly clusterSelector?: ClusterSelector;
  readonly clusters?: readonly string[];
  readonly generators?: readonly Document[];
  readonly goTemplate?: boolean;
  readonly template?: Document;
}

export interface ProjectSettings extends ObjectOptions {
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

export const SOURCE_FIELDS = ['source', 'sources', 'sourceHydrator'];
const WORKLOAD_FIELDS = [...SOURCE_FIELDS, 'syncPolicy', 'ignoreDifferences', 'info', 'revisionHistoryLimit'];
const SET_FIELDS = [
  'goTemplateOptions',
  'template',
  'templatePatch',
  'strategy',
  'preservedFields',
  'ignoreApplicationDifferences',
  'applyNestedSelectors',
];
const PROJECT_FIELDS = [
  'description',
  'sourceRepos',
  'clusterResourceWhitelist',
  'clusterResourceBlacklist',
  'namespaceResourceWhitelist',
  'namespaceResourceBlacklist',
  'destinationServiceAccounts',
  'orphanedResources',
  'permitOnlyProjectScopedClusters',
  'roles',
  'signatureKeys',
  'sourceIntegrity',
  'sourceNamespaces',
  'syncWindows',
];

function pick(options: object, fields: readonly string[]): Document {
  return Object.fromEntries(fields.map((field) => [field, valueAt(options, field)]));
}

function argoCdObject(
  kind: string,
  name: string,
  options: ObjectOptions,
  spec: Document,
  finalizers?: readonly string[],
) {
  return {
    apiVersion: API_VERSION,
    kind,
    metadata: { name, labels: options.labels, annotations: options.annotations, finalizers },
    spec: mergeDocuments(spec, options.spec),
  };
}

export const isEmpty = (value: unknown) =>
  value === undefined ||
  value === null ||
  ((Array.isArray(value) || isDocument(value)) && Object.keys(value).length === 0);

/** Argo CD reads an empty kind of source as absent, but its CRDs refuse `source: {}`. */
function withoutEmptySources(spec: Document): Document {
  return Object.fromEntries(
    Object.entries(spec).filter(([key, value]) => !SOURCE_FIELDS.includes(key) || !isEmpty(value)),
  );
}

function workloadSpec(options: WorkloadSettings, cluster: string | undefined): Document {
  return {
    project: options.project ?? DEFAULT_PROJECT,
    destination: { name: cluster, namespace: options.namespace },
    ...pick(options, WORKLOAD_FIELDS),
  };
}

export function projectObject(name: string, options: ProjectSettings): ArgoCdObject {
  const byName = (options.clusters ?? []).flatMap((cluster) =>
    (options.namespaces ?? ['*']).map((namespace) => ({ name: cluster, namespace })),
  );
  // Spelt out, so that taking over the wide-open default project closes what is not listed.
  const closed = { sourceRepos: [], clusterResourceWhitelist: [] };
  const destinations = [...byName, ...(options.destinations ?? [])];
  const spec = mergeDocuments(closed, pick(options, PROJECT_FIELDS), { destinations });
  const project = argoCdObject('AppProject', name, options, spec);
  // Argo CD drops an empty list when it saves a project, and then permits every kind.
  const { namespaceResourceWhitelist: allowed } = project.spec;
  if (Array.isArray(allowed) && allowed.length === 0) project.spec.namespaceResourceBlacklist = EVERY_KIND;
  return project;
}

export function applicationObject(name: string, options: ApplicationSettings): ArgoCdObject {
  const given = options.finalizers ?? [];
  const addsOurs = options.cascadeDelete && !given.some(isCascadeFinalizer);
  const finalizers = unlessEmpty(addsOurs ? [CASCADE_FINALIZER, ...given] : given);
  const object = argoCdObject('Application', name, options, workloadSpec(options, options.cluster), finalizers);
  return { ...object, spec: withoutEmptySources(object.spec) };
}

/** Filters the cluster generator, where a list generator would offer templates no labels, annotations or server. */
export function clustersNamed(names: readonly string[]): Document {
  return { clusters: {}, selector: { matchExpressions: [{ key: 'name', operator: 'In', values: names }] } };
}

/** The template of its own that a generator may have, which Argo CD merges over the set's. */
export const generatorTemplate = (generator: unknown) => valueAt(generator, kindOf(generator) ?? '', 'template');

/** A set that is pasted under `spec` keeps its own template style, and the options that go with it. */
function templateStyle(options: SetSettings) {
  const { spec = {} } = options;
  const isPasted = spec.template !== undefined;
  const isOldStyle = () => hasOldStylePlaceholder(withUnknowns([spec.template, spec.templatePatch, spec.generators]));
  const own = spec.goTemplate === null ? false : spec.goTemplate;
  const goTemplate = own ?? options.goTemplate ?? !(isPasted && isOldStyle());
  const bringsOptions = isPasted && own !== undefined;
  // A misspelt parameter would otherwise render as "<no value>".
  return { goTemplate, goTemplateOptions: goTemplate && !bringsOptions ? ['missingkey=error'] : undefined };
}

export function applicationSetObject(name: string, options: SetSettings): ArgoCdObject {
  const style = templateStyle(options);
  const parameter = (key: string) => `{{${style.goTemplate ? '.' : ''}${key}}}`;
  const generators = options.generators ?? [
    options.clusters
      ? clustersNamed(options.clusters)
      : { clusters: { selector: labelSelectorOf(options.clusterSelector) } },
  ];
  // Argo CD refuses a destination with both a name and a server.
  const ownTemplates = [options.spec?.generators ?? generators].flat().map(generatorTemplate);
  const byServer = [options.template, options.spec?.template, ...ownTemplates].some((template) =>
    valueAt(template, 'spec', 'destination', 'server'),
  );
  const syncPolicy = { preserveResourcesOnDeletion: !options.cascadeDelete };
  const generated = {
    ...style,
    generators,
    syncPolicy,
    template: {
      metadata: { name: `${name}-${parameter('nameNormalized')}` },
      spec: workloadSpec(options, byServer ? undefined : parameter('name')),
    },
  };
  const object = argoCdObject('ApplicationSet', name, options, mergeDocuments(generated, pick(options, SET_FIELDS)));
  const { spec } = object;
  // A key that is left without a value would remove the default, and Argo CD would then delete workloads.
  if (withUnknowns(spec.syncPolicy) !== UNKNOWN && valueAt(spec, 'syncPolicy', 'preserveResourcesOnDeletion') == null)
    spec.syncPolicy = { ...(spec.syncPolicy as Document | null), ...syncPolicy };
  const workload = workloadOf(object);
  if (isDocument(workload)) spec.template = { ...(spec.template as Document), spec: withoutEmptySources(workload) };
  return object;
}

/** The most that Kubernetes stores for one object. */
const OBJECT_BYTES = 1.5 * 1024 * 1024;

export function sizeProblem(object: ArgoCdObject): string | undefined {
  const bytes = Buffer.byteLength(JSON.stringify(object, (_, value: unknown) => (isResolvable(value) ? '' : value)));
  if (bytes <= OBJECT_BYTES) return undefined;
  const fix = object.kind === 'AppProject' ? 'give its namespaces as a pattern' : 'move its values to Git';
  return `this ${object.kind} takes ${bytes} bytes, and Kubernetes stores at most ${OBJECT_BYTES}; split it, or ${fix}`;
}

export function sourcesOf(spec: unknown): unknown[] {
  const kinds = [listAt(spec, 'sourceHydrator', 'drySource'), listAt(spec, 'sources'), listAt(spec, 'source')];
  return kinds.find((sources) => sources.length > 0) ?? [];
}

/** The spec of an Application, or of those that an ApplicationSet generates. */
export function workloadOf({ kind, spec }: ArgoCdObject): unknown {
  return kind === 'ApplicationSet' ? valueAt(spec, 'template', 'spec') : spec;
}

/** Whether deleting the object deletes workloads, however that was asked for. */
export function cascades({ kind, metadata, spec }: { kind: string; metadata: Document; spec?: Document }): boolean {
  // A finalizer that comes from a template may well be the cascading one.
  const finalizes = (holder: unknown) =>
    listAt(holder, 'finalizers').some((name) => isCascadeFinalizer(name) || String(name).includes('{{'));
  if (kind !== 'ApplicationSet') return kind === 'Application' && finalizes(metadata);
  const templates = [spec?.template, ...listAt(spec, 'generators').map(generatorTemplate)];
  return (
    !valueAt(spec, 'syncPolicy', 'preserveResourcesOnDeletion') ||
    templates.some((template) => finalizes(valueAt(template, 'metadata'))) ||
    String(spec?.templatePatch).includes(CASCADE_FINALIZER)
  );
}

/** Which of a set's Applications take their workloads with them: all, those that a template says so of, or none. */
export type Cascade = 'all' | 'some' | 'none';

export function cascadeOf(object: Parameters<typeof cascades>[0]): Cascade {
  if (!cascades(object)) return 'none';
  return valueAt(object.spec, 'syncPolicy', 'preserveResourcesOnDeletion') ? 'some' : 'all';
}

/** The key `syncPolicy` is each Application's, and Argo CD has another of that name for the set. */
export function setPolicyProblem({ syncPolicy }: SetSettings): string | undefined {
  if (valueAt(syncPolicy, 'preserveResourcesOnDeletion') !== undefined)
    return "this is each Application's policy; in place of preserveResourcesOnDeletion, use cascadeDelete";
  if (valueAt(syncPolicy, 'applicationsSync') !== undefined)
    return "this is each Application's policy; move applicationsSync to spec.syncPolicy";
  return undefined;
}

export function generatorProblem({ clusterSelector, clusters, generators, spec }: SetSettings): string | undefined {
  const given = [clusterSelector, clusters, generators ?? spec?.generators].filter(Boolean);
  if (given.length !== 1) return 'give exactly one of clusterSelector, clusters and generators';
  return Array.isArray(given[0]) && given[0].length === 0
    ? 'the list is empty; add to it, or remove the set'
    : undefined;
}

function pruned(value: unknown, schema: FieldSchema | undefined): unknown {
  if (!schema || schema.decodedAs) return value;
  if (Array.isArray(value)) return value.map((item) => pruned(item, schema.items));
  if (!isDocument(value)) return value;
  const kept = Object.entries(value).filter(([key, field]) => field !== null || !childSchema(schema, key));
  return Object.fromEntries(kept.map(([key, field]) => [key, pruned(field, childSchema(schema, key))]));
}

/**
 * Kubernetes drops a null in one of Argo CD's own fields when an object is created, but refuses it in a server-side
 * apply. Nulls in free-form fields, such as Helm values, mean something and stay.
 */
export function withoutEmptyFields(object: ArgoCdObject): ArgoCdObject {
  return { ...object, spec: pruned(object.spec, specSchemaOf(object.kind)) as ArgoCdObject['spec'] };
}
