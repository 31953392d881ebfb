import type { Construct } from 'constructs';
import { ClusterLogin, EksClusterRef, KubernetesAuth } from '../src';
import type { AwsTarget } from '../src/fleet/accounts';
import type { FleetProps } from '../src/fleet/schema/fleet';
import { providerLogin } from '../src/terraform/aws-provider';
import { AwsProvider, DataAwsCallerIdentity } from '../src/terraform/bindings';
import { withFullSource } from '../src/terraform/blocks';
import { explain, mayBeUnreferenced } from '../src/terraform/explain';
import { adviseOnError } from '../src/terraform/notes';
import { PlanOnly } from '../src/terraform/plan-only';
import { FleetStack } from './fleet-stack';

/** A stack that deploys to one AWS account, and refuses to run in any other. */
export abstract class AwsStack extends FleetStack {
  /** Logged in to the stack's account and region. */
  readonly provider: AwsProvider;

  protected constructor(
    scope: Construct,
    id: string,
    /** @internal */
    readonly target: AwsTarget,
  ) {
    const { account, region, deployRole, planRole } = target;
    super(scope, id, target, { account, region, deployRole, planRole });
    this.provider = withFullSource(
      new AwsProvider(this, 'Aws', {
        ...providerLogin(target, target.tags),
        region,
        allowedAccountIds: [account],
      }),
    );
    if (target.planRole !== undefined) PlanOnly.allow(this.provider, target);
    explain(this.provider, 'The stack refuses to run in any other account.');
    // A deployRole's ARN fixes the account. Other credentials may be of any, and the provider's refusal names no fix.
    if (target.deployRole === undefined) this.explainWrongAccount();
  }

  /** @internal */
  lookUpCluster(name: string): EksClusterRef {
    return EksClusterRef.lookup(this, 'Cluster', { name, provider: this.provider, account: this.target.account });
  }

  /** @internal */
  logInTo(cluster: EksClusterRef, { kubernetesAuth }: FleetProps): ClusterLogin {
    const { deployRole, externalId, profile } = this.target;
    const auth = kubernetesAuth === 'token' ? KubernetesAuth.TOKEN : KubernetesAuth.EXEC;
    return ClusterLogin.eks(this, 'Login', cluster, { auth, deployRole, externalId, profile });
  }

  /** @internal Logs in to another account, in this stack's region. */
  providerFor(alias: string, target: AwsTarget, reason: string): AwsProvider {
    const settings = {
      ...providerLogin(target),
      alias,
      region: this.target.region,
      allowedAccountIds: [target.account],
    };
    const provider = mayBeUnreferenced(withFullSource(new AwsProvider(this, alias, settings)));
    if (target.planRole !== undefined) PlanOnly.allow(provider, target);
    return explain(provider, reason);
  }

  private explainWrongAccount(): void {
    adviseOnError(
      this.provider,
      `${this.node.id} belongs in account ${this.target.account}. ` +
        'Set deployRole or profile for that account in the fleet, or switch credentials.',
    );
    const caller = mayBeUnreferenced(new DataAwsCallerIdentity(this, 'Credentials', { provider: this.provider }));
    explain(caller, 'The provider checks the account only if something uses it.');
  }
}
