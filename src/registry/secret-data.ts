// The content of the registry's secrets, and the way that the spokes' tokens take into it.
import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { WRITE_ONLY_ANNOTATION } from '../base/names';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { parameterVersion } from '../secrets/secret-source';
import { asBinaryData, CLEAR_THE_STATE } from '../secrets/secret-storage';
import { revisionOf, stampFor } from '../secrets/stamp';
import { TOKEN_PLACEHOLDER } from '../stored/script-requests';
import { DataAwsSsmParameter, DataAwsSsmParametersByPath, type SecretV1 } from '../terraform/bindings';
import { local, precondition, setForEach, warnUnless } from '../terraform/blocks';
import { code, expr, later } from '../terraform/encode';
import { ephemeral } from '../terraform/ephemeral';
import { explain } from '../terraform/explain';
import { adviseOnError } from '../terraform/notes';

interface SecretDataInput {
  readonly resource: SecretV1;
  /** The step that follows the secrets in every plan and apply. */
  readonly nextStep: TerraformResource;
  /** The reference to the module. */
  readonly decisions: string;
  /** The module's `secrets`, from a local. */
  readonly contents: string;
  readonly cluster: EksClusterRef;
  /** Where the spokes publish their tokens. */
  readonly tokensPath: string;
  readonly keepsSecretsInState: boolean;
}

/** Whether the state's copy of a secret has a token in `data`, which write-only arguments cannot clear. */
const hasTokenInData = (secret: string) => expr`can(jsondecode(${secret}.data.config).bearerToken)`;

/** src/assets/registry/storage.tf picks the confidential secrets. The others stay readable in a saved plan. */
export class SecretData {
  /** The names of the tokens that exist, for the module to miss one by. Absent while no cluster can have a token. */
  tokenNames?: string;
  /** By cluster with a token: its data with the token in it, and the parameter that the token comes from. */
  private withTokens?: { readonly data: string; readonly parameters: string };

  constructor(
    private readonly scope: Construct,
    private readonly input: SecretDataInput,
  ) {
    const { resource, decisions, contents } = input;
    const content = expr`${contents}[each.key]`;
    const confidential = expr`${decisions}.confidential`;
    const withoutTokens = expr`{for key, secret in ${confidential} : key => secret.data}`;
    const withTokens = later(() =>
      this.withTokens ? expr`merge(${withoutTokens}, ${this.withTokens.data})` : withoutTokens,
    );
    const data = expr`${local(scope, 'Confidential', withTokens)}[each.key]`;
    if (input.keepsSecretsInState) {
      resource.addOverride('metadata.annotations', expr`${content}.annotations`);
      resource.addOverride('data', expr`merge({}, ${content}.plain_data)`);
      resource.addOverride('binary_data', expr`try(${asBinaryData(data)}, null)`);
      return;
    }

    const tokenVersion = later(() =>
      this.withTokens ? expr`try(${parameterVersion(expr`${this.withTokens.parameters}[key]`)}, "")` : '',
    );
    const settings = expr`{for name, text in secret.data : name => text if !contains(["server", "config"], name)}`;
    const wanted = { content: [code('secret.data'), tokenVersion], settings, keySets: expr`[keys(secret.data)]` };
    const stamps = expr`{for key, secret in ${confidential} : key => ${stampFor(code('secret.live'), wanted)}}`;
    const stampsByKey = local(scope, 'Stamps', stamps);
    const stamp = expr`${stampsByKey}[each.key]`;
    const stamped = expr`try(${{ [WRITE_ONLY_ANNOTATION]: stamp }}, {})`;
    resource.addOverride('metadata.annotations', expr`merge(${content}.annotations, ${stamped})`);
    resource.addOverride('data', expr`${content}.plain_data`);
    // After a failed move to write-only that was then reverted, the provider empties the secret.
    this.refuseSecrets(
      expr`!can(${stampsByKey}[key]) && length(secret.data) == 0`,
      (keys) => `The provider has left the secret of ${keys} empty. Deploy again.`,
    );
    resource.addOverride('data_wo', expr`try(${data}, null)`);
    resource.addOverride('data_wo_revision', expr`try(${revisionOf(stamp)}, null)`);
  }

  listPublishedTokens(): void {
    const { cluster, tokensPath: path } = this.input;
    const listing = { ...cluster.placement, path, recursive: true, withDecryption: false };
    this.tokenNames ??= expr`${new DataAwsSsmParametersByPath(this.scope, 'PublishedTokens', listing).fqn}.names`;
  }

  /** Adds the look-up of tokens. The module names only those of accepted spokes, and none while the plan is failing. */
  readTokens(): void {
    if (this.withTokens) return;
    const { scope } = this;
    const { cluster, decisions, contents, keepsSecretsInState } = this.input;
    const found = new DataAwsSsmParameter(scope, 'Token', {
      ...cluster.placement,
      name: code('each.value'),
      withDecryption: keepsSecretsInState,
    });
    adviseOnError(found, "If a spoke's tokenParameter is not found, store it in the hub's account and region.");
    const paths = local(scope, 'TokenPaths', expr`${decisions}.token_paths`);
    setForEach(found, paths);
    // Terraform would decode all the parameters for each instance that names one of them. A local is decoded once.
    const parameters = local(scope, 'TokenParameters', expr`${found.fqn}`);
    // A token that was stored from a file ends in a line break, which no header may hold.
    const config = expr`merge(${contents}[key].config, {bearerToken = trimspace(token.value)})`;
    const data = expr`merge(${contents}[key].data, {config = jsonencode(${config})})`;
    const apart = explain(
      new Construct(scope, 'WriteOnly'),
      "Tokens are decrypted for each run and never stored. A secret's stamp goes by the token's ciphertext.",
    );
    const settings = { ...cluster.placement, for_each: paths, arn: expr`${parameters}[each.key].arn` };
    const tokens = keepsSecretsInState ? parameters : ephemeral(apart, 'Token', 'aws_ssm_parameter', settings);
    this.withTokens = {
      data: local(apart, 'Tokens', expr`{for key, token in ${tokens} : key => ${data}}`),
      parameters,
    };
    const plain = local(
      scope,
      'PlainTokens',
      expr`{for key, found in ${parameters} : key => found.name if found.type != "SecureString"}`,
    );
    precondition(
      this.input.resource,
      expr`!can(${plain}[each.key])`,
      `${expr`lookup(${plain}, each.key, "")`} is not a SecureString, so plans and states would show its token. Store a new token as one.`,
    );
    const isPublished = expr`nonsensitive(sensitive(token.value != ${TOKEN_PLACEHOLDER}))`;
    const unpublished = local(
      apart,
      'Unpublished',
      expr`{for key, token in ${tokens} : key => true if !${isPublished}}`,
    );
    precondition(
      this.input.resource,
      expr`!can(${unpublished}[each.key])`,
      `The stack of the spoke ${code('each.key')} failed before it published its token. Deploy it again, and then the registry.`,
    );
    if (!keepsSecretsInState) this.reportLeftovers(paths);
  }

  /**
   * Fails if `isFaulty` holds for any `key` and its `secret`. A postcondition would make Terraform decode all the secrets
   * for each of them, which takes minutes with a thousand.
   */
  private refuseSecrets(isFaulty: string, message: (keys: string) => string): void {
    const { resource, nextStep } = this.input;
    const faulty = expr`[for key, secret in ${resource.fqn} : key if nonsensitive(sensitive(${isFaulty}))]`;
    precondition(nextStep, expr`length(${faulty}) == 0`, message(expr`join(", ", ${faulty})`));
  }

  /** An earlier release's state must be tidied first. An import has no other way in, so it only warns. */
  private reportLeftovers(paths: string): void {
    const { resource, decisions } = this.input;
    const scope = explain(
      new Construct(this.scope, 'Leftovers'),
      "Write-only arguments cannot clear a token that an import or an earlier release left in the state's `data`.",
    );
    const unmoved = local(scope, 'Unmoved', expr`${decisions}.written_readably`);
    this.refuseSecrets(
      expr`can(${unmoved}[key]) && ${hasTokenInData(code('secret'))}`,
      (keys) =>
        `The state holds the token of ${keys} in a place that write-only arguments cannot clear. ${CLEAR_THE_STATE}`,
    );
    // A secret that does not exist yet has no data until the apply, and Terraform would warn of that.
    const existing = expr`setintersection(keys(${paths}), keys(${decisions}.existing))`;
    const hasToken = expr`nonsensitive(sensitive(${hasTokenInData(expr`${resource.fqn}[key]`)}))`;
    const leftovers = local(scope, 'Keys', expr`[for key in ${existing} : key if ${hasToken}]`);
    warnUnless(
      scope,
      'Imported',
      expr`length(${leftovers}) == 0`,
      `An import copies a secret into the state, which therefore holds a token of ${expr`join(", ", ${leftovers})`}. ` +
        `Raise tokenVersion to make it worthless. To clear it: ${CLEAR_THE_STATE}`,
    );
  }
}
