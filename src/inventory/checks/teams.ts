// Checks that no team can reach another team's namespaces, or Argo CD's.
import { needsServiceAccounts } from '../../argocd/checks/features';
import { isPattern, matches } from '../../argocd/project-rules';
import { namespacesOverlap } from '../../argocd/teams';
import { isKnownText } from '../../argocd/templates/values';
import { listAt } from '../../base/documents';
import { IN_CLUSTER_NAME } from '../../base/names';
import { type Findings, show } from '../../base/problems';
import { holdsToken } from '../../cluster/manifest-text';
import type { AppInventory } from '../app-inventory';
import { at, type ClusterEntry, hasSecret, type ObjectEntry, type TeamEntry } from '../entries';
import type { Inventory } from '../inventory';
import { Project } from '../project';

/** A namespace, or a pattern, that is taken in one cluster. */
interface Claim {
  readonly namespace: string;
  readonly team?: TeamEntry;
  /** Why no team may have it, where no team has. */
  readonly reason?: string;
}

/** The claims in one cluster. Names are looked up, so only patterns are compared with each claim. */
class Claims {
  private readonly names = new Map<string, Claim>();
  private readonly patterns: Claim[] = [];

  add(claim: Claim): void {
    if (claim.namespace.includes('*')) this.patterns.push(claim);
    else this.names.set(claim.namespace, claim);
  }

  rivalOf(namespace: string): Claim | undefined {
    const named = namespace.includes('*') ? [...this.names.values()] : [this.names.get(namespace) ?? []].flat();
    return [...named, ...this.patterns].find((claim) => namespacesOverlap(claim.namespace, namespace));
  }
}

/** Whoever writes an Application into one of these namespaces deploys with the rights of its project. */
function reservedBy(inventory: Inventory): Claim[] {
  const own = inventory.hub?.destination.namespace;
  const watched = inventory.objectsOfKind('AppProject').flatMap(({ object: { metadata, spec } }) =>
    listAt(spec, 'sourceNamespaces').map((namespace) => ({
      // A regular expression or a richer glob may match anything.
      namespace: /^[a-z0-9*-]+$/.test(String(namespace)) ? String(namespace) : '*',
      reason: `Argo CD takes the Applications of project ${show(metadata.name)} from there`,
    })),
  );
  const reason = 'Argo CD runs there, and whoever writes there controls every cluster';
  return [...watched, ...(own === undefined ? [] : [{ namespace: holdsToken(own) ? '*' : own, reason }])];
}

function checkApart(app: AppInventory, inventory: Inventory, findings: Findings): void {
  const places = new Map(inventory.clusters.map(({ name, eks }) => [name, eks?.key]));
  const byCluster = new Map<string, Claims>();
  const claimsIn = (name: string) => {
    const claims = new Claims();
    // A spoke may run an Argo CD of its own, such as a standby.
    const runsThere = (other: Inventory) =>
      name === IN_CLUSTER_NAME ? other === inventory : other.hub?.cluster?._place.key === (places.get(name) ?? name);
    for (const claim of app.inventories.filter(runsThere).flatMap(reservedBy)) claims.add(claim);
    byCluster.set(name, claims);
    return claims;
  };
  for (const team of inventory.teams) {
    const reported = new Set<string>();
    for (const cluster of inventory.clustersOf(team)) {
      const claims = byCluster.get(cluster) ?? claimsIn(cluster);
      for (const namespace of team.namespaces) {
        const rival = claims.rivalOf(namespace);
        if (!rival || reported.has(namespace)) continue;
        reported.add(namespace);
        const clash = `in cluster ${show(cluster)}, ${show(namespace)} ${rival.namespace === namespace ? 'is taken' : `overlaps ${show(rival.namespace)}`}`;
        const reason =
          rival.reason ?? `team ${show(rival.team?.name)} has that, and each could change the other's objects`;
        findings.error(at(team, 'namespaces'), `${clash}: ${reason}; use another namespace, or another cluster`);
      }
      for (const namespace of team.namespaces) claims.add({ namespace, team });
    }
  }
}

function checkCluster(team: TeamEntry, cluster: ClusterEntry, isSelected: boolean, findings: Findings): void {
  const { project, namespaces: usable } = cluster.settings;
  if (holdsToken(usable)) return;
  const isTeams = (namespace: string) => team.namespaces.some((own) => matches(own, namespace));
  if (project === team.name && !(isSelected && usable?.every(isTeams)))
    findings.error(
      at(cluster, 'project'),
      `Argo CD would let team ${show(team.name)} deploy outside its namespaces or clusters here; remove this, and let the team select the cluster`,
    );
  const lacking = isSelected && usable && team.namespaces.find((own) => !isPattern(own) && !usable.includes(own));
  if (lacking)
    findings.error(
      at(team, 'namespaces'),
      `Argo CD may use only ${usable.join(', ')} in cluster ${show(cluster.name)}; add ${show(lacking)} to that spoke's namespaces`,
    );
}

/** Argo CD adds the rules of a global project to those of each project that it selects. */
function checkInherited(team: TeamEntry, entry: ObjectEntry, inventory: Inventory, findings: Findings): void {
  const [project, { spec }] = [new Project(entry, inventory, []), inventory.objectOf(entry)];
  const isWider = (field: string) =>
    project
      .listed(field)
      .slice(listAt(spec, field).length)
      .some((each) => isKnownText(JSON.stringify(each)) && !JSON.stringify(each).includes('"!'));
  const field = ['destinations', 'clusterResourceWhitelist', 'sourceRepos'].find(isWider);
  if (field)
    findings.error(
      at(team),
      `a global project adds its ${field} to this team's; give that global project a labelSelector that leaves the team out`,
    );
}

export function checkTeams(app: AppInventory, inventory: Inventory, findings: Findings): void {
  if (inventory.teams.length === 0) return;
  checkApart(app, inventory, findings);
  const projects = new Map(inventory.objectsOfKind('AppProject').map((entry) => [entry.object.metadata.name, entry]));
  const limited = inventory.clusters.filter(
    (each) => hasSecret(each) && (each.settings.project ?? each.settings.namespaces),
  );
  for (const team of inventory.teams) {
    const selected = new Set(inventory.clustersOf(team));
    for (const cluster of limited) checkCluster(team, cluster, selected.has(cluster.name), findings);
    const project = projects.get(team.name);
    if (project) checkInherited(team, project, inventory, findings);
    if (inventory.hub && needsServiceAccounts(inventory.hub.instance))
      findings.error(
        at(team),
        'the Helm values switch impersonation on, and a team has no service account to sync as; write it as a project with destinationServiceAccounts',
      );
  }
}
