// On a cluster that a fleet owns, the next deploy undoes a fix by hand. Worse, a secret that was edited to name
// another role would lead to advice that gives the hub role more rights. So the advice there is to change the fleet.
import { stackNames } from '../../base/names';
import { CDKTF_COMMAND } from '../../terraform/cdktf-command';
import type { ClusterSecret } from '../live/cluster-secret';
import { listingOf, type LiveHub } from '../live/hub';
import { shell } from '../terminal';
import type { Fault, Result } from './report';

export const deploy = (stacks: readonly string[]) =>
  shell`npx --no-install ${CDKTF_COMMAND} deploy ${stacks} --ignore-missing-stack-dependencies`;

const RESTORE =
  "deploy the fleet, which puts back what was changed by hand; if that changes nothing, correct this spoke's";
const FOREIGN_LIMIT = 'deploy the fleet, which puts back the role in the secret; if the fault stays, ask the owner of';

/** The faults that are left out lie in what no fleet makes, so their own advice holds. */
const ADVICE: readonly (readonly [readonly Fault[], string])[] = [
  [['label-missing', 'config-invalid', 'server-invalid', 'name-invalid', 'credential-missing'], `${RESTORE} settings`],
  [['server-stale', 'cluster-name-wrong'], `${RESTORE} cluster, or set its state to retired`],
  [['ca-raw-pem', 'ca-encoded-twice', 'ca-invalid', 'ca-wrong'], `${RESTORE} caData or tlsServerName`],
  [['command-missing', 'exec-api-version', 'exec-arguments'], `${RESTORE} exec`],
  [
    [
      'role-missing',
      'assume-not-allowed',
      'self-assume',
      'trust-without-hub',
      'trust-without-tag-session',
      'trust-external-id',
    ],
    `${RESTORE} role: one that you bring must trust the hub role, and role: dedicated makes one that does`,
  ],
  [['boundary-blocks'], `${FOREIGN_LIMIT} the boundary to admit the fleet's spoke roles`],
  [['session-policy-blocks'], `${FOREIGN_LIMIT} the association to remove its session policy`],
  [
    [
      'access-entry-missing',
      'access-entry-stale',
      'access-entries-unavailable',
      'aws-auth-role-path',
      'aws-auth-session-arn',
    ],
    `${RESTORE} access`,
  ],
  [['no-rights', 'rights-too-narrow', 'rights-partial', 'rights-read-only'], `${RESTORE} namespaces`],
  [
    ['credential-rejected'],
    "raise this spoke's tokenVersion, or store a new token in its tokenParameter, and deploy the fleet",
  ],
  [['security-group-closed'], `${RESTORE} network`],
];

export function adviseInFleet(result: Result, hub: LiveHub, secret: ClusterSecret): Result {
  if (result.status === 'ok') return result;
  const fault = result.status === 'broken' ? result.fault : result.suspected;
  const [, fix] = ADVICE.find(([faults]) => fault && faults.includes(fault)) ?? [];
  if (!fix) return result;
  const { fleet } = hub;
  const stacks = listingOf(hub, secret)?.stacks;
  // Only the fleet file tells which stacks make a spoke.
  const commands = fleet && stacks && [deploy([stackNames.hub(fleet.name), ...stacks])];
  return { ...result, fix, commands, statement: undefined };
}
