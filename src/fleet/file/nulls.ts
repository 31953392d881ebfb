// A null is the same as no key, except where it reads as "none" and would grant more than that.
import { parseClusterArn } from '../../base/arn';
import { valueAt } from '../../base/documents';
import type { KeyPath } from '../../base/problems';
import { unlimitedByNull } from '../../base/rules';

/** Keys that allow everything when they are absent, and what they limit. */
const LIMITS = new Map([
  ['namespaces', 'namespace'],
  ['namespaceResourceWhitelist', 'resource'],
]);

/** The keys of spokeDefaults that grant something. */
const GRANTS = new Set(['principals', 'podRoles', 'clusterResources', 'network']);

const FIXES = new Map([
  ['clusterResources', 'write false'],
  ['podRoles', 'write false for each role to leave out'],
]);

/** What is wrong with leaving the key at `path` empty, if it is a limit. */
export function emptyLimitProblem(path: KeyPath): string | undefined {
  const limited = LIMITS.get(String(path.at(-1)));
  return limited && unlimitedByNull(limited);
}

/** Where the spoke or the account at `holder` gets its defaults. */
function defaultsOf(fleet: unknown, holder: KeyPath): KeyPath[] {
  if (holder[0] !== 'spokes') return holder[0] === 'accounts' ? [['spokeDefaults']] : [];
  const cluster = parseClusterArn(String(valueAt(fleet, ...holder, 'cluster')));
  const account =
    valueAt(fleet, ...holder, 'account') ??
    cluster?.account ??
    valueAt(fleet, 'spokeDefaults', 'account') ??
    valueAt(fleet, 'hub', 'account');
  const alias = Object.keys(valueAt(fleet, 'accounts') ?? {}).find(
    (each) => each === account || valueAt(fleet, 'accounts', each, 'id') === account,
  );
  return [...(alias === undefined ? [] : [['accounts', alias]]), ['spokeDefaults']];
}

/** What is wrong with a spoke's or an account's null at `path`, if a default would grant there all the same. */
export function inheritedGrantProblem(fleet: unknown, path: KeyPath): string | undefined {
  const keys = path.slice(2);
  // A principal or a role replaces the default one whole, so nothing is inherited inside it.
  const isReplacedWhole = (keys[0] === 'principals' || keys[0] === 'podRoles') && keys.length > 1;
  if (!GRANTS.has(String(keys[0])) || isReplacedWhole) return undefined;
  const source = defaultsOf(fleet, path.slice(0, 2)).find((each) => valueAt(fleet, ...each, ...keys));
  if (!source) return undefined;
  const fix = FIXES.get(String(keys[0])) ?? 'move that to the spokes that should have it';
  return `null does not take away what ${[...source, ...keys].join('.')} grants; ${fix}, or remove this key`;
}
