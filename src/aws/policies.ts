// Every IAM document that the library writes. docs/security.md explains them.
import { type AwsAccount, iamArn } from '../base/arn';
import { type Document, unique } from '../base/documents';
import type { RecordPaths } from '../base/names';

/** The session tag that carries a registrar caller's own account id. */
export const ACCOUNT_TAG = 'argocd-fleet-account';
export const IRSA_AUDIENCE = 'sts.amazonaws.com';

// Pod Identity's session tags are transitive, so every later hop needs TagSession on both sides.
const ASSUME = ['sts:AssumeRole', 'sts:TagSession'];
const TRUST_POLICY_LIMIT = 2048;
export const INLINE_POLICY_LIMIT = 10240;

export const policyOf = (...statements: readonly Document[]): Document => ({
  Version: '2012-10-17',
  Statement: statements.map((statement) => ({ Effect: 'Allow', ...statement })),
});

export function trustPodIdentity(clusterArn: string, namespace: string, serviceAccounts: readonly string[]): Document {
  return {
    Principal: { Service: 'pods.eks.amazonaws.com' },
    Action: ASSUME,
    Condition: {
      StringEquals: {
        'aws:RequestTag/eks-cluster-arn': clusterArn,
        'aws:RequestTag/kubernetes-namespace': namespace,
        'aws:RequestTag/kubernetes-service-account': serviceAccounts,
      },
    },
  };
}

export function trustWebIdentity(
  providerArn: string,
  issuer: string,
  namespace: string,
  serviceAccounts: readonly string[],
): Document {
  return {
    Principal: { Federated: providerArn },
    Action: 'sts:AssumeRoleWithWebIdentity',
    Condition: {
      StringEquals: {
        [`${issuer}:aud`]: IRSA_AUDIENCE,
        [`${issuer}:sub`]: serviceAccounts.map((name) => `system:serviceaccount:${namespace}:${name}`),
      },
    },
  };
}

export const trustEc2 = (urlSuffix: string) =>
  policyOf({ Principal: { Service: `ec2.${urlSuffix}` }, Action: 'sts:AssumeRole' });

/** An add-on empties its queue, and launches nodes with its node role. Undefined if it has neither. */
export function rightsOnParts(parts: { queueArn?: string; nodeRoleArn?: string; urlSuffix: string }) {
  const { queueArn, nodeRoleArn, urlSuffix } = parts;
  const receive = ['sqs:DeleteMessage', 'sqs:GetQueueAttributes', 'sqs:GetQueueUrl', 'sqs:ReceiveMessage'];
  const toEc2 = { StringEquals: { 'iam:PassedToService': unique(['ec2.amazonaws.com', `ec2.${urlSuffix}`]) } };
  const statements = [
    { Action: receive, Resource: queueArn },
    { Action: 'iam:PassRole', Resource: nodeRoleArn, Condition: toEc2 },
  ].filter(({ Resource }) => Resource !== undefined);
  return statements.length > 0 ? policyOf(...statements) : undefined;
}

/** A forged notice would make an add-on drain a node, so EventBridge may send only for the queue's own rule. */
export function eventQueuePolicy(queueArn: string, ruleArn: string): Document {
  return policyOf(
    {
      Principal: { Service: 'events.amazonaws.com' },
      Action: 'sqs:SendMessage',
      Resource: queueArn,
      Condition: { ArnEquals: { 'aws:SourceArn': ruleArn } },
    },
    {
      Effect: 'Deny',
      Principal: '*',
      Action: 'sqs:*',
      Resource: queueArn,
      Condition: { Bool: { 'aws:SecureTransport': 'false' } },
    },
  );
}

/** Names the role in a condition: IAM turns a Principal into a unique id, which a recreated role no longer has. */
export function trustRole(account: AwsAccount, roleArn: string): Document {
  return {
    Principal: { AWS: iamArn(account, 'root') },
    Action: ASSUME,
    Condition: { ArnEquals: { 'aws:PrincipalArn': roleArn } },
  };
}

export function assumeRoles(roles: unknown, organization?: string): Document {
  return {
    Action: ASSUME,
    Resource: roles,
    ...(organization === undefined ? {} : { Condition: { StringEquals: { 'aws:ResourceOrgID': organization } } }),
  };
}

/** What a serving standby puts on its primary's hub role. */
export const fencePolicy = () => policyOf({ Effect: 'Deny', Action: 'sts:AssumeRole', Resource: '*' });

/** A source identity, which SSO or a pipeline may set, stays with every later session. Each hop must allow that. */
export const ASSUME_AS_DEPLOYER = [...ASSUME, 'sts:SetSourceIdentity'];

export function registrarTrust(hub: AwsAccount, accounts: readonly string[], organization?: string): Document {
  const trust = registrarTrustFor(ASSUME_AS_DEPLOYER, hub, accounts, organization);
  // Leave out sts:SetSourceIdentity if it would push the policy over IAM's size limit.
  return registrarTrustSize(trust) ? registrarTrustFor(ASSUME, hub, accounts, organization) : trust;
}

export function sourceIdentityWarning(trust: Document): string | undefined {
  if (registrarTrustSize(trust) || JSON.stringify(trust).includes('sts:SetSourceIdentity')) return undefined;
  return (
    "the registrar role's trust policy has no room left for sts:SetSourceIdentity, so it refuses deployers whose " +
    'session has a source identity; set `organization`, which trusts all of its accounts at once'
  );
}

function registrarTrustFor(actions: string[], hub: AwsAccount, accounts: readonly string[], organization?: string) {
  const roots = accounts.map((account) => iamArn({ partition: hub.partition, account }, 'root'));
  return policyOf({
    Principal: { AWS: organization === undefined ? roots : '*' },
    Action: actions,
    Condition: {
      StringEquals: {
        [`aws:RequestTag/${ACCOUNT_TAG}`]: '${aws:PrincipalAccount}',
        ...(organization === undefined ? {} : { 'aws:PrincipalOrgID': organization }),
      },
      // A registrar session is itself of the hub's account, and could otherwise come back under that account's tag.
      ...(organization === undefined ? {} : { StringNotEquals: { 'aws:PrincipalAccount': hub.account } }),
    },
  });
}

type HubHome = AwsAccount & { readonly region: string };

const arnIn = ({ partition, region, account }: HubHome, service: string, resource: string) =>
  `arn:${partition}:${service}:${region}:${account}:${resource}`;
const parameterIn = (hub: HubHome, name: string) => arnIn(hub, 'ssm', `parameter${name}`);

const CALLER = `\${aws:PrincipalTag/${ACCOUNT_TAG}}`;
/** An advanced parameter is encrypted with a data key. */
const USE_KEY = ['kms:Decrypt', 'kms:Encrypt', 'kms:GenerateDataKey'];

/** The rights of a caller on these parameters of its own, and what its stack must read besides. */
function onOwnRecords(hub: HubHome, paths: RecordPaths, actions: string[], names: string[]): Document[] {
  return [
    { Action: 'ssm:GetParameter', Resource: parameterIn(hub, paths.hub) },
    { Action: actions, Resource: names.map((name) => parameterIn(hub, name)) },
    // An account's stack looks among its own records for a spoke whose account was edited.
    { Action: 'ssm:GetParametersByPath', Resource: parameterIn(hub, `${paths.clusters}/${CALLER}`) },
    // The provider calls this on every refresh. It takes no resource and returns no value.
    { Action: 'ssm:DescribeParameters', Resource: '*' },
  ];
}

export function registrarPermissions(hub: HubHome, paths: RecordPaths): Document {
  const tokens = paths.token(CALLER, '*');
  const actions = [
    'ssm:GetParameter',
    'ssm:PutParameter',
    'ssm:DeleteParameter',
    'ssm:AddTagsToResource',
    'ssm:ListTagsForResource',
    'ssm:RemoveTagsFromResource',
  ];
  return policyOf(
    ...onOwnRecords(hub, paths, actions, [paths.cluster(CALLER, '*'), tokens, paths.valuesOf(CALLER, '*')]),
    // The provider decrypts a token to move it to another key, or to delete it. So this names the tokens, and not a key.
    {
      Action: USE_KEY,
      Resource: arnIn(hub, 'kms', 'key/*'),
      Condition: { StringLike: { 'kms:EncryptionContext:PARAMETER_ARN': parameterIn(hub, tokens) } },
    },
  );
}

/** Pull requests get this role, so it reads no token. */
export function readerPermissions(hub: HubHome, paths: RecordPaths): Document {
  const names = [paths.cluster(CALLER, '*'), paths.valuesOf(CALLER, '*')];
  return policyOf(...onOwnRecords(hub, paths, ['ssm:GetParameter', 'ssm:ListTagsForResource'], names));
}

const ADMINISTER_KEY = [
  'kms:CancelKeyDeletion',
  'kms:Describe*',
  'kms:Disable*',
  'kms:Enable*',
  'kms:Get*',
  'kms:List*',
  'kms:PutKeyPolicy',
  'kms:ScheduleKeyDeletion',
  'kms:TagResource',
  'kms:UntagResource',
  'kms:UpdateKeyDescription',
];

/**
 * The account administers the key. So does the role that makes it, which then needs no right on the account's other
 * keys. It opens only tokens, only through SSM, and only for `users` if they are known.
 */
export function tokenKeyPolicy(hub: HubHome, paths: RecordPaths, users?: readonly string[], maker?: string): Document {
  const ownAccount = { Principal: { AWS: iamArn(hub, 'root') }, Resource: '*' };
  return policyOf(
    { ...ownAccount, Action: ADMINISTER_KEY },
    {
      ...ownAccount,
      Action: USE_KEY,
      Condition: {
        StringEquals: { 'kms:ViaService': `ssm.${hub.region}.amazonaws.com` },
        StringLike: { 'kms:EncryptionContext:PARAMETER_ARN': parameterIn(hub, `${paths.tokens}/*`) },
        ...(users && { ArnEquals: { 'aws:PrincipalArn': users } }),
      },
    },
    ...(maker === undefined ? [] : [{ Principal: { AWS: maker }, Resource: '*', Action: ADMINISTER_KEY }]),
  );
}

function sizeProblem(policy: Document, limit: number, name: string, fix: string): string | undefined {
  const size = JSON.stringify(policy).length;
  return size > limit ? `${name} would take ${size} characters and IAM allows ${limit}; ${fix}` : undefined;
}

export const registrarTrustSize = (policy: Document) =>
  sizeProblem(
    policy,
    TRUST_POLICY_LIMIT,
    "the registrar role's trust policy",
    'set `organization`, which trusts all of its accounts at once',
  );

export const inlinePolicySize = (policy: Document, name: string, fix: string) =>
  sizeProblem(policy, INLINE_POLICY_LIMIT, name, fix);

export const readPolicySize = (policy: Document) =>
  sizeProblem(
    policy,
    INLINE_POLICY_LIMIT,
    "the hub role's policy",
    'list ECR repositories by a common prefix, and let others share a secret',
  );

export const hubPolicySize = (policy: Document) =>
  sizeProblem(
    policy,
    INLINE_POLICY_LIMIT,
    "the hub role's policy",
    'set `organization`, shorten `iam.path`, or move spokes from roles of your own to `role: dedicated`',
  );

export function hubPolicy(patterns: unknown, exactRoles: readonly string[], organization?: string): Document {
  return policyOf(assumeRoles(patterns, organization), ...(exactRoles.length > 0 ? [assumeRoles(exactRoles)] : []));
}
