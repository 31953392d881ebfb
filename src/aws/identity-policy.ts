// A policy that the user wrote for a role. IAM would refuse a malformed one only halfway through an apply.
import { type Document, isDocument } from '../base/documents';
import { type KeyPath, type Problem, show, suggestion } from '../base/problems';
import { looksLikeToken } from '../base/tokens';

const VERSIONS = ['2012-10-17', '2008-10-17'];
const POLICY_KEYS = ['Version', 'Id', 'Statement'];
const STATEMENT_KEYS = ['Sid', 'Effect', 'Action', 'NotAction', 'Resource', 'NotResource', 'Condition'];

/** Without a version IAM assumes that of 2008, which takes a variable such as `${aws:PrincipalAccount}` for text. */
export const withVersion = (policy: Document): Document =>
  looksLikeToken(policy) ? policy : { Version: VERSIONS[0], ...policy };

function unknownKeys(document: Document, known: readonly string[], path: KeyPath): Problem[] {
  return Object.keys(document)
    .filter((key) => !known.includes(key) && document[key] !== undefined)
    .map((key) => ({
      path: [...path, key],
      message: key.endsWith('Principal')
        ? "a role's own policy names no principal; this looks like a trust policy or a resource's policy"
        : `IAM does not know the key ${show(key)}; ${suggestion(key, known)}`,
    }));
}

const isText = (value: unknown) => typeof value === 'string';

function statementProblems(statement: unknown, path: KeyPath): Problem[] {
  if (looksLikeToken(statement)) return [];
  if (!isDocument(statement)) return [{ path, message: 'a statement is a map; give Effect, Action and Resource' }];
  const unknown = unknownKeys(statement, STATEMENT_KEYS, path);
  if (unknown.length > 0) return unknown;
  const [stray] = /[^\t\n\r -\xff]/u.exec(Object.values(statement).flat().filter(isText).join()) ?? [];
  if (stray) return [{ path, message: `IAM takes no ${show(stray)} in a policy; write * in its place, or remove it` }];
  const problems = ['Action', 'Resource']
    .filter((key) => (statement[key] === undefined) === (statement[`Not${key}`] === undefined))
    .map((key) => ({ path, message: `a statement needs one of ${key} and Not${key}; give exactly one` }));
  for (const key of ['Action', 'NotAction', 'Resource', 'NotResource'].filter(
    (each) => statement[each] !== undefined,
  )) {
    const items: unknown[] = [statement[key]].flat();
    if (items.length > 0 && items.every((item) => isText(item) || looksLikeToken(item))) continue;
    problems.push({ path: [...path, key], message: `found ${show(statement[key])}; give a text, or a list of some` });
  }
  const { Effect: effect } = statement;
  if (effect === 'Allow' || effect === 'Deny' || looksLikeToken(effect)) return problems;
  return [...problems, { path: [...path, 'Effect'], message: `found ${show(effect)}; write Allow or Deny` }];
}

/** The paths start inside the policy. */
export function identityPolicyProblems(policy: unknown): Problem[] {
  if (looksLikeToken(policy)) return [];
  if (!isDocument(policy)) return [{ path: [], message: 'a policy is a map; give it a Statement' }];
  const unknown = unknownKeys(policy, POLICY_KEYS, []);
  if (unknown.length > 0) return unknown;
  const { Version: version = VERSIONS[0], Statement: statements = [] } = policy;
  if (!VERSIONS.includes(version as string))
    return [{ path: ['Version'], message: `IAM has no version ${show(version)}; write "${VERSIONS[0]}"` }];
  if (!Array.isArray(statements)) return statementProblems(statements, ['Statement']);
  if (statements.length === 0) return [{ path: [], message: 'the policy has no Statement; add one, or remove it' }];
  return statements.flatMap((statement, index) => statementProblems(statement, ['Statement', index]));
}
