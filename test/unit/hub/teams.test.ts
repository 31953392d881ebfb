import fc from 'fast-check';
import { AccessPolicy, ArgoCdHub, ArgoCdInstallation, EksClusterRef } from 'cdktf-argocd-fleet';
import { matches } from '../../../src/argocd/project-rules';
import { namespacesOverlap } from '../../../src/argocd/teams';
import { comparePreviews } from '../../../src/cli/diff/compare';
import { asText } from '../../../src/cli/diff/render';
import { AppInventory } from '../../../src/inventory/app-inventory';
import { checkFleet } from '../../../stacks/build/check';
import { accountStack, fleetOf, manifestsOf, resourcesOf, synth } from '../core/support';
import { checkFleetText, inventoryOf } from '../support/fleet';
import { configsOf, errorsIn, HUB, newApp, repoURL, scene, SHOP, source, stackIn } from './support';

const ID = '0f3c2b1a-1111-4222-8333-444455556666';
const devs = { permissionSet: 'RetailDev', policy: AccessPolicy.EDIT };
const retail = (more = {}) => ({
  sourceRepos: [repoURL],
  clusterSelector: { environment: ['dev', 'prod'] },
  namespaces: ['cart', 'pay'],
  ...more,
});
const at = (environment, more = {}) => ({ account: SHOP, labels: { environment }, ...more });
const spokes = { shop: at('prod'), sandbox: at('dev'), lab: at('lab') };
const fleetWith = (teams, more = {}) => fleetOf({ spokes, teams, ...more });

const grantsIn = (config) =>
  resourcesOf(config, 'aws_eks_access_policy_association')
    .filter(({ policy_arn }) => policy_arn.endsWith('EditPolicy'))
    .map(
      ({ cluster_name, access_scope }) =>
        `${/shop|sandbox|lab|control/i.exec(cluster_name)[0].toLowerCase()}: ${access_scope.namespaces}`,
    )
    .sort();
const clustersOfSet = (set) => set.spec.generators[0].matrix?.generators[0].selector.matchExpressions[0].values ?? [];

function problemsOf(props) {
  try {
    checkFleet(props);
    return [];
  } catch (error) {
    return error.problems.map(({ path, message }) => `${path.join('.')}: ${message}`);
  }
}

describe('a team', () => {
  test('gets a confined project, roles, namespaces and kubectl on the clusters that it selects', () => {
    const props = fleetWith({ retail: retail({ admins: ['CN=leads,DC=example'], principals: { devs } }) });
    const configs = synth(props);
    const objects = manifestsOf(configs['acme-registry']);
    const { spec } = objects['AppProject/retail'];
    expect(spec.destinations.map(({ name, namespace }) => `${name}/${namespace}`).sort()).toEqual([
      'sandbox/cart',
      'sandbox/pay',
      'shop/cart',
      'shop/pay',
    ]);
    expect(spec).toMatchObject({ sourceRepos: [repoURL], clusterResourceWhitelist: [] });
    expect(spec.roles.map(({ name, groups }) => [name, groups])).toEqual([['admin', ['"CN=leads,DC=example"']]]);
    expect(clustersOfSet(objects['ApplicationSet/team-retail-namespaces'])).toEqual(['sandbox', 'shop']);
    expect(grantsIn(configs[accountStack(SHOP)])).toEqual(['sandbox: cart,pay', 'shop: cart,pay']);
    const checked = checkFleet(props);
    expect(checked.warnings).toEqual([]);
    expect(inventoryOf(checked).applicationsOn('shop')).toEqual([]);
  });

  test('gives the same stacks whether it or its spoke is added first', () => {
    const [first, second] = [true, false].map((isTeamFirst) => {
      const { app, hub, addSpoke } = scene();
      const steps = [
        () => hub.addTeam('retail', retail({ principals: { devs } })),
        () => addSpoke('shop', { labels: { environment: 'prod' } }),
      ];
      for (const step of isTeamFirst ? steps : steps.reverse()) step();
      return configsOf(app);
    });
    expect(grantsIn(first.shop)).toEqual(['shop: cart,pay']);
    expect(second.shop).toEqual(first.shop);
    expect(manifestsOf(second.apps)).toEqual(manifestsOf(first.apps));
  });

  test('has its Applications checked against its namespaces', () => {
    const { app, hub, addSpoke } = scene();
    const shop = addSpoke('shop');
    const team = hub.addTeam('retail', { sourceRepos: [repoURL], clusters: [shop], namespaces: ['cart'] });
    team.addApplicationSet('web', { clusters: [shop], namespace: 'cart', source });
    expect(hub.applicationsOn(shop).map(({ name, project }) => [name, project])).toEqual([['web-shop', 'retail']]);
    team.addApplication('stray', { cluster: shop, namespace: 'index', source });
    expect(errorsIn(app)).toEqual([expect.stringContaining('project "retail" forbids namespace "index"')]);
  });

  test('gets the hub only by name', () => {
    const hub = { labels: { environment: 'prod' } };
    const byLabel = synth(fleetWith({ retail: retail({ principals: { devs } }) }, { hub }));
    const byName = synth(fleetWith({ retail: retail({ principals: { devs }, clusters: ['in-cluster'] }) }, { hub }));
    expect([byLabel, byName].map((configs) => grantsIn(configs['acme-hub']))).toEqual([[], ['control: cart,pay']]);
    expect(clustersOfSet(manifestsOf(byName['acme-registry'])['ApplicationSet/team-retail-namespaces'])).toContain(
      'in-cluster',
    );
  });

  test('has its groups looked up on a managed hub, by the name as it was written', () => {
    const { app, hub, addSpoke } = scene({ managed: true });
    addSpoke('shop', { labels: { environment: 'prod' } });
    hub.addTeam('retail', retail({ admins: ['Leads, Retail'], viewers: ['ops', ID] }));
    const { apps, platform } = configsOf(app);
    const names = Object.values(apps.data.aws_identitystore_group).map(
      (each) => each.alternate_identifier.unique_attribute.attribute_value,
    );
    expect(names.sort()).toEqual(['Leads, Retail', 'ops']);
    const project = Object.values(apps.locals).find((each) => each['AppProject/retail'])['AppProject/retail'];
    expect(project).toMatch(new RegExp(`Leads__Retail\\w*\\.group_id.*group_ops\\w*\\.group_id, "${ID}"`, 's'));
    // They can sign in, and the script that revokes the unlisted leaves them. `ops` is an admin already.
    const [{ configuration }] = resourcesOf(platform, 'aws_eks_capability');
    const viewers = configuration[0].argo_cd[0].rbac_role_mapping.find(({ role }) => role === 'VIEWER');
    expect(viewers.identity.map(({ id }) => id)).toEqual([expect.stringContaining('Leads__Retail'), ID]);
    const revocation = resourcesOf(platform, 'terraform_data').find(
      (each) => each.provisioner?.[0]['local-exec'].command === 'revoke',
    );
    expect(JSON.stringify(revocation)).toContain(ID);
  });

  test("leaves with a spoke: its people's access is deleted on retirement, and forgotten on a hand-back", () => {
    const teams = { retail: retail({ principals: { devs } }) };
    const [retired, manual] = ['retired', 'manual'].map(
      (state) => synth(fleetWith(teams, { spokes: { ...spokes, shop: at('prod', { state }) } }))[accountStack(SHOP)],
    );
    const forgotten = ({ removed = [] }) =>
      removed.filter(({ from }) => /^aws_eks_access_entry.*shop_Teams_retail/.test(from));
    expect([retired, manual].map(grantsIn)).toEqual([['sandbox: cart,pay'], ['sandbox: cart,pay']]);
    expect([retired, manual].map((config) => forgotten(config).length)).toEqual([0, 1]);
  });

  test('is refused after a spoke that it selects was handed back, since Terraform would delete that access', () => {
    const { hub, addSpoke } = scene();
    addSpoke('shop', { labels: { environment: 'prod' } }).handBack();
    expect(() => hub.addTeam('retail', retail({ principals: { devs } }))).toThrow(
      'call handBack() or retire() after you add this',
    );
  });

  test("reaches the spokes of another app that is told of it, and none of a standby's", () => {
    const [listed, standby] = [{}, { standbyOf: { fleetName: 'main' } }].map((more) => {
      const stack = stackIn(newApp(), 'shop');
      const teams = { retail: retail({ principals: { devs } }) };
      const remote = ArgoCdHub.fromRecord(stack, 'Hub', {
        fleetName: 'acme',
        account: HUB,
        region: 'eu-west-1',
        listed: true,
        teams,
        ...more,
      });
      const cluster = EksClusterRef.lookup(stack, 'shop', { name: 'shop', account: SHOP });
      remote.addEksSpoke('shop', { cluster, labels: { environment: 'prod' } });
      return grantsIn(configsOf(stack.node.root).shop);
    });
    expect([listed, standby]).toEqual([['shop: cart,pay'], []]);
  });

  test('changes the digest of a spoke that Terraform calls, so that an edit is seen to wait while it is paused', () => {
    const recordOf = (namespaces) => {
      const props = fleetWith(
        { retail: retail({ namespaces, principals: { devs } }) },
        { spokes: { shop: at('prod', { access: 'aws-auth' }) } },
      );
      return /"teams" = "(\w+)"/.exec(JSON.stringify(synth(props)['acme-spoke-shop']).replaceAll('\\', ''))[1];
    };
    expect(recordOf(['cart'])).not.toBe(recordOf(['cart', 'pay']));
  });

  test('gets no namespaces made where Argo CD is limited to some', () => {
    const limited = (more) => at('prod', { namespaces: ['cart', 'pay'], ...more });
    const props = fleetWith(
      { retail: retail() },
      { spokes: { shop: limited(), wide: limited({ clusterResources: true }) } },
    );
    expect(clustersOfSet(manifestsOf(synth(props)['acme-registry'])['ApplicationSet/team-retail-namespaces'])).toEqual([
      'wide',
    ]);
  });
});

describe('what would let a team out', () => {
  const search = (namespaces, more = {}) => ({ sourceRepos: [repoURL], clusters: ['shop'], namespaces, ...more });
  const withValues = (cm) => ({ hub: { argocd: { version: '10.1.1', values: { configs: { cm } } } } });
  const onHub = (namespaces) => ({ search: search(namespaces, { clusters: ['in-cluster'] }) });

  test.each([
    [
      'a shared namespace',
      { retail: retail(), search: search(['pay']) },
      {},
      /^teams.search.namespaces: in cluster "shop", "pay" is taken: team "retail"/,
    ],
    ["a pattern over another's name", { retail: retail(), search: search(['ca*']) }, {}, /"ca\*" overlaps "cart"/],
    [
      'two patterns that meet',
      { retail: retail({ namespaces: ['retail-*'] }), search: search(['*-qa']) },
      {},
      /"\*-qa" overlaps "retail-\*"/,
    ],
    [
      'a shared namespace on an unregistered cluster',
      { retail: retail(), search: retail() },
      { spokes: { shop: at('prod', { state: 'unregistered' }), lab: at('lab') } },
      /"cart" is taken/,
    ],
    ["Argo CD's namespace", onHub(['argocd']), {}, /^teams.search.namespaces: .*Argo CD runs there/],
    [
      "a pattern over Argo CD's namespace",
      onHub(['git*']),
      { hub: { namespace: 'gitops' } },
      /overlaps "gitops": Argo CD runs there/,
    ],
    [
      "another project's source namespace",
      onHub(['apps']),
      { hub: { argocd: { install: false } }, projects: { ops: { sourceNamespaces: ['app*'] } } },
      /Applications of project "ops"/,
    ],
    ['kube-system', { search: search(['k*']) }, {}, /^teams.search.namespaces: this would give the team kube-system/],
    ['every namespace', { search: search(['*']) }, {}, /kube-system/],
    [
      'a pattern of clusters',
      { search: search(['index'], { clusters: ['s*'] }) },
      {},
      /^teams.search.clusters: .*use clusterSelector/,
    ],
    [
      'a cluster that belongs to its project',
      { retail: retail() },
      { spokes: { shop: at('prod', { project: 'retail' }) } },
      /^spokes.shop.project: .*outside its namespaces/,
    ],
    [
      'a global project',
      { retail: retail() },
      {
        ...withValues({ globalProjects: '[{ projectName: all, labelSelector: {} }]' }),
        projects: { all: { clusters: ['*'] } },
      },
      /^teams.retail: a global project adds its destinations/,
    ],
    ['the project default', { default: retail() }, {}, /^teams.default: each Application that names no project/],
    ['a project of its name', { retail: retail() }, { projects: { retail: {} } }, /"retail" is there already/],
    [
      'a role as a group',
      { retail: retail({ admins: ['role:readonly'] }) },
      {},
      /^teams.retail.admins: Argo CD would take "role:readonly" for a role/,
    ],
    [
      'a second policy line in a group',
      { retail: retail({ viewers: ['a, role:admin\ng, b'] }) },
      {},
      /^teams.retail.viewers: .*control character/,
    ],
    ['a quote in a group', { retail: retail({ admins: ['a", role:admin, "b'] }) }, {}, /no double quote/],
    [
      "a principal's own namespaces",
      { retail: retail({ principals: { devs: { ...devs, namespaces: ['index'] } } }) },
      {},
      /unknown key "namespaces"/,
    ],
    [
      'one principal in two teams',
      { retail: retail({ principals: { devs } }), search: search(['index'], { principals: { devs } }) },
      {},
      /^teams.search.principals.devs: "RetailDev" is already listed as "devs" of team "retail"/,
    ],
  ])('%s is refused', (_, teams, more, problem) => {
    expect(problemsOf(fleetWith(teams, more))).toContainEqual(expect.stringMatching(problem));
  });

  test.each([
    [
      'no cluster',
      retail({ clusterSelector: undefined }),
      {},
      /^teams.retail.clusterSelector: the team has no cluster/,
    ],
    [
      'no namespace',
      retail({ namespaces: [], principals: { devs } }),
      {},
      /^teams.retail.namespaces: the list is empty/,
    ],
    [
      'an unknown cluster',
      retail({ clusters: ['shpo'] }),
      {},
      /^teams.retail.clusters.0: there is no cluster "shpo"; did you mean/,
    ],
    [
      "a label of the registry's",
      retail({ clusterSelector: { cluster_name: 'shop' } }),
      {},
      /adds the label "cluster_name" later/,
    ],
    [
      'a principal that is nobody',
      retail({ principals: { devs: { policy: 'view' } } }),
      {},
      /^teams.retail.principals.devs: give either arn or permissionSet/,
    ],
    [
      'a namespace that Argo CD may not use',
      retail(),
      { spokes: { shop: at('prod', { namespaces: ['cart'] }) } },
      /add "pay" to that spoke's namespaces/,
    ],
    [
      'impersonation',
      retail(),
      withValues({ 'application.sync.impersonation.enabled': true }),
      /^teams.retail: .*write it as a project/,
    ],
  ])('%s gets one error', (_, team, more, problem) => {
    expect(problemsOf(fleetWith({ retail: team }, more))).toEqual([expect.stringMatching(problem)]);
  });

  test('a project that the selector makes too large for Kubernetes is refused', () => {
    const names = (count, prefix) => Array.from({ length: count }, (_, index) => `${prefix}${index}`.padEnd(60, 'x'));
    const exec = { access: 'exec', exec: { command: 'login' }, insecure: true, labels: { environment: 'prod' } };
    const many = Object.fromEntries(names(40, 'c').map((id) => [id, { ...exec, server: `https://${id}.example.com` }]));
    const props = fleetWith({ retail: retail({ namespaces: names(300, 'n') }) }, { spokes: many });
    expect(problemsOf(props)).toEqual([expect.stringMatching(/^teams.retail.clusterSelector: this AppProject takes/)]);
  });

  test('the same namespace on other clusters, and patterns that cannot meet, are accepted', () => {
    const teams = {
      retail: retail({ namespaces: ['cart', 'retail-*'] }),
      search: search(['search-*', 'argocd']),
      trial: search(['cart'], { clusters: ['lab'] }),
    };
    expect(problemsOf(fleetWith(teams))).toEqual([]);
  });

  test("the namespace of another hub's Argo CD is refused in a spoke that runs one", () => {
    const { app, hub, addSpoke } = scene();
    const shop = addSpoke('shop');
    const second = stackIn(app, 'second');
    const cluster = EksClusterRef.lookup(second, 'Shop', { name: 'shop', account: SHOP });
    new ArgoCdHub(second, 'Hub', {
      fleetName: 'other',
      cluster,
      installation: ArgoCdInstallation.helm({ version: '10.1.1' }),
    });
    hub.addTeam('search', search(['argocd'], { clusters: [shop] }));
    expect(errorsIn(app)).toEqual([expect.stringContaining('Argo CD runs there')]);
  });

  test('two patterns overlap exactly if some name matches both', () => {
    const names = [''];
    for (let index = 0; names[index].length < 8; index++) names.push(`${names[index]}a`, `${names[index]}b`);
    const pattern = fc.string({ unit: fc.constantFrom('a', 'b', '*'), minLength: 1, maxLength: 4 });
    const property = fc.property(pattern, pattern, (a, b) => {
      expect(namespacesOverlap(a, b)).toBe(names.some((name) => matches(a, name) && matches(b, name)));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

test('diff shows what a team gains and loses', () => {
  const previewOf = (team, more) =>
    AppInventory.of(
      checkFleet(fleetWith({ retail: retail({ admins: ['leads'], principals: { devs }, ...team }) }, more)).app,
    ).report('preview');
  const before = previewOf({}, { spokes: { shop: at('prod'), lab: at('lab') } });
  const after = previewOf({ namespaces: ['cart'] }, { spokes: { shop: at('prod'), lab: at('dev') } });
  expect(
    asText(
      comparePreviews(before, after, () => false),
      'main',
    )
      .replace(/ {2,}/g, ' ')
      .split('\n')
      .slice(3),
  ).toEqual([
    '+ lab group leads, as admin of team retail: gains namespace cart',
    '+ lab permission set RetailDev, of team retail: gains edit in namespace cart',
    expect.stringMatching(
      /^\+ lab team retail: gains namespace cart.* repository https:\/\/git.example.com\/retail.git$/,
    ),
    '- shop group leads, as admin of team retail: loses namespace pay',
    '- shop permission set RetailDev, of team retail: loses edit in namespace pay',
    '- shop team retail: loses namespace pay',
  ]);
});

describe('a list in a clusterSelector', () => {
  const text = (selector) => `
name: acme
hub: { cluster: control, account: '${HUB}', region: eu-west-1, argocd: { version: 10.1.1 } }
spokes:
  a: { labels: { tier: 1, zone: eu } }
  b: { labels: { tier: 2.10, zone: eu } }
  c: { labels: { tier: 3, zone: eu } }
  d: { labels: { tier: 1, zone: us } }
projects: { web: { sourceRepos: ['*'], clusterSelector: ${selector} } }
applicationSets: { web: { project: web, clusterSelector: ${selector}, namespace: web, source: ${JSON.stringify(source)} } }
`;

  test('means any of its values, each as it was typed, in a project and in a set', () => {
    const inventory = inventoryOf(checkFleetText(text('{ tier: [1, 2.10], zone: eu }'), 'fleet.yaml'));
    expect(inventory.projectOptions(inventory.objectsOfKind('AppProject')[0]).clusters).toEqual(['a', 'b']);
    expect(['a', 'b', 'c', 'd'].filter((name) => inventory.applicationsOn(name).length > 0)).toEqual(['a', 'b']);
  });

  test.each([
    ['{ tier: [] }', /the list of "tier" is empty/],
    ['{ tier: [a b] }', /not a label value/],
  ])('%s is refused', (selector, problem) => {
    expect(() => checkFleetText(text(selector), 'fleet.yaml')).toThrow(problem);
  });
});
