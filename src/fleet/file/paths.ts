import { isAbsolute, relative, resolve, sep } from 'node:path';
import { isLocalChart } from '../../argocd/chart/values';
import { isDocument } from '../../base/documents';

/** The keys that name a file or a folder. `*` is any name. */
const PATH_KEYS: readonly { key: string; isPath?: (value: string) => boolean }[] = [
  { key: 'backend.local.directory' },
  { key: 'accounts.*.backend.local.directory' },
  { key: 'hub.argocd.chart', isPath: isLocalChart },
  { key: 'hub.podRoles.*.policyFile' },
  { key: 'spokeDefaults.podRoles.*.policyFile' },
  { key: 'accounts.*.podRoles.*.policyFile' },
  { key: 'spokes.*.podRoles.*.policyFile' },
  { key: 'spokes.*.kubeconfig.path' },
  { key: 'tanzu.*.supervisor.kubeconfig.path' },
  { key: 'tanzu.*.git.directory' },
];

function update(data: unknown, [key = '', ...rest]: readonly string[], change: (value: string) => string): void {
  if (!isDocument(data)) return;
  for (const name of key === '*' ? Object.keys(data) : [key]) {
    const value = data[name];
    if (rest.length > 0) update(value, rest, change);
    else if (typeof value === 'string') data[name] = change(value);
  }
}

function fromWorkingDirectory(folder: string, path: string): string {
  if (/^(~([\\/]|$)|[\\/]|[A-Za-z]:[\\/]|$)/.test(path)) return path;
  const rebased = relative(process.cwd(), resolve(folder, path.replaceAll('\\', '/'))).replaceAll(sep, '/');
  return isAbsolute(rebased) || /^\.\.(\/|$)/.test(rebased) ? rebased : `./${rebased}`;
}

/**
 * Makes the paths that start at the file's folder start at the working directory, as they do in code. They stay
 * relative, so that the output can hold them.
 */
export function rebasePaths(data: unknown, folder: string): void {
  for (const { key, isPath } of PATH_KEYS) {
    update(data, key.split('.'), (value) => (isPath?.(value) === false ? value : fromWorkingDirectory(folder, value)));
  }
}
