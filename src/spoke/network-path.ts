import { type ITerraformDependable, TerraformResource, TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { groupBehindGateway } from '../aws/routes';
import * as rules from '../base/rules';
import { unlessGone } from '../cluster/absence';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { occupy } from '../cluster/succession';
import { checkArguments } from '../terraform/arguments';
import { VpcSecurityGroupIngressRule } from '../terraform/bindings';
import { comeAfter, setForEach } from '../terraform/blocks';
import { expr, isToken } from '../terraform/encode';
import { explain } from '../terraform/explain';
import { stableName } from '../terraform/ids';
import { checkEach, refuse } from '../terraform/refuse';
import { warn } from '../terraform/report';
import { AwsAuth } from './aws-auth';
import { NAMESPACES_STEP } from './namespaces';
import { type TransitGatewayOptions, TransitGatewayRoutes } from './transit-gateway-routes';

export interface NetworkPathProps {
  readonly cluster: EksClusterRef;
  /**
   * CIDRs or security groups that may reach port 443.
   * @default - the hub's ranges in `transitGateway`
   */
  readonly allowFrom?: string[];
  /** @default - no routes */
  readonly transitGateway?: TransitGatewayOptions;
}

const callsApiServer = ({ terraformResourceType: type, node }: TerraformResource) =>
  /^(kubernetes|helm|kubectl)_/.test(type) || node.scope instanceof AwsAuth || node.id === NAMESPACES_STEP;

/** Opens the way from the hub to an EKS cluster's private endpoint. */
export class NetworkPath extends Construct {
  /** The security group's rules, as one resource with an instance for each source. */
  readonly rules: VpcSecurityGroupIngressRule;
  /** What to depend on to come after the rules and routes. */
  readonly ready: ITerraformDependable[];

  constructor(scope: Construct, id: string, props: NetworkPathProps) {
    checkArguments('NetworkPath', scope, id, props);
    super(scope, id);
    explain(this, "The cluster's security group lets the hub reach its API server.");
    const { cluster, transitGateway: gateway, allowFrom = gateway?.hub.cidrs ?? [] } = props;
    if (allowFrom.length === 0) refuse(this, 'allowFrom', "nothing is let in; give the hub's CIDRs or security groups");
    checkEach(this, 'allowFrom', allowFrom, rules.trafficSource);
    if (gateway && !isToken(allowFrom)) warn(this, 'allowFrom', groupBehindGateway(allowFrom));

    const isGroup = expr`strcontains(each.value, "sg-")`;
    const isIpv6 = expr`strcontains(each.value, ":")`;
    this.rules = new VpcSecurityGroupIngressRule(this, 'Ingress', {
      ...cluster.placement,
      securityGroupId: cluster.securityGroupId,
      description: 'Argo CD',
      ipProtocol: 'tcp',
      fromPort: 443,
      toPort: 443,
      // The provider reads a group of the same account back without its owner, which would be a change in every plan.
      referencedSecurityGroupId: expr`${isGroup} ? trimprefix(each.value, ${`${cluster.account}/`}) : null`,
      cidrIpv4: expr`${isGroup} || ${isIpv6} ? null : each.value`,
      cidrIpv6: expr`${isIpv6} ? each.value : null`,
    });
    // Terraform must know the keys at plan time, when a new security group has no id yet.
    const byName = () => Object.fromEntries(allowFrom.map((source) => [stableName(this, source), source]));
    const [sources, none] = isToken(allowFrom) ? [expr`toset(${allowFrom})`, expr`toset([])`] : [byName(), {}];
    setForEach(this.rules, unlessGone(cluster, sources, none));
    occupy(this.rules, cluster, 'the hub');
    const { provider, region = provider?.region } = cluster.placement;
    const regions = [region, provider?.region];
    if (gateway && regions.every((each) => each && !isToken(each)) && region !== provider?.region)
      refuse(
        this,
        'transitGateway',
        "routes go to the provider's region; look the cluster up with a provider of its region",
      );
    const routes = gateway && new TransitGatewayRoutes(this, 'Routes', { ...gateway, spokeProvider: cluster.provider });
    this.ready = [this.rules, ...(routes?.ready ?? [])];
    cluster._shared.networkPaths.push(this);
  }

  /**
   * Opens the port before these constructs make their first object in the cluster, and closes it after their last is
   * gone. Terraform needs that when it runs in the hub's network. The constructs must be in this stack.
   */
  openBefore(constructs: Construct[]): void {
    checkArguments('NetworkPath.openBefore', this, constructs);
    const elsewhere = constructs.find((each) => TerraformStack.of(each) !== TerraformStack.of(this));
    if (elsewhere)
      refuse(this, 'openBefore', `${elsewhere.node.path} is in another stack; apply this stack first instead`);
    const resources = constructs.flatMap(({ node }) => node.findAll()).filter(TerraformResource.isTerraformResource);
    for (const resource of resources.filter(callsApiServer)) {
      comeAfter(resource, this.rules);
    }
  }
}
