import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import { keyWithNodeRole, podRoleKey, sharedServiceAccounts } from '../aws/pod-roles';
import { sortedEntries } from '../base/documents';
import { IN_CLUSTER_NAME } from '../base/names';
import { FleetError } from '../base/problems';
import type { SpokeAccess } from '../spoke/access';
import { follow } from '../spoke/followers';
import type { ISpoke } from '../spoke/spoke';
import { checkArguments } from '../terraform/arguments';
import type { IamRole, SqsQueue } from '../terraform/bindings';
import { explain } from '../terraform/explain';
import { forget } from '../terraform/forget';
import { checkKnown, refuse } from '../terraform/refuse';
import { planAddOn } from './add-on';
import { addEventQueue } from './event-queue';
import { addNodeRole } from './node-role';
import { permissionsOf } from './permissions';
import { type PodRoleClusterOptions, PodRoleMaker, type PodRoleOptions } from './pod-role';

export interface PodRolesProps extends PodRoleClusterOptions {
  /** By the prefix of each role's annotations, such as `external_dns`. */
  readonly roles: Record<string, PodRoleOptions>;
  /**
   * The cluster's spoke. The roles are named after it, and are retired or handed back with it.
   * @default - the cluster is the hub
   */
  readonly spoke?: ISpoke;
  /**
   * How the cluster lets node roles in.
   * @default SpokeAccess.accessEntry()
   */
  readonly access?: SpokeAccess;
  /**
   * The cluster's name in Argo CD, for `{name}` in a policy's template.
   * @default - the spoke's id
   */
  readonly name?: string;
}

/** IAM roles for the add-ons of one EKS cluster. Each trusts one service account of that cluster, and nothing else. */
export class PodRoles extends Construct {
  /** By the keys of `props.roles`. */
  readonly roles: Record<string, IamRole> = {};
  /** By the keys of the roles that have an active `nodeRole`. */
  readonly nodeRoles: Record<string, IamRole> = {};
  /** By the keys of the roles that have a `queue`. */
  readonly queues: Record<string, SqsQueue> = {};
  /**
   * For the cluster's secret: `<key>_iam_role_arn`, `<key>_namespace` and `<key>_service_account` of each role. A node
   * role adds `<key>_node_iam_role_name`, and a queue `<key>_sqs_queue_name` and `<key>_sqs_queue_url`.
   */
  readonly annotations: Record<string, string> = {};
  /** @internal The same, with each ARN as plain text, for a secret in another stack. */
  readonly _plannedAnnotations: Record<string, string> = {};
  /** @internal Each role's options, with its policy as IAM gets it, wherever that was kept. */
  readonly _resolved: Record<string, PodRoleOptions> = {};
  /** What to depend on to come after the roles. */
  readonly ready: ITerraformDependable[] = [];

  constructor(scope: Construct, id: string, props: PodRolesProps) {
    checkArguments('PodRoles', scope, id, props);
    super(scope, id);
    explain(this, 'Each add-on gets a role that only its own service account, in this cluster, can assume.');
    const { spoke, roles } = props;
    checkKnown(this, 'roles', roles);
    for (const [key, { nodeRole }] of Object.entries(roles))
      refuse(this, 'roles', podRoleKey(key) ?? (nodeRole && keyWithNodeRole(key)));
    // Each association is named after its service account, so a second one could not even be built.
    for (const [key, message] of sharedServiceAccounts(roles))
      throw new FleetError([{ location: this.node.path, path: ['roles', key], message }]);
    if (spoke) follow(spoke, 'needed', this);

    const maker = new PodRoleMaker(this, props);
    for (const [key, options] of sortedEntries(roles)) this.addRole(maker, props, key, options);
  }

  /**
   * Stops managing the roles, and leaves them as they are. Apply, and then delete the code. The roles of a spoke need
   * no such call: they leave with it.
   */
  handBack(): void {
    forget([this]);
  }

  private addRole(maker: PodRoleMaker, props: PodRolesProps, key: string, options: PodRoleOptions): void {
    const { fleetName, cluster, access, iam = {} } = props;
    const clusterId = props.spoke?.spokeId ?? IN_CLUSTER_NAME;
    const { home, ...plan } = planAddOn({ fleetName, clusterId, cluster, iam }, key, options);
    const addOn = `add-on ${key} of the fleet ${fleetName}, in the cluster ${clusterId}`;
    const values = {
      ...{ ...home, id: clusterId, name: props.name ?? clusterId, cluster: cluster._givenName ?? cluster.name },
      ...{ nodeRoleArn: options.nodeRole && plan.nodeRole.arn, queueArn: options.queue && plan.queue.arn },
    };
    const nodeSite = {
      ...{ cluster, iam, access, urlSuffix: home.urlSuffix, key: `${fleetName}.${clusterId}.${key}` },
      ...{ name: plan.nodeRole.name, description: `The nodes of the ${addOn}` },
    };
    const { role, arn, ready } = maker.add(key, { ...plan.role, description: `The ${addOn}` }, options, (scope) => {
      const permissions = permissionsOf(scope, options, values);
      this._resolved[key] = { ...options, policy: permissions.own, policyFile: undefined };
      const nodes = options.nodeRole && addNodeRole(scope, nodeSite, options.nodeRole);
      const events = options.queue && addEventQueue(scope, { cluster, ...plan.queue }, options.queue);
      if (nodes?.role) this.nodeRoles[key] = nodes.role;
      if (events) this.queues[key] = events.queue;
      return { permissions, needs: [nodes, events].flatMap((part) => part?.ready ?? []) };
    });
    this.roles[key] = role;
    Object.assign(this.annotations, plan.annotations(arn));
    Object.assign(this._plannedAnnotations, plan.annotations());
    this.ready.push(...ready);
  }
}
