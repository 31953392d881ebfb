import type { ITerraformDependable, TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import type { RowList } from '../aws/aws-auth-rows';
import { principalKey, withoutRolePath } from '../base/arn';
import { show } from '../base/problems';
import * as rules from '../base/rules';
import { type AwsLogin, effectiveLogin, loginAtPlan } from '../cluster/aws-login';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { AppInventory } from '../inventory/app-inventory';
import { type ClusterRequest, REQUEST_VARIABLE, type RowRequest } from '../stored/script-requests';
import { checkArguments } from '../terraform/arguments';
import { packagedScript } from '../terraform/assets';
import {
  addressOf,
  ExternalData,
  local,
  PlainResource,
  precondition,
  setForEach,
  warnUnless,
} from '../terraform/blocks';
import { code, encode, expr, isToken, later } from '../terraform/encode';
import { explain } from '../terraform/explain';
import { discard } from '../terraform/forget';
import { check, checkFlags, checkKnown, refuse } from '../terraform/refuse';
import {
  type AwsAuthMapping,
  type AwsAuthNodeRole,
  NODE_IDENTITIES,
  NodeRoleType,
  rowsProvider,
} from './aws-auth-rows';

const DEFAULT_TIMEOUT_SECONDS = 300;

export interface AwsAuthProps {
  readonly cluster: EksClusterRef;
  /** Marks these rows as yours, on the map. Use a name that no other stack uses on this cluster. */
  readonly owner: string;
  /**
   * Who edits the map. It needs `eks:DescribeCluster`, and the right to write the map.
   * @default - the profile and role of the cluster's AWS provider
   */
  readonly login?: AwsLogin;
  /**
   * IAM roles, by a stable name.
   * @default - none
   */
  readonly roles?: Record<string, AwsAuthMapping>;
  /**
   * IAM users, by a stable name.
   * @default - none
   */
  readonly users?: Record<string, AwsAuthMapping>;
  /**
   * The roles of nodes and Fargate pods, by a stable name.
   * @default - none
   */
  readonly nodeRoles?: Record<string, AwsAuthNodeRole>;
  /**
   * How long to wait for the API server to answer.
   * @default 300
   */
  readonly timeoutSeconds?: number;
}

export interface AwsAuthPurgeOptions {
  /** Only its name, account and region are used, so its look-up may have been taken out. */
  readonly cluster: EksClusterRef;
  /** The `owner` that the deleted `AwsAuth` had. */
  readonly owner: string;
  /** @default - the profile and role of the cluster's AWS provider */
  readonly login?: AwsLogin;
  /**
   * The access that takes over from the rows, which must be there before they go.
   * @default - nothing
   */
  readonly dependsOn?: ITerraformDependable[];
}

/**
 * Rows in a cluster's aws-auth ConfigMap. Each is edited at apply time, under the map's resourceVersion, so other
 * writers' rows stay as they are. The machine that runs Terraform needs `node`.
 *
 * Terraform removes a row only while this construct is in the code. So take the rows out and apply before you delete
 * it, or put `AwsAuth.purge` in its place. Otherwise the plan fails.
 */
export class AwsAuth extends Construct {
  /**
   * For a spoke that may have had rows under an earlier `access`. Its own guard then says how to remove them, where
   * Terraform would only miss their provider.
   */
  static mayHaveRows(stack: Construct, options: AwsAuthPurgeOptions): void {
    checkArguments('AwsAuth.mayHaveRows', stack, options);
    rowsProvider(stack, options.cluster, options.owner);
  }

  /** Takes the place of an `AwsAuth` that is deleted from the code, and removes its rows, once. */
  static purge(scope: Construct, id: string, options: AwsAuthPurgeOptions): Construct {
    checkArguments('AwsAuth.purge', scope, id, options);
    const { cluster, owner, dependsOn } = options;
    const { name, _givenName: clusterName = name, region, account } = cluster;
    const self = new Construct(scope, id);
    const login = checkedLogin(self, options);
    cluster._shared.hasAwsAuth.declare();
    rowsProvider(self, cluster, owner);
    const request = { clusterName, region, account, owner, login, timeoutSeconds: DEFAULT_TIMEOUT_SECONDS };
    const attributes = { triggers_replace: expr`${[clusterName, region, owner]}` };
    const purge = new PlainResource(self, 'Resource', 'terraform_data', attributes, dependsOn);
    explain(purge, 'A script removes, once, the rows of aws-auth that this stack wrote earlier.');
    runScript(purge, 'purge', request satisfies ClusterRequest);
    return self;
  }

  /** Complete once every row is in the map. Let node groups and Fargate profiles depend on it. */
  readonly resource: TerraformResource;
  private readonly cluster: EksClusterRef;
  private readonly provider: string;
  private readonly rows = new Map<string, RowRequest['row']>();
  /** The spoke or principal that asked for a row, by the row's key. Rows that were added directly have none. */
  private readonly requesters = new Map<string, Construct>();
  private isClosed = false;

  constructor(scope: Construct, id: string, props: AwsAuthProps) {
    checkArguments('AwsAuth', scope, id, props);
    super(scope, id);
    explain(this, 'A script adds and removes these rows of aws-auth, and leaves every other row as it is.');
    const { cluster, owner, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = props;
    this.cluster = cluster;
    const login = checkedLogin(this, props);
    this.provider = rowsProvider(this, cluster, owner);
    cluster._shared.hasAwsAuth.declare();
    if (!isToken(timeoutSeconds) && !(timeoutSeconds > 0)) {
      refuse(this, 'timeoutSeconds', `${timeoutSeconds} leaves no time to reach the cluster; use a number above 0`);
    }

    const rows = local(
      this,
      'Rows',
      later(() => Object.fromEntries(this.rows)),
    );
    const { name: clusterName, region, account, endpoint } = cluster;
    const target: ClusterRequest = { clusterName, region, account, endpoint, login, timeoutSeconds, owner };
    const request = { ...target, id: code('each.key'), row: code('each.value') };

    // Two resources, so that a changed row is rewritten in place, never removed first, and so that a failed write,
    // which taints its resource, does not make Terraform skip the removal.
    const removal = removals(this, this.provider, {
      input: expr`${request}`,
      triggers_replace: expr`[${endpoint}, ${owner}, each.value.arn]`,
    });
    setForEach(removal, rows);
    addPreconditions(removal, cluster, rows);
    const missing = this.inspectRows(rows, { ...target, login: loginAtPlan(login, cluster.provider) });
    const triggers_replace = expr`concat([${code(addressOf(removal))}[each.key].id, each.value], compact([${missing}]))`;
    this.resource = new PlainResource(this, 'Resource', 'terraform_data', { triggers_replace });
    setForEach(this.resource, rows);
    runScript(this.resource, 'add', { ...request, missing });

    for (const prop of ['roles', 'users', 'nodeRoles'] as const) checkKnown(this, prop, props[prop]);
    for (const [name, role] of Object.entries(props.roles ?? {})) this.addRole(name, role);
    for (const [name, user] of Object.entries(props.users ?? {})) this.addUser(name, user);
    for (const [name, role] of Object.entries(props.nodeRoles ?? {})) this.addNodeRole(name, role);
  }

  addRole(id: string, role: AwsAuthMapping): void {
    checkArguments('AwsAuth.addRole', this, id, role);
    const arn = this.pathless('roles', role.arn);
    const username = role.username ?? sessionUsername(arn);
    this.add('roles', id, { list: 'mapRoles', arn, username, groups: role.groups, keep: false });
  }

  addUser(id: string, options: AwsAuthMapping): void {
    checkArguments('AwsAuth.addUser', this, id, options);
    const { arn, username = arn, groups } = options;
    check(this, 'users', arn, userArn);
    this.add('users', id, { list: 'mapUsers', arn, username, groups, keep: false });
  }

  addNodeRole(id: string, options: AwsAuthNodeRole): void {
    checkArguments('AwsAuth.addNodeRole', this, id, options);
    const { arn, type = NodeRoleType.LINUX, removeOnDestroy = false } = options;
    checkFlags(this, { removeOnDestroy }, 'removeOnDestroy');
    const row = { arn: this.pathless('nodeRoles', arn), ...NODE_IDENTITIES[type], keep: !removeOnDestroy };
    this.add('nodeRoles', id, { list: 'mapRoles', ...row });
  }

  /** @internal Adds a role or a user. Where only Terraform knows the ARN, it decides which, unless `isRole`. */
  _addPrincipal(requester: Construct, id: string, { arn, groups }: AwsAuthMapping, isRole = false): void {
    const isKnownUser = !isToken(arn) && arn.includes(':user/');
    this.requesters.set(`${isKnownUser ? 'users' : 'roles'}/${id}`, requester);
    if (isKnownUser) return this.addUser(id, { arn, groups });
    if (isRole || !isToken(arn)) return this.addRole(id, { arn, groups });
    const isUser = expr`strcontains(${arn}, ":user/")`;
    const mapped = this.pathless('roles', arn);
    const list = expr`${isUser} ? "mapUsers" : "mapRoles"` as RowList;
    const username = expr`${isUser} ? ${mapped} : ${sessionUsername(mapped)}`;
    this.add('roles', id, { list, arn: mapped, username, groups, keep: false });
  }

  /** @internal */
  _addNodes(requester: Construct, id: string, role: AwsAuthNodeRole): void {
    this.requesters.set(`nodeRoles/${id}`, requester);
    this.addNodeRole(id, role);
  }

  /** @internal */
  _hasRowsOfOthers(requesters: ReadonlySet<Construct | undefined>): boolean {
    return [...this.rows.keys()].some((key) => !requesters.has(this.requesters.get(key)));
  }

  /** @internal */
  _removeRowsOf(requesters: ReadonlySet<Construct>): void {
    for (const [key, requester] of this.requesters) if (requesters.has(requester)) this.rows.delete(key);
  }

  /** @internal Refuses further rows, which would never reach the map once this has left with a spoke. */
  _close(): void {
    this.isClosed = true;
  }

  /** @internal Keeps only the address of the removals, with no rows and no cluster, so that Terraform runs them. */
  _retire(): void {
    this._close();
    discard(this.node.children);
    setForEach(removals(this, this.provider, {}), {});
  }

  /** Has every plan read the map. Returns what changes when the row of `each.key` has been deleted from it. */
  private inspectRows(rows: string, target: object): string {
    // Through a local, so that a change to the cluster's own resource does not put the reading off until the apply.
    const live = new ExternalData(this, 'Live', {
      program: [...scriptOf(this), 'inspect'],
      query: { target: local(this, 'Target', encode(target)), id: expr`each.key`, row: expr`jsonencode(each.value)` },
    });
    setForEach(live, rows);
    explain(live, 'Each plan reads the map, so that a row that was deleted by hand is written again.');
    const problems = expr`distinct(compact([for row in ${live.fqn} : row.result.problem]))`;
    explain(
      warnUnless(this, 'Unchanged', expr`length(${problems}) == 0`, expr`join("\\n", ${problems})`),
      'The plan warns of a row that someone else has changed, and of a map that cannot be read.',
    );
    return expr`${live.fqn}[each.key].result.missing`;
  }

  private pathless(prop: string, arn: string): string {
    check(this, prop, arn, rules.roleArn);
    return isToken(arn) ? expr`replace(${arn}, "/:role/.*//", ":role/")` : withoutRolePath(arn);
  }

  private add(prop: string, id: string, row: RowRequest['row']): void {
    if (this.isClosed) refuse(this, prop, 'these rows have left with a spoke; add rows before handBack() or retire()');
    if (isToken(id)) refuse(this, prop, "a row's name must be known at synth; use plain text");
    const key = `${prop}/${id}`;
    if (this.rows.has(key)) refuse(this, prop, `${show(id)} is added twice; give each row its own name`);
    for (const [otherKey, other] of this.rows) {
      if (isToken(row.arn) || principalKey(other.arn) !== principalKey(row.arn)) continue;
      // The inventory finds two spokes or principals of one role, and names both.
      if (this.requesters.has(key) && this.requesters.has(otherKey)) continue;
      refuse(this, prop, `${show(row.arn)} is already mapped as ${otherKey}; ${ONE_ROW_EACH}`);
    }
    this.rows.set(key, { ...row, groups: isToken(row.groups) ? row.groups : [...row.groups] });
    // A spoke or a principal has told the inventory of its own row.
    if (!this.requesters.has(key))
      AppInventory.of(this).add('principals', { owner: this, cluster: this.cluster, arn: row.arn, isBareRow: true });
  }
}

function checkedLogin(scope: Construct, { cluster, owner, login: given = {} }: AwsAuthPurgeOptions): AwsLogin {
  const login = effectiveLogin(given, cluster.provider);
  check(scope, 'login', login.deployRole, rules.roleArn);
  if (!owner) refuse(scope, 'owner', 'the rows need an owner; give a name that no other stack uses on this cluster');
  return login;
}

const ONE_ROW_EACH = 'aws-auth uses one row for each principal, so merge them';

const sessionUsername = (arn: string) => `${arn}:{{SessionName}}`;

const userArn: rules.Rule = (arn) =>
  rules.principalArn(arn) ?? (arn.includes(':user/') ? undefined : `${show(arn)} is a role; list it under roles`);

function removals(scope: Construct, provider: string, attributes: Record<string, string>): TerraformResource {
  const resource = new PlainResource(scope, 'Removal', 'terraform_data', attributes);
  resource.addOverride('provider', provider);
  runScript(resource, 'remove', code('self.input'));
  return resource;
}

const scriptOf = (scope: Construct) => packagedScript(scope, 'aws-auth');

/** The script is the provisioner's interpreter, so no shell sees the request. */
function runScript(resource: TerraformResource, command: 'add' | 'remove' | 'purge', request: unknown): void {
  const provisioner = {
    ...(command === 'remove' && { when: 'destroy' }),
    interpreter: scriptOf(resource),
    command,
    environment: { [REQUEST_VARIABLE]: encode(request) },
  };
  resource.addOverride('provisioner', [{ 'local-exec': provisioner }]);
}

function addPreconditions(resource: TerraformResource, cluster: EksClusterRef, rows: string): void {
  const [key, arn] = [code('each.key'), code('each.value.arn')];
  precondition(
    resource,
    expr`${cluster.authenticationMode} != "API"`,
    `EKS cluster ${cluster.name} has the authentication mode API, so it ignores aws-auth. ` +
      'Use access entries: write access: access-entry, or SpokeAccess.accessEntry().',
  );
  precondition(
    resource,
    expr`can(regex("^arn:[^:]+:iam::[0-9]{12}:", ${arn})) &&
      strcontains(${arn}, each.value.list == "mapUsers" ? ":user/" : ":role/")`,
    `The aws-auth row ${key} names ${arn}, which would never match. ` +
      "Give an IAM role's ARN for a role and an IAM user's for a user, never an STS session's.",
  );
  precondition(
    resource,
    expr`length([for row in values(${rows}) : row if lower(row.arn) == lower(${arn})]) == 1`,
    `${arn} is mapped as ${key} and under another name; ${ONE_ROW_EACH}.`,
  );
}
