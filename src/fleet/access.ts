// Which keys go with each way into a spoke. A spoke's own key that does not apply is refused, and such a default is skipped.
import type { SpokeSettings } from './schema/fleet';

export type Access = NonNullable<SpokeSettings['access']>;
type Key = keyof SpokeSettings;

export const DEFAULT_ACCESS: Access = 'access-entry';

/** The keys that only some ways take. */
const KEYS: Record<Access, Key[]> = {
  'access-entry': ['role', 'roleArn', 'removeAwsAuthRows'],
  'aws-auth': ['role', 'roleArn'],
  token: ['server', 'caData', 'insecure', 'kubeconfig', 'tokenVersion', 'removeAwsAuthRows'],
  'stored-token': ['server', 'caData', 'insecure', 'tokenParameter'],
  exec: ['server', 'caData', 'insecure', 'exec'],
};
const EKS_KEYS: Key[] = ['cluster', 'principals', 'network', 'podRoles', 'podIdentityAgent'];
const NON_EKS_KEYS: Key[] = ['server', 'caData', 'insecure'];
const STACK_KEYS: Key[] = [
  'account',
  'region',
  'deployRole',
  'planRole',
  'externalId',
  'profile',
  'tags',
  'clusterGone',
  'ownStack',
];

/** The ways that the command line offers for an EKS cluster, each with its wording. */
export const EKS_ACCESS_CHOICES: Record<string, string> = {
  'access-entry': 'An access entry',
  'aws-auth': 'A row in aws-auth',
  token: "A service account's token",
};

/** A spoke whose login is the user's own is only a secret in the registry. */
export const hasStack = ({ access }: { readonly access?: Access }) => access !== 'exec' && access !== 'stored-token';

export function isOnEks(access: Access, { server, kubeconfig }: SpokeSettings): boolean {
  return access === 'token' ? server === undefined && kubeconfig === undefined : hasStack({ access });
}

/** For each of those keys, the ways that take it. */
const TAKERS = new Map(
  Object.values(KEYS)
    .flat()
    .map((key) => {
      const takers = Object.entries(KEYS).filter(([, keys]) => keys.includes(key));
      return [key, `access: ${takers.map(([access]) => access).join(' or ')}`];
    }),
);

/** The keys that would have no effect on this spoke, each with what it needs. */
export function inapplicableKeys(access: Access, settings: SpokeSettings): Map<Key, string> {
  const isEks = isOnEks(access, settings);
  const needs = new Map<Key, string>();
  for (const [key, takers] of TAKERS)
    if (!KEYS[access].includes(key) || (isEks && NON_EKS_KEYS.includes(key))) needs.set(key, takers);
  if (!isEks) for (const key of EKS_KEYS) needs.set(key, 'an EKS cluster');
  if (!isEks || needs.has('removeAwsAuthRows'))
    needs.set('removeAwsAuthRows', 'an EKS cluster that has left access: aws-auth');
  if (!hasStack({ access }))
    for (const key of STACK_KEYS) needs.set(key, `a spoke with a stack, which access: ${access} does not have`);
  return needs;
}
