// The only file that imports provider bindings. The imports are deep because the providers' index modules load
// thousands of classes, which costs seconds and most of a gigabyte. The build makes each import wait for its first use.
export { CloudwatchEventRule } from '@cdktf/provider-aws/lib/cloudwatch-event-rule';
export { CloudwatchEventTarget } from '@cdktf/provider-aws/lib/cloudwatch-event-target';
export { DataAwsCallerIdentity } from '@cdktf/provider-aws/lib/data-aws-caller-identity';
export { DataAwsEksAddon } from '@cdktf/provider-aws/lib/data-aws-eks-addon';
export { DataAwsEksCluster } from '@cdktf/provider-aws/lib/data-aws-eks-cluster';
export { DataAwsEksClusterAuth } from '@cdktf/provider-aws/lib/data-aws-eks-cluster-auth';
export { DataAwsEksClusters } from '@cdktf/provider-aws/lib/data-aws-eks-clusters';
export { DataAwsEksNodeGroups } from '@cdktf/provider-aws/lib/data-aws-eks-node-groups';
export { DataAwsIamOpenidConnectProvider } from '@cdktf/provider-aws/lib/data-aws-iam-openid-connect-provider';
export { DataAwsIamPolicy } from '@cdktf/provider-aws/lib/data-aws-iam-policy';
export { DataAwsIamRole } from '@cdktf/provider-aws/lib/data-aws-iam-role';
export { DataAwsIamRoles } from '@cdktf/provider-aws/lib/data-aws-iam-roles';
export { DataAwsIdentitystoreGroup } from '@cdktf/provider-aws/lib/data-aws-identitystore-group';
export { DataAwsIdentitystoreUser } from '@cdktf/provider-aws/lib/data-aws-identitystore-user';
export { DataAwsSecretsmanagerSecret } from '@cdktf/provider-aws/lib/data-aws-secretsmanager-secret';
export { DataAwsSecretsmanagerSecretVersion } from '@cdktf/provider-aws/lib/data-aws-secretsmanager-secret-version';
export { DataAwsSecretsmanagerSecretVersions } from '@cdktf/provider-aws/lib/data-aws-secretsmanager-secret-versions';
export { DataAwsSsmParameter } from '@cdktf/provider-aws/lib/data-aws-ssm-parameter';
export { DataAwsSsmParametersByPath } from '@cdktf/provider-aws/lib/data-aws-ssm-parameters-by-path';
export { DataAwsSsoadminInstances } from '@cdktf/provider-aws/lib/data-aws-ssoadmin-instances';
export { Ec2TransitGatewayRoute } from '@cdktf/provider-aws/lib/ec2-transit-gateway-route';
export { EksAccessEntry } from '@cdktf/provider-aws/lib/eks-access-entry';
export { EksAccessPolicyAssociation } from '@cdktf/provider-aws/lib/eks-access-policy-association';
export { EksAddon } from '@cdktf/provider-aws/lib/eks-addon';
export { EksCapability } from '@cdktf/provider-aws/lib/eks-capability';
export type { EksCluster } from '@cdktf/provider-aws/lib/eks-cluster';
export { EksPodIdentityAssociation } from '@cdktf/provider-aws/lib/eks-pod-identity-association';
export { IamOpenidConnectProvider } from '@cdktf/provider-aws/lib/iam-openid-connect-provider';
export { IamRole } from '@cdktf/provider-aws/lib/iam-role';
export { IamRolePolicy } from '@cdktf/provider-aws/lib/iam-role-policy';
export { IamRolePolicyAttachment } from '@cdktf/provider-aws/lib/iam-role-policy-attachment';
export { KmsKey } from '@cdktf/provider-aws/lib/kms-key';
export {
  AwsProvider,
  type AwsProviderConfig,
  awsProviderAssumeRoleToTerraform,
} from '@cdktf/provider-aws/lib/provider';
export { Route } from '@cdktf/provider-aws/lib/route';
export { SqsQueue } from '@cdktf/provider-aws/lib/sqs-queue';
export { SsmParameter } from '@cdktf/provider-aws/lib/ssm-parameter';
export { VpcSecurityGroupIngressRule } from '@cdktf/provider-aws/lib/vpc-security-group-ingress-rule';

export { HelmProvider } from '@cdktf/provider-helm/lib/provider';
export { Release } from '@cdktf/provider-helm/lib/release';

export { Annotations as KubernetesAnnotations } from '@cdktf/provider-kubernetes/lib/annotations';
export { ClusterRoleBindingV1 } from '@cdktf/provider-kubernetes/lib/cluster-role-binding-v1';
export { ClusterRoleV1 } from '@cdktf/provider-kubernetes/lib/cluster-role-v1';
export { ConfigMapV1 } from '@cdktf/provider-kubernetes/lib/config-map-v1';
export { CronJobV1 } from '@cdktf/provider-kubernetes/lib/cron-job-v1';
export { DataKubernetesResources } from '@cdktf/provider-kubernetes/lib/data-kubernetes-resources';
export { DataKubernetesSecretV1 } from '@cdktf/provider-kubernetes/lib/data-kubernetes-secret-v1';
export { DataKubernetesServiceAccountV1 } from '@cdktf/provider-kubernetes/lib/data-kubernetes-service-account-v1';
export { JobV1, type JobV1Spec } from '@cdktf/provider-kubernetes/lib/job-v1';
export { KubernetesProvider } from '@cdktf/provider-kubernetes/lib/provider';
export { RoleBindingV1 } from '@cdktf/provider-kubernetes/lib/role-binding-v1';
export { RoleV1 } from '@cdktf/provider-kubernetes/lib/role-v1';
export { SecretV1 } from '@cdktf/provider-kubernetes/lib/secret-v1';
export { ServiceAccountV1 } from '@cdktf/provider-kubernetes/lib/service-account-v1';
