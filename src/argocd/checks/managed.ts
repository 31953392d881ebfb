// What the Argo CD that EKS runs cannot do. It stores these fields like any other, and then fails or ignores them.
import { identityId } from '../../aws/capability';
import { listAt, valueAt } from '../../base/documents';
import { KUBE_NAMESPACES } from '../../base/names';
import { type Findings, type KeyPath, show } from '../../base/problems';
import { matching, type Rule } from '../../base/rules';
import { looksLikeToken } from '../../base/tokens';
import { allGenerators } from '../generators';
import { type ArgoCdObject, sourcesOf, workloadOf } from '../objects';

/** What is switched on in the capability's `argocd-cmd-params-cm`. */
export interface ManagedSwitches {
  readonly applicationNamespaces: readonly string[];
  readonly sourceHydrator: boolean;
}

export const MAX_APPLICATION_NAMESPACES = 50;
const SYSTEM_NAMESPACES = ['default', ...KUBE_NAMESPACES];

const namespacePattern = matching(
  /^[a-z0-9*]([a-z0-9*-]{0,61}[a-z0-9*])?$/,
  "a namespace or a pattern that EKS's Argo CD takes",
  'use lower-case letters, digits, "-" and "*"',
);

export const applicationNamespace: Rule = (name) =>
  SYSTEM_NAMESPACES.includes(name)
    ? `EKS's Argo CD serves no Application in the system namespace ${show(name)}; use another`
    : namespacePattern(name);

/** The settings of a cluster's secret that EKS has no use for, each with the reason. */
export const UNMANAGEABLE_SETTINGS = {
  shard: 'AWS scales its Argo CD by itself',
  proxyUrl: "AWS makes its own connection to each cluster's API server",
  tlsServerName: "AWS makes its own connection to each cluster's API server",
  insecure: "AWS makes its own connection to each cluster's API server",
  caData: "AWS makes its own connection to each cluster's API server",
} as const;

export const ONLY_ACCESS_ENTRIES = "EKS's Argo CD reaches only EKS clusters, and only by an access entry";
export const ONLY_THE_HUB_ROLE = "EKS's Argo CD reaches every cluster as the capability's role, and assumes no other";

/** Also for a denial, which would silently stop denying. */
export function serverProblem(server: unknown): string | undefined {
  if (typeof server !== 'string' || !/^!?https?:/.test(server)) return undefined;
  return `EKS's Argo CD knows each cluster by its ARN, so ${show(server)} matches none; give the cluster's name or ARN`;
}

/** EKS's Argo CD knows a person's groups only by their ids in Identity Center, so a name in a project's role matches nobody. */
export const isGroupName = (group: unknown): group is string =>
  typeof group === 'string' && !looksLikeToken(group) && identityId(group) !== undefined;

export function checkGroups({ spec }: ArgoCdObject, path: KeyPath, findings: Findings): void {
  listAt(spec, 'roles').forEach((role, index) => {
    for (const name of listAt(role, 'groups').filter(isGroupName)) {
      const cause = `EKS's Argo CD knows groups by id, and only the hub's own projects can look ${show(name)} up`;
      findings.error([...path, 'roles', index, 'groups'], `${cause}; give its id in Identity Center`);
    }
  });
}

function checkProject({ spec }: ArgoCdObject, { namespace, managed }: Instance, path: KeyPath, findings: Findings) {
  for (const key of ['destinations', 'syncWindows'] as const) {
    const servers = listAt(spec, key).flatMap((entry) => [valueAt(entry, 'server'), ...listAt(entry, 'clusters')]);
    for (const server of servers) findings.error([...path, key], serverProblem(server));
  }
  if (listAt(spec, 'destinationServiceAccounts').length > 0) {
    findings.error(
      [...path, 'destinationServiceAccounts'],
      "EKS's Argo CD cannot impersonate, so it would sync with its own full rights; remove this, and limit the spoke with namespaces",
    );
  }
  for (const key of ['signatureKeys', 'sourceIntegrity'].filter((each) => listAt(spec, each).length > 0)) {
    findings.warn([...path, key], 'AWS does not say that its Argo CD verifies signatures; try an unsigned commit');
  }
  const sources = listAt(spec, 'sourceNamespaces').map(String);
  if (sources.some(looksLikeToken)) return;
  const at = [...path, 'sourceNamespaces'];
  if (!sources.includes(namespace))
    findings.error(at, `EKS's Argo CD needs ${show(namespace)} here in every project; give the GitOps managed: true`);
  for (const name of sources.filter((each) => each !== namespace)) {
    findings.error(at, applicationNamespace(name));
    if (!managed.applicationNamespaces.includes(name))
      findings.warn(
        at,
        `Argo CD overlooks the Applications in ${show(name)} unless the hub's applicationNamespaces cover it`,
      );
  }
}

function checkWorkload(object: ArgoCdObject, { managed }: Instance, path: KeyPath, findings: Findings): void {
  const workload = workloadOf(object);
  findings.error([...path, 'cluster'], serverProblem(valueAt(workload, 'destination', 'server')));
  if (sourcesOf(workload).some((source) => valueAt(source, 'plugin'))) {
    findings.error(
      [...path, 'source'],
      "EKS's Argo CD runs no config management plugin; use Helm, Kustomize or plain manifests, or render them in CI",
    );
  }
  if (valueAt(workload, 'sourceHydrator') && !managed.sourceHydrator)
    findings.error([...path, 'sourceHydrator'], 'the hydrator is switched off; give the hub sourceHydrator: true');
  if (valueAt(object.spec, 'strategy', 'type') === 'RollingSync') {
    findings.error(
      [...path, 'strategy'],
      "EKS's Argo CD cannot switch RollingSync on, so it would sync every step at once; remove it, and make a set for each step",
    );
  }
  if (allGenerators(object.spec).some(({ generator }) => generator.plugin))
    findings.warn(
      [...path, 'generators'],
      "EKS's Argo CD runs outside your network; check that it can reach the plugin",
    );
}

interface Instance {
  readonly namespace: string;
  readonly managed: ManagedSwitches;
}

/** Reports below `path`, which leads to the object. */
export function checkOnManaged(object: ArgoCdObject, instance: Instance, path: KeyPath, findings: Findings): void {
  if (object.kind === 'AppProject') checkProject(object, instance, path, findings);
  else checkWorkload(object, instance, path, findings);
}

/** EKS's Argo CD lets an Application into a project only from a namespace that the project lists, even from its own. */
export function withSourceNamespace(object: ArgoCdObject, namespace: string): ArgoCdObject {
  if (object.kind !== 'AppProject') return object;
  const sourceNamespaces = [namespace, ...listAt(object.spec, 'sourceNamespaces').filter((name) => name !== namespace)];
  return { ...object, spec: { ...object.spec, sourceNamespaces } };
}
