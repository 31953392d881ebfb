import { type ITerraformDependable, TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import type { ArgoCdObject } from '../argocd/objects';
import { foreignArnProblem } from '../base/arn';
import { DEFAULT_NAMESPACE, hubRoleName, type IamOptions, IN_CLUSTER_NAME, inClusterName } from '../base/names';
import type { FleetError } from '../base/problems';
import * as rules from '../base/rules';
import { ClusterLogin } from '../cluster/cluster-login';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { plannedRoleArn, type RoleRef } from '../cluster/roles';
import type { GitOps } from '../gitops/git-ops';
import type { HubRecord } from '../handoff/hub-record';
import type { Registrar } from '../handoff/registrar';
import { RemoteHub } from '../handoff/remote-hub';
import { AppInventory } from '../inventory/app-inventory';
import type { HubEntry, SpokeEntry } from '../inventory/entries';
import { type IHub, kindOfHub } from '../inventory/hub';
import { PodRoles } from '../pod-roles/pod-roles';
import type { ClusterRegistry } from '../registry/cluster-registry';
import { spokeAccountOnHub } from '../stored/permanent-settings';
import { checkArguments } from '../terraform/arguments';
import { isToken } from '../terraform/encode';
import { forget } from '../terraform/forget';
import { idFor } from '../terraform/ids';
import { Pin } from '../terraform/pin';
import { check, checkFlags, refusal, refuse } from '../terraform/refuse';
import { objectTo } from '../terraform/report';
import type { IFleetSpoke } from './fleet-spoke';
import { HubBase } from './hub-base';
import type { HubOptions } from './hub-options';
import { HubRecords } from './hub-records';
import {
  type HubExecClusterOptions,
  HubSecrets,
  type HubStoredTokenClusterOptions,
  type IExecCluster,
  orderStacks,
} from './hub-secrets';
import { handBackHub } from './pins';
import { type HubLink, SpokeBuilder, type SpokeHome, withRoleAnnotations } from './spoke-builder';
import type { Standby } from './standby';
import { TeamHost } from './teams/access';
import type { TeamOptions } from './teams/options';
import { type ITeamHub, Team } from './teams/team';

/** @internal What each kind of hub says of itself, once it has made Argo CD. */
export interface HubFacts extends Omit<HubEntry, 'owner' | 'destination' | 'kind'> {
  readonly roleArn: string;
  readonly roleId?: string;
  readonly ready: ITerraformDependable[];
  /** The types of resource that serve only Terraform, which a hand-back therefore deletes. */
  readonly bookkeeping?: readonly string[];
}

/** A hub that this app makes. It knows everything that was added to it, and wires the stacks that this takes. */
export abstract class OwnHub extends HubBase implements ITeamHub {
  readonly fleetName: string;
  readonly cluster: EksClusterRef;
  /** Terraform's way into the hub's cluster, in the hub's stack. */
  readonly login: ClusterLogin;
  readonly namespace: string;
  readonly roleArn!: string;
  readonly roleId?: string;
  /** What to depend on to come after the hub. */
  readonly ready: ITerraformDependable[] = [];
  /** Absent if the hub has none, or is handed back. */
  readonly podRoles?: PodRoles;

  /** @internal */
  protected _records?: HubRecords;
  /** @internal */
  protected _standby?: Standby;

  private companionScope?: Construct;
  private clusters?: HubSecrets;
  private entry!: HubEntry;
  private roleAnnotations: Record<string, string> = {};

  /** @internal */
  protected constructor(
    scope: Construct,
    id: string,
    /** @internal */
    protected readonly _options: HubOptions,
  ) {
    super(scope, id);
    const { fleetName, cluster, namespace = DEFAULT_NAMESPACE } = _options;
    refuse(this, 'fleetName', rules.dnsLabel(fleetName));
    check(this, 'namespace', namespace, rules.dnsLabel);
    check(this, 'organization', _options.organization, rules.organizationId);
    checkFlags(this, _options, 'inCluster', 'gitOpsBridge');
    this.fleetName = fleetName;
    this.cluster = cluster;
    this.namespace = namespace;
    // The login stays beside the hub, since Terraform needs its providers to forget a hub that is handed back.
    this.login = _options.login ?? ClusterLogin.eks(scope, `${id}-login`, cluster);
    this._destination = { login: this.login, namespace };
  }

  /** The hub's record. Absent without a `registry`. */
  get record(): HubRecord | undefined {
    return this._records?.record;
  }

  /** Absent until another account has to write records, and where `handoff.role` takes its place. */
  get registrar(): Registrar | undefined {
    return this._records?.registrar;
  }

  /** Makes the secrets of the spokes in other stacks. Absent without a `registry`. */
  get clusterRegistry(): ClusterRegistry | undefined {
    return this.clusters?.registry;
  }

  /** Gives a team a confined project, its namespaces and `kubectl` access, on each cluster that it selects, now or later. */
  addTeam(id: string, options: TeamOptions): Team {
    checkArguments('OwnHub.addTeam', this, id, options);
    return new Team(this._groupFor('Team', id), idFor(id), { ...options, name: id, hub: this });
  }

  /** Registers a cluster that Argo CD logs in to by a command, as GKE and AKS use. */
  addExecCluster(id: string, options: HubExecClusterOptions): IExecCluster {
    checkArguments('OwnHub.addExecCluster', this, id, options);
    if (!options.unregistered) this._standby?.warnOfNoFence(this, id);
    return this.secrets.addExecCluster(id, options);
  }

  /** Registers a cluster that Terraform cannot reach, by a token that you have put into SSM. It needs a `registry`. */
  addStoredTokenCluster(id: string, options: HubStoredTokenClusterOptions): IExecCluster {
    checkArguments('OwnHub.addStoredTokenCluster', this, id, options);
    if (!options.unregistered) this._standby?.warnOfNoFence(this, id);
    return this.secrets.addStoredTokenCluster(id, options);
  }

  /** Registers a spoke that `ArgoCdHub.fromRecord` made with `listed`. `addEksSpoke` and `addTokenSpoke` need no such call. */
  addListedSpoke(spoke: IFleetSpoke): void {
    checkArguments('OwnHub.addListedSpoke', this, spoke);
    this._join(spoke);
  }

  /**
   * Makes a stack that holds no spoke part of the fleet. It comes after the hub, and may write its account's records,
   * which it needs in order to remove the last one.
   */
  addStack(stack: Construct, account: string): void {
    checkArguments('OwnHub.addStack', this, stack, account);
    refuse(this, 'account', rules.accountId(account));
    this.recordsFor(stack).trust(account);
    this.clusterRegistry?._expectStack(TerraformStack.of(stack).node.id);
    orderStacks(TerraformStack.of(this), TerraformStack.of(stack));
  }

  /** @internal */
  _pinAccount(
    spoke: Construct,
    spokeId: string,
    { account, _creation: creation }: EksClusterRef,
  ): Construct | undefined {
    const id = `Spoke-${spokeId}`;
    if (TerraformStack.of(spoke) === TerraformStack.of(this) || creation || isToken(account)) return undefined;
    return this.node.tryFindChild(id) ? undefined : new Pin(this, id, spokeAccountOnHub(spokeId, account));
  }

  /** @internal Lets a team's group sign in, where a role in a project is not enough for that. */
  _letSignIn?(group: string): void;

  /** @internal */
  protected get _companions(): Construct {
    const { scope, id } = this.node;
    return (this.companionScope ??= this._options.companions ?? new Construct(scope as Construct, `${id}-fleet`));
  }

  /** @internal Each kind's constructor ends with this. */
  protected _open({ roleArn, roleId, ready, bookkeeping = [], ...facts }: HubFacts, role: RoleRef | undefined): void {
    const { _options: options, fleetName, cluster } = this;
    const { iam = {}, podRoles: roles = {}, podIdentityAgent: agent, _isHandedBack: isHandedBack } = options;
    const planned = plannedRoleArn(cluster, iam, hubRoleName(fleetName, iam));
    this.entry = AppInventory.of(this).add('hubs', {
      ...facts,
      ...{ fleetName, cluster, isHandedBack, construct: this, hasOwnRole: role !== undefined },
      // A hub that is handed back leaves the tree, and its Argo CD stays.
      owner: this.node.scope as Construct,
      path: this.node.path,
      destination: { login: this.login, namespace: this.namespace },
      kind: kindOfHub(this as IHub),
      roleArn: role ? role._literalArn : planned,
      // The code no longer says what runs there.
      ...(isHandedBack && { instance: { values: {}, namespace: this.namespace } }),
    });
    const home = { partition: cluster.partition, region: cluster.region, account: cluster._place.account };
    objectTo(this, 'role', foreignArnProblem(role?._literalArn, home));
    Object.assign(this, isHandedBack ? handBackHub(this, { ...options, role }, bookkeeping) : { roleArn, roleId });
    if (!isHandedBack) this.ready.push(...ready);

    if (Object.keys(roles).length > 0) {
      const podRoles = new PodRoles(this._companions, 'PodRoles', { fleetName, cluster, roles, agent, iam });
      this.roleAnnotations = options.registry || isHandedBack ? podRoles._plannedAnnotations : podRoles.annotations;
      if (isHandedBack) podRoles.handBack();
      else Object.assign(this, { podRoles });
    }
    this._teams.addHost(
      new TeamHost({
        scope: () => this._companions,
        cluster,
        name: IN_CLUSTER_NAME,
        isHub: true,
        prefix: inClusterName(fleetName, IN_CLUSTER_NAME),
        adopt: (made) => isHandedBack && forget([made]),
      }),
    );
    if (options.registry) this._records = new HubRecords(this._companions, this, options);
    const { registry, labels, annotations, external, discover, handoff } = options;
    if (external) AppInventory.of(this).add('writers', { ...this.entry, external });
    if (registry ?? labels ?? annotations ?? discover ?? handoff) void this.secrets;
    for (const [account, iam] of Object.entries(discover?.accounts ?? {})) this._admitAccount(account, iam);
  }

  /** @internal Lets the hub role assume the roles of an account's spokes, if this kind of hub assumes any. */
  protected abstract _admitAccount(account: string, iam: IamOptions, spoke?: SpokeEntry): void;

  /** @internal Lets a kind of hub switch on what a new object needs. */
  protected abstract _serve(object: ArgoCdObject): void;

  /** @internal */
  protected _createGitOps(): GitOps {
    return this.secrets.gitOps;
  }

  /** @internal */
  protected _spokeBuilder(): SpokeBuilder {
    const { fleetName, iam = {}, handoff } = this._options;
    const [stack, { account }] = [TerraformStack.of(this), this.cluster._place];
    const linkFor = (home: SpokeHome): HubLink => {
      const ofSpoke = TerraformStack.of(home.scope);
      const hub = ofSpoke === stack ? this : this.recordsFor(home.scope).remotes.for(home);
      if (ofSpoke === this.secrets.stack) return { hub };
      return { hub, records: hub instanceof RemoteHub ? hub : this._records, kmsKey: handoff?.kmsKey };
    };
    return new SpokeBuilder({
      fleetName,
      stack,
      stackProvider: this.cluster._provider,
      stackAccount: account,
      hubAccount: account,
      iam,
      standby: this._standby,
      linkFor,
    });
  }

  /** @internal */
  protected _join<Spoke extends IFleetSpoke>(spoke: Spoke): Spoke {
    const { entry, account, iam, teamHost } = spoke._member;
    this._teams.addHost(teamHost);
    const [own, ofSpoke] = [TerraformStack.of(this), TerraformStack.of(entry.owner)];
    const { secrets, _records: records } = this;
    orderStacks(own, ofSpoke);
    if (account !== undefined && ofSpoke !== own) this._admitAccount(account, iam, entry);
    if (!spoke.record) {
      if (this._standby) refuse(entry.owner, 'scope', "a standby's registry stack holds no spoke; use another stack");
      if (account !== undefined && ofSpoke !== own) records?.trust(account);
      secrets.addBeside(spoke);
      return spoke;
    }
    if (!secrets.registry || !records || account === undefined) throw this.needsRegistry(entry.owner);
    records.add(spoke, account, ofSpoke === own);
    if (entry.access === 'token' && this.entry.kind.dialsClusters) records.record._needsKey.declare();
    secrets.addFromRecord(secrets.registry, spoke, account);
    return spoke;
  }

  private recordsFor(scope: Construct): HubRecords {
    if (this._records) return this._records;
    throw this.needsRegistry(scope);
  }

  private needsRegistry(scope: Construct): FleetError {
    const cause = `this is in another stack than ${this.node.path}, so a third must make its secret from its record`;
    return refusal(scope, 'cluster', `${cause}; give that hub a stack as its registry`);
  }

  /** The hub registers its own cluster as soon as it registers any. */
  private get secrets(): HubSecrets {
    if (this.clusters) return this.clusters;
    const { _options: options, login, namespace } = this;
    const isForeign = this.entry.mayHaveForeignSecrets === true;
    const { labels, annotations, gitOpsBridge = !isForeign, _isHandedBack: isHandedBack } = options;
    const { _standby: standby } = this;
    // A standby pauses its own cluster too, which takes a secret.
    const { inCluster = !isForeign || Boolean(labels ?? annotations ?? standby) } = options;
    const secrets = (this.clusters = new HubSecrets(this, this._companions, {
      ...options,
      login,
      namespace,
      gitOpsBridge,
      standby,
    }));
    secrets.gitOps._onObject((object) => this._serve(object));
    this._records?.addDeployer(secrets.login.cluster?._provider);
    if (!inCluster && (labels ?? annotations))
      objectTo(this, 'inCluster', "the hub's labels and annotations go on this secret; remove them, or this key");
    const all = withRoleAnnotations(this, annotations ?? {}, this.roleAnnotations);
    if (inCluster) secrets.addOwnCluster({ labels, annotations: all });
    if (isHandedBack && secrets.registry) secrets.handBack(IN_CLUSTER_NAME);
    return secrets;
  }
}
