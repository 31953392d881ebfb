import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import type { AwsAuthRow } from '../aws/aws-auth-rows';
import { shortHash } from '../base/names';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { guardProvider } from '../terraform/guard-provider';
import { stableName } from '../terraform/ids';

/** An IAM role or user, and who it is in Kubernetes. */
export interface AwsAuthMapping {
  /** A role's path is stripped, since aws-auth would never match it. */
  readonly arn: string;
  /** @default - the ARN; for a role, followed by `:{{SessionName}}` so that audit logs tell sessions apart */
  readonly username?: string;
  /** Kubernetes groups. They grant only what a binding gives them. */
  readonly groups: string[];
}

/** What runs under a node role. */
export enum NodeRoleType {
  LINUX = 'linux',
  WINDOWS = 'windows',
  /** A Fargate profile's pod execution role. */
  FARGATE = 'fargate',
}

export interface AwsAuthNodeRole {
  readonly arn: string;
  /** @default NodeRoleType.LINUX */
  readonly type?: NodeRoleType;
  /**
   * Remove the row when the role is taken out or the stack destroyed, which cuts off any node that still uses it.
   * @default false
   */
  readonly removeOnDestroy?: boolean;
}

const NODE_GROUPS = ['system:bootstrappers', 'system:nodes'];
const EC2_NODE = 'system:node:{{EC2PrivateDNSName}}';

/** What EKS itself writes for each kind of node. */
export const NODE_IDENTITIES: Record<NodeRoleType, Pick<AwsAuthRow, 'username' | 'groups'>> = {
  linux: { username: EC2_NODE, groups: NODE_GROUPS },
  windows: { username: EC2_NODE, groups: [...NODE_GROUPS, 'eks:kube-proxy-windows'] },
  fargate: { username: 'system:node:{{SessionName}}', groups: [...NODE_GROUPS, 'system:node-proxier'] },
};

/**
 * Terraform runs no script for code that is gone, so deleting an `AwsAuth` would leave its rows. Their removals have a
 * provider of their own, whose reference this returns.
 */
export function rowsProvider(scope: Construct, cluster: EksClusterRef, owner: string): string {
  const stack = TerraformStack.of(scope);
  const rows = [cluster._givenName ?? '', owner].map((part) => stableName(stack, part));
  const alias = `remove_the_rows_or_call_purge_before_deleting_AwsAuth_${shortHash(rows.join('/'))}`;
  const reason =
    'Without this provider the plan fails while aws-auth has rows of this stack, which only their own code can remove.';
  return guardProvider(stack, alias, reason);
}
