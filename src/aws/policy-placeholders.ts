// Fills the placeholders of a policy for one cluster. IAM would take one that is left over for text, and match nothing.
import { type Document, isDocument } from '../base/documents';
import { type Findings, type KeyPath, nearest, show } from '../base/problems';
import { fillTemplate, type TemplateValues } from '../base/templates';
import { isTokenMap } from '../base/tokens';

export interface PolicyValues extends Required<TemplateValues> {
  readonly urlSuffix: string;
  /** Absent unless the add-on has that part. */
  readonly nodeRoleArn?: string;
  readonly queueArn?: string;
}

/** CloudFormation's names come first, and then those of the projects' shell scripts. */
const BUILT_IN = new Map<string, keyof PolicyValues>([
  ['ClusterName', 'cluster'],
  ['AWS::Partition', 'partition'],
  ['AWS::Region', 'region'],
  ['AWS::AccountId', 'account'],
  ['AWS::URLSuffix', 'urlSuffix'],
  ['KarpenterNodeRole.Arn', 'nodeRoleArn'],
  ['KarpenterInterruptionQueue.Arn', 'queueArn'],
  ['NodeRole.Arn', 'nodeRoleArn'],
  ['Queue.Arn', 'queueArn'],
  ['CLUSTER_NAME', 'cluster'],
  ['AWS_PARTITION', 'partition'],
  ['AWS_REGION', 'region'],
  ['AWS_ACCOUNT_ID', 'account'],
]);

/** `${Name}`, `$SOME_NAME` or `<name>`. The second needs its underscore, since `$LATEST` ends a Lambda function's ARN. */
const PLACEHOLDER = /\$\{(?!TfToken\[)([^{}]*)\}|\$([A-Z][A-Z\d]*_\w+)|<([\w-]+)>/g;
/** A context key such as `aws:username`, or an escaped character. */
const IAM_VARIABLE = /^\s*([\w./-]+:[A-Za-z]|[*?$]$)/;

function noValue(whole: string, name: string, known: readonly string[]): string {
  const give = `give it one, as in placeholders: { ${show(name)}: ... }`;
  const part = BUILT_IN.get(name);
  if (part)
    return `${whole} has no value; add ${part === 'queueArn' ? 'queue' : 'nodeRole'}: {} to have it made, or ${give}`;
  const meant = nearest(name, known);
  return `${whole} has no value; ${give}${meant === undefined ? '' : `, or write \${${meant}}`}`;
}

/** `own` are the user's values, which win. They may hold the built-in placeholders. */
export function fillPolicy(
  policy: Document,
  values: PolicyValues,
  own: Readonly<Record<string, string>>,
  findings: Findings,
): Document {
  const reported = new Set<string>();
  const substitute = (text: string, path: KeyPath, given = own): string =>
    text.replace(PLACEHOLDER, (whole, braced?: string, bare?: string, angled?: string) => {
      const name = braced ?? bare ?? angled ?? '';
      // This is how `!Sub` is told to leave a variable to IAM.
      if (IAM_VARIABLE.test(name.replace(/^!/, ''))) return whole.replace('${!', '${');
      if (Object.hasOwn(given, name)) return substitute(String(given[name]), path, {});
      const key = BUILT_IN.get(name);
      const value = key && values[key];
      if (value !== undefined) return value;
      if (!reported.has(name)) findings.error(path, noValue(whole, name, [...Object.keys(given), ...BUILT_IN.keys()]));
      reported.add(name);
      return whole;
    });
  const fromTemplate = (template: string, path: KeyPath) => {
    const { value, mistake } = fillTemplate(template, values);
    findings.error(path, mistake);
    return mistake ? value : substitute(value, path);
  };
  const visit = (value: unknown, path: KeyPath): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, index]));
    if (typeof value === 'string') {
      if (fillTemplate(value, values).value !== value)
        findings.warn(path, `IAM gets ${show(value)} as it is; to fill its placeholders, write { template: ... }`);
      return substitute(value, path);
    }
    if (!isDocument(value) || isTokenMap(value)) return value;
    if (typeof value.template === 'string' && Object.keys(value).length === 1)
      return fromTemplate(value.template, path);
    // No key of IAM's has braces of its own, so each key is a template.
    const entries = Object.entries(value).map(([key, item]) => [
      fromTemplate(key, [...path, key]),
      visit(item, [...path, key]),
    ]);
    return Object.fromEntries(entries);
  };
  return visit(policy, []) as Document;
}
