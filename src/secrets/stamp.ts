// The provider cannot see what a write-only secret holds, and takes a write that failed for done. So each write also
// puts a stamp into an annotation, in the same request, and the revision follows the stamp. A secret keeps its live
// stamp only while that still describes it. src/stored/secret-stamp.ts has the format.
import { dependable } from 'cdktf';
import { Construct } from 'constructs';
import { HASH_LENGTH } from '../base/names';
import type { ClusterLogin } from '../cluster/cluster-login';
import type { StampRequest } from '../stored/secret-stamp';
import { packagedScript } from '../terraform/assets';
import { ExternalData } from '../terraform/blocks';
import { encode, expr, later } from '../terraform/encode';
import { explain } from '../terraform/explain';
import { isInTree } from '../terraform/tree';

interface Wanted {
  /** Changes whenever the secret's data should. Only a short hash of it is stored. */
  readonly content: unknown;
  /** The part of that data which a refresh must not change. It gets a hash of its own, so that a plan shows it. */
  readonly settings?: unknown;
  /** The live secret must have all the keys of one of these lists. */
  readonly keySets: unknown;
}

/** `live` is the expression of the secret's `LiveStamp`. */
export function stampFor(live: string, { content, settings, keySets }: Wanted): string {
  const hashOf = (value: unknown) =>
    expr`nonsensitive(sensitive(substr(sha256(jsonencode(${value})), 0, ${HASH_LENGTH})))`;
  const hash = settings === undefined ? hashOf(content) : expr`join("-", ${[content, settings].map(hashOf)})`;
  const isWhole = expr`nonsensitive(sensitive(anytrue([for needed in ${keySets} : length(setsubtract(needed, ${live}.keys)) == 0])))`;
  return expr`one([for hash in [${hash}] :
    startswith(${live}.stamp, hash) && ${isWhole} ? ${live}.stamp : join(".", [hash, ${live}.next])])`;
}

/** A number from 1 that changes whenever the stamp does. */
export const revisionOf = (stamp: string) => expr`1 + parseint(substr(sha256(${stamp}), 0, 11), 16)`;

const ID = 'LiveStamps';

/** Looks at all the write-only secrets that one login writes, in one run of a script. */
export class LiveStamps extends Construct {
  static of(login: ClusterLogin): LiveStamps {
    return (login.node.tryFindChild(ID) as LiveStamps | undefined) ?? new LiveStamps(login);
  }

  private readonly requests = new Map<Construct, StampRequest>();
  private readonly source: ExternalData;

  private constructor(login: ClusterLogin) {
    super(login, ID);
    explain(
      this,
      'A script reads the stamps of the write-only secrets, and who has edited them. It passes on no value.',
    );
    // A secret that was retired or handed back has left the stack, and its name may refer to what left with it.
    const secrets = later(() =>
      Object.fromEntries(
        [...this.requests].filter(([owner]) => isInTree(owner)).map(([owner, request]) => [owner.node.path, request]),
      ),
    );
    this.source = new ExternalData(this, 'Secrets', {
      program: [...packagedScript(this, 'live-secrets'), 'stamps'],
      query: login._query({ secrets: encode(secrets) }),
    });
    if (login._waitsFor.length > 0) this.source.dependsOn = login._waitsFor.map(dependable);
  }

  /** Returns the expression of the `LiveStamp` of the one secret that `owner` has. */
  read(owner: Construct, request: StampRequest): string {
    this.requests.set(owner, request);
    return expr`jsondecode(${this.source.fqn}.result[${owner.node.path}])`;
  }
}
