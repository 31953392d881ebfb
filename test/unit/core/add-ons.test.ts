// Published policies, node roles and queues, and an account's defaults.
import { TerraformVariable } from 'cdktf';
import { EksClusterRef, PodRoles } from 'cdktf-argocd-fleet';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { readPolicyFile } from '../../../src/aws/policy-file';
import { queueName } from '../../../src/base/names';
import { checkFleet } from '../../../stacks/build/check';
import { checkFleetText, inventoryOf } from '../support/fleet';
import { scratch } from '../tanzu/support';
import { accountStack, addressesOf, configOf, documentOf, fleetOf, ownStack, resourcesOf, synth } from './support';

const pods = { namespace: 'kube-system', serviceAccount: 'scaler' };
const allow = (Resource, rest = {}) => ({ Effect: 'Allow', Action: 'ec2:TerminateInstances', Resource, ...rest });
const on = (Resource, rest?) => ({ policy: { Statement: [allow(Resource, rest)] } });
const scaler = { ...pods, nodeRole: {}, queue: {} };
const fleetWith = (role, spoke = {}) => fleetOf({ spokes: { shop: { podRoles: { scaler: role }, ...spoke } } });

function fileOf(content) {
  const file = join(scratch(), 'policy');
  writeFileSync(file, content);
  return file;
}

function built(role, clusterIn = ({ cluster }) => cluster) {
  const own = ownStack();
  const roles = { scaler: { ...pods, ...(typeof role === 'function' ? role(own.stack) : role) } };
  new PodRoles(own.stack, 'Roles', { fleetName: 'acme', cluster: clusterIn(own), roles });
  return configOf(own.stack);
}
const policyIn = (config) => resourcesOf(config, 'aws_iam_role_policy').find(({ name }) => name === 'permissions');
const statementOf = (role) => documentOf(policyIn(built(role)).policy).Statement[0];

describe("a construct's policy", () => {
  test.each([
    ['${AWS::Partition}:${AWS::Region}:${AWS::AccountId}:${ClusterName}', 'aws:eu-west-1:111111111111:control'],
    ['${AWS_PARTITION}:$AWS_REGION:${AWS_ACCOUNT_ID}:${CLUSTER_NAME}', 'aws:eu-west-1:111111111111:control'],
    [{ template: '{id}/{cluster}/${AWS::URLSuffix}' }, 'in-cluster/control/amazonaws.com'],
    ['${KarpenterNodeRole.Arn}', 'arn:aws:iam::111111111111:role/argocd-acme.node.in-cluster.scaler'],
    ['${KarpenterInterruptionQueue.Arn}', 'arn:aws:sqs:eu-west-1:111111111111:argocd-acme_in-cluster_scaler'],
    ['${Bucket}/<Bucket>', 'control-$&/control-$&'],
    ['${aws:PrincipalTag/${ClusterName}}${!aws:userid}', '${aws:PrincipalTag/control}${aws:userid}'],
    ...["${aws:username, 'none'}", '${*}${?}${$}', '${oidc.example.com/id/1:sub}', 'f:$LATEST'].map((it) => [it, it]),
  ])('has %j as %s', (written, filled) => {
    const role = { ...scaler, ...on(written), placeholders: { Bucket: '${ClusterName}-$&' } };
    expect(statementOf(role).Resource).toBe(filled);
  });

  test('has its keys filled too', () => {
    const Condition = { StringEquals: { 'aws:ResourceTag/a/${ClusterName}': 'x', 'aws:ResourceTag/b/{cluster}': 'x' } };
    expect(Object.keys(statementOf(on('*', { Condition })).Condition.StringEquals)).toEqual([
      'aws:ResourceTag/a/control',
      'aws:ResourceTag/b/control',
    ]);
  });

  const nameFromTerraform = ({ stack }) =>
    EksClusterRef.lookup(stack, 'Unknown', { name: new TerraformVariable(stack, 'name', {}).stringValue });

  test("counts a cluster's name at its longest if only Terraform knows it", () => {
    const role = on(Array(100).fill('${ClusterName}'));
    expect(policyIn(built(role)).lifecycle.postcondition).toBeUndefined();
    expect(() => built(role, nameFromTerraform)).toThrow(/would take up to 10\d{3} characters and IAM allows 10240/);
    expect(policyIn(built(on('${ClusterName}'), nameFromTerraform)).policy).toContain('"Resource" = var.name');
  });

  test('is measured by the plan if it has a token of unknown length', () => {
    const role = (stack) => ({ ...on('${A}'), placeholders: { A: new TerraformVariable(stack, 'a', {}).stringValue } });
    expect(policyIn(built(role)).lifecycle.postcondition[0].condition).toContain('<= 10240');
  });

  test('shares its room with the rights on the queue and the node role', () => {
    expect(() => built(on('a'.repeat(10_000)))).not.toThrow();
    expect(() => built({ ...scaler, ...on('a'.repeat(10_000)) })).toThrow('IAM allows 10240');
  });
});

const TEMPLATE = `Resources:
  Queue: { Type: 'AWS::SQS::Queue', Properties: { QueueName: !Join ['-', [a, b]] } }
  AsText:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument: !Sub |
        { "Statement": [{ "Sid": "A", "Effect": "Allow", "Action": "eks:DescribeCluster", "Resource": "\${ClusterName}" }] }
  AsMap:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - { Sid: A, Effect: Deny, Action: 'sqs:*', Resource: [!GetAtt Queue.Arn, !Ref Other, !Sub '\${AWS::Region}'] }
`;

test.each([
  ['as it is', TEMPLATE],
  ['with a byte order mark and CRLF', `\ufeff${TEMPLATE.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', Buffer.from(`\ufeff${TEMPLATE}`, 'utf16le')],
])("a CloudFormation template's policies become one, %s", (_, content) => {
  expect(readPolicyFile(fileOf(content)).Statement).toEqual([
    { Sid: 'A', Effect: 'Allow', Action: 'eks:DescribeCluster', Resource: '${ClusterName}' },
    { Effect: 'Deny', Action: 'sqs:*', Resource: ['${Queue.Arn}', '${Other}', '${AWS::Region}'] },
  ]);
});

test('a comma after the last item is no mistake, and one in a text stays', () => {
  expect(readPolicyFile(fileOf('{\n\t"Statement": [{ "Resource": ["a,]",], },]\n}'))).toEqual({
    Statement: [{ Resource: ['a,]'] }],
  });
});

const edited = (from, to) => ({ policyFile: fileOf(TEMPLATE.replace(from, to)) });
const policies = (length) => Array.from({ length }, (_, index) => `p${index}`);

// prettier-ignore
test.each([
  [on('${Zone}'), 'policy.Statement[0].Resource: ${Zone} has no value; give it one, as in placeholders: { "Zone": ... }'],
  [on('${Clustername}'), 'or write ${ClusterName}'],
  [on('${ZONE:-a}'), 'has no value'],
  [on('<zone-id>'), '<zone-id> has no value'],
  [on('${constructor}'), '${constructor} has no value'],
  [on('*', { Condition: { Null: { '${AWS::StackName}': 'true' } } }), '${AWS::StackName} has no value'],
  [on('${KarpenterNodeRole.Arn}'), 'add nodeRole: {} to have it made, or give it one'],
  [on('${Queue.Arn}'), 'add queue: {} to have it made'],
  [on('arn:aws:s3:::a\u2013b'), 'IAM takes no "\u2013"'],
  [{ placeholders: { A: 'a' } }, 'placeholders: this applies only with policy or policyFile'],
  [edited('!Ref Other', '!If [a, b, c]'), 'Resource[1]: only CloudFormation can work out this Fn::If'],
  [edited('  AsMap:', '  AsMap:\n    Condition: Extra'), 'Resources.AsMap: only CloudFormation knows whether'],
  [edited('      PolicyDocument:\n', '      Roles: [other]\n      PolicyDocument:\n'), 'AsText, AsMap are not all for the same role'],
  [edited(/ManagedPolicy/g, 'Role'), 'this template has no AWS::IAM::ManagedPolicy'],
  [{ policyFile: fileOf('{"Statement": [], "Statement": []}') }, 'Map keys must be unique'],
  [{ policyFile: fileOf('{"Statement": [\n// none\n]}') }, 'this cannot be read as JSON'],
  [{ queue: { eventPattern: { source: 'aws.ec2' } } }, 'scaler.queue.eventPattern.source: found "aws.ec2"; a pattern lists'],
  [{ queue: { eventPattern: {} } }, 'scaler.queue.eventPattern: found {}'],
  [{ nodeRole: { managedPolicies: policies(23) } }, 'scaler.nodeRole.managedPolicies: the role has 26 policies'],
])('refuses %j', (role, message) => {
  expect(() => checkFleet(fleetWith({ ...pods, ...role }))).toThrow(message);
});

describe('a node role', () => {
  const configWith = (spoke, nodeRole = {}) => {
    const stacks = synth(fleetWith({ ...scaler, nodeRole }, spoke));
    return stacks['acme-spoke-shop'] ?? stacks[accountStack()];
  };
  const ofNodes = (addresses) => addresses.filter((address) => /^aws_.*NodeRole/.test(address)).sort();
  const made = (config) => ofNodes(addressesOf(config));
  const forgotten = (config) => ofNodes((config.removed ?? []).map(({ from }) => from));

  test.each([
    ['stays with an unregistered spoke', { state: 'unregistered' }, {}, 5, 0],
    ['outlives a retired spoke', { state: 'retired' }, {}, 0, 5],
    ['outlives a spoke that is handed back', { state: 'manual' }, {}, 0, 5],
    ['goes with its cluster', { state: 'retired', clusterGone: true }, {}, 0, 0],
    ['goes when it is retired', { state: 'retired' }, { state: 'retired' }, 0, 0],
    ['can be handed back', {}, { state: 'manual' }, 0, 5],
    ['outlives a retired aws-auth spoke', { access: 'aws-auth', state: 'retired' }, {}, 0, 5],
    ['outlives an aws-auth spoke that is handed back', { access: 'aws-auth', state: 'manual' }, {}, 0, 5],
  ])('%s', (_, spoke, nodeRole, managed, leftInPlace) => {
    const config = configWith(spoke, nodeRole);
    expect([made(config).length, forgotten(config).length]).toEqual([managed, leftInPlace]);
    expect(JSON.stringify(config.provider.terraform)).toContain('first_set_nodeRole_state');
  });

  test('gets the entry of its kind, or a row that is never removed', () => {
    const types = resourcesOf(configWith({}, { windows: true }), 'aws_eks_access_entry').map(({ type }) => type);
    expect(types).toContain('EC2_WINDOWS');
    const config = configWith({ access: 'aws-auth' });
    expect(resourcesOf(config, 'aws_eks_access_entry')).toEqual([]);
    expect(Object.values(config.locals).join()).toMatch(/"system:bootstrappers", "system:nodes"\], "keep" = true/);
  });

  test('needs a key that fits its annotation', () => {
    const fleet = fleetOf({ hub: { podRoles: { ['a'.repeat(45)]: scaler } } });
    expect(() => checkFleet(fleet)).toThrow('use up to 44 characters');
  });

  test("and a queue are left to the primary, and a standby's secret names them", () => {
    const primary = fleetWith(scaler, { region: 'us-east-1' });
    const standby = { version: 2, name: 'dr', standbyOf: primary, hub: { cluster: 'dr', region: 'eu-central-1' } };
    const annotationsIn = (fleet) => inventoryOf(checkFleet(fleet)).clusters.at(-1).settings.annotations;
    expect(annotationsIn(standby)).toMatchObject(annotationsIn(primary));
    expect(annotationsIn(standby)).toMatchObject({
      scaler_node_iam_role_name: 'argocd-acme.node.shop.scaler',
      scaler_sqs_queue_url: 'https://sqs.us-east-1.amazonaws.com/111111111111/argocd-acme_shop_scaler',
    });
    expect(Object.values(synth(standby)).flatMap(addressesOf).join()).not.toContain('PodRoles');
  });
});

test("long names fit EventBridge's limit and stay apart", () => {
  const names = ['a', 'b'].map((key) => queueName('f'.repeat(63), 'c'.repeat(63), key));
  expect(names.map(({ length }) => length)).toEqual([64, 64]);
  expect(names[0]).not.toBe(names[1]);
});

describe("an account's defaults", () => {
  const role = (serviceAccount) => ({ namespace: 'a', serviceAccount, managedPolicies: [] });
  const devs = (rest) => ({ devs: { permissionSet: 'Dev', ...rest } });
  const fleet = (account, spokes = {}) =>
    fleetOf({
      spokeDefaults: {
        principals: devs({ policy: 'view', namespaces: ['web'] }),
        podRoles: { a: { ...role('a'), ...on('*') }, b: role('b') },
      },
      accounts: { dev: { id: '222222222222', ...account } },
      spokes: { dev: { account: 'dev' }, prod: {}, ...spokes },
    });

  test("replace the fleet's whole, and give way to a spoke's", () => {
    const account = { principals: devs({ policy: 'edit' }), podRoles: { a: role('x'), b: false, c: role('c') } };
    const own = { account: '222222222222', podRoles: { b: role('y'), c: false } };
    const [dev, other, prod] = checkFleet(fleet(account, { own })).spokes.map(({ settings }) => settings);
    expect(dev).toEqual(expect.objectContaining(account));
    expect(other.podRoles).toEqual({ a: role('x'), b: role('y'), c: false });
    expect(prod).toEqual(expect.objectContaining(fleet({}).spokeDefaults));
  });

  test.each([
    [{ podRoles: { c: { ...role('c'), ...on('${X}') } } }, /^accounts.dev.podRoles.c.policy.[^\n]*$/],
    [{ podRoles: { c: false } }, /^accounts.dev.podRoles.c: the defaults have no such role/],
    [
      { principals: devs({ policyArn: 'arn:aws-cn:eks::aws:cluster-access-policy/A' }) },
      /^accounts.dev.principals.devs/,
    ],
  ])('have their mistakes reported once, where they are written (%#)', (account, message) => {
    expect(() => checkFleet(fleet(account, { twin: { account: 'dev' } }))).toThrow(message);
  });

  test("find a policy's file from the fleet file, and are not taken away by a null", () => {
    const file = fileOf(JSON.stringify(on('*').policy));
    const read = (...given) => checkFleetText(stringify(fleet(...given)), join(file, '../fleet.yaml'));
    const podRoles = { c: { ...role('c'), policyFile: 'policy' } };
    expect(read({ podRoles }).warnings).toEqual([]);
    expect(() => read({ podRoles }, { dev: { account: 'dev', podRoles: null } })).toThrow(
      'accounts.dev.podRoles grants',
    );
    expect(() => read({ principals: null })).toThrow('spokeDefaults.principals grants');
  });
});
