// Checks what stands beside Argo CD's access: people, add-ons' roles, routes and the registrar.
import { permissionSetOf } from '../../aws/principal';
import { isOptInRegion, mustBeEnabled } from '../../aws/regions';
import { routeKey } from '../../aws/routes';
import { principalKey } from '../../base/arn';
import { groupBy } from '../../base/documents';
import { TOKEN_NAMESPACE } from '../../base/names';
import { type Findings, show } from '../../base/problems';
import type { EksClusterRef } from '../../cluster/eks-cluster-ref';
import { rolesOf } from '../../terraform/aws-provider';
import { isToken } from '../../terraform/encode';
import { nameIn } from '../../terraform/ids';
import type { AppInventory } from '../app-inventory';
import { at, type PrincipalEntry, type RoutesEntry, type SpokeEntry } from '../entries';
import type { Inventory } from '../inventory';

/** The access policies that read secrets, short of the one that allows everything anyway. */
const READS_SECRETS = /\/AmazonEKS(Admin|AdminView|Edit|Secret\w+)Policy$/;

function mayReadToken({ policy, policyArn = '', namespaces }: PrincipalEntry): boolean {
  const isLimitedAdmin = (policy === 'admin' || policyArn.endsWith('/AmazonEKSClusterAdminPolicy')) && namespaces;
  const covers = (pattern: string) =>
    !isToken(pattern) && new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(TOKEN_NAMESPACE);
  const readsSecrets = policy === 'edit' || READS_SECRETS.test(policyArn) || isLimitedAdmin;
  return Boolean(readsSecrets) && !isToken(namespaces) && namespaces?.some(covers) !== false;
}

/** The roles that a cluster has already, each with what a message calls it. */
function takenIn(cluster: EksClusterRef, spokes: readonly [Inventory, SpokeEntry][]): Map<string, string> {
  const taken = new Map<string, string>();
  for (const [inventory, spoke] of spokes)
    for (const role of [spoke.role, spoke.adoptedRole])
      if (role) taken.set(principalKey(inventory.arnOf(role, spoke)), "Argo CD's own role");
  // A stack that creates its cluster may well be the one to give its own role access.
  const deployRole = cluster._creation ? undefined : rolesOf(cluster._provider).at(-1)?.roleArn;
  if (deployRole) taken.set(principalKey(deployRole), "the stack's deployRole, which must keep the access that it has");
  return taken;
}

export function checkPrincipals(app: AppInventory, findings: Findings): void {
  const all = app.inventories.flatMap((inventory) =>
    inventory.spokes
      .filter(({ state }) => state !== 'retired')
      .map((spoke): [Inventory, SpokeEntry] => [inventory, spoke]),
  );
  const spokesByPlace = groupBy(all, ([, { cluster }]) => cluster?._place.key);
  for (const [key, principals] of groupBy(
    app.present('principals').filter(({ isBareRow }) => !isBareRow),
    ({ cluster }) => cluster._place.key,
  )) {
    const spokes = spokesByPlace.get(key) ?? [];
    const hasToken = spokes.some(([, { access, state }]) => access === 'token' && state === 'active');
    let taken: Map<string, string> | undefined;
    for (const principal of principals) {
      const { owner, cluster, arn, permissionSet, team } = principal;
      taken ??= takenIn(cluster, spokes);
      const set = arn ? permissionSetOf(arn, cluster._place.account ?? '') : permissionSet;
      const who = set === undefined ? principalKey(arn ?? '') : `permission set ${set}`;
      const other = taken.get(who);
      taken.set(who, `listed as ${show(nameIn(owner.node.id))}${team ? ` of team ${show(team)}` : ''}`);
      if (other)
        findings.error(
          at(principal),
          `${show(arn ?? permissionSet)} is already ${other}; a cluster takes each principal once, so remove one${team ? ", or list it under the cluster's own principals with all its namespaces" : ''}`,
        );
      if (hasToken && mayReadToken(principal))
        findings.warn(
          at(principal),
          `this may read secrets in ${TOKEN_NAMESPACE}, and so take Argo CD's token and all its rights; limit it to other namespaces`,
        );
    }
  }
}

export function checkPodRoles(app: AppInventory, findings: Findings): void {
  const keyOf = (cluster: EksClusterRef, namespace: string, name: string) =>
    `${cluster._place.key} ${namespace}/${name}`;
  const taken = new Map<string, string>();
  for (const { cluster, destination, serviceAccounts = [] } of app.present('hubs')) {
    if (!cluster) continue;
    for (const name of serviceAccounts)
      taken.set(
        keyOf(cluster, destination.namespace, name),
        'this service account has the hub role, and Argo CD would lose its spokes with another; bring a hub role of your own as hub.roleArn',
      );
  }
  // The library's own roles come first, since it is the user's that must change.
  for (const role of app.present('podRoles').sort((a, b) => Number(!a.purpose) - Number(!b.purpose))) {
    const { owner, cluster, namespace, serviceAccount } = role;
    const key = keyOf(cluster, namespace, serviceAccount);
    findings.error(at(role, 'serviceAccount'), taken.get(key));
    const cause = `${namespace}/${serviceAccount} has the role ${show(nameIn(owner.node.id))} already`;
    taken.set(
      key,
      role.purpose
        ? `this service account ${role.purpose}; use another`
        : `${cause}, and a service account takes one; merge their policies`,
    );
  }
}

export function checkRoutes(entries: readonly RoutesEntry[], findings: Findings): void {
  const claimed = new Map<string, { readonly via: string; readonly entry: RoutesEntry }>();
  const warned = new Set<string>();
  const inUse = entries.filter(({ state }) => state === 'active');
  const nameOf = ({ path = '' }: RoutesEntry) => path.replace(/^.*\/Routes-(.*)$/, 'spoke "$1"');
  for (const entry of [...inUse, ...entries.filter(({ state }) => state === 'manual')]) {
    for (const route of entry.routes) {
      const { table, cidr, via } = route;
      const other = claimed.get(routeKey(route)) ?? { via, entry };
      claimed.set(routeKey(route), other);
      if (other.via !== via && ![via, other.via].some(isToken))
        findings.error(
          at(entry, 'transitGateway'),
          `${table} would send ${cidr} to ${via}, and for ${nameOf(other.entry)} to ${other.via}; use ranges that differ`,
        );
      // A route stays in Terraform's care while any spoke needs it, so it cannot be handed back with one.
      else if (entry.state === 'manual' && other.entry.state === 'active' && !warned.has(nameOf(entry))) {
        warned.add(nameOf(entry));
        findings.warn(
          at(entry, 'state'),
          `${nameOf(other.entry)} also needs the route to ${cidr} in ${table}, so Terraform still manages it; ` +
            'keep this entry until that spoke is retired or handed back, or the route will be deleted with it',
        );
      }
    }
  }
}

/** An account assumes the registrar role in the hub's region, which it may first have to enable. */
export function checkRegistrars(app: AppInventory, findings: Findings): void {
  for (const registrar of app.present('registrars')) {
    const { region, account } = registrar.cluster._place;
    if (!region || !isOptInRegion(region)) continue;
    const places = app.present('spokes').flatMap(({ cluster }) => cluster?._place ?? []);
    // An account with a cluster in that region has enabled it.
    const enabled = new Set([account, ...places.filter((each) => each.region === region).map((each) => each.account)]);
    const others = registrar.accounts.filter((each) => !enabled.has(each));
    if (registrar.organization && registrar.accounts.length === 0) others.push('every account with a spoke');
    if (others.length > 0) findings.warn(at(registrar, 'region'), mustBeEnabled(region, others));
  }
}
