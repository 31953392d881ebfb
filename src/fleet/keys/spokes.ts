// Which keys of a spoke go together, and what its placeholders and its account's login need.
import { groupBehindGateway, regionsApart } from '../../aws/routes';
import { foreignArnProblem, principalKey } from '../../base/arn';
import { sortedEntries, valueAt } from '../../base/documents';
import { type Findings, type KeyPath, suggestion } from '../../base/problems';
import * as rules from '../../base/rules';
import { looksLikeToken } from '../../base/tokens';
import { type Access, hasStack, inapplicableKeys } from '../access';
import { accountProblem, checkTarget } from '../accounts';
import { podRolesOf } from '../pod-roles';
import { type HubFleet, hubRoleArnOf, type ResolvedSpoke } from '../resolve';
import type { SpokeSettings } from '../schema/fleet';
import { accountStacksOf, canShareStack, takesLoginFromSpokes } from '../stacks';

type Report = (key: string | KeyPath, problem: string | undefined) => void;

const SERVER_ADDRESS = "the API server's address, for a cluster that is not EKS";
const REQUIRED_OUTSIDE_EKS: Partial<Record<Access, Record<string, string>>> = {
  token: { server: SERVER_ADDRESS, kubeconfig: 'a way for Terraform into a cluster that is not EKS' },
  'stored-token': { server: SERVER_ADDRESS, tokenParameter: 'the SecureString that holds the token' },
  exec: { server: SERVER_ADDRESS, exec: 'the command that Argo CD logs in with' },
};

function checkRole({ settings, eksName, access }: ResolvedSpoke, report: Report): void {
  const { role, roleArn, adopt } = settings;
  if (roleArn && role) report('role', 'roleArn already says which role the cluster sees; keep one of them');
  if (adopt && Object.keys(adopt).length === 0) report('adopt', 'this adopts nothing; add secretName');
  if (adopt?.acknowledge && !adopt.secretName)
    report(['adopt', 'acknowledge'], 'only changes to an adopted secret need this; add secretName, or remove it');
  if ((adopt?.roleArn ?? adopt?.accessEntry) && eksName === undefined)
    report('adopt', 'roleArn and accessEntry apply only to an EKS cluster; remove them');
  if (adopt?.accessEntry && access !== 'access-entry')
    report(['adopt', 'accessEntry'], 'this applies only with access: access-entry; remove it');
}

/** The routes go into the network stacks, each of which has one account and the hub's region. */
function checkGateway({ props, hub }: HubFleet, { id, settings, target }: ResolvedSpoke, findings: Findings): void {
  const { allowFrom = [], transitGateway: gateway } = settings.network ?? {};
  if (!gateway) return;
  const path = (...keys: string[]) => ['spokes', id, 'network', ...keys];
  const groupProblem = groupBehindGateway(allowFrom);
  if (groupProblem) findings.warn(path('allowFrom'), groupProblem);
  if (gateway.account) findings.error(path('transitGateway', 'account'), accountProblem(props, gateway.account));
  if (target.region !== hub.target.region)
    findings.error(path('transitGateway'), regionsApart(hub.target.region, target.region));
}

type WithRoles = Pick<SpokeSettings, 'podRoles'>;

function checkLeftOut(own: WithRoles, defaults: (WithRoles | undefined)[], path: KeyPath, findings: Findings): void {
  const known = defaults.flatMap((each) => Object.keys(each?.podRoles ?? {}));
  for (const [key, role] of sortedEntries(own.podRoles))
    if (!role && !known.includes(key))
      findings.error(
        [...path, 'podRoles', key],
        `the defaults have no such role to leave out; ${suggestion(key, known)}`,
      );
}

function checkSpoke(fleet: HubFleet, spoke: ResolvedSpoke, findings: Findings): void {
  const { props } = fleet;
  const { id, own, settings, access, target, eksName } = spoke;
  const report: Report = (key, problem) => findings.error(['spokes', id, ...[key].flat()], problem);
  for (const [key, needs] of inapplicableKeys(access, own))
    if (own[key] !== undefined) report(key, `this applies only with ${needs}; remove it`);
  const required = (eksName === undefined && REQUIRED_OUTSIDE_EKS[access]) || {};
  for (const [key, what] of Object.entries(required))
    if (valueAt(settings, key) === undefined) report(key, `access: ${access} needs ${what}; add ${key}`);
  if (hasStack(spoke)) checkTarget(props, own, target, ['spokes', id], findings);
  else if (props.publisher)
    report(
      access === 'exec' ? 'exec' : 'access',
      "the fleet's owner has to list a spoke that needs this; remove it, or ask them",
    );
  if (own.clusterResources !== undefined && !settings.namespaces)
    report('clusterResources', rules.CLUSTER_RESOURCES_UNNEEDED);
  if (settings.clusterGone && settings.state !== 'retired')
    report('clusterGone', 'this applies only with state: retired; add that, or remove it');
  if (own.podIdentityAgent && Object.values(podRolesOf(settings)).every(({ identity }) => identity === 'irsa'))
    report('podIdentityAgent', 'this applies only with podRoles that use Pod Identity; remove it');
  checkLeftOut(own, [props.spokeDefaults, spoke.account?.defaults], ['spokes', id], findings);
  if (settings.roleArn && principalKey(settings.roleArn) !== principalKey(hubRoleArnOf(fleet)))
    report('roleArn', foreignArnProblem(settings.roleArn, target));
  checkRole(spoke, report);
  checkGateway(fleet, spoke, findings);
}

/** Checks each placeholder where it is written, so that a mistake in a default is reported once. */
function checkPlaceholders({ hub, spokes }: HubFleet, findings: Findings): void {
  const reported = new Set<string>();
  for (const { value, path, problem } of [hub, ...spokes].flatMap(({ annotations }) => Object.values(annotations))) {
    const isParameter = typeof value === 'object' && 'ssm' in value && !looksLikeToken(value.ssm);
    const fault = problem ?? (isParameter ? rules.parameterName(value.ssm) : undefined);
    if (fault === undefined || reported.has(path.join())) continue;
    reported.add(path.join());
    findings.error(path, fault);
  }
}

/**
 * Where spokes are the only source of their account's login, they must agree. Picking one of them would move the
 * others from stack to stack whenever a spoke is added.
 */
function checkAccountLogins(fleet: HubFleet, findings: Findings): void {
  for (const [account, { name, spokes, spokesApart }] of accountStacksOf(fleet)) {
    const dissenter = spokesApart.find(canShareStack);
    if (!dissenter || !takesLoginFromSpokes(fleet.props, fleet.hub.target, account)) continue;
    const [first] = spokes.keys();
    findings.error(
      ['spokes', dissenter.id],
      `this spoke and ${first} log in to account ${account} differently, so it is not clear which login ${name} has; ` +
        'add the account and its login to accounts, or set ownStack: true on each spoke that has another login',
    );
  }
}

export function checkSpokeKeys(fleet: HubFleet, findings: Findings): void {
  for (const spoke of fleet.spokes) checkSpoke(fleet, spoke, findings);
  for (const [alias, account] of sortedEntries(fleet.props.accounts))
    checkLeftOut(account, [fleet.props.spokeDefaults], ['accounts', alias], findings);
  checkPlaceholders(fleet, findings);
  checkAccountLogins(fleet, findings);
}
