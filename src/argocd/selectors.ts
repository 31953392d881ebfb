// Kubernetes label selectors, as an ApplicationSet applies them to clusters and to parameters.
import { type Document, isDocument, listAt, valueAt } from '../base/documents';
import { unlessEmpty } from '../base/tokens';
import { Fields, isFixedText, isKnownText, printed, UNKNOWN } from './templates/values';

/** The labels that a cluster must have. A list means any of its values. */
export type ClusterSelector = Readonly<Record<string, string | readonly string[]>>;

/** The same as Kubernetes writes it. */
export function labelSelectorOf(selector: ClusterSelector | undefined): Document {
  const entries = isDocument(selector) ? Object.entries(selector) : [];
  const lists = entries.filter(([, value]) => Array.isArray(value));
  if (lists.length === 0) return { matchLabels: selector };
  return {
    matchLabels: unlessEmpty(Object.fromEntries(entries.filter(([, value]) => !Array.isArray(value)))),
    matchExpressions: lists.map(([key, values]) => ({ key, operator: 'In', values })),
  };
}

/** `undefined` where the answer is not known at synth. */
type Test = (fields: Fields) => boolean | undefined;

function requirement(key: unknown, operator: unknown, values: readonly unknown[]): Test {
  if (!isFixedText(key) || !isFixedText(operator)) return () => undefined;
  const listed = new Set(values);
  const areAllFixed = values.every(isFixedText);
  return (fields) => {
    const found = fields.find(key);
    // Argo CD flattens the parameters first, which leaves no key for a whole map or list.
    const value = found === undefined || found instanceof Fields || Array.isArray(found) ? undefined : printed(found);
    if (value !== undefined && !isKnownText(value)) return undefined;
    if (operator === 'Exists' || operator === 'DoesNotExist') return (value !== undefined) === (operator === 'Exists');
    const isListed = value !== undefined && listed.has(value);
    return isListed || areAllFixed || value === undefined ? isListed === (operator === 'In') : undefined;
  };
}

function requirementsOf(selector: unknown): Test[] {
  const labels = valueAt(selector, 'matchLabels');
  if (selector === UNKNOWN || labels === UNKNOWN) return [() => undefined];
  return [
    ...Object.entries(isDocument(labels) ? labels : {}).map(([key, value]) => requirement(key, 'In', [value])),
    ...listAt(selector, 'matchExpressions').map((expression) =>
      requirement(valueAt(expression, 'key'), valueAt(expression, 'operator'), listAt(expression, 'values')),
    ),
  ];
}

export const selectsEverything = (selector: unknown) => requirementsOf(selector).length === 0;

export function selectorTest(selector: unknown): Test {
  const requirements = requirementsOf(selector);
  return (fields) => {
    const verdicts = requirements.map((test) => test(fields));
    return verdicts.includes(false) ? false : !verdicts.includes(undefined) || undefined;
  };
}
