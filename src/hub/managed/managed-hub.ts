import type { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { ecrLoginProblems } from '../../argocd/checks/ecr';
import { applicationNamespace } from '../../argocd/checks/managed';
import { type ArgoCdObject, workloadOf } from '../../argocd/objects';
import {
  capabilityName,
  CLUSTER_READ_WARNING,
  type IdentityCenterMember,
  NO_ENDPOINTS,
  trustCapability,
  vpcEndpointId,
} from '../../aws/capability';
import { type EcrSource, parseEcrAddress } from '../../aws/ecr';
import { policyOf, readPolicySize } from '../../aws/policies';
import { isAtAws, readStatements, roleRepositoryProblem } from '../../aws/role-repositories';
import { secretId } from '../../aws/secret-stores';
import { listAt, unique, valueAt } from '../../base/documents';
import { hubRoleName } from '../../base/names';
import { effectiveLogin } from '../../cluster/aws-login';
import { allowOnHub } from '../../cluster/capability-rights';
import {
  addInlinePolicy,
  createRole,
  forgetRoleIfGiven,
  identityOf,
  propagationPause,
  type RoleIdentity,
  type RoleRef,
} from '../../cluster/roles';
import type { GitOps } from '../../gitops/git-ops';
import { Repository, type RepositoryProps } from '../../gitops/repository';
import type { IHub } from '../../inventory/hub';
import type { ICapabilityHub } from '../../registry/cluster-secret';
import { checkSecretRegion, SecretSource } from '../../secrets/secret-source';
import { checkArguments } from '../../terraform/arguments';
import { providerFor } from '../../terraform/aws-provider';
import { ConfigMapV1, DataAwsSecretsmanagerSecret, EksCapability, type IamRole } from '../../terraform/bindings';
import { precondition, replaceOnChange } from '../../terraform/blocks';
import { encode, expr, isToken, later, text } from '../../terraform/encode';
import { explain } from '../../terraform/explain';
import { idFor } from '../../terraform/ids';
import { adviseOnError } from '../../terraform/notes';
import { check, checkEach, checkFlags, checkKnown, checkNamespaces, refuse } from '../../terraform/refuse';
import { objectTo, report, warn } from '../../terraform/report';
import type { IRepository } from '../hub-base';
import type { HubOptions } from '../hub-options';
import { OwnHub } from '../own-hub';
import { pinHub } from '../pins';
import { groupIdsFor, type IdentityCenterOptions, roleMappings } from './identity-center';
import {
  clearFailedCreation,
  deleteEntryOnDestroy,
  forgetPredecessor,
  refuseSecondArgoCd,
  revokeAfterChanges,
} from './upkeep';

export interface ManagedArgoCdHubProps extends HubOptions {
  readonly identityCenter: IdentityCenterOptions;
  /** @default - none */
  readonly admins?: IdentityCenterMember[];
  /** @default - none */
  readonly editors?: IdentityCenterMember[];
  /** @default - none */
  readonly viewers?: IdentityCenterMember[];
  /**
   * The ids of the VPC endpoints through which alone the UI and the API can be reached.
   * @default - they are public
   */
  readonly vpcEndpoints?: string[];
  /**
   * Let Argo CD write only in these namespaces of the hub's own cluster. It can still read the whole cluster. With
   * `inCluster: false` it deploys nothing there.
   * @default - the whole cluster
   */
  readonly inClusterNamespaces?: string[];
  /**
   * More namespaces whose Applications and sets Argo CD serves. `*` stands for any text.
   * @default - those that the hub's projects list as `sourceNamespaces`
   */
  readonly applicationNamespaces?: string[];
  /**
   * Switch the source hydrator on.
   * @default - once an Application or a set of the hub uses it
   */
  readonly sourceHydrator?: boolean;
  /**
   * A role in the cluster's account that trusts `capabilities.eks.amazonaws.com`. Another role replaces the capability.
   * @default - a role is created
   */
  readonly role?: RoleRef;
  /**
   * Go on managing the Pod Identity agent that an `ArgoCdHub` of this id installed, for the cluster's `PodRoles`.
   * @default - Terraform forgets that add-on, and leaves it in place
   */
  readonly keepAgent?: boolean;
}

/** When the provider stops waiting it forgets the capability, which EKS goes on making. Its own limit is 20 minutes. */
const CREATION_LIMIT = '50m';

function checkProps(scope: Construct, props: ManagedArgoCdHubProps): void {
  const { cluster, vpcEndpoints, inClusterNamespaces, applicationNamespaces } = props;
  checkFlags(scope, props, 'sourceHydrator', 'keepAgent');
  if (vpcEndpoints?.length === 0) refuse(scope, 'vpcEndpoints', NO_ENDPOINTS);
  checkEach(scope, 'vpcEndpoints', vpcEndpoints, vpcEndpointId);
  checkKnown(scope, 'applicationNamespaces', applicationNamespaces);
  checkEach(scope, 'applicationNamespaces', applicationNamespaces, applicationNamespace);
  checkNamespaces(scope, inClusterNamespaces);
  if (inClusterNamespaces && props.inCluster === false)
    objectTo(scope, 'inClusterNamespaces', 'hub.inCluster is false, so Argo CD deploys nothing to the hub; remove one');
  else if (inClusterNamespaces) warn(scope, 'inClusterNamespaces', CLUSTER_READ_WARNING);
  const instance = props.identityCenter.instanceArn;
  if (![instance, cluster.partition].some(isToken) && !instance.startsWith(`arn:${cluster.partition}:`))
    objectTo(scope, 'identityCenter', `the hub is in another partition; give an instance of ${cluster.partition}`);
}

/** The Argo CD that EKS runs for a cluster. It reaches each spoke as one role, which assumes no other. */
export class ManagedArgoCdHub extends OwnHub implements IHub, ICapabilityHub {
  /**
   * Call this in place of the constructor, with the same arguments, and apply. Terraform forgets the capability and its
   * role, and leaves them running. Spokes and the hub's record can go on using what this returns.
   */
  static handBack(scope: Construct, id: string, props: ManagedArgoCdHubProps): ManagedArgoCdHub {
    checkArguments('ManagedArgoCdHub.handBack', scope, id, props);
    return new ManagedArgoCdHub(scope, id, { ...props, _isHandedBack: true });
  }

  readonly managed?: boolean = true;
  /** Absent when you brought your own. */
  readonly role?: IamRole;
  readonly capability: EksCapability;
  /** The address of Argo CD's UI and API. */
  readonly url: string;
  /** @internal How far Argo CD may deploy to the hub's own cluster. Absent if it may not. */
  readonly _inCluster?: { readonly namespaces?: string[] };
  private readonly identity: RoleIdentity;
  private readonly repositories: EcrSource[] = [];
  private readonly secretIds: string[] = [];
  private readonly switches: { applicationNamespaces: string[]; sourceHydrator: boolean };
  private readonly admit: (group: string) => void;
  private parameters?: ConfigMapV1;

  constructor(scope: Construct, id: string, props: ManagedArgoCdHubProps) {
    checkArguments('ManagedArgoCdHub', scope, id, props);
    super(scope, id, props);
    explain(this, 'EKS runs Argo CD outside the cluster, as a role that only its capability service can assume.');
    checkProps(this, props);
    const { fleetName, cluster, login, namespace } = this;
    const { iam = {} } = props;
    // Terraform needs the provider to forget the release of an `ArgoCdHub` that stood here before.
    void login.helm;
    pinHub(this, props, this);
    forgetPredecessor(this, cluster, props.keepAgent);

    const name = hubRoleName(fleetName, iam);
    let role: RoleIdentity;
    if (props.role) {
      role = props.role._resolve(this, cluster);
      forgetRoleIfGiven(this, name, props.role);
    } else {
      const description = `Argo CD of the fleet ${fleetName}`;
      this.role = createRole(this, { cluster, iam, name, description, trust: policyOf(trustCapability()) });
      role = identityOf(this.role);
    }
    this.identity = role;

    const { capability, revocation, entryRemoval, admit } = this.createCapability(role, props);
    this.admit = admit;
    this.capability = capability;
    this.url = expr`${capability.fqn}.configuration[0].argo_cd[0].server_url`;
    this._inCluster = props.inCluster === false ? undefined : { namespaces: props.inClusterNamespaces };
    const rights = this._inCluster ? allowOnHub(this, cluster, capability.roleArn, props.inClusterNamespaces) : [];
    explain(
      replaceOnChange(this, 'CapabilityRole', role.id ?? role.arn, [capability, ...entryRemoval, ...rights]),
      "EKS makes the hub's access entry only with the capability, so another role replaces it. Argo CD's objects stay.",
    );

    const { applicationNamespaces = [], sourceHydrator = false } = props;
    this.switches = { applicationNamespaces: [...applicationNamespaces], sourceHydrator };
    const ready = [capability, revocation, ...rights, ...this.switchOn()];
    // The role has a policy if an earlier apply gave it something to read.
    if (props._isHandedBack) this.addPolicy();
    const { admins, editors, viewers, vpcEndpoints } = props;
    const facts = { admins, editors, viewers, isPrivate: vpcEndpoints !== undefined, inCluster: this._inCluster };
    this._open(
      {
        ...{ roleArn: role.arn, roleId: role.id, ready, instance: { values: {}, namespace } },
        ...{ identity: 'EKS capability', getsRoleFromStack: true },
        capability: Object.assign(this.switches, facts, { readableRepositories: this.repositories }),
      },
      props.role,
    );
  }

  /**
   * Lets the role read a repository of CodeCommit, CodeConnections or ECR, so that it needs no credentials. In ECR that
   * includes the charts below the address, and with `isPrefix` every repository that starts like it.
   */
  allowRepository(url: string, isPrefix = false): void {
    checkArguments('ManagedArgoCdHub.allowRepository', this, url, isPrefix);
    if (isToken(url)) refuse(this, 'url', 'the policy is worked out from the address at synth; give it as plain text');
    refuse(this, 'url', roleRepositoryProblem(url));
    this.repositories.push({ url, credentialTemplate: isPrefix });
    this.addPolicy();
  }

  /** Lets the role read a secret of Secrets Manager that holds a repository's credentials. A token must be an ARN. */
  allowSecret(nameOrArn: string): void {
    checkArguments('ManagedArgoCdHub.allowSecret', this, nameOrArn);
    check(this, 'secretId', nameOrArn, secretId);
    if (!this.secretIds.includes(nameOrArn)) this.secretIds.push(nameOrArn);
    this.addPolicy();
  }

  /** @internal The groups are looked up in the stack that holds the projects. */
  protected override _createGitOps(): GitOps {
    const gitOps = super._createGitOps();
    const { instanceArn, region = this.cluster.region } = (this._options as ManagedArgoCdHubProps).identityCenter;
    gitOps._withKnownGroups = groupIdsFor(gitOps, { instanceArn, region }, gitOps.login.cluster?.provider);
    return gitOps;
  }

  /** @internal Only those with one of the service's roles can sign in. A viewer sees no Application by that alone. */
  override _letSignIn(group: string): void {
    if (!this._options._isHandedBack) this.admit(group);
  }

  /** @internal EKS's Argo CD assumes no role. */
  protected _admitAccount(): void {}

  /** @internal The role reads what is in AWS by itself, so only a parameter's or a variable's value is stored. */
  protected override _addRepository(scope: Construct, props: RepositoryProps & { readonly name: string }): IRepository {
    const { name, url, credentials, credentialTemplate, project } = props;
    const source = credentials?._source;
    const stored = source instanceof SecretSource ? source._inSecretsManager : undefined;
    if (source && !stored) return super._addRepository(scope, props);
    if (credentials && !source) for (const [key, problem] of ecrLoginProblems(props)) refuse(scope, key, problem);
    if (!stored) {
      // A repository at one of these services is never public.
      if (isAtAws(url)) this.allowRepository(url, credentialTemplate);
      // Only a project's claim on a repository in ECR needs a secret.
      const needsSecret = !parseEcrAddress(url) || project !== undefined;
      return needsSecret ? super._addRepository(scope, { ...props, credentials: undefined }) : { url };
    }
    const { secretId } = stored;
    const provider = providerFor(scope, stored.provider);
    this.allowSecret(secretId);
    const by = secretId.startsWith('arn:') || isToken(secretId) ? { arn: text(secretId) } : { name: text(secretId) };
    const found = new DataAwsSecretsmanagerSecret(scope, `${name}_SecretArn`, { ...by, provider });
    explain(found, "Argo CD needs the secret's whole ARN, and reads the value itself.");
    const repository = new Repository(scope, idFor(name), { ...props, credentials: undefined, secretArn: found.arn });
    checkSecretRegion(repository, secretId, provider);
    return repository;
  }

  /** @internal */
  protected _serve(object: ArgoCdObject): void {
    const { switches, namespace } = this;
    const listed = object.kind === 'AppProject' ? listAt(object.spec, 'sourceNamespaces').map(String) : [];
    const added = listed.filter((name) => name !== namespace && !switches.applicationNamespaces.includes(name));
    if (added.length > 0) switches.applicationNamespaces = unique([...switches.applicationNamespaces, ...added]).sort();
    switches.sourceHydrator ||= Boolean(valueAt(workloadOf(object), 'sourceHydrator'));
    if (this._options._isHandedBack) return;
    const created = this.switchOn();
    this.ready.push(...created);
    this.record?._waitFor(created);
  }

  /** IAM takes no policy without a statement, so the role gets one only when it has something to read. */
  private addPolicy(): void {
    if (this.node.tryFindChild('Policy')) return;
    const { cluster, repositories, secretIds } = this;
    const document = () => policyOf(...readStatements(repositories, secretIds, cluster));
    report(this, (findings) => findings.error(['repositories'], readPolicySize(document())));
    const config = {
      provider: cluster.provider,
      name: `argocd-fleet-${this.fleetName}`,
      policy: encode(later(document)),
    };
    explain(
      addInlinePolicy(this, this.identity, config),
      'The role can read these repositories and secrets, and no others.',
    );
  }

  private createCapability(role: RoleIdentity, props: ManagedArgoCdHubProps) {
    const { fleetName, cluster, namespace, login } = this;
    const { identityCenter, vpcEndpoints, dependsOn = [] } = props;
    const { mappings, addViewer } = roleMappings(this, cluster, props);
    const request = {
      clusterName: cluster.name,
      region: cluster.region,
      account: cluster.account,
      login: effectiveLogin({}, cluster.provider),
      capabilityName: capabilityName(fleetName),
    };
    const pause = propagationPause(this, props.propagationSeconds, { role: role.id ?? role.arn }, []);
    // A role of the user's own may have had its entry before the capability.
    const entryRemoval = this.role ? [deleteEntryOnDestroy(this, { ...request, roleArn: role.arn })] : [];
    const argoCd = () => ({
      namespace,
      awsIdc: [{ idcInstanceArn: identityCenter.instanceArn, idcRegion: identityCenter.region ?? cluster.region }],
      rbacRoleMapping: mappings.map(({ role: name, identity }) => ({ role: name, identity: [...identity] })),
      networkAccess: vpcEndpoints && [{ vpceIds: vpcEndpoints }],
    });
    const capability = new EksCapability(this, 'Capability', {
      ...cluster.placement,
      clusterName: cluster.name,
      capabilityName: request.capabilityName,
      type: 'ARGOCD',
      roleArn: role.arn,
      deletePropagationPolicy: 'RETAIN',
      configuration: [{ argoCd: [argoCd()] }],
      timeouts: { create: CREATION_LIMIT },
      dependsOn: [pause, clearFailedCreation(this, cluster, request), ...entryRemoval, ...dependsOn],
    });
    adviseOnError(
      capability,
      'If its creation failed, put the cause right and apply again. If it exists already, run argocd-fleet recover.',
    );
    precondition(
      capability,
      expr`${cluster.authenticationMode} != "CONFIG_MAP"`,
      `The cluster ${cluster.name} is in CONFIG_MAP mode, and EKS's Argo CD gets in by an access entry. Run: ` +
        `aws eks update-cluster-config --region ${cluster.region} --name ${cluster.name} --access-config authenticationMode=API_AND_CONFIG_MAP`,
    );
    refuseSecondArgoCd(capability, { login, namespace, readsAfter: [...cluster._creationIn(this), ...dependsOn] });
    const wanted = { ...request, mappings, isPrivate: vpcEndpoints !== undefined };
    const admit = (group: string) => {
      addViewer(group);
      capability.putConfiguration([{ argoCd: [argoCd()] }]);
    };
    return { capability, entryRemoval, admit, revocation: revokeAfterChanges(this, capability, wanted) };
  }

  /** Gives the ConfigMap if this call has made it. */
  private switchOn(): TerraformResource[] {
    const { applicationNamespaces, sourceHydrator } = this.switches;
    const namespaces = applicationNamespaces.join(',');
    if (!namespaces && !sourceHydrator) return [];
    const data = {
      ...(namespaces && { 'application.namespaces': namespaces, 'applicationsetcontroller.namespaces': namespaces }),
      ...(sourceHydrator && { 'hydrator.enabled': 'true' }),
    };
    if (this.parameters) {
      this.parameters.data = data;
      return [];
    }
    const labels = { 'app.kubernetes.io/part-of': 'argocd' };
    this.parameters = new ConfigMapV1(this, 'Parameters', {
      provider: this.login.kubernetes,
      metadata: { name: 'argocd-cmd-params-cm', namespace: this.namespace, labels },
      data,
      dependsOn: [this.capability],
    });
    return [
      explain(this.parameters, "EKS reads from here what to switch on for the fleet's projects and Applications."),
    ];
  }
}
