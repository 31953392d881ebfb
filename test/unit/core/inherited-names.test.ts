// Every JavaScript object seems to have keys such as "constructor". As a user's name, each must be like any other.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FleetError } from 'cdktf-argocd-fleet';
import { snapshotFleet } from 'cdktf-argocd-fleet/testing';
import { root } from '../support/docs';
import { AKO, GIT_URL, MINIMAL } from '../tanzu/fixtures';
import { scratch } from '../tanzu/support';
import { CA_DATA, fleetOf } from './support';

/** Each name, and a name of the same form that is nothing special. */
const TWINS = { constructor: 'constructoq', toString: 'toStrinq' };

/** The path of each map in a schema. `it` stands for a key that the user chose. */
function mapsOf(schema, path = []) {
  const { anyOf = [], properties = {}, items, additionalProperties: values } = schema;
  return [
    ...anyOf.flatMap((choice) => mapsOf(choice, path)),
    ...Object.entries(properties).flatMap(([key, inner]) => mapsOf(inner, [...path, key])),
    ...(items ? mapsOf(items, [...path, 0]) : []),
    ...(typeof values === 'object' ? [path.join('.'), ...mapsOf(values, [...path, 'it'])] : []),
  ];
}
const MAPS = [...new Set(mapsOf(JSON.parse(readFileSync(join(root, 'dist/fleet.schema.json'), 'utf8'))))];
/** Another program fixes the keys of these, or a policy does, so they may refuse or ignore any name. */
const FIXED_KEYS = /\.(0|policy|eventPattern|policies\.it|sourceIntegrity|sourceHydrator)$/;

const source = { repoURL: GIT_URL, path: 'web' };
const policy = { Statement: [{ Effect: 'Allow', Action: 's3:GetObject', Resource: '*' }] };
const ecr = { url: '111111111111.dkr.ecr.eu-west-1.amazonaws.com/charts', type: 'helm', credentials: { ecr: true } };
const site = () => ({
  supervisor: { namespace: 'ns-1', kubeconfig: { path: '/kubeconfig' } },
  git: { url: GIT_URL, directory: scratch() },
  registration: { image: 'kubectl' },
  defaults: {
    ...MINIMAL,
    ako: AKO,
    nfs: { server: 'nfs.example.com', path: '/a' },
    gatekeeper: { podSecurity: 'baseline' },
  },
});

/** A valid entry of each map that holds more than text, by the map's own key. */
const ENTRIES = {
  accounts: () => ({ id: '222222222222', deployRole: 'deploy' }),
  spokes: () => ({}),
  podRoles: () => ({ namespace: 'dns', serviceAccount: 'dns', policy }),
  principals: () => ({ arn: 'arn:aws:iam::111111111111:role/ops', policy: 'view' }),
  secrets: () => ({ ssm: '/sso' }),
  repositories: (path) => ({
    url: GIT_URL,
    ...(path === 'repositories' ? { credentials: { ssm: '/git' } } : { type: 'git' }),
  }),
  teams: () => ({ sourceRepos: [GIT_URL], clusterSelector: {}, namespaces: ['web'] }),
  projects: () => ({}),
  applications: () => ({ cluster: 'in-cluster', namespace: 'web', source }),
  applicationSets: () => ({ clusterSelector: {}, namespace: 'web', source }),
  tanzu: () => ({ ...site(), clusters: { it: {} } }),
  clusters: () => ({}),
  nodePools: () => ({ replicas: 1 }),
  extraFeatureGates: () => true,
  charts: () => ({ repoURL: 'https://charts.example.com', chart: 'metrics', version: '1.0.0' }),
  folders: () => ({ path: 'teams/blue' }),
  policies: () => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'policy', namespace: 'default' } }),
};

/** What a map needs elsewhere in the file before it has any effect. */
function surroundings(path) {
  if (path === 'tanzu') return { name: 'acme' };
  if (path.startsWith('tanzu'))
    return { name: 'acme', tanzu: { it: { ...site(), clusters: path.endsWith('clusters') ? {} : { it: {} } } } };
  if (path.startsWith('hub.ecrLogin')) return fleetOf({ repositories: { ecr } });
  if (path.startsWith('accounts.')) return fleetOf({ spokes: { it: { account: 'it' } } });
  const exec = { access: 'exec', server: 'https://it.example.com', caData: CA_DATA, exec: { command: 'login' } };
  return fleetOf({ spokes: { it: path.includes('.exec') ? exec : {} } });
}

function fleetWith(path, name, entry, around = surroundings(path)) {
  const keys = path.split('.');
  const fleet = JSON.parse(JSON.stringify(around));
  let map = fleet;
  keys.forEach((key, index) => {
    const empty = keys[index + 1] === '0' ? [] : {};
    map = map[key] ??= key === 'it' ? JSON.parse(JSON.stringify(ENTRIES[keys[index - 1]]())) : empty;
  });
  const value = entry ?? ENTRIES[keys.at(-1)]?.(path) ?? 'text';
  Object.defineProperty(map, name, { value, enumerable: true });
  return fleet;
}

/** How often the name is in the output, or the refusal. Any other error fails the test. */
function outcome(fleet, name) {
  try {
    const output = Object.entries(snapshotFleet(fleet)).join('\n');
    expect(output).not.toContain('[native code]');
    return output.split(name).length - 1;
  } catch (error) {
    if (!FleetError.isFleetError(error)) throw error;
    return error.message.replaceAll(name, '<name>');
  }
}

/** Gives the outcome for "constructor". */
function expectNothingSpecial(fleetFor, twins = TWINS) {
  const outcomes = (names) => names.map((name) => outcome(fleetFor(name), name));
  const found = outcomes(Object.keys(twins));
  expect(found).toEqual(outcomes(Object.values(twins)));
  expect(outcome(fleetFor('__proto__'), '__proto__')).toContain('JavaScript reserves this key; rename it');
  return found[0];
}

describe('a fleet', () => {
  test('has the maps that this test expects', () => expect(MAPS).toEqual(expect.arrayContaining(['spokes.it.labels'])));

  test.each(MAPS)('takes them in %s', (path) => {
    const found = expectNothingSpecial((name) => fleetWith(path, name), { constructor: TWINS.constructor });
    if (!FIXED_KEYS.test(path)) expect(found).toEqual(expect.any(Number));
  });

  const managed = {
    identityCenter: { instanceArn: 'arn:aws:sso:::instance/ssoins-0123456789abcdef' },
    admins: [{ group: 'ops' }],
  };
  const selecting = { applicationSets: { it: { ...ENTRIES.applicationSets(), clusterSelector: undefined } } };
  test.each([
    ['a spoke with its own stack', 'spokes', { ownStack: true, podRoles: { dns: ENTRIES.podRoles() } }],
    ['an aws-auth spoke', 'spokes', { access: 'aws-auth' }],
    ['a token spoke', 'spokes', { access: 'token' }],
    ['a retired spoke', 'spokes', { state: 'retired' }],
    ["a spoke's annotation from SSM", 'spokes.it.annotations', { ssm: '/queue' }],
    ["the hub's annotation from SSM", 'hub.annotations', { ssm: '/queue' }],
    ['a principal in aws-auth', 'spokes.it.principals', undefined, fleetOf({ spokes: { it: { access: 'aws-auth' } } })],
    ["a map in the chart's values", 'hub.argocd.values.server', { inner: 'text' }],
    ["a map in an Application's values", 'applications.it.source.helm.valuesObject', { inner: 'text' }],
    [
      "a generator's selector",
      'applicationSets.it.generators.0.clusters.selector.matchLabels',
      'a',
      fleetOf(selecting),
    ],
    [
      "a managed hub's repository",
      'repositories',
      { url: GIT_URL, credentials: { secretsManager: 'git' } },
      fleetOf({ hub: { argocd: { managed } } }),
    ],
  ])('takes them for %s', (...[, path, entry, around]) => {
    expect(expectNothingSpecial((name) => fleetWith(path, name, entry, around))).toBeGreaterThan(0);
  });
});
