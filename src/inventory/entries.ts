// What each construct tells the inventory of itself. Any text in it may be a token.
import type { Construct } from 'constructs';
import type { ArgoCdInstance } from '../argocd/checks/features';
import type { ArgoCdObject } from '../argocd/objects';
import type { RepositorySettings } from '../argocd/repository-rules';
import type { TeamSelection } from '../argocd/teams';
import type { EksPlace } from '../aws/eks-place';
import type { PlannedRoute } from '../aws/routes';
import type { Document } from '../base/documents';
import type { IamOptions } from '../base/names';
import type { Findings, KeyPath } from '../base/problems';
import type { ClusterLogin } from '../cluster/cluster-login';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import type { ExternalNames, IHub } from './hub';
import type { Inventory } from './inventory';
import type { CapabilityFacts } from './managed-kind';

export interface Entry {
  /** The entry counts while this is in the app. */
  readonly owner: Construct;
  /** Where its problems are reported, if that is not the owner's path. */
  readonly path?: string;
}

/** The path of a finding at one of an entry's props. */
export const at = ({ owner, path }: Entry, ...keys: KeyPath): KeyPath => [path ?? owner.node.path, ...keys];

/** Where a construct writes for Argo CD to read. */
export interface Destination {
  readonly login: ClusterLogin;
  readonly namespace: string;
}

export interface PlacedEntry extends Entry {
  readonly destination: Destination;
}

/** What differs between the kinds of hub. Code asks these questions, and not which kind it has. */
export interface HubKind {
  /** Whether Argo CD can assume a spoke's role. If not, every cluster lets in the hub role itself. */
  readonly assumesRoles: boolean;
  /** Whether Argo CD calls each API server by its address. If not, it knows a cluster by its ARN, and AWS connects it. */
  readonly dialsClusters: boolean;
  /** Whether Argo CD reads ECR and Secrets Manager as the hub role. If not, it needs credentials in its secrets. */
  readonly readsAwsItself: boolean;
  /** What is wrong with a cluster secret that was written for the other kind. */
  readonly ofOtherKind: string;
  /** An object with whatever this kind of Argo CD needs added to it. */
  asApplied(object: ArgoCdObject, namespace: string): ArgoCdObject;
  /** Reports what this kind of Argo CD cannot do. */
  check(inventory: Inventory, findings: Findings): void;
}

export interface HubEntry extends PlacedEntry {
  readonly kind: HubKind;
  /** Absent for a Tanzu site, as is all that concerns AWS. */
  readonly fleetName?: string;
  readonly cluster?: EksClusterRef;
  readonly construct?: IHub;
  /** The hub role's ARN, if synth can work it out. */
  readonly roleArn?: string;
  readonly hasOwnRole?: boolean;
  readonly assumesItself?: boolean;
  /** How Argo CD gets the hub role, as a graph words it. */
  readonly identity?: string;
  /** Argo CD loses the hub role when the hub's stack is destroyed. */
  readonly getsRoleFromStack?: boolean;
  readonly isHandedBack?: boolean;
  /** The service accounts that have the hub role. */
  readonly serviceAccounts?: readonly string[];
  readonly instance: ArgoCdInstance;
  /** The number of application controllers, where it is known. */
  readonly shards?: number;
  /** The stack of the owner installs Argo CD. */
  readonly installsArgoCd?: boolean;
  /** Someone else set this Argo CD up, and may have given it secrets that the app cannot see. */
  readonly mayHaveForeignSecrets?: boolean;
  readonly capability?: CapabilityFacts;
  /** What a standby takes its primary to be. */
  readonly standbyOf?: { readonly fleetName: string; readonly roleArn: string; readonly assumesRoles: boolean };
  /** A standby that does not serve pauses every cluster. */
  readonly isIdle?: boolean;
}

/** A construct that writes to a hub, with what it was told of that hub. */
export interface WriterEntry extends PlacedEntry {
  readonly kind: HubKind;
  readonly external?: ExternalNames;
  /** For a `GitOps`: the name by which it knows its own objects. */
  readonly name?: string;
  /** It writes cluster secrets, in the form that its `kind` reads. */
  readonly isRegistry?: boolean;
  /** The accounts whose published clusters it registers, and the projects whose sets may select those. */
  readonly discover?: { readonly accounts: readonly string[]; readonly projects: readonly string[] };
}

export type Membership = 'active' | 'unregistered' | 'retired' | 'manual';

/** A role that a cluster lets Argo CD in as. */
export interface RoleFacts {
  readonly kind: 'dedicated' | 'hub' | 'own';
  /** Absent for the hub role, unless Argo CD assumes it, and where synth cannot work it out. */
  readonly arn?: string;
  readonly iam?: IamOptions;
}

/** Argo CD's way into a cluster. */
export interface SpokeEntry extends Entry {
  readonly fleetName: string;
  readonly id: string;
  /** A token spoke needs nothing of its hub, and has one only once it has a record. */
  hub?: IHub;
  readonly cluster?: EksClusterRef;
  readonly server?: string;
  readonly access: 'access entry' | 'aws-auth' | 'token';
  readonly role?: RoleFacts;
  /** The role that the user asked for, which a hub that assumes no role cannot give. */
  readonly givenRole?: RoleFacts;
  readonly adoptedRole?: RoleFacts;
  /** Where Argo CD has rights. Absent for the whole cluster. */
  readonly namespaces?: readonly string[];
  state: Exclude<Membership, 'unregistered'>;
  isClusterGone?: boolean;
}

/** The settings of a cluster's secret. */
export interface ClusterSettings {
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
  /** Annotations whose values come through the spoke's record. */
  readonly annotationsFromSpoke?: readonly string[];
  readonly project?: string;
  readonly namespaces?: string[];
  readonly clusterResources?: boolean;
  readonly shard?: number;
  readonly paused?: boolean;
  readonly proxyUrl?: string;
  readonly tlsServerName?: string;
  readonly caData?: string;
  readonly insecure?: boolean;
}

/** A cluster that Argo CD is told of, by a secret or by a published record. */
export interface ClusterEntry extends Entry {
  /** Absent for a published record, of which another app makes the secret. */
  readonly destination?: Destination;
  readonly id: string;
  readonly name: string;
  readonly secretName?: string;
  readonly server?: string;
  readonly eks?: EksPlace;
  readonly isHub?: boolean;
  readonly login: 'role' | 'token' | 'exec' | 'other';
  /** Whether the secret names the cluster by its ARN. A registry's go by its own kind. */
  readonly isByArn?: boolean;
  readonly roleArn?: string;
  readonly exec?: { readonly command: string; readonly args?: string[] };
  readonly settings: ClusterSettings;
  /** A registry adds the GitOps Bridge's keys to the secret. */
  readonly getsBridgeKeys?: boolean;
  readonly spoke?: SpokeEntry;
  /** Present for a cluster that a Tanzu site creates. */
  readonly tanzu?: { readonly site: string; readonly version?: string };
  state: Membership;
}

/** A spoke that has left takes its secret with it. */
export const membershipOf = ({ spoke, state }: ClusterEntry): Membership =>
  spoke && spoke.state !== 'active' ? spoke.state : state;

export const hasSecret = (cluster: ClusterEntry) => ['active', 'manual'].includes(membershipOf(cluster));

/** Access for people or a pipeline. It counts after a hand-back too, which leaves it in the cluster. */
export interface PrincipalEntry extends Entry {
  readonly cluster: EksClusterRef;
  readonly arn?: string;
  readonly permissionSet?: string;
  readonly policy?: string;
  readonly policyArn?: string;
  readonly namespaces?: string[];
  readonly groups?: string[];
  /** The team that it belongs to. */
  readonly team?: string;
  /** A row that was given to `AwsAuth` itself, which has its own checks. */
  readonly isBareRow?: boolean;
}

/** A project, an Application or a set. */
export interface ObjectEntry extends PlacedEntry {
  readonly object: ArgoCdObject;
  /** What the user gave, with each cluster by its name. Absent for an object that the library made up. */
  readonly options?: Document;
  /** This is the project `default`, and it permits nothing. */
  readonly isLock?: boolean;
  /** It serves the library and deploys no workload, so nothing lists it among what a cluster gets. */
  readonly isInternal?: boolean;
  /** The fields of its spec that depend on the whole app. */
  readonly lateSpec?: (inventory: Inventory) => Document;
}

export interface TeamEntry extends PlacedEntry, TeamSelection {
  readonly name: string;
  readonly namespaces: readonly string[];
}

export interface RepositoryEntry extends PlacedEntry {
  readonly name: string;
  readonly settings: RepositorySettings;
  readonly credentials?: 'stored' | 'renewed';
  /** It stands for the root of another entry's credential template. */
  readonly isTemplateRoot?: boolean;
}

/** Any other secret in Argo CD's namespace. */
export interface SecretEntry extends PlacedEntry {
  readonly name: string;
}

export interface PodRoleEntry extends Entry {
  readonly cluster: EksClusterRef;
  readonly namespace: string;
  readonly serviceAccount: string;
  /** What a role of the library's own making does. */
  readonly purpose?: string;
}

export interface RoutesEntry extends Entry {
  readonly routes: readonly PlannedRoute[];
  state: Exclude<Membership, 'unregistered'>;
}

/** The role through which other accounts write their records. */
export interface RegistrarEntry extends Entry {
  readonly fleetName: string;
  readonly cluster: EksClusterRef;
  readonly roleArn: string;
  readonly accounts: readonly string[];
  readonly organization?: string;
}

/** The kinds of entry that belong to one Argo CD. */
export class EntriesOfHub {
  readonly writers: WriterEntry[] = [];
  readonly spokes: SpokeEntry[] = [];
  readonly clusters: ClusterEntry[] = [];
  readonly objects: ObjectEntry[] = [];
  readonly teams: TeamEntry[] = [];
  readonly repositories: RepositoryEntry[] = [];
  readonly secrets: SecretEntry[] = [];
}
