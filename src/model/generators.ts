// What an ApplicationSet's generators will produce, as far as that is known at synth.
import { normalizedName } from './argocd-objects';
import { isDocument, mapValues, valueAt } from './documents';
import type { KnownCluster } from './known-clusters';

/** A template's parameters, by dotted name. */
type Parameters = Map<string, string>;

const listAt = (root: unknown, ...path: string[]): unknown[] => [valueAt(root, ...path) ?? []].flat();

function requirementsOf(selector: unknown) {
  const equalities = Object.entries(valueAt(selector, 'matchLabels') ?? {});
  return [
    ...equalities.map(([key, value]) => ({ key, operator: 'In', values: [value as unknown] })),
    ...listAt(selector, 'matchExpressions').map((expression) => ({
      key: String(valueAt(expression, 'key')),
      operator: String(valueAt(expression, 'operator')),
      values: listAt(expression, 'values'),
    })),
  ];
}

function satisfies({ operator, values }: { operator: string; values: unknown[] }, value: string | undefined): boolean {
  if (operator === 'Exists' || operator === 'DoesNotExist') return (value !== undefined) === (operator === 'Exists');
  return values.includes(value) === (operator === 'In');
}

/** Whether a cluster generator's selector picks a cluster; `undefined` where that is not known at synth. */
export function selects(selector: unknown, { labels }: KnownCluster): boolean | undefined {
  const requirements = requirementsOf(selector);
  if (!labels) return requirements.length === 0;
  // Only Terraform knows a cluster's version, and a matrix can fill in a selector.
  const known = requirements.filter(
    (each) => (each.key !== 'kubernetes_version' || each.key in labels) && !JSON.stringify(each).includes('{{'),
  );
  if (!known.every((each) => satisfies(each, valueAt(labels, each.key) as string | undefined))) return false;
  return known.length === requirements.length || undefined;
}

/** The selector of each cluster generator, those inside a matrix or a merge included. */
export function clusterSelectors(generators: unknown): unknown[] {
  return listAt(generators).flatMap((generator) => [
    ...listAt(generator, 'clusters', 'selector'),
    ...clusterSelectors(valueAt(generator, 'matrix', 'generators') ?? valueAt(generator, 'merge', 'generators')),
  ]);
}

function flatten(value: unknown, path: readonly string[] = []): [string, string][] {
  if (isDocument(value)) return Object.entries(value).flatMap(([key, item]) => flatten(item, [...path, key]));
  return typeof value === 'string' ? [[path.join('.'), value]] : [];
}

function elementsOf(generator: unknown, clusters: readonly KnownCluster[]): unknown[] {
  const settings = valueAt(generator, 'clusters');
  if (settings === undefined) return listAt(generator, 'list', 'elements');
  if (valueAt(settings, 'flatList')) return [];
  const values = valueAt(settings, 'values');
  return clusters
    .filter((cluster) => selects(valueAt(settings, 'selector'), cluster))
    .map(({ name, project, labels }) => ({
      name,
      nameNormalized: normalizedName(name),
      project,
      metadata: { labels },
      values,
    }));
}

/** One set for each Application that a list or cluster generator is sure to make. Other generators add none. */
export function parameterSets(generators: unknown, clusters: readonly KnownCluster[]): Parameters[] {
  return listAt(generators).flatMap((generator) => {
    const filter = requirementsOf(valueAt(generator, 'selector'));
    return elementsOf(generator, clusters)
      .map((element) => new Map(flatten(element)))
      .filter((parameters) =>
        filter.every((each) => parameters.has(each.key) && satisfies(each, parameters.get(each.key))),
      );
  });
}

/** Fills in plain references to parameters, in either template style, and leaves every other action as it is. */
export function fill(template: unknown, parameters: Parameters): unknown {
  if (Array.isArray(template)) return template.map((item) => fill(item, parameters));
  if (isDocument(template)) return mapValues(template, (item) => fill(item, parameters));
  if (typeof template !== 'string') return template;
  return template.replace(/\{\{\s*\.?([\w./-]+)\s*\}\}/g, (action, name: string) => parameters.get(name) ?? action);
}
