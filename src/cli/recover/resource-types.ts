// How the object of each type of resource is found. Names are the fleet's own, so a plan's values lead to it.
import type { Document } from '../../base/documents';
import { hubRecordOfKey } from '../../stored/record';
import type { AwsLookUps } from './aws-look-ups';

export type ResourceType =
  /** `id` gives the import id that the object would have. It gives `undefined` if there is no such object. */
  | { readonly found: 'by id'; id(values: Document, aws: () => AwsLookUps): MaybeId | Promise<MaybeId> }
  /** An object in a cluster, which has a name or else a prefix for one that the API server makes up. */
  | { readonly found: 'in the cluster'; readonly kind: string }
  /** Creating it again takes over the object that is there. */
  | { readonly found: 'by creating' }
  /** It exists only in the state. */
  | { readonly found: 'nowhere' };

type MaybeId = string | undefined;

/**
 * The values at these keys. One that the plan does not know comes from a resource that is still to be imported or
 * created, and then there is nothing to look for yet.
 */
function known(values: Document, ...keys: string[]): string[] | undefined {
  const found = keys.map((key) =>
    key
      .split('|')
      .map((name) => values[name])
      .find(Boolean),
  );
  return found.every((value) => typeof value === 'string') ? found : undefined;
}

/** An id that joins some of the resource's values. `a|b` stands for whichever of the two is set. */
const joined = (separator: string, ...keys: string[]): ResourceType => ({
  found: 'by id',
  id: (values) => known(values, ...keys)?.join(separator),
});
const named = joined('', 'name');
const inCluster = (kind: string): ResourceType => ({ found: 'in the cluster', kind });

const podIdentityAssociation: ResourceType = {
  found: 'by id',
  async id(values, aws) {
    const [cluster, namespace = '', account = ''] = known(values, 'cluster_name', 'namespace', 'service_account') ?? [];
    const id = cluster && (await aws().associationId(cluster, namespace, account));
    return id && `${cluster},${id}`;
  },
};

/** The apply deletes a capability whose creation failed, and makes a new one. */
const capability: ResourceType = {
  found: 'by id',
  async id(values, aws) {
    const [cluster, name = ''] = known(values, 'cluster_name', 'capability_name') ?? [];
    return cluster && !(await aws().hasFailedCapability(cluster, name)) ? `${cluster},${name}` : undefined;
  },
};

const oidcProvider: ResourceType = {
  found: 'by id',
  id: ({ url }, aws) => (url ? aws().iamArn(`oidc-provider/${String(url).replace(/^https:\/\//, '')}`) : undefined),
};

const ingressRule: ResourceType = {
  found: 'by id',
  id: (values, aws) =>
    known(values, 'security_group_id', 'cidr_ipv4|cidr_ipv6|referenced_security_group_id') &&
    aws().ingressRuleId(values),
};

const tokenKey: ResourceType = {
  found: 'by id',
  id({ description }, aws) {
    const record = hubRecordOfKey(String(description));
    return record && aws().tokenKeyId(record);
  },
};

export const RESOURCE_TYPES: Readonly<Record<string, ResourceType>> = {
  aws_cloudwatch_event_rule: named,
  aws_cloudwatch_event_target: joined('/', 'rule', 'target_id'),
  aws_ec2_transit_gateway_route: joined('_', 'transit_gateway_route_table_id', 'destination_cidr_block'),
  aws_eks_access_entry: joined(':', 'cluster_name', 'principal_arn'),
  aws_eks_access_policy_association: joined('#', 'cluster_name', 'principal_arn', 'policy_arn'),
  aws_eks_addon: joined(':', 'cluster_name', 'addon_name'),
  aws_eks_capability: capability,
  aws_eks_cluster: named,
  aws_eks_node_group: joined(':', 'cluster_name', 'node_group_name'),
  aws_eks_pod_identity_association: podIdentityAssociation,
  aws_iam_openid_connect_provider: oidcProvider,
  aws_iam_role: named,
  aws_iam_role_policy: joined(':', 'role', 'name'),
  aws_iam_role_policy_attachment: joined('/', 'role', 'policy_arn'),
  aws_kms_key: tokenKey,
  aws_route: joined('_', 'route_table_id', 'destination_cidr_block|destination_ipv6_cidr_block'),
  aws_sqs_queue: { found: 'by id', id: ({ name }, aws) => (name ? aws().queueUrl(String(name)) : undefined) },
  aws_ssm_parameter: named,
  aws_vpc_security_group_ingress_rule: ingressRule,
  helm_release: joined('/', 'namespace', 'name'),
  kubectl_manifest: { found: 'by creating' },
  kubernetes_annotations: { found: 'by creating' },
  kubernetes_cluster_role_binding_v1: inCluster('ClusterRoleBinding'),
  kubernetes_cluster_role_v1: inCluster('ClusterRole'),
  kubernetes_config_map_v1: inCluster('ConfigMap'),
  kubernetes_cron_job_v1: inCluster('CronJob'),
  kubernetes_job_v1: inCluster('Job'),
  kubernetes_role_binding_v1: inCluster('RoleBinding'),
  kubernetes_role_v1: inCluster('Role'),
  kubernetes_secret_v1: inCluster('Secret'),
  kubernetes_service_account_v1: inCluster('ServiceAccount'),
  terraform_data: { found: 'nowhere' },
  time_sleep: { found: 'nowhere' },
  time_static: { found: 'nowhere' },
};

/** Whether a resource's object is inside a cluster, and so goes when the cluster does. */
export const isInCluster = (type: string) => /^(kubernetes|kubectl|helm)_/.test(type);
