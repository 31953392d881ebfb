import type { ITerraformDependable, TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { tokenKey } from '../aws/secret-stores';
import { Fact } from '../base/fact';
import { FLEET_ORIGIN } from '../base/names';
import * as rules from '../base/rules';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { AppInventory } from '../inventory/app-inventory';
import { type IHub, kindOptionsOf } from '../inventory/hub';
import { recordsRoot } from '../stored/permanent-settings';
import { checkArguments } from '../terraform/arguments';
import type { KmsKey, SsmParameter } from '../terraform/bindings';
import { comeAfter } from '../terraform/blocks';
import { explain } from '../terraform/explain';
import { Pin } from '../terraform/pin';
import { check, checkEach, checkFlags } from '../terraform/refuse';
import { recordPaths, writeRecord } from './records';
import { createTokenKey, keepFormerKey } from './tokens';

export interface HubRecordProps {
  readonly hub: IHub;
  /** The hub's cluster, whose account and region hold the records. */
  readonly cluster: EksClusterRef;
  /** @default "/argocd-fleet" */
  readonly prefix?: string;
  /**
   * Make the KMS key for the spokes' tokens.
   * @default - once the app has a token spoke's record, or a registry that reads tokens
   */
  readonly hasTokens?: boolean;
  /**
   * The ARNs of the only roles that may use that key: the registrar, and the deployers of the registry and of the token
   * spokes in the hub's account. Their own policies must allow it too.
   * @default - any role whose own policy allows the use of this key
   */
  readonly tokenUsers?: string[];
  /** @internal In place of `tokenUsers`, for a list that is complete only at synth. */
  readonly _tokenUsers?: () => string[] | undefined;
  /**
   * A key of your own for the tokens, in the hub's account and region: its ARN, its id or `alias/<name>`.
   * @default - the fleet's key
   */
  readonly kmsKey?: string;
  /**
   * What spokes need to be ready, such as the hub and the registrar.
   * @default - nothing
   */
  readonly dependsOn?: ITerraformDependable[];
}

/** Publishes a hub in SSM, for spokes in other stacks. */
export class HubRecord extends Construct {
  readonly parameter: SsmParameter;
  private key?: KmsKey;
  private readonly awaited: ITerraformDependable[];
  /** @internal Is declared once a token needs the fleet's key. */
  readonly _needsKey = new Fact();

  constructor(scope: Construct, id: string, props: HubRecordProps) {
    checkArguments('HubRecord', scope, id, props);
    super(scope, id);
    const { hub, cluster, prefix, hasTokens, kmsKey, dependsOn = [] } = props;
    explain(this, "The spokes' stacks learn the hub role from this record.");
    checkFlags(this, props, 'hasTokens');
    check(this, 'kmsKey', kmsKey, tokenKey);
    checkEach(this, 'tokenUsers', props.tokenUsers, rules.principalArn);
    const paths = recordPaths(this, { fleetName: hub.fleetName, prefix });
    new Pin(this, 'Root', recordsRoot(paths.root));
    this.awaited = [...dependsOn];
    const content = {
      origin: FLEET_ORIGIN,
      clusterArn: cluster.arn,
      roleArn: hub.roleArn,
      roleId: hub.roleId ?? '',
      namespace: hub.namespace,
      ...kindOptionsOf(hub),
      vpcId: hub.vpcId,
      tokenKey: kmsKey,
    };
    this.parameter = writeRecord(this, { name: paths.hub, ...cluster.placement, dependsOn }, content);

    keepFormerKey(this);
    const addKey = () => {
      this.key = createTokenKey(this, paths, {
        cluster,
        dependsOn: this.awaited,
        users: props._tokenUsers ?? (() => props.tokenUsers),
      });
      content.tokenKey = this.key.arn;
    };
    if (kmsKey !== undefined || hasTokens === false) return;
    this._needsKey.once(addKey);
    if (hasTokens) this._needsKey.declare();
    else
      AppInventory.of(this)
        .recordsAt(paths)
        .hasTokens.once(() => this._needsKey.declare());
  }

  /** @internal Makes the record, and so every spoke, wait for more. */
  _waitFor(resources: readonly TerraformResource[]): void {
    this.awaited.push(...resources);
    for (const each of [this.parameter, this.key ?? []].flat()) comeAfter(each, ...resources);
  }

  /** The fleet's key. Absent while the fleet has no tokens, and with `kmsKey`. */
  get tokenKey(): KmsKey | undefined {
    return this.key;
  }
}
