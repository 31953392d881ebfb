import { Construct } from 'constructs';
import { keysReadFrom } from '../argocd/checks/hub-secrets';
import type { Document } from '../base/documents';
import { show } from '../base/problems';
import { AppProject, type AppProjectOptions } from '../gitops/app-project';
import { ArgoCdSecret, type ArgoCdSecretOptions } from '../gitops/argocd-secret';
import type { GitOps } from '../gitops/git-ops';
import { Repository, type RepositoryOptions, type RepositoryProps } from '../gitops/repository';
import { AppInventory } from '../inventory/app-inventory';
import type { Destination } from '../inventory/entries';
import { type DeployedApplication, type IRegisteredCluster, nameOfCluster } from '../inventory/hub';
import { checkArguments } from '../terraform/arguments';
import { idFor } from '../terraform/ids';
import { refuse } from '../terraform/refuse';
import type { EksSpokeOptions, FleetEksSpoke, FleetTokenSpoke, IFleetSpoke, TokenSpokeOptions } from './fleet-spoke';
import type { SpokeBuilder } from './spoke-builder';
import { TeamRoster } from './teams/access';

/** A repository that a hub was given. */
export interface IRepository {
  readonly url: string;
}

/** What can be added to a hub, whether this app makes it or another. */
export abstract class HubBase extends Construct {
  abstract readonly fleetName: string;

  /** @internal */
  readonly _teams = new TeamRoster();

  private objects?: GitOps;

  /** Applies the hub's repositories, projects and Applications. Give it to constructs of your own. */
  get gitOps(): GitOps {
    return (this.objects ??= this._createGitOps());
  }

  /**
   * Lets Argo CD into an EKS cluster, and registers that cluster. The spoke is made in the cluster's stack.
   * @param id Permanent, and unique in the fleet: the spoke's role, record and secret are named after it.
   */
  addEksSpoke(id: string, options: EksSpokeOptions): FleetEksSpoke {
    checkArguments('HubBase.addEksSpoke', this, id, options);
    return this._join(this._spokeBuilder().eks(id, options));
  }

  /**
   * Lets Argo CD into any cluster by a service account's token, and registers that cluster.
   * @param id Permanent, and unique in the fleet.
   */
  addTokenSpoke(id: string, options: TokenSpokeOptions): FleetTokenSpoke {
    checkArguments('HubBase.addTokenSpoke', this, id, options);
    return this._join(this._spokeBuilder().token(id, options));
  }

  addProject(id: string, options: AppProjectOptions = {}): AppProject {
    checkArguments('HubBase.addProject', this, id, options);
    return new AppProject(this._groupFor('Project', id), idFor(id), { name: id, ...options, gitOps: this.gitOps });
  }

  /** Takes over the wide-open project `default`, and lets it deploy nothing. */
  lockDefaultProject(): AppProject {
    return AppProject.lockDefault(this.gitOps, 'LockedDefault', this.gitOps);
  }

  /** Only a repository that needs credentials or settings has to be added. */
  addRepository(id: string, options: RepositoryOptions): IRepository {
    checkArguments('HubBase.addRepository', this, id, options);
    return this._addRepository(this._groupFor('Repository', id), { name: id, ...options, gitOps: this.gitOps });
  }

  /** Adds a secret for single sign-on, webhooks or notifications, which Argo CD's settings read as `$<name>:<key>`. */
  addSecret(id: string, options: ArgoCdSecretOptions): ArgoCdSecret {
    checkArguments('HubBase.addSecret', this, id, options);
    const { gitOps } = this;
    const requiredKeys = keysReadFrom(this._helmValues, options.name ?? id);
    return new ArgoCdSecret(this._groupFor('Secret', id), idFor(id), { name: id, requiredKeys, ...options, gitOps });
  }

  /**
   * The Applications of this app that a cluster gets, those of sets included, sorted by name. One that depends on Git,
   * a plugin or a token is left out, since synth cannot know it.
   */
  applicationsOn(cluster: string | IRegisteredCluster): DeployedApplication[] {
    checkArguments('HubBase.applicationsOn', this, cluster);
    const destination = this._destination ?? this.objects;
    return destination ? AppInventory.of(destination.login).at(destination).applicationsOn(nameOfCluster(cluster)) : [];
  }

  /** @internal Where the hub is, unless only its objects know that. */
  protected _destination?: Destination;
  /** @internal */
  protected _helmValues: Document = {};

  /** @internal */
  protected abstract _createGitOps(): GitOps;
  /** @internal */
  protected abstract _spokeBuilder(): SpokeBuilder;
  /** @internal Does what the hub's own stacks need for a new spoke. */
  protected abstract _join<Spoke extends IFleetSpoke>(spoke: Spoke): Spoke;

  /** @internal */
  protected _addRepository(scope: Construct, props: RepositoryProps & { readonly name: string }): IRepository {
    return new Repository(scope, idFor(props.name), props);
  }

  /** @internal The scope of the objects of one kind, which must not have this name yet. */
  protected _groupFor(kind: string, name: string): Construct {
    const { gitOps } = this;
    const group = gitOps.node.tryFindChild(kind) ?? new Construct(gitOps, kind);
    if (group.node.tryFindChild(idFor(name)))
      refuse(group, 'name', `${show(name)} is there already; give this one another name`);
    return group;
  }
}
