import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { RemoteHub } from '../src/handoff/hub-record';
import { Registrar } from '../src/handoff/registrar';
import { SpokeRecord } from '../src/handoff/spoke-record';
import { RoleRef } from '../src/hub/roles';
import { ClusterLogin } from '../src/kubernetes/cluster-login';
import type { EksClusterRef } from '../src/kubernetes/eks-cluster-ref';
import { sortedEntries } from '../src/model/documents';
import { stackNames } from '../src/model/names';
import { FleetError, show } from '../src/model/problems';
import type { HubFleet, ResolvedSpoke, SpokeRole as ResolvedRole } from '../src/model/resolved';
import type { FleetProps } from '../src/model/schema/fleet';
import { suggestion } from '../src/model/suggest';
import { registrarArn } from '../src/model/trust';
import { type AccessPolicy, SpokeAccess } from '../src/spoke/access';
import { AwsAuth } from '../src/spoke/aws-auth';
import { ClusterPrincipal } from '../src/spoke/cluster-principal';
import { EksSpoke, SpokeRole } from '../src/spoke/eks-spoke';
import { NetworkPath } from '../src/spoke/network-path';
import { TokenSpoke } from '../src/spoke/token-spoke';
import {
  type AwsProvider,
  type DataAwsEksCluster,
  DataAwsEksClusters,
  KubernetesProvider,
} from '../src/terraform/bindings';
import { PlainResource, postcondition, warnUnless } from '../src/terraform/blocks';
import { expr } from '../src/terraform/encode';
import { dismantle } from '../src/terraform/forget';
import { AwsStack } from './aws-stack';
import { checkWithHub } from './resolved';

const MOVE_FIX = 'To move a spoke, set its state to retired, and add a spoke of another id that takes over its name.';

function findSpoke(fleet: HubFleet, id: string): ResolvedSpoke {
  const spoke = fleet.spokes.find((candidate) => candidate.id === id);
  if (spoke && spoke.access !== 'exec') return spoke;
  const message = spoke
    ? 'an exec spoke is only a secret in the registry, and has no stack; leave this one out'
    : `there is no spoke ${show(id)}; ${suggestion(
        id,
        fleet.spokes.map((candidate) => candidate.id),
      )}`;
  throw new FleetError([{ path: ['spokes', id], message }]);
}

/** `<fleet>-spoke-<id>`: one cluster's role, access, open port and record. Apply it after the hub. */
export class SpokeStack extends AwsStack {
  /** Absent for a cluster that is not EKS, and when the spoke is retired or handed back. */
  readonly cluster?: EksClusterRef;
  /** Absent when the spoke is retired or handed back. */
  readonly spoke?: EksSpoke | TokenSpoke;
  /** Absent when the spoke is retired or handed back. */
  readonly record?: SpokeRecord;
  private readonly fleet: HubFleet;
  private readonly resolved: ResolvedSpoke;

  constructor(scope: Construct, props: FleetProps, id: string) {
    const fleet = checkWithHub(props);
    const resolved = findSpoke(fleet, id);
    super(scope, stackNames.spoke(fleet.name, id), resolved.target);
    this.fleet = fleet;
    this.resolved = resolved;
    const { state, settings, eksName, target } = resolved;

    const recordsProvider = this.recordsProvider();
    const before = new Set(this.node.children);
    const cluster = eksName === undefined ? undefined : this.lookUpCluster(eksName);
    const login = cluster
      ? this.logInTo(cluster, props)
      : ClusterLogin.kubeconfig(this, 'Login', { path: '', ...settings.kubeconfig });
    // It stays in the stack in every mode: Terraform needs a provider to remove what an earlier mode made.
    void login.kubernetes;
    const connection = this.node.children.filter((child) => !before.has(child));

    const hub = new RemoteHub(this, 'Hub', {
      fleetName: fleet.name,
      prefix: props.handoff?.prefix,
      provider: recordsProvider,
      region: fleet.hub.target.region,
    });
    const parts = this.createParts(hub, login, cluster);
    if (settings.removeAwsAuthRows && eksName) {
      AwsAuth._purge(this, 'AwsAuthPurge', {
        clusterName: eksName,
        region: target.region,
        owner: this.rowOwner,
        login: this.awsLogin,
      });
    }
    if (state === 'manual')
      dismantle(this, [hub, ...parts.all, ...(this.keepsObjectsInCluster ? [] : connection)], () => true);
    else if (state === 'retired') this.retire([hub, ...parts.all], connection, cluster);
    else {
      this.cluster = cluster;
      this.spoke = parts.spoke;
      this.record = this.publish(hub, parts.spoke, parts.path);
      this.addGuards(cluster);
    }
  }

  private get keepsObjectsInCluster(): boolean {
    return this.resolved.access !== 'access-entry';
  }

  private get rowOwner(): string {
    return `${this.fleet.name}/${this.resolved.id}`;
  }

  private get awsLogin() {
    const { deployRole, externalId, profile } = this.resolved.target;
    return { deployRole, externalId, profile };
  }

  private recordsProvider(): AwsProvider {
    const { target } = this.resolved;
    const hub = this.fleet.hub.target;
    if (target.account === hub.account) return this.provider;
    const { account, tags } = target;
    return Registrar.provider(this, 'registrar', {
      ...this.awsLogin,
      roleArn: registrarArn(this.fleet),
      account,
      region: hub.region,
      tags,
    });
  }

  private createParts(hub: RemoteHub, login: ClusterLogin, cluster?: EksClusterRef) {
    const { id: spokeId, settings, access: mode, role, adoptedRole } = this.resolved;
    const { namespaces, clusterResources, network } = settings;
    const before = this.node.children.length;
    const access =
      cluster && mode === 'aws-auth'
        ? SpokeAccess.awsAuth(
            new AwsAuth(this, 'AwsAuth', { cluster, owner: this.rowOwner, login: this.awsLogin }),
            login,
          )
        : SpokeAccess.accessEntry();
    const spoke =
      cluster && role
        ? new EksSpoke(this, 'Spoke', {
            ...{ hub, cluster, spokeId, access, namespaces, clusterResources },
            role: this.roleOf(role),
            adopt: adoptedRole && { role: this.roleOf(adoptedRole), accessEntry: settings.adopt?.accessEntry },
          })
        : new TokenSpoke(this, 'TokenSpoke', { ...settings, fleetName: hub.fleetName, login, cluster, spokeId });

    const principals = sortedEntries(settings.principals);
    if (cluster && principals.length > 0) {
      const scope = new Construct(this, 'Principal');
      for (const [key, principal] of principals) {
        const policy = principal.policy as AccessPolicy | undefined;
        new ClusterPrincipal(scope, key, {
          ...principal,
          policy,
          cluster,
          access,
          name: `argocd-${hub.fleetName}.principal.${key}`,
        });
      }
    }
    // Routes are in the network stacks, where several spokes can share them.
    const allowFrom = network?.allowFrom ?? network?.transitGateway?.hub.cidrs;
    const path = cluster && allowFrom && new NetworkPath(this, 'Network', { cluster, allowFrom });
    return { spoke, path, all: this.node.children.slice(before) };
  }

  private roleOf({ kind, arn }: ResolvedRole): SpokeRole {
    if (kind === 'dedicated') return SpokeRole.dedicated(this.resolved.target.iam);
    return kind === 'hub' ? SpokeRole.hub() : SpokeRole.existing(RoleRef.fromArn(arn));
  }

  private publish(hub: RemoteHub, spoke: EksSpoke | TokenSpoke, path?: NetworkPath): SpokeRecord {
    const { publisher, handoff } = this.fleet.props;
    const { name, state, settings, target } = this.resolved;
    const { project, labels, annotations } = settings;
    return new SpokeRecord(this, 'Record', {
      hub,
      spoke,
      account: target.account,
      kmsKey: handoff?.kmsKey,
      publication:
        publisher === undefined
          ? undefined
          : { publisher, name, project, labels, annotations, unregistered: state === 'unregistered' },
      dependsOn: path?.ready,
    });
  }

  private addGuards(cluster?: EksClusterRef): void {
    const { id, target, access, settings } = this.resolved;
    this.pin('Account', `account ${target.account}`, MOVE_FIX);
    if (!cluster) return;
    if (this.keepsObjectsInCluster) this.pin('Home', `${cluster.name} in ${target.region}`, MOVE_FIX);
    if (!settings.network && !settings.proxyUrl) {
      warnUnless(
        this,
        'Reachable',
        expr`${cluster.dependable.fqn}.vpc_config[0].endpoint_public_access`,
        `The endpoint of ${cluster.name} is private, and no path from the hub is given. Add network.allowFrom to spokes.${id}, or network.existing: true if the path is managed elsewhere.`,
      );
    }
    // Only a block that is still in the code can remove its rows, so the state remembers that there are some.
    const rows = new PlainResource(this, 'HasAwsAuthRows', 'terraform_data', { input: access === 'aws-auth' });
    if (access === 'aws-auth' || settings.removeAwsAuthRows) return;
    rows.lifecycle = { ignoreChanges: ['input'] };
    warnUnless(
      this,
      'AwsAuthRowsLeft',
      expr`${rows.fqn}.input != true`,
      `The aws-auth map of ${cluster.name} still has this spoke's rows. Set removeAwsAuthRows: true on spokes.${id} for one deploy.`,
    );
  }

  /** Empties the stack, and keeps only what Terraform needs to remove the rest. */
  private retire(parts: Construct[], connection: Construct[], cluster?: EksClusterRef): void {
    const { id, access, settings } = this.resolved;
    const needsCluster = this.keepsObjectsInCluster && !settings.clusterGone;
    const wentWithCluster = (resource: TerraformResource) =>
      Boolean(settings.clusterGone) && resource.terraformResourceType.startsWith('kubernetes_');
    dismantle(this, needsCluster ? parts : [...parts, ...connection], wentWithCluster);
    if (access === 'aws-auth') AwsAuth._withoutRows(this, 'AwsAuth');
    if (settings.clusterGone)
      new KubernetesProvider(this, 'Gone', { alias: 'Login', host: 'https://cluster-gone.invalid' });
    if (!needsCluster || !cluster) return;
    const clusters = new DataAwsEksClusters(this, 'Clusters', { provider: this.provider });
    postcondition(
      clusters,
      expr`contains(self.names, ${cluster.name})`,
      `The cluster ${cluster.name} no longer exists, and what this spoke kept in it went with it. Add clusterGone: true to spokes.${id}.`,
    );
    (cluster.dependable as DataAwsEksCluster).dependsOn = [`data.aws_eks_clusters.${clusters.friendlyUniqueId}`];
  }
}
