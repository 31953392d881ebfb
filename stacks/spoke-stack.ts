import type { Construct } from 'constructs';
import { RemoteHub } from '../src/handoff/hub-record';
import { Registrar } from '../src/handoff/registrar';
import { SpokeRecord } from '../src/handoff/spoke-record';
import { ClusterLogin } from '../src/kubernetes/cluster-login';
import type { EksClusterRef } from '../src/kubernetes/eks-cluster-ref';
import { stackNames } from '../src/model/names';
import { FleetError, show } from '../src/model/problems';
import type { HubFleet, ResolvedSpoke } from '../src/model/resolved';
import type { FleetProps } from '../src/model/schema/fleet';
import { suggestion } from '../src/model/suggest';
import { registrarArn } from '../src/model/trust';
import { AwsAuth } from '../src/spoke/aws-auth';
import type { EksSpoke } from '../src/spoke/eks-spoke';
import type { TokenSpoke } from '../src/spoke/token-spoke';
import type { AwsProvider } from '../src/terraform/bindings';
import { AwsStack } from './aws-stack';
import { checkWithHub } from './resolved';
import { createParts, keepsObjectsInCluster, rowOwner, type SpokeContext, type SpokeParts } from './spoke-parts';
import { handBack, retire } from './spoke-retirement';
import { warnIfRowsAreLeft, warnIfUnreachable } from './spoke-warnings';

const MOVE_FIX = 'To move a spoke, set its state to retired, and add a spoke of another id that takes over its name.';

// A search for each of thousands of stacks would be quadratic.
const spokeIndexes = new WeakMap<HubFleet, Map<string, ResolvedSpoke>>();

function findSpoke(fleet: HubFleet, id: string): ResolvedSpoke {
  const byId = spokeIndexes.get(fleet) ?? new Map(fleet.spokes.map((spoke) => [spoke.id, spoke]));
  spokeIndexes.set(fleet, byId);
  const spoke = byId.get(id);
  if (spoke && spoke.access !== 'exec') return spoke;
  const message = spoke
    ? 'an exec spoke is only a secret in the registry, and has no stack; leave this one out'
    : `there is no spoke ${show(id)}; ${suggestion(id, [...byId.keys()])}`;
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

  constructor(scope: Construct, props: FleetProps, id: string) {
    const fleet = checkWithHub(props);
    const resolved = findSpoke(fleet, id);
    const { state, settings, eksName, target } = resolved;
    super(scope, stackNames.spoke(fleet.name, id), target);

    const cluster = eksName === undefined ? undefined : this.lookUpCluster(eksName);
    const login = cluster
      ? this.logInTo(cluster, props)
      : ClusterLogin.kubeconfig(this, 'Login', { path: '', ...settings.kubeconfig });
    // It stays in the stack in every mode: Terraform needs a provider to remove what an earlier mode made.
    void login.kubernetes;
    const hub = new RemoteHub(this, 'Hub', {
      fleetName: fleet.name,
      prefix: props.handoff?.prefix,
      provider: this.recordsProvider(fleet, resolved),
      region: fleet.hub.target.region,
    });
    const context = { resolved, hub, login, cluster };
    const parts = createParts(this, context);

    if (state === 'manual') handBack(this, context, [hub, ...parts.all]);
    else if (state === 'retired') retire(this, context, [hub, ...parts.all]);
    else {
      this.cluster = cluster;
      this.spoke = parts.spoke;
      this.record = this.publish(fleet, resolved, hub, parts);
      this.addGuards(context);
    }
    if (settings.removeAwsAuthRows && eksName) {
      const { account, region } = target;
      // The rows go only once their successors are there.
      const dependsOn = this.spoke && parts.grants;
      const rows = { clusterName: eksName, account, region, owner: rowOwner(context), login: target };
      AwsAuth._purge(this, 'AwsAuthPurge', { ...rows, dependsOn });
    }
  }

  private recordsProvider(fleet: HubFleet, { target }: ResolvedSpoke): AwsProvider {
    const { account, region } = fleet.hub.target;
    if (target.account === account) return this.provider;
    return Registrar.provider(this, 'registrar', { ...target, roleArn: registrarArn(fleet), region });
  }

  private publish({ props }: HubFleet, resolved: ResolvedSpoke, hub: RemoteHub, parts: SpokeParts): SpokeRecord {
    const { publisher, handoff } = props;
    const { name, state, settings, target } = resolved;
    const { project, labels, annotations } = settings;
    const request = { name, project, labels, annotations, unregistered: state === 'unregistered' };
    return new SpokeRecord(this, 'Record', {
      hub,
      spoke: parts.spoke,
      account: target.account,
      kmsKey: handoff?.kmsKey,
      publication: publisher === undefined ? undefined : { publisher, ...request },
      dependsOn: parts.path?.ready,
    });
  }

  private addGuards({ resolved, cluster }: SpokeContext): void {
    const { account, region } = resolved.target;
    this.pin('Account', `account ${account}`, MOVE_FIX);
    if (!cluster) return;
    if (keepsObjectsInCluster(resolved)) this.pin('Home', `${cluster.name} in ${region}`, MOVE_FIX);
    warnIfUnreachable(this, resolved, cluster);
    warnIfRowsAreLeft(this, resolved, cluster);
  }
}
