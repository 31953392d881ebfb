// What one add-on has in one cluster. It follows from names alone, so a stack that makes none of it can still tell it.
import { podRoleAnnotations, type PodRoleKeys } from '../aws/pod-roles';
import { queueUrl, URL_SUFFIXES, urlSuffixOf } from '../base/arn';
import { type IamOptions, nodeRoleName, podRoleName, queueName, roleArn } from '../base/names';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { expr, isToken } from '../terraform/encode';

/** @internal */
export interface AddOnSite {
  readonly fleetName: string;
  readonly clusterId: string;
  readonly cluster: EksClusterRef;
  readonly iam: IamOptions;
}

/** @internal Each value is plain text, if synth knows the cluster's account and region. */
export function planAddOn({ fleetName, clusterId, cluster, iam }: AddOnSite, key: string, options: PodRoleKeys) {
  const { partition, region } = cluster;
  const account = cluster._place.account ?? cluster.account;
  const urlSuffix = isToken(partition)
    ? expr`lookup(${URL_SUFFIXES}, ${partition}, ${urlSuffixOf('aws')})`
    : urlSuffixOf(partition);
  const home = { partition, region, account, urlSuffix };
  const roleNamed = (name: string) => ({ name, arn: roleArn(home, iam, name) });
  const role = roleNamed(podRoleName(fleetName, clusterId, key, iam));
  const nodeRole = roleNamed(nodeRoleName(fleetName, clusterId, key, iam));
  const name = queueName(fleetName, clusterId, key);
  const queue = { name, arn: `arn:${partition}:sqs:${region}:${account}:${name}` };
  const facts = { nodeRoleName: nodeRole.name, queueName: name, queueUrl: queueUrl(home, name) };
  const annotations = (arn = role.arn) => podRoleAnnotations(key, options, { ...facts, roleArn: arn });
  return { home, role, nodeRole, queue, annotations };
}
