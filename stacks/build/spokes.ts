// Builds each spoke, in a stack of its own or in its account's.
import { Construct } from 'constructs';
import {
  AccountGuard,
  ArgoCdHub,
  AwsAuth,
  ClusterLogin,
  EksClusterRef,
  type EksSpoke,
  type EksSpokeOptions,
  type FleetEksSpoke,
  type FleetSpokeOptions,
  type FleetTokenSpoke,
  type IFleetSpoke,
  type OwnHub,
  type PodRoles,
  type PrincipalOptions,
  type RecordedHub,
  RemoteHub,
  RoleRef,
  SpokeAccess,
  SpokeHolder,
  type SpokeRecord,
  SpokeRole,
  type TeamOptions,
  type TokenSpoke,
} from '../../src';
import { clusterArnOf } from '../../src/aws/capability';
import { principalKey } from '../../src/base/arn';
import { stackNames } from '../../src/base/names';
import { hasStack } from '../../src/fleet/access';
import { bySource } from '../../src/fleet/annotations';
import { type HubFleet, hubRoleArnOf, type ResolvedSpoke } from '../../src/fleet/resolve';
import type { ResolvedAccountStack } from '../../src/fleet/stacks';
import { ownStackPins, RETIRED_MARK, SPOKE_PINS, spokePrefix } from '../../src/stored/permanent-settings';
import { describeStack } from '../../src/terraform/apply-order';
import type { AwsProvider } from '../../src/terraform/bindings';
import { idFor } from '../../src/terraform/ids';
import { movePin } from '../../src/terraform/pin';
import type { AwsStack } from '../aws-stack';
import {
  annotationsIn,
  type BuildContext,
  podRoleOptions,
  recordsOf,
  recordsProvider,
  standbyOptions,
} from './context';
import { kindOfHubIn } from './hub';
import { inSpoke } from './key-paths';
import { actAsOwnStack } from './spoke-scope';
import { teamsWithPeople } from './teams';

/** The constructs of one spoke. All are absent when the spoke is retired or handed back. */
export interface SpokeConstructs {
  /** Absent for a cluster that is not EKS. */
  readonly cluster?: EksClusterRef;
  readonly spoke?: EksSpoke | TokenSpoke;
  readonly record?: SpokeRecord;
  /** Absent when the spoke has no `podRoles`. */
  readonly podRoles?: PodRoles;
}

/** One spoke in its account's stack. */
export interface AccountSpoke {
  /**
   * Stands for the spoke's own stack. Your own resources here get the spoke's region and tags, and
   * `argocd-fleet move-spokes` moves them with it.
   */
  readonly scope: Construct;
  readonly cluster?: EksClusterRef;
  readonly spoke?: EksSpoke;
  readonly record?: SpokeRecord;
  readonly podRoles?: PodRoles;
}

/** The construct of an account's stack that holds one scope for each spoke. */
export const SPOKES_ID = 'Spokes';

const isLeaving = ({ settings: { state } }: ResolvedSpoke) => state === 'manual' || state === 'retired';
const keepsAccess = (spoke: ResolvedSpoke) => hasStack(spoke) && spoke.settings.state !== 'retired';

const constructsOf = <Spoke extends IFleetSpoke>(resolved: ResolvedSpoke, spoke?: Spoke) =>
  !spoke || isLeaving(resolved)
    ? {}
    : { spoke, cluster: spoke.cluster, record: spoke.record, podRoles: spoke.podRoles };

/** The keys of a spoke that are its secret's. */
function secretOptions({ settings }: ResolvedSpoke) {
  const { name, project, labels, shard, paused, proxyUrl, tlsServerName, namespaces, clusterResources, state } =
    settings;
  const { secretName, acknowledge } = settings.adopt ?? {};
  const adoptSecret = secretName === undefined ? undefined : { secretName, acknowledge };
  const shared = { name, project, labels, shard, paused, proxyUrl, tlsServerName, namespaces, clusterResources };
  return { ...shared, adoptSecret, unregistered: state === 'unregistered' };
}

function roleOptions(fleet: HubFleet, { settings, target }: ResolvedSpoke): Pick<EksSpokeOptions, 'role' | 'adopt'> {
  const byArn = (arn: string) =>
    principalKey(arn) === principalKey(hubRoleArnOf(fleet))
      ? SpokeRole.assumedHub(arn)
      : SpokeRole.existing(RoleRef.fromArn(arn));
  const named = { hub: SpokeRole.hub, dedicated: () => SpokeRole.dedicated(target.iam) };
  const role = settings.roleArn ? byArn(settings.roleArn) : settings.role && named[settings.role]();
  const { roleArn, accessEntry, acknowledge } = settings.adopt ?? {};
  // A secret that names no role logs in as the hub role, so the entry to import is the hub role's.
  const adopted = roleArn ? byArn(roleArn) : accessEntry ? SpokeRole.hub() : undefined;
  return { role, adopt: adopted && { role: adopted, accessEntry, acknowledge } };
}

export class SpokeStacksBuilder {
  /** By id. */
  readonly built = new Map<string, IFleetSpoke>();

  private readonly roster: string[];
  private teams?: Record<string, TeamOptions>;

  constructor(
    private readonly fleet: HubFleet,
    private readonly context: BuildContext,
  ) {
    this.roster = fleet.spokes.filter(keepsAccess).map(({ id, target }) => `${target.account}/${id}`);
  }

  ownStack(stack: AwsStack, resolved: ResolvedSpoke): SpokeConstructs {
    const { fleet, context } = this;
    const { id, settings, eksName, target, access } = resolved;
    describeStack(stack, { holds: { fleet: fleet.name, spokes: [id] } });
    context.keys.add(stack.node.path, inSpoke(resolved));
    const spoke = context.attempt(['spokes', id], () => {
      const cluster = eksName === undefined ? undefined : stack.lookUpCluster(eksName);
      const login = cluster
        ? stack.logInTo(cluster, fleet.props)
        : ClusterLogin.kubeconfig(stack, 'Login', { path: '', ...settings.kubeconfig });
      // The provider is there for every kind of access: Terraform needs it to remove what an earlier kind made.
      void login.kubernetes;
      const { remote, hub } = this.readHub(stack, recordsProvider(fleet, stack), resolved);
      // A purge finds the rows again by the same owner.
      const rows = cluster && { cluster, owner: `${fleet.name}/${id}`, login: target };
      const awsAuth = rows && access === 'aws-auth' ? new AwsAuth(stack, 'AwsAuth', rows) : undefined;
      const options = this.optionsOf(stack, resolved, cluster);
      const { server, caData, insecure, tokenVersion } = settings;
      const made =
        cluster && access !== 'token'
          ? hub.addEksSpoke(id, {
              ...options,
              ...roleOptions(fleet, resolved),
              cluster,
              fenceLogin: login,
              access: awsAuth && SpokeAccess.awsAuth(awsAuth, login),
            })
          : hub.addTokenSpoke(id, {
              ...options,
              cluster,
              login,
              server,
              caData,
              insecure,
              tokenVersion,
              account: target.account,
              adoptedRole: roleOptions(fleet, resolved).adopt?.role,
            });
      this.leave(made, resolved, access === 'access-entry' ? [remote, login] : [remote]);
      const kind = { isToken: access === 'token', isEks: !!cluster, isRetired: settings.state === 'retired' };
      for (const [pin, names] of Object.entries(ownStackPins(kind))) movePin(stack, pin, names);
      const stays = !isLeaving(resolved);
      if (rows && stays) AwsAuth.mayHaveRows(stack, rows);
      // The rows go only once their successors are there.
      const successors = [made, ...Object.values(made.principals).map(({ grant }) => grant)].flatMap(
        ({ ready }) => ready,
      );
      if (rows && settings.removeAwsAuthRows)
        AwsAuth.purge(stack, 'AwsAuthPurge', { ...rows, dependsOn: stays ? successors : undefined });
      return made;
    });
    return constructsOf(resolved, spoke);
  }

  accountStack(stack: AwsStack, { spokes, spokesApart }: ResolvedAccountStack): Record<string, AccountSpoke> {
    const { fleet, context } = this;
    const { account } = stack.target;
    describeStack(stack, { holds: { fleet: fleet.name, spokes: [...spokes.keys()] } });
    // The provider is there even without spokes: Terraform needs it to remove the record of the last one.
    const provider = recordsProvider(fleet, stack);
    const scopes = new Construct(stack, SPOKES_ID);
    const held = [...spokes.values()];
    // The hub's record goes with the last spoke to leave, so that the stack still plans once the hub is gone.
    const lastToLeave = held.every(isLeaving) ? held.at(-1) : undefined;
    let link: ReturnType<typeof this.readHub> | undefined;
    const made = held.map((resolved) => {
      const { id, target } = resolved;
      const { hub, remote } = (link ??= this.readHub(stack, provider, resolved));
      const scope = new Construct(scopes, idFor(id));
      context.keys.add(scope.node.path, inSpoke(resolved));
      const spoke = context.attempt(['spokes', id], () =>
        this.addToAccount(stack, scope, resolved, hub, resolved === lastToLeave ? [remote] : []),
      );
      actAsOwnStack(scope, target, stack);
      return [id, { ...constructsOf(resolved, spoke), scope }] as const;
    });
    for (const { id } of spokesApart)
      SpokeHolder.elsewhere(new Construct(scopes, idFor(id)), id, stackNames.spoke(fleet.name, id));
    // With no spoke to guard, the stack reads no record, so that it still plans once the hub is gone.
    if (!held.every(isLeaving) || this.roster.some((line) => !line.startsWith(account))) {
      const guard = { ...recordsOf(fleet), provider, account, publisher: fleet.props.publisher, spokes: this.roster };
      new AccountGuard(stack, 'AccountGuard', { ...guard, hub: lastToLeave ? undefined : link?.remote });
    }
    return Object.fromEntries(made);
  }

  /** The registry's stack reads such a spoke's annotations. */
  addWithoutStack(hub: OwnHub, registry: AwsStack, resolved: ResolvedSpoke): void {
    const { id, settings } = resolved;
    const { server = '', exec = { command: '' }, tokenParameter = '', caData, insecure, state = 'active' } = settings;
    const { adoptSecret: adopt, ...options } = secretOptions(resolved);
    const annotations =
      state === 'active'
        ? annotationsIn(registry, `Annotations-${id}`, resolved.annotations, { provider: registry.provider })
        : bySource(resolved.annotations).texts;
    this.context.keys.add(`${hub.clusterRegistry?.node.path}/${id}`, inSpoke(resolved));
    const shared = { ...options, server, caData, insecure, annotations, adopt };
    const cluster =
      resolved.access === 'exec'
        ? hub.addExecCluster(id, { ...shared, exec })
        : hub.addStoredTokenCluster(id, { ...shared, tokenParameter });
    if (state === 'retired') cluster.retire();
    if (state === 'manual') cluster.handBack();
  }

  private addToAccount(
    stack: AwsStack,
    scope: Construct,
    resolved: ResolvedSpoke,
    hub: RecordedHub,
    neededOnlyByIt: Construct[],
  ) {
    const { id, eksName = id, target, settings } = resolved;
    const orPause = settings.adopt ? '' : ', or paused: true if it will be back';
    const ifMissing = `If it was deleted, set state: retired on spokes.${id}${orPause}. Otherwise correct that spoke's cluster or region.`;
    const cluster = EksClusterRef.lookup(scope, 'Cluster', {
      name: eksName,
      provider: stack.provider,
      account: target.account,
      region: target.region,
      ifMissing: isLeaving(resolved) ? undefined : ifMissing,
    });
    const spoke = hub.addEksSpoke(id, {
      ...this.optionsOf(scope, resolved, cluster),
      ...roleOptions(this.fleet, resolved),
      cluster,
    });
    SpokeHolder.here(scope, spoke);
    const retiredMarks = [RETIRED_MARK, SPOKE_PINS.eks.Held].map((name) => spokePrefix(id) + name);
    if (settings.state === 'retired') movePin(scope, RETIRED_MARK, retiredMarks);
    this.leave(spoke, resolved, neededOnlyByIt);
    return spoke;
  }

  private readHub(stack: AwsStack, provider: AwsProvider, resolved: ResolvedSpoke) {
    const { props, hub } = this.fleet;
    const records = recordsOf(this.fleet);
    // A spoke that is leaving is built as it was deployed, and only an access entry serves every kind of hub.
    const kind = resolved.access === 'access-entry' || !isLeaving(resolved) ? kindOfHubIn(this.fleet) : {};
    const remote = new RemoteHub(stack, 'Hub', {
      ...records,
      provider,
      ...kind,
      clusterArn: clusterArnOf(hub.target, hub.eksName),
    });
    const { publisher, handoff } = props;
    const options = {
      ...records,
      account: hub.target.account,
      remote,
      kmsKey: handoff?.kmsKey,
      teams: publisher === undefined ? (this.teams ??= teamsWithPeople(this.fleet)) : undefined,
      ...standbyOptions(this.fleet),
    };
    return {
      remote,
      hub: ArgoCdHub.fromRecord(stack, 'Fleet', { ...options, publisher, listed: publisher === undefined }),
    };
  }

  private optionsOf(scope: Construct, resolved: ResolvedSpoke, cluster?: EksClusterRef): FleetSpokeOptions {
    const { settings, target, annotations } = resolved;
    // This only opens the port. The routes are in the network stacks, where several spokes can share them.
    const { transitGateway, allowFrom = transitGateway?.hub.cidrs, existing } = settings.network ?? {};
    const { texts, unknownKeys } = bySource(annotations);
    return {
      ...secretOptions(resolved),
      ...podRoleOptions(settings),
      scope,
      iam: target.iam,
      annotations: isLeaving(resolved) ? texts : annotationsIn(scope, 'Annotations', annotations, cluster?.placement),
      annotationsFromSpoke: unknownKeys,
      principals: settings.principals as Record<string, PrincipalOptions> | undefined,
      network: allowFrom && { allowFrom },
      existingNetworkPath: existing === true || settings.proxyUrl !== undefined,
    };
  }

  private leave(spoke: FleetEksSpoke | FleetTokenSpoke, { id, settings }: ResolvedSpoke, alongWith: Construct[]): void {
    this.built.set(id, spoke);
    if (settings.state === 'manual') spoke.handBack({ alongWith, removeLookup: true });
    if (settings.state === 'retired')
      spoke.retire({ alongWith, removeLookup: true, clusterGone: settings.clusterGone });
  }
}
