// Which keys of a fleet and of its hub go together. A construct has no such keys to disagree, since it takes one value.
import { DEFAULT_PROJECT } from '../../argocd/objects';
import { foreignArnProblem } from '../../base/arn';
import { withoutUndefined } from '../../base/documents';
import { type Findings, show } from '../../base/problems';
import { accountIdOf, accountProblem, checkTarget } from '../accounts';
import { hasHub, type HubFleet, type ResolvedFleet } from '../resolve';
import type { FleetProps, HubSettings } from '../schema/fleet';

const REGISTRY_KEYS = [
  'discover',
  'repositories',
  'teams',
  'projects',
  'lockDefaultProject',
  'applications',
  'applicationSets',
  'external',
  'waves',
] as const;
const AWS_KEYS = [
  'spokes',
  'spokeDefaults',
  'spokeStacks',
  'accounts',
  'organization',
  'iam',
  'tags',
  'handoff',
  'kubernetesAuth',
  'publisher',
  'serving',
] as const;
const OWNERS_FILE = "this belongs in the file of the fleet's owner; remove it";

const RELEASE_REASONS: Record<string, string> = {
  values: 'it takes no Helm values, and reads the few settings that AWS supports from an argocd-cm of your own',
  shards: 'AWS scales it by itself',
  highAvailability: 'AWS keeps it available by itself',
  version: 'AWS chooses its version',
};
const POD_KEYS = ['identity', 'oidcProvider', 'annotateServiceAccounts', 'selfAssume'] as const;
/** The keys of `hub.argocd` that describe an Argo CD. All others configure the Helm release. */
const DESCRIBING_KEYS = ['install', 'serviceAccounts', 'shards'];
const UNLESS_OURS = 'this applies only with an identity that the library manages; remove it';

const givenKeys = (section: object = {}) => Object.keys(withoutUndefined({ ...section }));

function checkEksRunsIt({ publisher }: FleetProps, settings: HubSettings, findings: Findings): void {
  for (const key of givenKeys(settings.argocd).filter((each) => each !== 'managed')) {
    const reason = RELEASE_REASONS[key] ?? 'there is no Helm release and no pod';
    findings.error(['hub', 'argocd', key], `EKS runs this Argo CD, so ${reason}; remove this`);
  }
  for (const key of POD_KEYS.filter((each) => settings[each] !== undefined))
    findings.error(['hub', key], "EKS runs this Argo CD outside the cluster, as the capability's role; remove this");
  if (settings.podIdentityAgent && !settings.podRoles)
    findings.error(['hub', 'podIdentityAgent'], 'EKS runs this Argo CD, so only podRoles need the agent; remove this');
  if (settings.ecrLogin)
    findings.error(['hub', 'ecrLogin'], 'this applies only where a job renews credentials: { ecr: true }; remove it');
  if (!publisher && !settings.argocd?.managed?.identityCenter)
    findings.error(
      ['hub', 'argocd', 'managed', 'identityCenter'],
      "EKS's Argo CD has no other login; add identityCenter.instanceArn",
    );
}

function checkInCluster({ repositories = {} }: FleetProps, settings: HubSettings, findings: Findings): void {
  const { argocd, identity, oidcProvider, podIdentityAgent, podRoles, roleArn } = settings;
  if (argocd?.install === false) {
    for (const key of givenKeys(argocd).filter((each) => !DESCRIBING_KEYS.includes(each)))
      findings.error(['hub', 'argocd', key], 'this configures the Helm release, and install is false; remove it');
  } else if (argocd?.serviceAccounts)
    findings.error(
      ['hub', 'argocd', 'serviceAccounts'],
      'this applies only with install: false; set <component>.serviceAccount.name in values',
    );
  if (identity !== 'existing') return;
  if (!roleArn)
    findings.error(['hub', 'identity'], "identity: existing needs the role that Argo CD's pods have; add roleArn");
  if (oidcProvider !== undefined) findings.error(['hub', 'oidcProvider'], UNLESS_OURS);
  const hasOtherPods =
    podRoles !== undefined || Object.values(repositories).some(({ credentials }) => credentials?.ecr);
  if (podIdentityAgent && !hasOtherPods) findings.error(['hub', 'podIdentityAgent'], UNLESS_OURS);
}

function checkAccounts({ props, spokes }: HubFleet, findings: Findings): void {
  const { accounts, spokeDefaults: { account } = {}, discover } = props;
  if (account !== undefined) findings.error(['spokeDefaults', 'account'], accountProblem(props, account));
  discover?.accounts.forEach((name, index) =>
    findings.error(['discover', 'accounts', index], accountProblem(props, name)),
  );
  const listed = new Set(spokes.map(({ target }) => target.account));
  const publishing = (discover?.accounts ?? []).map((each) => accountIdOf(props, each)).filter((id) => !listed.has(id));
  const aliasOf = new Map<string, string>();
  for (const [alias, settings] of Object.entries(accounts ?? {})) {
    const other = aliasOf.get(settings.id);
    aliasOf.set(settings.id, alias);
    if (other)
      findings.error(
        ['accounts', alias, 'id'],
        `account ${settings.id} already has the alias ${show(other)}; keep one`,
      );
    for (const key of ['labels', 'annotations'] as const) {
      if (!publishing.includes(settings.id) || !settings[key]) continue;
      findings.error(
        ['accounts', alias, key],
        'a discovered cluster has only what its publisher gives it; list the cluster, or remove these',
      );
    }
  }
}

export function checkHubKeys(fleet: ResolvedFleet, findings: Findings): void {
  const { props } = fleet;
  const refuseAll = (keys: readonly (keyof FleetProps)[], problem: string) => {
    for (const key of keys.filter((each) => props[each] !== undefined)) findings.error([key], problem);
  };
  if (!hasHub(fleet)) {
    refuseAll([...AWS_KEYS, ...REGISTRY_KEYS], 'this needs a hub; add hub, or remove it');
    if (Object.keys(props.tanzu ?? {}).length === 0)
      findings.error(['hub'], 'a fleet needs a hub; add hub with its cluster, account and region, or a tanzu site');
    return;
  }
  const { settings, target } = fleet.hub;
  for (const key of ['account', 'region'] as const)
    if (!target[key]) findings.error(['hub', key], `the hub's ${key} is required; add it, or give the cluster's ARN`);
  checkTarget(props, settings, target, ['hub'], findings);
  (settings.argocd?.managed ? checkEksRunsIt : checkInCluster)(props, settings, findings);
  checkAccounts(fleet, findings);
  if (props.lockDefaultProject && props.projects?.[DEFAULT_PROJECT])
    findings.error(['lockDefaultProject'], 'projects.default already says what that project may do; keep one');
  if (!props.publisher) return;
  refuseAll(props.tanzu ? REGISTRY_KEYS : [...REGISTRY_KEYS, 'secrets'], OWNERS_FILE);
  if (settings.secrets) findings.error(['hub', 'secrets'], OWNERS_FILE);
  findings.error(['handoff', 'role'], foreignArnProblem(props.handoff?.role, target));
}
