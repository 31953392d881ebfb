// Roles for add-ons: who gets one, who does not, and what becomes of them when a spoke leaves.
import { evaluate, startRig } from '../rig';
import { accountsOn, actionsOf, fleetOn, HUB_ACCOUNT, PROD_STACK, SHOP_ACCOUNT } from './support/fleet';

const HUB_ROLE = `arn:aws:iam::${HUB_ACCOUNT}:role/argocd-acme.hub`;
const roleOf = (key) => `arn:aws:iam::${SHOP_ACCOUNT}:role/platform/x-argocd-acme.pod.shop.${key}`;
const allow = (Action, Resource = '*') => ({ Statement: [{ Effect: 'Allow', Action, Resource }] });
const versioned = (policy) => JSON.stringify({ Version: '2012-10-17', ...policy });

const dns = { namespace: 'dns', serviceAccount: 'dns-sa', policy: allow('route53:ListHostedZones') };
const certs = {
  namespace: 'certs',
  serviceAccount: 'certs-sa',
  policyFile: 'iam/certs.json',
  managedPolicies: ['extra'],
  identity: 'both',
};
const backups = { namespace: 'backups', serviceAccount: 'backups-sa', managedPolicies: ['extra'], identity: 'irsa' };

const karpenter = {
  namespace: 'kube-system',
  serviceAccount: 'karpenter',
  policyFile: 'iam/nodes.yaml',
  nodeRole: {},
  queue: {},
};
const NODES_TEMPLATE = `Resources:
  Lifecycle:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument: !Sub |
        { "Statement": [{
          "Effect": "Allow",
          "Action": "ec2:TerminateInstances",
          "Resource": "arn:\${AWS::Partition}:ec2:\${AWS::Region}:\${AWS::AccountId}:instance/*",
          "Condition": { "StringEquals": { "aws:ResourceTag/kubernetes.io/cluster/\${ClusterName}": "owned" } }
        }] }
`;
const NODE_ROLE = `arn:aws:iam::${SHOP_ACCOUNT}:role/platform/x-argocd-acme.node.shop.karpenter`;
const QUEUE = 'argocd-acme_shop_karpenter';

let rig, project, shop;

function fleetWith(spoke) {
  const fleet = fleetOn(rig, {
    accounts: accountsOn(rig, 'platform', 'prod'),
    hub: { podRoles: { external_dns: dns } },
    spokeDefaults: { podRoles: { external_dns: dns, cert_manager: certs, velero: backups } },
    spokes: { shop: { account: 'prod', region: 'us-east-1', podIdentityAgent: 'install', ...spoke } },
  });
  fleet.accounts.prod.iam = { path: '/platform/', namePrefix: 'x-', permissionsBoundary: 'boundary' };
  fleet.accounts.prod.podRoles = { karpenter };
  return fleet;
}

const callerOf = async (credentials) => (await rig.aws(credentials).sts.getCallerIdentity({})).Arn;

async function assumeByIrsa(cluster, namespace, name, RoleArn) {
  await cluster.apply(
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } },
  );
  const WebIdentityToken = await cluster.serviceAccountToken(namespace, name, ['sts.amazonaws.com']);
  const input = { RoleArn, WebIdentityToken, RoleSessionName: 'pod' };
  return (await rig.aws().sts.assumeRoleWithWebIdentity(input)).AssumedRoleUser.Arn;
}

/** Who the cluster takes a new session of the node role for. */
async function nodeLogin() {
  const token = await shop.token(await rig.sessionOf(NODE_ROLE));
  const review = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
  const { body } = await shop.request('POST', '/apis/authentication.k8s.io/v1/selfsubjectreviews', {
    token,
    body: review,
  });
  return body.status.userInfo;
}

const podRolesInAws = async () => {
  const { Roles } = await rig.aws(SHOP_ACCOUNT).iam.listRoles({});
  return Roles.map(({ Arn }) => Arn).filter((arn) => arn.includes('.pod.'));
};

beforeAll(async () => {
  const home = { account: SHOP_ACCOUNT, region: 'us-east-1' };
  rig = await startRig({
    clusters: { control: {}, shop: { ...home, oidcProvider: true, addons: [] }, blog: { ...home, paper: true } },
  });
  shop = rig.cluster('shop');
  const { iam } = rig.aws(SHOP_ACCOUNT);
  const bounds = ['route53:*', 's3:*', 'ec2:*', 'iam:PassRole', 'sqs:Get*', 'sqs:*Message'];
  await iam.createPolicy({ PolicyName: 'boundary', PolicyDocument: versioned(allow(bounds)) });
  await iam.createPolicy({ PolicyName: 'extra', PolicyDocument: versioned(allow(['s3:GetObject', 'sqs:*'])) });
  const files = { 'iam/certs.json': versioned(allow('s3:PutObject', 'arn:aws:s3:::certs/${aws:PrincipalAccount}/*')) };
  project = rig.project({ fleet: fleetWith({}), files: { ...files, 'iam/nodes.yaml': NODES_TEMPLATE } });
  await project.synth();
  for (const stack of ['acme-hub', PROD_STACK, 'acme-registry']) await project.apply(stack);
});
afterAll(() => rig?.stop());

test("an add-on's service account gets the role that its cluster's secret names", async () => {
  const secrets = await rig.cluster('control').clusterSecrets();
  expect(secrets.shop.metadata.annotations).toMatchObject({
    external_dns_iam_role_arn: roleOf('external_dns'),
    external_dns_namespace: 'dns',
    external_dns_service_account: 'dns-sa',
    cert_manager_iam_role_arn: roleOf('cert_manager'),
    velero_iam_role_arn: roleOf('velero'),
    karpenter_node_iam_role_name: 'x-argocd-acme.node.shop.karpenter',
    karpenter_sqs_queue_name: QUEUE,
    karpenter_sqs_queue_url: `https://sqs.us-east-1.amazonaws.com/${SHOP_ACCOUNT}/${QUEUE}`,
  });
  expect(await callerOf(await shop.podCredentials('dns', 'dns-sa'))).toContain('/x-argocd-acme.pod.shop.external_dns/');

  const hubsRole = 'argocd-acme.pod.in-cluster.external_dns';
  expect(secrets['in-cluster'].metadata.annotations.external_dns_iam_role_arn).toBe(
    `arn:aws:iam::${HUB_ACCOUNT}:role/${hubsRole}`,
  );
  expect(await callerOf(await rig.cluster('control').podCredentials('dns', 'dns-sa'))).toContain(`/${hubsRole}/`);
});

test('each identity admits its own way in, and no other', async () => {
  expect(await callerOf(await shop.podCredentials('certs', 'certs-sa'))).toContain('.cert_manager/');
  expect(await assumeByIrsa(shop, 'certs', 'certs-sa', roleOf('cert_manager'))).toContain('.cert_manager/');
  expect(await assumeByIrsa(shop, 'backups', 'backups-sa', roleOf('velero'))).toContain('.velero/');
  await expect(shop.podCredentials('backups', 'backups-sa')).rejects.toThrow('No association');
  await expect(assumeByIrsa(shop, 'dns', 'dns-sa', roleOf('external_dns'))).rejects.toThrow('Not authorized');
});

test("a role may do what its policies and the account's boundary both allow", async () => {
  const can = (key, action, resource = '*') => rig.can(roleOf(key), action, resource);
  expect(await can('external_dns', 'route53:ListHostedZones')).toBe(true);
  expect(await can('external_dns', 's3:GetObject', 'arn:aws:s3:::certs/a')).toBe(false);
  expect(await can('cert_manager', 's3:GetObject', 'arn:aws:s3:::certs/a')).toBe(true);
  expect(await can('cert_manager', 's3:PutObject', `arn:aws:s3:::certs/${SHOP_ACCOUNT}/a`)).toBe(true);
  expect(await can('cert_manager', 's3:PutObject', `arn:aws:s3:::certs/${HUB_ACCOUNT}/a`)).toBe(false);
  expect(await can('cert_manager', 'sqs:ListQueues')).toBe(false);
});

test("a template's policy holds for this cluster's nodes, and not for another's", async () => {
  const ends = (cluster) =>
    rig.can(roleOf('karpenter'), 'ec2:TerminateInstances', `arn:aws:ec2:us-east-1:${SHOP_ACCOUNT}:instance/i-1`, {
      context: { [`aws:ResourceTag/kubernetes.io/cluster/${cluster}`]: 'owned' },
    });
  expect([await ends('shop'), await ends('blog')]).toEqual([true, false]);
});

test('the node role logs in as a node, and only its add-on may pass it, to EC2', async () => {
  const { username, groups } = await nodeLogin();
  expect([username, groups]).toEqual([
    expect.stringMatching(/^system:node:/),
    expect.arrayContaining(['system:nodes']),
  ]);
  expect(await rig.can(NODE_ROLE, 'ec2:DescribeInstances', '*')).toBe(true);
  const passes = (who, role, service = 'ec2.amazonaws.com') =>
    rig.can(who, 'iam:PassRole', role, { context: { 'iam:PassedToService': service } });
  expect(await passes(roleOf('karpenter'), NODE_ROLE)).toBe(true);
  expect(await passes(roleOf('karpenter'), NODE_ROLE, 'lambda.amazonaws.com')).toBe(false);
  expect(await passes(roleOf('karpenter'), roleOf('velero'))).toBe(false);
  expect(await passes(HUB_ROLE, NODE_ROLE)).toBe(false);
});

test("an interruption reaches the add-on's pod through its queue, which takes nothing from another rule", async () => {
  const event = (DetailType) => ({ Source: 'aws.ec2', DetailType, Detail: '{"instance-id":"i-1"}' });
  const Entries = [event('EBS Snapshot Notification'), event('EC2 Spot Instance Interruption Warning')];
  await rig.aws(SHOP_ACCOUNT, 'us-east-1').events('PutEvents', { Entries });
  await rig.control('checkResources', {});
  const { sqs } = rig.aws(await shop.podCredentials('kube-system', 'karpenter'), 'us-east-1');
  const { QueueUrl } = await sqs('GetQueueUrl', { QueueName: QUEUE });
  const { Messages } = await sqs('ReceiveMessage', { QueueUrl, MaxNumberOfMessages: 10 });
  expect(Messages.map(({ Body }) => JSON.parse(Body)['detail-type'])).toEqual([Entries[1].DetailType]);
  await expect(sqs('SendMessage', { QueueUrl, MessageBody: 'drain' })).rejects.toThrow('not authorized');

  const { Attributes } = await sqs('GetQueueAttributes', { QueueUrl, AttributeNames: ['All'] });
  expect(Attributes.SqsManagedSseEnabled).toBe('true');
  const sends = (rule, overTls) =>
    evaluate({
      ...{ principal: 'events.amazonaws.com', action: 'sqs:SendMessage', resource: Attributes.QueueArn },
      resourcePolicy: JSON.parse(Attributes.Policy),
      context: {
        'aws:SourceArn': `arn:aws:events:us-east-1:${SHOP_ACCOUNT}:rule/${rule}`,
        'aws:SecureTransport': overTls,
      },
    });
  expect([await sends(QUEUE, 'true'), await sends('other', 'true'), await sends(QUEUE, 'false')]).toEqual([
    true,
    false,
    false,
  ]);
});

test.each([
  ['another namespace', 'shop', 'default', 'certs-sa'],
  ['another service account', 'shop', 'certs', 'default'],
  ['another cluster', 'blog', 'certs', 'certs-sa'],
])('%s does not get the role, even with an association', async (_, clusterName, namespace, serviceAccount) => {
  const { eks } = rig.aws(SHOP_ACCOUNT, 'us-east-1');
  const input = { clusterName, namespace, serviceAccount, roleArn: roleOf('cert_manager') };
  const { associationId } = (await eks.createPodIdentityAssociation(input)).association;
  await expect(rig.cluster(clusterName).podCredentials(namespace, serviceAccount)).rejects.toThrow('not authorized');
  await eks.deletePodIdentityAssociation({ clusterName, associationId });
});

test('another namespace or cluster does not get the role by IRSA', async () => {
  const control = rig.cluster('control');
  const provider = { Url: control.issuer, ClientIDList: ['sts.amazonaws.com'], ThumbprintList: ['a'.repeat(40)] };
  await rig.aws(SHOP_ACCOUNT).iam.createOpenIDConnectProvider(provider);
  await expect(assumeByIrsa(shop, 'dns', 'certs-sa', roleOf('cert_manager'))).rejects.toThrow('Not authorized');
  await expect(assumeByIrsa(control, 'certs', 'certs-sa', roleOf('cert_manager'))).rejects.toThrow('Not authorized');
});

test("the hub role assumes the spoke's role, and no add-on's", async () => {
  const hub = await rig.cluster('control').podCredentials('argocd', 'argocd-application-controller');
  await rig.assumeRole(hub, `arn:aws:iam::${SHOP_ACCOUNT}:role/platform/x-argocd-acme.spoke.shop`);
  const hubsOwn = `arn:aws:iam::${HUB_ACCOUNT}:role/argocd-acme.pod.in-cluster.external_dns`;
  for (const role of [roleOf('external_dns'), roleOf('cert_manager'), roleOf('velero'), hubsOwn, NODE_ROLE]) {
    await expect(rig.assumeRole(hub, role)).rejects.toThrow('not authorized');
    expect(await rig.can(HUB_ROLE, 'sts:AssumeRole', role)).toBe(false);
  }
});

test('no destroy and no deleted key takes the node role away, until its state says so', async () => {
  const plan = (...args) => project.plan(PROD_STACK, { args: ['-refresh=false', ...args] });
  const refusal = { code: 1, text: expect.stringContaining('first_set_nodeRole_state_to_retired_or_manual') };
  expect(await plan('-destroy')).toMatchObject(refusal);
  await project.synth({ fleet: fleetWith({ podRoles: { karpenter: false } }) });
  expect(await plan()).toMatchObject(refusal);

  await project.synth({
    fleet: fleetWith({ podRoles: { karpenter: { ...karpenter, nodeRole: { state: 'retired' } } } }),
  });
  const actions = (await actionsOf(await plan())).filter((line) => / aws_.*NodeRole/.test(line));
  expect(actions).toEqual(Array(5).fill(expect.stringMatching(/^delete /)));
});

test('a renamed role keeps its association, and one that is left out goes', async () => {
  await project.synth({ fleet: fleetWith({ podRoles: { external_dns: false, dns, velero: false } }) });
  const plan = await project.plan(PROD_STACK);
  expect((await actionsOf(plan)).filter((line) => line.includes('karpenter'))).toEqual([]);
  const associations = (await actionsOf(plan)).filter((line) => line.includes('pod_identity_association'));
  expect(associations).toEqual([expect.stringMatching(/^update /)]);
  await project.apply(PROD_STACK, { plan });
  expect(await callerOf(await shop.podCredentials('dns', 'dns-sa'))).toContain('.pod.shop.dns/');
  expect((await podRolesInAws()).sort()).toEqual([roleOf('cert_manager'), roleOf('dns'), roleOf('karpenter')]);
});

test('a hand-back would leave the roles, and a retirement deletes them but leaves the agent and the nodes', async () => {
  const podRoles = { external_dns: false, dns, velero: false };
  await project.synth({ fleet: fleetWith({ podRoles, state: 'manual' }) });
  const handBack = (await actionsOf(await project.plan(PROD_STACK))).filter((line) => line.includes('PodRoles'));
  expect(handBack.filter((line) => line.includes(' aws_'))).toHaveLength(20);
  expect(handBack.filter((line) => !line.startsWith('forget '))).toEqual([]);

  await project.synth({ fleet: fleetWith({ podRoles, state: 'retired' }) });
  const plan = await project.plan(PROD_STACK);
  const agent = (await plan.changes()).find(({ address }) => address.startsWith('aws_eks_addon.'));
  expect(agent.before.preserve).toBe(true);
  await project.apply(PROD_STACK, { plan });
  expect(await podRolesInAws()).toEqual([]);
  const { sqs, events } = rig.aws(SHOP_ACCOUNT, 'us-east-1');
  expect([(await sqs('ListQueues')).QueueUrls ?? [], (await events('ListRules')).Rules]).toEqual([[], []]);
  expect((await nodeLogin()).groups).toContain('system:nodes');
  expect(await rig.can(NODE_ROLE, 'ec2:DescribeInstances', '*')).toBe(true);
  expect((await rig.inventory()).associations.filter((each) => JSON.stringify(each).includes('shop'))).toEqual([]);
});
