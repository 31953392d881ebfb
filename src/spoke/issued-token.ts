import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import type { ClusterLogin } from '../cluster/cluster-login';
import { type ParameterTarget, type SecretTarget, TOKEN_VARIABLE, type TokenSource } from '../stored/script-requests';
import { packagedScript } from '../terraform/assets';
import type { ServiceAccountV1 } from '../terraform/bindings';
import { ExternalData, local, PlainResource } from '../terraform/blocks';
import { encode, expr } from '../terraform/encode';
import { explain } from '../terraform/explain';
import { latch } from '../terraform/latch';

interface IssuedTokenProps {
  readonly login: ClusterLogin;
  readonly serviceAccount: ServiceAccountV1;
  readonly version: number;
  readonly needsCa: boolean;
}

/** Any of its values may be an expression. */
type Given<Request> = { [Key in keyof Request]: unknown };

const scriptOf = (scope: Construct) => packagedScript(scope, 'token');

/** A service account's token that Terraform never reads: a script has it issued, and carries it to where it is used. */
export class IssuedToken extends Construct {
  readonly issue: TerraformResource;
  /** Changes whenever the token may have. */
  readonly id: string;
  /** The cluster's CA, if `needsCa` is set. */
  readonly caData: string;
  private readonly source: string;

  constructor(scope: Construct, id: string, { login, serviceAccount, version, needsCa }: IssuedTokenProps) {
    super(scope, id);
    explain(this, 'A script has the cluster issue the token, and revokes earlier ones. Terraform never reads a token.');
    const metadata = expr`${serviceAccount.fqn}.metadata[0]`;
    const uid = expr`${metadata}.uid`;
    const source: Given<TokenSource> = {
      login: login._forScripts,
      serviceAccount: expr`${metadata}.name`,
      uid,
      version,
    };
    this.source = local(this, 'Source', source);
    const live = new ExternalData(this, 'Live', {
      program: [...scriptOf(this), 'inspect'],
      query: { source: encode(this.source), needs_ca: String(needsCa) },
    });
    const due = latch(this, 'Due', expr`${live.fqn}.result.is_due == "true"`);
    this.issue = new PlainResource(this, 'Resource', 'terraform_data', { triggers_replace: expr`${[due, uid]}` });
    this.run(this.issue, 'issue');
    this.id = expr`${this.issue.fqn}.id`;
    this.caData = expr`${live.fqn}.result.ca`;
  }

  /** Makes `step` put the token into a parameter. */
  publish(step: TerraformResource, target: Given<ParameterTarget>): void {
    this.run(step, 'publish', target);
  }

  /** Makes `step` put the token into a cluster's secret. */
  register(step: TerraformResource, target: Given<SecretTarget>): void {
    this.run(step, 'register', target);
  }

  private run(step: TerraformResource, command: string, target?: object): void {
    const environment = { [TOKEN_VARIABLE]: encode({ source: this.source, target }) };
    step.addOverride('provisioner', [{ 'local-exec': { interpreter: scriptOf(step), command, environment } }]);
  }
}
