// Reads the data of a cluster secret as Argo CD does, for the registry's script and for the CLI.
// In this form of import, the scripts' bundles leave out the parts of zod that are not used.
import * as z from 'zod';
import { isDocument } from '../base/documents';
import { formatPath, type KeyPath } from '../base/problems';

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

export interface ClusterData {
  readonly name: string;
  readonly server: string;
  readonly namespaces: readonly string[];
  readonly clusterResources: boolean;
  readonly config: ClusterConfig;
  /** Why Argo CD cannot decode `config`. It never quotes the text. */
  readonly configError?: string;
  /** Keys that Argo CD drops without a word. */
  readonly ignoredKeys: readonly string[];
}

function parseConfig(json: string): Pick<ClusterData, 'config' | 'configError' | 'ignoredKeys'> {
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

/** `data` is the secret's, decoded from base64. */
export function readClusterData(data: Readonly<Record<string, string>>): ClusterData {
  const { name = '', server = '', namespaces = '', clusterResources, config = '' } = data;
  return {
    name,
    server: server.replace(/\/+$/, ''),
    namespaces: namespaces
      .split(',')
      .map((namespace) => namespace.trim())
      .filter(Boolean),
    clusterResources: clusterResources === 'true',
    ...parseConfig(config),
  };
}
