// What a role may do: its own policy, filled in for its cluster and checked, and the policies that are attached to it.
import type { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { identityPolicyProblems, withVersion } from '../aws/identity-policy';
import { managedPolicyArn, checkPolicyCount } from '../aws/pod-roles';
import { INLINE_POLICY_LIMIT, rightsOnParts } from '../aws/policies';
import { readPolicyFile } from '../aws/policy-file';
import { fillPolicy, type PolicyValues } from '../aws/policy-placeholders';
import { foreignArnProblem } from '../base/arn';
import { type Document, mapValues } from '../base/documents';
import { shortHash } from '../base/names';
import { Findings, FleetError, formatProblem, type Problem } from '../base/problems';
import * as rules from '../base/rules';
import { isResolvable, looksLikeToken, replaceTokensIn } from '../base/tokens';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { requireWithinBoundary } from '../cluster/generated-boundary';
import { identityOf } from '../cluster/roles';
import { type IamRole, IamRolePolicy, IamRolePolicyAttachment } from '../terraform/bindings';
import { postcondition, replaceOnChange } from '../terraform/blocks';
import { encode, expr, isToken } from '../terraform/encode';
import { stableName } from '../terraform/ids';
import { checkEach, checkKnown, refuse } from '../terraform/refuse';
import { objectTo, report } from '../terraform/report';

interface WrittenPolicy {
  readonly policy?: Document;
  readonly policyFile?: string;
  readonly placeholders?: Record<string, string>;
}

/** @internal IAM limits the size of a role's inline policies together. */
export interface Permissions {
  /** The user's policy. */
  readonly own?: Document;
  /** The rights on the add-on's queue and node role. */
  readonly onParts?: Document;
  /** Only Terraform knows how large `own` is. */
  readonly isUnmeasured?: boolean;
}

/** The most characters that each value can take, for those that only Terraform knows. */
const LONGEST: Record<keyof PolicyValues, number> = {
  ...{ id: 63, name: 253, cluster: 100, account: 12, region: 20, partition: 10, urlSuffix: 16 },
  ...{ nodeRoleArn: 614, queueArn: 117 },
};
const TOO_LARGE = 'move a part of it to managedPolicies';

const asText = (document: Document) =>
  JSON.stringify(document, (_, value: unknown) => (isResolvable(value) ? String(value) : value));
const sizeOf = (document?: Document) =>
  document ? replaceTokensIn(asText(document), '').replace(/\s/g, '').length : 0;

/** Reads the policy and fills it in. Synth lists its problems, so the result is there even if it has some. */
export function permissionsOf(
  scope: Construct,
  { policy, policyFile, placeholders = {} }: WrittenPolicy,
  values: PolicyValues,
): Permissions {
  if (isToken(policyFile)) refuse(scope, 'policyFile', 'synth reads this file, so give a plain path');
  checkKnown(scope, 'placeholders', placeholders);
  const onParts = rightsOnParts(values);
  if (policy === undefined && policyFile === undefined) {
    if (Object.keys(placeholders).length > 0)
      objectTo(scope, 'placeholders', 'this applies only with policy or policyFile; remove it');
    return { onParts };
  }
  if (policy !== undefined && policyFile !== undefined)
    objectTo(scope, 'policyFile', 'policy already says what the role may do; keep one of them');

  const found = new Findings();
  let written: Document = {};
  try {
    written = policy ?? readPolicyFile(policyFile ?? '');
  } catch (error) {
    if (!FleetError.isFleetError(error)) throw error;
    found.errors.push(...error.problems);
  }
  const own = withVersion(fillPolicy(written, values, placeholders, found));
  if (found.errors.length === 0) found.errors.push(...identityPolicyProblems(own));

  const longest = mapValues({ ...values }, (value, key) =>
    isToken(value) ? 'x'.repeat(LONGEST[key as keyof PolicyValues]) : value,
  ) as unknown as PolicyValues;
  const hasTokens = Object.values(values).some(isToken);
  const largest = hasTokens ? withVersion(fillPolicy(written, longest, placeholders, new Findings())) : own;
  const size = sizeOf(largest) + sizeOf(rightsOnParts(longest));
  if (size > INLINE_POLICY_LIMIT) {
    const amount = `${hasTokens ? 'up to ' : ''}${size} characters`;
    found.error([], `the role's policy would take ${amount} and IAM allows ${INLINE_POLICY_LIMIT}; ${TOO_LARGE}`);
  }

  const place = (problem: Problem): Problem =>
    policy === undefined
      ? { path: ['policyFile'], message: formatProblem({ ...problem, location: policyFile }) }
      : { path: ['policy', ...problem.path], message: problem.message };
  report(scope, ({ errors, warnings }) => {
    errors.push(...found.errors.map(place));
    warnings.push(...found.warnings.map(place));
  });
  return { own, onParts, isUnmeasured: looksLikeToken(asText(largest)) };
}

function attach(scope: Construct, role: IamRole, cluster: EksClusterRef, policies: readonly string[]) {
  // The id comes from the policy's name, so that spelling it as an ARN later does not detach it.
  const byId = policies.map((given): [string, string] => {
    if (isToken(given)) return [stableName(scope, given), given];
    const path = given.replace(/^arn:[^:]*:iam::\d+:policy/, '').replace(/^\//, '');
    return [shortHash(path.replace(/^arn:[^:]*/, '')), managedPolicyArn(cluster, given)];
  });
  const shared = { provider: cluster.provider, role: identityOf(role).name };
  return [...new Map(byId)].map(
    ([key, policyArn]) => new IamRolePolicyAttachment(scope, `Managed-${key}`, { ...shared, policyArn }),
  );
}

/** `builtIn` are attached as well, and count toward IAM's quota. */
export function checkManagedPolicies(
  scope: Construct,
  cluster: EksClusterRef,
  policies: string[] = [],
  builtIn: readonly string[] = [],
): void {
  checkKnown(scope, 'managedPolicies', policies);
  checkEach(scope, 'managedPolicies', policies, rules.permissionsBoundary);
  const home = { partition: cluster.partition, region: cluster.region, account: cluster._place.account };
  policies.forEach((policy, index) => objectTo(scope, ['managedPolicies', index], foreignArnProblem(policy, home)));
  report(scope, (findings) => checkPolicyCount([...builtIn, ...policies], ['managedPolicies'], findings));
}

export function addPolicies(
  scope: Construct,
  role: IamRole,
  cluster: EksClusterRef,
  { own, onParts, isUnmeasured }: Permissions,
  managedPolicies: readonly string[] = [],
): TerraformResource[] {
  const { name: roleName, id, generatedBoundary } = identityOf(role);
  const policies: TerraformResource[] = [];
  const addInline = (policyId: string, name: string, document: Document) => {
    const config = { provider: cluster.provider, role: roleName, name, policy: encode(document) };
    const inline = new IamRolePolicy(scope, policyId, config);
    if (generatedBoundary) requireWithinBoundary(scope, inline, generatedBoundary);
    policies.push(inline);
    return inline;
  };
  const inline = own && addInline('Policy', 'permissions', own);
  if (inline && isUnmeasured) {
    const room = INLINE_POLICY_LIMIT - sizeOf(onParts);
    const message = `IAM has room for ${room} characters of this policy; ${TOO_LARGE}.`;
    postcondition(inline, expr`length(replace(self.policy, " ", "")) <= ${room}`, message);
  }
  if (onParts) addInline('Parts', 'queue-and-nodes', onParts);
  policies.push(...attach(scope, role, cluster, managedPolicies));
  // A role that is replaced under the same name loses its policies, and Terraform would not notice until the next plan.
  if (policies.length > 0) replaceOnChange(scope, 'RoleId', id, policies);
  return policies;
}
