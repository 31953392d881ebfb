const { accountOf } = require('./names');

/** The evaluator drops keys whose variable part follows a colon, so KMS's encryption context is respelled as a tag. */
const respelled = (request) =>
  JSON.parse(JSON.stringify(request).replaceAll('kms:EncryptionContext:', 'aws:ResourceTag/EncryptionContext-'));

const verdicts = new Map();

/** Whether the documents allow a request, in the opinion of an evaluator that is not ours. */
function evaluate(request) {
  const key = JSON.stringify(request);
  if (!verdicts.has(key)) verdicts.set(key, simulate(request));
  return verdicts.get(key);
}

async function simulate(request) {
  const { runSimulation } = require('@cloud-copilot/iam-simulate');
  const { principal, action, resource, identityPolicies = [], resourcePolicy, boundary, context } = respelled(request);
  const principalKeys = /^arn:.*:(role|user)\//.test(principal)
    ? { 'aws:PrincipalArn': principal, 'aws:PrincipalAccount': accountOf(principal) }
    : {};
  const accountId = request.resourceAccount ?? (accountOf(resource) || accountOf(principal));
  const outcome = await runSimulation(
    {
      request: {
        principal,
        action,
        resource: { resource, accountId },
        contextVariables: { ...principalKeys, 'aws:ResourceAccount': accountId, ...context },
      },
      identityPolicies: identityPolicies.map((policy, index) => ({ name: `policy-${index}`, policy })),
      permissionBoundaryPolicies: boundary && [{ name: 'boundary', policy: boundary }],
      resourcePolicy,
      serviceControlPolicies: [],
      resourceControlPolicies: [],
    },
    {},
  );
  // Never a denial: a test that expects one would pass on a typo.
  if (outcome.resultType === 'error') {
    throw new Error(`cannot evaluate ${action} on ${resource}: ${JSON.stringify(outcome.errors)}`);
  }
  return outcome.overallResult === 'Allowed';
}

module.exports = { evaluate };
