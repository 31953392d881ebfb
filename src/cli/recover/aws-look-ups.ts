// Asks AWS what no Terraform data source tells, logged in as one of the stack's providers is.
import { EC2Client, paginateDescribeSecurityGroupRules } from '@aws-sdk/client-ec2';
import {
  DescribeCapabilityCommand,
  DescribeClusterCommand,
  EKSClient,
  paginateListPodIdentityAssociations,
} from '@aws-sdk/client-eks';
import { GetParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { CREATE_FAILED } from '../../aws/capability';
import { iamArn, partitionOf, queueUrl, urlSuffixOf } from '../../base/arn';
import type { Document } from '../../base/documents';
import { callAws, clientFor } from '../aws-login';
import { UserError } from '../errors';
import { loginOf, type ProviderConfig, settingOf } from './provider-login';

export class AwsLookUps {
  private readonly settings;

  /** `region` defaults to the provider's. */
  constructor(provider: ProviderConfig, region = settingOf(provider.expressions, 'region')) {
    if (region === undefined) throw new UserError('the AWS provider has no region; give it one');
    this.settings = clientFor(loginOf(provider), region);
  }

  async account(): Promise<string> {
    const sts = new STSClient(this.settings);
    return (await callAws('sts:GetCallerIdentity', () => sts.send(new GetCallerIdentityCommand()))).Account ?? '';
  }

  /** The ARN that an IAM resource has in the provider's account. */
  async iamArn(resource: string): Promise<string> {
    return iamArn({ partition: partitionOf(this.settings.region), account: await this.account() }, resource);
  }

  /** The address that a queue has in the provider's account. */
  async queueUrl(name: string): Promise<string> {
    const { region } = this.settings;
    return queueUrl({ region, account: await this.account(), urlSuffix: urlSuffixOf(partitionOf(region)) }, name);
  }

  isClusterDeleted(name: string): Promise<boolean> {
    return callAws('eks:DescribeCluster', () =>
      new EKSClient(this.settings).send(new DescribeClusterCommand({ name })).then(
        () => false,
        (error: Error) => error.name === 'ResourceNotFoundException' || Promise.reject(error),
      ),
    );
  }

  hasFailedCapability(clusterName: string, capabilityName: string): Promise<boolean> {
    return callAws('eks:DescribeCapability', () =>
      new EKSClient(this.settings).send(new DescribeCapabilityCommand({ clusterName, capabilityName })).then(
        ({ capability }) => capability?.status === CREATE_FAILED,
        (error: Error) => (error.name === 'ResourceNotFoundException' ? false : Promise.reject(error)),
      ),
    );
  }

  associationId(clusterName: string, namespace: string, serviceAccount: string): Promise<string | undefined> {
    return callAws('eks:ListPodIdentityAssociations', async () => {
      const client = new EKSClient(this.settings);
      for await (const page of paginateListPodIdentityAssociations({ client }, { clusterName, namespace })) {
        const found = page.associations?.find((association) => association.serviceAccount === serviceAccount);
        if (found) return found.associationId;
      }
      return undefined;
    });
  }

  /** The id of the key that a hub's record names, if there is such a record. */
  tokenKeyId(record: string): Promise<string | undefined> {
    return callAws('ssm:GetParameter', () =>
      new SSMClient(this.settings).send(new GetParameterCommand({ Name: record })).then(
        ({ Parameter }) => /"tokenKey":"[^"]*:key\/([\w-]+)"/.exec(Parameter?.Value ?? '')?.[1],
        (error: Error) => (error.name === 'ParameterNotFound' ? undefined : Promise.reject(error)),
      ),
    );
  }

  /** `rule` holds the attributes of an `aws_vpc_security_group_ingress_rule`. EC2 allows one rule with these. */
  ingressRuleId(rule: Document): Promise<string | undefined> {
    const source = rule.cidr_ipv4 ?? rule.cidr_ipv6 ?? rule.referenced_security_group_id;
    // A group of another account is written as <account>/<group>.
    const wanted = [rule.ip_protocol, rule.from_port, rule.to_port, String(source).replace(/^\d{12}\//, '')].join();
    return callAws('ec2:DescribeSecurityGroupRules', async () => {
      const client = new EC2Client(this.settings);
      const Filters = [{ Name: 'group-id', Values: [String(rule.security_group_id)] }];
      for await (const page of paginateDescribeSecurityGroupRules({ client }, { Filters })) {
        const found = page.SecurityGroupRules?.find((live) => {
          const from = live.CidrIpv4 ?? live.CidrIpv6 ?? live.ReferencedGroupInfo?.GroupId;
          return !live.IsEgress && [live.IpProtocol, live.FromPort, live.ToPort, from].join() === wanted;
        });
        if (found) return found.SecurityGroupRuleId;
      }
      return undefined;
    });
  }
}
