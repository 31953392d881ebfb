import { Construct } from 'constructs';
import { type EksPlace, placeOf } from '../aws/eks-place';
import { parseClusterArn } from '../base/arn';
import { DEFAULT_NAMESPACE, type RecordPaths } from '../base/names';
import { clusterArn } from '../cluster/eks-cluster-ref';
import type { HubKindOptions, IHub } from '../inventory/hub';
import { hubRecord } from '../stored/permanent-settings';
import { RECORD_VERSION } from '../stored/record';
import { checkArguments } from '../terraform/arguments';
import { type AwsProvider, DataAwsSsmParameter } from '../terraform/bindings';
import { local, postcondition } from '../terraform/blocks';
import { expr, isToken } from '../terraform/encode';
import { explain, mayBeUnreferenced } from '../terraform/explain';
import { adviseOnError } from '../terraform/notes';
import { Pin } from '../terraform/pin';
import { check, checkFlags } from '../terraform/refuse';
import { type HandoffOptions, type IRecords, recordPaths } from './records';

export interface RemoteHubProps extends HandoffOptions, HubKindOptions {
  /** Reaches SSM in the hub's account: `Registrar.provider`, or in that account the stack's own provider. */
  readonly provider: AwsProvider;
  /**
   * The hub's region.
   * @default - the provider's
   */
  readonly region?: string;
  /**
   * The ARN of the hub's cluster, against which synth then checks the spokes.
   * @default - only the plan compares them
   */
  readonly clusterArn?: string;
}

/** A hub that another stack owns, read from its record. */
export class RemoteHub extends Construct implements IHub, IRecords {
  readonly fleetName: string;
  readonly provider: AwsProvider;
  readonly region?: string;
  readonly managed?: boolean;
  /** @internal */
  readonly _paths: RecordPaths;
  /** @internal */
  readonly _place?: EksPlace;
  private readonly parameter: DataAwsSsmParameter;
  private decoded?: string;

  constructor(scope: Construct, id: string, props: RemoteHubProps) {
    checkArguments('RemoteHub', scope, id, props);
    super(scope, id);
    explain(this, "The hub's record names the role that this spoke trusts.");
    this.fleetName = props.fleetName;
    this.provider = props.provider;
    this.region = props.region;
    checkFlags(this, props, 'managed');
    this.managed = props.managed;
    this._paths = recordPaths(this, props);
    check(this, 'clusterArn', props.clusterArn, clusterArn);
    const named = isToken(props.clusterArn) ? undefined : parseClusterArn(props.clusterArn ?? '');
    this._place = named && placeOf(named);
    const { hub: name } = this._paths;
    this.parameter = mayBeUnreferenced(
      new DataAwsSsmParameter(this, 'if_not_found_deploy_the_hub_first', {
        name,
        provider: this.provider,
        region: this.region,
      }),
    );
    adviseOnError(
      this.parameter,
      "If the hub's record is not found, apply the hub's stack first. If that is applied, use its fleet name, region and handoff.prefix here.",
    );
    postcondition(
      this.parameter,
      expr`try(jsondecode(self.insecure_value).version == ${RECORD_VERSION}, false)`,
      `${name} is not a hub record of version ${RECORD_VERSION}. Upgrade cdktf-argocd-fleet here, or deploy the hub's stack again.`,
    );
    // A spoke lets in another role for each kind of hub, so with the wrong kind it would shut Argo CD out.
    postcondition(
      this.parameter,
      expr`try(jsondecode(self.insecure_value).managed, false) == ${this.managed === true}`,
      this.managed
        ? `${name} is the record of a hub whose Argo CD EKS does not run. Deploy the hub's stack with hub.argocd.managed first, or remove managed here.`
        : `${name} is the record of a hub whose Argo CD EKS runs, and this code is for one in the cluster. ` +
            "Use the newest checkout, or set hub.argocd.managed (with constructs, managed on RemoteHub). To move back, deploy the hub's stack first.",
    );
    new Pin(this, 'Home', hubRecord(this.parameter.arn));
  }

  get roleArn(): string {
    return expr`${this.record}.roleArn`;
  }

  get roleId(): string | undefined {
    return expr`${this.record}.roleId`;
  }

  /** Empty if the hub's stack was last applied by a release that did not record it. */
  get vpcId(): string | undefined {
    return expr`try(jsondecode(${this.parameter.fqn}.insecure_value).vpcId, "")`;
  }

  /** @internal The hub's cluster and namespace, for a stack that writes to it. */
  get _home(): { readonly clusterName: string; readonly namespace: string } {
    const { record } = this;
    return {
      clusterName: expr`split("/", ${record}.clusterArn)[1]`,
      namespace: expr`try(${record}.namespace, ${DEFAULT_NAMESPACE})`,
    };
  }

  /** @internal Empty if the fleet has no key for tokens. */
  get _tokenKey(): string {
    return expr`try(${this.record}.tokenKey, "")`;
  }

  /** @internal The record as it is stored. */
  get _json(): string {
    return expr`${this.parameter.fqn}.insecure_value`;
  }

  /** The record's JSON, decoded. The local is added on first use, since some spokes read nothing from it. */
  private get record(): string {
    return (this.decoded ??= local(this, 'Record', expr`jsondecode(${this._json})`));
  }
}
