// What recover decides from a plan. test/e2e/recovery.test.ts runs it against Terraform.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TerraformResource } from 'cdktf';
import { objectionTo } from '../../../src/cli/recover/objections';
import { Plan } from '../../../src/cli/recover/plan';
import { RESOURCE_TYPES } from '../../../src/cli/recover/resource-types';
import { root } from '../support/docs';
import { examples, synthExample } from '../support/examples';

const read = (...path) => readFileSync(join(...path), 'utf8');

test.each(examples)('recover knows every type of resource in the example $name', ({ file }) => {
  const outdir = mkdtempSync(join(tmpdir(), 'recover-'));
  try {
    synthExample(file, outdir);
    const configs = readdirSync(join(outdir, 'stacks')).map((stack) => read(outdir, 'stacks', stack, 'cdk.tf.json'));
    const types = configs.flatMap((config) => Object.keys(JSON.parse(config).resource ?? {}));
    expect(types).not.toEqual([]);
    expect(types.filter((type) => !RESOURCE_TYPES[type])).toEqual([]);
  } finally {
    rmSync(outdir, { recursive: true });
  }
});

test('recover knows every type of resource that the library has a binding for', async () => {
  const bindings = await import(join(root, 'src/terraform/bindings'));
  const types = Object.values(bindings)
    .filter((binding) => binding.prototype instanceof TerraformResource)
    .map((binding) => binding.tfResourceType);
  expect(types).toContain('aws_iam_role');
  expect(types.filter((type) => !RESOURCE_TYPES[type])).toEqual([]);
});

describe('objections', () => {
  const removal = { address: 'terraform_data.Removal', provider_config_key: 'terraform', provisioners: [{}] };
  const plan = new Plan({ configuration: { root_module: { resources: [removal] } } });
  const judge = (type, actions, { name = 'x', reason, ...change } = {}) =>
    objectionTo(
      { mode: 'managed', type, name, action_reason: reason, change: { actions: actions.split('+'), ...change } },
      plan,
    );
  const importing = { id: 'x' };
  const argoCd = (live) => ({
    importing,
    before: { metadata: { values: live } },
    after: { values: ['{"argocd-fleet/identity":"a"}'] },
  });
  const tainted = { reason: 'replace_because_tainted' };

  test.each([
    ['a deletion', 'aws_iam_role', 'delete', {}, 'would be deleted'],
    ['a replacement', 'aws_eks_access_entry', 'delete+create', { importing }, 'would be replaced'],
    ['a row of aws-auth', 'terraform_data', 'delete', { name: 'Removal' }, 'would be deleted'],
    ['a tainted release', 'helm_release', 'delete+create', tainted, 'would be replaced'],
    ['an unknown type', 'aws_vpc', 'create', {}, 'cannot look for'],
    ["someone else's Argo CD", 'helm_release', 'update', argoCd('{}'), 'no fleet installed'],
    [
      "another role's association",
      'aws_eks_pod_identity_association',
      'update',
      { importing, before: { role_arn: 'a' }, after: { role_arn: 'b' } },
      'the role a',
    ],
  ])('to %s', (_, type, actions, change, objection) => expect(judge(type, actions, change)).toContain(objection));

  test.each([
    ['a pin', 'terraform_data', 'delete', {}],
    ['a tainted secret', 'kubernetes_secret_v1', 'delete+create', tainted],
    ["the fleet's Argo CD", 'helm_release', 'update', argoCd('{"argocd-fleet/identity":"b"}')],
  ])('none to %s', (_, type, actions, change) => expect(judge(type, actions, change)).toBeUndefined());
});
