import type { ITerraformDependable, TerraformResource } from 'cdktf';
import { comeAfter } from '../terraform/blocks';
import { isInTree } from '../terraform/tree';

/** A resource that writes or deletes cluster secrets. */
export interface ClusterWrite {
  readonly resource: TerraformResource;
  /** What the user has told it to wait for. */
  readonly dependsOn?: ITerraformDependable[];
  /** What the code says of those clusters. A set may match other clusters when it changes. */
  readonly settings?: unknown;
  /** Changes when one of the secrets is created, deleted, replaced or renamed, whatever the cause. */
  readonly identities?: unknown;
}

/** Orders the writes of one login's cluster secrets after the holds of its sets, whichever is added first. */
export class ClusterWrites {
  private readonly writes: ClusterWrite[] = [];
  private readonly holds: TerraformResource[] = [];

  /** Without those of spokes that have been retired or handed back since. */
  get all(): ClusterWrite[] {
    return this.writes.filter(({ resource }) => isInTree(resource));
  }

  add(write: ClusterWrite): void {
    this.writes.push(write);
    for (const hold of this.holds) comeAfter(write.resource, hold);
  }

  addHold(hold: TerraformResource): void {
    this.holds.push(hold);
    for (const { resource } of this.writes) comeAfter(resource, hold);
  }
}
