// The two ways out of a fleet. Each takes a spoke's resources out of the code, and keeps what Terraform needs to get
// from the state to there.
import { TerraformDataSource, TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import type { ClusterLogin } from '../cluster/cluster-login';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { handToSuccessors } from '../cluster/succession';
import { AppInventory } from '../inventory/app-inventory';
import type { SpokeEntry } from '../inventory/entries';
import { DataAwsEksClusters, KubernetesProvider } from '../terraform/bindings';
import { postcondition, warnUnless, withFullSource } from '../terraform/blocks';
import { expr } from '../terraform/encode';
import { explain, mayBeUnreferenced } from '../terraform/explain';
import { discard, forget } from '../terraform/forget';
import { checkFlags, refuse } from '../terraform/refuse';
import { awsAuthAccessOf } from './access';
import { AwsAuth } from './aws-auth';
import { depart, outlivesSpoke } from './followers';
import type { SpokePins } from './pins';
import type { ISpoke } from './spoke';
import { TransitGatewayRoutes } from './transit-gateway-routes';

const PRESENCE_REASON = 'The plan checks that the cluster is there, or gone, as the settings say.';

export interface LeaveOptions {
  /**
   * Other constructs that leave in the same way, such as the cluster's `ClusterPrincipal`s.
   * @default - the spoke's record, its secret from `ClusterSecret.fromSpoke`, its aws-auth rows, and the
   * `NetworkPath` of a cluster that has no other spoke
   */
  readonly alongWith?: Construct[];
  /**
   * Also take out the cluster's look-up, so that the stack still plans once the cluster is deleted. Nothing else may
   * use it. It stays while Terraform needs it to log in, as it does for a token or aws-auth.
   * @default false
   */
  readonly removeLookup?: boolean;
}

export interface RetireOptions extends LeaveOptions {
  /**
   * The cluster has been deleted. Terraform forgets the objects that were in it, and the cluster's look-up and the
   * spoke's login are taken out, so nothing else may use them.
   * @default false
   */
  readonly clusterGone?: boolean;
}

/** @internal */
export interface LeavingSpoke {
  readonly spoke: ISpoke & Construct;
  readonly pins: SpokePins;
  readonly entry: SpokeEntry;
  /** The login by which a token spoke made its objects. */
  readonly login?: ClusterLogin;
}

interface Departure {
  /** The constructs to take out of their stacks. */
  readonly parts: Construct[];
  /** The parts, and everything inside them. */
  readonly members: Set<Construct>;
  /** Each `AwsAuth` that has rows of the parts, and stays because it has other rows too. */
  readonly sharedAwsAuths: AwsAuth[];
  /** Terraform's ways into the cluster. There is none if the parts have nothing inside it. */
  readonly logins: ClusterLogin[];
}

/** Deletes the spoke's bookkeeping, and works out what else leaves. */
function beginDeparture({ spoke, login }: LeavingSpoke, { alongWith = [], removeLookup }: LeaveOptions): Departure {
  checkFlags(spoke, { removeLookup }, 'removeLookup');
  const enclosing = alongWith.find((part) => part !== spoke && spoke.node.scopes.includes(part));
  if (enclosing) refuse(spoke, 'alongWith', `${enclosing.node.path} holds the spoke itself; list what is inside it`);
  const { needed, bookkeeping } = depart(spoke, alongWith);
  discard(bookkeeping);

  // The spoke itself stays as an empty scope, which holds the checks of its retirement.
  const listed = alongWith.filter((part) => part !== spoke && !bookkeeping.includes(part));
  const parts = new Set([...spoke.node.children, ...needed, ...listed]);
  const members = new Set([...parts].flatMap((part) => part.node.findAll()));
  const accesses = [...members].flatMap((member) => awsAuthAccessOf(member) ?? []);
  const sharedAwsAuths: AwsAuth[] = [];
  for (const awsAuth of new Set(accesses.map((access) => access.awsAuth))) {
    if (members.has(awsAuth)) continue;
    if (awsAuth._hasRowsOfOthers(members)) sharedAwsAuths.push(awsAuth);
    else parts.add(awsAuth);
  }
  const logins = new Set([...accesses.map((access) => access.login), ...(login ? [login] : [])]);
  const outermost = [...parts].filter(({ node }) => !node.scopes.slice(0, -1).some((scope) => parts.has(scope)));
  return { parts: outermost, members, sharedAwsAuths, logins: [...logins] };
}

function refuseSharedAwsAuth(spoke: Construct, [awsAuth]: AwsAuth[], why: string): void {
  if (!awsAuth) return;
  refuse(spoke, 'alongWith', `${awsAuth.node.path} has other rows too, and ${why}; add it to alongWith`);
}

/** A look-up in another stack is that stack's business, and a cluster's own resource is the user's. */
const isLookedUpBeside = (spoke: Construct, cluster: EksClusterRef) =>
  !cluster._isOwnResource && TerraformStack.of(cluster._source) === TerraformStack.of(spoke);

function removeLookup(spoke: Construct, cluster: EksClusterRef): void {
  const blocks: unknown[] = [cluster._source, cluster._creation];
  if (isLookedUpBeside(spoke, cluster)) discard(blocks.filter(Construct.isConstruct));
}

const isAwsAuth = (construct: Construct) => construct instanceof AwsAuth;
const isRoutes = (construct: Construct) => construct instanceof TransitGatewayRoutes;

/** Terraform forgets the spoke's resources, and leaves the real objects as they are. */
export function handBack(leaving: LeavingSpoke, options: LeaveOptions): void {
  const { spoke } = leaving;
  leaving.entry.state = 'manual';
  const { parts, members, sharedAwsAuths, logins } = beginDeparture(leaving, options);
  refuseSharedAwsAuth(spoke, sharedAwsAuths, 'Terraform can only forget all of its rows at once');
  for (const routes of [...members].filter(isRoutes)) routes.handBack();
  for (const awsAuth of parts.flatMap((part) => part.node.findAll()).filter(isAwsAuth)) awsAuth._close();
  forget(parts);
  if (spoke.cluster && options.removeLookup && logins.length === 0) removeLookup(spoke, spoke.cluster);
}

/** Terraform deletes the spoke's resources. */
export function retire(leaving: LeavingSpoke, options: RetireOptions): void {
  const { spoke, pins } = leaving;
  const { spokeId, cluster } = spoke;
  const { clusterGone = false } = options;
  checkFlags(spoke, options, 'clusterGone');
  Object.assign(leaving.entry, { state: 'retired', isClusterGone: clusterGone });
  const { parts, members, sharedAwsAuths, logins } = beginDeparture(leaving, options);
  if (clusterGone) refuseSharedAwsAuth(spoke, sharedAwsAuths, 'they went with the cluster');
  AppInventory.of(spoke).markAsRetired(members);
  for (const awsAuth of sharedAwsAuths) awsAuth._removeRowsOf(members);
  for (const routes of [...members].filter(isRoutes)) routes._retire();

  const unreachable = new Set<unknown>(clusterGone ? logins.map((login) => login.kubernetes) : []);
  const takeOut = (part: Construct): void => {
    // An AwsAuth must stay in the code, without its rows, for Terraform to run their removal.
    if (isAwsAuth(part)) part._retire();
    else if (part.node.findAll().some(isAwsAuth)) part.node.children.forEach(takeOut);
    else forget([part], (each) => (clusterGone ? unreachable.has(each.provider) : outlivesSpoke(each)));
  };
  parts.forEach(takeOut);
  handToSuccessors(spoke, members);
  pins.retire({ clusterGone });

  if (clusterGone) logins.forEach(disconnect);
  if (!cluster) return;
  if (clusterGone || (options.removeLookup && logins.length === 0)) removeLookup(spoke, cluster);
  if (logins.length === 0) return;
  if (clusterGone) warnIfClusterExists(spoke, spokeId, cluster);
  else if (isLookedUpBeside(spoke, cluster)) explainMissingCluster(spoke, spokeId, cluster);
}

/** The state names the login's provider, so one of that alias must exist, though forgetting calls no server. */
function disconnect(login: ClusterLogin): void {
  const { alias } = login.kubernetes;
  discard([login]);
  explain(
    mayBeUnreferenced(
      withFullSource(
        new KubernetesProvider(login.node.scope as Construct, login.node.id, {
          alias,
          host: 'https://cluster-gone.invalid',
        }),
      ),
    ),
    'The state names this provider, so it must exist, although its cluster is gone.',
  );
}

const listClusters = (scope: Construct, { placement }: EksClusterRef) =>
  explain(mayBeUnreferenced(new DataAwsEksClusters(scope, 'Clusters', placement)), PRESENCE_REASON);

/** Fails ahead of the cluster's look-up, whose own failure would not name the way out. */
function explainMissingCluster(scope: Construct, spokeId: string, cluster: EksClusterRef): void {
  const { name, _source: lookup } = cluster;
  if (cluster._creation || !TerraformDataSource.isTerraformDataSource(lookup)) return;
  const clusters = listClusters(scope, cluster);
  postcondition(
    clusters,
    expr`contains(self.names, ${name})`,
    `The cluster ${name} no longer exists, and what this spoke kept in it went with it. ` +
      `Add clusterGone: true to spokes.${spokeId}, or with constructs to retire().`,
  );
  lookup.dependsOn = [...(lookup.dependsOn ?? []), `data.aws_eks_clusters.${clusters.friendlyUniqueId}`];
}

function warnIfClusterExists(scope: Construct, spokeId: string, cluster: EksClusterRef): void {
  const name = cluster._givenName ?? cluster.name;
  explain(
    warnUnless(
      scope,
      'StillThere',
      expr`!contains(${listClusters(scope, cluster).fqn}.names, ${name})`,
      `A cluster named ${name} exists. Unless it is a rebuilt one, remove clusterGone from the spoke ${spokeId}: ` +
        'with it, the bindings and any token of this spoke stay in the cluster.',
    ),
    PRESENCE_REASON,
  );
}
