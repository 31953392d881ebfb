import { Construct } from 'constructs';
import { namespaceGenerators, namespacesProject, namespacesSet } from '../../argocd/team-namespaces';
import { teamRole, withoutPatterns } from '../../argocd/teams';
import { unlessEmpty } from '../../base/tokens';
import type { EksClusterRef } from '../../cluster/eks-cluster-ref';
import { AppProject } from '../../gitops/app-project';
import type { Application, ApplicationOptions } from '../../gitops/application';
import type { ApplicationSet, ApplicationSetOptions } from '../../gitops/application-set';
import type { GitOps } from '../../gitops/git-ops';
import { AppInventory } from '../../inventory/app-inventory';
import type { TeamEntry } from '../../inventory/entries';
import { checkArguments } from '../../terraform/arguments';
import { partOf } from '../../terraform/tree';
import type { TeamRoster } from './access';
import { checkedTeam, type TeamOptions } from './options';

/** An `ArgoCdHub` or a `ManagedArgoCdHub`. Only the hub's own app sees all teams, and so can keep them apart. */
export interface ITeamHub {
  readonly cluster: EksClusterRef;
  readonly gitOps: GitOps;
  /** @internal */
  readonly _teams: TeamRoster;
  /** @internal */
  _letSignIn?(group: string): void;
}

export interface TeamProps extends TeamOptions {
  readonly hub: ITeamHub;
  /**
   * Also the name of its project.
   * @default - the construct's id
   */
  readonly name?: string;
}

/** A team's share of the fleet: a confined project, roles for its groups, its namespaces and its `kubectl` access. */
export class Team extends Construct {
  readonly name: string;
  readonly project: AppProject;

  constructor(scope: Construct, id: string, props: TeamProps) {
    checkArguments('Team', scope, id, props);
    super(scope, id);
    const { hub, name = id, sourceRepos, clusterSelector, admins = [], viewers = [] } = props;
    const { gitOps } = hub;
    const settings = checkedTeam(this, name, props);
    const { clusters, namespaces } = settings;
    this.name = name;
    const roles = [teamRole(name, 'admin', admins), teamRole(name, 'viewer', viewers)].filter(
      ({ groups }) => groups.length > 0,
    );
    this.project = new AppProject(this, 'Project', {
      ...{ gitOps, name, sourceRepos, clusterSelector, namespaces },
      clusters: unlessEmpty([...clusters]),
      roles: unlessEmpty(roles),
    });
    this.addNamespaces(gitOps, AppInventory.of(this).add('teams', { ...settings, owner: this, destination: gitOps }));
    hub._teams.addTeam(settings);
    for (const group of [...admins, ...viewers]) hub._letSignIn?.(group);
  }

  /** Adds an Application of this team. Synth fails if it leaves the team's repositories, clusters or namespaces. */
  addApplication(id: string, options: ApplicationOptions): Application {
    checkArguments('Team.addApplication', this, id, options);
    return this.project.addApplication(id, options);
  }

  /** Adds a set of this team. Synth checks each Application that it can tell the set will generate. */
  addApplicationSet(id: string, options: ApplicationSetOptions): ApplicationSet {
    checkArguments('Team.addApplicationSet', this, id, options);
    return this.project.addApplicationSet(id, options);
  }

  private addNamespaces(gitOps: GitOps, team: TeamEntry): void {
    const names = withoutPatterns(team.namespaces);
    if (names.length === 0) return;
    partOf(gitOps, 'team namespaces', () =>
      gitOps._addObject(this, namespacesProject(gitOps.name), { isInternal: true }),
    );
    gitOps._addObject(this, namespacesSet(gitOps.name, team.name), {
      isInternal: true,
      lateSpec: (inventory) => ({ generators: namespaceGenerators(inventory.clustersWithNamespacesFor(team), names) }),
    });
  }
}
