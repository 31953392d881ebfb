// One role for the pods of one service account: its trust and its association.
import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { podRoleIam } from '../aws/pod-roles';
import { policyOf, trustPodIdentity, trustWebIdentity } from '../aws/policies';
import type { Document } from '../base/documents';
import type { IamOptions } from '../base/names';
import * as rules from '../base/rules';
import { partOfCluster } from '../cluster/absence';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { issuerOf, needOidcProvider } from '../cluster/oidc-provider';
import { needAgent, PodIdentityAgent } from '../cluster/pod-identity-agent';
import { createRole } from '../cluster/roles';
import { occupy } from '../cluster/succession';
import { AppInventory } from '../inventory/app-inventory';
import { EksPodIdentityAssociation, type IamRole } from '../terraform/bindings';
import { idFor, stableName } from '../terraform/ids';
import { check, refuse } from '../terraform/refuse';
import { warn } from '../terraform/report';
import type { EventQueueOptions } from './event-queue';
import type { NodeRoleOptions } from './node-role';
import { addPolicies, checkManagedPolicies, type Permissions } from './permissions';

/** How pods get their role. */
export enum PodRoleIdentity {
  /** EKS Pod Identity. Its association outranks an IRSA annotation on the service account. Not on Fargate. */
  POD_IDENTITY = 'pod-identity',
  /** The annotation `eks.amazonaws.com/role-arn`, which the add-on's own manifests must put on the service account. */
  IRSA = 'irsa',
  /** The role trusts both, so that pods which started with IRSA keep working until they restart. */
  BOTH = 'both',
}

export interface PodRoleOptions {
  readonly namespace: string;
  readonly serviceAccount: string;
  /**
   * An IAM policy. It may hold tokens, or be one, such as `Fn.jsondecode(document.json)`. In its keys and values,
   * `${ClusterName}`, `${AWS::Partition}`, `${AWS::Region}` and `${AWS::AccountId}` are filled in.
   * @default - none
   */
  readonly policy?: Record<string, unknown>;
  /**
   * In place of `policy`: a file that holds one, or a CloudFormation template whose policies to take. Synth reads it.
   * @default - none
   */
  readonly policyFile?: string;
  /**
   * Values for the policy's other placeholders, by name. They may hold tokens, and the built-in placeholders.
   * @default - any other placeholder is refused
   */
  readonly placeholders?: Record<string, string>;
  /**
   * Policies to attach: ARNs, or names in the cluster's account.
   * @default - none
   */
  readonly managedPolicies?: string[];
  /** @default PodRoleIdentity.POD_IDENTITY */
  readonly identity?: PodRoleIdentity;
  /**
   * A role for the nodes that the add-on launches. The cluster lets it in, and the add-on may pass it to EC2.
   * @default - none
   */
  readonly nodeRole?: NodeRoleOptions;
  /**
   * A queue that EventBridge fills, and the add-on may empty.
   * @default - none
   */
  readonly queue?: EventQueueOptions;
}

/** The cluster whose pods get roles, and what it offers them. */
export interface PodRoleClusterOptions {
  readonly fleetName: string;
  readonly cluster: EksClusterRef;
  /** @default - no path, prefix or boundary */
  readonly iam?: IamOptions;
  /**
   * Who looks after the Pod Identity agent. One that an `ArgoCdHub` of the same stack and `cluster` has is shared.
   * @default - `INSTALL` on a cluster from `EksClusterRef.of`, else `EXISTING`
   */
  readonly agent?: PodIdentityAgent;
  /**
   * For IRSA, the cluster's IAM OIDC provider.
   * @default - that of an `ArgoCdHub` of the same stack and `cluster`, or else it is looked up
   */
  readonly oidcProviderArn?: string;
}

/** @internal */
export interface PodRole {
  readonly role: IamRole;
  /** Whatever uses this ARN comes after the role's association. */
  readonly arn: string;
  readonly ready: ITerraformDependable[];
}

const NO_POLICY =
  'this role may do nothing; add policy, policyFile or managedPolicies, or write managedPolicies: [] if you mean that';

interface PodRoleName {
  readonly name: string;
  readonly description: string;
  /** What a role of the library's own making does. */
  readonly purpose?: string;
}

/** Gives the role's inline policies, and makes whatever its pods need first. */
type Equip = (scope: Construct) => { permissions: Permissions; needs?: ITerraformDependable[] };

/** @internal Makes the roles of one cluster inside `scope`, which also gets what those roles share. */
export class PodRoleMaker {
  private agent?: ITerraformDependable[];

  constructor(
    private readonly scope: Construct,
    private readonly site: PodRoleClusterOptions,
  ) {
    refuse(scope, 'fleetName', rules.dnsLabel(site.fleetName));
  }

  add(id: string, { name, description, purpose }: PodRoleName, options: PodRoleOptions, equip: Equip): PodRole {
    const { cluster } = this.site;
    const scope = new Construct(this.scope, idFor(id));
    const { namespace, serviceAccount, managedPolicies } = options;
    check(scope, 'namespace', namespace, rules.dnsLabel);
    check(scope, 'serviceAccount', serviceAccount, rules.objectName);
    checkManagedPolicies(scope, cluster, managedPolicies);
    AppInventory.of(scope).add('podRoles', { owner: scope, cluster, namespace, serviceAccount, purpose });
    const { permissions, needs = [] } = equip(scope);
    const hasInline = (permissions.own ?? permissions.onParts) !== undefined;
    if (!hasInline && !managedPolicies) warn(scope, [], NO_POLICY);
    const iam = podRoleIam(this.site.iam ?? {}, managedPolicies ?? [], hasInline);
    const role = createRole(scope, { cluster, iam, name, description, trust: this.trust(options) });
    const first = [...addPolicies(scope, role, cluster, permissions, managedPolicies), ...needs];
    if (options.identity === PodRoleIdentity.IRSA) return { role, arn: role.arn, ready: [role, ...first] };
    const association = this.associate(role, first, options);
    return { role, arn: association.roleArn, ready: [association] };
  }

  private trust({ namespace, serviceAccount, identity = PodRoleIdentity.POD_IDENTITY }: PodRoleOptions): Document {
    const { cluster, oidcProviderArn } = this.site;
    const statements: Document[] = [];
    if (identity !== PodRoleIdentity.IRSA) statements.push(trustPodIdentity(cluster.arn, namespace, [serviceAccount]));
    if (identity !== PodRoleIdentity.POD_IDENTITY) {
      const provider = oidcProviderArn ?? needOidcProvider(this.scope, cluster);
      statements.push(trustWebIdentity(provider, issuerOf(cluster), namespace, [serviceAccount]));
    }
    return policyOf(...statements);
  }

  private associate(role: IamRole, first: ITerraformDependable[], { namespace, serviceAccount }: PodRoleOptions) {
    const { scope, site } = this;
    const { cluster, agent = cluster._isOwnResource ? PodIdentityAgent.INSTALL : PodIdentityAgent.EXISTING } = site;
    this.agent ??= needAgent(scope, cluster, agent);
    // EKS takes one association for a service account. With this id, a renamed role changes it in place.
    const id = `${stableName(scope, namespace)}.${stableName(scope, serviceAccount)}`;
    const association = new EksPodIdentityAssociation(scope, id, {
      ...cluster.placement,
      clusterName: cluster.name,
      namespace,
      serviceAccount,
      roleArn: role.arn,
      dependsOn: [...this.agent, ...first],
    });
    occupy(association, cluster, id);
    return partOfCluster(cluster, association);
  }
}
