// Works out what each spoke inherits from `spokeDefaults`, from its account and from the hub.
import { podRoleAnnotations } from '../aws/pod-roles';
import { eksNameOf, principalKey } from '../base/arn';
import { type Document, mergeDocuments, sortedEntries } from '../base/documents';
import { derivedHubRoleArn, IN_CLUSTER_NAME } from '../base/names';
import { type Access, DEFAULT_ACCESS, hasStack, inapplicableKeys, isOnEks } from './access';
import { accountEntryOf, type AwsTarget, targetOf } from './accounts';
import { resolveAnnotations, type ResolvedAnnotations } from './annotations';
import { podRolesOf } from './pod-roles';
import type { FleetProps, HubSettings, SpokeSettings } from './schema/fleet';

type Grants = Pick<SpokeSettings, 'principals' | 'podRoles'>;

export interface ResolvedHub {
  readonly settings: HubSettings;
  readonly target: AwsTarget;
  readonly eksName: string;
  readonly annotations: ResolvedAnnotations;
}

export interface ResolvedSpoke {
  readonly id: string;
  /** The name in Argo CD. */
  readonly name: string;
  readonly access: Access;
  /** The spoke's keys as they are written. */
  readonly own: SpokeSettings;
  /** Its account's entry, which gives it defaults. */
  readonly account?: { readonly alias: string; readonly defaults: Grants };
  /** Those keys, merged over its account's and the `spokeDefaults` that apply to it. */
  readonly settings: Omit<SpokeSettings, 'annotations'>;
  readonly annotations: ResolvedAnnotations;
  readonly target: AwsTarget;
  /** Absent for a cluster that is not EKS. */
  readonly eksName?: string;
}

export interface ResolvedFleet {
  readonly name: string;
  readonly props: FleetProps;
  /** Absent in a fleet without AWS. */
  readonly hub?: ResolvedHub;
  /** Present in a standby. */
  readonly primary?: HubFleet;
  /** The spokes are sorted by id. */
  readonly spokes: readonly ResolvedSpoke[];
}

/** A fleet that has a hub. */
export interface HubFleet extends ResolvedFleet {
  readonly hub: ResolvedHub;
}

export const hasHub = (fleet: ResolvedFleet): fleet is HubFleet => fleet.hub !== undefined;

/** A principal or a role is replaced whole: halves of two grants would make a third that nobody wrote. */
function mergeSettings(defaults: SpokeSettings, own: SpokeSettings): SpokeSettings {
  const merged = mergeDocuments(defaults, own) as SpokeSettings;
  const { principals, podRoles } = merged;
  return {
    ...merged,
    ...(principals && { principals: { ...principals, ...own.principals } }),
    ...(podRoles && { podRoles: { ...podRoles, ...own.podRoles } }),
  };
}

function withDefaults(access: Access, own: SpokeSettings, defaults: SpokeSettings): SpokeSettings {
  const skipped = new Set(inapplicableKeys(access, own).keys());
  // What a spoke says of its role, even through `adopt`, is more particular than a default.
  if (own.roleArn ?? own.adopt?.roleArn ?? own.adopt?.accessEntry) skipped.add('role');
  // A default has no say where it could have no effect.
  if ((own.namespaces ?? defaults.namespaces) === undefined) skipped.add('clusterResources');
  if ((own.state ?? defaults.state) === 'manual') skipped.add('paused');
  const applicable: Document = Object.fromEntries(
    Object.entries(defaults).filter(([key]) => !skipped.has(key as keyof SpokeSettings)),
  );
  // Annotations are resolved on their own, since one must not be merged with the default that it replaces.
  return mergeSettings({ ...applicable, annotations: undefined }, { ...own, annotations: undefined });
}

function resolveHub(props: FleetProps, settings: HubSettings, primary?: AwsTarget): ResolvedHub {
  const target = { ...targetOf(props, settings, primary), ...(primary && { primary }) };
  const eksName = eksNameOf(settings.cluster);
  const cluster = { id: IN_CLUSTER_NAME, name: IN_CLUSTER_NAME, eksName, target, hasSpokeStack: false };
  const annotations = resolveAnnotations(cluster, [{ path: ['hub'], annotations: settings.annotations }]);
  return { settings, target, eksName, annotations };
}

function resolveSpoke(props: FleetProps, hub: ResolvedHub, id: string, own: SpokeSettings): ResolvedSpoke {
  const { spokeDefaults = {} } = props;
  const access = own.access ?? spokeDefaults.access ?? DEFAULT_ACCESS;
  const hasSpokeStack = hasStack({ access });
  const target = hasSpokeStack ? targetOf(props, own, hub.target, spokeDefaults) : hub.target;
  // A spoke without a stack belongs to no account.
  const [alias = '', account] = (hasSpokeStack ? accountEntryOf(props, target.account) : undefined) ?? [];
  const { labels, principals, podRoles } = account ?? {};
  const settings = withDefaults(access, own, mergeSettings(spokeDefaults, { labels, principals, podRoles }));
  const { name = id, cluster = id } = settings;
  const eksName = isOnEks(access, settings) ? eksNameOf(cluster) : undefined;
  // An add-on's role is more particular than a default of the same annotation.
  const ofRoles = Object.entries(podRolesOf(settings)).flatMap(([key, role]) =>
    Object.keys(podRoleAnnotations(key, role)),
  );
  const inherited = (defaults: SpokeSettings['annotations'] = {}) =>
    Object.fromEntries(Object.entries(defaults).filter(([key]) => !ofRoles.includes(key)));
  const annotations = resolveAnnotations(
    { id, name, eksName, target: hasSpokeStack ? target : undefined, hasSpokeStack },
    [
      { path: ['spokeDefaults'], annotations: inherited(spokeDefaults.annotations), isDefault: true },
      { path: ['accounts', alias], annotations: inherited(account?.annotations), isDefault: true },
      { path: ['spokes', id], annotations: own.annotations },
    ],
  );
  return {
    id,
    name,
    access,
    own,
    account: account && { alias, defaults: account },
    settings,
    annotations,
    target,
    eksName,
  };
}

/** A standby needs nothing of its primary's region, and logs in to each cluster that needs a fence inside. */
function asStandbys(spoke: ResolvedSpoke, hub: ResolvedHub, primary: HubFleet): ResolvedSpoke {
  const { settings, target, eksName } = spoke;
  if (eksName === undefined)
    return target.region === primary.hub.target.region
      ? { ...spoke, target: { ...target, region: hub.target.region } }
      : spoke;
  const { role, roleArn, adopt } = settings;
  const isHubRole = (arn?: string) => arn !== undefined && principalKey(arn) === principalKey(hubRoleArnOf(primary));
  const letsHubRoleIn =
    primary.hub.settings.argocd?.managed !== undefined ||
    role === 'hub' ||
    [roleArn, adopt?.roleArn].some(isHubRole) ||
    (adopt?.accessEntry === true && adopt.roleArn === undefined);
  return letsHubRoleIn ? { ...spoke, settings: { ...settings, ownStack: true } } : spoke;
}

/** Takes input that has passed the schema. A standby's has what it inherits already. */
export function resolveFleet(props: FleetProps): ResolvedFleet {
  const primary = props.standbyOf && (resolveFleet(props.standbyOf) as HubFleet);
  const hub = props.hub && resolveHub(props, props.hub, primary?.hub.target);
  if (!hub) return { name: props.name, props, spokes: [] };
  const spokes = sortedEntries(props.spokes).map(([id, own]) => resolveSpoke(props, hub, id, own));
  return {
    name: props.name,
    props,
    hub,
    primary,
    spokes: primary ? spokes.map((each) => asStandbys(each, hub, primary)) : spokes,
  };
}

/** A spoke names the hub role by this ARN. In a standby, the spokes' keys speak of the primary's role. */
export function hubRoleArnOf(fleet: HubFleet): string {
  const { name, hub } = fleet.primary ?? fleet;
  return hub.settings.roleArn ?? derivedHubRoleArn(name, hub.target);
}
