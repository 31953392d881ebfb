// SSM's rules and permissions. moto does the storing.
const { partitionOf } = require('../names');
const { authorize, requestTagKeys, trustInAccount } = require('./authorize');
const { AwsError } = require('./errors');
const { describeKey, forward } = require('./moto');
const { parameters } = require('./state');

const SIZE_LIMITS = { Standard: 4096, Advanced: 8192, 'Intelligent-Tiering': 8192 };
const refuse = (message) => new AwsError(400, 'ValidationException', message);

function arnOf({ region, caller }, name) {
  if (name.startsWith('arn:')) return name;
  return `arn:${partitionOf(region)}:ssm:${region}:${caller.account}:parameter/${name.replace(/^\//, '')}`;
}

function checkParameter({ Name, Value, Tier = 'Standard' }, arn) {
  if (!/^[\w./-]+$/.test(Name) || (Name.includes('/') && !Name.startsWith('/')) || Name.includes('//')) {
    throw refuse(`Parameter name ${Name} is not valid`);
  }
  if (/^\/?(aws|ssm)/i.test(Name)) throw refuse('Parameter name: can\'t be prefixed with "aws" or "ssm"');
  if (arn.length > 1011) throw refuse('Parameter name is too long');
  if (Name.split('/').length > 16)
    throw new AwsError(400, 'HierarchyLevelLimitExceededException', 'More than 15 levels');
  if (!Value) throw refuse('Parameter value must have length greater than or equal to 1');
  if (/\{\{.*\}\}/s.test(Value))
    throw refuse('Parameter value can\'t nest another parameter. Do not use "{{}}" in the value.');
  if (Buffer.byteLength(Value) > SIZE_LIMITS[Tier]) {
    throw refuse(`${Tier} tier parameters support a maximum parameter value of ${SIZE_LIMITS[Tier]} characters`);
  }
}

async function authorizeKey(request, action, arn, keyId) {
  const { caller, region } = request;
  if (caller.deployer || !keyId || keyId === 'alias/aws/ssm') return;
  const keyArn = /:key\//.test(keyId) ? keyId : (await describeKey(caller.account, region, keyId))?.Arn;
  if (!keyArn) throw new AwsError(400, 'InvalidKeyId', `The key ${keyId} does not exist`);
  const alias = /alias\/.*/.exec(keyId)?.[0];
  const context = {
    'kms:ViaService': `ssm.${region}.amazonaws.com`,
    'kms:EncryptionContext:PARAMETER_ARN': arn,
    ...(alias && { 'kms:RequestAlias': alias, 'kms:ResourceAliases': [alias] }),
  };
  await authorize(request, action, keyArn, { context, resourcePolicy: trustInAccount(caller.principalArn) });
}

async function handleSsm(request) {
  const { action, input } = request;
  const names = input.Names ?? [input.Name ?? input.Path?.replace(/\/$/, '') ?? input.ResourceId].filter(Boolean);
  const arns = names.map((name) => arnOf(request, name));
  request.resource = arns.join() || '*';

  const context = requestTagKeys(Object.fromEntries((input.Tags ?? []).map(({ Key, Value }) => [Key, Value])));
  for (const arn of arns.length ? arns : ['*']) await authorize(request, `ssm:${action}`, arn, { context });
  if (input.WithDecryption) {
    for (const arn of arns) await authorizeKey(request, 'kms:Decrypt', arn, parameters.get(arn)?.keyId);
  }
  if (action === 'PutParameter') {
    if (input.Tags?.length) await authorize(request, 'ssm:AddTagsToResource', arns[0], { context });
    await authorizeKey(
      request,
      input.Tier === 'Advanced' ? 'kms:GenerateDataKey' : 'kms:Encrypt',
      arns[0],
      input.KeyId,
    );
    checkParameter(input, arns[0]);
  }

  const response = await forward(request);
  if (response.status === 200) {
    if (action === 'PutParameter') parameters.set(arns[0], { name: input.Name, keyId: input.KeyId });
    if (action.startsWith('DeleteParameter')) for (const arn of arns) parameters.delete(arn);
  }
  return response;
}

module.exports = { handleSsm };
