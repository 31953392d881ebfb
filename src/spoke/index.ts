export type { TransitGatewaySide } from '../model/routes';
export { type AccessGrant, AccessPolicy, SpokeAccess } from './access';
export { AwsAuth, type AwsAuthProps } from './aws-auth';
export { ClusterPrincipal, type ClusterPrincipalProps } from './cluster-principal';
export { type AdoptedAccess, EksSpoke, type EksSpokeProps, SpokeRole } from './eks-spoke';
export { NetworkPath, type NetworkPathProps, type TransitGatewayOptions } from './network-path';
export type { ISpoke, ScopeOptions } from './spoke';
export { TokenSpoke, type TokenSpokeProps } from './token-spoke';
export { type AwsAuthMapping, type AwsAuthNodeRole, NodeRoleType } from './aws-auth-rows';
