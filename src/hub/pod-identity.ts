import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import type { EksClusterRef } from '../kubernetes/eks-cluster-ref';
import { unique } from '../model/documents';
import { trustPodIdentity } from '../model/policies';
import { DataAwsEksAddon, EksAddon, EksPodIdentityAssociation } from '../terraform/bindings';
import { expr, isToken } from '../terraform/encode';
import type { IdentityBinding, Pods } from './identity';

/** Who looks after the agent that hands credentials to pods. Auto Mode has it built in. */
export enum PodIdentityAgent {
  /** The EKS add-on is there; the plan fails if it is not. */
  EXISTING = 'existing',
  /** Install the EKS add-on. Other pods may come to need it, so it keeps running after destroy. */
  INSTALL = 'install',
  /** It is installed in another way, such as by Helm. */
  UNMANAGED = 'unmanaged',
}

export function requireAgent(
  scope: Construct,
  cluster: EksClusterRef,
  agent: PodIdentityAgent,
): ITerraformDependable[] {
  if (agent === PodIdentityAgent.UNMANAGED || cluster._autoMode === 'true') return [];
  const addon = { provider: cluster.provider, clusterName: cluster.name, addonName: 'eks-pod-identity-agent' };
  const element =
    agent === PodIdentityAgent.INSTALL
      ? new EksAddon(scope, 'Agent', { ...addon, preserve: true, resolveConflictsOnCreate: 'OVERWRITE' })
      : // The provider fails by itself on a missing add-on, and of our words it shows only this name.
        new DataAwsEksAddon(scope, 'if_not_found_set_podIdentityAgent_to_install', addon);
  if (isToken(cluster._autoMode)) element.addOverride('count', expr`${cluster._autoMode} ? 0 : 1`);
  return [element];
}

export function bindPodIdentity(scope: Construct, pods: Pods, agent: PodIdentityAgent): IdentityBinding {
  const { cluster, namespace } = pods;
  const names = unique(Object.values(pods.serviceAccounts));
  return {
    trust: () => trustPodIdentity(cluster.arn, namespace, names),
    attach: (roleArn) => {
      const dependsOn = requireAgent(scope, cluster, agent);
      const associations = new Construct(scope, 'Association');
      return names.map((serviceAccount) => {
        const component = Object.keys(pods.serviceAccounts).find((key) => pods.serviceAccounts[key] === serviceAccount);
        return new EksPodIdentityAssociation(associations, String(component), {
          provider: cluster.provider,
          clusterName: cluster.name,
          namespace,
          serviceAccount,
          roleArn,
          dependsOn,
        });
      });
    },
  };
}
