// Lets each team's people into the EKS clusters that the team selects, whichever of the two was added first.
import { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { type SelectableCluster, teamSelects, withoutPatterns } from '../../argocd/teams';
import { sortedEntries } from '../../base/documents';
import type { EksClusterRef } from '../../cluster/eks-cluster-ref';
import { awsAuthAccessOf, type SpokeAccess } from '../../spoke/access';
import { ClusterPrincipal } from '../../spoke/cluster-principal';
import { createNamespaces } from '../../spoke/namespaces';
import { RoleBindingV1 } from '../../terraform/bindings';
import { comeAfter } from '../../terraform/blocks';
import { idFor } from '../../terraform/ids';
import type { TeamSettings } from './options';

/** The construct, beside a spoke or a hub, that holds one scope for each team. */
const TEAMS_ID = 'Teams';

export interface TeamHostProps extends SelectableCluster {
  readonly scope: () => Construct;
  readonly cluster: EksClusterRef;
  readonly access?: SpokeAccess;
  /** Starts the names of what aws-auth needs in the cluster. */
  readonly prefix: string;
  /** A retired spoke gives nobody access. */
  readonly isRetired?: () => boolean;
  /** Ties what was made for a team to the rest of the cluster's constructs. */
  readonly adopt: (made: Construct, team: TeamSettings, principals: ClusterPrincipal[]) => void;
}

/** An EKS cluster, as far as teams' people are concerned. */
export class TeamHost {
  private readonly admitted = new Set<string>();

  constructor(private readonly props: TeamHostProps) {}

  admit(team: TeamSettings): void {
    const { cluster, access, prefix, adopt } = this.props;
    const { name } = team;
    if (this.admitted.has(name) || !teamSelects(team, this.props) || this.props.isRetired?.()) return;
    const given = sortedEntries(team.principals);
    if (given.length === 0) return;
    this.admitted.add(name);
    const scope = this.props.scope();
    const made = new Construct(scope.node.tryFindChild(TEAMS_ID) ?? new Construct(scope, TEAMS_ID), idFor(name));
    // With aws-auth each namespace needs a role binding, so a pattern can grant nothing there.
    const named = withoutPatterns(team.namespaces);
    const namespaces = access?._awsAuth && named.length > 0 ? named : team.namespaces;
    // Only these props are taken, so that nothing else can widen the grant.
    const principals = given.map(
      ([key, { arn, permissionSet, policy }]) =>
        new ClusterPrincipal(made, idFor(key), {
          ...{ arn, permissionSet, policy, cluster, access, namespaces },
          name: `${prefix}.team.${name}.${key}`,
          _team: name,
        }),
    );
    const [byRow] = principals.flatMap((each) => awsAuthAccessOf(each) ?? []);
    // A role binding needs its namespace, and Argo CD comes only after this stack.
    if (byRow) {
      const bindings = made.node.findAll().filter(isRoleBinding);
      const step = createNamespaces(made, byRow.login, namespaces);
      for (const binding of bindings) comeAfter(binding, step);
    }
    adopt(made, team, principals);
  }
}

const isRoleBinding = (each: Construct): each is TerraformResource =>
  TerraformResource.isTerraformResource(each) && each.terraformResourceType === RoleBindingV1.tfResourceType;

/** One hub's teams, and its clusters. */
export class TeamRoster {
  private readonly teams: TeamSettings[] = [];
  private readonly hosts: TeamHost[] = [];

  addTeam(team: TeamSettings): void {
    this.teams.push(team);
    for (const host of this.hosts) host.admit(team);
  }

  addHost(host: TeamHost | undefined): void {
    if (!host) return;
    this.hosts.push(host);
    for (const team of this.teams) host.admit(team);
  }
}
