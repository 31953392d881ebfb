import { type ITerraformDependable, TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import type { EksClusterRef } from '../kubernetes/eks-cluster-ref';
import { unique } from '../model/documents';
import {
  gatewayRouteProblem,
  type PlannedRoute,
  routeKey,
  routesBetween,
  type TransitGatewaySide,
} from '../model/routes';
import { shortHash } from '../model/names';
import * as rules from '../model/rules';
import { type AwsProvider, Ec2TransitGatewayRoute, Route, VpcSecurityGroupIngressRule } from '../terraform/bindings';
import { setForEach } from '../terraform/blocks';
import { expr, isToken } from '../terraform/encode';
import { checkEach, refuse } from '../terraform/refuse';

/** Routes through a transit gateway that exists, with its attachments. Its ids and ranges are literal text. */
export interface TransitGatewayOptions {
  readonly id: string;
  readonly hub: TransitGatewaySide;
  readonly spoke: TransitGatewaySide;
  /** The provider of the hub's account. */
  readonly hubProvider: AwsProvider;
  /**
   * The provider of the gateway's account.
   * @default - the hub's
   */
  readonly gatewayProvider?: AwsProvider;
}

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

/** Adds a route to a stack, once however many spokes need it. */
export function sharedRoute(
  scope: Construct,
  route: PlannedRoute,
  provider?: AwsProvider,
): Route | Ec2TransitGatewayRoute {
  const stack = TerraformStack.of(scope);
  const { owner, table, cidr, via } = route;
  if (isToken(routeKey(route)))
    refuse(scope, 'transitGateway', 'routes are shared by table and range, so give those as literal text');
  const id = `route-${table}-${shortHash(cidr)}`;
  const known = stack.node.tryFindChild(id) as Route | Ec2TransitGatewayRoute | undefined;
  if (known) return known;
  if (owner === 'gateway') {
    const target = { transitGatewayRouteTableId: table, transitGatewayAttachmentId: via };
    return new Ec2TransitGatewayRoute(stack, id, { provider, ...target, destinationCidrBlock: cidr });
  }
  const destination = cidr.includes(':') ? { destinationIpv6CidrBlock: cidr } : { destinationCidrBlock: cidr };
  return new Route(stack, id, { provider, routeTableId: table, transitGatewayId: via, ...destination });
}

/** Opens the way from the hub to an EKS cluster's private endpoint. */
export class NetworkPath extends Construct {
  /** An instance for each source. */
  readonly rules: VpcSecurityGroupIngressRule;
  /** What to depend on to come after the rules and routes. */
  readonly ready: ITerraformDependable[];

  constructor(scope: Construct, id: string, props: NetworkPathProps) {
    super(scope, id);
    const { cluster, transitGateway: gateway, allowFrom = gateway?.hub.cidrs ?? [] } = props;
    if (allowFrom.length === 0) refuse(this, 'allowFrom', "nothing is let in; give the hub's CIDRs or security groups");
    checkEach(this, 'allowFrom', allowFrom, rules.trafficSource);

    const isGroup = expr`strcontains(each.key, "sg-")`;
    const isIpv6 = expr`strcontains(each.key, ":")`;
    this.rules = new VpcSecurityGroupIngressRule(this, 'Ingress', {
      provider: cluster.provider,
      securityGroupId: cluster.securityGroupId,
      description: 'Argo CD',
      ipProtocol: 'tcp',
      fromPort: 443,
      toPort: 443,
      referencedSecurityGroupId: expr`${isGroup} ? each.key : null`,
      cidrIpv4: expr`${isGroup} || ${isIpv6} ? null : each.key`,
      cidrIpv6: expr`${isIpv6} ? each.key : null`,
    });
    setForEach(this.rules, expr`toset(${unique(allowFrom)})`);
    this.ready = [this.rules, ...(gateway ? this.routes(cluster, gateway) : [])];
  }

  private routes(cluster: EksClusterRef, gateway: TransitGatewayOptions): ITerraformDependable[] {
    const { hub, spoke, hubProvider, gatewayProvider = hubProvider } = gateway;
    refuse(this, 'transitGateway', gatewayRouteProblem(hub, spoke));
    checkEach(this, 'transitGateway', [...hub.cidrs, ...spoke.cidrs], rules.cidr);
    const providers = { hub: hubProvider, spoke: cluster.provider, gateway: gatewayProvider };
    return routesBetween(gateway.id, hub, spoke).map((route) => sharedRoute(this, route, providers[route.owner]));
  }
}
