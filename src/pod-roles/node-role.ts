// The role of the nodes that an add-on launches. Without it, or without its way into the cluster, those nodes drop out.
import { type ITerraformDependable, TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { trustEc2 } from '../aws/policies';
import { type IamOptions, shortHash } from '../base/names';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { createRole, identityOf } from '../cluster/roles';
import { SpokeAccess } from '../spoke/access';
import { NodeRoleType } from '../spoke/aws-auth-rows';
import { outliveSpoke } from '../spoke/followers';
import type { IamRole } from '../terraform/bindings';
import { PlainResource } from '../terraform/blocks';
import { expr, isToken } from '../terraform/encode';
import { explain } from '../terraform/explain';
import { forget } from '../terraform/forget';
import { guardProvider } from '../terraform/guard-provider';
import { checkFlags, refuse } from '../terraform/refuse';
import { addPolicies, checkManagedPolicies } from './permissions';

/** The two ways to part with a node role. Any other edit that would delete it fails the plan. */
export enum NodeRoleState {
  ACTIVE = 'active',
  /** Delete the role and its access entry. Any node that still has the role drops out of the cluster. */
  RETIRED = 'retired',
  /** Terraform forgets them, and leaves them in place. */
  MANUAL = 'manual',
}

export interface NodeRoleOptions {
  /**
   * More policies to attach: ARNs, or names in the cluster's account.
   * @default - only AWS's policies for a worker node, the VPC CNI and pulling from ECR
   */
  readonly managedPolicies?: string[];
  /**
   * Permanent: some of the nodes run Windows.
   * @default false
   */
  readonly windows?: boolean;
  /** @default NodeRoleState.ACTIVE */
  readonly state?: NodeRoleState;
}

interface NodeRoleSite {
  readonly cluster: EksClusterRef;
  readonly iam: IamOptions;
  readonly access?: SpokeAccess;
  readonly name: string;
  readonly description: string;
  /** Names the role in the same way whatever `iam` says, and in whichever stack it is. */
  readonly key: string;
  readonly urlSuffix: string;
}

const NODE_POLICIES = ['AmazonEKSWorkerNodePolicy', 'AmazonEKS_CNI_Policy', 'AmazonEC2ContainerRegistryPullOnly'];
/** Terraform's refusals show only names, so this one says what to do. */
const GUARD = 'nodes_may_need_this_role_so_first_set_nodeRole_state_to_retired_or_manual';

/** @internal The role is absent unless it is active. */
export function addNodeRole(
  parent: Construct,
  site: NodeRoleSite,
  options: NodeRoleOptions,
): { role?: IamRole; ready: ITerraformDependable[] } {
  const { cluster, iam, name, description, key } = site;
  const { state = NodeRoleState.ACTIVE, windows = false, managedPolicies = [] } = options;
  const scope = explain(new Construct(parent, 'NodeRole'), 'The nodes that this add-on launches join with this role.');
  checkFlags(scope, options, 'windows');
  if (isToken(state)) refuse(scope, 'state', 'this decides what is planned; give plain text');
  const provider = guardProvider(
    scope,
    `${GUARD}_${shortHash(key)}`,
    'Without this provider the plan fails while the state has the node role, so deleting its code drops no node.',
  );
  if (state === NodeRoleState.RETIRED) return { ready: [] };

  const builtIn = NODE_POLICIES.map((policy) => `arn:${cluster.partition}:iam::aws:policy/${policy}`);
  checkManagedPolicies(scope, cluster, managedPolicies, builtIn);
  const role = createRole(scope, { cluster, iam, name, description, trust: trustEc2(site.urlSuffix) });
  const policies = addPolicies(scope, role, cluster, {}, [...builtIn, ...managedPolicies]);
  // A node's row stays in aws-auth in any case, so there is none to forget.
  const access = (state === NodeRoleState.ACTIVE ? site.access : undefined) ?? SpokeAccess.accessEntry();
  const nodeType = windows ? NodeRoleType.WINDOWS : NodeRoleType.LINUX;
  const request = { cluster, name: key, principal: identityOf(role), nodeType };
  const { ready } = access._grant(new Construct(scope, 'Access'), request);

  const triggers_replace = expr`${[iam.path ?? '/', name, nodeType]}`;
  const guard = new PlainResource(scope, GUARD, 'terraform_data', { triggers_replace });
  guard.addOverride('provider', provider);
  guard.lifecycle = { preventDestroy: true };
  explain(guard, 'This stops a destroy, and any edit that would replace the role or its access entry.');

  outliveSpoke(scope.node.findAll().filter((each) => TerraformResource.isTerraformResource(each)));
  if (state === NodeRoleState.ACTIVE) return { role, ready: [...policies, ...ready] };
  forget([scope]);
  return { ready: [] };
}
