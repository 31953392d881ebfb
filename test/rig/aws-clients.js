// AWS as a client sees it.
const { Agent } = require('node:http');
const { requestJson } = require('./http');

const CLIENTS = { eks: 'EKS', iam: 'IAM', sts: 'STS', ec2: 'EC2', ssm: 'SSM' };

/** The project has no SDK client for these, so each is a function of an action and its input. */
const JSON_TARGETS = { sqs: 'AmazonSQS', events: 'AWSEvents' };

async function callJson({ endpoint, credentials, region }, service, action, input) {
  const headers = {
    authorization: `AWS4-HMAC-SHA256 Credential=${credentials.accessKeyId}/20200101/${region}/${service}/aws4_request`,
    'content-type': 'application/x-amz-json-1.0',
    'x-amz-target': `${JSON_TARGETS[service]}.${action}`,
  };
  const { status, body } = await requestJson(endpoint, { method: 'POST', headers, body: input });
  if (status !== 200) throw new Error(`${action}: ${JSON.stringify(body)}`);
  return typeof body === 'string' ? JSON.parse(body) : body;
}

/** Each client is loaded when first used: EC2's alone takes a second. */
function awsClients({ endpoint, credentials, region }) {
  const clients = {};
  for (const service of Object.keys(JSON_TARGETS))
    clients[service] = (action, input = {}) => callJson({ endpoint, credentials, region }, service, action, input);
  for (const [service, name] of Object.entries(CLIENTS)) {
    const get = () => {
      const Client = require(`@aws-sdk/client-${service}`)[name];
      // With an agent given, the SDK needs no dynamic import, which jest forbids.
      const requestHandler = { httpAgent: new Agent() };
      return new Client({
        endpoint,
        credentials: { ...credentials },
        region,
        requestHandler,
        maxAttempts: 1,
        defaultsMode: 'legacy',
      });
    };
    Object.defineProperty(clients, service, { get });
  }
  return clients;
}

let tokensMade = 0;

async function presignToken({ endpoint, credentials, region, clusterName }) {
  const { Sha256 } = require('@aws-crypto/sha256-js');
  const { SignatureV4 } = require('@smithy/signature-v4');
  const { host, hostname, protocol } = new URL(endpoint);
  const { query } = await new SignatureV4({ credentials, region, service: 'sts', sha256: Sha256 }).presign(
    {
      ...{ method: 'GET', protocol, hostname, path: '/' },
      query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
      headers: { host, 'x-k8s-aws-id': clusterName },
    },
    // The API server remembers a token for ten seconds, so no two may be the same.
    { expiresIn: 60 + (tokensMade++ % 840) },
  );
  return `k8s-aws-v1.${Buffer.from(`${endpoint}/?${new URLSearchParams(query)}`).toString('base64url')}`;
}

async function createVpc(ec2, { region, cidr }) {
  const VpcId = (await ec2.createVpc({ CidrBlock: cidr })).Vpc.VpcId;
  const vpc = { vpcId: VpcId, cidr, subnetIds: [], routeTableIds: [] };
  const [first, second, third] = cidr.split('.').map(Number);
  for (const [index, zone] of ['a', 'b'].entries()) {
    const CidrBlock = `${first}.${second}.${third + index}.0/24`;
    const { SubnetId } = (await ec2.createSubnet({ VpcId, CidrBlock, AvailabilityZone: region + zone })).Subnet;
    const { RouteTableId } = (await ec2.createRouteTable({ VpcId })).RouteTable;
    await ec2.associateRouteTable({ RouteTableId, SubnetId });
    vpc.subnetIds.push(SubnetId);
    vpc.routeTableIds.push(RouteTableId);
  }
  const { GroupId } = await ec2.createSecurityGroup({ VpcId, GroupName: 'eks-cluster-sg', Description: 'Made by EKS' });
  return { ...vpc, clusterSecurityGroupId: GroupId };
}

module.exports = { awsClients, presignToken, createVpc };
