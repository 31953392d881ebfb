// The checks of projects, Applications and sets in the constructs, where a token may stand for any value.
import { App, TerraformStack, TerraformVariable, Testing, Token } from 'cdktf';
import { Application, ApplicationSet, AppProject, ClusterLogin, GitOps } from '../../../src';
import { Fleet } from '../../../stacks';
import { fleetWith, GIT, source } from './support';
import { warningsIn } from '../support/fleet';

let stack, gitOps, variable;
beforeEach(() => {
  stack = new TerraformStack(new App(), 'stack');
  const login = ClusterLogin.kubeconfig(stack, 'Login', { path: '/kubeconfig' });
  gitOps = new GitOps(stack, 'GitOps', { name: 'acme', login, external: { clusters: ['a'] } });
  variable = new TerraformVariable(stack, 'given', {});
});

const set = (props) => new ApplicationSet(stack, 'web', { gitOps, source, ...props });
const project = (props) => new AppProject(stack, 'team', { gitOps, ...props });

test.each([
  [
    () => set({ clusterSelector: { environment: undefined } }),
    'stack/web: clusterSelector.environment: this is required',
  ],
  [() => set({ clusters: ['a'], namespace: '{{name}}' }), 'set goTemplate: false'],
  [() => set({ clusterSelector: { a: variable.stringValue }, namespace: '{{.nmae}}' }), 'did you mean "name"?'],
  [() => set({ generators: [{ list: { elements: [{ app: variable.stringValue }] } }] }), 'set template.metadata.name'],
  [() => set({ clusters: ['a'.repeat(50)], source: { repoURL: GIT, chart: 'web' } }), 'set helm.releaseName'],
  [() => project({ clusters: [variable.stringValue], namespaces: ['*', '!kube-system'] }), 'forbids nothing'],
  [() => project({ clusters: variable.listValue, namespaces: ['*', '!kube-system'] }), 'forbids nothing'],
  [() => project({ clusters: ['a'], namespaces: null }), 'namespaces: found null; give a list'],
  [() => project({ namespaces: ['cart'], destinations: [{ server: '*', namespace: '*' }] }), 'add clusters'],
])('refuses case %#', (create, message) => {
  expect(() => warningsIn(create())).toThrow(message);
});

test.each([
  () => set({ clusterSelector: {}, namespace: '{{.metadata.annotations.any}}' }),
  () => set({ name: variable.stringValue, clusters: [variable.stringValue], project: variable.stringValue }),
  () => set({ clusters: ['a'], namespace: `{{ ${variable.stringValue} }}` }),
  () => set({ clusters: ['a'], namespace: `{{ index .metadata.labels "${variable.stringValue}" }}` }),
  () => set({ generators: [{ list: { elements: Token.asAny(variable.value) } }], namespace: '{{.any}}' }),
  () => set({ generators: [{ clusters: { selector: { matchLabels: { a: variable.stringValue } } } }] }),
  () => project({ sourceRepos: ['*', `!${variable.stringValue}`], clusters: [variable.stringValue] }),
  () => new Application(stack, 'web', { gitOps, cluster: variable.stringValue, source, sources: [] }),
])('accepts case %# without a warning', (create) => {
  create();
  expect(warningsIn(stack)).toEqual([]);
});

test('a warning is left on the construct, and a fleet gives it only once', () => {
  const syncWindows = [{ kind: 'deny', schedule: '0 22 * * *', duration: '1h', clusters: ['https://a.example.com'] }];
  expect(warningsIn(project({ syncWindows }))).toEqual([expect.stringContaining('add the name')]);
  const app = new App();
  new Fleet(app, fleetWith({ projects: { team: { syncWindows } } }));
  expect(warningsIn(app).filter((warning) => warning.includes('add the name'))).toHaveLength(1);
});

test("Terraform pairs up a project's clusters and namespaces when only it knows them", () => {
  project({ clusters: ['shop'], namespaces: variable.listValue });
  expect(Testing.synth(stack)).toContain('setproduct([\\"shop\\"], var.given)');
});

test('a fault for a cluster that only Terraform may pick is a warning', () => {
  const warnings = warningsIn(set({ clusters: variable.listValue, namespace: '{{.values.a}}' }));
  expect(warnings).toEqual([expect.stringContaining('there is no .values.a')]);
});
