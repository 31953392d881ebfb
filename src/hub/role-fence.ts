import { Construct } from 'constructs';
import { fencePolicy } from '../aws/policies';
import { iamNameOf, parseArn } from '../base/arn';
import type { ClusterRegistry } from '../registry/cluster-registry';
import { accountOf } from '../terraform/aws-provider';
import { type AwsProvider, DataAwsIamRoles, IamRolePolicy } from '../terraform/bindings';
import { comeAfter, refuseDestroy, warnUnless } from '../terraform/blocks';
import { encode, expr } from '../terraform/encode';
import { explain } from '../terraform/explain';
import { refuse } from '../terraform/refuse';
import type { Standby } from './standby';

interface RoleFenceProps {
  readonly standby: Standby;
  readonly registry: ClusterRegistry;
  /** The registry stack's provider, and the account that it leads to. */
  readonly provider?: AwsProvider;
  readonly account?: string;
}

/**
 * While a standby serves, the primary's hub role may assume no role. IAM is global, so this needs nothing of the
 * primary's region. The policy is in the standby's state, so no deploy of the primary removes it.
 */
export function fenceHubRole(hub: Construct, parent: Construct, props: RoleFenceProps): void {
  const { standby, registry } = props;
  const { roleArn, provider = props.provider } = standby.primary;
  const [role, home] = [iamNameOf(roleArn), parseArn(roleArn)?.account];
  // A failover is the wrong time to learn of a wrong account or role, so an idle standby checks both.
  if ((standby.primary.provider ? (accountOf(provider) ?? home) : props.account) !== home)
    refuse(hub, 'standbyOf', `the fence goes on a role of account ${home}; give a provider of that account`);

  const scope = explain(
    new Construct(parent, 'Fence'),
    "While this standby serves, the primary's hub role may assume no role. The secrets are unpaused only after that.",
  );
  // A primary whose role is gone needs no fence, and must not stop the failover.
  const found = new DataAwsIamRoles(scope, 'Primary', { provider, nameRegex: expr`${`^\\Q${role}\\E$`}` });
  const count = expr`length(${found.fqn}.names)`;
  const policy = new IamRolePolicy(scope, 'Policy', {
    provider,
    role,
    name: `argocd-fleet-fence-${standby.fleetName}`,
    policy: encode(fencePolicy()),
    // On the way back, this makes Terraform pause the secrets before it lifts the fence.
    lifecycle: { createBeforeDestroy: true },
  });
  policy.addOverride('count', standby.isServing ? count : 0);
  comeAfter(registry.secrets, policy);
  explain(
    refuseDestroy(scope, 'deploy_with_serving_false_before_a_destroy', () => standby.isServing),
    'A destroy would lift this fence, and leave those inside the clusters up.',
  );
  warnUnless(
    scope,
    'Found',
    expr`${count} > 0`,
    `${roleArn} does not exist, so it cannot be fenced. Unless the primary is gone for good, correct standbyOf, or deploy again once that role is back.`,
  );
}
