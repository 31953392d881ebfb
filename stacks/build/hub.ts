// Builds the hub, and what it writes into the registry's stack.
import { TerraformOutput } from 'cdktf';
import { Construct } from 'constructs';
import {
  Application,
  type ApplicationOptions,
  ApplicationSet,
  type ApplicationSetOptions,
  type AppProjectOptions,
  ArgoCdHub,
  ArgoCdInstallation,
  type EcrLoginOptions,
  HubIdentity,
  type HubKindOptions,
  type HubOptions,
  ManagedArgoCdHub,
  type OwnHub,
  type PodIdentityAgent,
  RepositoryCredentials,
  type RepositoryType,
  RoleRef,
  SecretSource,
  type SecretStorage,
  type StandbyOptions,
  type TeamOptions,
} from '../../src';
import { sortedEntries, unique } from '../../src/base/documents';
import { ecrRoleName, IN_CLUSTER_NAME, roleArn } from '../../src/base/names';
import type { KeyPath } from '../../src/base/problems';
import { accountIdOf, targetOf } from '../../src/fleet/accounts';
import { bySource } from '../../src/fleet/annotations';
import type { HubFleet } from '../../src/fleet/resolve';
import type { SecretSourceSettings } from '../../src/fleet/schema/credentials';
import type { HubSettings } from '../../src/fleet/schema/fleet';
import { HUB_PINS } from '../../src/stored/permanent-settings';
import { explain } from '../../src/terraform/explain';
import { idFor } from '../../src/terraform/ids';
import { movePin } from '../../src/terraform/pin';
import type { AwsStack } from '../aws-stack';
import { annotationsIn, type BuildContext, podRoleOptions, standbyOptions } from './context';
import { inPodRoles, inTeams, renamed, type Translation } from './key-paths';

function identityOf({ identity, podIdentityAgent, oidcProvider }: HubSettings): HubIdentity {
  if (identity === 'existing') return HubIdentity.existing();
  const hasOwnProvider = oidcProvider === 'create';
  return identity === 'irsa'
    ? HubIdentity.irsa({ createOidcProvider: hasOwnProvider, keepAgent: podIdentityAgent === 'install' })
    : HubIdentity.podIdentity({ agent: podIdentityAgent as PodIdentityAgent, keepOidcProvider: hasOwnProvider });
}

/** Both kinds have the id `Hub`, so that a fleet which moves from one to the other keeps its hub role. */
function createHub(
  stack: AwsStack,
  settings: HubSettings,
  options: HubOptions & StandbyOptions,
): ArgoCdHub | ManagedArgoCdHub {
  const {
    argocd: { managed, install, serviceAccounts, ...release } = {},
    state,
    selfAssume,
    annotateServiceAccounts,
  } = settings;
  const role = settings.roleArn === undefined ? undefined : RoleRef.fromArn(settings.roleArn);
  if (managed?.identityCenter) {
    const { identityCenter, namespaces: inClusterNamespaces, ...capability } = managed;
    const keepAgent = settings.podIdentityAgent === 'install';
    const props = { ...options, ...capability, identityCenter, inClusterNamespaces, role, keepAgent };
    if (state === 'manual') return ManagedArgoCdHub.handBack(stack, 'Hub', props);
    const hub = new ManagedArgoCdHub(stack, 'Hub', props);
    explain(new TerraformOutput(stack, 'argocd_url', { value: hub.url }), 'People log in to Argo CD here.');
    return hub;
  }
  const installation =
    install === false ? ArgoCdInstallation.existing(serviceAccounts, release.shards) : ArgoCdInstallation.helm(release);
  const ecrLogin = settings.ecrLogin as EcrLoginOptions | undefined;
  const identity = identityOf(settings);
  const props = { ...options, installation, identity, role, selfAssume, annotateServiceAccounts, ecrLogin };
  return state === 'manual' ? ArgoCdHub.handBack(stack, 'Hub', props) : new ArgoCdHub(stack, 'Hub', props);
}

export function buildHub(fleet: HubFleet, stack: AwsStack, registry: AwsStack): OwnHub {
  const { name: fleetName, props } = fleet;
  const { settings, target, eksName, annotations } = fleet.hub;
  const { organization, handoff, discover, external } = props;
  const { namespace, inCluster, labels, gitOpsBridge, propagationSeconds } = settings;
  for (const [pin, names] of Object.entries(HUB_PINS)) movePin(stack, pin, names);
  const cluster = stack.lookUpCluster(eksName);
  const publishers = unique((discover?.accounts ?? []).map((account) => accountIdOf(props, account))).sort();
  const accounts = Object.fromEntries(publishers.map((account) => [account, targetOf(props, { account }, target).iam]));
  // The secret of a hub that is handed back is no longer written, so nothing is read for it.
  const read =
    settings.state === 'manual'
      ? bySource(annotations).texts
      : annotationsIn(registry, `Annotations-${IN_CLUSTER_NAME}`, annotations, { provider: registry.provider });
  const ofPrimary =
    target.primary && target.primary.account !== target.account
      ? registry.providerFor('primary', target.primary, "The fence goes on a role in the primary's account.")
      : undefined;
  const hub = createHub(stack, settings, {
    ...standbyOptions(fleet, ofPrimary),
    ...{
      fleetName,
      cluster,
      namespace,
      organization,
      handoff,
      external,
      inCluster,
      labels,
      gitOpsBridge,
      propagationSeconds,
    },
    ...podRoleOptions(settings),
    login: stack.logInTo(cluster, props),
    companions: stack,
    registry,
    registryLogin: registry.logInTo(registry.lookUpCluster(eksName), props),
    iam: target.iam,
    annotations: settings.annotations && read,
    discover: discover && { ...discover, accounts },
    secrets: props.secrets as SecretStorage | undefined,
  });
  // An account of the organization that the file does not describe names its roles as the fleet does.
  if (organization && ArgoCdHub.isHub(hub)) hub.allowSpokeRoles('*', props.iam);
  explain(
    new TerraformOutput(stack, 'hub_role_arn', { value: hub.roleArn }),
    'Roles of your own must trust this one, for Argo CD to assume them.',
  );
  return hub;
}

interface Stores<Source> {
  fromSsm(name: string): Source;
  fromSecretsManager(secretId: string): Source;
}

const readFrom = <Source>(stores: Stores<Source>, { ssm, secretsManager = '' }: SecretSourceSettings) =>
  ssm === undefined ? stores.fromSecretsManager(secretsManager) : stores.fromSsm(ssm);

/** Adds the fleet's secrets, repositories, projects, Applications and sets. */
export function addObjects(
  { name: fleetName, props, hub: { settings, target } }: HubFleet,
  hub: OwnHub,
  context: BuildContext,
): void {
  const { gitOps } = hub;
  const addEach = <Settings>(
    path: KeyPath,
    map: Record<string, Settings> | undefined,
    add: (name: string, settings: Settings) => void,
  ) => {
    for (const [name, each] of sortedEntries(map)) context.attempt([...path, name], () => add(name, each));
  };
  addEach(['hub', 'secrets'], settings.secrets, (name, source) =>
    hub.addSecret(name, { source: readFrom(SecretSource, source) }),
  );
  addEach(['repositories'], props.repositories, (name, { credentials, type, ...repository }) =>
    hub.addRepository(name, {
      ...repository,
      type: type as RepositoryType | undefined,
      credentials: credentials?.ecr
        ? RepositoryCredentials.ecr()
        : credentials && readFrom(RepositoryCredentials, credentials),
    }),
  );
  if (props.lockDefaultProject) hub.lockDefaultProject();
  addEach(['teams'], props.teams, (name, team) => hub.addTeam(name, team as TeamOptions));
  addEach(['projects'], props.projects, (name, project) => hub.addProject(name, project as AppProjectOptions));
  // These name their project, which may be `default` or someone else's.
  const [applications, sets] = [new Construct(gitOps, 'Application'), new Construct(gitOps, 'ApplicationSet')];
  addEach(
    ['applications'],
    props.applications,
    (name, each) => new Application(applications, idFor(name), { ...(each as ApplicationOptions), gitOps, name }),
  );
  addEach(
    ['applicationSets'],
    props.applicationSets,
    (name, each) => new ApplicationSet(sets, idFor(name), { ...(each as ApplicationSetOptions), gitOps, name }),
  );

  if (!ArgoCdHub.isHub(hub) || !hub.ecrPullRole) return;
  const value = roleArn(target, target.iam, ecrRoleName(fleetName, target.iam));
  explain(
    new TerraformOutput(hub.node.scope as Construct, 'ecr_role_arn', { value }),
    'The policy of a repository in another account must let this role pull.',
  );
}

const RELEASE_KEYS = [
  'version',
  'chart',
  'repository',
  'releaseName',
  'timeoutSeconds',
  'highAvailability',
  'shards',
  'values',
];

const CAPABILITY_KEYS = ['identityCenter', 'admins', 'editors', 'viewers', 'vpcEndpoints'];

const TOP_KEYS = [
  'spokes',
  'repositories',
  'projects',
  'applications',
  'applicationSets',
  'discover',
  'handoff',
  'secrets',
  'standbyOf',
  'serving',
];

export const inHubStack: Translation = ([id, ...ids], props) => {
  const [prop = ''] = props;
  if (id === 'Teams') return inTeams(ids, props);
  if (id === 'PodRoles') return ['hub', ...inPodRoles(ids, props)];
  if (id === 'Registrar' && prop === 'accounts') return ['spokes'];
  if (TOP_KEYS.includes(String(prop))) return props;
  if (RELEASE_KEYS.includes(String(prop))) return ['hub', 'argocd', ...props];
  if (CAPABILITY_KEYS.includes(String(prop))) return ['hub', 'argocd', 'managed', ...props];
  return [
    'hub',
    ...renamed(
      { role: ['roleArn'], iam: ['account'], inClusterNamespaces: ['argocd', 'managed', 'namespaces'] },
      props,
    ),
  ];
};

/** Sets the public members of the hub's stack and of the registry's. */
export function exposeHub(fleet: HubFleet, hub: OwnHub, stack: AwsStack, registry: AwsStack): void {
  const { cluster, login, record, registrar, podRoles, gitOps, clusterRegistry } = hub;
  const running = fleet.hub.settings.state === 'manual' ? {} : { [ArgoCdHub.isHub(hub) ? 'hub' : 'managedHub']: hub };
  Object.assign(stack, { cluster, login, record, registrar, podRoles, ...running });
  Object.assign(registry, { cluster: gitOps.login.cluster, login: gitOps.login, registry: clusterRegistry, gitOps });
}

/** The kind of hub that the file describes, for the spokes' stacks. */
export const kindOfHubIn = ({ hub }: HubFleet): HubKindOptions => ({
  managed: hub.settings.argocd?.managed !== undefined,
});
