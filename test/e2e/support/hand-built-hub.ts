// An Argo CD wired by hand, the way published guides do it: no Terraform, one powerful role, hand-written secrets.
const NAMESPACE = 'argocd';
const SERVICE_ACCOUNTS = ['argocd-server', 'argocd-application-controller', 'argocd-applicationset-controller'];
const ASSUME = ['sts:AssumeRole', 'sts:TagSession'];

export const CLUSTER_ADMIN = 'arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy';

export const policy = (...statements) => ({
  Version: '2012-10-17',
  Statement: statements.map((statement) => ({ Effect: 'Allow', ...statement })),
});

/** A cluster secret as someone would write it. `config` is an object, or text to keep as it is. */
export function clusterSecret(secretName, { config, ...data }, { labels = {}, annotations = {} } = {}) {
  const texts = { ...data, config: typeof config === 'string' ? config : JSON.stringify(config, null, 2) };
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'Opaque',
    metadata: {
      name: secretName,
      namespace: NAMESPACE,
      labels: { 'argocd.argoproj.io/secret-type': 'cluster', ...labels },
      annotations,
    },
    data: Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString('base64')])),
  };
}

/**
 * Builds the hub on a running rig. Start Argo CD afterwards, with `rig.startArgoCd(hub)`.
 *
 * `spokes` maps a rig cluster's key, which is also its name in Argo CD, to:
 * - `role`: 'management' (the default: the secret's roleARN is the management role itself), 'own' (a role in the
 *   cluster's account) or 'none' (no roleARN);
 * - `labels` and `annotations` of its secret, which is called `<key>-cluster`.
 *
 * Gives `{ roleArn, roleName, namespace, serviceAccounts, spokes: { [key]: { secretName, roleArn, secret } } }`.
 */
export async function buildHubByHand(rig, { hub = 'control', spokes }) {
  const control = rig.cluster(hub);
  const { iam, eks } = rig.aws(control.account, control.region);
  const roleName = 'argocd-management';
  const pods = { Principal: { Service: 'pods.eks.amazonaws.com' }, Action: ASSUME };
  const roleArn = await rig.createRole(control.account, roleName, {
    trust: policy(pods),
    policy: policy({ Action: 'eks:*', Resource: '*' }, { Action: ASSUME, Resource: '*' }),
  });
  const trustManagement = { Principal: { AWS: roleArn }, Action: ASSUME };
  // IAM refuses a principal that does not exist yet, so the role trusts itself in a second step.
  await iam.updateAssumeRolePolicy({
    RoleName: roleName,
    PolicyDocument: JSON.stringify(policy(pods, trustManagement)),
  });

  await control.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } });
  for (const name of SERVICE_ACCOUNTS) {
    await control.apply({
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { name, namespace: NAMESPACE, annotations: { 'eks.amazonaws.com/role-arn': roleArn } },
    });
    await eks.createPodIdentityAssociation({
      clusterName: control.name,
      namespace: NAMESPACE,
      serviceAccount: name,
      roleArn,
    });
  }

  const built = {};
  for (const [key, options] of Object.entries(spokes)) {
    const {
      role = 'management',
      labels = { environment: 'prod', team: key },
      annotations = { 'example.com/owner': `team ${key}` },
    } = options;
    const cluster = rig.cluster(key);
    const principalArn =
      role === 'own'
        ? await rig.createRole(cluster.account, `argocd-${key}`, { trust: policy(trustManagement) })
        : roleArn;
    const entry = { clusterName: cluster.name, principalArn };
    const spokeEks = rig.aws(cluster.account, cluster.region).eks;
    await spokeEks.createAccessEntry(entry);
    await spokeEks.associateAccessPolicy({ ...entry, policyArn: CLUSTER_ADMIN, accessScope: { type: 'cluster' } });

    const secretName = `${key}-cluster`;
    const roleARN = role === 'none' ? undefined : principalArn;
    const config = {
      awsAuthConfig: { clusterName: cluster.name, roleARN },
      tlsClientConfig: { insecure: false, caData: cluster.caData },
    };
    const secret = clusterSecret(secretName, { name: key, server: cluster.endpoint, config }, { labels, annotations });
    await control.apply(secret);
    built[key] = { secretName, roleArn: roleARN, secret };
  }
  return { roleArn, roleName, namespace: NAMESPACE, serviceAccounts: SERVICE_ACCOUNTS, spokes: built };
}
