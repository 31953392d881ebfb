import { Token } from 'cdktf';
import { Construct } from 'constructs';
import { ecrLoginProblems } from '../../argocd/checks/ecr';
import type { EcrSource } from '../../aws/ecr';
import { ROLE_ANNOTATION, shorten } from '../../base/names';
import * as rules from '../../base/rules';
import { type SecretMetadata, writeSecret } from '../../secrets/write-secret';
import { checkArguments } from '../../terraform/arguments';
import { CronJobV1, JobV1, RoleBindingV1, RoleV1, type SecretV1, ServiceAccountV1 } from '../../terraform/bindings';
import { replaceOnChange } from '../../terraform/blocks';
import { expr, isToken, later } from '../../terraform/encode';
import { explain } from '../../terraform/explain';
import { check, checkKnown, refuse } from '../../terraform/refuse';
import type { GitOps } from '../git-ops';
import { EcrPullRole, type IEcrPullRole, regionOf } from './pull-role';
import { type EcrLoginPodOptions, renewalJob } from './renewal-job';

/** A token lasts 12 hours. Renewing it this often rides out a long failure, and soon repairs an emptied secret. */
const SCHEDULE = '*/30 * * * *';
const CRON_JOB_NAME_LIMIT = 52;

export interface EcrLoginProps extends EcrLoginPodOptions {
  /** The hub whose repositories use the login. */
  readonly gitOps: GitOps;
  /** An `EcrPullRole` is allowed each repository that uses the login. Any other role must be allowed them by you. */
  readonly role: IEcrPullRole;
}

/** @internal A repository that needs its secret. */
export interface EcrRepository extends EcrSource {
  readonly gitOps: GitOps;
  readonly type?: string;
  readonly metadata: SecretMetadata;
  readonly settings: Record<string, string>;
}

interface Target {
  readonly region: string;
  readonly name: string;
  /** These change whenever Terraform writes the secret, which can drop its password. */
  readonly writes: unknown[];
}

/** Keeps Argo CD logged in to private ECR. Give it to each `Repository` by `RepositoryCredentials.fromEcr`. */
export class EcrLogin extends Construct {
  readonly cronJob: CronJobV1;
  private readonly gitOps: GitOps;
  private readonly role: IEcrPullRole;
  private readonly added: Target[] = [];

  constructor(scope: Construct, id: string, props: EcrLoginProps) {
    checkArguments('EcrLogin', scope, id, props);
    super(scope, id);
    explain(
      this,
      "ECR's tokens expire, so a job writes new ones into the repositories' secrets, and may change no other.",
    );
    const { gitOps, role } = props;
    const { namespace } = gitOps;
    check(this, 'role', role.roleArn, rules.roleArn);
    refuse(this, 'role', rules.objectName(role.serviceAccount));
    if (!isToken(namespace) && !isToken(role.namespace) && role.namespace !== namespace)
      refuse(this, 'role', `the role is for the namespace ${role.namespace}; give it Argo CD's, ${namespace}`);
    for (const prop of ['nodeSelector', 'tolerations', 'env'] as const) checkKnown(this, prop, props[prop]);
    this.gitOps = gitOps;
    this.role = role;

    const provider = gitOps.login.kubernetes;
    const binding = this.allowPatching();
    const targets = expr`${later(() => this.targets.map(({ region, name }) => `${region}:${name}`))}`;
    const spec = renewalJob(this, role.serviceAccount, targets, props);
    const metadata = { name: shorten(role.serviceAccount, CRON_JOB_NAME_LIMIT), namespace };
    this.cronJob = new CronJobV1(this, 'Schedule', {
      provider,
      metadata,
      spec: {
        schedule: SCHEDULE,
        concurrencyPolicy: 'Replace',
        successfulJobsHistoryLimit: 1,
        jobTemplate: { metadata: {}, spec },
      },
      dependsOn: [binding],
    });

    const firstRun = new Construct(this, 'FirstRun');
    explain(firstRun, 'The job also runs at once whenever Terraform has written one of those secrets.');
    // The apply does not wait, so that a hub without a free node can still register its clusters.
    const job = new JobV1(firstRun, 'Resource', {
      provider,
      metadata,
      spec,
      waitForCompletion: false,
      dependsOn: [binding],
    });
    const inputs = [role.roleArn, later(() => this.targets.map(({ writes }) => writes))];
    replaceOnChange(firstRun, 'Inputs', expr`sha256(jsonencode(${inputs}))`, [job]);
  }

  /** @internal */
  _serve(owner: Construct, repository: EcrRepository): SecretV1 {
    const { gitOps, url, metadata, settings } = repository;
    if (gitOps !== this.gitOps) refuse(owner, 'credentials', 'this login has another gitOps; make one for each');
    if (!isToken(url)) for (const [key, problem] of ecrLoginProblems(repository)) refuse(owner, key, problem);
    const region = regionOf(url);
    if (EcrPullRole.isEcrPullRole(this.role)) this.role.allowPull(url, repository);
    const data = { ...settings, username: 'AWS' };
    const content = { data, keySets: [Object.keys(data)], renewedKey: 'password' };
    const { secret, stamp } = writeSecret(owner, gitOps, metadata, content);
    this.added.push({ region, name: metadata.name, writes: [expr`${secret.fqn}.metadata[0].uid`, stamp] });
    return secret;
  }

  /** In order of region, because the script asks for a new token whenever the region changes. */
  private get targets(): Target[] {
    // To Kubernetes, an empty list of names means every secret.
    if (this.added.length === 0)
      refuse(this, 'gitOps', 'no repository uses this login; pass it to RepositoryCredentials.fromEcr, or remove it');
    return this.added.toSorted((a, b) => (`${a.region}:${a.name}` < `${b.region}:${b.name}` ? -1 : 1));
  }

  private allowPatching(): RoleBindingV1 {
    const { gitOps, role } = this;
    const shared = { provider: gitOps.login.kubernetes, dependsOn: gitOps._dependsOn };
    const metadata = { name: role.serviceAccount, namespace: gitOps.namespace };
    // IRSA works through this annotation. With Pod Identity it only shows the role.
    const annotations = { [ROLE_ANNOTATION]: role.roleArn };
    const account = new ServiceAccountV1(this, 'ServiceAccount', { ...shared, metadata: { ...metadata, annotations } });
    const resourceNames = Token.asList(expr`${later(() => this.targets.map(({ name }) => name))}`);
    const rule = [{ apiGroups: [''], resources: ['secrets'], verbs: ['patch'], resourceNames }];
    const rights = new RoleV1(this, 'Rights', { ...shared, metadata, rule });
    return new RoleBindingV1(this, 'Binding', {
      provider: shared.provider,
      metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: metadata.name },
      subject: [{ kind: 'ServiceAccount', ...metadata }],
      dependsOn: [account, rights],
    });
  }
}
