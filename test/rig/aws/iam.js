// Reads principals and their policies from moto, and refuses what IAM refuses and moto does not.
const { accountOf } = require('../names');
const { forwardWithAwsPolicies } = require('./aws-policies');
const { AwsError } = require('./errors');
const { iamOf } = require('./moto');
const { accounts } = require('./state');

const TRUST_POLICY_LIMIT = 2048;
const INLINE_POLICY_LIMIT = 10_240;

const cache = new Map();
const parse = (document) => JSON.parse(document.trimStart().startsWith('{') ? document : decodeURIComponent(document));
const size = (document) => document.replace(/\s/g, '').length;

function cached(key, load) {
  if (!cache.has(key)) cache.set(key, load().catch(ignoreMissing));
  return cache.get(key);
}

function ignoreMissing(error) {
  if (!error.name.startsWith('NoSuchEntity')) throw error;
}

/** The role or user with exactly this ARN, path included: `{ arn, id, name, trust }`. */
function findPrincipal(arn) {
  const [, type, name] = /^arn:[\w-]+:iam::\d{12}:(role|user)\/(?:.*\/)?([^/]+)$/.exec(arn) ?? [];
  if (!type) return undefined;
  return cached(arn, async () => {
    const iam = iamOf(accountOf(arn));
    const found =
      type === 'role' ? (await iam.getRole({ RoleName: name })).Role : (await iam.getUser({ UserName: name })).User;
    if (found.Arn !== arn) return undefined;
    const trust = found.AssumeRolePolicyDocument && parse(found.AssumeRolePolicyDocument);
    return {
      arn,
      name,
      trust,
      id: found.RoleId ?? found.UserId,
      boundaryArn: found.PermissionsBoundary?.PermissionsBoundaryArn,
    };
  });
}

function policiesOf(role) {
  return cached(`policies ${role.arn}`, async () => {
    const iam = iamOf(accountOf(role.arn));
    const RoleName = role.name;
    const inline = async (PolicyName) => parse((await iam.getRolePolicy({ RoleName, PolicyName })).PolicyDocument);
    const managed = async (PolicyArn) => {
      const VersionId = (await iam.getPolicy({ PolicyArn })).Policy.DefaultVersionId;
      return parse((await iam.getPolicyVersion({ PolicyArn, VersionId })).PolicyVersion.Document);
    };
    const { PolicyNames } = await iam.listRolePolicies({ RoleName });
    const { AttachedPolicies } = await iam.listAttachedRolePolicies({ RoleName });
    return {
      identityPolicies: await Promise.all([
        ...PolicyNames.map(inline),
        ...AttachedPolicies.map(({ PolicyArn }) => managed(PolicyArn)),
      ]),
      boundary: role.boundaryArn && (await managed(role.boundaryArn)),
    };
  });
}

const findOidcProvider = (arn) =>
  cached(arn, () => iamOf(accountOf(arn)).getOpenIDConnectProvider({ OpenIDConnectProviderArn: arn }));

async function checkTrustPolicy(document) {
  if (size(document) > TRUST_POLICY_LIMIT) {
    throw new AwsError(409, 'LimitExceeded', `Cannot exceed quota for ACLSizePerRole: ${TRUST_POLICY_LIMIT}`);
  }
  const principals = [JSON.parse(document).Statement].flat().flatMap((statement) => statement.Principal?.AWS ?? []);
  for (const arn of principals.filter((each) => /:(role|user)\//.test(each) && accounts.has(accountOf(each)))) {
    // IAM says "Invalid principal in policy", which the provider would retry for two minutes.
    if (!(await findPrincipal(arn))) {
      throw new AwsError(400, 'MalformedPolicyDocument', `The trust policy names ${arn}, which does not exist`);
    }
  }
}

async function handleIam(request) {
  const { action, form } = request;
  if (action === 'CreateRole') {
    if (!/^[\w+=,.@-]{1,64}$/.test(form.get('RoleName'))) {
      throw new AwsError(400, 'ValidationError', `The role name ${form.get('RoleName')} is invalid`);
    }
    await checkTrustPolicy(form.get('AssumeRolePolicyDocument'));
  }
  if (action === 'UpdateAssumeRolePolicy') await checkTrustPolicy(form.get('PolicyDocument'));
  if (action === 'PutRolePolicy' && size(form.get('PolicyDocument')) > INLINE_POLICY_LIMIT) {
    throw new AwsError(409, 'LimitExceeded', `Maximum policy size of ${INLINE_POLICY_LIMIT} bytes exceeded`);
  }
  const response = await forwardWithAwsPolicies(request);
  if (!/^(Get|List)/.test(action)) cache.clear();
  return response;
}

module.exports = { findPrincipal, policiesOf, findOidcProvider, handleIam, forgetPrincipals: () => cache.clear() };
