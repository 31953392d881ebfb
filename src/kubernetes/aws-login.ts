import type { AwsProvider } from '../terraform/bindings';

/** The AWS identity that reaches a cluster. With neither `deployRole` nor `profile`, it is the AWS provider's. */
export interface AwsLogin {
  /** @default - no role is assumed */
  readonly deployRole?: string;
  /**
   * Sent when assuming `deployRole`.
   * @default - none
   */
  readonly externalId?: string;
  /** @default - the runner's own credentials */
  readonly profile?: string;
}

/** The login that was given, or else the provider's own, so that both reach the cluster as one identity. */
export function effectiveLogin({ deployRole, externalId, profile }: AwsLogin, provider?: AwsProvider): AwsLogin {
  if (deployRole !== undefined || profile !== undefined) return { deployRole, externalId, profile };
  const [role] = Array.isArray(provider?.assumeRole) ? provider.assumeRole : [];
  return { deployRole: role?.roleArn, externalId: externalId ?? role?.externalId, profile: provider?.profile };
}

export interface ExecCommand {
  readonly command: string;
  readonly args: string[];
}

// `aws eks get-token --role-arn` cannot send an external id. The values arrive as arguments, never as shell code.
const GET_TOKEN_WITH_EXTERNAL_ID = [
  'set -e',
  'cluster=$1 region=$2 role=$3 id=$4',
  'shift 4',
  'keys=$(aws sts assume-role --region "$region" --role-arn "$role" --external-id="$id" --role-session-name argocd-fleet' +
    ' --query "Credentials.[AccessKeyId,SecretAccessKey,SessionToken]" --output text "$@")',
  'set -f -- $keys',
  'export AWS_ACCESS_KEY_ID="$1" AWS_SECRET_ACCESS_KEY="$2" AWS_SESSION_TOKEN="$3"',
  'exec aws eks get-token --cluster-name "$cluster" --region "$region" --output json',
].join('; ');

/** The AWS CLI call that prints a token. It takes flags because CDKTF lower-cases a provider's variable names. */
export function getTokenCommand(cluster: string, region: string, login: AwsLogin): ExecCommand {
  const { deployRole, externalId, profile } = login;
  const profileFlag = profile === undefined ? [] : ['--profile', profile];
  if (deployRole !== undefined && externalId !== undefined) {
    const values = [cluster, region, deployRole, externalId, ...profileFlag];
    return { command: 'sh', args: ['-c', GET_TOKEN_WITH_EXTERNAL_ID, 'get-token', ...values] };
  }
  const roleFlag = deployRole === undefined ? [] : ['--role-arn', deployRole];
  const flags = ['--cluster-name', cluster, '--region', region, '--output', 'json', ...roleFlag, ...profileFlag];
  return { command: 'aws', args: ['eks', 'get-token', ...flags] };
}
