import * as ec2 from '@aws-sdk/client-ec2';
import type { AwsCalls } from './aws-calls';
import type { EksCluster, HttpsSources, Route, Vpc } from './aws-facts';
import { Unseen } from './unseen';

function toRoute(route: ec2.Route): Route {
  const targets = [route.NatGatewayId, route.TransitGatewayId, route.VpcPeeringConnectionId, route.GatewayId];
  return {
    destination: route.DestinationCidrBlock ?? route.DestinationIpv6CidrBlock,
    target: targets.find(Boolean) ?? route.NetworkInterfaceId ?? route.CoreNetworkArn ?? 'another gateway',
  };
}

function opensHttps({ IpProtocol = '', FromPort = 0, ToPort = 65535 }: ec2.IpPermission): boolean {
  return IpProtocol === '-1' || (['tcp', '6'].includes(IpProtocol) && FromPort <= 443 && ToPort >= 443);
}

/** The EC2 half of `SdkReader`. EC2's client is slow to load, so it loads on first use. */
export class NetworkReader {
  private readonly clients = new Map<string, unknown>();

  constructor(
    protected readonly calls: AwsCalls,
    private readonly settings: object,
  ) {}

  async vpc({ region, vpcId, account }: EksCluster): Promise<Vpc> {
    const client = this.client(ec2.EC2Client, region);
    // A paginator writes its token into the input.
    const inVpc = () => ({ Filters: [{ Name: 'vpc-id', Values: [vpcId] }] });
    const subnetPages = () => ec2.paginateDescribeSubnets({ client }, inVpc());
    const tablePages = () => ec2.paginateDescribeRouteTables({ client }, inVpc());
    const endpointPages = () => ec2.paginateDescribeVpcEndpoints({ client }, inVpc());
    const groupPages = () => ec2.paginateDescribeSecurityGroups({ client }, inVpc());
    const [subnets, tables, endpoints, groups] = await Promise.all([
      this.calls.list('ec2:DescribeSubnets', vpcId, subnetPages, (page) => page.Subnets),
      this.calls.list('ec2:DescribeRouteTables', vpcId, tablePages, (page) => page.RouteTables),
      this.calls.list('ec2:DescribeVpcEndpoints', vpcId, endpointPages, (page) => page.VpcEndpoints),
      this.calls.list('ec2:DescribeSecurityGroups', vpcId, groupPages, (page) => page.SecurityGroups),
    ]);
    // The account that a VPC is shared with may see its subnets and not their routes.
    if (subnets.length === 0 || tables.length === 0) {
      throw new Unseen(`account ${account} shows no subnets or route tables of ${vpcId}`);
    }
    const tableWith = (test: (association: ec2.RouteTableAssociation) => boolean) =>
      tables.find((table) => table.Associations?.some(test));
    return {
      id: vpcId,
      securityGroupIds: groups.flatMap((group) => group.GroupId ?? []),
      subnets: subnets.map(({ SubnetId = '', CidrBlock = '' }) => {
        const table = tableWith((link) => link.SubnetId === SubnetId) ?? tableWith((link) => link.Main === true);
        const routes = (table?.Routes ?? []).filter((route) => route.State !== 'blackhole').map(toRoute);
        return { id: SubnetId, cidr: CidrBlock, routeTableId: table?.RouteTableId, routes };
      }),
      endpoints: endpoints
        .filter((endpoint) => endpoint.PrivateDnsEnabled && endpoint.State?.toLowerCase() === 'available')
        .map(({ ServiceName = '' }) => ServiceName.split(`.${region}.`)[1] ?? ''),
    };
  }

  async httpsSources({ region, securityGroupIds }: EksCluster): Promise<HttpsSources> {
    if (securityGroupIds.length === 0) throw new Unseen('EKS names no security group for the cluster');
    const client = this.client(ec2.EC2Client, region);
    const pages = () => ec2.paginateDescribeSecurityGroups({ client }, { GroupIds: [...securityGroupIds] });
    const groups = await this.calls.list(
      'ec2:DescribeSecurityGroups',
      securityGroupIds,
      pages,
      (p) => p.SecurityGroups,
    );
    const rules = groups.flatMap((group) => group.IpPermissions ?? []).filter(opensHttps);
    return {
      cidrs: rules.flatMap((rule) => [
        ...(rule.IpRanges ?? []).flatMap((range) => range.CidrIp ?? []),
        ...(rule.Ipv6Ranges ?? []).flatMap((range) => range.CidrIpv6 ?? []),
      ]),
      groups: rules.flatMap((rule) => rule.UserIdGroupPairs ?? []).flatMap((pair) => pair.GroupId ?? []),
      prefixLists: rules.flatMap((rule) => rule.PrefixListIds ?? []).flatMap((list) => list.PrefixListId ?? []),
    };
  }

  async hasRegion(region: string, askIn: string): Promise<boolean> {
    const client = this.client(ec2.EC2Client, askIn);
    // Unless asked for all, EC2 lists only the regions that the account has enabled.
    const { Regions = [] } = await this.calls.get('ec2:DescribeRegions', askIn, () =>
      client.send(new ec2.DescribeRegionsCommand({})),
    );
    return Regions.some(({ RegionName }) => RegionName === region);
  }

  async natAddresses(region: string, id: string): Promise<string[]> {
    const client = this.client(ec2.EC2Client, region);
    const { NatGateways = [] } = await this.calls.get('ec2:DescribeNatGateways', id, () =>
      client.send(new ec2.DescribeNatGatewaysCommand({ NatGatewayIds: [id] })),
    );
    return NatGateways.flatMap((nat) => nat.NatGatewayAddresses ?? []).flatMap((address) => address.PublicIp ?? []);
  }

  protected client<Client>(type: new (settings: { region: string }) => Client, region: string): Client {
    const key = `${type.name} ${region}`;
    if (!this.clients.has(key)) this.clients.set(key, new type({ ...this.settings, region }));
    return this.clients.get(key) as Client;
  }
}
