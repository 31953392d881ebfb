import { TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { IDENTITY_COMPONENTS } from '../model/chart-values';
import { forgetAddresses } from '../terraform/blocks';
import type { ArgoCdHub } from './argocd-hub';

/** The parts of a hub that its settings say are already there. */
export interface GivenParts {
  readonly release: boolean;
  readonly identity: boolean;
  readonly role: boolean;
}

/** Lets go of parts that an earlier apply made: saying that something is already there must not delete it. */
export function leaveInPlace(hub: ArgoCdHub, given: GivenParts): void {
  const addressAt = (type: string, ...path: string[]) => {
    const child = (scope: Construct, id: string) => scope.node.tryFindChild(id) ?? new Construct(scope, id);
    return `${type}.${TerraformStack.of(hub).getLogicalId(path.reduce(child, hub).node)}`;
  };
  const identityOf = (component: string) => [
    addressAt('aws_eks_pod_identity_association', 'Association', component),
    addressAt('kubernetes_annotations', 'Annotation', component),
  ];
  const addresses = [
    ...(given.release ? [addressAt('helm_release', 'Release')] : []),
    ...(given.role ? [addressAt('aws_iam_role', 'Role')] : []),
    ...(given.identity ? IDENTITY_COMPONENTS.flatMap(identityOf) : []),
  ];
  if (addresses.length > 0) forgetAddresses(hub, 'LeftInPlace', addresses);
}
