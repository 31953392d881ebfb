// The two ways out of a fleet. Each empties the spoke's stack, and keeps what Terraform needs to get there.
import type { Construct } from 'constructs';
import type { EksClusterRef } from '../src/kubernetes/eks-cluster-ref';
import { AwsAuth } from '../src/spoke/aws-auth';
import { DataAwsEksClusters, KubernetesProvider } from '../src/terraform/bindings';
import { postcondition, warnUnless } from '../src/terraform/blocks';
import { expr } from '../src/terraform/encode';
import { dismantle } from '../src/terraform/forget';
import { AWS_AUTH_ID, keepsObjectsInCluster, type SpokeContext } from './spoke-parts';

const connectionOf = ({ cluster, login }: SpokeContext) => (cluster ? [cluster._source, login] : [login]);

const listClusters = (stack: Construct, { provider }: EksClusterRef) =>
  new DataAwsEksClusters(stack, 'Clusters', { provider });

/** `state: manual`: Terraform forgets the parts, and leaves them as they are. */
export function handBack(stack: Construct, context: SpokeContext, parts: Construct[]): void {
  const unneeded = keepsObjectsInCluster(context.resolved) ? [] : connectionOf(context);
  dismantle(stack, [...parts, ...unneeded], () => true);
}

/** `state: retired`: Terraform removes the parts. */
export function retire(stack: Construct, context: SpokeContext, parts: Construct[]): void {
  const { resolved } = context;
  if (!keepsObjectsInCluster(resolved)) dismantle(stack, [...parts, ...connectionOf(context)], () => false);
  else if (resolved.settings.clusterGone) retireWithoutCluster(stack, context, parts);
  else retireFromCluster(stack, context, parts);
  if (resolved.access === 'aws-auth') AwsAuth._withoutRows(stack, AWS_AUTH_ID);
}

function retireFromCluster(stack: Construct, { resolved, cluster }: SpokeContext, parts: Construct[]): void {
  dismantle(stack, parts, () => false);
  if (!cluster) return;
  // Ahead of the look-up, whose own failure would not name the way out.
  const clusters = listClusters(stack, cluster);
  postcondition(
    clusters,
    expr`contains(self.names, ${cluster.name})`,
    `The cluster ${cluster.name} no longer exists, and what this spoke kept in it went with it. ` +
      `Add clusterGone: true to spokes.${resolved.id}.`,
  );
  cluster._source.dependsOn = [`data.aws_eks_clusters.${clusters.friendlyUniqueId}`];
}

function retireWithoutCluster(stack: Construct, context: SpokeContext, parts: Construct[]): void {
  const { resolved, cluster, login } = context;
  const { alias } = login.kubernetes;
  dismantle(stack, [...parts, ...connectionOf(context)], ({ terraformResourceType: type }) =>
    type.startsWith('kubernetes_'),
  );
  // The state names this provider, so it must exist, though forgetting calls no server.
  new KubernetesProvider(stack, 'Gone', { alias, host: 'https://cluster-gone.invalid' });
  if (!cluster) return;
  warnUnless(
    stack,
    'StillThere',
    expr`!contains(${listClusters(stack, cluster).fqn}.names, ${cluster.name})`,
    `A cluster named ${cluster.name} exists. Unless it is a rebuilt one, remove clusterGone from spokes.${resolved.id}: ` +
      'with it, the bindings and any token of this spoke stay in the cluster.',
  );
}
