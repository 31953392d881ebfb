import type { Construct } from 'constructs';
import { sortedEntries } from '../../base/documents';
import { inClusterName, shortHash } from '../../base/names';
import { replaceTokensIn } from '../../base/tokens';
import type { SpokeRecord } from '../../handoff/spoke-record';
import type { SpokeAccess } from '../../spoke/access';
import { follow } from '../../spoke/followers';
import type { NetworkPath } from '../../spoke/network-path';
import type { ISpoke } from '../../spoke/spoke';
import { TeamHost } from './access';

interface SpokeParts {
  readonly fleetName: string;
  readonly scope: Construct;
  readonly name: string;
  readonly labels?: Record<string, string>;
  readonly access: SpokeAccess;
  readonly path?: NetworkPath;
  readonly record?: SpokeRecord;
  /** The record's hashes of the settings that give access, if it has any. */
  readonly digests?: Record<string, string>;
}

/** Absent for a cluster that is not EKS, which knows no IAM principals. */
export function teamHostOf(spoke: ISpoke, { fleetName, scope, path, record, digests, ...parts }: SpokeParts) {
  if (!spoke.cluster) return undefined;
  const granted: string[] = [];
  return new TeamHost({
    ...parts,
    scope: () => scope,
    cluster: spoke.cluster,
    isRetired: () => spoke._entry?.state === 'retired',
    prefix: inClusterName(fleetName, spoke.spokeId),
    adopt(made, team, principals) {
      follow(spoke, 'needed', made);
      path?.openBefore([made]);
      if (!digests || !record) return;
      const people = sortedEntries(team.principals).map(([key, each]) => [
        key,
        each.arn,
        each.permissionSet,
        each.policy,
      ]);
      granted.push(replaceTokensIn(JSON.stringify([team.name, team.namespaces, people]), ''));
      digests.teams = shortHash(granted.sort().join());
      record._comeAfter(principals.flatMap(({ grant }) => grant.ready));
    },
  });
}
