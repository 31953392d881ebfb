import { z } from 'zod';
import { podRoleKey } from '../../aws/pod-roles';
import * as rules from '../../base/rules';
import { document, section, text, word } from './common';

export const podIdentityAgent = z.enum(['existing', 'install', 'unmanaged']);
export const podRoleIdentity = z.enum(['pod-identity', 'irsa', 'both']);

const managedPolicies = z.array(text(rules.permissionsBoundary)).optional();

const nodeRole = section({
  managedPolicies: managedPolicies.describe(
    'Policies to attach besides `AmazonEKSWorkerNodePolicy`, `AmazonEKS_CNI_Policy` and `AmazonEC2ContainerRegistryPullOnly`, such as the one for Session Manager or for IPv6',
  ),
  windows: z
    .boolean()
    .optional()
    .describe('Some of the nodes run Windows. It cannot be changed later. Default: `false`'),
  state: z
    .enum(['active', 'retired', 'manual'])
    .optional()
    .describe(
      '`retired` deletes the role and its access entry, so set it once its nodes are gone. `manual` makes Terraform forget them, and leaves them in place. Deploy one of the two before you remove `nodeRole`. A row in aws-auth always stays. Default: `active`',
    ),
});

const queue = section({
  eventPattern: document
    .optional()
    .describe(
      "The events that reach the queue, as a pattern of EventBridge. Default: AWS Health's events, and EC2's notices of an interruption, a rebalance or a change of state, which the queue then keeps for five minutes",
    ),
});

const podRole = section({
  namespace: text(rules.dnsLabel).describe("The add-on's namespace"),
  serviceAccount: text(rules.objectName).describe(
    "The add-on's service account. A service account can have only one role",
  ),
  policy: document
    .optional()
    .describe(
      'An IAM policy. In its keys and values, `${ClusterName}`, `${AWS::Partition}`, `${AWS::Region}`, `${AWS::AccountId}` and `${AWS::URLSuffix}` are filled in, as are `${CLUSTER_NAME}`, `${AWS_PARTITION}`, `${AWS_REGION}` and `${AWS_ACCOUNT_ID}`. Any text in it may be a `{ template }`, as in an annotation. `Version` defaults to `2012-10-17`',
    ),
  policyFile: word
    .optional()
    .describe(
      "In place of `policy`: a JSON or YAML file that holds one, or a CloudFormation template, of which all policy resources are taken and nothing else. Its path starts at the fleet file's folder, and synth reads it",
    ),
  placeholders: z
    .record(word, z.string())
    .optional()
    .describe(
      "Values for the policy's other placeholders, by name. One is written `${Name}`, `$SOME_NAME` or `<name>`. A value may hold the built-in placeholders, and wins over one of the same name",
    ),
  managedPolicies: managedPolicies.describe(
    "Policies to attach. A bare name means a policy of the cluster's account, so give AWS's own policies by ARN",
  ),
  identity: podRoleIdentity.optional().describe('How the pods get the role. Default: `pod-identity`'),
  nodeRole: nodeRole
    .optional()
    .describe(
      'Write `{}` for a role for the nodes that the add-on launches. The cluster lets it in, and the add-on may pass it to EC2. It gives the annotation `<key>_node_iam_role_name`, and fills `${NodeRole.Arn}` and `${KarpenterNodeRole.Arn}`',
    ),
  queue: queue
    .optional()
    .describe(
      'Write `{}` for an encrypted queue that EventBridge fills, and the add-on may empty. It gives the annotations `<key>_sqs_queue_name` and `<key>_sqs_queue_url`, and fills `${Queue.Arn}` and `${KarpenterInterruptionQueue.Arn}`',
    ),
});

export const podRoles = z.record(text(podRoleKey), podRole);
export const spokePodRoles = z.record(text(podRoleKey), z.union([podRole, z.literal(false)]));

export type PodRoleSettings = z.input<typeof podRole>;
