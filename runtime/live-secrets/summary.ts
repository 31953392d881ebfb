import { createHash } from 'node:crypto';
import { mapValues, valueAt } from '../../src/model/documents';
import { OWNER_ANNOTATION, serverKey } from '../../src/model/names';

export interface Secret {
  readonly metadata: { name: string; labels?: Record<string, string>; annotations?: Record<string, string> };
  readonly data?: Record<string, string>;
}

/** What the registry may know of a live cluster secret. It goes into Terraform's state, so it holds no credential. */
export interface LiveSecret {
  readonly secretName: string;
  readonly owner: string;
  readonly name: string;
  readonly server: string;
  /** What else adoption must not change unnoticed, in one spelling. */
  readonly settings: Record<string, string>;
  readonly labels: Record<string, string>;
  /** SHA-256 of each value. */
  readonly annotations: Record<string, string>;
  /** What its `adopt` line needs after the secret's name. */
  readonly adoptKeys: string;
}

/** Keys that Kubernetes and Argo CD look after, and that the provider leaves alone. One holds a copy of the secret. */
const NOT_OURS_TO_KEEP =
  /^(?!app\.kubernetes\.io\/|service\.beta\.kubernetes\.io\/)[^/]*kubernetes\.io(\/|$)|^argocd\.argoproj\.io\/(kubernetes-version|refresh)/;

const managedKeys = (map: Record<string, string> = {}) =>
  Object.fromEntries(Object.entries(map).filter(([key]) => !NOT_OURS_TO_KEEP.test(key) && key !== OWNER_ANNOTATION));

function parsed(config: string): unknown {
  try {
    return JSON.parse(config);
  } catch {
    return undefined;
  }
}

function adoptKeysOf(aws: unknown): string {
  if (!aws) return '';
  const role = valueAt(aws, 'roleARN');
  return `${typeof role === 'string' && role ? `, roleArn: ${JSON.stringify(role)}` : ''}, accessEntry: true`;
}

const withoutPassword = (url: unknown) => String(url ?? '').replace(/\/\/[^/]*@/, '//');

export function summarize({ metadata, data = {} }: Secret): LiveSecret {
  const field = (key: string) => Buffer.from(data[key] ?? '', 'base64').toString();
  const config = parsed(field('config'));
  const server = withoutPassword(field('server'));
  const namespaces = field('namespaces')
    .split(/[,\s]+/)
    .filter(Boolean)
    .sort()
    .join(',');
  return {
    secretName: metadata.name,
    owner: metadata.annotations?.[OWNER_ANNOTATION] ?? '',
    name: field('name'),
    server,
    settings: {
      server: serverKey(server),
      project: field('project'),
      namespaces,
      clusterResources: namespaces && field('clusterResources') === 'true' ? 'true' : '',
      shard: field('shard'),
      tlsServerName: String(valueAt(config, 'tlsClientConfig', 'serverName') ?? ''),
      proxyUrl: withoutPassword(valueAt(config, 'proxyUrl')),
    },
    labels: managedKeys(metadata.labels),
    annotations: mapValues(managedKeys(metadata.annotations), (value) =>
      createHash('sha256').update(value).digest('hex'),
    ),
    adoptKeys: adoptKeysOf(valueAt(config, 'awsAuthConfig')),
  };
}
