export { EcrLogin, type EcrLoginProps } from './gitops/ecr/ecr-login';
export { type EcrPullOptions, EcrPullRole, type EcrPullRoleProps, type IEcrPullRole } from './gitops/ecr/pull-role';
export type { EcrLoginPodOptions, TolerationOptions } from './gitops/ecr/renewal-job';
/** @hidden */
export type * as argo from './argocd/fields.generated';
export { AppProject, type AppProjectOptions, type AppProjectProps } from './gitops/app-project';
export { Application, type ApplicationOptions, type ApplicationProps } from './gitops/application';
export { ApplicationSet, type ApplicationSetOptions, type ApplicationSetProps } from './gitops/application-set';
export { GitOps, type GitOpsProps } from './gitops/git-ops';
export type { ArgoCdObjectOptions, GitOpsPlacement, WorkloadOptions, WorkloadPlacement } from './gitops/options';
export { Repository, type RepositoryOptions, type RepositoryProps, RepositoryType } from './gitops/repository';
export { RepositoryCredentials } from './gitops/repository-credentials';
export type { AwsLogin } from './cluster/aws-login';
export {
  ClusterLogin,
  type EksLoginOptions,
  type KubeconfigLoginOptions,
  KubernetesAuth,
} from './cluster/cluster-login';
export {
  type AwsPlacement,
  type EksClusterAttributes,
  type EksClusterLookupOptions,
  EksClusterRef,
} from './cluster/eks-cluster-ref';
export type { IamOptions } from './base/names';
export { FleetError } from './base/problems';
export { AccountGuard, type AccountGuardProps } from './handoff/account-guard';
export { HubRecord, type HubRecordProps } from './handoff/hub-record';
export { RemoteHub, type RemoteHubProps } from './handoff/remote-hub';
export type { HandoffOptions, IRecords } from './handoff/records';
export {
  type RecordsPlanLogin,
  Registrar,
  type RegistrarProps,
  type RegistrarProviderOptions,
} from './handoff/registrar';
export { type Publication, SpokeRecord, type SpokeRecordProps } from './handoff/spoke-record';
export { RoutesRecord, type RoutesRecordProps } from './handoff/routes-record';
export { SsmValue, type SsmValueProps } from './handoff/ssm-value';
export { ArgoCdHub, type ArgoCdHubProps, type EcrLoginOptions } from './hub/argocd-hub';
export {
  type EksSpokeOptions,
  FleetEksSpoke,
  type FleetSpokeOptions,
  FleetTokenSpoke,
  type IFleetSpoke,
  type SpokeNetworkOptions,
  type TokenSpokeOptions,
} from './hub/fleet-spoke';
export { HubBase, type IRepository } from './hub/hub-base';
export type { HubHandoffOptions, HubOptions } from './hub/hub-options';
export type { HubExecClusterOptions, HubStoredTokenClusterOptions, IExecCluster } from './hub/hub-secrets';
export type { PrimaryHubOptions, StandbyOptions } from './hub/standby';
export type { TeamOptions, TeamPrincipalOptions } from './hub/teams/options';
export { type ITeamHub, Team, type TeamProps } from './hub/teams/team';
export { OwnHub } from './hub/own-hub';
export { type Wave, Waves, type WavesProps } from './hub/waves';
export { type HubFromRecordOptions, RecordedHub } from './hub/recorded-hub';
export type { DeployedApplication, ExternalNames, HubKindOptions, IHub, IRegisteredCluster } from './inventory/hub';
export type { HelmInstallationOptions } from './hub/helm-installation';
export { HubIdentity, type IrsaOptions, type PodIdentityOptions } from './hub/identity';
export { ArgoCdInstallation, type ServiceAccountNames } from './hub/installation';
export type { IdentityCenterOptions } from './hub/managed/identity-center';
export { ManagedArgoCdHub, type ManagedArgoCdHubProps } from './hub/managed/managed-hub';
export type { IdentityCenterMember } from './aws/capability';
export { PodIdentityAgent } from './cluster/pod-identity-agent';
export { RoleRef } from './cluster/roles';
export type { EventQueueOptions } from './pod-roles/event-queue';
export { type NodeRoleOptions, NodeRoleState } from './pod-roles/node-role';
export { type PodRoleClusterOptions, PodRoleIdentity, type PodRoleOptions } from './pod-roles/pod-role';
export { PodRoles, type PodRolesProps } from './pod-roles/pod-roles';
export { type EksAuthOptions, ClusterAuth, type ExecOptions } from './registry/cluster-auth';
export {
  type AdoptedSecret,
  type ClusterRegistryProps,
  type DiscoverOptions,
  type ExecClusterOptions,
  type InClusterOptions,
  type ListedOptions,
  type ListedSpokeOptions,
  type StoredTokenClusterOptions,
} from './registry/registry-options';
export { ClusterRegistry } from './registry/cluster-registry';
export {
  ClusterSecret,
  type ClusterSecretOptions,
  type ClusterSecretProps,
  type ICapabilityHub,
  type SecretPlacement,
} from './registry/cluster-secret';
export type { ClusterOptions, ConnectionOptions } from './registry/secret-content';
export type { PlanLogin } from './terraform/aws-provider';
export { PlanOnly } from './terraform/plan-only';
export { ArgoCdSecret, type ArgoCdSecretOptions, type ArgoCdSecretProps } from './gitops/argocd-secret';
export { type CredentialOptions, SecretSource } from './secrets/secret-source';
export { SecretStorage } from './secrets/secret-storage';
export * from './spoke';
export * from './tanzu';
