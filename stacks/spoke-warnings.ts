import type { Construct } from 'constructs';
import type { EksClusterRef } from '../src/kubernetes/eks-cluster-ref';
import type { ResolvedSpoke } from '../src/model/resolved';
import { PlainResource, warnUnless } from '../src/terraform/blocks';
import { expr } from '../src/terraform/encode';

export function warnIfUnreachable(stack: Construct, { id, settings }: ResolvedSpoke, cluster: EksClusterRef): void {
  const { allowFrom, transitGateway, existing } = settings.network ?? {};
  if (allowFrom || transitGateway || existing || settings.proxyUrl) return;
  warnUnless(
    stack,
    'Reachable',
    expr`${cluster.dependable.fqn}.vpc_config[0].endpoint_public_access`,
    `The endpoint of ${cluster.name} is private, and no path from the hub is given. ` +
      `Add network.allowFrom to spokes.${id}, or network.existing: true if the path is managed elsewhere.`,
  );
}

/** Only a block that is still in the code can remove its rows, so the state remembers that there are some. */
export function warnIfRowsAreLeft(stack: Construct, spoke: ResolvedSpoke, cluster: EksClusterRef): void {
  const usesAwsAuth = spoke.access === 'aws-auth';
  const hasRows = new PlainResource(stack, 'HasAwsAuthRows', 'terraform_data', { input: usesAwsAuth });
  if (usesAwsAuth || spoke.settings.removeAwsAuthRows) return;
  hasRows.lifecycle = { ignoreChanges: ['input'] };
  warnUnless(
    stack,
    'AwsAuthRowsLeft',
    expr`${hasRows.fqn}.input != true`,
    `The aws-auth map of ${cluster.name} still has this spoke's rows. ` +
      `Set removeAwsAuthRows: true on spokes.${spoke.id} for one deploy.`,
  );
}
