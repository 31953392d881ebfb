import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { Blocks } from './blocks';
import { explain, mayBeUnreferenced } from './explain';

/**
 * A provider for a `terraform_data` whose code must not simply be deleted. The provider goes with that code. The plan
 * then fails while the state has the resource, and shows `alias`, so let that say what to do. Returns its reference.
 */
export function guardProvider(scope: Construct, alias: string, reason: string): string {
  // It belongs to the stack, since Terraform also needs it for the resource of a spoke that has left.
  const stack = TerraformStack.of(scope);
  if (!stack.node.tryFindChild(alias))
    explain(mayBeUnreferenced(new Blocks(stack, alias, () => ({ provider: { terraform: [{ alias }] } }))), reason);
  return `terraform.${alias}`;
}
