import { Fn, type ITerraformDependable, Token } from 'cdktf';
import type { Construct } from 'constructs';
import { boundNamespace, POLICY_ARN_WITH_AWS_AUTH } from '../aws/principal';
import * as rules from '../base/rules';
import { partOfCluster } from '../cluster/absence';
import { allowClusterRead } from '../cluster/capability-rights';
import type { ClusterLogin } from '../cluster/cluster-login';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { bindRole, grantArgoCd } from '../cluster/role-grant';
import { RoleRef } from '../cluster/roles';
import { occupy } from '../cluster/succession';
import { checkArguments } from '../terraform/arguments';
import { EksAccessEntry, EksAccessPolicyAssociation } from '../terraform/bindings';
import { importExisting, precondition, replaceOnChange, replaceWith } from '../terraform/blocks';
import { expr, isToken, text } from '../terraform/encode';
import { explain } from '../terraform/explain';
import { forgetIfMade } from '../terraform/forget';
import { checkEach, refuse } from '../terraform/refuse';
import { partOf } from '../terraform/tree';
import { guardAdoption } from './adoption-guard';
import type { AwsAuth } from './aws-auth';
import type { NodeRoleType } from './aws-auth-rows';

/** What a principal may do in a cluster, or in some of its namespaces. */
export enum AccessPolicy {
  /** Everything, custom resources included. */
  ADMIN = 'admin',
  EDIT = 'edit',
  VIEW = 'view',
}

// AmazonEKSAdminPolicy lacks custom resources, so admin is the cluster admin policy, with a scope if need be.
const EKS_POLICIES = { admin: 'AmazonEKSClusterAdminPolicy', edit: 'AmazonEKSEditPolicy', view: 'AmazonEKSViewPolicy' };
const NODE_ENTRY_TYPES = { linux: 'EC2_LINUX', windows: 'EC2_WINDOWS', fargate: 'FARGATE_LINUX' };
const CLUSTER_ROLES = { admin: 'cluster-admin', edit: 'edit', view: 'view' };

/** @internal */
export interface AccessRequest {
  readonly cluster: EksClusterRef;
  /** Unique in the cluster: names the aws-auth row, its group and its RBAC. */
  readonly name: string;
  readonly principal: { readonly arn: string; readonly id?: string };
  /** Names a principal whose ARN comes from a look-up, in the same words for every grant to it. */
  readonly subject?: string;
  readonly policy?: AccessPolicy;
  readonly policyArn?: string;
  readonly namespaces?: string[];
  readonly groups?: string[];
  readonly isArgoCd?: boolean;
  /** The principal is the role of such nodes, whose rights EKS decides. */
  readonly nodeType?: NodeRoleType;
  /** The principal must read the whole cluster, even where it has `namespaces`. */
  readonly readsWholeCluster?: boolean;
  /** The principal already has access that was made by hand. */
  readonly existing?: 'import' | 'unknown';
  /** With `existing`: the changes to it that the user accepts. */
  readonly acknowledge?: string[];
}

/** What gives one principal its access. */
export interface AccessGrant {
  /** Absent with aws-auth. */
  readonly entry?: EksAccessEntry;
  /** Absent with aws-auth, or without a policy. */
  readonly policyAssociation?: EksAccessPolicyAssociation;
  /** What to depend on to come after the access. */
  readonly ready: ITerraformDependable[];
}

/** The unique id of a role in the cluster's own account. Other principals cannot be looked up from there. */
function lookUpRoleId(scope: Construct, { cluster, principal: { arn } }: AccessRequest): string | undefined {
  return arn.includes(':role/') ? RoleRef.fromArn(arn)._resolve(scope, cluster).id : undefined;
}

function grantByEntry(scope: Construct, request: AccessRequest): AccessGrant {
  const { cluster, principal, policy, namespaces, groups, nodeType } = request;
  checkEach(scope, 'groups', groups, rules.accessEntryGroup);
  const subject = { ...cluster.placement, clusterName: cluster.name };
  const entry = new EksAccessEntry(scope, 'Entry', {
    ...subject,
    principalArn: principal.arn,
    type: nodeType && NODE_ENTRY_TYPES[nodeType],
    dependsOn: request.existing && [guardAdoption(scope, { ...request, roleArn: principal.arn })],
    // Left unset, the provider keeps whatever groups the entry has. Only an adopted entry or a node's should.
    kubernetesGroups:
      request.isArgoCd || nodeType ? undefined : groups && isToken(groups) ? groups : (groups ?? []).map(text),
  });
  precondition(
    partOfCluster(cluster, entry),
    expr`${cluster.authenticationMode} != "CONFIG_MAP"`,
    `The cluster ${cluster.name} is in CONFIG_MAP mode, which has no access entries. Use access: aws-auth, or run: ` +
      `aws eks update-cluster-config --region ${cluster.region} --name ${cluster.name} --access-config authenticationMode=API_AND_CONFIG_MAP`,
  );
  if (request.existing === 'import') {
    const { region } = cluster.placement;
    importExisting(entry, `${cluster.name}:${principal.arn}${region === undefined ? '' : `@${region}`}`);
  }

  const policyArn = policy
    ? `arn:${cluster.partition}:eks::aws:cluster-access-policy/${EKS_POLICIES[policy]}`
    : request.policyArn;
  const policyAssociation =
    policyArn === undefined
      ? undefined
      : new EksAccessPolicyAssociation(scope, 'Policy', {
          ...subject,
          principalArn: entry.principalArn,
          policyArn,
          accessScope: namespaces ? { type: 'namespace', namespaces } : { type: 'cluster' },
        });
  const resources = policyAssociation ? [entry, partOfCluster(cluster, policyAssociation)] : [entry];
  if (request.readsWholeCluster && namespaces) resources.push(allowClusterRead(scope, cluster, entry.principalArn));
  // EKS deletes an entry's policies with the entry.
  replaceWith(resources.slice(1), entry, `${cluster._shared.absence ? '[0]' : ''}.access_entry_arn`);
  for (const resource of resources)
    occupy(resource, cluster, `${resource.node.id} of ${request.subject ?? principal.arn}`);
  const roleId = principal.id ?? lookUpRoleId(scope, request);
  if (roleId !== undefined) {
    const trigger = replaceOnChange(scope, 'RoleId', roleId, resources);
    explain(trigger, "EKS binds an access entry to a role's unique id, so a recreated role replaces the entry.");
  }
  return { entry, policyAssociation, ready: resources };
}

/** @internal */
export interface AwsAuthAccess {
  readonly awsAuth: AwsAuth;
  readonly login: ClusterLogin;
}

/** @internal How the grant that was made in `scope` reaches the cluster, if it was made through aws-auth. */
export const awsAuthAccessOf = (scope: Construct) =>
  partOf<{ access?: AwsAuthAccess }>(scope, 'aws-auth', () => ({})).access;

function grantByRow(scope: Construct, request: AccessRequest, { awsAuth, login }: AwsAuthAccess): AccessGrant {
  partOf(scope, 'aws-auth', () => ({ access: { awsAuth, login } }));
  const { name, principal, policy, namespaces, groups = [] } = request;
  if (request.policyArn !== undefined) refuse(scope, 'policyArn', POLICY_ARN_WITH_AWS_AUTH);
  checkEach(scope, 'namespaces', namespaces, boundNamespace);
  // The row of an adopted role is someone else's, and stays as it is.
  if (request.existing) return { ready: [] };
  if (request.nodeType) {
    // After a change of access, the nodes must not lose their entry before they have their row.
    forgetIfMade(EksAccessEntry, scope, 'Entry');
    awsAuth._addNodes(scope, name, { arn: principal.arn, type: request.nodeType });
    return { ready: [awsAuth.resource] };
  }
  const withOwnGroup = isToken(groups) ? Token.asList(Fn.concat([[name], groups])) : [name, ...groups];
  awsAuth._addPrincipal(scope, name, { arn: principal.arn, groups: policy ? withOwnGroup : groups }, request.isArgoCd);
  if (!policy) return { ready: [awsAuth.resource] };

  const grant = { provider: login.kubernetes, name, subject: { kind: 'Group' as const, name }, namespaces };
  const binding = request.isArgoCd ? grantArgoCd(scope, grant).binding : bindRole(scope, CLUSTER_ROLES[policy], grant);
  return { ready: [awsAuth.resource, binding] };
}

/** How an EKS cluster maps an IAM principal to rights. */
export class SpokeAccess {
  /** EKS access entries. Terraform needs no way into the cluster for them. */
  static accessEntry(): SpokeAccess {
    return new SpokeAccess(grantByEntry);
  }

  /** A row in the aws-auth ConfigMap, with a group and RBAC of its own. */
  static awsAuth(awsAuth: AwsAuth, login: ClusterLogin): SpokeAccess {
    checkArguments('SpokeAccess.awsAuth', awsAuth, login);
    return new SpokeAccess((scope, request) => grantByRow(scope, request, { awsAuth, login }), awsAuth);
  }

  private constructor(
    /** @internal */
    readonly _grant: (scope: Construct, request: AccessRequest) => AccessGrant,
    /** @internal */
    readonly _awsAuth?: AwsAuth,
  ) {}
}
