// What one typed value means, given what belongs in its place.
import type { z } from 'zod';
import { type KeyPath, show } from '../problems';
import { type ScalarNode, withoutStraySpaces } from './tree';

const TRUE = /^(true|yes|y|on)$/i;
const FALSE = /^(false|no|n|off)$/i;
/** Numbers in YAML 1.1, which Helm and kubectl read, and text in 1.2. */
const OLDER_NUMBER = /^[-+]?(0b[01_]+|\d+(_\d+)+)$/;
const CDKTF_TOKEN = /[$#&]\{TfToken\[|-1\.\d{10,16}e\+289|-8\.\d{10,16}e\+298/;

/** Argo CD's fields that hold text, and those whose items or values do. */
const ARGO_TEXT = new Set(
  'targetRevision revision repoURL path chart ref name namespace project releaseName version kubeVersion value'.split(
    ' ',
  ),
);
const ARGO_TEXTS = new Set(
  'labels annotations matchLabels commonLabels commonAnnotations values valueFiles syncOptions'.split(' '),
);
const ARGO_SECTIONS = new Set(['projects', 'applications', 'applicationSets']);
const ARGO_FREE_FORM = new Set(['valuesObject', 'elements', 'parameters.input']);

export function isArgoCdText(path: KeyPath): boolean {
  const keys = path.map(String);
  const fields = keys.slice(2);
  if (!ARGO_SECTIONS.has(keys[0] ?? '')) return false;
  if (fields.some((key, at) => ARGO_FREE_FORM.has(key) || ARGO_FREE_FORM.has(`${fields[at - 1]}.${key}`))) return false;
  return ARGO_TEXT.has(fields.at(-1) ?? '') || ARGO_TEXTS.has(fields.at(-2) ?? '');
}

export function textProblem(text: string): string | undefined {
  if (text.includes('\ufffd')) return `${show(text)} has a character that is not UTF-8; save the file as UTF-8`;
  return CDKTF_TOKEN.test(text) ? `CDKTF would take ${show(text)} for one of its own tokens; change it` : undefined;
}

/** Spaces around text are dropped only where they cannot be meant. */
export function fitText(text: string, schema: z.ZodType): string {
  const trimmed = withoutStraySpaces(text);
  return trimmed === text || schema.safeParse(text).success ? text : trimmed;
}

export function toBoolean({ text, value }: ScalarNode): unknown {
  const word = withoutStraySpaces(text);
  return TRUE.test(word) ? true : FALSE.test(word) ? false : value;
}

export function toNumber({ text, value }: ScalarNode): unknown {
  const digits = withoutStraySpaces(text);
  return /^[-+]?\d+(\.\d+)?$/.test(digits) ? Number(digits) : value;
}

export function numberProblem({ text }: ScalarNode): string | undefined {
  if (!/^0+[1-9]\d+$/.test(text)) return undefined;
  return `some programs read ${text} as octal; write it without the zero in front`;
}

/** Where any type may stand, as in Helm values, nothing says which reading of a doubtful spelling is meant. */
export function ambiguity({ text, value, plain }: ScalarNode): string | undefined {
  if (typeof value === 'number' && !Number.isFinite(value)) {
    return `${text} is a number that JSON cannot hold; write "${text}" for the text`;
  }
  if (!plain) return undefined;
  if (typeof value === 'number' && String(value) !== text) {
    return `${text} would become the number ${value}; write "${text}" for the text, or ${value} for the number`;
  }
  if (typeof value !== 'string') return undefined;
  if (TRUE.test(text) || FALSE.test(text)) {
    return `${text} could be text or a boolean here; write "${text}" for the text, or ${TRUE.test(text)}`;
  }
  if (!OLDER_NUMBER.test(text)) return undefined;
  return `${text} could be text or a number here; write "${text}" for the text, or the number in plain digits`;
}
