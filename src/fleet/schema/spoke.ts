import { z } from 'zod';
import {
  accessPolicyArn,
  permissionSetName,
  principalNamespace,
  principalNamespaceList,
  principalProblem,
} from '../../aws/principal';
import { parameterName } from '../../aws/secret-stores';
import * as rules from '../../base/rules';
import {
  account,
  checked,
  clusterAnnotations,
  eksCluster,
  kubeconfig,
  labels,
  loginKeys,
  namespaces,
  section,
  tags,
  text,
  word,
} from './common';
import { podIdentityAgent, spokePodRoles } from './pod-roles';

const awsId = (prefix: string, what: string) =>
  text(rules.matching(new RegExp(`^${prefix}-[0-9a-f]{8,17}$`), what, `write it like ${prefix}-0123456789abcdef0`));
const someOf = (item: z.ZodString) =>
  checked(z.array(item), (list) => (list.length > 0 ? undefined : 'the list is empty; add an item'));

export const principalIdentityKeys = {
  arn: text(rules.principalArn).optional().describe('The ARN of an IAM role or user of any account, with its path'),
  permissionSet: text(permissionSetName)
    .optional()
    .describe(
      "In place of `arn`: the name of an Identity Center permission set that is assigned to the cluster's account",
    ),
};

const principal = checked(
  section({
    ...principalIdentityKeys,
    policy: z.enum(['admin', 'edit', 'view']).optional().describe('What the principal may do'),
    policyArn: text(accessPolicyArn)
      .optional()
      .describe('In place of `policy`: the ARN of any EKS access policy. It does not work with `access: aws-auth`'),
    namespaces: checked(z.array(text(principalNamespace)), principalNamespaceList)
      .optional()
      .describe(
        'The namespaces in which the policy applies. A pattern such as `qa-*` works, except with aws-auth. Default: the whole cluster, even if the spoke has `namespaces`',
      ),
    groups: someOf(word)
      .optional()
      .describe("Kubernetes groups, for RBAC of your own. Their rights add to the policy's"),
  }),
  (keys) => principalProblem(keys)?.message,
);

const side = section({
  cidrs: someOf(text(rules.cidr)).describe("This side's address ranges"),
  routeTables: someOf(awsId('rtb', 'a route table id')).describe("The route tables of this side's subnets"),
  attachment: awsId('tgw-attach', 'an attachment id')
    .optional()
    .describe("This side's attachment to the gateway. Leave it out if the gateway learns its routes by propagation"),
  gatewayRouteTable: awsId('tgw-rtb', "a gateway's route table id")
    .optional()
    .describe("The gateway's route table that this side's attachment is associated with"),
});

const network = section({
  allowFrom: someOf(text(rules.trafficSource))
    .optional()
    .describe(
      'Who may reach port 443 of the API server: IPv4 or IPv6 ranges, and security groups. Default: `transitGateway.hub.cidrs`',
    ),
  transitGateway: section({
    id: awsId('tgw', 'a transit gateway id').describe("An existing gateway in the hub's and the spoke's region"),
    account: account.optional().describe("The gateway's owner. Default: the hub's account"),
    hub: side.describe("The hub's VPC"),
    spoke: side.describe("The spoke's VPC"),
  })
    .optional()
    .describe('Add routes in both directions through an existing transit gateway'),
  existing: z
    .boolean()
    .optional()
    .describe(
      'Set `true` if you manage the path yourself. The plan then does not warn of a private or allow-listed endpoint',
    ),
});

const adopt = section({
  secretName: text(rules.objectName)
    .optional()
    .describe(
      'The name of the existing cluster secret, which is imported and updated in place. Never remove this key, or the secret is replaced',
    ),
  roleArn: text(rules.roleArn)
    .optional()
    .describe(
      'The role that the secret names today, which may be the hub role. The fleet goes on using it, and never changes it',
    ),
  accessEntry: z
    .boolean()
    .optional()
    .describe(
      "Import the access entry of `adopt.roleArn`, or of the hub role if that key is absent. The entry keeps its groups, and gets the admin policy in the spoke's `namespaces`",
    ),
  acknowledge: z
    .array(word)
    .optional()
    .describe(
      "The changes to the existing secret, or to its role's access, that you accept. Copy them from the plan's message",
    ),
});

const defaultableKeys = {
  account: account
    .optional()
    .describe(
      "A 12-digit account id, or a key of `accounts`. A deployed spoke's account cannot be changed: retire it and add another. Outside EKS, it is the account that the stack runs in. Default: the hub's",
    ),
  region: text(rules.region)
    .optional()
    .describe("The cluster's region. Default: the region of its entry in `accounts`, or else the hub's"),
  ...loginKeys,
  tags: tags.optional().describe("Tags for this spoke's resources, in addition to the fleet's"),
  access: z
    .enum(['access-entry', 'aws-auth', 'token', 'stored-token', 'exec'])
    .optional()
    .describe('How Argo CD logs in to the cluster. Default: `access-entry`'),
  role: z
    .enum(['dedicated', 'hub'])
    .optional()
    .describe(
      'The IAM role that Argo CD logs in as: one that is created for this spoke, or the hub role itself. Two clusters that let in the hub role cannot share an EKS name. Default: `dedicated`',
    ),
  state: z
    .enum(['active', 'unregistered', 'retired', 'manual'])
    .optional()
    .describe(
      '`unregistered` removes the cluster secret. `retired` also removes the role and its access. `manual` makes Terraform forget them all, and leaves them in place. Default: `active`',
    ),
  namespaces: namespaces
    .optional()
    .describe(
      'Limit Argo CD to these namespaces, in its rights and in the cluster secret. You create them yourself. Default: the whole cluster',
    ),
  clusterResources: z
    .boolean()
    .optional()
    .describe(
      'With `namespaces`: let Argo CD manage cluster-scoped objects too. That gives it rights on the whole cluster. Default: `false`',
    ),
  project: text(rules.objectName).optional().describe('The Argo CD project that the cluster belongs to'),
  shard: z
    .int()
    .min(0)
    .optional()
    .describe('The application controller that serves the cluster, counted from 0. Default: Argo CD chooses'),
  labels: labels.optional().describe('Labels for the cluster secret. ApplicationSets select clusters by them'),
  annotations: clusterAnnotations
    .optional()
    .describe('Annotations for the cluster secret. Each is text, or a map that says where the text comes from'),
  paused: z
    .boolean()
    .optional()
    .describe(
      'Make Argo CD leave the cluster alone, as during maintenance or while it is offline. No deploy calls the cluster either. It needs Argo CD 3.4 or later. Default: `false`',
    ),
  principals: z
    .record(text(rules.dnsLabel), principal)
    .optional()
    .describe('Access to the cluster for people and pipelines, by a name of your choice'),
  podRoles: spokePodRoles
    .optional()
    .describe(
      "IAM roles for the cluster's add-ons, by a name of your choice. `false` leaves out a role of `spokeDefaults` or of the account",
    ),
  podIdentityAgent: podIdentityAgent
    .optional()
    .describe(
      'Who provides the Pod Identity agent that `podRoles` need. The values mean the same as on the hub. Default: `existing`',
    ),
  network: network.optional().describe("The network path from the hub to the cluster's API server"),
  proxyUrl: text(rules.proxyUrl)
    .optional()
    .describe(
      'An `http://`, `https://` or `socks5://` proxy between Argo CD and the API server. Terraform does not use it. It needs chart 7.8.0 or later',
    ),
  tokenVersion: z
    .int()
    .min(1)
    .optional()
    .describe('With `access: token`: raise this to replace the token. Default: `1`'),
};

export const spokeDefaults = section(defaultableKeys);

export const spoke = section({
  name: text(rules.clusterName)
    .optional()
    .describe("The cluster's name in Argo CD. It can change, or pass to a rebuilt cluster. Default: the spoke's id"),
  cluster: eksCluster.optional().describe("The EKS cluster's name or ARN. Default: the spoke's id"),
  ...defaultableKeys,
  roleArn: text(rules.roleArn)
    .optional()
    .describe(
      'A role of your own to use as the spoke role. You must let the hub role call `sts:AssumeRole` and `sts:TagSession` on it',
    ),
  adopt: adopt.optional().describe('Take over a cluster secret and an access entry that were made by hand'),
  server: text(rules.server)
    .optional()
    .describe('For a cluster that is not EKS: the address of its API server, as the hub reaches it'),
  kubeconfig: kubeconfig.optional().describe('How Terraform reaches a token spoke that is not EKS'),
  tokenParameter: text(parameterName)
    .optional()
    .describe(
      "With `access: stored-token`: the name of a SecureString, in the hub's account and region, that holds the bare token",
    ),
  caData: text(rules.caData)
    .optional()
    .describe(
      "For a cluster that is not EKS: its CA as PEM, base64-encoded once, as in a kubeconfig. Default: the CA in the token's secret, or with `access: exec` or `stored-token` the system's roots",
    ),
  insecure: z
    .boolean()
    .optional()
    .describe("Do not verify the server's certificate. It cannot be combined with `caData`. Default: `false`"),
  tlsServerName: word
    .optional()
    .describe(
      "The name that Argo CD should expect in the server's certificate, if the certificate does not list the server's address",
    ),
  exec: section({
    command: word.describe("A program in the images of Argo CD's server and application controller"),
    args: z.array(z.string()).optional().describe("The program's arguments"),
    env: z
      .record(word, z.string())
      .optional()
      .describe("The program's environment. It is written to the synthesized files, so keep secrets out of it"),
    apiVersion: word
      .optional()
      .describe('The version in which the program answers. Default: `client.authentication.k8s.io/v1beta1`'),
  })
    .optional()
    .describe('With `access: exec`: the command that Argo CD runs to get a token'),
  ownStack: z
    .boolean()
    .optional()
    .describe('Give the spoke a stack of its own, even with `spokeStacks: account`. Default: `false`'),
  removeAwsAuthRows: z
    .boolean()
    .optional()
    .describe('Set this for one deploy after you leave `access: aws-auth`, to remove the rows that the spoke wrote'),
  clusterGone: z
    .boolean()
    .optional()
    .describe(
      'With `state: retired`: the cluster is deleted already, so Terraform forgets the objects that were in it',
    ),
});
