import { show } from './problems';
import { looksLikeToken } from './tokens';

const PARTITION_BY_REGION_PREFIX = {
  'cn-': 'aws-cn',
  'us-gov-': 'aws-us-gov',
  'us-iso-': 'aws-iso',
  'us-isob-': 'aws-iso-b',
  'eu-isoe-': 'aws-iso-e',
  'us-isof-': 'aws-iso-f',
  'eusc-': 'aws-eusc',
};

export function partitionOf(region: string): string {
  return Object.entries(PARTITION_BY_REGION_PREFIX).find(([prefix]) => region.startsWith(prefix))?.[1] ?? 'aws';
}

/** The domain of each partition's endpoints, where it is not amazonaws.com. */
export const URL_SUFFIXES: Readonly<Record<string, string>> = {
  'aws-cn': 'amazonaws.com.cn',
  'aws-eusc': 'amazonaws.eu',
  'aws-iso': 'c2s.ic.gov',
  'aws-iso-b': 'sc2s.sgov.gov',
  'aws-iso-e': 'cloud.adc-e.uk',
  'aws-iso-f': 'csp.hci.ic.gov',
};

export const urlSuffixOf = (partition: string) => URL_SUFFIXES[partition] ?? 'amazonaws.com';

export const queueUrl = (home: { region: string; account: string; urlSuffix: string }, name: string) =>
  `https://sqs.${home.region}.${home.urlSuffix}/${home.account}/${name}`;

export interface Arn {
  readonly partition: string;
  readonly service: string;
  readonly region: string;
  readonly account: string;
  readonly resource: string;
}

export function parseArn(text: string): Arn | undefined {
  const match = /^arn:(aws[a-z-]*):([a-z0-9-]+):([a-z0-9-]*):([^:]*):(\S+)$/.exec(text);
  if (!match) return undefined;
  const [, partition = '', service = '', region = '', account = '', resource = ''] = match;
  return { partition, service, region, account, resource };
}

export function parseClusterArn(text: string): (Arn & { readonly name: string }) | undefined {
  const arn = parseArn(text);
  if (arn?.service !== 'eks' || !arn.resource.startsWith('cluster/')) return undefined;
  return { ...arn, name: arn.resource.slice('cluster/'.length) };
}

export interface AwsAccount {
  readonly partition: string;
  readonly account: string;
}

export function iamArn({ partition, account }: AwsAccount, resource: string): string {
  return `arn:${partition}:iam::${account}:${resource}`;
}

export function iamNameOf(arn: string): string {
  return arn.slice(arn.lastIndexOf('/') + 1);
}

/** aws-auth compares roles without their path. Users keep theirs. */
export function withoutRolePath(arn: string): string {
  return arn.replace(/:role\/.*\//, ':role/');
}

/** Equal for two ARNs of one principal: IAM names are unique in an account, whatever their case and path. */
export function principalKey(arn: string): string {
  return arn.replace(/:(role|user)\/.*\//, ':$1/').toLowerCase();
}

/** The name of an EKS cluster that is given by its name or by its ARN. */
export const eksNameOf = (cluster: string) => parseClusterArn(cluster)?.name ?? cluster;

/** Checks an ARN against the partition, and the account, in which it has to lie. What only Terraform knows passes. */
export function foreignArnProblem(
  arn: string | undefined,
  { partition, region, account }: { readonly partition: string; readonly region: string; readonly account?: string },
): string | undefined {
  const parsed = looksLikeToken(arn) ? undefined : parseArn(arn ?? '');
  if (!parsed || looksLikeToken(partition)) return undefined;
  if (parsed.partition !== partition)
    return `${show(arn)} is not in the partition of ${region}; start it with arn:${partition}:`;
  if (account === undefined || looksLikeToken(account) || [account, 'aws'].includes(parsed.account)) return undefined;
  return `${show(arn)} is not in account ${account}; use one of that account, or correct the account`;
}
