// Every way for Argo CD into a cluster, under both identities of the hub. The tests build on each other.
import fs from 'node:fs';
import path from 'node:path';
import { eventually, startRig } from '../rig';
import {
  ALLOWED,
  awsAuthData,
  fleetObjects,
  FORBIDDEN,
  mappedRoles,
  readAndWrite,
  startProxyTo,
  UNKNOWN,
} from './support/access';
import { fleetOn, PROD_STACK, SHOP_ACCOUNT, TEAM_ACCOUNT } from './support/fleet';
import { logsOf, textsIn } from './support/secrets';

const EXTERNAL_ID = '-starts:like/a=flag';
const SPOKES = ['shop', 'legacy', 'vault', 'edge', 'gke'];
const base64 = (text) => Buffer.from(text).toString('base64');

let rig, fleet, project, argocd, hub, proxy, nodeRows, kmsKey;

beforeAll(async () => {
  rig = await startRig({
    accounts: { [SHOP_ACCOUNT]: { externalId: EXTERNAL_ID } },
    clusters: {
      control: {},
      shop: { account: SHOP_ACCOUNT, authenticationMode: 'API' },
      legacy: { account: SHOP_ACCOUNT, region: 'us-east-2', authenticationMode: 'CONFIG_MAP', namespaces: ['cart'] },
      vault: { account: TEAM_ACCOUNT, region: 'ap-south-1', controllerManager: true },
      edge: { eks: false, controllerManager: true, namespaces: ['cart'] },
      gke: { eks: false },
    },
  });
  const [edge, gke] = [rig.cluster('edge'), rig.cluster('gke')];
  hub = rig.cluster('control');
  nodeRows = await awsAuthData(rig.cluster('legacy'));
  proxy = await startProxyTo(gke);
  kmsKey = JSON.parse((await rig.run('aws', ['kms', 'create-key'])).stdout).KeyMetadata.Arn;

  const credential = { apiVersion: 'client.authentication.k8s.io/v1beta1', kind: 'ExecCredential' };
  const credentialFile = path.join(rig.dir, 'credential.json');
  fs.writeFileSync(credentialFile, JSON.stringify({ ...credential, status: { token: gke.adminToken } }));
  fleet = fleetOn(rig, {
    kubernetesAuth: 'exec',
    handoff: { kmsKey },
    hub: { oidcProvider: 'create' },
    spokes: {
      shop: { account: 'prod' },
      legacy: { account: 'prod', region: 'us-east-2', access: 'aws-auth', namespaces: ['cart'] },
      vault: { account: 'team', region: 'ap-south-1', access: 'token' },
      edge: { access: 'token', server: edge.endpoint, kubeconfig: { path: 'edge.kubeconfig' }, namespaces: ['cart'] },
      gke: {
        access: 'exec',
        server: 'https://gke.invalid',
        tlsServerName: 'kubernetes',
        proxyUrl: proxy.url,
        caData: gke.caData,
        exec: { command: 'sh', args: ['-c', 'cat "${FILE}"'], env: { FILE: credentialFile } },
      },
    },
  });
  fleet.accounts.prod.externalId = EXTERNAL_ID;
  project = rig.project({ fleet, files: { 'edge.kubeconfig': fs.readFileSync(edge.kubeconfig, 'utf8') } });
  await project.synth();
  await project.applyAll();
  argocd = await rig.startArgoCd('control');
});
afterAll(() => rig?.stop());

async function deploy(...stacks) {
  await project.synth({ fleet });
  let printed = '';
  for (const stack of stacks) printed += (await project.apply(`acme-${stack}`)).text;
  return printed;
}

async function expectSync(prefix, spokes) {
  const namespaceOf = (id) => fleet.spokes[id].namespaces?.[0] ?? 'default';
  for (const id of spokes)
    await argocd.deployProbe({ name: `${prefix}-${id}`, cluster: id, namespace: namespaceOf(id) });
  for (const id of spokes) {
    await argocd.waitForSync(`${prefix}-${id}`);
    expect((await rig.cluster(id).get('configmap', `${prefix}-${id}`, namespaceOf(id))).data).toEqual({ cluster: id });
  }
}

function replace(stack, type) {
  const address = project.state(stack).addresses.find((candidate) => candidate.startsWith(`${type}.`));
  return project.apply(stack, { args: [`-replace=${address}`] });
}

const configOf = async (id) => (await hub.clusterSecrets())[id].config;
const legacyToken = async () => argocd.token((await configOf('legacy')).awsAuthConfig);

describe('with Pod Identity', () => {
  test('Argo CD syncs by access entry, aws-auth and token across accounts, and by kubeconfig token and exec', async () => {
    await expectSync('pod', SPOKES);
    expect(await rig.requests({ action: 'sts:AssumeRoleWithWebIdentity' })).toEqual([]);
    expect([...proxy.asked]).toEqual(['gke.invalid:443']);
  });

  test('a second plan of each kind of spoke is empty', async () => {
    for (const id of ['legacy', 'vault', 'edge'])
      expect([id, (await project.plan(`acme-spoke-${id}`)).code]).toEqual([id, 0]);
  });

  test('a replaced access entry gets its policy again', async () => {
    await replace(PROD_STACK, 'aws_eks_access_entry');
    const token = await argocd.token((await configOf('shop')).awsAuthConfig);
    await eventually(async () => expect(await readAndWrite(rig.cluster('shop'), token, 'default')).toEqual(ALLOWED));
  });

  test("in aws-auth, Argo CD has a group of its own that keeps to the spoke's namespaces", async () => {
    const legacy = rig.cluster('legacy');
    const [row] = await mappedRoles(legacy);
    expect(row).toMatchObject({
      rolearn: `arn:aws:iam::${SHOP_ACCOUNT}:role/argocd-acme.spoke.legacy`,
      groups: ['argocd-acme.legacy.dedicated'],
    });
    const token = await legacyToken();
    expect(await readAndWrite(legacy, token, 'cart')).toEqual(ALLOWED);
    expect(await readAndWrite(legacy, token, 'kube-system')).toEqual(FORBIDDEN);
  });
});

describe('tokens', () => {
  let tokens;
  beforeAll(async () => {
    tokens = { vault: (await configOf('vault')).bearerToken, edge: (await configOf('edge')).bearerToken };
  });

  test("keep to the spoke's namespaces", async () => {
    expect(await readAndWrite(rig.cluster('edge'), tokens.edge, 'cart')).toEqual(ALLOWED);
    expect(await readAndWrite(rig.cluster('edge'), tokens.edge, 'kube-system')).toEqual(FORBIDDEN);
  });

  test("the cluster's CA is base64-encoded once in caData", async () => {
    expect((await configOf('edge')).tlsClientConfig.caData).toBe(base64(rig.cluster('edge').caPem));
  });

  test('rotation gets the old token refused, and Argo CD syncs with the new one', async () => {
    fleet.spokes.vault.tokenVersion = 2;
    await deploy('spoke-vault', 'registry');
    tokens.rotated = (await configOf('vault')).bearerToken;

    await eventually(async () => expect(await readAndWrite(rig.cluster('vault'), tokens.vault)).toEqual(UNKNOWN));
    await expectSync('rotated', ['vault']);
  });

  test('the registry reads only those of the spokes that it has accepted', async () => {
    const { ssm } = rig.aws();
    const named = (kind, id) => `/argocd-fleet/acme/${kind}/${TEAM_ACCOUNT}/${id}`;
    const { Parameter } = await ssm.getParameter({ Name: named('clusters', 'vault') });
    const Value = JSON.stringify({ ...JSON.parse(Parameter.Value), stack: undefined });
    await ssm.putParameter({ Name: named('clusters', 'unlisted'), Type: 'String', Value });
    await ssm.putParameter({ Name: named('tokens', 'unlisted'), Type: 'SecureString', Value: 'not ours' });
    const earlier = (await rig.requests()).length;
    expect((await project.plan('acme-registry')).code).toBe(0);

    // The listing that finds a missing token decrypts none.
    const reads = await rig.requests({ since: earlier, action: 'ssm:GetParameter' });
    const resources = reads.map(({ resource }) => String(resource));
    const read = resources.filter((resource) => resource.includes('/tokens')).map((arn) => path.basename(arn));
    expect([...new Set(read)].sort()).toEqual(['edge', 'vault']);
    for (const kind of ['clusters', 'tokens']) await ssm.deleteParameter({ Name: named(kind, 'unlisted') });
  });

  test('a token that was revoked by deleting its secret does not come back', async () => {
    const edge = rig.cluster('edge');
    const [secret] = await edge.list('secret', 'kube-system');
    await edge.remove('secret', secret.metadata.name, 'kube-system');
    await deploy('spoke-edge', 'registry');
    tokens.reissued = (await configOf('edge')).bearerToken;

    expect(await readAndWrite(edge, tokens.reissued, 'cart')).toEqual(ALLOWED);
    await eventually(async () => expect(await readAndWrite(edge, tokens.edge, 'cart')).toEqual(UNKNOWN));
  });

  test('a replaced service account gets a token that works', async () => {
    await replace('acme-spoke-edge', 'kubernetes_service_account_v1');
    await project.apply('acme-registry');
    tokens.ofNewAccount = (await configOf('edge')).bearerToken;

    expect(await readAndWrite(rig.cluster('edge'), tokens.ofNewAccount, 'cart')).toEqual(ALLOWED);
  });

  test('appear in no synthesized file, output, log, plain parameter or state', async () => {
    const holdsToken = (text) => Object.values(tokens).some((token) => text.includes(token.split('.')[2]));
    const texts = { ...textsIn(path.join(project.dir, 'cdktf.out')), ...logsOf(rig) };
    expect(texts['commands.log']).toMatch(/SecureString/);
    expect(Object.keys(texts).filter((file) => holdsToken(texts[file]))).toEqual([]);

    const { ssm } = rig.aws();
    const { Parameters } = await ssm.getParametersByPath({
      Path: '/argocd-fleet',
      Recursive: true,
      WithDecryption: true,
    });
    expect(Parameters).toHaveLength(7);
    expect(Parameters.filter(({ Value }) => holdsToken(Value)).map(({ Type }) => Type)).toEqual([
      'SecureString',
      'SecureString',
    ]);
    const described = (await ssm.describeParameters({})).Parameters.filter(({ Type }) => Type === 'SecureString');
    expect(described.map(({ KeyId }) => KeyId)).toEqual([kmsKey, kmsKey]);

    const holders = project.stackNames().filter((stack) => holdsToken(project.state(stack).text));
    expect(holders).toEqual([]);
  });
});

test.each([
  ['is missing', { path: 'missing', context: 'edge' }, /there is no kubeconfig at \S+\/missing; correct its path/],
  ['has no current context', { path: 'empty' }, /empty has no current context; name one/],
  ['lacks the context', { path: 'edge.kubeconfig', context: 'typo' }, /context "typo" does not exist/],
])('a kubeconfig that %s stops the plan', async (_, kubeconfig, message) => {
  // A spoke with no state, whose plan calls no API server.
  const spokes = { fresh: { ...fleet.spokes.edge, kubeconfig } };
  await project.synth({ fleet: { ...fleet, spokes }, files: { empty: 'kind: Config\n' } });
  const { code, text } = await project.plan('acme-spoke-fresh');
  expect([code, text]).toEqual([1, expect.stringMatching(message)]);
});

describe('switching the identity', () => {
  const HUB_ROLE = 'argocd-acme.hub';
  const fingerprints = async () => {
    const workloads = [...(await hub.list('statefulset', 'argocd')), ...(await hub.list('deployment', 'argocd'))];
    return workloads.flatMap(({ spec }) => spec.template.metadata.annotations?.['argocd-fleet/identity'] ?? []);
  };
  const oidcProviders = async () => (await rig.aws().iam.listOpenIDConnectProviders({})).OpenIDConnectProviderList;

  async function switchTo(identity) {
    const before = await fingerprints();
    fleet.hub.identity = identity;
    const printed = await deploy('hub');
    const after = await fingerprints();
    expect(after).toHaveLength(3);
    expect(after.filter((fingerprint) => before.includes(fingerprint))).toEqual([]);
    await argocd.restart();
    return printed;
  }

  test('to IRSA is one edit that restarts the pods, and Argo CD syncs into every spoke again', async () => {
    const printed = await switchTo('irsa');
    // A pod that started while an association was left would still be given Pod Identity.
    const lastAssociation = [...printed.matchAll(/pod_identity_association\S+ Destruction complete/g)].at(-1);
    expect(lastAssociation.index).toBeLessThan(printed.search(/helm_release\S+ Modifying/));
    expect((await rig.inventory()).associations).toEqual([]);

    await expectSync('irsa', SPOKES);
    expect(await rig.requests({ action: 'sts:AssumeRoleWithWebIdentity' })).toContainEqual(
      expect.objectContaining({ status: 200 }),
    );
  });

  test('IRSA trusts exactly the three annotated service accounts', async () => {
    const { Role } = await rig.aws().iam.getRole({ RoleName: HUB_ROLE });
    const names = ['argocd-application-controller', 'argocd-applicationset-controller', 'argocd-server'];
    const issuer = hub.issuer.replace('https://', '');
    const { Statement } = JSON.parse(decodeURIComponent(Role.AssumeRolePolicyDocument));
    expect(Statement).toHaveLength(1);
    Statement[0].Condition.StringEquals[`${issuer}:sub`].sort();
    expect(Statement[0].Condition).toEqual({
      StringEquals: {
        [`${issuer}:aud`]: 'sts.amazonaws.com',
        [`${issuer}:sub`]: names.map((name) => `system:serviceaccount:argocd:${name}`),
      },
    });
    const annotation = { 'eks.amazonaws.com/role-arn': Role.Arn };
    for (const name of names) {
      expect((await hub.get('serviceaccount', name, 'argocd')).metadata.annotations).toMatchObject(annotation);
    }

    const metadata = { name: 'intruder', namespace: 'argocd', annotations: annotation };
    await hub.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata });
    await expect(rig.argoCdToken('control', { clusterName: 'shop', serviceAccount: 'intruder' })).rejects.toThrow(
      /AccessDenied/,
    );
  });

  test('an OIDC provider that we created can become an existing one, and is not deleted', async () => {
    fleet.hub.oidcProvider = 'existing';
    await deploy('hub');
    expect(await oidcProviders()).toHaveLength(1);
    expect(await readAndWrite(rig.cluster('legacy'), await legacyToken(), 'cart')).toEqual(ALLOWED);
  });

  test('back to Pod Identity is one edit too', async () => {
    await switchTo('pod-identity');
    expect((await rig.inventory()).associations).toHaveLength(3);
    await expectSync('back', ['legacy']);
  });
});

describe('moving from aws-auth to an access entry', () => {
  test('keeps the secret and the workloads, and refuses to leave the rows behind', async () => {
    const legacy = rig.cluster('legacy');
    const kept = async () => [(await hub.clusterSecrets()).legacy, await legacy.get('configmap', 'pod-legacy', 'cart')];
    const before = await kept();
    await legacy.update({ authenticationMode: 'API_AND_CONFIG_MAP' });
    delete fleet.spokes.legacy.access;
    // Only a spoke's own stack can reach the rows.
    fleet.spokes.legacy.ownStack = true;
    await expect(deploy('spoke-legacy')).rejects.toThrow(/still has this spoke's rows.\sSet\sremoveAwsAuthRows/);

    fleet.spokes.legacy.removeAwsAuthRows = true;
    await deploy('spoke-legacy', 'registry');
    expect(await fleetObjects(legacy)).toEqual([]);
    expect(await awsAuthData(legacy)).toEqual(nodeRows);
    delete fleet.spokes.legacy.removeAwsAuthRows;
    expect(await deploy('spoke-legacy')).not.toMatch(/still has this spoke's rows/);

    await argocd.restart();
    await expectSync('moved', ['legacy']);
    expect(await kept()).toEqual(before);
    expect(await readAndWrite(legacy, await legacyToken(), 'kube-system')).toEqual(FORBIDDEN);
  });

  test('the other way, on a cluster that takes only entries, fails at plan with the fix', async () => {
    await project.synth({ fleet: { ...fleet, spokes: { shop: { account: 'prod', access: 'aws-auth' } } } });
    const { code, text } = await project.plan('acme-spoke-shop');
    expect([code, text]).toEqual([
      1,
      expect.stringMatching(/shop has the authentication mode API.*access: access-entry/),
    ]);
  });
});

test('Argo CD syncs with a client certificate, as the example registers it', async () => {
  const gke = rig.cluster('gke');
  const { certPem, keyPem } = await gke.clientCertificate('argocd', ['system:masters']);
  const variables = { kubeconfig: hub.kubeconfig, server: gke.endpoint, ca: gke.caData };
  const env = Object.entries({ ...variables, certificate: base64(certPem), key: base64(keyPem) });
  const example = rig.project({
    app: 'examples/client-certificate/main.ts',
    env: Object.fromEntries(env.map(([name, value]) => [`TF_VAR_${name}`, value])),
  });
  await example.synth();
  expect((await example.apply('factory')).text).not.toContain(base64(keyPem));

  await argocd.deployProbe({ name: 'by-certificate', cluster: 'factory' });
  await argocd.waitForSync('by-certificate');
  expect(await gke.get('configmap', 'by-certificate', 'default')).toBeDefined();
});
