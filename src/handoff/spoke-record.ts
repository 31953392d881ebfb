import { type ITerraformDependable, TerraformResource, TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { tokenKey } from '../aws/secret-stores';
import { type Document, sortedEntries } from '../base/documents';
import { FLEET_ORIGIN } from '../base/names';
import { show } from '../base/problems';
import * as rules from '../base/rules';
import { AppInventory } from '../inventory/app-inventory';
import type { IHub } from '../inventory/hub';
import { follow } from '../spoke/followers';
import type { ISpoke } from '../spoke/spoke';
import { spokeAccount } from '../stored/permanent-settings';
import { publishedBytes, recordSize, roomForSecondCa, VALUES_LIMIT } from '../stored/record';
import { checkArguments } from '../terraform/arguments';
import type { SsmParameter } from '../terraform/bindings';
import { comeAfter, local, precondition } from '../terraform/blocks';
import { expr, isToken, later } from '../terraform/encode';
import { explain } from '../terraform/explain';
import { Pin } from '../terraform/pin';
import { check, checkFlags, checkKnown, checkMetadata, refuse } from '../terraform/refuse';
import { objectTo, warn } from '../terraform/report';
import { type IRecords, type RecordTarget, writeRecord } from './records';
import { writeToken } from './tokens';

const CAPACITY = { bytes: VALUES_LIMIT, fix: 'Publish fewer or shorter values, and keep long ones in Git.' };

/** What a spoke's stack hands to its cluster's secret. It has a parameter of its own, since a CA fills the record. */
export class SpokeValues extends Construct {
  readonly parameter: SsmParameter;
  private readonly values: Record<string, string> = {};

  constructor(scope: Construct, id: string, target: RecordTarget) {
    super(scope, id);
    explain(this, "The registry makes annotations of these values, where the fleet's listing names their keys.");
    const annotations = local(
      this,
      'Annotations',
      later(() => Object.fromEntries(sortedEntries(this.values))),
    );
    this.parameter = writeRecord(this, target, { annotations }, CAPACITY);
    // The registry would refuse a null, and so stop for every cluster.
    const unfit = local(
      this,
      'Unfit',
      expr`[for key, value in ${annotations} : key if issensitive(value) || nonsensitive(value == null)]`,
    );
    precondition(
      this.parameter,
      expr`length(${unfit}) == 0`,
      `${target.name} cannot take the value of ${expr`join(", ", ${unfit})`}, which is null or sensitive. ` +
        'Plans and Argo CD show annotations, so wrap a value in nonsensitive() only if it is no secret.',
    );
  }

  add(key: string, value: string): void {
    check(this, 'values', key, rules.secretMetadataKey);
    if (Object.hasOwn(this.values, key)) refuse(this, 'values', `${show(key)} has a value already; give each key once`);
    this.values[key] = isToken(value) ? expr`tostring(${value})` : value;
  }
}

/** What a team asks for when it publishes a cluster to a fleet that does not list it. */
export interface Publication {
  /** The team's name. */
  readonly publisher: string;
  /**
   * The name in Argo CD.
   * @default - the spoke's id
   */
  readonly name?: string;
  /**
   * One of the fleet's `discover.projects`.
   * @default - none
   */
  readonly project?: string;
  /** @default - none */
  readonly labels?: Record<string, string>;
  /** @default - none */
  readonly annotations?: Record<string, string>;
  /**
   * Have the registry remove the cluster's secret. Do this before you remove the record.
   * @default false
   */
  readonly unregistered?: boolean;
}

export interface SpokeRecordProps {
  /** A `RemoteHub`. */
  readonly hub: IRecords;
  readonly spoke: ISpoke;
  /** The account that the spoke's stack deploys to. */
  readonly account: string;
  /**
   * The key, in the hub's account, that encrypts a token.
   * @default - the one that the hub's record names
   */
  readonly kmsKey?: string;
  /** @default - the fleet lists this spoke, and decides all of that itself */
  readonly publication?: Publication;
  /**
   * Annotations for the cluster's secret, whose values may be any token that is not sensitive. The registry takes those
   * that the spoke's listing names in `annotationsFromSpoke`, and warns of the others.
   * @default - none
   */
  readonly values?: Record<string, string>;
  /**
   * What else Argo CD needs first, such as the network path.
   * @default - nothing
   */
  readonly dependsOn?: ITerraformDependable[];
  /** @internal A hash of each setting that gives access, by which the registry knows the edits that wait while a spoke is paused. */
  readonly _digests?: Record<string, string>;
}

/** Tells the hub's registry, through SSM, what only the spoke knows. */
export class SpokeRecord extends Construct {
  readonly parameter: SsmParameter;
  /** The SecureString of a token spoke. */
  readonly tokenParameter?: SsmParameter;
  private readonly content: Document;
  private readonly valuesTarget: RecordTarget;
  private values?: SpokeValues;

  constructor(scope: Construct, id: string, props: SpokeRecordProps) {
    checkArguments('SpokeRecord', scope, id, props);
    super(scope, id);
    explain(this, "The registry makes the cluster's secret from this record, which is written once the access works.");
    const { hub, spoke, account, publication, kmsKey } = props;
    follow(spoke, 'bookkeeping', this);
    check(this, 'account', account, rules.accountId);
    if (spoke._entry && 'fleetName' in hub) spoke._entry.hub ??= hub as IRecords & IHub;
    const place = { provider: hub.provider, region: hub.region };
    const dependsOn = [...spoke.ready, ...(props.dependsOn ?? [])];
    const fleet = AppInventory.of(this).recordsAt(hub._paths);
    if (spoke._token) {
      check(this, 'kmsKey', kmsKey, tokenKey);
      if (kmsKey === undefined) fleet.hasTokens.declare();
      const name = hub._paths.token(account, spoke.spokeId);
      const { parameter, published } = writeToken(this, { ...place, name }, spoke._token, kmsKey ?? hub._tokenKey);
      this.tokenParameter = parameter;
      dependsOn.push(published);
    }
    const { cluster } = spoke;
    // A spoke pins its EKS cluster's account. Without such a cluster, the record still belongs to one account.
    if (!cluster) new Pin(this, 'Account', spokeAccount(account));
    this.content = {
      origin: publication?.publisher ?? FLEET_ORIGIN,
      access: spoke._token ? 'token' : 'aws',
      server: spoke.server,
      caData: spoke.caData,
      clusterName: cluster?.name,
      region: cluster?.region,
      kubernetesVersion: cluster?.kubernetesVersion,
      vpcId: cluster?.vpcId,
      // A registry refuses a published record with a field that it does not know, so that one names only `roleArn`.
      ...(publication
        ? this.published(spoke, publication)
        : { admittedRoleArns: spoke.admittedRoleArns, digests: props._digests }),
    };
    if (!publication) fleet.hasRegistry.once(() => this._nameStack());
    this.parameter = writeRecord(
      this,
      { ...place, name: hub._paths.cluster(account, spoke.spokeId), dependsOn },
      this.content,
    );
    this.valuesTarget = { ...place, name: hub._paths.valuesOf(account, spoke.spokeId), dependsOn: [] };
    checkKnown(this, 'values', props.values);
    for (const [key, value] of Object.entries(props.values ?? {})) this.addValue(key, value);
  }

  /** The parameter that holds the values. Absent while there are none. */
  get valuesParameter(): SsmParameter | undefined {
    return this.values?.parameter;
  }

  /** @internal Lets a registry that knows of this stack tell when it has left the app. */
  _nameStack(): void {
    this.content.stack = TerraformStack.of(this).node.id;
  }

  /** @internal */
  _comeAfter(resources: readonly ITerraformDependable[]): void {
    comeAfter(this.parameter, ...resources.filter(TerraformResource.isTerraformResource));
  }

  /** Adds to `values`. */
  addValue(key: string, value: string): void {
    checkArguments('SpokeRecord.addValue', this, key, value);
    if (!this.values) {
      this.values = new SpokeValues(this, 'Values', this.valuesTarget);
      // The values come first, so that a new cluster's secret is never made without them.
      this._comeAfter([this.values.parameter]);
      // A registry that names no value reads none, and learns from this that it should warn.
      if (this.content.origin === FLEET_ORIGIN) this.content.hasValues = true;
    }
    this.values.add(key, value);
  }

  private published(spoke: ISpoke, publication: Publication) {
    const { publisher, name = spoke.spokeId, project, labels, annotations, unregistered } = publication;
    checkFlags(this, publication, 'unregistered');
    refuse(this, 'publisher', rules.publisher(publisher));
    check(this, 'name', name, rules.clusterName);
    checkMetadata(this, publication);
    const { assumedRoleArn: roleArn, namespaces, clusterResources } = spoke;
    const bytes = publishedBytes({ ...publication, namespaces });
    objectTo(this, 'publication', recordSize(bytes));
    if (spoke.cluster) warn(this, 'publication', roomForSecondCa(bytes));
    const state = unregistered ? 'unregistered' : 'active';
    const { _entry: entry } = spoke;
    if (entry) {
      const { owner, id, server, cluster, access } = entry;
      const facts = { owner, id, name, server, eks: cluster?._place, settings: { ...publication, namespaces } };
      AppInventory.of(this).add('clusters', {
        ...facts,
        login: access === 'token' ? 'token' : 'role',
        spoke: entry,
        state,
      });
    }
    return { name, state, roleArn, namespaces, clusterResources, project, labels, annotations };
  }
}
