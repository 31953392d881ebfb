import { DataAwsIamPolicyDocument } from '@cdktf/provider-aws/lib/data-aws-iam-policy-document';
import { TerraformIterator, TerraformLocal, TerraformOutput, TerraformStack, TerraformVariable } from 'cdktf';
import {
  AwsProvider,
  HelmProvider,
  IamRole,
  KubernetesProvider,
  Release,
  SecretV1,
} from '../../../src/terraform/bindings';
import { forgetAddresses, importExisting, precondition, warnUnless } from '../../../src/terraform/blocks';
import { encode, expr } from '../../../src/terraform/encode';

/** A plain stack with everything that CDKTF's own HCL renderer gets wrong. */
export function awkwardStack(app) {
  const stack = new TerraformStack(app, 'awkward');
  stack.addOverride('terraform.required_version', '>= 1.7');
  stack.addOverride('moved', [{ from: 'aws_iam_role.Older', to: 'aws_iam_role.Role' }]);
  const exec = { apiVersion: 'client.authentication.k8s.io/v1beta1', command: 'aws', args: ['eks'] };
  new AwsProvider(stack, 'Aws', { region: 'eu-west-1', defaultTags: [{ tags: { Team: 'a' } }] });
  const provider = new AwsProvider(stack, 'Other', { alias: 'other', region: 'eu-west-2' });
  new KubernetesProvider(stack, 'Kubernetes', { exec: [exec] });
  new HelmProvider(stack, 'Helm', { kubernetes: { exec } });

  const names = new TerraformVariable(stack, 'Names', { type: 'list(string)', default: ['${a}'] });
  const each = TerraformIterator.fromList(names.listValue);
  const policy = new DataAwsIamPolicyDocument(stack, 'Policy', {
    statement: each.dynamic({ sid: each.value, principals: [{ type: 'AWS', identifiers: ['*'] }] }),
  });
  const role = new IamRole(stack, 'Role', {
    provider,
    assumeRolePolicy: policy.json,
    lifecycle: { ignoreChanges: ['tags'] },
    provisioners: [{ type: 'local-exec', command: 'echo "a\\b"', when: 'destroy' }],
  });
  precondition(role, expr`length(${names.listValue}) > 0`, 'say "who"');
  importExisting(role, 'role');
  forgetAddresses(stack, 'Forgotten', ['aws_iam_role.Old']);
  warnUnless(stack, 'Warning', expr`${role.name} != ""`, 'no name');

  const secret = new SecretV1(stack, 'Secret', {
    metadata: { name: 'a', labels: { 'a.b/c': 'd' } },
    dependsOn: [role],
  });
  secret.addOverride('timeouts', { create: '1m' });
  new Release(stack, 'Release', {
    name: 'a',
    chart: 'oci://registry.example.com/a',
    set: [{ name: 'a', value: 'b' }],
    values: [encode({ csv: 'p, role:a, "b" \\d\n\n  indented\n', arn: role.arn }), 'a: b\nc: d\n', 'e: f'],
  });
  new TerraformLocal(stack, 'Zero', 0);
  new TerraformOutput(stack, 'One', { value: '1' });
}
