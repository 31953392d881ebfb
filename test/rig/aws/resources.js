// The resources and the condition keys by which AWS decides a call, after its Service Authorization Reference.
const { partitionOf } = require('../names');
const { authorize, requestTagKeys } = require('./authorize');
const { arnOf, clustersSeenBy } = require('./eks-model');
const { callKms, iamOf } = require('./moto');
const { settings } = require('./state');

const arnFor = ({ region, caller }, service, resource) =>
  `arn:${partitionOf(region)}:${service}:${service === 'iam' ? '' : region}:${caller.account}:${resource}`;
const ANY = [{ resource: '*' }];

async function iam(request) {
  const { action, form, caller } = request;
  if (/OpenIDConnectProvider$/.test(action)) {
    const created = arnFor(request, 'iam', `oidc-provider/${form.get('Url')?.replace('https://', '')}`);
    return [{ resource: form.get('OpenIDConnectProviderArn') ?? created }];
  }
  const RoleName = form.get('RoleName');
  if (!RoleName) return [{ resource: form.get('PolicyArn') ?? '*' }];
  const { Role } = await iamOf(caller.account)
    .getRole({ RoleName })
    .catch(() => ({}));
  const boundary = form.get('PermissionsBoundary') ?? Role?.PermissionsBoundary?.PermissionsBoundaryArn;
  const context = {
    ...(boundary && { 'iam:PermissionsBoundary': boundary }),
    ...(form.has('PolicyArn') && { 'iam:PolicyARN': form.get('PolicyArn') }),
  };
  const resource = Role?.Arn ?? arnFor(request, 'iam', `role${form.get('Path') ?? '/'}${RoleName}`);
  const tagging = action === 'CreateRole' && form.has('Tags.member.1.Key') ? [{ resource, action: 'iam:TagRole' }] : [];
  return [{ resource, context }, ...tagging];
}

function eks(request) {
  const { action, url, input, caller, region } = request;
  const [, area, name, kind, id] = url.pathname.split('/').map(decodeURIComponent);
  if (area === 'tags') return [{ resource: name }];
  if (!name) return ANY;
  const cluster = { name, account: caller.account, region };
  const [, account, type, principal] = /(\d{12}):(role|user)\/(?:.*\/)?(.*)$/.exec(id) ?? [];
  const inside = {
    'access-entries': ['access-entry', `/${type}/${account}/${principal}/id`],
    'pod-identity-associations': ['podidentityassociation', `/${id}`],
    addons: ['addon', `/${id}/id`],
    capabilities: ['capability', `/argocd/${id}/id`],
  }[kind];
  const passed = /PodIdentity/.test(action) ? input.roleArn : input.type?.startsWith('EC2') && input.principalArn;
  const passing = passed ? [{ resource: passed, action: 'iam:PassRole' }] : [];
  if (id && inside) return [{ resource: arnOf(cluster, ...inside) }, ...passing];
  const tags = Object.entries(clustersSeenBy(request).find((each) => each.name === name)?.tags ?? {});
  const own = {
    resource: arnOf(cluster),
    context: Object.fromEntries(tags.map(([key, value]) => [`aws:ResourceTag/${key}`, value])),
  };
  const tagging = Object.keys(input.tags ?? {}).length > 0 ? [{ ...own, action: 'eks:TagResource' }] : [];
  return [own, ...tagging, ...passing];
}

function ec2(request) {
  const types = {
    GroupId: 'security-group',
    RouteTableId: 'route-table',
    TransitGatewayRouteTableId: 'transit-gateway-route-table',
    TransitGatewayAttachmentId: 'transit-gateway-attachment',
  };
  if (request.action.startsWith('Describe')) return ANY;
  const named = Object.entries(types).filter(([key]) => request.form.has(key));
  const resources = named.map(([key, type]) => arnFor(request, 'ec2', `${type}/${request.form.get(key)}`));
  const rule = request.form.get('ResourceId.1');
  if (rule?.startsWith('sgr-')) resources.push(arnFor(request, 'ec2', `security-group-rule/${rule}`));
  return resources.length > 0 ? resources.map((resource) => ({ resource })) : ANY;
}

async function kms({ input, caller, region }) {
  const tags = Object.fromEntries((input.Tags ?? []).map(({ TagKey, TagValue }) => [TagKey, TagValue]));
  const context = requestTagKeys(tags);
  if (!input.KeyId)
    return [...ANY, ...(input.Tags?.length ? [{ resource: '*', action: 'kms:TagResource', context }] : [])];
  const key = (await callKms(caller.account, region, 'DescribeKey', { KeyId: input.KeyId }))?.KeyMetadata;
  if (!key) return [];
  const { Policy } = await callKms(caller.account, region, 'GetKeyPolicy', { KeyId: key.KeyId, PolicyName: 'default' });
  return [{ resource: key.Arn, resourcePolicy: JSON.parse(Policy), context }];
}

function s3({ url, region }) {
  const resource = `arn:${partitionOf(region)}:s3:::${decodeURIComponent(url.pathname).replace(/^\/|\/$/g, '')}`;
  return [{ resource, ...(!resource.includes('/') && { action: 's3:ListBucket' }) }];
}

function secretsmanager(request) {
  const id = request.input.SecretId;
  if (!id) return ANY;
  return [{ resource: id.startsWith('arn:') ? id : arnFor(request, 'secretsmanager', `secret:${id}-AbCdEf`) }];
}

function sqs(request) {
  const { QueueName, QueueUrl } = request.input;
  return [{ resource: arnFor(request, 'sqs', QueueName ?? QueueUrl.split('/').pop()) }];
}

function events(request) {
  const { Name, Rule, ResourceARN, Targets } = request.input;
  const context = Targets && { 'events:TargetArn': Targets.map(({ Arn }) => Arn) };
  return [{ resource: ResourceARN ?? arnFor(request, 'events', `rule/${Name ?? Rule}`), context }];
}

const BY_SERVICE = { iam, eks, ec2, events, kms, s3, secretsmanager, sqs };

/** Decides by the action alone, unless the test has asked for resources to count. */
async function authorizeCall(request, action) {
  const find = settings.checksResources && !request.caller.deployer && BY_SERVICE[request.service];
  for (const { resource, action: other, ...options } of find ? await find(request) : ANY)
    await authorize(request, other ?? action, resource, options);
}

module.exports = { authorizeCall };
