// Argo CD's own answer to "may this project deploy that, there?", for use at synth.
import { type Document, valueAt } from './documents';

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

function normalizeRepository(url: string): string {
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

/** The server is unknown at synth, so a destination that goes by server counts as matching. */
export function permitsDestination(destinations: readonly Document[], cluster: string, namespace: string): boolean {
  let permitted = false;
  for (const destination of destinations) {
    const field = (key: string) => String(valueAt(destination, key) ?? '');
    const nameMatches = matches(field('name'), cluster);
    const namespaceMatches = matches(field('namespace'), namespace);
    if ((nameMatches || field('server') !== '') && namespaceMatches) permitted = true;
    else if (!nameMatches && denies(field('name'))) return false;
    else if (!namespaceMatches && denies(field('namespace')) && field('server') === '*') return false;
  }
  return permitted;
}
