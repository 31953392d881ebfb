// IAM takes a policy that exceeds its role's boundary, and ignores the excess. The apply would be green, and the role too weak.
import type { Construct } from 'constructs';
import { DataAwsIamPolicy, type IamRolePolicy } from '../terraform/bindings';
import { postcondition } from '../terraform/blocks';
import { code, expr } from '../terraform/encode';
import { adviseOnError } from '../terraform/notes';

const FIX = 'Run argocd-fleet roles, and have an administrator apply what it writes.';

const valuesOf = (statement: string) => code(`flatten([try(${statement}[key], [])])`);

/** A generated boundary repeats each statement, or merges it with others that differ only in actions or resources. */
export function requireWithinBoundary(scope: Construct, policy: IamRolePolicy, boundaryArn: string): void {
  // A role's policies share the look-up.
  const found =
    (scope.node.tryFindChild('Boundary') as DataAwsIamPolicy | undefined) ??
    new DataAwsIamPolicy(scope, 'Boundary', { provider: policy.provider, arn: boundaryArn });
  adviseOnError(found, `If the permissions boundary is not found: ${FIX}`);
  const listsAll = expr`alltrue([for key in ["Action", "Resource"] : length(setsubtract(${valuesOf('wanted')}, ${valuesOf('allowed')})) == 0])`;
  const isAlike = expr`alltrue([for key in ["NotAction", "NotResource", "Condition"] : ${valuesOf('wanted')} == ${valuesOf('allowed')}])`;
  const isCovered = expr`anytrue([for allowed in jsondecode(${found.fqn}.policy).Statement : ${listsAll} && ${isAlike}])`;
  postcondition(
    policy,
    expr`alltrue([for wanted in flatten([jsondecode(self.policy).Statement]) : ${isCovered} if wanted.Effect == "Allow"])`,
    `The permissions boundary of ${code('self.role')} does not allow all of this policy yet. ${FIX}`,
  );
}
