// Turns the members of Argo CD's roles into the mappings that EKS takes, which name people only by id.
import { Construct } from 'constructs';
import { isGroupName } from '../../argocd/checks/managed';
import {
  ARGOCD_ROLES,
  checkMembers,
  type IdentityCenterMember,
  identityId,
  identityTypeOf,
  instanceArn,
  memberProblem,
  ROLE_KEYS,
  type RoleMembers,
} from '../../aws/capability';
import { type Document, isDocument } from '../../base/documents';
import { shortHash } from '../../base/names';
import * as rules from '../../base/rules';
import type { EksClusterRef } from '../../cluster/eks-cluster-ref';
import type { RoleMapping } from '../../stored/capability-request';
import {
  type AwsProvider,
  DataAwsIdentitystoreGroup,
  DataAwsIdentitystoreUser,
  DataAwsSsoadminInstances,
} from '../../terraform/bindings';
import { local, postcondition } from '../../terraform/blocks';
import { expr, isToken, text } from '../../terraform/encode';
import { explain } from '../../terraform/explain';
import { check, checkKnown, refuse } from '../../terraform/refuse';
import { report } from '../../terraform/report';

/** The IAM Identity Center that people log in to Argo CD with. */
export interface IdentityCenterOptions {
  readonly instanceArn: string;
  /** @default - the hub's region */
  readonly region?: string;
}

/** Looks each name up once. */
class Directory extends Construct {
  private readonly ids = new Map<string, string>();
  private storeId?: string;

  constructor(
    scope: Construct,
    private readonly instance: Required<IdentityCenterOptions>,
    private readonly provider?: AwsProvider,
  ) {
    super(scope, 'IdentityCenter');
    explain(this, 'EKS takes people by id, so each name is looked up in Identity Center.');
  }

  idOf({ group, groupId, user, userId }: IdentityCenterMember): string {
    const id = groupId ?? userId;
    if (id !== undefined) return id;
    const [kind, name = ''] = group === undefined ? (['user', user] as const) : (['group', group] as const);
    const key = `${kind} ${name}`;
    const found = this.ids.get(key) ?? this.lookUp(kind, name);
    this.ids.set(key, found);
    return found;
  }

  private lookUp(kind: 'user' | 'group', name: string): string {
    const attributePath = kind === 'group' ? 'DisplayName' : 'UserName';
    const config = {
      provider: this.provider,
      region: this.instance.region,
      identityStoreId: (this.storeId ??= this.findStore()),
      alternateIdentifier: { uniqueAttribute: { attributePath, attributeValue: text(name) } },
    };
    // For a name that is not there, the provider's error shows only this id.
    const label = isToken(name) ? this.ids.size : `${name.replace(/[^\w-]/g, '_').slice(0, 60)}_${shortHash(name)}`;
    const id = `${kind}_${label}`;
    return kind === 'group'
      ? new DataAwsIdentitystoreGroup(this, id, config).groupId
      : new DataAwsIdentitystoreUser(this, id, config).userId;
  }

  private findStore(): string {
    const { instanceArn: arn, region } = this.instance;
    const instances = new DataAwsSsoadminInstances(this, 'Instances', { provider: this.provider, region });
    postcondition(
      instances,
      expr`contains(self.arns, ${arn})`,
      `This account sees no Identity Center ${arn} in ${region}. Check identityCenter.instanceArn, and set identityCenter.region if it is in another region.`,
    );
    return local(this, 'Store', expr`${instances.fqn}.identity_store_ids[index(${instances.fqn}.arns, ${arn})]`);
  }
}

/** Who has each of the service's three roles. */
export interface RoleMappings {
  /** `addViewer` adds to this very list. */
  readonly mappings: RoleMapping[];
  /** Makes a group, by its name or its id, a viewer, unless it has a role already. */
  addViewer(group: string): void;
}

export function roleMappings(
  scope: Construct,
  cluster: EksClusterRef,
  props: RoleMembers & { readonly identityCenter: IdentityCenterOptions },
): RoleMappings {
  const { identityCenter } = props;
  if (!identityCenter?.instanceArn) refuse(scope, 'identityCenter', 'EKS offers no other login; give its instanceArn');
  check(scope, 'identityCenter.instanceArn', identityCenter.instanceArn, instanceArn);
  check(scope, 'identityCenter.region', identityCenter.region, rules.region);
  for (const key of ROLE_KEYS) {
    checkKnown(scope, key, props[key]);
    for (const member of props[key] ?? []) {
      refuse(scope, key, memberProblem(member));
      check(scope, key, member.groupId ?? member.userId, identityId);
    }
  }
  report(scope, (findings) => checkMembers(props, [], findings));

  const instance = { ...identityCenter, region: identityCenter.region ?? cluster.region };
  const directory = new Directory(scope, instance, cluster.provider);
  const identityOf = (member: IdentityCenterMember) => ({ id: directory.idOf(member), type: identityTypeOf(member) });
  const mappings: RoleMapping[] = ROLE_KEYS.map((key) => ({
    role: ARGOCD_ROLES[key],
    identity: (props[key] ?? []).map(identityOf),
  })).filter(({ identity }) => identity.length > 0);
  const addViewer = (group: string) => {
    const added = identityOf(isGroupName(group) ? { group } : { groupId: group });
    if (mappings.some(({ identity }) => identity.some(({ id }) => id === added.id))) return;
    // The viewers come last, if there are any.
    const viewers = mappings.at(-1)?.role === ARGOCD_ROLES.viewers ? mappings.pop() : undefined;
    mappings.push({ role: ARGOCD_ROLES.viewers, identity: [...(viewers?.identity ?? []), added] });
  };
  return { mappings, addViewer };
}

/** Gives a function that puts an id in place of each group's name in a project's roles. */
export function groupIdsFor(scope: Construct, instance: Required<IdentityCenterOptions>, provider?: AwsProvider) {
  let directory: Directory | undefined;
  // A role spells a name with commas in double quotes, which are no part of the name.
  const idOf = (group: unknown) =>
    isGroupName(group)
      ? (directory ??= new Directory(scope, instance, provider)).idOf({ group: group.replace(/^"(.*)"$/, '$1') })
      : group;
  const inRole = (role: unknown) =>
    isDocument(role) && Array.isArray(role.groups) && role.groups.some(isGroupName)
      ? { ...role, groups: role.groups.map(idOf) }
      : role;
  const inRoles = <Holder extends Document>(holder: Holder): Holder =>
    Array.isArray(holder.roles) && !isToken(holder.roles) ? { ...holder, roles: holder.roles.map(inRole) } : holder;
  return <Options extends Document>(project: Options): Options =>
    inRoles(isDocument(project.spec) ? { ...project, spec: inRoles(project.spec) } : project);
}
