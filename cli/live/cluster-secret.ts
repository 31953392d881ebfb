// Reads a cluster secret as Argo CD does.
import { posix } from 'node:path';
import { z } from 'zod';
import { isDocument } from '../../src/model/documents';
import { IN_CLUSTER_SERVER, SECRET_TYPE_LABEL } from '../../src/model/names';
import { formatPath, type KeyPath } from '../../src/model/problems';
import { flagValue } from './kubeconfig';
import type { Secret } from './kubernetes-facts';

/** A Go struct: field names match in any case, and null is the same as absent. */
function struct<Shape extends z.ZodRawShape>(strict: boolean, shape: Shape) {
  const names = new Map(Object.keys(shape).map((name) => [name.toLowerCase(), name]));
  const respell = (value: unknown) => {
    if (!isDocument(value)) return value ?? undefined;
    const fields = Object.entries(value).filter(([, field]) => field !== null);
    return Object.fromEntries(fields.map(([key, field]) => [names.get(key.toLowerCase()) ?? key, field]));
  };
  const fields = z.object(shape).partial();
  return z.preprocess(respell, (strict ? fields.strict() : fields).optional());
}

const [text, flag] = [z.string(), z.boolean()];
const configSchema = (strict: boolean) =>
  struct(strict, {
    username: text,
    password: text,
    bearerToken: text,
    proxyUrl: text,
    disableCompression: flag,
    tlsClientConfig: struct(strict, { insecure: flag, serverName: text, caData: text, certData: text, keyData: text }),
    awsAuthConfig: struct(strict, { clusterName: text, roleARN: text, profile: text }),
    execProviderConfig: struct(strict, {
      command: text,
      args: z.array(text),
      env: z.record(text, text),
      apiVersion: text,
      installHint: text,
      provideClusterInfo: flag,
      config: z.unknown(),
    }),
  });
const [strictSchema, lenientSchema] = [configSchema(true), configSchema(false)];
export type ClusterConfig = NonNullable<z.output<typeof lenientSchema>>;

export interface AwsLogin {
  readonly kind: 'aws';
  readonly clusterName: string;
  readonly roleArn?: string;
  /** Set when the login starts from something other than the pod's own role. */
  readonly ownCredentials?: string;
}
export type SecretLogin =
  AwsLogin | { readonly kind: 'in-cluster' | 'exec' | 'token' | 'certificate' | 'basic' | 'none' };

export interface ClusterSecret {
  readonly source: Secret;
  readonly labelled: boolean;
  readonly name: string;
  readonly server: string;
  readonly namespaces: readonly string[];
  readonly clusterResources: boolean;
  readonly config: ClusterConfig;
  /** Why Argo CD cannot decode `config`. It never quotes the text. */
  readonly configError?: string;
  /** Keys that Argo CD drops without a word. */
  readonly ignoredKeys: readonly string[];
  readonly login: SecretLogin;
}

function parseConfig(json: string): Pick<ClusterSecret, 'config' | 'configError' | 'ignoredKeys'> {
  const invalid = (configError: string) => ({ config: {}, configError, ignoredKeys: [] });
  let value: unknown;
  try {
    value = json === '' ? {} : JSON.parse(json);
  } catch (error) {
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    const line = position && json.slice(0, Number(position)).split('\n').length;
    return invalid(`config is not valid JSON${line ? ` (line ${line})` : ''}`);
  }
  const issues = strictSchema.safeParse(value).error?.issues ?? [];
  const mistyped = issues.find((issue) => issue.code === 'invalid_type');
  if (mistyped) {
    return invalid(`${formatPath(['config', ...(mistyped.path as KeyPath)])} is not of the type ${mistyped.expected}`);
  }
  const unknown = issues.filter((issue) => issue.code === 'unrecognized_keys');
  return { config: lenientSchema.parse(value) ?? {}, ignoredKeys: unknown.flatMap((issue) => issue.keys) };
}

const OWN_CREDENTIALS = /^AWS_(ACCESS_KEY_ID|PROFILE|CONFIG_FILE|SHARED_CREDENTIALS_FILE|ROLE_ARN)$/;

/** Recognises the commands that only make an EKS token. Their arguments are read; they are never run. */
function execLogin({
  command = '',
  args = [],
  env = {},
}: NonNullable<ClusterConfig['execProviderConfig']>): SecretLogin {
  const subcommand = { 'argocd-k8s-auth': 'aws', aws: 'get-token', 'aws-iam-authenticator': 'token' }[
    posix.basename(command)
  ];
  const clusterName = flagValue(args, '--cluster-name', '--cluster-id', '-i');
  if (!subcommand || !args.includes(subcommand) || !clusterName) return { kind: 'exec' };
  const option = ['--profile', '--external-id', '-e'].find((name) => flagValue(args, name) !== undefined);
  return {
    kind: 'aws',
    clusterName,
    roleArn: flagValue(args, '--role-arn', '--role', '-r') || undefined,
    ownCredentials: option ?? Object.keys(env).find((name) => OWN_CREDENTIALS.test(name)),
  };
}

function loginOf(server: string, config: ClusterConfig): SecretLogin {
  if (server === IN_CLUSTER_SERVER) return { kind: 'in-cluster' };
  if (config.awsAuthConfig) {
    const { clusterName = '', roleARN, profile } = config.awsAuthConfig;
    const ownCredentials = profile ? 'awsAuthConfig.profile' : undefined;
    return { kind: 'aws', clusterName, roleArn: roleARN || undefined, ownCredentials };
  }
  if (config.execProviderConfig) return execLogin(config.execProviderConfig);
  if (config.bearerToken) return { kind: 'token' };
  if (config.tlsClientConfig?.certData) return { kind: 'certificate' };
  return { kind: config.username ? 'basic' : 'none' };
}

export function parseClusterSecret(source: Secret): ClusterSecret {
  const { name = '', server: address = '', namespaces = '', clusterResources, config = '' } = source.data;
  const server = address.replace(/\/+$/, '');
  const parsed = parseConfig(config);
  return {
    source,
    labelled: source.labels[SECRET_TYPE_LABEL] === 'cluster',
    name,
    server,
    namespaces: namespaces
      .split(',')
      .map((namespace) => namespace.trim())
      .filter(Boolean),
    clusterResources: clusterResources === 'true',
    ...parsed,
    login: loginOf(server, parsed.config),
  };
}

/** Those that Argo CD sees, and those that lack only the label. */
export function clusterSecretsAmong(secrets: readonly Secret[]): ClusterSecret[] {
  const isCluster = ({ labels, data }: Secret) =>
    labels[SECRET_TYPE_LABEL] === 'cluster' ||
    (/^https?:/.test(data.server ?? '') && ('config' in data || 'name' in data) && !('url' in data));
  return secrets.filter(isCluster).map(parseClusterSecret);
}

/** An address without the user, password and query that it may hold. */
export function publicAddress(url: string): string {
  return url.replace(/^([^/]*\/\/)?.*@/s, '$1').replace(/[?#].*/s, '');
}

export function displayName({ name, server, source }: ClusterSecret): string {
  return name || publicAddress(server) || source.name;
}
