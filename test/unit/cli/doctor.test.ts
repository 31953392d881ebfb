// Cases that the rig cannot stage cheaply. test/e2e/doctor.test.ts plants the common faults for real.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { render } from '../../../src/cli/doctor/render';
import { FAULTS, WARNINGS } from '../../../src/cli/doctor/report';
import { parseClusterSecret } from '../../../src/cli/live/cluster-secret';
import { colorsFor, shell } from '../../../src/cli/terminal';
import { allow, ASSUME, caData, fakeHub, HUB_ROLE, secretOf, SHOP_ROLE } from './fake-hub';

let hub;
beforeEach(() => (hub = fakeHub()));
const findings = async () => (await hub.examine()).findings;
const hubRoutes = () => hub.control.vpc.subnets[0].routes;
const plain = colorsFor({}, {});

test('a healthy hub has nothing but ok links', async () => {
  const { report, warnings } = await hub.examine();
  expect({ status: report.status, warnings }).toEqual({ status: 'ok', warnings: [] });
  expect(report.clusters[0].links.map(({ link }) => link).join(' ')).toBe(
    'secret cluster ca assume trust access rights firewall route nodes',
  );
});

describe('identity', () => {
  test.each([
    [
      'Auto Mode needs no add-on',
      [],
      () => Object.assign(hub.control, { agent: undefined }).cluster && (hub.control.cluster.autoMode = true),
    ],
    ['a degraded add-on', ['agent?'], () => (hub.control.agent = 'DEGRADED')],
    [
      'a pod on Fargate',
      ['agent-missing'],
      () => (hub.workloads[0].labels = { 'eks.amazonaws.com/fargate-profile': 'p' }),
    ],
    [
      'an association in another namespace',
      ['association-misplaced'],
      () => (hub.control.associations[0].namespace = 'argo'),
    ],
    [
      'a pod that was admitted with IRSA settings',
      ['pods-stale'],
      () => (hub.workloads[0].env = { ...hub.workloads[0].env, AWS_WEB_IDENTITY_TOKEN_FILE: 'x' }),
    ],
    ['a pod with keys of its own', ['identity?'], () => (hub.workloads[0].env = { AWS_ACCESS_KEY_ID: '' })],
    ['no running pod', ['pods?'], () => (hub.workloads = [])],
    ['a deleted service account', ['service-account-missing'], () => hub.serviceAccounts.shift()],
    ['a deleted hub role', ['role-missing', 'assume?', 'trust?'], () => delete hub.roles[HUB_ROLE]],
    [
      'a hub role that allows no tags',
      ['hub-role-trust'],
      () => (hub.roles[HUB_ROLE].trust.Statement[0].Action = 'sts:AssumeRole'),
    ],
  ])('%s: %j', async (_, expected, change) => {
    change();
    expect(await findings()).toEqual(expected);
  });

  test('the ApplicationSet controller connects to no spoke, so its missing identity is a warning', async () => {
    hub.control.associations.pop();
    expect(await hub.examine()).toMatchObject({ findings: [], warnings: ['applicationset-identity'] });
  });

  test('without session tags, nobody needs sts:TagSession', async () => {
    hub.roles[SHOP_ROLE].trust.Statement[0].Action = 'sts:AssumeRole';
    expect(await findings()).toEqual(['trust-without-tag-session']);
    for (const association of hub.control.associations) association.sessionTags = false;
    expect(await findings()).toEqual([]);
  });

  test('a renamed service account is found through its workload', async () => {
    const labels = { 'app.kubernetes.io/name': 'argocd-application-controller' };
    hub.workloads[1] = { kind: 'statefulset', name: 'cd-controller', labels, serviceAccount: 'cd', env: {} };
    hub.serviceAccounts.push({ name: 'cd', labels: {}, annotations: {} });
    const { links } = await hub.examine();
    expect(links.find(({ fault }) => fault === 'association-missing').commands).toEqual([
      expect.stringContaining(`--service-account cd --role-arn ${HUB_ROLE}`),
      'kubectl -n argocd rollout restart statefulset/cd-controller',
    ]);
  });

  test("a target role is the hub's role, and its own hop is checked", async () => {
    for (const association of hub.control.associations) association.targetRoleArn = SHOP_ROLE;
    delete hub.config.awsAuthConfig.roleARN;
    expect(await findings()).toEqual([]);
    hub.roles[HUB_ROLE].policies = [];
    expect(await findings()).toEqual(['assume-not-allowed']);
  });
});

describe('roles and access', () => {
  const trustIf = (Condition) =>
    (hub.roles[SHOP_ROLE].trust = allow({ Principal: { AWS: '111111111111' }, Action: ASSUME, Condition }));

  test.each([
    ['trust by organization', ['trust?'], () => trustIf({ StringEquals: { 'aws:PrincipalOrgID': 'o-1' } })],
    [
      "trust by the pods' tags",
      [],
      () => trustIf({ StringEquals: { 'aws:PrincipalTag/kubernetes-namespace': 'argocd' } }),
    ],
    [
      'trust in another role of the account',
      ['trust-without-hub'],
      () => trustIf({ ArnEquals: { 'aws:PrincipalArn': `${HUB_ROLE}2` } }),
    ],
    [
      'a Deny on the hub role',
      ['assume-not-allowed'],
      () => hub.roles[HUB_ROLE].policies.push(allow({ Effect: 'Deny', Action: 'sts:Tag*', Resource: '*' })),
    ],
    ['a deleted spoke role', ['role-missing', 'access?', 'rights?'], () => delete hub.roles[SHOP_ROLE]],
    ['a server that is an ARN', ['secret?', 'cluster?'], () => (hub.server = hub.shop.cluster.arn)],
    ['a profile in the secret', ['assume?', 'trust?'], () => (hub.config.awsAuthConfig.profile = 'other')],
    [
      'an entry older than its role',
      ['access-entry-stale', 'rights?'],
      () => {
        hub.shop.entries[SHOP_ROLE].createdAt = new Date('2025-01-01');
        hub.roles[SHOP_ROLE].createdAt = new Date('2025-02-01');
      },
    ],
    [
      'a scope of namespaces for the whole cluster',
      ['rights-too-narrow'],
      () => (hub.shop.entries[SHOP_ROLE].policies[0].namespaces = ['*']),
    ],
    [
      'aws-auth that does not parse',
      ['aws-auth-invalid', 'rights?'],
      () => {
        hub.shop.cluster.authenticationMode = 'CONFIG_MAP';
        hub.shop.awsAuth = { mapRoles: '- rolearn: [' };
      },
    ],
    [
      'a row in aws-auth, which API mode ignores',
      ['access-entry-missing', 'rights?'],
      () => {
        hub.shop.entries = {};
        hub.shop.awsAuth = { mapRoles: `- rolearn: ${SHOP_ROLE}` };
      },
    ],
    [
      'a node role without an entry, which is why there are no nodes',
      ['node-role-unmapped'],
      () => {
        Object.assign(hub.shop, {
          hasNodes: false,
          nodeGroups: [{ name: 'general', roleArn: `${SHOP_ROLE}-nodes`, subnetIds: [] }],
        });
      },
    ],
  ])('%s: %j', async (_, expected, change) => {
    change();
    expect(await findings()).toEqual(expected);
  });

  test.each([
    [{ Action: '*', Resource: '*' }, ['eks-wildcard', 'assume-any-role']],
    [{ Action: 'sts:AssumeRole', Resource: 'arn:aws:iam::*:role/*' }, ['assume-any-role']],
    [{ Action: 'sts:AssumeRole', Resource: 'arn:aws:iam::*:role/argocd-*' }, []],
    [{ Action: 'eks:Describe*', Resource: '*' }, []],
    [{ Effect: 'Deny', Action: 'eks:*', Resource: '*' }, []],
  ])('%j warns of %j', async (statement, expected) => {
    hub.roles[HUB_ROLE].policies.push(allow(statement));
    expect((await hub.examine()).warnings).toEqual(expected);
  });
});

describe('network', () => {
  function makePrivate(target) {
    Object.assign(hub.shop.cluster, { publicAccess: false, privateAccess: true });
    hub.shop.sources.cidrs = ['10.0.0.0/8'];
    hubRoutes().push({ destination: '10.2.0.0/16', target });
    hub.shop.vpc.subnets[0].routes = [{ destination: '10.1.0.0/16', target }];
  }

  test.each([
    ['peering', [], () => {}],
    ['no route back', ['no-route'], () => (hub.shop.vpc.subnets[0].routes = [])],
    ['a transit gateway', ['route?'], () => (hubRoutes().at(-1).target = 'tgw-1')],
    ['a rule for part of the subnet', ['firewall?'], () => (hub.shop.sources.cidrs = ['10.1.0.0/24'])],
    ['a rule for another range', ['security-group-closed'], () => (hub.shop.sources.cidrs = ['10.9.0.0/16', '::/0'])],
    ["a rule for the hub's group", [], () => Object.assign(hub.shop.sources, { cidrs: [], groups: ['sg-control'] })],
    ['a prefix list', ['firewall?'], () => Object.assign(hub.shop.sources, { cidrs: [], prefixLists: ['pl-1'] })],
    [
      'endpoints in place of a default route',
      [],
      () => hubRoutes().splice(1, 1) && hub.control.vpc.endpoints.push('sts', 'eks-auth'),
    ],
    [
      'no endpoint for the agent',
      ['sts-unreachable'],
      () => hubRoutes().splice(1, 1) && hub.control.vpc.endpoints.push('sts'),
    ],
  ])('a private endpoint with %s: %j', async (_, expected, change) => {
    makePrivate('pcx-1');
    change();
    expect(await findings()).toEqual(expected);
  });

  test.each([
    ['198.51.100.0/24', []],
    ['203.0.113.0/24', ['public-access-closed']],
  ])('a public endpoint open to %s: %j', async (cidr, expected) => {
    hub.shop.cluster.publicAccessCidrs = [cidr];
    expect(await findings()).toEqual(expected);
  });

  test("a subnet without a route counts only when Argo CD's nodes are known to be in it", async () => {
    hub.control.vpc.subnets.push({ id: 'subnet-data', cidr: '10.1.16.0/20', routes: [] });
    expect(await findings()).toEqual(['sts?', 'route?']);
    hub.workloads[1].hostIp = '10.1.0.9';
    expect(await findings()).toEqual([]);
    hub.workloads[1].hostIp = '10.1.16.9';
    expect(await findings()).toEqual(['sts-unreachable', 'route?']);
  });
});

describe('credentials', () => {
  test("the operator's token never goes to an address that only a secret vouches for", async () => {
    hub.server = 'https://elsewhere.example.com';
    hub.config.proxyUrl = 'http://proxy.example.com';
    expect(await findings()).toContain('cluster?');
    expect(hub.connections).toEqual(
      [hub.control, hub.shop].map(({ cluster }) => ({
        server: cluster.endpoint,
        caData: cluster.caData,
        token: `operator-token-for-${cluster.name}`,
      })),
    );
  });

  test.each([
    ['https://edge.example.com', { insecure: true }],
    ['http://edge.example.com', {}],
  ])("a secret's token is not sent to %s with %j", async (server, tlsClientConfig) => {
    Object.assign(hub, { server, config: { bearerToken: 'sesame', tlsClientConfig } });
    expect(await findings()).toContain('credential?');
    expect(JSON.stringify(hub.connections)).not.toContain('sesame');
  });

  test('no report shows one', async () => {
    hub.roles[SHOP_ROLE].trust.Statement[0].Condition = {
      StringEquals: { 'sts:ExternalId': 'sesame', 'aws:PrincipalAccount': '1' },
    };
    hub.moreSecrets = [
      secretOf('a', 'https://user:sesame@a.example.com/?key=sesame', { username: 'u', password: 'sesame' }),
      secretOf('b', 'https://b.example.com', {
        execProviderConfig: { command: 'login', args: ['sesame'], env: { KEY: 'sesame' } },
      }),
      secretOf('c', 'https://c.example.com', '{"bearerToken": sesame}'),
      secretOf('d', 'https://d.example.com', { bearerToken: ['sesame'] }),
      secretOf('e', 'https://e.example.com', {
        bearerToken: 'sesame\n',
        proxyUrl: 'http://u:sesame@proxy',
        tlsClientConfig: { caData: 'sesame' },
      }),
    ];
    const { report } = await hub.examine();
    expect(report.clusters).toHaveLength(6);
    expect(JSON.stringify(report)).not.toContain('sesame');
  });
});

describe('a secret is read as Argo CD reads it', () => {
  const parse = (config) => parseClusterSecret(secretOf('a', 'https://a.example.com//', config));

  test('field names match in any case, null is absent, and unknown keys are dropped', () => {
    expect(
      parse({ AWSAuthConfig: { clustername: 'a', roleArn: SHOP_ROLE, region: 'x' }, tlsClientConfig: null }),
    ).toMatchObject({
      server: 'https://a.example.com',
      login: { kind: 'aws', clusterName: 'a', roleArn: SHOP_ROLE },
      ignoredKeys: ['region'],
    });
  });

  test('a key that is unknown in one place stays where it is known', () => {
    expect(parse({ caData: 'x', tlsClientConfig: { caData: 'y' } })).toMatchObject({
      config: { tlsClientConfig: { caData: 'y' } },
      ignoredKeys: ['caData'],
    });
  });

  test.each([
    [{ tlsClientConfig: { insecure: 'false' } }, 'config.tlsClientConfig.insecure is not of the type boolean'],
    ['{\n"a": 1,\n}', 'config is not valid JSON (line 3)'],
    ['[]', 'config is not of the type object'],
    ['', undefined],
  ])('%j: %s', (config, error) => expect(parse(config).configError).toBe(error));

  test('a command that only makes an EKS token is checked as a role, without being run', async () => {
    const args = ['aws', '--cluster-name=shop', '--role-arn', SHOP_ROLE];
    hub.config = {
      execProviderConfig: {
        command: '/usr/local/bin/argocd-k8s-auth',
        args,
        apiVersion: 'client.authentication.k8s.io/v1beta1',
      },
      tlsClientConfig: { caData: caData(2) },
    };
    expect(await findings()).toEqual([]);
  });

  test('a CA may be one of a bundle', async () => {
    const pem = (index) => Buffer.from(caData(index), 'base64').toString();
    hub.config.tlsClientConfig.caData = Buffer.from(`${pem(5)}\n${pem(2)}`).toString('base64');
    expect(await findings()).toEqual([]);
  });

  test('an unlabelled copy of a working secret is only a warning', async () => {
    hub.moreSecrets = [{ ...secretOf('copy', hub.server, hub.config), labels: {} }];
    expect(await hub.examine()).toMatchObject({ findings: [], warnings: ['leftover-secret'] });
  });
});

test('with a fleet, a rebuilt cluster and an unregistered one are faults', async () => {
  const eks = { name: 'shop', account: '222222222222', region: 'eu-west-1', login: {} };
  const spoke = (id, registered) => ({ id, name: id, registered, secretName: `${id}-secret`, stacks: [], eks });
  hub.fleet = { name: 'acme', spokes: [spoke('shop', true), spoke('new', true), spoke('retired', false)] };
  Object.assign(hub.shop.cluster, { endpoint: 'https://NEW.gr7.eu-west-1.eks.amazonaws.com', caData: caData(9) });
  expect((await findings()).filter((finding) => !finding.endsWith('?'))).toEqual(['not-registered', 'server-stale']);
});

describe('output', () => {
  test("a cluster's text cannot steer the terminal", async () => {
    hub.secretData = { name: 'a\x1b[2J\nHealthy.' };
    expect(render((await hub.examine()).report, plain)).toContain('Cluster a\\u001b[2J\\u000aHealthy.');
  });

  test('--brief leaves out what is ok', async () => {
    hub.shop.hasNodes = false;
    const lines = render((await hub.examine()).report, plain, { brief: true }).split('\n');
    expect(lines.map((line) => line.trim().split(' ')[0])).toEqual([
      'Cluster',
      'broken',
      'fix:',
      '',
      'CLUSTER',
      'shop',
      '',
      'Broken.',
      '',
    ]);
  });

  test('each value in a command stays one word', () => {
    const words = ["it's", '$(echo x) `y`', 'a b;c', '', '*'];
    expect(execFileSync('sh', ['-c', shell`printf '%s|' ${words}`], { encoding: 'utf8' })).toBe(`${words.join('|')}|`);
  });

  test.each([
    [{ isTTY: true }, {}, true],
    [{ isTTY: true }, { NO_COLOR: '1' }, false],
    [{}, {}, false],
  ])('colour on %j with %j: %s', (stream, env, expected) =>
    expect(colorsFor(stream, env).red('x') !== 'x').toBe(expected),
  );

  test('the reference lists every code', () => {
    const manual = readFileSync(`${__dirname}/../../../docs/api/cli.md`, 'utf8');
    expect([...FAULTS, ...WARNINGS].filter((code) => !manual.includes(`\`${code}\``))).toEqual([]);
  });
});
