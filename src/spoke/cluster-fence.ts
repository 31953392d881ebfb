import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { iamNameOf, parseArn } from '../base/arn';
import { inClusterName, TOKEN_NAMESPACE } from '../base/names';
import type { ClusterLogin } from '../cluster/cluster-login';
import { FENCE_VARIABLE, type FenceRequest } from '../stored/script-requests';
import { packagedScript } from '../terraform/assets';
import { ExternalData, local, PlainResource, warnUnless } from '../terraform/blocks';
import { encode, expr } from '../terraform/encode';
import { explain } from '../terraform/explain';
import { latch } from '../terraform/latch';

interface ClusterFenceProps {
  readonly spokeId: string;
  readonly login: ClusterLogin;
  /** The standby's fleet name. */
  readonly standby: string;
  readonly primary: { readonly fleetName: string; readonly roleArn: string };
  readonly isServing: boolean;
}

/**
 * While a standby serves, an admission policy in the cluster refuses every write by the primary's token or hub role.
 * IAM can stop neither. The primary's code does not know of the policy, so no deploy of the primary removes it.
 */
export class ClusterFence extends Construct {
  readonly resource: TerraformResource;

  constructor(scope: Construct, id: string, { spokeId, login, standby, primary, isServing }: ClusterFenceProps) {
    super(scope, id);
    explain(
      this,
      "A script keeps a policy in the cluster that refuses the primary's writes, while this standby serves.",
    );
    const { partition, account } = parseArn(primary.roleArn) ?? {};
    const request: Record<keyof FenceRequest, unknown> = {
      login: login._forScripts,
      name: `${inClusterName(standby, spokeId)}.fence`,
      isUp: isServing,
      serviceAccount: `system:serviceaccount:${TOKEN_NAMESPACE}:${inClusterName(primary.fleetName, spokeId)}`,
      sessions: `arn:${partition}:sts::${account}:assumed-role/${iamNameOf(primary.roleArn)}/`,
      message: `the standby ${standby} serves this cluster; to fail back, deploy it with serving: false`,
    };
    const json = local(this, 'Request', encode(request));
    const script = packagedScript(this, 'fence');
    const live = new ExternalData(this, 'Live', { program: [...script, 'inspect'], query: { request: json } });
    const due = latch(this, 'Due', expr`${live.fqn}.result.is_due == "true"`);
    this.resource = new PlainResource(this, 'Resource', 'terraform_data', { triggers_replace: due });
    this.resource.addOverride('provisioner', [
      { 'local-exec': { interpreter: script, command: 'set', environment: { [FENCE_VARIABLE]: json } } },
    ]);
    warnUnless(
      this,
      'Possible',
      expr`${live.fqn}.result.is_possible == "true"`,
      `The cluster of ${spokeId} has no ValidatingAdmissionPolicy, so a failover could not fence it. Upgrade it to Kubernetes 1.30.`,
    );
  }
}
