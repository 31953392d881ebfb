// What keeps a large fleet cheap. test/bench has the times.
import { withoutTokenTraces } from '../../../stacks/build/token-traces';
import { accountStack, fleetOf, resourcesOf, synth } from './support';

const PROD = '222222222222';
const shop = { account: PROD, deployRole: 'terraform' };
const stacks = synth(fleetOf({ spokes: { shop, edge: { ...shop, access: 'token' }, lab: {} } }));

test('a stack in the account of the records starts one AWS provider, which refuses any other account', () => {
  for (const name of ['acme-hub', accountStack(), 'acme-registry'])
    expect(stacks[name].provider.aws).toMatchObject([{ allowed_account_ids: ['111111111111'] }]);
});

test("an account's stack reads the hub's record once", () => {
  const lookUps = Object.values(stacks[accountStack(PROD)].data.aws_ssm_parameter);
  expect(lookUps).toMatchObject([{ name: '/argocd-fleet/acme/hub' }]);
});

test('the cluster secrets are checked together, since `self` would decode all of them for each', () => {
  const registry = stacks['acme-registry'];
  expect(JSON.stringify(resourcesOf(registry, 'kubernetes_secret_v1'))).not.toMatch(/\bself\b/);
  const steps = JSON.stringify(resourcesOf(registry, 'terraform_data'));
  expect(steps).toContain('has left the secret of');
  expect(steps).toContain('holds the token of');
});

test('no block with an instance for each token names the look-ups, which would decode all of them for each', () => {
  const { data, ephemeral, resource } = stacks['acme-registry'];
  const blocks = [data.aws_ssm_parameter, ephemeral.aws_ssm_parameter, resource.kubernetes_secret_v1].flatMap(
    Object.values,
  );
  expect(blocks.map((block) => 'for_each' in block)).toEqual([true, true, true]);
  expect(JSON.stringify(blocks)).not.toMatch(/\b(self|data|ephemeral)\.(type|aws_ssm_parameter)/);
  expect(JSON.stringify(blocks)).toContain('is not a SecureString');
});

test("only tokens lose their stack traces, and only while a fleet's stacks are built", () => {
  // CDKTF takes a token's trace like this. The tests' own setup has switched off those of real tokens.
  const traceOfToken = () => {
    const holder = {};
    Error.captureStackTrace(holder);
    return holder.stack;
  };
  const build = () => {
    expect(traceOfToken()).toBeUndefined();
    expect(new Error('failed').stack).toContain('cost.test.ts');
    throw new Error('halfway');
  };
  expect(() => withoutTokenTraces(build)).toThrow('halfway');
  expect(traceOfToken()).toContain('cost.test.ts');
});
