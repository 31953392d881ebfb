import { iamNameOf, parseArn } from '../../../base/arn';
import { valueAt } from '../../../base/documents';
import { allow, type Statement } from '../statements';
import { familyOf, isFleetRole } from './iam';
import { arnIn, given, reads, type Rules, type Subject } from './rule';

/** The tag by which a cluster's owner lets a fleet's deployer make it a spoke. */
export const spokeTag = (fleet: string) => ({ key: `argocd-fleet/${fleet}`, value: 'spoke' });

/** EKS asks for the right to tag the cluster when a thing inside it is created with tags. */
const onCluster = ({ place }: Subject, name: string, action: string): Statement[] => [
  allow('eks', `${action} TagResource`, arnIn(place, 'eks', `cluster/${name}`)),
  // With a fleet's tag, the deployer would keep its rights on a cluster that has left the code.
  {
    ...allow('eks', 'TagResource', arnIn({ ...place, region: '*' }, 'eks', 'cluster/*')),
    Effect: 'Deny',
    Condition: { 'ForAnyValue:StringLike': { 'aws:TagKeys': spokeTag('*').key } },
  },
];

/** An access entry makes a role the cluster's administrator, so no right covers every cluster of an account. */
function enterTaggedClusters({ stack, place }: Subject): Statement {
  const { key, value } = spokeTag(stack.owner.fleet);
  const tagged = { StringEquals: { [`aws:ResourceTag/${key}`]: value } };
  return allow('eks', 'CreateAccessEntry TagResource', arnIn({ ...place, region: '*' }, 'eks', 'cluster/*'), tagged);
}

const READ_ENTRIES = allow('eks', 'DescribeAccessEntry ListAssociatedAccessPolicies', '*');
const CHANGE_ENTRIES =
  'AssociateAccessPolicy DeleteAccessEntry DisassociateAccessPolicy TagResource UntagResource UpdateAccessEntry';
const entriesOf = ({ place }: Subject, cluster: string) => arnIn(place, 'eks', `access-entry/${cluster}/*`);

/** The fleet's own roles that an entry is for. An entry for one of these is the fleet's, in whatever cluster. */
function fleetRolesOf({ stack, block, hubRoles }: Subject): readonly string[] {
  const principal = stack.textAt(block, 'principal_arn');
  // A spoke in another stack reads the hub role from the hub's record.
  if (principal === undefined) return String(block.body.principal_arn).endsWith('.roleArn}') ? hubRoles : [];
  const isMadeHere = stack.blockBehind(block.body.principal_arn)?.type === 'aws_iam_role';
  return isMadeHere && isFleetRole(iamNameOf(principal)) ? [familyOf(principal)] : [];
}

const accessEntry = given(['cluster_name'], (subject, cluster) => {
  const anywhere = { ...subject.place, region: '*' };
  const ofFleet = fleetRolesOf(subject).map((arn) =>
    arnIn(anywhere, 'eks', `access-entry/*/role/${parseArn(arn)?.account}/${iamNameOf(arn)}/*`),
  );
  // EKS makes an entry for nodes only for a caller who may pass their role.
  const nodeRoles = String(subject.block.body.type).startsWith('EC2') ? fleetRolesOf(subject) : [];
  return {
    read: [READ_ENTRIES],
    write: [
      ...nodeRoles.map((roles) => allow('iam', 'PassRole', roles)),
      ...onCluster(subject, cluster, 'CreateAccessEntry'),
      ...(ofFleet.length > 0 ? [enterTaggedClusters(subject)] : []),
      allow('eks', CHANGE_ENTRIES, [entriesOf(subject, cluster), ...ofFleet]),
    ],
  };
});

const podIdentity = given(['cluster_name', 'role_arn'], (subject, cluster, roleArn) => ({
  read: [allow('eks', 'DescribePodIdentityAssociation ListPodIdentityAssociations', '*')],
  write: [
    ...onCluster(subject, cluster, 'CreatePodIdentityAssociation'),
    allow(
      'eks',
      'DeletePodIdentityAssociation TagResource UntagResource UpdatePodIdentityAssociation',
      arnIn(subject.place, 'eks', `podidentityassociation/${cluster}/*`),
    ),
    allow('iam', 'GetRole PassRole', familyOf(roleArn)),
  ],
}));

const addon = given(['cluster_name', 'addon_name'], (subject, cluster, name) => ({
  read: [allow('eks', 'DescribeAddon DescribeUpdate', '*')],
  write: [
    ...onCluster(subject, cluster, 'CreateAddon'),
    allow(
      'eks',
      'DeleteAddon TagResource UntagResource UpdateAddon',
      arnIn(subject.place, 'eks', `addon/${cluster}/${name}/*`),
    ),
  ],
}));

/** EKS makes its application in Identity Center with the caller's rights. Without one of these, the creation fails late. */
const SIGN_ON_ACTIONS = `CreateApplication DeleteApplication DescribeApplication
  PutApplicationAccessScope PutApplicationAuthenticationMethod PutApplicationGrant PutApplicationAssignmentConfiguration
  DeleteApplicationAccessScope DeleteApplicationAuthenticationMethod DeleteApplicationGrant
  CreateApplicationAssignment DeleteApplicationAssignment ListApplicationAssignments`;

const capability = given(['cluster_name', 'role_arn'], (subject, cluster, roleArn) => {
  const { stack, block, place } = subject;
  const argoCd = valueAt(stack.attribute(block, 'configuration'), 0, 'argo_cd', 0);
  const instance = valueAt(argoCd, 'aws_idc', 0, 'idc_instance_arn');
  if (typeof instance !== 'string') return undefined;
  // AWS also names an application by a path below the instance. The instance may be of another account.
  const signOn = [
    `${instance}*`,
    arnIn({ ...place, region: '', account: '*' }, 'sso', `application/${iamNameOf(instance)}/*`),
    `arn:${place.partition}:sso::aws:applicationProvider/*`,
  ];
  return {
    read: [allow('eks', 'DescribeCapability DescribeUpdate', '*')],
    write: [
      ...onCluster(subject, cluster, 'CreateCapability'),
      allow(
        'eks',
        'DeleteCapability TagResource UntagResource UpdateCapability',
        arnIn(place, 'eks', `capability/${cluster}/*`),
      ),
      allow('eks', 'DeleteAccessEntry', entriesOf(subject, cluster)),
      allow('iam', 'GetRole PassRole', roleArn),
      allow('sso', SIGN_ON_ACTIONS, signOn),
    ],
  };
});

export const EKS_NEEDS: Rules = {
  aws_eks_access_entry: accessEntry,
  aws_eks_access_policy_association: given(['cluster_name'], (subject, cluster) => ({
    read: [READ_ENTRIES],
    write: [allow('eks', 'AssociateAccessPolicy DisassociateAccessPolicy', entriesOf(subject, cluster))],
  })),
  aws_eks_addon: addon,
  aws_eks_capability: capability,
  aws_eks_pod_identity_association: podIdentity,
  'data.aws_eks_addon': reads('eks', 'DescribeAddon'),
  // `status` and `doctor` ask whether EKS runs the cluster's Argo CD. Pausing a spoke makes its plan list the clusters.
  'data.aws_eks_cluster': reads('eks', 'DescribeCapability DescribeCluster ListCapabilities ListClusters'),
  'data.aws_eks_clusters': reads('eks', 'ListClusters'),
  'data.aws_eks_node_groups': reads('eks', 'ListNodegroups'),
};
