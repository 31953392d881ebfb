import { TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { mapValues, sortedEntries, unique, valueAt } from '../base/documents';
import { type IamOptions, inClusterName } from '../base/names';
import { show } from '../base/problems';
import * as rules from '../base/rules';
import { replaceTokensIn, unlessEmpty } from '../base/tokens';
import { allowAbsence } from '../cluster/absence';
import { ClusterLogin } from '../cluster/cluster-login';
import type { IRecords } from '../handoff/records';
import { SpokeRecord } from '../handoff/spoke-record';
import type { HubKind } from '../inventory/entries';
import { type IHub, kindOfHub } from '../inventory/hub';
import { PodRoles } from '../pod-roles/pod-roles';
import { SpokeAccess } from '../spoke/access';
import { ClusterFence } from '../spoke/cluster-fence';
import { ClusterPrincipal } from '../spoke/cluster-principal';
import type { EksSpoke } from '../spoke/eks-spoke';
import { follow } from '../spoke/followers';
import { NetworkPath } from '../spoke/network-path';
import type { TokenSpoke } from '../spoke/token-spoke';
import { accountOf, defaultProviderIn } from '../terraform/aws-provider';
import type { AwsProvider } from '../terraform/bindings';
import { isToken, withEntries } from '../terraform/encode';
import { idFor } from '../terraform/ids';
import { checkKnown, refusal, refuse } from '../terraform/refuse';
import { objectTo, report, warn } from '../terraform/report';
import {
  type EksSpokeOptions,
  FleetEksSpoke,
  type FleetSpokeOptions,
  FleetTokenSpoke,
  type IFleetSpoke,
  type Member,
  type TokenSpokeOptions,
} from './fleet-spoke';
import { accessDigests, leaveClusterAlone } from './paused-spokes';
import type { Standby } from './standby';
import { teamHostOf } from './teams/spoke-host';

/** Where a spoke's stack deploys. */
export interface SpokeHome {
  readonly scope: Construct;
  readonly provider?: AwsProvider;
  /** Absent if synth cannot tell it. */
  readonly account?: string;
}

/** How the spokes of one stack reach their hub. */
export interface HubLink {
  readonly hub: IHub;
  /** Absent if the spoke's secret is made in its own stack. */
  readonly records?: IRecords;
  readonly kmsKey?: string;
  /** Present if the hub's app does not list the spoke. */
  readonly publisher?: string;
}

interface BuilderProps {
  readonly fleetName: string;
  /** Gets a spoke that has no cluster or login to go by. */
  readonly stack: TerraformStack;
  /** The hub's own provider in that stack, and the account that it is known to lead to. */
  readonly stackProvider?: AwsProvider;
  readonly stackAccount?: string;
  readonly hubAccount?: string;
  readonly iam: IamOptions;
  readonly standby?: Standby;
  readonly linkFor: (home: SpokeHome) => HubLink;
}

export const ACCOUNT_UNKNOWN = 'synth must know the account, since stacks meet only in SSM; give it as account';
const OWNERS_ONLY = "the fleet's owner has to list a spoke that needs this; remove it, or ask them";

/** Adds the roles' annotations to the user's own. The two must agree on each key. */
export function withRoleAnnotations(scope: Construct, own: Record<string, string>, ofRoles: Record<string, string>) {
  for (const [key, value] of Object.entries(ofRoles)) {
    if ((valueAt(own, key) ?? value) === value) continue;
    const fix = 'remove the annotation, or leave that role out of this cluster';
    objectTo(scope, ['annotations', key], `podRoles sets this to ${show(replaceTokensIn(value, '...'))}; ${fix}`);
  }
  return Object.keys(ofRoles).length === 0 ? own : withEntries(own, ofRoles);
}

function checkPublished(spoke: Construct & IFleetSpoke, { assumesRoles }: HubKind): void {
  const { options, entry } = spoke._member;
  for (const key of [
    'shard',
    'proxyUrl',
    'tlsServerName',
    'insecure',
    'paused',
    'adopt',
    'adoptSecret',
    'adoptedRole',
  ]) {
    if ((valueAt(options, key) ?? false) !== false) objectTo(spoke, key, OWNERS_ONLY);
  }
  if (assumesRoles && entry.givenRole && entry.givenRole.kind !== 'dedicated') objectTo(spoke, 'role', OWNERS_ONLY);
  report(spoke, (findings) => findings.error(['state'], entry.state === 'manual' ? OWNERS_ONLY : undefined));
}

/** Makes a spoke's way in, its people, its add-ons' roles, its open port and its record. */
export class SpokeBuilder {
  constructor(private readonly props: BuilderProps) {}

  eks(id: string, options: EksSpokeOptions): FleetEksSpoke {
    const { cluster, access = SpokeAccess.accessEntry(), iam = this.props.iam } = options;
    const home = this.homeOf(id, options, cluster._source);
    const link = this.props.linkFor(home);
    const props = { ...this.wayIn(id, options), hub: link.hub, cluster, access, _iam: iam };
    const { standby } = this.props;
    const { role, adopt } = standby?.ownPartOf(options) ?? options;
    const hasFence = standby?.needsFenceInside(options) ?? false;
    const { records } = link;
    // What Terraform calls or imports must be there. A paused spoke of the first kind has its stack left out.
    if (options.paused && records && home.account && !access._awsAuth && !hasFence && !adopt) {
      const { provider, region, _paths: paths } = records;
      allowAbsence(cluster, { provider, region, name: paths.cluster(home.account, id) });
    }
    const spoke = new FleetEksSpoke(home.scope, 'Spoke', { ...props, role, adopt });
    if (hasFence) standby?.fence(spoke, options.fenceLogin ?? ClusterLogin.eks(spoke, 'Login', cluster));
    return Object.assign(spoke, this.equip(spoke, options, home, link, access));
  }

  token(id: string, options: TokenSpokeOptions): FleetTokenSpoke {
    const { cluster, kubeconfig, server, caData, tokenVersion } = options;
    const home = this.homeOf(id, options, options.login ?? cluster?._source ?? this.props.stack);
    const { scope } = home;
    if (kubeconfig && options.login) refuse(scope, 'kubeconfig', 'login already says how Terraform gets in; keep one');
    const login =
      options.login ??
      (kubeconfig
        ? ClusterLogin.kubeconfig(scope, 'Login', kubeconfig)
        : cluster && ClusterLogin.eks(scope, 'Login', cluster));
    if (!login)
      throw refusal(scope, 'kubeconfig', 'Terraform needs a way into a cluster that is not EKS; add kubeconfig');
    const link = this.props.linkFor(home);
    const props = { fleetName: this.props.fleetName, login, cluster, server, caData, tokenVersion };
    const spoke = new FleetTokenSpoke(scope, 'TokenSpoke', { ...this.wayIn(id, options), ...props });
    const { standby } = this.props;
    standby?.fence(spoke, login);
    const adoptedRole =
      cluster && !standby ? options.adoptedRole?._facts(props.fleetName, id, cluster._place) : undefined;
    Object.assign(spoke._entry, { hub: link.hub, adoptedRole });
    // The token is Argo CD's alone: people get into an EKS cluster by access entries.
    return Object.assign(spoke, this.equip(spoke, options, home, link, SpokeAccess.accessEntry()));
  }

  private homeOf(id: string, options: Partial<TokenSpokeOptions>, beside: Construct): SpokeHome {
    const { fleetName, stackAccount } = this.props;
    const stack = TerraformStack.of(options.scope ?? beside);
    const scopeId = `${fleetName}-${id}`;
    if (!options.scope && stack.node.tryFindChild(scopeId))
      refuse(stack, 'id', `${show(id)} is a spoke of ${fleetName} already; give each spoke its own id`);
    const scope = options.scope ?? new Construct(stack, scopeId);
    refuse(scope, 'id', rules.dnsLabel(id));
    refuse(scope, 'name', rules.notTheHubsName(id));
    if (options.account !== undefined)
      refuse(scope, 'account', isToken(options.account) ? ACCOUNT_UNKNOWN : rules.accountId(options.account));
    const { cluster } = options;
    const provider = cluster ? cluster._provider : defaultProviderIn(stack);
    const ofCluster = cluster?._place.account;
    if (options.account !== undefined && (ofCluster ?? options.account) !== options.account)
      refuse(
        scope,
        'account',
        `the cluster is in account ${ofCluster}, not in ${options.account}; correct one of them`,
      );
    const isBesideHub = stack === this.props.stack && (!cluster || provider === this.props.stackProvider);
    const account = options.account ?? ofCluster ?? accountOf(provider) ?? (isBesideHub ? stackAccount : undefined);
    if (cluster) cluster._toldAccount ??= account;
    return { scope, provider, account };
  }

  private wayIn(spokeId: string, { namespaces, clusterResources, proxyUrl, existingNetworkPath }: FleetSpokeOptions) {
    return {
      spokeId,
      namespaces,
      clusterResources,
      existingNetworkPath: existingNetworkPath ?? (proxyUrl === undefined ? undefined : true),
    };
  }

  private equip(
    spoke: EksSpoke | TokenSpoke,
    given: Member['options'],
    home: SpokeHome,
    link: HubLink,
    access: SpokeAccess,
  ) {
    const { scope, provider, account } = home;
    const { standby } = this.props;
    const options = standby?.ownPartOf(given) ?? given;
    const { name = spoke.spokeId, iam = this.props.iam, annotations: own = {} } = options;
    const { podRoles, principals, path } = this.addInCluster(spoke, options, home, access);
    const ofRoles = link.records ? podRoles?._plannedAnnotations : podRoles?.annotations;
    const all = withRoleAnnotations(
      spoke,
      own,
      standby?.podRoleAnnotations(spoke, given, this.props.iam) ?? ofRoles ?? {},
    );
    if (link.records) checkKnown(spoke, 'annotations', all);
    // A token would make the registry's stack read this one's state, so its value goes through the record.
    const values = Object.fromEntries(Object.entries(link.records ? all : {}).filter(([, value]) => isToken(value)));
    const annotations = link.records
      ? Object.fromEntries(Object.entries(all).filter(([, value]) => !isToken(value)))
      : all;
    const annotationsFromSpoke = unique([...(options.annotationsFromSpoke ?? []), ...Object.keys(values)]);
    const { _entry: entry } = spoke;
    const hasFence = spoke.node.children.some((child) => child instanceof ClusterFence);
    const isCalled = entry.access !== 'access entry' || hasFence;
    const resolved = { ...options, podRoles: podRoles?._resolved };
    const digests = isCalled ? accessDigests({ entry, options: resolved }, hasFence && standby?.isServing) : undefined;
    if (isCalled && options.paused) leaveClusterAlone(entry, scope);
    const _member: Member = { entry, options, provider, account, iam, annotations, annotationsFromSpoke, digests };
    const parts = { name, podRoles, principals, _member };
    const { records, kmsKey, publisher } = link;
    const openToTeams = (record?: SpokeRecord) => {
      const host = {
        fleetName: this.props.fleetName,
        scope,
        name,
        labels: options.labels,
        access,
        path,
        record,
        digests,
      };
      // People are the primary's concern, since a cluster takes each principal once.
      _member.teamHost = standby ? undefined : teamHostOf(spoke, host);
      return { ...parts, record };
    };
    if (!records) return openToTeams();

    if (account === undefined) throw refusal(spoke, 'account', ACCOUNT_UNKNOWN);
    const { project, labels, unregistered } = options;
    const request = { name, project, labels, annotations: unlessEmpty(annotations), unregistered };
    const publication = publisher === undefined ? undefined : { publisher, ...request };
    if (publication) checkPublished(Object.assign(spoke, parts), kindOfHub(link.hub));
    // The record says what access the cluster gives, so with digests it is written last.
    const grants = digests ? [podRoles ?? [], Object.values(principals).map(({ grant }) => grant)].flat() : [];
    const dependsOn = [path ?? [], grants].flat().flatMap(({ ready }) => ready);
    const props = { hub: records, spoke, account, kmsKey, publication, values, dependsOn, _digests: digests };
    return openToTeams(new SpokeRecord(scope, 'Record', props));
  }

  private addInCluster(spoke: EksSpoke | TokenSpoke, options: FleetSpokeOptions, home: SpokeHome, access: SpokeAccess) {
    const { fleetName, hubAccount } = this.props;
    const { cluster, spokeId } = spoke;
    const { scope, account } = home;
    const { podRoles: roles = {}, podIdentityAgent: agent, network, iam = this.props.iam } = options;
    if (!cluster) {
      for (const key of ['principals', 'podRoles', 'network'] as const)
        if (options[key]) objectTo(spoke, key, 'this applies only with an EKS cluster; remove it');
      return { principals: {} };
    }
    const hasRoles = Object.keys(roles).length > 0;
    const podRoles = hasRoles
      ? new PodRoles(scope, 'PodRoles', { fleetName, cluster, spoke, roles, agent, iam, access, name: options.name })
      : undefined;
    const people = new Construct(scope, 'Principal');
    follow(spoke, 'needed', people);
    checkKnown(spoke, 'principals', options.principals);
    const principals = mapValues(Object.fromEntries(sortedEntries(options.principals)), (principal, key) => {
      const name = `${inClusterName(fleetName, spokeId)}.principal.${key}`;
      return new ClusterPrincipal(people, idFor(key), { ...principal, cluster, access, name });
    });
    const path = network && new NetworkPath(scope, 'Network', { ...network, cluster });
    path?.openBefore([spoke, people, access._awsAuth ?? []].flat());
    const bareGroup = network?.allowFrom?.find((source) => source.startsWith('sg-'));
    if (bareGroup && account && hubAccount && account !== hubAccount)
      warn(
        spoke,
        ['network', 'allowFrom'],
        `${bareGroup} is taken for a group of the spoke's account, and for any other every plan would show a change; ` +
          `write its owner in front, as in ${hubAccount}/${bareGroup}`,
      );
    return { podRoles, principals, path };
  }
}
