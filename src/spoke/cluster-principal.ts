import { Construct } from 'constructs';
import {
  accessPolicyArn,
  permissionSetName,
  policyPartitionProblem,
  principalNamespace,
  principalNamespaceList,
  principalProblem,
} from '../aws/principal';
import * as rules from '../base/rules';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { AppInventory } from '../inventory/app-inventory';
import { checkArguments } from '../terraform/arguments';
import { DataAwsIamRoles } from '../terraform/bindings';
import { postcondition } from '../terraform/blocks';
import { expr, isToken } from '../terraform/encode';
import { explain } from '../terraform/explain';
import { check, checkEach, refuse } from '../terraform/refuse';
import { type AccessGrant, type AccessPolicy, SpokeAccess } from './access';
import { checkPartition } from './guards';

/** Give `arn` or `permissionSet`, and at least one of `policy`, `policyArn` and `groups`. */
export interface PrincipalOptions {
  /** An IAM role or user of any account. */
  readonly arn?: string;
  /** The name of an Identity Center permission set that is assigned to the cluster's account. */
  readonly permissionSet?: string;
  /** @default - only what `groups` are bound to */
  readonly policy?: AccessPolicy;
  /**
   * Any EKS access policy, in place of `policy`. It needs an access entry, so aws-auth refuses it.
   * @default - the one that `policy` stands for
   */
  readonly policyArn?: string;
  /**
   * Where the policy holds. With an access entry, `*` in a name stands for any text.
   * @default - the whole cluster
   */
  readonly namespaces?: string[];
  /** Kubernetes groups, for RBAC of your own. */
  readonly groups?: string[];
}

export interface ClusterPrincipalProps extends PrincipalOptions {
  readonly cluster: EksClusterRef;
  /** @default SpokeAccess.accessEntry() */
  readonly access?: SpokeAccess;
  /**
   * With aws-auth, the name of its group and bindings; unique in the cluster.
   * @default - `argocd-fleet.<id>`
   */
  readonly name?: string;
  /** @internal The team that it belongs to. */
  readonly _team?: string;
}

/** Lets a person or a pipeline into an EKS cluster. */
export class ClusterPrincipal extends Construct {
  readonly arn: string;
  readonly grant: AccessGrant;

  constructor(scope: Construct, id: string, props: ClusterPrincipalProps) {
    checkArguments('ClusterPrincipal', scope, id, props);
    super(scope, id);
    explain(this, 'People and pipelines get their own access to the cluster.');
    const { cluster, arn, permissionSet, policy, policyArn, namespaces, groups } = props;
    const { access = SpokeAccess.accessEntry() } = props;
    const problem = principalProblem(props);
    if (problem) refuse(this, problem.key, problem.message);
    check(this, 'policyArn', policyArn, accessPolicyArn);
    if (!isToken(cluster.partition)) {
      check(this, 'policyArn', policyArn, (value) => policyPartitionProblem(value, cluster.partition));
    }
    check(this, 'arn', arn, rules.principalArn);
    if (arn !== undefined) checkPartition(this, 'arn', arn, cluster);
    checkEach(this, 'groups', groups, (group) =>
      group ? undefined : 'a group has no name; give it one, or remove it',
    );
    if (namespaces !== undefined && !isToken(namespaces))
      refuse(this, 'namespaces', principalNamespaceList(namespaces));
    checkEach(this, 'namespaces', namespaces, principalNamespace);
    check(this, 'permissionSet', permissionSet, permissionSetName);
    check(this, 'name', props.name, rules.objectName);

    const principal = { arn: arn ?? this.roleOfPermissionSet(cluster, permissionSet ?? '') };
    const name = props.name ?? `argocd-fleet.${id}`;
    this.arn = principal.arn;
    AppInventory.of(this).add('principals', { ...props, owner: this, team: props._team });
    this.grant = access._grant(this, {
      cluster,
      name,
      principal,
      subject: permissionSet,
      policy,
      policyArn,
      namespaces,
      groups,
    });
  }

  private roleOfPermissionSet({ provider, account }: EksClusterRef, name: string): string {
    const roles = new DataAwsIamRoles(this, 'PermissionSet', {
      provider,
      pathPrefix: '/aws-reserved/sso.amazonaws.com/',
      nameRegex: expr`${`^AWSReservedSSO_\\Q${name}\\E_[0-9a-f]+$`}`,
    });
    postcondition(
      roles,
      expr`length(self.arns) == 1`,
      `Account ${account} has ${expr`length(self.arns)`} roles of the permission set ${name}, not one. Check its name, and assign it to that account in Identity Center.`,
    );
    return expr`one(${roles.fqn}.arns)`;
  }
}
