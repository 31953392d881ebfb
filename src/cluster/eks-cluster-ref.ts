import { type ITerraformDependable, type TerraformResource, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { type EksPlace, placeOf } from '../aws/eks-place';
import { parseClusterArn, partitionOf } from '../base/arn';
import { valueAt } from '../base/documents';
import { show } from '../base/problems';
import * as rules from '../base/rules';
import { checkArguments } from '../terraform/arguments';
import { accountOf, defaultProviderIn, providerFor } from '../terraform/aws-provider';
import { type AwsProvider, DataAwsEksCluster, type EksCluster } from '../terraform/bindings';
import { PlainResource } from '../terraform/blocks';
import { expr, isToken, later, referenceTo } from '../terraform/encode';
import { explain } from '../terraform/explain';
import { check, refuse } from '../terraform/refuse';
import { ClusterShares } from './cluster-shares';
import { explainIfMissing } from './missing-cluster';

/** Where a regional resource or data source goes. */
export interface AwsPlacement {
  readonly provider?: AwsProvider;
  /** Absent when it is the provider's own. */
  readonly region?: string;
}

export interface EksClusterLookupOptions {
  /** The cluster's name in EKS. */
  readonly name: string;
  /**
   * The provider of the cluster's account. Everything that is made for the cluster uses it.
   * @default - the stack's AWS provider without an alias, or else its only one
   */
  readonly provider?: AwsProvider;
  /**
   * Synth needs it where a hub and its spokes are in different stacks, unless the provider's role or
   * `allowedAccountIds` shows it.
   * @default - taken from the cluster's ARN
   */
  readonly account?: string;
  /**
   * The cluster's region, so that one provider can serve clusters in several.
   * @default - the provider's
   */
  readonly region?: string;
  /**
   * What the plan tells the user to do if there is no such cluster. It takes `eks:ListClusters`.
   * @default - the plan fails with the provider's own message
   */
  readonly ifMissing?: string;
  /**
   * What creates the cluster in this stack, such as a module. The first look-up waits for it, and later ones do not.
   * @default - the cluster exists before the plan
   */
  readonly dependsOn?: ITerraformDependable[];
}

/** What is known of a cluster, such as a module's outputs. Any other fact is looked up in EKS, if it is needed. */
export interface EksClusterAttributes {
  /** The cluster's name in EKS. */
  readonly name: string;
  readonly arn: string;
  /** The API server's address. */
  readonly endpoint: string;
  /** PEM, base64-encoded once. */
  readonly caData: string;
  /**
   * The provider of the cluster's account. Everything that is made for the cluster uses it.
   * @default - the stack's default provider
   */
  readonly provider?: AwsProvider;
  /**
   * The cluster runs in Auto Mode, and on no other nodes, so it has the Pod Identity agent built in.
   * @default false
   */
  readonly autoMode?: boolean;
  /**
   * What must be complete before the cluster is used. Give the module, so that its nodes and add-ons come first.
   * @default - only what the attributes refer to
   */
  readonly dependsOn?: ITerraformDependable[];
}

interface Origin {
  /** The block that stands for the cluster in its stack. */
  readonly source: DataAwsEksCluster | TerraformResource;
  /** Gives the block that has EKS's attributes of the cluster. */
  readonly described: () => DataAwsEksCluster | EksCluster;
  readonly attributes?: EksClusterAttributes;
  readonly name: string;
  readonly givenName?: string;
  readonly provider?: AwsProvider;
  readonly account?: string;
  readonly region?: string;
  /** The region is the cluster's own setting, which its resources must repeat. */
  readonly namesRegion?: boolean;
  /** Absent if EKS's attributes tell it. */
  readonly autoMode?: string;
  readonly creation?: ITerraformDependable;
  readonly isOwnResource?: boolean;
}

/**
 * A resource that is complete once the cluster is, and the cluster's name as read from it. Whatever uses that name
 * waits for the cluster. A look-up that depended on a module directly would be put off by each later change in the
 * module too, which would leave the Kubernetes providers without an address during that plan.
 */
function awaitCluster(scope: Construct, id: string, name: string, dependsOn?: ITerraformDependable[], arn?: string) {
  const attributes = { input: name, triggers_replace: arn };
  const creation = new PlainResource(scope, id, 'terraform_data', attributes, dependsOn);
  explain(creation, 'Whatever reads the cluster waits here until the cluster exists.');
  return { creation, name: expr`${creation.fqn}.input` };
}

export const clusterArn: rules.Rule = (arn) =>
  parseClusterArn(arn)
    ? undefined
    : `${show(arn)} is not a cluster's ARN; write it like arn:aws:eks:eu-west-1:111111111111:cluster/shop`;

/** An EKS cluster: one that exists, or one that the same stack creates. */
export class EksClusterRef {
  /** Looks a cluster up by its name. */
  static lookup(scope: Construct, id: string, options: EksClusterLookupOptions): EksClusterRef {
    checkArguments('EksClusterRef.lookup', scope, id, options);
    const { name: givenName, account, region, ifMissing, dependsOn = [] } = options;
    const provider = providerFor(scope, options.provider);
    const { creation, name } =
      dependsOn.length > 0
        ? awaitCluster(scope, `${id}Created`, givenName, dependsOn)
        : { creation: undefined, name: givenName };
    const source = new DataAwsEksCluster(scope, id, { name, provider, region, dependsOn: creation && [creation] });
    explain(source, "EKS tells the cluster's endpoint, CA and settings.");
    check(source, 'name', givenName, rules.eksName);
    check(source, 'account', account, rules.accountId);
    check(source, 'region', region, rules.region);
    if (ifMissing !== undefined) {
      if (creation) refuse(source, 'ifMissing', 'a cluster that this stack creates is missing at first; remove this');
      explainIfMissing(source, name, { provider, region }, ifMissing);
    }
    // With a name that only Terraform knows, the look-up may come too late to decide what to plan.
    const autoMode = isToken(name) ? 'false' : undefined;
    const described = () => source;
    const place = { provider, account, region, namesRegion: true };
    return new EksClusterRef({ source, described, name, givenName, ...place, autoMode, creation });
  }

  /** Uses a cluster resource directly, with no look-up. */
  static of(cluster: EksCluster): EksClusterRef {
    checkArguments('EksClusterRef.of', cluster);
    return new EksClusterRef({
      source: cluster,
      described: () => cluster,
      name: cluster.name,
      givenName: cluster.nameInput,
      provider: cluster.provider as AwsProvider | undefined,
      region: cluster.regionInput,
      autoMode: String(valueAt(cluster.computeConfigInput, 'enabled') === true),
      creation: cluster,
      isOwnResource: true,
    });
  }

  /** Takes a cluster from the outputs of a module or of another stack. */
  static fromAttributes(scope: Construct, id: string, attributes: EksClusterAttributes): EksClusterRef {
    checkArguments('EksClusterRef.fromAttributes', scope, id, attributes);
    const { name: givenName, arn, provider, autoMode = false } = attributes;
    const { creation, name } = awaitCluster(scope, id, givenName, attributes.dependsOn, arn);
    check(creation, 'name', givenName, rules.eksName);
    check(creation, 'arn', arn, clusterArn);
    check(creation, 'endpoint', attributes.endpoint, rules.server);
    check(creation, 'caData', attributes.caData, rules.caData);
    if (isToken(autoMode)) refuse(creation, 'autoMode', 'this decides what is planned; give true or false');
    const { account, region } = (isToken(arn) ? undefined : parseClusterArn(arn)) ?? {};
    // The ARN is unknown until the cluster exists, and known in every later plan. So is this look-up, then.
    const lookUp = { name: expr`split("/", ${arn})[1]`, provider };
    let found: DataAwsEksCluster | undefined;
    return new EksClusterRef({
      source: creation,
      described: () => (found ??= new DataAwsEksCluster(creation, 'Details', lookUp)),
      attributes,
      name,
      givenName,
      provider,
      account,
      region,
      autoMode: String(autoMode),
      creation,
    });
  }

  readonly name: string;
  readonly provider: AwsProvider | undefined;
  /** Spread this into each regional resource or data source that goes with the cluster. */
  readonly placement: AwsPlacement;
  /** What to depend on to come after the cluster. */
  readonly dependable: ITerraformDependable;
  readonly partition: string;
  readonly account: string;
  readonly region: string;
  /** @internal The block that stands for the cluster in its stack. */
  readonly _source: DataAwsEksCluster | TerraformResource;
  /** @internal The name as the user gave it, by which synth can tell that two references mean one cluster. */
  readonly _givenName?: string;
  /** @internal The cluster is a bare resource of the stack, so nobody else gives it add-ons or an OIDC provider. */
  readonly _isOwnResource: boolean;
  /** @internal Present if the cluster may not exist at plan time. It is complete once the cluster is. */
  readonly _creation?: ITerraformDependable;
  /** @internal "true", "false" or a token that is known at plan time. */
  readonly _autoMode: string;

  /** @internal What the constructs on this cluster share, such as its add-ons. */
  readonly _shared = new ClusterShares();
  /** @internal The account, where only the cluster's spoke was told it. */
  _toldAccount?: string;

  private constructor(private readonly origin: Origin) {
    this.name = origin.name;
    this.provider = origin.provider;
    this.placement = { provider: origin.provider, region: origin.namesRegion ? origin.region : undefined };
    this.dependable = origin.source;
    this._source = origin.source;
    this._givenName = origin.givenName;
    this._isOwnResource = origin.isOwnResource ?? false;
    this._creation = origin.creation;
    this._autoMode = origin.autoMode ?? expr`try(${this.described}.compute_config[0].enabled, false)`;
    this.region = origin.region ?? origin.provider?.region ?? expr`split(":", ${this.arn})[3]`;
    this.partition = isToken(this.region) ? expr`split(":", ${this.arn})[1]` : partitionOf(this.region);
    this.account = origin.account ?? expr`split(":", ${this.arn})[4]`;
  }

  /** @internal The provider that the cluster's resources use, also where they name none. */
  get _provider(): AwsProvider | undefined {
    return this.provider ?? defaultProviderIn(TerraformStack.of(this._source));
  }

  /** @internal Which cluster this is, as far as synth can tell. */
  get _place(): EksPlace {
    const { _provider: provider, origin } = this;
    const name = this._givenName ?? this.name;
    const account = origin.account ?? accountOf(provider) ?? this._toldAccount;
    const region = origin.region ?? provider?.region;
    return placeOf({ name, account, region }, (provider ?? TerraformStack.of(this._source)).node.path);
  }

  get arn(): string {
    return this.origin.attributes?.arn ?? expr`${this.described}.arn`;
  }

  get endpoint(): string {
    return this.origin.attributes?.endpoint ?? expr`${this.described}.endpoint`;
  }

  /** PEM, base64-encoded once. */
  get caData(): string {
    return this.origin.attributes?.caData ?? expr`${this.described}.certificate_authority[0].data`;
  }

  get kubernetesVersion(): string {
    return expr`${this.described}.version`;
  }

  get vpcId(): string {
    return expr`${this.described}.vpc_config[0].vpc_id`;
  }

  /** The security group that EKS made for the cluster. */
  get securityGroupId(): string {
    return expr`${this.described}.vpc_config[0].cluster_security_group_id`;
  }

  get oidcIssuerUrl(): string {
    return expr`${this.described}.identity[0].oidc[0].issuer`;
  }

  /** A token for whether the API server can be reached from outside the cluster's VPC. */
  get endpointPublicAccess(): string {
    return expr`${this.described}.vpc_config[0].endpoint_public_access`;
  }

  /** The range of the cluster's service addresses. */
  get serviceIpv4Cidr(): string {
    return expr`${this.described}.kubernetes_network_config[0].service_ipv4_cidr`;
  }

  /** @internal The cluster's `kubernetes_network_config`. */
  get _serviceNetwork(): string {
    return expr`${this.described}.kubernetes_network_config[0]`;
  }

  /** @internal The cluster's `vpc_config`. */
  get _network(): string {
    return expr`${this.described}.vpc_config[0]`;
  }

  /** `CONFIG_MAP`, `API_AND_CONFIG_MAP` or `API`. */
  get authenticationMode(): string {
    return expr`try(${this.described}.access_config[0].authentication_mode, "CONFIG_MAP")`;
  }

  /** @internal What a block in `scope` must wait for before it reads from the cluster. Empty if the cluster exists. */
  _creationIn(scope: Construct): ITerraformDependable[] {
    const { _creation: creation, _source: source } = this;
    return creation && TerraformStack.of(source) === TerraformStack.of(scope) ? [creation] : [];
  }

  private get described(): unknown {
    const own = referenceTo(this.origin.described());
    return later(() => this._shared.absence?.described ?? own);
  }
}
