// The Argo CD that EKS runs, and what it cannot do.
import {
  checkGroups,
  checkOnManaged,
  type ManagedSwitches,
  MAX_APPLICATION_NAMESPACES,
  ONLY_ACCESS_ENTRIES,
  ONLY_THE_HUB_ROLE,
  serverProblem,
  UNMANAGEABLE_SETTINGS,
  withSourceNamespace,
} from '../argocd/checks/managed';
import { normalizeRepository } from '../argocd/project-rules';
import { withoutPatterns } from '../argocd/teams';
import { CLUSTER_READ_WARNING, limitWarning, type RoleMembers } from '../aws/capability';
import { type EcrSource, parseEcrAddress } from '../aws/ecr';
import { isAtAws } from '../aws/role-repositories';
import { valueAt } from '../base/documents';
import { Findings, show } from '../base/problems';
import { isInTree } from '../terraform/tree';
import { sourceUrlsOf } from './checks/repositories';
import { at, type ClusterEntry, type HubEntry, type HubKind, membershipOf, type SpokeEntry } from './entries';
import type { Inventory } from './inventory';

/** What the hub's construct has set up. The lists grow as objects and repositories are added. */
export interface CapabilityFacts extends ManagedSwitches, RoleMembers {
  readonly isPrivate: boolean;
  /** Where Argo CD may write in the hub's own cluster. Absent if it may not. */
  readonly inCluster?: { readonly namespaces?: readonly string[] };
  readonly readableRepositories: readonly EcrSource[];
}

function checkSpoke(spoke: SpokeEntry, findings: Findings): void {
  const { access, state, givenRole, adoptedRole, cluster, namespaces } = spoke;
  if (access !== 'access entry') {
    if (state === 'manual')
      findings.warn(at(spoke, 'state'), `${ONLY_ACCESS_ENTRIES}, so it cannot use this spoke's secret`);
    else findings.error(at(spoke, 'access'), `${ONLY_ACCESS_ENTRIES}; use access: access-entry, or retire the spoke`);
    return;
  }
  if (state === 'manual') return;
  if (givenRole && (givenRole.kind !== 'hub' || givenRole.arn))
    findings.error(at(spoke, 'role'), `${ONLY_THE_HUB_ROLE}; remove this`);
  if (adoptedRole?.kind === 'own')
    findings.error(at(spoke, 'adopt'), `${ONLY_THE_HUB_ROLE}; remove roleArn and accessEntry`);
  if (cluster?._shared.networkPaths.some(isInTree))
    findings.warn(
      at(spoke, 'network'),
      "EKS's Argo CD reaches even a private endpoint by itself; remove this unless something else needs the path",
    );
  if (namespaces) findings.warn(at(spoke, 'namespaces'), CLUSTER_READ_WARNING);
}

function checkCluster(cluster: ClusterEntry, findings: Findings): void {
  const { login, roleArn, settings, spoke } = cluster;
  // A spoke of another access has its own finding.
  if (spoke && spoke.access !== 'access entry') return;
  if (login === 'exec' || login === 'token')
    return findings.error(
      at(cluster, 'access'),
      `${ONLY_ACCESS_ENTRIES}; use access: access-entry, or retire the spoke`,
    );
  if (roleArn !== undefined && !spoke) findings.error(at(cluster, 'roleArn'), `${ONLY_THE_HUB_ROLE}; remove this`);
  for (const [key, reason] of Object.entries(UNMANAGEABLE_SETTINGS)) {
    if ((valueAt(settings, key) ?? false) !== false) findings.error(at(cluster, key), `${reason}; remove this`);
  }
  if (settings.paused)
    findings.warn(
      at(cluster, 'paused'),
      'AWS does not say that its Argo CD leaves a paused cluster alone; check that it does, or add a sync window',
    );
}

const withoutScheme = (url: string) =>
  normalizeRepository(url)
    .replace(/^oci:\/\//, '')
    .replace(/\/+$/, '');

function isCovered(url: string, repositories: readonly EcrSource[]): boolean {
  const address = withoutScheme(url);
  return repositories.some((repository) => {
    const known = withoutScheme(repository.url);
    if (repository.credentialTemplate) return address.startsWith(known);
    return address === known || (parseEcrAddress(url) !== undefined && address.startsWith(`${known}/`));
  });
}

function checkObjects(inventory: Inventory, hub: HubEntry, capability: CapabilityFacts, findings: Findings): void {
  const instance = { namespace: hub.destination.namespace, managed: capability };
  const readable = [...capability.readableRepositories, ...inventory.repositories.map(({ settings }) => settings)];
  let count = inventory.objectsOfKind('Application').length;
  // Each namespace that Argo CD creates for a team takes an Application.
  for (const team of inventory.teams)
    count += withoutPatterns(team.namespaces).length * inventory.clustersWithNamespacesFor(team).length;
  for (const entry of inventory.objects) {
    const own = new Findings();
    checkOnManaged(inventory.objectOf(entry), instance, at(entry), own);
    const isSet = entry.object.kind === 'ApplicationSet' && !entry.isInternal;
    const generated = isSet ? inventory.generate(entry).applications : [];
    count += generated.filter(({ certainty }) => certainty !== 'sample').length;
    const problem = generated.map(({ spec }) => serverProblem(valueAt(spec, 'destination', 'server'))).find(Boolean);
    if (!own.errors.some(({ message }) => message === problem)) own.error(at(entry), problem);
    findings.errors.push(...own.errors);
    findings.warnings.push(...own.warnings);
    // A role of the user's own may have any rights.
    for (const url of hub.hasOwnRole
      ? []
      : sourceUrlsOf(entry).filter((each) => isAtAws(each) && !isCovered(each, readable)))
      findings.warn(at(entry, 'source'), `the hub role may not read ${show(url)}; list it under repositories`);
  }
  const { length } = capability.applicationNamespaces;
  if (length > MAX_APPLICATION_NAMESPACES)
    findings.error(
      at(hub, 'projects'),
      `EKS's Argo CD takes ${MAX_APPLICATION_NAMESPACES} sourceNamespaces in all, and these have ${length}; use a pattern like team-*`,
    );
  const tooMany = limitWarning('Applications', count);
  if (tooMany)
    findings.warn(
      at(hub, inventory.objectsOfKind('ApplicationSet').length > 0 ? 'applicationSets' : 'applications'),
      tooMany,
    );
}

function check(inventory: Inventory, findings: Findings): void {
  const { hub, spokes, clusters, repositories } = inventory;
  // A retired spoke keeps the settings that it had, so that its stack can remove what they made.
  for (const spoke of spokes.filter(({ state }) => state !== 'retired')) checkSpoke(spoke, findings);
  for (const cluster of clusters) {
    if (['active', 'unregistered'].includes(membershipOf(cluster))) checkCluster(cluster, findings);
  }
  for (const entry of repositories.filter(({ settings }) => settings.useAzureWorkloadIdentity))
    findings.error(at(entry, 'useAzureWorkloadIdentity'), "EKS's Argo CD has no identity in Azure; give credentials");
  for (const entry of inventory.objectsOfKind('AppProject')) checkGroups(entry.object, at(entry), findings);
  if (!hub?.capability) return;
  const tooMany = limitWarning(
    'remote clusters',
    clusters.filter((each) => !each.isHub && membershipOf(each) === 'active').length,
  );
  if (tooMany) findings.warn(at(hub, 'spokes'), tooMany);
  checkObjects(inventory, hub, hub.capability, findings);
}

export const MANAGED_KIND: HubKind = {
  assumesRoles: false,
  dialsClusters: false,
  readsAwsItself: true,
  ofOtherKind:
    "EKS's Argo CD knows each cluster by its ARN; use ClusterSecret.fromSpoke or fromManagedHub, or give a ClusterRegistry managed: true",
  asApplied: withSourceNamespace,
  check,
};
