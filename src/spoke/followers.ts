// Constructs that exist only because of a spoke, and so leave the fleet when it does.
import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { Fact } from '../base/fact';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { refuse } from '../terraform/refuse';
import { isInTree, partOf } from '../terraform/tree';
import type { ISpoke } from './spoke';

interface Followers {
  /** What Argo CD needs in order to use the cluster. Handing the spoke back leaves it in place. */
  readonly needed: Construct[];
  /** What only this library reads. It is deleted however the spoke leaves. */
  readonly bookkeeping: Construct[];
}

/** A user's own `ISpoke` can have followers too. */
const followersOf = (spoke: ISpoke) =>
  partOf(spoke, 'followers', () => ({ needed: [] as Construct[], bookkeeping: [] as Construct[], left: new Fact() }));

/** Is declared when the spoke is retired or handed back. */
export const departureOf = (spoke: ISpoke) => followersOf(spoke).left;

export function follow(spoke: ISpoke, kind: keyof Followers, follower: Construct): void {
  if (departureOf(spoke).isKnown)
    refuse(follower, 'spoke', `${spoke.spokeId} has left the fleet; call handBack() or retire() after you add this`);
  followersOf(spoke)[kind].push(follower);
}

const fateOf = (resource: Construct) => partOf(resource, 'fate', () => ({ outlivesSpoke: false }));

/** For what the cluster itself depends on. Retiring the spoke leaves these in place, unless the cluster is gone. */
export function outliveSpoke(resources: readonly Construct[]): void {
  for (const resource of resources) fateOf(resource).outlivesSpoke = true;
}

export const outlivesSpoke = (resource: Construct) => fateOf(resource).outlivesSpoke;

export function joinCluster(spoke: ISpoke & Construct, { _shared: shared }: EksClusterRef): void {
  if (shared.pathsTakenBy) {
    const cause = `this cluster's network path has left with ${shared.pathsTakenBy}`;
    refuse(spoke, 'cluster', `${cause}; call handBack() or retire() after you add this`);
  }
  shared.spokes.add(spoke);
}

/** A network path leaves with the last spoke of its cluster. */
function takePaths(spoke: ISpoke & Construct, listed: readonly Construct[]): Construct[] {
  const shared = spoke.cluster?._shared;
  shared?.spokes.delete(spoke);
  if (!shared || shared.spokes.size > 0) return [];
  const isBeside = (path: Construct) => TerraformStack.of(path) === TerraformStack.of(spoke);
  const taken = shared.networkPaths.filter((path) => isBeside(path) && isInTree(path) && !listed.includes(path));
  if (taken.length > 0) shared.pathsTakenBy = spoke.spokeId;
  return taken;
}

/** Marks a spoke as having left the fleet, and returns what leaves with it. */
export function depart(spoke: ISpoke & Construct, alongWith: readonly Construct[]): Followers {
  const { needed, bookkeeping, left } = followersOf(spoke);
  if (left.isKnown) refuse(spoke, 'spokeId', 'this spoke has left already; call handBack() or retire() once');
  left.declare();
  return { needed: [...needed, ...takePaths(spoke, alongWith)], bookkeeping };
}
