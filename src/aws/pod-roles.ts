// The rules on roles for pods, which the fleet file and the constructs share.
import { sortedEntries, unique } from '../base/documents';
import { boundaryArn, type IamOptions, isGeneratedBoundary } from '../base/names';
import { type Findings, type KeyPath, show } from '../base/problems';
import { matching } from '../base/rules';
import type { AwsAccount } from '../base/arn';

export interface PodRoleKeys {
  readonly namespace: string;
  readonly serviceAccount: string;
  readonly nodeRole?: { readonly state?: string };
  readonly queue?: object;
}

/** With `_service_account` after it, the key must still be an annotation's name, which has up to 63 characters. */
export const podRoleKey = matching(
  /^[a-z][a-z0-9_-]{0,46}$/,
  "a usable prefix for the role's annotations",
  'use up to 47 lower-case letters, digits, "_" and "-", like external_dns',
);

type AddOnFacts = Partial<Record<'roleArn' | 'nodeRoleName' | 'queueName' | 'queueUrl', string>>;

/** The annotations by which the GitOps Bridge's ApplicationSets give an add-on its role, its nodes' and its queue. */
export function podRoleAnnotations(key: string, role: PodRoleKeys, facts: AddOnFacts = {}): Record<string, string> {
  const { roleArn = '', nodeRoleName = '', queueName = '', queueUrl = '' } = facts;
  return {
    [`${key}_iam_role_arn`]: roleArn,
    [`${key}_namespace`]: role.namespace,
    [`${key}_service_account`]: role.serviceAccount,
    ...(role.nodeRole && role.nodeRole.state !== 'retired' && { [`${key}_node_iam_role_name`]: nodeRoleName }),
    ...(role.queue && { [`${key}_sqs_queue_name`]: queueName, [`${key}_sqs_queue_url`]: queueUrl }),
  };
}

/** The node role's annotation has the longest name. */
export const keyWithNodeRole = matching(
  /^.{1,44}$/,
  "short enough to start the name of the node role's annotation",
  'use up to 44 characters',
);

/** A name stands for a policy of the cluster's own account, as it does for a permissions boundary. */
export const managedPolicyArn = (account: AwsAccount, policy: string) => boundaryArn(account, policy);

/**
 * A generated boundary repeats the policies of all roles, and may be no larger than one of them. So a role that has one
 * managed policy, and nothing else, is bounded by that policy itself.
 */
export function podRoleIam(iam: IamOptions, managedPolicies: readonly string[], hasInline: boolean): IamOptions {
  const [only, ...others] = managedPolicies;
  const hasOnlyThat = only !== undefined && others.length === 0 && !hasInline;
  return hasOnlyThat && isGeneratedBoundary(iam.permissionsBoundary ?? '')
    ? { ...iam, permissionsBoundary: only }
    : iam;
}

/** IAM's quota of managed policies for one role, and how far AWS raises it. */
const ATTACHED_POLICIES = { byDefault: 10, atMost: 25 };

export function checkPolicyCount(policies: readonly string[], path: KeyPath, findings: Findings): void {
  const { length } = unique(policies);
  const { byDefault, atMost } = ATTACHED_POLICIES;
  const cause = `the role has ${length} policies, and IAM attaches`;
  if (length > atMost) findings.error(path, `${cause} at most ${atMost}; merge some, or move them into policy`);
  else if (length > byDefault)
    findings.warn(path, `${cause} ${byDefault} unless the account's quota is higher; check that, or merge some`);
}

/** Each role whose service account an earlier role has, with the problem. */
export function sharedServiceAccounts(roles: Readonly<Record<string, PodRoleKeys>>): [string, string][] {
  const owners = new Map<string, string>();
  return sortedEntries(roles).flatMap(([key, { namespace, serviceAccount }]): [string, string][] => {
    const name = `${namespace}/${serviceAccount}`;
    const other = owners.get(name);
    if (other === undefined) owners.set(name, key);
    return other === undefined
      ? []
      : [[key, `${name} has the role ${show(other)} already, and a service account takes one; merge their policies`]];
  });
}
