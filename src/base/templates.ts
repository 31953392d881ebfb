// The placeholders of a `{ template }`, which an annotation and a policy both take.
import { show, suggestion } from './problems';

/** A cluster outside EKS or AWS lacks some of these. */
export interface TemplateValues {
  readonly id: string;
  readonly name: string;
  readonly cluster?: string;
  readonly account?: string;
  readonly region?: string;
  readonly partition?: string;
}

export interface FilledTemplate {
  readonly value: string;
  /** What is wrong with it for any cluster. */
  readonly mistake?: string;
  /** What it needs that this cluster lacks. */
  readonly lack?: string;
}

/** A word in single braces. Double ones are left for Argo CD and Helm, and JSON has quotes inside its braces. */
const PLACEHOLDER = /(?<!\{)(\$?)\{(\w+)\}/g;

export function fillTemplate(template: string, values: TemplateValues): FilledTemplate {
  const { id, name, cluster, account, region, partition } = values;
  const placeholders = new Map(Object.entries({ id, name, cluster, account, region, partition }));
  let mistake, lack;
  const value = template.replace(PLACEHOLDER, (whole, dollar: string, word: string) => {
    const isKnown = placeholders.has(word);
    const replacement = placeholders.get(word);
    // Any other ${word} is text, such as a shell's variable.
    if (dollar && isKnown) mistake = `${show(whole)} would keep its dollar sign; write {${word}}`;
    if (dollar) return whole;
    if (!isKnown) mistake = `there is no placeholder ${whole}; ${suggestion(word, [...placeholders.keys()])}`;
    else if (replacement === undefined) lack = `${whole} needs ${word === 'cluster' ? 'an EKS cluster' : 'an account'}`;
    return replacement ?? whole;
  });
  return { value, mistake, lack };
}
