import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { Annotations, App, Aspects, Fn, Lazy, TerraformLocal, TerraformOutput, TerraformStack, Token } from 'cdktf';
import { EksClusterRef, SsmValue } from 'cdktf-argocd-fleet';
import { Fleet } from 'cdktf-argocd-fleet/stacks';
import { encode, expr, later, referenceTo, text } from '../../src/terraform/encode';

const folder = mkdtempSync(join(tmpdir(), 'synthesis-'));
afterAll(() => rmSync(folder, { recursive: true }));

const PROPS = {
  name: 'acme',
  spokeStacks: 'cluster',
  hub: { cluster: 'control', account: '111111111111', region: 'eu-west-1', argocd: { version: '10.1.1' } },
  spokes: { shop: { account: '222222222222', deployRole: 'terraform' }, lab: {} },
};

function synth(props, customize = () => {}, outdir = mkdtempSync(join(folder, 'out-'))) {
  const app = new App({ outdir, context: { 'argocd-fleet:render': 'skip' } });
  const fleet = new Fleet(app, props);
  customize(fleet, app);
  app.synth();
  const read = (file) => JSON.parse(readFileSync(join(outdir, file), 'utf8'));
  return { fleet, outdir, read, config: (stack) => read(`stacks/${stack}/cdk.tf.json`) };
}

describe("a fleet's stacks can be customized like any other", () => {
  test("with an override of one provider's setting, which keeps every provider's role and guard", () => {
    const accounts = { ...PROPS, spokeStacks: 'account' };
    const providers = (customize) => synth(accounts, customize).config('acme-account-222222222222').provider.aws;
    const [first, ...others] = providers();
    expect(first).toMatchObject({
      allowed_account_ids: ['222222222222'],
      assume_role: [{ role_arn: 'arn:aws:iam::222222222222:role/terraform' }],
    });
    expect(others).toMatchObject([{ assume_role: [{}, { role_arn: expect.stringContaining('registrar') }] }]);
    expect(providers((fleet) => fleet.accounts['222222222222'].addOverride('provider.aws.0.max_retries', 3))).toEqual([
      { ...first, max_retries: 3 },
      ...others,
    ]);
  });

  test('with an override that takes a value away', () => {
    const backend = (customize) => synth(PROPS, customize).config('acme-hub').terraform.backend;
    expect(backend()).toHaveProperty('local');
    expect(backend(({ hub }) => hub.addOverride('terraform.backend', undefined))).toBeUndefined();
  });

  test('with every kind of token', () => {
    const result = synth(PROPS, ({ spokes: { shop } }) => {
      const source = new TerraformLocal(shop, 'Source', 1);
      const { asString, asNumber, asList, asStringMap, asNumberMap, asBoolean } = source;
      const lazy = Lazy.stringValue({ produce: () => `late ${asString}` });
      const mixed = [`a ${asNumber}`, `\${upper(${asString})}`, `} ${asString}`, Fn.upper(lazy), -1, null, undefined];
      new TerraformLocal(shop, 'All', { asNumber, asList, asStringMap, asNumberMap, asBoolean, lazy, mixed });
      new TerraformLocal(shop, 'Keyed', { [asString]: 1, date: undefined });
      new TerraformLocal(shop, 'Encoded', [encode({ port: `:${asNumber}`, asList }), text(`"${asNumber}"`)]);
      new TerraformOutput(shop, 'Role', { value: shop.spoke.role.arn });
      shop.addOverride('moved', [{ from: 'a.b', to: 'a.c' }]);
    });
    expect(result.config('acme-spoke-shop').locals.Encoded).toEqual([
      '${jsonencode({"port" = ":${local.Source}", "asList" = local.Source})}',
      '${"\\"${local.Source}\\""}',
    ]);
  });

  test('with references between stacks', () => {
    const result = synth(PROPS, ({ spokes: { lab, shop } }) => {
      new TerraformLocal(shop, 'Other', encode({ role: lab.spoke.role.arn }));
    });
    expect(result.config('acme-spoke-shop').locals.Other).toContain('data.terraform_remote_state');
    expect(Object.keys(result.config('acme-spoke-lab').output)).toHaveLength(1);
  });

  test.each(
    Object.entries({
      'as text': ({ asString }) => `a ${asString} b`,
      'in a template': ({ asString }) => `\${upper(${asString})}`,
      'as a key': ({ asString }) => ({ [asString]: 1 }),
      'as a number': ({ asNumber }) => [1, { deep: asNumber }],
      'as a number in text': ({ asNumber }) => `:${asNumber}`,
      'as a list': ({ asList }) => ({ asList }),
      'as a list of numbers': ({ expression }) => Token.asNumberList(expression),
      'as a map': ({ asStringMap }) => [asStringMap],
      'as a boolean': ({ asBoolean }) => asBoolean,
      'in a function': ({ asString }) => Fn.upper(asString),
      'in a lazy value': ({ asString }) => Lazy.anyValue({ produce: () => [asString] }),
      'in nested expressions': ({ asString }) => `a ${expr`upper(${`\${ ${encode({ [asString]: 1 })}`})`}`,
      'in an expression of a later value': ({ asList }) => encode(later(() => ({ asList }))),
      'in an expression that names the element': (source) => encode(referenceTo(source)),
    }),
  )("with a reference to another stack %s, as with CDKTF's own first pass", (_, use) => {
    const configs = (prepareStack) => {
      const { config } = synth(PROPS, ({ spokes: { lab, shop } }) => {
        new TerraformLocal(shop, 'Other', use(new TerraformLocal(lab, 'Source', 1)));
        if (prepareStack) Object.assign(shop, { prepareStack });
      });
      return [config('acme-spoke-shop'), config('acme-spoke-lab')];
    };
    const [shop, lab] = configs();
    expect(JSON.stringify(shop.locals.Other)).toContain('data.terraform_remote_state');
    expect([shop, lab]).toEqual(configs(TerraformStack.prototype.prepareStack));
  });

  test('with an aspect, whose changes count', () => {
    const visit = (node) => node.terraformResourceType === 'aws_iam_role' && (node.maxSessionDuration = 7200);
    const { config } = synth(PROPS, ({ spokes }) => Aspects.of(spokes.shop).add({ visit }));
    expect(Object.values(config('acme-spoke-shop').resource.aws_iam_role)).toMatchObject([
      { max_session_duration: 7200 },
    ]);
  });

  test('with validations and annotations', () => {
    const invalid = ({ spokes }) => spokes.shop.spoke.node.addValidation({ validate: () => ['not on Fridays'] });
    expect(() => synth(PROPS, invalid)).toThrow('[acme-spoke-shop/Spoke] not on Fridays');
    const { read } = synth(PROPS, ({ spokes }) => Annotations.of(spokes.shop.spoke).addWarning('mind the gap'));
    expect(read('manifest.json').stacks['acme-spoke-shop'].annotations).toMatchObject([{ message: 'mind the gap' }]);
  });
});

test("the order of applying covers the user's own stacks too", () => {
  const { read } = synth(PROPS, (fleet, app) => new TerraformStack(app, 'after').addDependency(fleet.registry));
  const { version, stacks } = read('apply-order.json');
  expect(version).toBe(1);
  expect(stacks.map(({ stage, name }) => `${stage} ${name}`)).toEqual([
    '1 acme-hub',
    '2 acme-spoke-lab',
    '2 acme-spoke-shop',
    '3 acme-registry',
    '4 after',
  ]);
  expect(stacks[2]).toEqual({
    name: 'acme-spoke-shop',
    directory: 'stacks/acme-spoke-shop',
    stage: 2,
    dependsOn: ['acme-hub'],
    account: '222222222222',
    region: 'eu-west-1',
    deployRole: 'arn:aws:iam::222222222222:role/terraform',
    holds: { fleet: 'acme', spokes: ['shop'] },
  });
});

test('a synth removes stale assets, and keeps what Terraform left', () => {
  const { outdir } = synth(PROPS);
  const stack = join(outdir, 'stacks/acme-spoke-shop');
  mkdirSync(join(stack, 'assets/old'), { recursive: true });
  writeFileSync(join(stack, '.terraform.lock.hcl'), '');
  synth(PROPS, undefined, outdir);
  expect(['assets', '.terraform.lock.hcl'].map((file) => existsSync(join(stack, file)))).toEqual([false, true]);
});

describe("in a user's own stack", () => {
  function ownStack(options = {}, before = () => {}) {
    const app = new App({ outdir: mkdtempSync(join(folder, 'own-')), ...options });
    const stack = new TerraformStack(app, 'own');
    const provider = new AwsProvider(stack, 'aws', { region: 'eu-west-1' });
    before(stack);
    EksClusterRef.lookup(stack, 'Shop', { name: 'shop', provider });
    new SsmValue(stack, 'Queue', { name: '/shop/queue' });
    app.synth();
    return { stack, read: (file) => readFileSync(join(app.outdir, 'stacks/own', file), 'utf8') };
  }
  const ADVICE = 'If the parameter is not found, create it';

  test("the JSON is CDKTF's, with advice on the line that Terraform prints", () => {
    const { stack, read } = ownStack({}, (own) => new TerraformLocal(own, 'Odd', { a: [], b: ['"}\n', [1], null] }));
    const json = read('cdk.tf.json');
    expect(json).toMatch(new RegExp(`^ +"advice": "${ADVICE}.*" } }$`, 'm'));
    expect(JSON.parse(json, (key, value) => (key === 'advice' ? undefined : value))).toEqual(stack.toTerraform());
    expect(stack.toHclTerraform).toBe(TerraformStack.prototype.toHclTerraform);
  });

  test('the HCL has the advice on the first line of its block', () => {
    expect(ownStack({ hclOutput: true }).read('cdk.tf')).toMatch(
      new RegExp(`^data "aws_ssm_parameter" .* { # ${ADVICE}`, 'm'),
    );
  });

  test("a synthesizer of the user's own still runs", () => {
    const synthesize = jest.fn();
    ownStack({}, (own) => (own.synthesizer = { synthesize }));
    expect(synthesize).toHaveBeenCalledTimes(1);
  });

  test.each([true, 'false'])('the removed context key plainCdktf is refused as %j, and so in a fleet', (value) => {
    const context = { 'argocd-fleet:plainCdktf': value };
    const refusal = /argocd-fleet:plainCdktf is gone.*delete that line/;
    expect(() => ownStack({ context })).toThrow(refusal);
    expect(() => new Fleet(new App({ outdir: folder, context }), PROPS)).toThrow(refusal);
  });
});
