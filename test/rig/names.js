// What the tests' side of the rig and the AWS stand-in must agree on.
const DEFAULT_ACCOUNT = '111111111111';
const DEFAULT_REGION = 'eu-west-1';
const POD_IDENTITY_AGENT = 'eks-pod-identity-agent';

const HOME_REGIONS = { aws: DEFAULT_REGION, 'aws-cn': 'cn-north-1', 'aws-us-gov': 'us-gov-west-1' };
const partitionOf = (region) =>
  region.startsWith('cn-') ? 'aws-cn' : region.startsWith('us-gov-') ? 'aws-us-gov' : 'aws';
const accountOf = (arn) => arn.split(':')[4];
const deployerKeys = (account) => ({ accessKeyId: `AKIARIG0${account}`, secretAccessKey: `rig-secret-${account}` });
const policyDocument = (...Statement) => ({ Version: '2012-10-17', Statement });

module.exports = {
  DEFAULT_ACCOUNT,
  DEFAULT_REGION,
  POD_IDENTITY_AGENT,
  HOME_REGIONS,
  partitionOf,
  accountOf,
  deployerKeys,
  policyDocument,
};
