// What makes a hub the standby of another.
import type { Construct } from 'constructs';
import { partitionOf, principalKey } from '../base/arn';
import { sortedEntries } from '../base/documents';
import { derivedHubRoleArn, type IamOptions } from '../base/names';
import * as rules from '../base/rules';
import type { ClusterLogin } from '../cluster/cluster-login';
import { type HubKindOptions, kindOfHub } from '../inventory/hub';
import { planAddOn } from '../pod-roles/add-on';
import { ClusterFence } from '../spoke/cluster-fence';
import type { EksSpoke } from '../spoke/eks-spoke';
import type { TokenSpoke } from '../spoke/token-spoke';
import type { AwsProvider } from '../terraform/bindings';
import { isToken } from '../terraform/encode';
import { check, checkFlags, refuse } from '../terraform/refuse';
import { objectTo, report } from '../terraform/report';
import type { EksSpokeOptions, FleetSpokeOptions } from './fleet-spoke';

/** The hub that a standby stands in for. It is only named, so that the standby never reads anything of it. */
export interface PrimaryHubOptions extends HubKindOptions {
  readonly fleetName: string;
  /**
   * The account of the primary's cluster.
   * @default - the standby's
   */
  readonly account?: string;
  /**
   * How the primary's roles are named.
   * @default - as the standby's roles are
   */
  readonly iam?: IamOptions;
  /**
   * The primary's hub role, if it was given one of your own.
   * @default - the role that the library makes
   */
  readonly roleArn?: string;
  /**
   * A provider of the primary's account, in the standby's registry stack and in the standby's region. It puts the fence
   * on the primary's hub role.
   * @default - that stack's provider, which must then be of that account
   */
  readonly provider?: AwsProvider;
}

export interface StandbyOptions {
  /**
   * Makes this hub the standby of another. Add the same spokes and objects to both, with the same options. The standby
   * gets a role of its own in each spoke. It leaves `principals`, `podRoles` and whatever is adopted to the primary, and
   * its secrets name the primary's pod roles.
   * @default - this is an ordinary hub
   */
  readonly standbyOf?: PrimaryHubOptions;
  /**
   * With `standbyOf`: sync the clusters, and shut the primary out of them.
   * @default false
   */
  readonly serving?: boolean;
}

interface StandbyHome {
  readonly fleetName: string;
  readonly account?: string;
  readonly region?: string;
  readonly iam?: IamOptions;
}

/** What belongs to the primary, since a cluster can have it only once. */
const PRIMARYS = {
  principals: undefined,
  podRoles: undefined,
  adoptSecret: undefined,
  adoptedRole: undefined,
  role: undefined,
  adopt: undefined,
};

/** @internal */
export class Standby {
  /** Gives `undefined` for an ordinary hub. */
  static of(hub: Construct, options: StandbyOptions, home: StandbyHome): Standby | undefined {
    const { standbyOf: primary, serving = false } = options;
    checkFlags(hub, options, 'serving');
    if (!primary) {
      if (options.serving !== undefined) objectTo(hub, 'serving', 'this applies only with standbyOf; remove it');
      return undefined;
    }
    const { fleetName, account = home.account, iam = home.iam ?? {} } = primary;
    checkFlags(hub, primary, 'managed');
    if (!account || !home.region || [fleetName, account, primary.roleArn].some(isToken))
      refuse(hub, 'standbyOf', "synth must know the primary, and the standby's account and region; give plain text");
    check(hub, 'standbyOf.fleetName', fleetName, rules.dnsLabel);
    check(hub, 'standbyOf.account', account, rules.accountId);
    check(hub, 'standbyOf.roleArn', primary.roleArn, rules.roleArn);
    if (fleetName === home.fleetName)
      refuse(hub, 'standbyOf', 'a standby is a fleet of its own; give it another name than its primary has');
    const partition = partitionOf(home.region ?? '');
    const arn = primary.roleArn ?? derivedHubRoleArn(fleetName, { partition, account: account ?? '', iam });
    return new Standby({ ...primary, roleArn: arn }, home.fleetName, serving);
  }

  private constructor(
    readonly primary: PrimaryHubOptions & { readonly roleArn: string },
    readonly fleetName: string,
    readonly isServing: boolean,
  ) {}

  checkOwnRole(hub: Construct, arn: string | undefined): void {
    if (arn !== undefined && principalKey(arn) === principalKey(this.primary.roleArn))
      objectTo(hub, 'role', "this is the primary's hub role, so the fence would shut out both hubs; use another role");
  }

  /** A spoke's options, without what the primary makes. */
  ownPartOf<Options extends FleetSpokeOptions>(options: Options): Options {
    return { ...options, ...PRIMARYS };
  }

  /** The annotations that the primary's secret has for the cluster's add-ons. */
  podRoleAnnotations({ spokeId, cluster }: EksSpoke | TokenSpoke, options: FleetSpokeOptions, ofStandby: IamOptions) {
    if (!cluster) return {};
    const { podRoles, iam = this.primary.iam ?? ofStandby } = options;
    const site = { fleetName: this.primary.fleetName, clusterId: spokeId, cluster, iam };
    const annotations = sortedEntries(podRoles).flatMap(([key, role]) =>
      Object.entries(planAddOn(site, key, role).annotations()),
    );
    return Object.fromEntries(annotations);
  }

  /** The fence on the primary's hub role stops it from assuming a role. It cannot stop it from being itself. */
  needsFenceInside({ role, adopt }: EksSpokeOptions): boolean {
    return !kindOfHub(this.primary).assumesRoles || [role, adopt?.role].some((each) => each?._isHub);
  }

  fence(spoke: EksSpoke | TokenSpoke, login: ClusterLogin): void {
    const { fleetName: standby, primary, isServing } = this;
    const fence = new ClusterFence(spoke, 'Fence', { spokeId: spoke.spokeId, login, standby, primary, isServing });
    spoke.ready.push(fence.resource);
  }

  /** For a cluster that Terraform never touches. */
  warnOfNoFence(scope: Construct, id: string): void {
    const message = `the fence does not reach ${id}, whose login is yours; revoke the one that ${this.primary.fleetName} has there`;
    if (this.isServing) report(scope, (findings) => findings.warn(['serving'], message));
  }
}
