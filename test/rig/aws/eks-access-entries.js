const { accountOf } = require('../names');
const { POLICY_NAMES } = require('./access-policies');
const { accessPolicyArn, addEntry, found, now, page, usesEntries } = require('./eks-model');
const { AwsError, inUse, invalid, notFound } = require('./errors');
const { findPrincipal } = require('./iam');

function entriesOf(cluster) {
  if (usesEntries(cluster)) return cluster.entries;
  throw new AwsError(
    400,
    'InvalidRequestException',
    "The cluster's authentication mode must be set to one of [API, API_AND_CONFIG_MAP] to perform this operation.",
  );
}

const entryOf = (cluster, principalArn) => found(entriesOf(cluster), principalArn, 'access entry');

function checkNames({ kubernetesGroups = [], username = '' }) {
  const reserved = kubernetesGroups.find((group) => group.startsWith('system:'));
  if (reserved) throw invalid(`The kubernetes group name ${reserved} is invalid, it cannot start with system:`);
  if (/^(system|eks|aws|amazon|iam):/.test(username)) throw invalid(`The username ${username} has a reserved prefix`);
}

async function CreateAccessEntry({ cluster, input }) {
  const { principalArn, type = 'STANDARD' } = input;
  entriesOf(cluster);
  checkNames(input);
  // EKS says "invalid principal", which the provider would retry for two minutes.
  const principal = await findPrincipal(principalArn);
  if (!principal) throw invalid(`No IAM role or user has the ARN ${principalArn}`);
  if (principalArn.includes(':role/aws-service-role/'))
    throw invalid('A service-linked role cannot have an access entry');
  if (type !== 'STANDARD' && (accountOf(principalArn) !== cluster.account || input.kubernetesGroups?.length)) {
    throw invalid(`An entry of type ${type} takes no groups, and only a role of the cluster's account`);
  }
  if (cluster.entries.has(principalArn)) {
    throw inUse('The specified access entry resource is already in use on this cluster.');
  }
  return { accessEntry: addEntry(cluster, principal, input).description };
}

function UpdateAccessEntry({ cluster, input }, principalArn) {
  const { description } = entryOf(cluster, principalArn);
  checkNames(input);
  description.kubernetesGroups = input.kubernetesGroups ?? description.kubernetesGroups;
  description.username = input.username || description.username;
  return { accessEntry: description };
}

function AssociateAccessPolicy({ cluster, input }, principalArn) {
  const entry = entryOf(cluster, principalArn);
  const { policyArn } = input;
  const { type, namespaces = [] } = input.accessScope;
  if (!POLICY_NAMES.some((name) => accessPolicyArn(cluster, name) === policyArn)) {
    throw notFound(`The specified policyArn could not be found: ${policyArn}`);
  }
  if (entry.description.type !== 'STANDARD') throw invalid('Only a STANDARD entry can have an access policy');
  if (!['cluster', 'namespace'].includes(type) || (type === 'namespace') !== namespaces.length > 0) {
    throw invalid('The access scope must be cluster with no namespaces, or namespace with some');
  }
  entry.policies.set(policyArn, {
    policyArn,
    accessScope: { type, namespaces },
    associatedAt: now(),
    modifiedAt: now(),
  });
  return { clusterName: cluster.name, principalArn, associatedAccessPolicy: entry.policies.get(policyArn) };
}

module.exports = {
  CreateAccessEntry,
  UpdateAccessEntry,
  AssociateAccessPolicy,
  DescribeAccessEntry: ({ cluster }, principalArn) => ({ accessEntry: entryOf(cluster, principalArn).description }),
  ListAccessEntries: (request) => page(request, 'accessEntries', [...entriesOf(request.cluster).keys()]),
  DeleteAccessEntry({ cluster }, principalArn) {
    entryOf(cluster, principalArn);
    cluster.entries.delete(principalArn);
  },
  ListAssociatedAccessPolicies: (request, principalArn) => ({
    clusterName: request.cluster.name,
    principalArn,
    ...page(request, 'associatedAccessPolicies', [...entryOf(request.cluster, principalArn).policies.values()]),
  }),
  DisassociateAccessPolicy({ cluster }, principalArn, policyArn) {
    const { policies } = entryOf(cluster, principalArn);
    found(policies, policyArn, 'policy association');
    policies.delete(policyArn);
  },
};
