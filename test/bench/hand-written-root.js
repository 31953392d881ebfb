// The one root that a person would write for the spokes.

/** A role, an entry, a policy and a parameter for each spoke. It looks nothing up and checks nothing. */
function handWrittenRoot(spokes, name) {
  const byAccount = {};
  for (const [id, { account, region }] of Object.entries(spokes)) (byAccount[account] ??= {})[id] = region;
  const perAccount = (block) =>
    Object.fromEntries(
      Object.entries(byAccount).map(([account, regions]) => [
        `a${account}`,
        { provider: `aws.a${account}`, for_each: regions, ...block(`a${account}[each.key]`) },
      ]),
    );
  const inCluster = { region: '${each.value}', cluster_name: '${each.key}' };
  const trust = { Effect: 'Allow', Principal: { AWS: 'arn:aws:iam::111111111111:root' }, Action: 'sts:AssumeRole' };
  const login = (account) => ({ role_arn: `arn:aws:iam::${account}:role/terraform` });
  return {
    provider: {
      aws: [{}, ...Object.keys(byAccount).map((account) => ({ alias: `a${account}`, assume_role: [login(account)] }))],
    },
    resource: {
      aws_iam_role: perAccount(() => ({
        name: `${name}-\${each.key}`,
        assume_role_policy: JSON.stringify({ Version: '2012-10-17', Statement: [trust] }),
      })),
      aws_eks_access_entry: perAccount((own) => ({ ...inCluster, principal_arn: `\${aws_iam_role.${own}.arn}` })),
      aws_eks_access_policy_association: perAccount((own) => ({
        ...inCluster,
        principal_arn: `\${aws_eks_access_entry.${own}.principal_arn}`,
        policy_arn: 'arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy',
        access_scope: { type: 'cluster' },
      })),
      aws_ssm_parameter: perAccount((own) => ({
        provider: 'aws',
        name: `/${name}/\${each.key}`,
        type: 'String',
        insecure_value: `\${aws_eks_access_policy_association.${own}.principal_arn}`,
      })),
    },
  };
}

module.exports = { handWrittenRoot };
