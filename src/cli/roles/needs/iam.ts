import { iamArn, iamNameOf } from '../../../base/arn';
import type { Block, Place, StackReading } from '../stack-reading';
import { allow, ClusterFact } from '../statements';
import { given, reads, type Rule, type Rules } from './rule';

/** The start of the names that a fleet gives its spokes' roles, its pods' or its nodes'. */
const ROLE_FAMILY = /^(.*?\.(?:spoke|pod|node)\.).+$/;

export const isFleetRole = (name: string) => ROLE_FAMILY.test(name) || /\.(hub|registrar|reader|ecr)$/.test(name);
/** With this pattern, the next spoke's role needs no new right. */
export const familyOf = (arn: string) => arn.replace(/[^/]+$/, (name) => name.replace(ROLE_FAMILY, '$1*'));

const atAnyPath = (place: Place, name: string) => [iamArn(place, `role/${name}`), iamArn(place, `role/*/${name}`)];
const boundedBy = (boundary: string) => ({ StringEquals: { 'iam:PermissionsBoundary': boundary } });

/** A deployer writes a role's trust and policies, and so can become that role. The boundary is what limits that. */
const role = given(['arn', 'permissions_boundary'], ({ place }, arn, boundary) => {
  const roles = familyOf(arn);
  // IAM knows no path of a role that does not exist.
  const named = [roles, iamArn(place, `role/${iamNameOf(roles)}`)];
  return {
    read: [
      allow('iam', 'GetRole GetRolePolicy ListAttachedRolePolicies ListRolePolicies', named),
      // A retired spoke's plan looks for its role.
      allow('iam', 'ListRoles', '*'),
    ],
    write: [
      allow('iam', 'CreateRole PutRolePermissionsBoundary UpdateAssumeRolePolicy', roles, boundedBy(boundary)),
      // A policy that has left the code must still be removed.
      allow('iam', 'DeleteRolePolicy DetachRolePolicy', roles),
      allow('iam', 'DeleteRole ListInstanceProfilesForRole TagRole UntagRole UpdateRoleDescription', roles),
    ],
  };
});

/** The role of the same stack that a policy is for. */
export function ownerOf(stack: StackReading, policy: Block): { arn?: string; boundary?: string } | undefined {
  const owner = stack.blockBehind(policy.body.role);
  if (owner?.type !== 'aws_iam_role') return undefined;
  return { arn: stack.textAt(owner, 'arn'), boundary: stack.textAt(owner, 'permissions_boundary') };
}

const inlinePolicy = given(['role'], ({ stack, block, place }, name) => {
  const owner = ownerOf(stack, block);
  if (owner && !(owner.arn && owner.boundary)) return undefined;
  const roles = owner?.arn ? [familyOf(owner.arn)] : atAnyPath(place, name);
  // The owner of a role that the fleet does not make chooses its boundary.
  const bounded = owner?.boundary ? boundedBy(owner.boundary) : { Null: { 'iam:PermissionsBoundary': 'false' } };
  return {
    read: [allow('iam', 'GetRolePolicy', roles)],
    write: [allow('iam', 'PutRolePolicy', roles, bounded), allow('iam', 'DeleteRolePolicy', roles)],
  };
});

const attachment = given(['policy_arn'], ({ stack, block }, policy) => {
  const { arn, boundary } = ownerOf(stack, block) ?? {};
  if (!arn || !boundary) return undefined;
  const only = { ...boundedBy(boundary), ArnEquals: { 'iam:PolicyARN': policy } };
  return { write: [allow('iam', 'AttachRolePolicy', familyOf(arn), only)] };
});

const oidcProvider: Rule = ({ stack, block, place }) => {
  const issuer = stack.attribute(block, 'url');
  if (!(issuer instanceof ClusterFact)) return undefined;
  const provider = issuer.after(iamArn(place, 'oidc-provider/'));
  const actions = ['Create', 'Delete', 'Tag', 'Untag'].map((verb) => `${verb}OpenIDConnectProvider`);
  return {
    read: [allow('iam', 'GetOpenIDConnectProvider', '*')],
    write: [allow('iam', actions.join(' '), provider)],
  };
};

export const IAM_NEEDS: Rules = {
  aws_iam_openid_connect_provider: oidcProvider,
  aws_iam_role: role,
  aws_iam_role_policy: inlinePolicy,
  aws_iam_role_policy_attachment: attachment,
  'data.aws_iam_openid_connect_provider': reads('iam', 'GetOpenIDConnectProvider ListOpenIDConnectProviders'),
  'data.aws_iam_policy': given(['arn'], (_, arn) => ({ read: [allow('iam', 'GetPolicy GetPolicyVersion', arn)] })),
  'data.aws_iam_role': given(['name'], ({ place }, name) => ({
    read: [allow('iam', 'GetRole', atAnyPath(place, name))],
  })),
  'data.aws_iam_roles': reads('iam', 'ListRoles'),
  'data.aws_identitystore_group': reads('identitystore', 'DescribeGroup GetGroupId'),
  'data.aws_identitystore_user': reads('identitystore', 'DescribeUser GetUserId'),
  'data.aws_ssoadmin_instances': reads('sso', 'ListInstances'),
};
