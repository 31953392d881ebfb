// GitOps in a user's own stack, with a kubeconfig and no AWS.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { startRig } from '../rig';

const STACK = 'own';

let rig, hub, tenantToken;

const appOf = (kubeconfig) => `
  const { App, TerraformStack, TerraformVariable, Token } = require('cdktf');
  const { Application, ClusterLogin, GitOps } = require('cdktf-argocd-fleet');
  const app = new App();
  const stack = new TerraformStack(app, '${STACK}');
  const size = new TerraformVariable(stack, 'size', { type: 'string', default: 'large' });
  const labels = new TerraformVariable(stack, 'labels', { type: 'map(string)', default: { team: 'shop' } });
  const login = ClusterLogin.kubeconfig(stack, 'Hub', { path: ${JSON.stringify(kubeconfig)} });
  const gitOps = new GitOps(stack, 'GitOps', { name: 'own', login });
  new Application(stack, 'mine', {
    gitOps,
    cluster: 'in-cluster',
    labels: Token.asStringMap(labels.value),
    source: { repoURL: 'https://git.example.com/a.git', path: 'a', helm: { valuesObject: { size: size.stringValue } } },
  });
  app.synth();
`;

function writeKubeconfig(file, user) {
  const cluster = { server: hub.endpoint, 'certificate-authority-data': hub.caData };
  const contexts = [{ name: 'c', context: { cluster: 'c', user: 'u' } }];
  const config = { clusters: [{ name: 'c', cluster }], users: [{ name: 'u', user }], contexts, 'current-context': 'c' };
  writeFileSync(file, stringify({ apiVersion: 'v1', kind: 'Config', ...config }));
  return file;
}

beforeAll(async () => {
  rig = await startRig({ aws: false, clusters: { hub: { namespaces: ['argocd'], crds: ['argocd-lean'] } } });
  hub = rig.cluster('hub');
  const [apiVersion, metadata] = ['rbac.authorization.k8s.io/v1', { name: 'tenant', namespace: 'argocd' }];
  const verbs = ['list', 'get', 'create', 'update', 'patch', 'delete'];
  await hub.apply(
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    { apiVersion, kind: 'Role', metadata, rules: [{ apiGroups: ['argoproj.io'], resources: ['*'], verbs }] },
    {
      apiVersion,
      kind: 'RoleBinding',
      metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'tenant' },
      subjects: [{ kind: 'ServiceAccount', ...metadata }],
    },
  );
  tenantToken = await hub.serviceAccountToken('argocd', 'tenant');
});
afterAll(() => rig?.stop());

/** A tenant gets by with the documented rights on Argo CD's objects. */
async function loginFor(who) {
  if (who === 'a tenant') return { token: tenantToken };
  const { certPem, keyPem } = await hub.clientCertificate('admin', ['system:masters']);
  return { 'client-certificate-data': btoa(certPem), 'client-key-data': btoa(keyPem) };
}

describe.each([
  ['a tenant', 'tofu'],
  ['an administrator', 'terraform'],
])('as %s, under %s', (who, binary) => {
  let project, kubeconfig;
  const application = () => hub.get('application', 'mine', 'argocd');

  test('tokens arrive', async () => {
    kubeconfig = writeKubeconfig(join(rig.dir, `${binary}.yaml`), await loginFor(who));
    project = rig.project({ app: appOf(kubeconfig), binary });
    await project.synth();
    await project.apply(STACK);
    expect(await application()).toMatchObject({
      metadata: { labels: { team: 'shop' } },
      spec: { source: { helm: { valuesObject: { size: 'large' } } } },
    });
  });

  test('an apply or a destroy that cannot get in fails with the state whole', async () => {
    const { addresses } = project.state(STACK);
    writeKubeconfig(kubeconfig, { token: 'not-a-token' });
    for (const verb of ['apply', 'destroy']) {
      expect(await project[verb](STACK, { check: false })).toMatchObject({
        code: 1,
        text: expect.stringContaining('Unauthorized'),
      });
      expect(project.state(STACK).addresses).toEqual(addresses);
    }
    writeKubeconfig(kubeconfig, await loginFor(who));
    await project.destroy(STACK);
    expect(await application()).toBeUndefined();
  });
});
