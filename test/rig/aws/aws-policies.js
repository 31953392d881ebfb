// AWS's own managed policies. Loading moto's copy of all of them is slow, so an account gets a short stand-in for each
// of these when it first names one.
const { policyDocument } = require('../names');
const { forward, iamOf } = require('./moto');

const ACTIONS = {
  AmazonEKSWorkerNodePolicy: ['ec2:DescribeInstances', 'eks:DescribeCluster', 'eks-auth:AssumeRoleForPodIdentity'],
  AmazonEKS_CNI_Policy: ['ec2:AssignPrivateIpAddresses', 'ec2:CreateNetworkInterface'],
  AmazonEC2ContainerRegistryPullOnly: ['ecr:GetAuthorizationToken', 'ecr:BatchGetImage'],
};
const PATH = '/stand-ins-for-aws/';

async function withStandIn(request) {
  const { form, caller } = request;
  const [, start, PolicyName] = /^(arn:[\w-]+:iam::)aws:policy\/(\w+)$/.exec(form.get('PolicyArn')) ?? [];
  if (!ACTIONS[PolicyName]) return request;
  const document = policyDocument({ Effect: 'Allow', Action: ACTIONS[PolicyName], Resource: '*' });
  await iamOf(caller.account)
    .createPolicy({ PolicyName, Path: PATH, PolicyDocument: JSON.stringify(document) })
    .catch((error) => error.name.startsWith('EntityAlreadyExists') || Promise.reject(error));
  const changed = new URLSearchParams(form);
  changed.set('PolicyArn', `${start}${caller.account}:policy${PATH}${PolicyName}`);
  return { ...request, body: Buffer.from(changed.toString()) };
}

/** Like `forward`, for a call to IAM. */
async function forwardWithAwsPolicies(request) {
  const response = await forward(await withStandIn(request));
  const body = Buffer.from(response.body.toString().replace(new RegExp(`\\d{12}:policy${PATH}`, 'g'), 'aws:policy/'));
  return { ...response, body, headers: { ...response.headers, 'content-length': body.length } };
}

module.exports = { forwardWithAwsPolicies };
