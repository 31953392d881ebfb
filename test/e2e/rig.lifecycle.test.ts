// The parts of the rig that rig.test.ts does not reach: the CLIs, and clusters that come and go.
import { X509Certificate } from 'node:crypto';
import { eventually, startRig } from '../rig';

const [HUB, CHINA, OUTSIDER] = ['111111111111', '444444444444', '555555555555'];
const policy = (...statements) => ({
  Version: '2012-10-17',
  Statement: statements.map((each) => ({ Effect: 'Allow', ...each })),
});
let rig;

beforeAll(async () => {
  rig = await startRig({
    organization: 'o-a1b2c3d4e5',
    accounts: { [OUTSIDER]: { organization: null, externalId: 'shared-word' } },
    clusters: {
      edge: { eks: false, controllerManager: true },
      fresh: { paper: true, created: false },
      legacy: { paper: true, authenticationMode: 'CONFIG_MAP', vpc: { cidr: '10.1.0.0/16' } },
      beijing: { paper: true, account: CHINA, region: 'cn-north-1' },
    },
  });
});
afterAll(() => rig?.stop());

test('the cdktf CLI deploys a stack that creates its own cluster', async () => {
  const { vpc } = rig.cluster('legacy');
  const resource = {
    aws_eks_cluster: {
      fresh: {
        name: 'fresh',
        role_arn: rig.deployRole(HUB),
        vpc_config: { subnet_ids: vpc.subnetIds },
        access_config: { authentication_mode: 'API' },
      },
    },
    aws_eks_addon: { agent: { cluster_name: '${aws_eks_cluster.fresh.name}', addon_name: 'eks-pod-identity-agent' } },
    aws_eks_access_entry: {
      ops: { cluster_name: '${aws_eks_cluster.fresh.name}', principal_arn: rig.deployRole(HUB), tags: { a: 'b' } },
    },
    aws_vpc_security_group_ingress_rule: {
      hub: {
        security_group_id: vpc.clusterSecurityGroupId,
        ip_protocol: 'tcp',
        from_port: 443,
        to_port: 443,
        cidr_ipv4: '10.0.0.0/16',
        description: 'hub',
        tags: { a: 'b' },
      },
    },
  };
  const project = rig.project({
    app: `
      const { App, TerraformStack } = require('cdktf');
      const { AwsProvider } = require('@cdktf/provider-aws/lib/provider');
      const app = new App();
      const stack = new TerraformStack(app, 'own');
      new AwsProvider(stack, 'aws', { region: 'eu-west-1', profile: '${rig.profile(HUB)}' });
      stack.addOverride('resource', ${JSON.stringify(resource)});
      app.synth();`,
  });
  expect(await project.cdktf('deploy', '*')).toMatchObject({ code: 0 });
  expect(project.state('own').resources['aws_eks_cluster.fresh'].endpoint).toBe(rig.cluster('fresh').endpoint);
  expect(await project.plan('own')).toMatchObject({ code: 0 });
});

test('OpenTofu uses the S3 backend, in another partition', async () => {
  const env = rig.env(CHINA);
  const bucket = await rig.run('aws', ['s3', 'mb', 's3://state'], { env });
  expect(bucket).toMatchObject({ code: 0 });
  const stack = {
    terraform: { backend: { s3: { bucket: 'state', key: 'a', region: 'cn-north-1', use_lockfile: true } } },
    provider: { aws: { region: 'cn-north-1', assume_role: [{ role_arn: rig.deployRole(CHINA) }] } },
    data: { aws_eks_cluster: { it: { name: 'beijing' } } },
    resource: {
      aws_ssm_parameter: { it: { name: '/a', type: 'String', insecure_value: '${data.aws_eks_cluster.it.arn}' } },
    },
  };
  const project = rig.project({ stacks: { stack }, as: CHINA, binary: 'tofu' });
  await project.synth();
  await project.apply('stack');
  const { Parameter } = await rig.aws(CHINA).ssm.getParameter({ Name: '/a' });
  expect(Parameter.Value).toBe(`arn:aws-cn:eks:cn-north-1:${CHINA}:cluster/beijing`);
  expect((await rig.run('aws', ['s3', 'ls', 's3://state'], { env })).stdout).toMatch(/ a\n/);
});

test('a long message reads as it was written, and an apply can be interrupted', async () => {
  const message = `${'The quick brown fox jumps over the lazy dog. '.repeat(3)}See /${'long'.repeat(25)} for more.`;
  const guarded = (condition) => ({
    stack: {
      provider: { time: {} },
      resource: {
        time_sleep: {
          it: { create_duration: '5s', lifecycle: { precondition: [{ condition, error_message: message }] } },
        },
      },
    },
  });
  const project = rig.project({ stacks: guarded('${path.module == "elsewhere"}') });
  await project.synth();
  const refused = await project.plan('stack');
  expect(refused).toMatchObject({ code: 1, text: expect.stringContaining(message) });
  expect(refused.text).not.toContain('Warning');

  await project.synth({ stacks: guarded('${path.module == "."}') });
  expect(await (await project.plan('stack')).changes()).toMatchObject([
    { address: 'time_sleep.it', actions: ['create'] },
  ]);
  const apply = await project.spawn('stack', ['apply', '-auto-approve']);
  await apply.waitFor(/Creating/);
  apply.interrupt();
  expect(await apply.done).toMatchObject({ code: 1, text: expect.stringContaining('Interrupt received') });
});

test('EKS refuses entries in CONFIG_MAP mode, and forgets a destroyed cluster', async () => {
  const { eks } = rig.aws(HUB);
  const legacy = rig.cluster('legacy');
  const before = [legacy.endpoint, legacy.caData];
  await expect(eks.listAccessEntries({ clusterName: 'legacy' })).rejects.toThrow('authentication mode');
  await legacy.destroy();
  await expect(eks.describeCluster({ name: 'legacy' })).rejects.toThrow('No cluster found');
  await legacy.rebuild();
  const { cluster } = await eks.describeCluster({ name: 'legacy' });
  expect(before).not.toContain(cluster.endpoint);
  expect(before).not.toContain(cluster.certificateAuthority.data);
});

test('a plain cluster fills token secrets', async () => {
  const edge = rig.cluster('edge');
  const annotations = { 'kubernetes.io/service-account.name': 'default' };
  await edge.apply({
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'kubernetes.io/service-account-token',
    metadata: { name: 'token', annotations },
  });
  const token = await eventually(async () => (await edge.secretData('token', 'default')).token ?? false);
  expect((await edge.kubectl(['auth', 'whoami'], { token })).stdout).toContain('system:serviceaccount:default:default');
});

test('two shards and the ApplicationSet controller deploy from Git', async () => {
  const edge = rig.cluster('edge');
  const argocd = await rig.startArgoCd('edge', { shards: 2, applicationSets: true });
  const repo = await rig.gitRepo({
    'web/map.yaml': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'web' } },
  });
  const spec = {
    project: 'default',
    source: { repoURL: repo.url, path: 'web' },
    destination: { name: '{{name}}', namespace: 'default' },
    syncPolicy: { automated: {} },
  };
  await edge.apply({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ApplicationSet',
    metadata: { name: 'web', namespace: 'argocd' },
    spec: { generators: [{ clusters: {} }], template: { metadata: { name: 'web-{{name}}' }, spec } },
  });
  await argocd.refreshApplicationSet('web');
  await argocd.waitForSync('web-in-cluster');
  await repo.commit({
    'web/map.yaml': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'web' }, data: { on: 'no' } },
  });
  await argocd.waitForSync('web-in-cluster');
  expect((await edge.get('configmap', 'web', 'default')).data).toEqual({ on: 'no' });
});

test('organizations, external ids and later boundaries decide AssumeRole', async () => {
  await expect(rig.assumeRole(HUB, rig.deployRole(OUTSIDER))).rejects.toThrow('not authorized');
  await rig.assumeRole(HUB, rig.deployRole(OUTSIDER), { ExternalId: 'shared-word' });

  const Condition = { StringEquals: { 'aws:ResourceOrgID': 'o-a1b2c3d4e5' } };
  const role = await rig.createRole(HUB, 'member', {
    policy: policy({ Action: 'sts:AssumeRole', Resource: '*', Condition }),
  });
  const reaches = (account) => rig.can(role, 'sts:AssumeRole', `arn:aws:iam::${account}:role/any`);
  expect([await reaches(HUB), await reaches(OUTSIDER)]).toEqual([true, false]);
  expect(await rig.can(role, 'ssm:GetParameter', `arn:aws:ssm:eu-west-1:${HUB}:parameter/a`)).toBe(false);

  const { iam } = rig.aws(HUB);
  const { Policy } = await iam.createPolicy({
    PolicyName: 'cap',
    PolicyDocument: JSON.stringify(policy({ Action: 's3:*', Resource: '*' })),
  });
  await iam.putRolePermissionsBoundary({ RoleName: 'member', PermissionsBoundary: Policy.Arn });
  expect(await reaches(HUB)).toBe(false);
  await iam.deleteRolePermissionsBoundary({ RoleName: 'member' });
  expect(await reaches(HUB)).toBe(true);
});

test("a SecureString under a customer's key needs that key, and parameters do not drift", async () => {
  const parameter = (name, more) => ({ name: `/keys/${name}`, type: 'SecureString', value: 'secret', ...more });
  const resource = {
    aws_ssm_parameter: {
      own: parameter('own', { key_id: 'alias/tokens', tier: 'Advanced' }),
      managed: parameter('managed', { description: 'a' }),
    },
  };
  const key = await rig.run('aws', ['kms', 'create-key', '--query=KeyMetadata.Arn', '--output=text']);
  await rig.run('aws', ['kms', 'create-alias', '--alias-name=alias/tokens', `--target-key-id=${key.stdout.trim()}`]);
  const project = rig.project({ stacks: { keys: { provider: { aws: {} }, resource } } });
  await project.synth();
  await project.apply('keys');
  expect(await project.plan('keys')).toMatchObject({ code: 0 });

  const read = async (name, ...more) => {
    const role = await rig.createRole(HUB, name, { policy: policy({ Action: 'ssm:*', Resource: '*' }, ...more) });
    return rig.aws(await rig.sessionOf(role)).ssm.getParameter({ Name: '/keys/own', WithDecryption: true });
  };
  await expect(read('without-key')).rejects.toThrow('kms:Decrypt');
  expect((await read('with-key', { Action: 'kms:Decrypt', Resource: key.stdout.trim() })).Parameter.Value).toBe(
    'secret',
  );
});

test('a rig without AWS has pods and client certificates, and leaves nothing listening', async () => {
  const plain = await startRig({ aws: false, shared: false, clusters: { only: { crds: ['crd.antrea.io'] } } });
  const cluster = plain.cluster('only');
  const pod = { namespace: 'default', name: 'pod', serviceAccount: 'default' };
  await cluster.admitPod(pod);
  await cluster.admitPod(pod);
  expect((await cluster.get('pod', 'pod')).status.phase).toBe('Running');
  expect(await cluster.list('clusternetworkpolicies')).toEqual([]);
  const { certPem } = await cluster.clientCertificate('ada');
  expect(new X509Certificate(certPem).verify(new X509Certificate(cluster.caPem).publicKey)).toBe(true);
  await plain.stop();
  await expect(cluster.request('GET', '/readyz')).rejects.toThrow('ECONNREFUSED');
});

test('a provider that is kept running logs in anew for each command, as whoever runs it', async () => {
  const role = await rig.createRole(HUB, 'pipeline');
  const stack = {
    provider: { aws: { assume_role: [{ role_arn: role }] } },
    data: { aws_caller_identity: { me: {} } },
    output: { arn: { value: '${data.aws_caller_identity.me.arn}' } },
  };
  const project = rig.project({ stacks: { stack } });
  await project.synth();
  await project.apply('stack');
  expect(project.state('stack').outputs.arn).toContain('assumed-role/pipeline/');
  const refused = { code: 1, text: expect.stringContaining('not authorized') };
  expect(await project.plan('stack', { as: OUTSIDER })).toMatchObject(refused);
  await rig.aws(HUB).iam.deleteRole({ RoleName: 'pipeline' });
  expect(await project.plan('stack')).toMatchObject(refused);
});
