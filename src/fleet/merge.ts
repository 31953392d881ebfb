// How the data of one file goes over that of another.
import { isDocument } from '../base/documents';
import type { KeyPath } from '../base/problems';

const CLUSTERS = ['hub', 'spokeDefaults', 'spokes.*', 'accounts.*'];

/** Halves of two grants would make a third that nobody wrote, and a value has only one source. `*` is any name. */
const REPLACED_WHOLE = [
  ...CLUSTERS.flatMap((cluster) => ['principals', 'podRoles', 'annotations'].map((key) => `${cluster}.${key}.*`)),
  'teams.*.principals.*',
  'hub.secrets.*',
  'repositories.*.credentials',
].map((pattern) => pattern.split('.'));

export const startsWithPattern = (path: KeyPath, pattern: readonly string[]) =>
  pattern.length <= path.length && pattern.every((key, at) => key === '*' || key === path[at]);

const isReplacedWhole = (path: KeyPath) => REPLACED_WHOLE.some((pattern) => startsWithPattern(path, pattern));

/** Whether `later` is merged with `earlier` key by key. Otherwise it takes its place. */
export const mergesWith = (earlier: unknown, later: unknown, path: KeyPath) =>
  isDocument(earlier) && isDocument(later) && !isReplacedWhole(path);

/** Keys are sorted, so that it never shows in the output which file has them. */
export function mergeFleetData(earlier: unknown, later: unknown, path: KeyPath = []): unknown {
  if (!mergesWith(earlier, later, path)) return later === undefined ? earlier : later;
  const merged = new Map<string, unknown>(Object.entries(earlier as object));
  for (const [key, value] of Object.entries(later as object))
    merged.set(key, mergeFleetData(merged.get(key), value, [...path, key]));
  return Object.fromEntries([...merged].sort(([a], [b]) => (a < b ? -1 : 1)));
}
