// A cluster has one access entry for a principal, one association for a service account and one rule for a source. When
// a spoke is retired and another of its stack takes the cluster over, Terraform would create the new one while it
// deletes the old one, and fail. So the object moves from one address to the other instead.
import { TerraformResource, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { groupBy, valueAt } from '../base/documents';
import { addressOf, Blocks } from '../terraform/blocks';
import { explain } from '../terraform/explain';
import { stableName } from '../terraform/ids';
import { isInTree, partOf } from '../terraform/tree';
import type { EksClusterRef } from './eks-cluster-ref';

class Occupancy {
  static of(scope: Construct): Occupancy {
    return partOf(TerraformStack.of(scope), 'occupancy', () => new Occupancy());
  }

  /** Most stacks retire nothing, so a place is worked out only when it is asked for. */
  readonly places = new Map<TerraformResource, () => string>();
  readonly retirees = new Set<Construct>();
  private byPlace?: Map<string | undefined, TerraformResource[]>;

  add(resource: TerraformResource, placeOf: () => string): void {
    this.places.set(resource, placeOf);
    this.byPlace = undefined;
  }

  /** All the resources that have the place of this one. */
  rivalsOf(resource: TerraformResource): TerraformResource[] {
    const placeOf = (each: TerraformResource) => this.places.get(each)?.();
    this.byPlace ??= groupBy(this.places.keys(), placeOf);
    return this.byPlace.get(placeOf(resource)) ?? [];
  }
}

/** Says that the cluster has room for only one resource of this type for `subject`. */
export function occupy(resource: TerraformResource, cluster: EksClusterRef, subject: string): void {
  const stack = TerraformStack.of(resource);
  const { provider, _givenName: name = cluster.name } = cluster;
  const where = [
    resource.terraformResourceType,
    provider?.alias,
    cluster.placement.region ?? provider?.region,
    name,
    subject,
  ];
  let place: string | undefined;
  const placeOf = () => (place ??= JSON.stringify(where.map((part) => part && stableName(stack, part))));
  Occupancy.of(stack).add(resource, placeOf);
}

/** A paused spoke's object has the index 0. Terraform adds and drops that by itself only where no block moves the object. */
function indexMoves(resource: TerraformResource) {
  const block = valueAt(resource.toTerraform(), 'resource', resource.terraformResourceType, resource.friendlyUniqueId);
  const [bare, indexed] = [addressOf(resource), `${addressOf(resource)}[0]`];
  if (valueAt(block, 'for_each') !== undefined) return [];
  return [valueAt(block, 'count') === undefined ? { from: indexed, to: bare } : { from: bare, to: indexed }];
}

/** Hands each of the retired resources to the one that has its place at synth, if there is one. */
export function handToSuccessors(scope: Construct, retired: Iterable<Construct>): void {
  const occupancy = Occupancy.of(scope);
  const { places, retirees } = occupancy;
  const leavers = [...retired].filter(TerraformResource.isTerraformResource).filter((each) => places.has(each));
  if (leavers.length === 0) return;
  const moves = () =>
    leavers.flatMap((leaver) => {
      const rivals = occupancy.rivalsOf(leaver);
      const successor = rivals.find(isInTree);
      if (!successor || isInTree(leaver)) return [];
      // Terraform allows one source for each address, so several retired spokes form a chain.
      const gone = rivals.filter((each) => retirees.has(each));
      const next = gone[gone.indexOf(leaver) + 1];
      return [{ from: addressOf(leaver), to: addressOf(next ?? successor) }, ...(next ? [] : indexMoves(successor))];
    });
  for (const leaver of leavers) retirees.add(leaver);
  const blocks = new Blocks(scope, 'Successors', () => {
    const moved = moves();
    return moved.length > 0 ? { moved } : {};
  });
  explain(blocks, 'Another spoke has taken the cluster over, and keeps what both have there.');
}
