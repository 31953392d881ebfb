// Argo CD's own answer to "may this project deploy that, there?", for use at synth.
import { type Document, valueAt } from './documents';
import { IN_CLUSTER_SERVER } from './names';

function globToRegExp(glob: string, stopsAtSlash: boolean): RegExp {
  const any = stopsAtSlash ? '[^/]' : '.';
  const source = glob.replace(/\*\*|\[!?[^\]]+\]|\{[^{}]*\}|[^\w]/g, (piece) => {
    if (piece === '**') return '.*';
    if (piece === '*') return `${any}*`;
    if (piece === '?') return any;
    if (piece.length === 1) return `\\${piece}`;
    if (piece.startsWith('[')) return piece.replace(/\\/g, '\\\\').replace('[!', '[^');
    const choices = piece.slice(1, -1).split(',');
    return `(${choices.map((choice) => globToRegExp(choice, stopsAtSlash).source.slice(1, -1)).join('|')})`;
  });
  return new RegExp(`^${source}$`);
}

export const isPattern = (text: string) => /^!|[*?[{]/.test(text);
const denies = (pattern: string) => pattern.startsWith('!');

function matches(pattern: string, value: string, stopsAtSlash = false): boolean {
  if (denies(pattern)) return !globToRegExp(pattern.slice(1), stopsAtSlash).test(value);
  return pattern === '*' || globToRegExp(pattern, stopsAtSlash).test(value);
}

export function normalizeRepository(url: string): string {
  const lower = url.trim().toLowerCase();
  const address = /^!?[^/@]+@[^/]+:/.test(lower) && !lower.includes('://') ? lower.replace(':', '/') : lower;
  return address.replace(/\.git$/, '').replace('ssh://', '');
}

export function permitsSource(sourceRepos: readonly string[], url: string): boolean {
  const verdicts = sourceRepos.map((pattern) => ({
    pattern,
    matched: matches(normalizeRepository(pattern), normalizeRepository(url), true),
  }));
  return (
    verdicts.some(({ matched }) => matched) && !verdicts.some(({ pattern, matched }) => denies(pattern) && !matched)
  );
}

/** Whether a destination's `server` covers a cluster; `undefined` where only Terraform knows the cluster's address. */
function coversServer(pattern: string, cluster: Destination): boolean | undefined {
  if (cluster.server !== undefined) return matches(pattern, cluster.server);
  if (pattern === '*' || pattern === `!${IN_CLUSTER_SERVER}`) return true;
  return pattern === '' || pattern === IN_CLUSTER_SERVER ? false : undefined;
}

interface Destination {
  readonly name: string;
  readonly server?: string;
}

/** An address that is unknown at synth gets the benefit of the doubt. */
export function permitsDestination(
  destinations: readonly Document[],
  cluster: Destination,
  namespace: string,
): boolean {
  let permitted = false;
  for (const destination of destinations) {
    const field = (key: string) => String(valueAt(destination, key) ?? '');
    const nameMatches = matches(field('name'), cluster.name);
    const serverMatches = coversServer(field('server'), cluster);
    const namespaceMatches = matches(field('namespace'), namespace);
    if ((nameMatches || serverMatches !== false) && namespaceMatches) permitted = true;
    else if (!nameMatches && denies(field('name'))) return false;
    else if (serverMatches === false && denies(field('server')) && namespaceMatches) return false;
    else if (!namespaceMatches && denies(field('namespace')) && serverMatches) return false;
  }
  return permitted;
}
