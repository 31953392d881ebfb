export { AppProject, type AppProjectProps } from './gitops/app-project';
export { Application, type ApplicationProps } from './gitops/application';
export { ApplicationSet, type ApplicationSetProps } from './gitops/application-set';
export { GitOps, type GitOpsProps } from './gitops/git-ops';
export type { ArgoCdObjectProps, WorkloadProps } from './gitops/options';
export { Repository, RepositoryCredentials, type RepositoryProps, RepositoryType } from './gitops/repository';
export type { AwsLogin } from './kubernetes/aws-login';
export {
  ClusterLogin,
  type EksLoginOptions,
  type KubeconfigLoginOptions,
  KubernetesAuth,
} from './kubernetes/cluster-login';
export { type EksClusterLookupOptions, EksClusterRef } from './kubernetes/eks-cluster-ref';
export type { IamOptions } from './model/names';
