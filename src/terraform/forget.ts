import { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { addressOf, forgetAddresses } from './blocks';

/**
 * Takes constructs out of their stack. Terraform then forgets the resources that `keep` picks, leaving the real
 * objects in place, and destroys the others.
 */
export function dismantle(
  scope: Construct,
  parts: readonly Construct[],
  keep: (resource: TerraformResource) => boolean,
) {
  const resources = parts.flatMap((part) => part.node.findAll()).filter(TerraformResource.isTerraformResource);
  const kept = resources.filter(keep).map(addressOf);
  for (const part of parts) part.node.scope?.node.tryRemoveChild(part.node.id);
  if (kept.length > 0) forgetAddresses(scope, 'Forgotten', kept);
}
