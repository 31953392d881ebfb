// A spoke that is added through its hub, with all that goes with it in its own stack.
import type { Construct } from 'constructs';
import type { IamOptions } from '../base/names';
import type { ClusterLogin, KubeconfigLoginOptions } from '../cluster/cluster-login';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import type { PodIdentityAgent } from '../cluster/pod-identity-agent';
import type { SpokeRecord } from '../handoff/spoke-record';
import type { SpokeEntry } from '../inventory/entries';
import type { IRegisteredCluster } from '../inventory/hub';
import type { PodRoleOptions } from '../pod-roles/pod-role';
import type { PodRoles } from '../pod-roles/pod-roles';
import type { AdoptedSecret } from '../registry/registry-options';
import type { ClusterOptions } from '../registry/secret-content';
import type { SpokeAccess } from '../spoke/access';
import type { ClusterPrincipal, PrincipalOptions } from '../spoke/cluster-principal';
import { type AdoptedAccess, EksSpoke } from '../spoke/eks-spoke';
import type { SpokeGuardOptions } from '../spoke/guards';
import type { ISpoke, ScopeOptions } from '../spoke/spoke';
import type { SpokeRole } from '../spoke/spoke-role';
import { TokenSpoke } from '../spoke/token-spoke';
import type { TransitGatewayOptions } from '../spoke/transit-gateway-routes';
import type { AwsProvider } from '../terraform/bindings';
import type { TeamHost } from './teams/access';

/** How the hub reaches a cluster whose endpoint is private. */
export interface SpokeNetworkOptions {
  /**
   * CIDRs or security groups that may reach port 443.
   * @default - the hub's ranges in `transitGateway`
   */
  readonly allowFrom?: string[];
  /** @default - no routes */
  readonly transitGateway?: TransitGatewayOptions;
}

/** What a spoke of any access takes. */
export interface FleetSpokeOptions extends ClusterOptions, ScopeOptions, SpokeGuardOptions {
  /**
   * Holds the spoke's constructs, and so decides its stack.
   * @default - a new construct in the cluster's stack
   */
  readonly scope?: Construct;
  /**
   * The AWS account that the spoke's stack deploys to. Synth needs it unless the spoke's secret is in that stack too.
   * @default - the cluster's, or else the one that the AWS provider's role or `allowedAccountIds` shows
   */
  readonly account?: string;
  /**
   * How the spoke's roles are named and bounded.
   * @default - as the hub's
   */
  readonly iam?: IamOptions;
  /**
   * Remove the cluster's secret, and keep Argo CD's access. To remove both, call `retire()` on the spoke.
   * @default false
   */
  readonly unregistered?: boolean;
  /**
   * Take over a cluster secret that was made by hand. The hub needs a `registry` for that.
   * @default - a new secret is made
   */
  readonly adoptSecret?: AdoptedSecret;
  /**
   * More annotations, whose values you give later with `record.addValue`. One in `annotations` whose value is a token
   * needs no mention here.
   * @default - none
   */
  readonly annotationsFromSpoke?: string[];
  /**
   * Access to an EKS cluster for people and pipelines, by a name of your choice.
   * @default - none
   */
  readonly principals?: Record<string, PrincipalOptions>;
  /**
   * IAM roles for an EKS cluster's add-ons. The cluster's secret gets their annotations.
   * @default - none
   */
  readonly podRoles?: Record<string, PodRoleOptions>;
  /**
   * Who looks after the Pod Identity agent that `podRoles` need.
   * @default - `INSTALL` on a cluster from `EksClusterRef.of`, else `EXISTING`
   */
  readonly podIdentityAgent?: PodIdentityAgent;
  /** @default - the hub can reach the cluster already */
  readonly network?: SpokeNetworkOptions;
}

export interface EksSpokeOptions extends FleetSpokeOptions {
  readonly cluster: EksClusterRef;
  /** @default - the adopted role, or else a dedicated one; on a hub that assumes no role, the hub role */
  readonly role?: SpokeRole;
  /** @default SpokeAccess.accessEntry() */
  readonly access?: SpokeAccess;
  /** @default - nothing exists yet */
  readonly adopt?: AdoptedAccess;
  /**
   * On a standby, Terraform's way into a cluster that lets in the primary's hub role itself. It puts the fence there.
   * @default - as the cluster's AWS provider logs in
   */
  readonly fenceLogin?: ClusterLogin;
}

/** Give `cluster` for an EKS cluster, and for any other `server` with `kubeconfig` or `login`. */
export interface TokenSpokeOptions extends FleetSpokeOptions {
  readonly cluster?: EksClusterRef;
  /** The API server's address as the hub reaches it. */
  readonly server?: string;
  /** Terraform's way into the cluster. Without `scope`, the spoke is then made in the hub's stack. */
  readonly kubeconfig?: KubeconfigLoginOptions;
  /** In place of `kubeconfig`: a login of your own, in whose stack the spoke is made. */
  readonly login?: ClusterLogin;
  /**
   * PEM, base64-encoded once.
   * @default - the CA that the cluster gives its pods
   */
  readonly caData?: string;
  /**
   * Do not verify the server's certificate.
   * @default false
   */
  readonly insecure?: boolean;
  /**
   * The role that reaches an adopted EKS cluster today. The hub may go on assuming it until the secret has the token.
   * @default - none
   */
  readonly adoptedRole?: SpokeRole;
  /**
   * Raise it to replace the token. The old one stops working.
   * @default 1
   */
  readonly tokenVersion?: number;
}

/** A spoke that was added through its hub. */
export interface IFleetSpoke extends ISpoke, IRegisteredCluster {
  /** Absent if the spoke's secret is made in its own stack. */
  readonly record?: SpokeRecord;
  /** Absent if it has none. */
  readonly podRoles?: PodRoles;
  /** By the keys that were given. */
  readonly principals: Record<string, ClusterPrincipal>;
  /** @internal */
  readonly _member: Member;
}

/** @internal What the hub's other stacks need to know of a spoke. None of it comes from the spoke's state. */
export interface Member {
  readonly entry: SpokeEntry;
  readonly options: FleetSpokeOptions & Partial<TokenSpokeOptions>;
  readonly provider?: AwsProvider;
  readonly account?: string;
  readonly iam: IamOptions;
  /** The annotations that are plain text, and the keys of those that come through the record. */
  readonly annotations: Record<string, string>;
  readonly annotationsFromSpoke: string[];
  /** A hash of each setting that gives access. Present if Terraform calls the cluster's API server. */
  readonly digests?: Record<string, string>;
  /** Absent if the spoke gives teams' people no access. */
  teamHost?: TeamHost;
}

export class FleetEksSpoke extends EksSpoke implements IFleetSpoke {
  readonly name!: string;
  readonly record?: SpokeRecord;
  readonly podRoles?: PodRoles;
  readonly principals!: Record<string, ClusterPrincipal>;
  /** @internal */
  readonly _member!: Member;
}

export class FleetTokenSpoke extends TokenSpoke implements IFleetSpoke {
  readonly name!: string;
  readonly record?: SpokeRecord;
  readonly podRoles?: PodRoles;
  readonly principals!: Record<string, ClusterPrincipal>;
  /** @internal */
  readonly _member!: Member;
}
