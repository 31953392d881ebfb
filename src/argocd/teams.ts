// What a team is to Argo CD: the clusters that it selects, the names that it may have, and its project's roles.
import { unique, valueAt } from '../base/documents';
import { KUBE_NAMESPACES } from '../base/names';
import { show } from '../base/problems';
import { metadataKey, type Rule } from '../base/rules';
import { BRIDGE_LABELS, isSystemKey } from './cluster-metadata';
import { isPattern, matches } from './project-rules';
import type { ClusterSelector } from './selectors';

export interface TeamSelection {
  readonly clusters: readonly string[];
  readonly clusterSelector?: ClusterSelector;
}

export interface SelectableCluster {
  readonly name: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly isHub?: boolean;
}

/** As with a project, the hub counts only by name, since whoever deploys there is close to Argo CD itself. */
export function teamSelects({ clusters, clusterSelector }: TeamSelection, cluster: SelectableCluster): boolean {
  if (clusters.includes(cluster.name)) return true;
  if (!clusterSelector || cluster.isHub) return false;
  return Object.entries(clusterSelector).every(([key, wanted]) =>
    [wanted].flat().some((value) => value === valueAt(cluster.labels, key)),
  );
}

/** The people's access is in a spoke's stack, which cannot see the labels that the cluster's secret gets later. */
export const teamSelectorKey: Rule = (key) =>
  (Object.hasOwn(BRIDGE_LABELS, key) && key !== 'environment') || isSystemKey(key)
    ? `the registry adds the label ${show(key)} later; select by the spokes' own labels, or list the clusters`
    : metadataKey(key);

export const teamCluster: Rule = (name) =>
  isPattern(name)
    ? `${show(name)} is a pattern, which could also match the hub or a discovered cluster; use clusterSelector`
    : undefined;

/** Whether one namespace could match both. Each is a name, or a pattern in which `*` stands for any text. */
export function namespacesOverlap(a: string, b: string): boolean {
  if (!a.includes('*')) return matches(b, a);
  if (!b.includes('*')) return matches(a, b);
  // The stars can take up whatever lies between the start and the end, so only those two must agree.
  const [[startA = '', ...restA], [startB = '', ...restB]] = [a.split('*'), b.split('*')];
  const [endA = '', endB = ''] = [restA.at(-1), restB.at(-1)];
  return (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA));
}

/** The namespaces that have a name of their own, and so can be created or get a role binding. */
export const withoutPatterns = (namespaces: readonly string[]) => namespaces.filter((each) => !each.includes('*'));

export const outsideSystem: Rule = (namespace) => {
  const reached = KUBE_NAMESPACES.find((each) => namespacesOverlap(each, namespace));
  return reached && `this would give the team ${reached}, and so a hold on the whole cluster; name its own namespaces`;
};

export const groupName: Rule = (name) => {
  if (name === '' || name !== name.trim()) return `${show(name)} is empty or has spaces around it; remove them`;
  if (/["\p{Cc}]/u.test(name))
    return `Argo CD takes no double quote or control character in a group's name; write it as your sign-on gives it`;
  return /^(role|proj):/.test(name)
    ? `Argo CD would take ${show(name)} for a role, and let in all who have it; give a group of your sign-on`
    : undefined;
};

/** Argo CD writes a group into a line of CSV as it is. */
const asCsvField = (group: string) => (group.includes(',') ? `"${group}"` : group);

const READ = ['applications, get', 'applicationsets, get', 'logs, get'];

/**
 * An admin lacks `override`, which would sync manifests from outside the team's repositories. Nor can it write a set,
 * whose generators can read the hub's secrets.
 */
const RIGHTS = {
  admin: [
    ...READ,
    ...['create', 'update', 'delete', 'sync', 'action/*', 'delete/*'].map((action) => `applications, ${action}`),
  ],
  viewer: READ,
};

export const teamRole = (team: string, name: keyof typeof RIGHTS, groups: string[]) => ({
  name,
  groups: unique(groups).map(asCsvField),
  policies: RIGHTS[name].map((right) => `p, proj:${team}:${name}, ${right}, ${team}/*, allow`),
});
