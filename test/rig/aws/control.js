// What tests can ask of the stand-in, outside AWS's own APIs.
const { EventEmitter, once } = require('node:events');
const pLimit = require('p-limit');
const { accountOf, deployerKeys, partitionOf, policyDocument } = require('../names');
const { EVERYTHING, isAllowed, trustInAccount } = require('./authorize');
const eks = require('./eks-model');
const { findPrincipal, forgetPrincipals } = require('./iam');
const { addIdentity } = require('./identity-center');
const { iamOf } = require('./moto');
const { accounts, builtIn, clusters, identities, parameters, requests, settings } = require('./state');
const { openSession } = require('./sts');
const { setRateLimits } = require('./throttle');

const refusals = new EventEmitter();

/** Two clusters of one name share their nodes' role. */
const inTurn = pLimit(1);
const builtInRole = (...args) => inTurn(ensureRole, ...args);

async function ensureRole(account, RoleName, statement) {
  const arn = `arn:${accounts.get(account).partition}:iam::${account}:role/${RoleName}`;
  if (!(await findPrincipal(arn))) {
    const AssumeRolePolicyDocument = JSON.stringify(policyDocument({ Effect: 'Allow', ...statement }));
    await iamOf(account).createRole({ RoleName, AssumeRolePolicyDocument });
    forgetPrincipals();
  }
  builtIn.add(arn);
  return findPrincipal(arn);
}

async function addAccount({ id, partition, organization, externalId, disabledRegions }) {
  accounts.set(id, { id, partition, organization, disabledRegions });
  const iam = iamOf(id);
  const { User } = await iam.createUser({ UserName: 'deployer' });
  builtIn.add(User.Arn);
  identities.set(deployerKeys(id).accessKeyId, {
    ...deployerKeys(id),
    ...{ arn: User.Arn, principalArn: User.Arn, principalId: User.UserId, account: id },
    ...{ tags: {}, transitiveTags: {}, deployer: true },
  });
  await builtInRole(id, 'terraform', {
    Principal: { AWS: '*' },
    Action: ['sts:AssumeRole', 'sts:TagSession', 'sts:SetSourceIdentity'],
    Condition: {
      ArnLike: {
        'aws:PrincipalArn': ['user/deployer', 'role/terraform'].map((name) => `arn:${partition}:iam::*:${name}`),
      },
      ...(externalId && { StringEquals: { 'sts:ExternalId': externalId } }),
    },
  });
  await iam.putRolePolicy({
    RoleName: 'terraform',
    PolicyName: 'everything',
    PolicyDocument: JSON.stringify(EVERYTHING),
  });
}

async function addCluster({ id, ...settings }) {
  const cluster = { ...eks.emptyContents(), ...settings };
  clusters.set(id, cluster);
  if (!cluster.created) return;
  for (const name of ['user/deployer', 'role/terraform']) {
    eks.addAdministrator(
      cluster,
      await findPrincipal(`arn:${partitionOf(cluster.region)}:iam::${cluster.account}:${name}`),
    );
  }
}

function updateCluster({ id, addons, ...settings }) {
  const cluster = Object.assign(clusters.get(id), settings);
  if (addons) cluster.addons = new Map(addons.map((name) => [name, eks.newAddon(cluster, name)]));
}

/** Replaces the node groups and Fargate profiles, and returns their roles. */
async function setCompute({ id, nodegroups, fargateProfiles }) {
  const cluster = clusters.get(id);
  for (const [arn, entry] of cluster.entries) {
    if (builtIn.has(arn) && entry.description.type !== 'STANDARD') cluster.entries.delete(arn);
  }
  const mappedRole = async (name, Service, type) => {
    const statement = { Principal: { Service }, Action: 'sts:AssumeRole' };
    const role = await builtInRole(cluster.account, `${cluster.name.slice(0, 30)}-${name}`, statement);
    eks.addEntry(cluster, role, { type });
    return role.arn;
  };
  cluster.nodegroups.clear();
  cluster.fargateProfiles.clear();
  const roles = { nodeRoles: [], fargateRoles: [] };
  for (const nodegroupName of nodegroups) {
    const nodeRole = await mappedRole(`node-${nodegroupName}`, 'ec2.amazonaws.com', 'EC2_LINUX');
    cluster.nodegroups.set(nodegroupName, eks.newNodegroup(cluster, { nodegroupName, nodeRole }));
    roles.nodeRoles.push(nodeRole);
  }
  for (const name of fargateProfiles) {
    const podExecutionRoleArn = await mappedRole(`fargate-${name}`, 'eks-fargate-pods.amazonaws.com', 'FARGATE_LINUX');
    const profile = {
      fargateProfileName: name,
      podExecutionRoleArn,
      selectors: [{ namespace: name }],
      status: 'ACTIVE',
    };
    cluster.fargateProfiles.set(name, { ...eks.stamped(cluster), ...profile });
    roles.fargateRoles.push(podExecutionRoleArn);
  }
  return roles;
}

async function sessionOf({ roleArn, tags = {} }) {
  const role = await findPrincipal(roleArn);
  if (!role) throw new Error(`there is no role ${roleArn}`);
  return openSession(role, 'rig', { tags });
}

async function can({ roleArn, action, resource, ...options }) {
  // A trust policy has no Resource, and names only STS actions.
  const trusting = trustInAccount(roleArn, action.startsWith('sts:') ? { Action: 'sts:*', Resource: undefined } : {});
  const resourcePolicy =
    options.resourcePolicy ?? (accountOf(resource) ? JSON.parse(JSON.stringify(trusting)) : undefined);
  return isAllowed(await sessionOf({ roleArn }), action, resource, { ...options, resourcePolicy });
}

async function inventory() {
  const roles = [];
  for (const account of accounts.keys()) {
    roles.push(...(await iamOf(account).listRoles({ MaxItems: 1000 })).Roles.map((role) => role.Arn));
  }
  const existing = [...clusters.values()].filter((cluster) => cluster.created);
  return {
    roles: roles.filter((arn) => !builtIn.has(arn)).sort(),
    accessEntries: existing.flatMap(({ name, entries }) =>
      [...entries.keys()].filter((arn) => !builtIn.has(arn)).map((principalArn) => ({ cluster: name, principalArn })),
    ),
    associations: existing.flatMap(({ name, associations }) =>
      [...associations.values()].map(({ namespace, serviceAccount, roleArn }) => ({
        cluster: name,
        namespace,
        serviceAccount,
        roleArn,
      })),
    ),
    parameters: [...parameters.values()].map(({ name }) => name).sort(),
  };
}

const operations = {
  addAccount,
  addCluster,
  addIdentity,
  updateCluster,
  setCompute,
  sessionOf,
  can,
  inventory,
  setRateLimits,
  checkResources: () => void (settings.checksResources = true),
  /** Changes what EKS reports of a cluster's capability, such as its status. */
  updateCapability({ id, ...fields }) {
    for (const capability of clusters.get(id).capabilities.values()) Object.assign(capability, fields);
  },
  removeCluster: ({ id }) => clusters.delete(id),
  hasAssociation: ({ id, namespace, serviceAccount }) =>
    Boolean(eks.findAssociation(clusters.get(id), namespace, serviceAccount)),
  requests: ({ action, principal, since = 0 }) =>
    requests
      .slice(since)
      .filter((each) => (!action || each.action === action) && (!principal || each.principal === principal)),
  /** Answers when a request of this run of argocd-k8s-auth is refused. */
  nextRefusal: async ({ run }) =>
    requests.find((each) => each.run === run && each.error)?.error ?? (await once(refusals, run))[0],
};

module.exports = { operations, refusals };
