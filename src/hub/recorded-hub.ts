import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { partitionOf } from '../base/arn';
import { sortedEntries } from '../base/documents';
import { type IamOptions, readerRoleName, registrarRoleName, roleArn } from '../base/names';
import * as rules from '../base/rules';
import { ClusterLogin } from '../cluster/cluster-login';
import { EksClusterRef } from '../cluster/eks-cluster-ref';
import { GitOps } from '../gitops/git-ops';
import { type HandoffOptions, recordPaths } from '../handoff/records';
import type { RemoteHub } from '../handoff/remote-hub';
import type { ExternalNames, HubKindOptions } from '../inventory/hub';
import { accountOf, defaultProviderIn, loginsOf } from '../terraform/aws-provider';
import { isToken } from '../terraform/encode';
import { planLoginOf } from '../terraform/plan-only';
import { checkFlags, refuse } from '../terraform/refuse';
import type { IFleetSpoke } from './fleet-spoke';
import { HubBase } from './hub-base';
import { withoutCascade } from './idle-objects';
import { RemoteHubs } from './remote-hubs';
import { SpokeBuilder, type SpokeHome } from './spoke-builder';
import { Standby, type StandbyOptions } from './standby';
import { checkedTeam, type TeamOptions } from './teams/options';

export interface HubFromRecordOptions extends HandoffOptions, HubKindOptions, StandbyOptions {
  /** The hub's account. */
  readonly account: string;
  /** The hub's region. */
  readonly region: string;
  /**
   * Your team's name, under which its spokes are published. The hub must `discover` their accounts.
   * @default - the name of the stack
   */
  readonly publisher?: string;
  /**
   * The hub's owner lists these spokes, and decides their names and labels, so they are not published.
   * @default false
   */
  readonly listed?: boolean;
  /**
   * With `listed`: the hub's teams, as its own app adds them. Their `principals` get into the spokes of this app.
   * @default - none
   */
  readonly teams?: Record<string, TeamOptions>;
  /**
   * How the fleet names its roles. The registrar role is found by it, and the spokes' roles follow it.
   * @default - no path, prefix or boundary
   */
  readonly iam?: IamOptions;
  /** @default - the fleet's registrar role */
  readonly registrarRoleArn?: string;
  /**
   * The key, in the hub's account, that encrypts a token.
   * @default - the one that the hub's record names
   */
  readonly kmsKey?: string;
  /**
   * The way to the records for every spoke, if you make it yourself.
   * @default - one is made for each stack and AWS provider
   */
  readonly remote?: RemoteHub;
  /**
   * Terraform's way into the hub's cluster, for projects, Applications and repositories.
   * @default - the stack's AWS provider logs in, which must then be of the hub's account
   */
  readonly login?: ClusterLogin;
  /**
   * Argo CD's namespace.
   * @default - the one that the hub's record names
   */
  readonly namespace?: string;
  /**
   * The hub's clusters and projects that your objects name. Synth warns of any other that this app does not have.
   * @default - none
   */
  readonly external?: ExternalNames;
}

/** The hub of another app. Make one with `ArgoCdHub.fromRecord`. */
export class RecordedHub extends HubBase {
  readonly fleetName: string;

  private readonly remotes: RemoteHubs;
  private readonly standby?: Standby;

  /** @internal */
  constructor(
    scope: Construct,
    id: string,
    private readonly options: HubFromRecordOptions,
  ) {
    super(scope, id);
    const { fleetName, account, region, iam = {} } = options;
    recordPaths(this, options);
    checkFlags(this, options, 'listed');
    for (const [prop, rule] of [
      ['account', rules.accountId],
      ['region', rules.region],
    ] as const)
      refuse(
        this,
        prop,
        isToken(options[prop]) ? 'synth must know where the records are; give plain text' : rule(options[prop]),
      );
    this.fleetName = fleetName;
    if (options.teams && !options.listed)
      refuse(this, 'teams', 'no team selects a published spoke; add listed: true, or remove this');
    for (const [name, team] of sortedEntries(options.teams)) this._teams.addTeam(checkedTeam(this, name, team));
    this.standby = Standby.of(this, options, options);
    const arnOf = (name: string) => roleArn({ partition: partitionOf(region), account }, iam, name);
    this.remotes = new RemoteHubs(fleetName, {
      ...options,
      registrarArn: options.registrarRoleArn ?? arnOf(registrarRoleName(fleetName, iam)),
      // This app has no login of the hub's account, so its plans go through the reader role.
      planFor: (provider) => {
        const plan = planLoginOf(provider);
        return plan && { ...plan, profile: provider?.profile, readerRoleArn: arnOf(readerRoleName(fleetName, iam)) };
      },
    });
  }

  private get publisher(): string {
    return this.options.publisher ?? TerraformStack.of(this).node.id.toLowerCase();
  }

  /** @internal */
  protected _spokeBuilder(): SpokeBuilder {
    const { fleetName, account, iam = {}, kmsKey, listed, remote } = this.options;
    const linkFor = (home: SpokeHome) => {
      const hub = remote ?? this.remotes.for(home);
      return { hub, records: hub, kmsKey, publisher: listed ? undefined : this.publisher };
    };
    const { standby } = this;
    return new SpokeBuilder({ fleetName, stack: TerraformStack.of(this), hubAccount: account, iam, standby, linkFor });
  }

  /** @internal The hub's own app admits the spoke. */
  protected _join<Spoke extends IFleetSpoke>(spoke: Spoke): Spoke {
    this._teams.addHost(spoke._member.teamHost);
    return spoke;
  }

  /** @internal */
  protected _createGitOps(): GitOps {
    const { fleetName, options } = this;
    const login = options.login ?? this.logIn();
    const namespace = options.namespace ?? this.record()._home.namespace;
    const gitOps = new GitOps(this, 'GitOps', { ...options, name: `${fleetName}-${this.publisher}`, login, namespace });
    if (this.standby?.isServing === false) gitOps._adapt = withoutCascade;
    return gitOps;
  }

  private record(): RemoteHub {
    const stack = TerraformStack.of(this);
    const { remote, login, account } = this.options;
    const provider = defaultProviderIn(stack);
    const known = remote ?? this.remotes.in(stack);
    if (!known && login && !accountOf(provider))
      refuse(this, 'namespace', "this stack cannot read the hub's record; give Argo CD's namespace");
    return known ?? this.remotes.for({ scope: this, provider, account: accountOf(provider) ?? account });
  }

  private logIn(): ClusterLogin {
    const { account, region } = this.options;
    const { provider, _home: home } = this.record();
    if (loginsOf(provider).isForRecords)
      refuse(
        this,
        'login',
        `objects are written into the hub's cluster, which is in account ${account}; give a login that reaches it`,
      );
    const cluster = EksClusterRef.lookup(this, 'Cluster', { name: home.clusterName, provider, account, region });
    return ClusterLogin.eks(this, 'Login', cluster);
  }
}
