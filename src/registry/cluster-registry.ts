import { type ITerraformDependable, TerraformStack, Token } from 'cdktf';
import { Construct } from 'constructs';
import { selectorTest } from '../argocd/selectors';
import { Fields, withUnknowns } from '../argocd/templates/values';
import { placeOf } from '../aws/eks-place';
import { parameterName } from '../aws/secret-stores';
import { mapValues, sortedEntries, unique, withoutUndefined } from '../base/documents';
import {
  clusterSecretName,
  type IamOptions,
  IN_CLUSTER_NAME,
  IN_CLUSTER_SERVER,
  roleArn,
  spokeRolePrefix,
  stackNames,
} from '../base/names';
import { show } from '../base/problems';
import * as rules from '../base/rules';
import { unlessEmpty } from '../base/tokens';
import { ClusterLogin } from '../cluster/cluster-login';
import { recordPaths } from '../handoff/records';
import { AppInventory, namespaceFor } from '../inventory/app-inventory';
import type { ClusterEntry, Destination, HubKind, Membership } from '../inventory/entries';
import { checkedKind } from '../inventory/hub';
import { keepsSecretsInState } from '../secrets/secret-storage';
import { AppChecks } from '../terraform/app-checks';
import { checkArguments } from '../terraform/arguments';
import { dataLocal } from '../terraform/assets';
import type { SecretV1 } from '../terraform/bindings';
import { addressOf, Blocks, forgetAddresses } from '../terraform/blocks';
import { expr, isToken } from '../terraform/encode';
import { explain } from '../terraform/explain';
import { check, checkEach, checkFlags, checkKnown, refuse } from '../terraform/refuse';
import { objectTo } from '../terraform/report';
import { ClusterAuth, type ExecOptions } from './cluster-auth';
import { type Connection, type EksFacts, type Listing, listingOf } from './listing';
import { guardOfflineSpokes } from './offline-spokes';
import type {
  ClusterRegistryProps,
  ExecClusterOptions,
  InClusterOptions,
  ListedOptions,
  ListedSpokeOptions,
  StoredTokenClusterOptions,
} from './registry-options';
import { RegistrySecrets } from './registry-secrets';
import { checkContent, type ContentOptions } from './secret-content';

/** @internal Where a listing comes from, if a hub has made it for one of its spokes. */
export interface ListingOrigin extends Pick<ClusterEntry, 'path' | 'spoke' | 'eks'> {
  readonly isLeaving?: boolean;
}

const LOGINS = { aws: 'role', token: 'token', 'stored-token': 'token', exec: 'exec', 'in-cluster': 'other' } as const;

function checkSpokeAnnotations(scope: Construct, { annotationsFromSpoke, annotations = {} }: ListedSpokeOptions): void {
  checkEach(scope, 'annotationsFromSpoke', annotationsFromSpoke, (key) =>
    Object.hasOwn(annotations, key) ? `"${key}" is in annotations too; keep one` : rules.secretMetadataKey(key),
  );
}

/** Keeps a cluster secret on the hub for each spoke's record. Records are untrusted: what is listed here decides. */
export class ClusterRegistry extends Construct {
  /** An instance for each cluster: by id, or `<account>/<id>` for a discovered one. */
  readonly secrets: SecretV1;
  /** What to depend on to come after the secrets. */
  readonly ready: ITerraformDependable[];
  private readonly root: RegistrySecrets;
  private readonly destination: Destination;
  private readonly kind: HubKind;
  private readonly entries = new Map<string, ClusterEntry>();
  private readonly stacksElsewhere: string[] = [];
  private readonly listed: Record<string, Listing> = {};
  private readonly ids = new Set<string>();
  private readonly selectors: Record<string, string>[] = [];
  private readonly unregistered: string[] = [];
  private readonly unregisteredSecrets: Record<string, string> = {};
  private readonly handedBack: string[] = [];
  private readonly leftOutRecords: string[] = [];
  private readonly paused = new Map<string, () => Record<string, string> | undefined>();
  private isIdle = false;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: ClusterRegistryProps,
  ) {
    checkArguments('ClusterRegistry', scope, id, props);
    super(scope, id);
    explain(
      this,
      "The module decides each cluster's secret from what the fleet lists, the records in SSM and the hub's live secrets.",
    );
    const { fleetName, cluster, discover, login = ClusterLogin.eks(this, 'Login', cluster) } = props;
    const namespace = namespaceFor(this, { ...props, login });
    const destination = (this.destination = { login, namespace });
    const kind = (this.kind = checkedKind(this, props));
    const paths = recordPaths(this, props);
    check(this, 'namespace', props.namespace, rules.dnsLabel);
    checkKnown(this, 'discover.accounts', discover?.accounts);
    checkEach(this, 'discover.accounts', Object.keys(discover?.accounts ?? {}), rules.accountId);
    const rolePrefix = (iam: IamOptions, account: string) =>
      roleArn({ partition: cluster.partition, account }, iam, spokeRolePrefix(fleetName, iam));
    const excluded = Token.asList(discover?.exclude ?? []).map((record) => record.replace(`${paths.clusters}/`, ''));
    (isToken(excluded) ? [] : excluded).forEach((record, index) => {
      const fix = `write <account>/<id>, as it stands after ${paths.clusters}/`;
      if (!isToken(record) && !/^\d{12}\/\S+$/.test(record))
        objectTo(this, ['discover', 'exclude', index], `${show(record)} names no record; ${fix}`);
    });
    const ignoredRecords = () =>
      isToken(excluded)
        ? expr`concat(${excluded}, ${this.leftOutRecords})`
        : unlessEmpty([...excluded, ...this.leftOutRecords]);
    // docs/terraform.md tells those who leave CDKTF to edit this local, so it keeps its name.
    const listed = dataLocal(this, 'Wanted', () => Object.fromEntries(sortedEntries(this.listed)));
    this.root = new RegistrySecrets(this, {
      ...props,
      ...destination,
      paths,
      listed,
      keepsSecretsInState: keepsSecretsInState(this, props.secrets),
      fleetVariables: () => ({
        listed,
        unregistered: unlessEmpty(this.unregistered),
        unregistered_secrets: unlessEmpty(this.unregisteredSecrets),
        handed_back: unlessEmpty(this.handedBack),
        ignored_records: ignoredRecords(),
        stacks: this.stacksThatStay(),
        admitted_accounts: discover && mapValues(discover.accounts, rolePrefix),
        claimable_projects: unlessEmpty(discover?.projects),
        managed_hub_arn: kind.dialsClusters ? undefined : cluster.arn,
        offline: unlessEmpty(this.offline),
        idle: this.isIdle || undefined,
        gitops_bridge: props.gitOpsBridge === false ? false : undefined,
      }),
    });
    const app = AppInventory.of(this);
    app.recordsAt(paths).hasRegistry.declare();
    if (discover) {
      if (kind.dialsClusters) this.root.readTokens();
      this.root.readValues();
      checkKnown(this, 'discover.projects', discover.projects);
    }
    const discovery = discover && { accounts: Object.keys(discover.accounts), projects: discover.projects ?? [] };
    app.add('writers', {
      owner: this,
      destination,
      kind,
      external: props.external,
      discover: discovery,
      isRegistry: true,
    });
    this.secrets = this.root.resource;
    this.ready = [this.secrets];
  }

  /** Registers a spoke once its record exists. Until then the plan only warns. */
  addSpoke(id: string, options: ListedSpokeOptions): void {
    checkArguments('ClusterRegistry.addSpoke', this, id, options);
    this._addSpoke(id, options);
  }

  /** @internal A spoke that has left already is only noted for the checks. */
  _addSpoke(id: string, options: ListedSpokeOptions, origin: ListingOrigin = {}): void {
    const { account, eksName, region, token = false } = options;
    checkFlags(this, options, 'token');
    check(this, 'account', account, rules.accountId);
    if (eksName === undefined && !token) refuse(this, id, 'Argo CD has no way to log in; give eksName or token');
    check(this, 'eksName', eksName, rules.eksName);
    check(this, 'roleArn', options.roleArn, rules.roleArn);
    checkSpokeAnnotations(this, options);
    if (eksName !== undefined && region === undefined && !this.kind.dialsClusters)
      refuse(this, 'region', `the ARN of ${id} needs its region; give it`);
    if (token && !origin.isLeaving) this.root.readTokens();
    if (unlessEmpty(options.annotationsFromSpoke) && !origin.isLeaving) this.root.readValues();
    const connection: Connection = {
      kind: token ? 'token' : 'aws',
      record_account: account,
      server: options.server,
      role_arn: eksName === undefined ? undefined : options.roleArn,
    };
    this.list(id, options, connection, eksName === undefined ? {} : { eks_name: eksName, account, region }, origin);
  }

  /** Registers a cluster that Argo CD logs in to by a command. It has no stack and no record. */
  addExecCluster(id: string, options: ExecClusterOptions): void {
    checkArguments('ClusterRegistry.addExecCluster', this, id, options);
    const exec = ClusterAuth.exec(options.exec)._config(this).execProviderConfig;
    this.list(id, options, { kind: 'exec', server: options.server, exec });
  }

  /** Registers a cluster by a token that you have put into SSM. It has no stack and no record, so nothing calls it. */
  addStoredTokenCluster(id: string, options: StoredTokenClusterOptions): void {
    checkArguments('ClusterRegistry.addStoredTokenCluster', this, id, options);
    const { server, tokenParameter } = options;
    check(this, 'tokenParameter', tokenParameter, parameterName);
    this.root.readStoredTokens();
    this.list(id, options, { kind: 'stored-token', server, token_parameter: tokenParameter });
  }

  /** Gives the hub itself a secret, and so labels that selectors can match. */
  addInCluster(options: InClusterOptions = {}): void {
    checkArguments('ClusterRegistry.addInCluster', this, options);
    const { name, account, region, vpcId, kubernetesVersion } = this.props.cluster;
    const facts = { eks_name: name, account, region, kubernetes_version: kubernetesVersion, vpc_id: vpcId };
    this.list(IN_CLUSTER_NAME, options, { kind: 'in-cluster' }, facts, { eks: this.props.cluster._place });
  }

  /**
   * The names of the clusters that were added with all these labels, for a project's `clusters`. Call it once they are
   * all added. It never gives the hub itself or a discovered cluster, and goes only by labels that you gave.
   */
  clustersMatching(selector: Record<string, string>): string[] {
    checkArguments('ClusterRegistry.clustersMatching', this, selector);
    this.selectors.push(selector);
    return sortedEntries(this.listed)
      .filter(([id, listing]) => this.matches(id, listing, selector))
      .map(([id, { name = id }]) => name);
  }

  /**
   * Removes a cluster's secret. Its record in `account`, if there is one, counts as neither stranded nor published.
   * `secretName` is for an adopted secret, which could not be found otherwise if the state has lost it.
   */
  unregister(id: string, account?: string, secretName?: string): void {
    checkArguments('ClusterRegistry.unregister', this, id, account, secretName);
    this.leaveOut(id, 'unregistered', account);
    this.unregistered.push(id);
    if (secretName !== undefined) this.unregisteredSecrets[id] = secretName;
  }

  /** Hands a cluster's secret back to manual care: Terraform forgets it, and leaves it as it is. */
  handBack(id: string, account?: string): void {
    checkArguments('ClusterRegistry.handBack', this, id, account);
    this.leaveOut(id, 'manual', account);
    this.handedBack.push(id);
    // `removed` cannot name one instance, so the instance first moves to an address of its own.
    const scope = new Construct(this, `HandedBack-${id}`);
    explain(scope, 'A secret that is handed back leaves the state, and stays on the hub.');
    const address = `${this.secrets.terraformResourceType}.${this.secrets.friendlyUniqueId}_handed_back_${id}`;
    new Blocks(scope, 'Moved', () => ({ moved: [{ from: `${addressOf(this.secrets)}["${id}"]`, to: address }] }));
    forgetAddresses(scope, 'Forgotten', [address]);
  }

  /** @internal Takes a listed cluster off the list, so that it can be unregistered or handed back. */
  _delist(id: string): void {
    delete this.listed[id];
    this.ids.delete(id);
    for (const list of [this.unregistered, this.leftOutRecords]) {
      const index = list.findIndex((each) => each === id || each.endsWith(`/${id}`));
      if (index >= 0) list.splice(index, 1);
    }
    delete this.unregisteredSecrets[id];
  }

  /** @internal `digests` is asked at synth, and gives the spoke's only if its stack is left out. */
  _watchPaused(id: string, account: string, digests: () => Record<string, string> | undefined): void {
    if (this.paused.size === 0)
      guardOfflineSpokes(this, this.root.decisions, () => Object.keys(this.offline).length > 0);
    this.paused.set(`${account}/${id}`, digests);
  }

  private get offline(): Record<string, Record<string, string>> {
    return withoutUndefined(Object.fromEntries([...this.paused].map(([key, digests]) => [key, digests()])));
  }

  /** @internal Pauses every cluster, the discovered ones too. */
  _stayIdle(): void {
    this.isIdle = true;
  }

  /** @internal For a cluster that has no spoke to say so. */
  _markRetired(id: string): void {
    Object.assign(this.entries.get(id) ?? {}, { state: 'retired' });
  }

  /** @internal Names a stack of the fleet that may be missing from this app. */
  _expectStack(name: string): void {
    this.stacksElsewhere.push(name);
  }

  /** A fleet has a spoke's own stack only while it lists that spoke, so thousands of those need not be named. */
  private stacksThatStay(): string[] {
    const { fleetName, otherStacks = [] } = this.props;
    const ownStacks = new Set([...this.ids].map((id) => stackNames.spoke(fleetName, id)));
    const stacksIn = (scope: Construct): string[] =>
      TerraformStack.isStack(scope) ? [scope.node.id] : scope.node.children.flatMap(stacksIn);
    return unique([...stacksIn(this.node.root), ...otherStacks, ...this.stacksElsewhere])
      .filter((name) => !ownStacks.has(name))
      .sort();
  }

  private matches(id: string, { labels = {} }: Listing, selector: Record<string, string>): boolean {
    if (id === IN_CLUSTER_NAME) return false;
    const test = selectorTest(withUnknowns({ matchLabels: selector }));
    const verdict = test(isToken(labels) ? Fields.ANY : Fields.of(withUnknowns(labels) as object));
    if (verdict === undefined)
      refuse(this, 'selector', `only Terraform knows whether "${id}" matches; select by plain labels`);
    return verdict === true;
  }

  private claimId(id: string): void {
    refuse(this, 'id', this.ids.has(id) ? `"${id}" is listed twice; list each cluster once` : rules.dnsLabel(id));
    this.ids.add(id);
  }

  private leaveOut(id: string, state: Membership, account?: string): void {
    this.claimId(id);
    if (account !== undefined) this.leftOutRecords.push(`${account}/${id}`);
    const isHub = id === IN_CLUSTER_NAME;
    const entry = this.entries.get(id) ?? this.note(id, { name: id, isHub, login: 'other', settings: {} });
    entry.state = state;
    AppChecks.of(this).revision++;
  }

  private note(id: string, facts: Omit<ClusterEntry, 'id' | 'owner' | 'state'>): ClusterEntry {
    const { destination, props } = this;
    const entry = AppInventory.of(this).add('clusters', {
      owner: this,
      path: `${this.node.path}/${id}`,
      destination,
      id,
      secretName: clusterSecretName(props.fleetName, id),
      getsBridgeKeys: props.gitOpsBridge !== false,
      state: 'active',
      ...(withoutUndefined<unknown>(facts) as typeof facts),
    });
    this.entries.set(id, entry);
    return entry;
  }

  private list(
    id: string,
    options: ListedOptions & ContentOptions & { readonly exec?: ExecOptions },
    connection: Connection,
    facts: EksFacts = {},
    { path, spoke, eks }: ListingOrigin = {},
  ): void {
    this.claimId(id);
    const { adopt, name = id, exec } = options;
    const { eks_name: eksName, account, region } = facts;
    const isHub = connection.kind === 'in-cluster';
    check(this, 'adopt.secretName', adopt?.secretName, rules.objectName);
    checkContent(this, { ...options, name });
    const listing = (this.listed[id] = listingOf(id, options, connection, facts));
    if (this.selectors.some((selector) => this.matches(id, listing, selector)))
      refuse(this, 'labels', `an earlier clustersMatching() has missed "${id}"; call it after adding every cluster`);
    this.note(id, {
      path,
      name,
      secretName: adopt?.secretName,
      server: isHub ? IN_CLUSTER_SERVER : options.server,
      eks: eks ?? (eksName === undefined ? undefined : placeOf({ name: eksName, account, region }, id)),
      isHub,
      login: LOGINS[connection.kind],
      roleArn: connection.kind === 'aws' ? connection.role_arn : undefined,
      exec,
      settings: options,
      spoke,
    });
  }
}
