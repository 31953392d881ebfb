import type { SpokeSettings } from './schema/fleet';

/** What decides which keys a spoke can have. */
export interface SpokeKind {
  readonly access: NonNullable<SpokeSettings['access']>;
  readonly isEks: boolean;
}

export function kindOf(own: SpokeSettings, defaults: SpokeSettings = {}): SpokeKind {
  const access = own.access ?? defaults.access ?? 'access-entry';
  const byKubeconfig = access === 'token' && (own.server !== undefined || own.kubeconfig !== undefined);
  return { access, isEks: access !== 'exec' && !byKubeconfig };
}

const groups: { keys: (keyof SpokeSettings)[]; applies: (kind: SpokeKind) => boolean; needs: string }[] = [
  {
    keys: ['role', 'roleArn'],
    applies: ({ access }) => access === 'access-entry' || access === 'aws-auth',
    needs: 'access: access-entry or aws-auth',
  },
  { keys: ['cluster', 'principals', 'network'], applies: ({ isEks }) => isEks, needs: 'an EKS cluster' },
  {
    keys: ['removeAwsAuthRows'],
    applies: ({ access, isEks }) => isEks && access !== 'aws-auth',
    needs: 'an EKS cluster that has left access: aws-auth',
  },
  {
    keys: ['account', 'region', 'deployRole', 'externalId', 'profile', 'tags', 'clusterGone'],
    applies: ({ access }) => access !== 'exec',
    needs: 'a spoke with a stack, which access: exec does not have',
  },
  { keys: ['server', 'caData', 'insecure'], applies: ({ isEks }) => !isEks, needs: 'access: token or exec' },
  { keys: ['kubeconfig', 'tokenVersion'], applies: ({ access }) => access === 'token', needs: 'access: token' },
  { keys: ['exec'], applies: ({ access }) => access === 'exec', needs: 'access: exec' },
];

/** The keys that would have no effect on this kind of spoke, each with what it needs. */
export function inapplicableKeys(kind: SpokeKind): Map<keyof SpokeSettings, string> {
  return new Map(groups.flatMap(({ keys, applies, needs }) => (applies(kind) ? [] : keys.map((key) => [key, needs]))));
}
