// EKS's capability for Argo CD, as AWS's user guide and API reference describe it. No Argo CD runs.
const { randomUUID } = require('node:crypto');
const { KubeClient } = require('../kube');
const { accountOf } = require('../names');
const { evaluate } = require('../policy');
const { authorize } = require('./authorize');
const { accessPolicyArn, addEntry, arnOf, finishedUpdate, found, page, stamped, usesEntries } = require('./eks-model');
const { AwsError, inUse, invalid } = require('./errors');
const { findPrincipal } = require('./iam');
const { instancesIn } = require('./identity-center');

const SERVICE = 'capabilities.eks.amazonaws.com';
const IDENTITY_LIMIT = 1000;

const keyOf = ({ type, id }) => `${type} ${id}`;

async function checkRole(request, roleArn) {
  await authorize(request, 'iam:PassRole', roleArn, { context: { 'iam:PassedToService': SERVICE } });
  if (accountOf(roleArn) !== request.cluster.account) throw invalid("The role must be in the cluster's account");
  const role = await findPrincipal(roleArn);
  for (const action of ['sts:AssumeRole', 'sts:TagSession']) {
    if (!role || !(await evaluate({ principal: SERVICE, action, resource: roleArn, resourcePolicy: role.trust })))
      throw invalid(`The role's trust policy must allow ${action} to ${SERVICE}`);
  }
  return role;
}

function checkMappings(mappings) {
  for (const { role, identities = [] } of mappings) {
    if (!['ADMIN', 'EDITOR', 'VIEWER'].includes(role)) throw invalid(`There is no role ${role}`);
    if (identities.length === 0 || identities.some(({ id, type }) => !id || !['SSO_USER', 'SSO_GROUP'].includes(type)))
      throw invalid('A mapping needs identities, each an SSO_USER or an SSO_GROUP with an id');
  }
  if (new Set(mappings.flatMap(({ identities }) => identities.map(keyOf))).size > IDENTITY_LIMIT)
    throw new AwsError(400, 'ResourceLimitExceededException', `A capability takes ${IDENTITY_LIMIT} identities`);
  return mappings;
}

/** An entry that is there already stays as it is, even if it is bound to an earlier role of that name. */
function admit(cluster, role, namespace) {
  const { policies } = cluster.entries.get(role.arn) ?? addEntry(cluster, role);
  for (const [name, accessScope] of [
    ['AmazonEKSArgoCDClusterPolicy', { type: 'cluster', namespaces: [] }],
    ['AmazonEKSArgoCDPolicy', { type: 'namespace', namespaces: [namespace] }],
  ]) {
    policies.set(accessPolicyArn(cluster, name), { policyArn: accessPolicyArn(cluster, name), accessScope });
  }
}

async function furnish({ endpoint, adminToken, caData }, namespace) {
  if (!adminToken) return;
  const client = Object.assign(new KubeClient(), { endpoint, adminToken, caPem: Buffer.from(caData, 'base64') });
  await client.ensureNamespace(namespace);
  await client.installCrds('argocd-lean');
  await client.ensure({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'AppProject',
    metadata: { name: 'default', namespace },
    spec: {
      sourceRepos: ['*'],
      sourceNamespaces: [namespace],
      destinations: [{ server: '*', namespace: '*' }],
      clusterResourceWhitelist: [{ group: '*', kind: '*' }],
    },
  });
}

async function CreateCapability(request) {
  const { cluster, input } = request;
  const { capabilityName, type, roleArn, deletePropagationPolicy, tags } = input;
  const { namespace = 'argocd', awsIdc, rbacRoleMappings = [], networkAccess } = input.configuration?.argoCd ?? {};
  if (type !== 'ARGOCD') throw invalid('The rig has only the capability ARGOCD');
  if (!/^[\w-]{1,100}$/.test(capabilityName)) throw invalid('The name takes letters, digits, hyphens and underscores');
  if (deletePropagationPolicy !== 'RETAIN') throw invalid('The only deletePropagationPolicy is RETAIN');
  if (!usesEntries(cluster)) throw invalid('A capability needs the authentication mode API or API_AND_CONFIG_MAP');
  const { idcInstanceArn, idcRegion = cluster.region } = awsIdc ?? {};
  if (!instancesIn(idcRegion).some(({ InstanceArn }) => InstanceArn === idcInstanceArn))
    throw invalid(`Argo CD needs an Identity Center instance, and ${idcRegion} has no ${idcInstanceArn}`);
  checkMappings(rbacRoleMappings);
  const role = await checkRole(request, roleArn);
  if (cluster.capabilities.size > 0) throw inUse('A cluster takes one capability of each type');

  const id = randomUUID();
  const idcManagedApplicationArn = `arn:aws:sso::${cluster.account}:application/${idcInstanceArn.split('/')[1]}/apl-${id.slice(-12)}`;
  // EKS makes the application with the caller's rights. It assigns people later, so a refusal there fails the creation.
  const onApplication = (action) => authorize(request, `sso:${action}`, idcManagedApplicationArn);
  await onApplication('CreateApplication');
  const status = await onApplication('CreateApplicationAssignment').then(
    () => 'ACTIVE',
    () => 'CREATE_FAILED',
  );
  const argoCd = {
    ...{ namespace, rbacRoleMappings, networkAccess },
    awsIdc: { idcInstanceArn, idcRegion, idcManagedApplicationArn },
    serverUrl: `https://${id}.eks-capabilities.${cluster.region}.invalid`,
  };
  const capability = {
    ...stamped(cluster, tags),
    ...{ capabilityName, type, roleArn, deletePropagationPolicy, configuration: { argoCd } },
    arn: arnOf(cluster, 'capability', `/argocd/${capabilityName}/${id}`),
    status,
    version: '3.4.6-eks-2',
    health: { issues: [] },
  };
  cluster.capabilities.set(capabilityName, capability);
  admit(cluster, role, namespace);
  await furnish(cluster, namespace);
  return { capability };
}

/** Adding to a role keeps those who have it already, as users of the real service report. */
function updatedMappings(mappings, { addOrUpdateRoleMappings: added = [], removeRoleMappings: removed = [] } = {}) {
  const inRole = (list, role) => list.filter((each) => each.role === role).flatMap(({ identities }) => identities);
  checkMappings([...added, ...removed]);
  return [...new Set([...mappings, ...added].map(({ role }) => role))]
    .map((role) => {
      const identities = new Map(inRole([...mappings, ...added], role).map((each) => [keyOf(each), each]));
      for (const identity of inRole(removed, role)) identities.delete(keyOf(identity));
      return { role, identities: [...identities.values()] };
    })
    .filter(({ identities }) => identities.length > 0);
}

const capabilityOf = (cluster, name) => found(cluster.capabilities, name, 'capability');

async function UpdateCapability(request, name) {
  const capability = capabilityOf(request.cluster, name);
  const { roleArn = capability.roleArn, configuration } = request.input;
  const { argoCd } = capability.configuration;
  const mappings = checkMappings(updatedMappings(argoCd.rbacRoleMappings, configuration?.argoCd?.rbacRoleMappings));
  if (roleArn !== capability.roleArn) await checkRole(request, roleArn);
  capability.roleArn = roleArn;
  argoCd.rbacRoleMappings = mappings;
  const { networkAccess = argoCd.networkAccess } = configuration?.argoCd ?? {};
  argoCd.networkAccess = networkAccess?.vpceIds?.length ? networkAccess : undefined;
  return finishedUpdate();
}

module.exports = {
  CreateCapability,
  UpdateCapability,
  DescribeCapability: ({ cluster }, name) => ({ capability: capabilityOf(cluster, name) }),
  ListCapabilities(request) {
    const summaries = [...request.cluster.capabilities.values()].map(({ capabilityName, arn, type, status }) => ({
      ...{ capabilityName, arn, type, status },
    }));
    return page(request, 'capabilities', summaries);
  },
  /** The access entry, the CRDs and every object stay. */
  DeleteCapability({ cluster }, name) {
    const capability = capabilityOf(cluster, name);
    cluster.capabilities.delete(name);
    return { capability };
  },
};
