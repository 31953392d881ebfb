import { Construct } from 'constructs';
import {
  ECR_ADDRESS_PATTERN,
  ecrAddressProblem,
  ecrPartitionProblem,
  ecrPolicySize,
  ecrPullPolicy,
  ecrRepositoryArn,
  ecrResources,
  type EcrSource,
  parseEcrAddress,
} from '../../aws/ecr';
import type { Document } from '../../base/documents';
import { DEFAULT_NAMESPACE, ecrLoginName, ecrRoleName } from '../../base/names';
import { type PodRoleClusterOptions, type PodRoleIdentity, PodRoleMaker } from '../../pod-roles/pod-role';
import { AppChecks } from '../../terraform/app-checks';
import { checkArguments } from '../../terraform/arguments';
import type { IamRole } from '../../terraform/bindings';
import { expr, isToken, later } from '../../terraform/encode';
import { explain } from '../../terraform/explain';
import { forget } from '../../terraform/forget';
import { check, refuse } from '../../terraform/refuse';
import { report } from '../../terraform/report';

// An ECR address that may be a token, such as that of a repository which the same stack creates.

/** Terraform's `regex` fails the plan on an address that is not ECR's, so no token is sent anywhere else. */
const partOf = (url: string, index: number) => expr`regex(${ECR_ADDRESS_PATTERN}, ${url})[${index}]`;

export const regionOf = (url: string) => (isToken(url) ? partOf(url, 1) : (parseEcrAddress(url)?.region ?? ''));

/** Like `ecrResources`. A token's path stands for one repository and those below it, even in a template. */
export function resourcesOf(source: EcrSource, partition: string): string[] {
  const { url } = source;
  if (!isToken(url)) return ecrResources(source);
  const path = expr`join("", compact([${partOf(url, 2)}]))`;
  const address = { partition, account: partOf(url, 0), region: partOf(url, 1), path };
  return [path, expr`trimprefix(${`${path}/*`}, "/")`].map((name) => ecrRepositoryArn(address, name));
}

const ROLE_BRAND = Symbol.for('cdktf-argocd-fleet/EcrPullRole');

/** What an `EcrLogin` needs to know of its role. Write it out for a role of another stack, or of your own. */
export interface IEcrPullRole {
  readonly roleArn: string;
  /** The service account that gets the role. The `EcrLogin` creates it. */
  readonly serviceAccount: string;
  /** Argo CD's namespace. */
  readonly namespace: string;
}

export interface EcrPullRoleProps extends PodRoleClusterOptions {
  /**
   * Argo CD's namespace.
   * @default "argocd"
   */
  readonly namespace?: string;
  /** @default PodRoleIdentity.POD_IDENTITY */
  readonly identity?: PodRoleIdentity;
}

export interface EcrPullOptions {
  /**
   * Allow every repository whose address starts with this one.
   * @default false
   */
  readonly credentialTemplate?: boolean;
}

/** The role on the hub under which an `EcrLogin` gets its tokens. It can only pull, and only what is allowed here. */
export class EcrPullRole extends Construct implements IEcrPullRole {
  static isEcrPullRole(value: unknown): value is EcrPullRole {
    return typeof value === 'object' && value !== null && ROLE_BRAND in value;
  }

  readonly role: IamRole;
  readonly roleArn: string;
  readonly serviceAccount: string;
  readonly namespace: string;
  private readonly partition: string;
  private readonly resources: string[] = [];

  constructor(scope: Construct, id: string, props: EcrPullRoleProps) {
    checkArguments('EcrPullRole', scope, id, props);
    super(scope, id);
    explain(this, "The pod that renews Argo CD's login to ECR gets a role that can only pull from its repositories.");
    Object.defineProperty(this, ROLE_BRAND, { value: true });
    const { fleetName, cluster, identity, namespace = DEFAULT_NAMESPACE, iam = {} } = props;
    this.namespace = namespace;
    this.serviceAccount = ecrLoginName(fleetName);
    this.partition = cluster.partition;

    // Repositories are allowed after this, so the policy is worked out at synth.
    const policy = expr`${later(() => this.policy())}` as unknown as Document;
    const { role, arn } = new PodRoleMaker(this, props).add(
      'Pull',
      {
        name: ecrRoleName(fleetName, iam),
        description: `Pulls from ECR for Argo CD of the fleet ${fleetName}`,
        purpose: 'renews the ECR login',
      },
      { namespace, serviceAccount: this.serviceAccount, identity },
      () => ({ permissions: { own: policy } }),
    );
    this.role = role;
    this.roleArn = arn;
    report(this, (findings) => findings.error(['repositories'], ecrPolicySize(ecrPullPolicy(this.resources))));
  }

  /** Lets the role pull from an address, and from those below it. A `Repository` with this role's login calls it. */
  allowPull(url: string, options: EcrPullOptions = {}): void {
    checkArguments('EcrPullRole.allowPull', this, url, options);
    const { credentialTemplate } = options;
    check(this, 'url', url, ecrAddressProblem);
    if (!isToken(this.partition)) check(this, 'url', url, (value) => ecrPartitionProblem(value, this.partition));
    this.resources.push(...resourcesOf({ url, credentialTemplate }, this.partition));
    AppChecks.of(this).revision++;
  }

  /** Stops managing the role, and leaves it as it is. Apply, and then delete the code. */
  handBack(): void {
    forget([this]);
  }

  private policy() {
    if (this.resources.length === 0) refuse(this, 'url', 'this role may pull nothing; call allowPull(), or remove it');
    return ecrPullPolicy(this.resources);
  }
}
