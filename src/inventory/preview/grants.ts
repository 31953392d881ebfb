// Who may do what in each cluster: Argo CD, people and pipelines, projects, and the groups of a project's roles.
import { withUnknownsShown } from '../../argocd/cluster-metadata';
import { withUnknowns } from '../../argocd/templates/values';
import { listAt, valueAt } from '../../base/documents';
import type { Grant } from '../../stored/preview';
import { isToken } from '../../terraform/encode';
import type { AppInventory } from '../app-inventory';
import type { PrincipalEntry, SpokeEntry } from '../entries';
import type { Inventory } from '../inventory';
import { Project } from '../project';

const shown = (text: string) => withUnknownsShown(withUnknowns(text) as string);
const grants = (cluster: string, who: string, rights: readonly string[]): Grant[] =>
  rights.map((right) => ({ cluster: shown(cluster), who: shown(who), right: shown(right) }));
const placesOf = (namespaces?: readonly string[]) =>
  namespaces?.map((namespace) => (namespace === '*' ? 'every namespace' : `namespace ${namespace}`)) ?? [
    'the whole cluster',
  ];

function ofArgoCd(inventory: Inventory, spoke: SpokeEntry, cluster: string): Grant[] {
  const { role, access, namespaces, fleetName, state } = spoke;
  const way = role ? `as ${inventory.arnOf(role, spoke)}` : `by ${access}`;
  return state === 'retired' ? [] : grants(cluster, `Argo CD of ${fleetName}, ${way}`, placesOf(namespaces));
}

function ofPrincipal(principal: PrincipalEntry, cluster: string): Grant[] {
  const {
    arn,
    permissionSet,
    policyArn,
    policy = policyArn?.split('/').pop(),
    namespaces,
    groups = [],
    owner,
    team,
  } = principal;
  const who = permissionSet
    ? `permission set ${permissionSet}`
    : isToken(arn)
      ? `the principal ${owner.node.path}`
      : String(arn);
  const byPolicy = policy ? placesOf(namespaces).map((place) => `${policy} in ${place}`) : [];
  return grants(cluster, team ? `${who}, of team ${team}` : who, [
    ...byPolicy,
    ...groups.map((group) => `group ${group}`),
  ]);
}

function ofProjects(inventory: Inventory): Grant[] {
  const clusters = inventory.namedClusters;
  const teams = new Set(inventory.teams.map(({ name }) => name));
  const projects = inventory.objectsOfKind('AppProject').filter(({ isInternal }) => !isInternal);
  return projects.flatMap((entry) => {
    const project = new Project(entry, inventory, clusters);
    const isTeam = teams.has(project.name);
    const owner = `${isTeam ? 'team' : 'project'} ${project.name}`;
    const repositories = isTeam ? project.listed('sourceRepos').map((url) => `repository ${String(url)}`) : [];
    // On a managed hub, the object has a look-up in place of each group's name.
    const written = valueAt(entry.options, 'spec', 'roles') ?? valueAt(entry.options, 'roles');
    const groups = listAt(written ?? entry.object.spec.roles).flatMap((role) =>
      listAt(role, 'groups').map((group) => `group ${String(group)}, as ${String(valueAt(role, 'name'))} of ${owner}`),
    );
    const kinds = project
      .listed('clusterResourceWhitelist')
      .map((each) => String(valueAt(each, 'kind') ?? each))
      .map((kind) => (kind === '*' ? 'every cluster-wide kind' : `cluster-wide ${kind}`));
    return clusters
      .filter((cluster) => project.takesCluster(cluster))
      .flatMap((cluster) => {
        const namespaces = placesOf(project.destinations.namespacesIn(cluster));
        if (namespaces.length === 0) return [];
        const rights = [...namespaces, ...kinds];
        return [
          ...grants(cluster.name, owner, [...rights, ...repositories]),
          ...groups.flatMap((who) => grants(cluster.name, who, rights)),
        ];
      });
  });
}

export function grantsIn(app: AppInventory): Grant[] {
  const names = new Map<string | undefined, string>();
  const ofHubs = app.inventories.flatMap((inventory) => {
    const secrets = new Map(inventory.clusters.map(({ spoke, name }) => [spoke, name]));
    const ofSpokes = inventory.spokes.flatMap((spoke) => {
      const name = secrets.get(spoke) ?? spoke.id;
      names.set(spoke.cluster?._place.key, name);
      return ofArgoCd(inventory, spoke, name);
    });
    return [...ofSpokes, ...ofProjects(inventory)];
  });
  const ofPeople = app.present('principals').flatMap((principal) => {
    const { key, name } = principal.cluster._place;
    return ofPrincipal(principal, names.get(key) ?? name);
  });
  return [...ofHubs, ...ofPeople];
}
