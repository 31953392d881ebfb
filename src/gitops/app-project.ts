import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import type * as argo from '../argocd/fields.generated';
import { DEFAULT_PROJECT, EVERY_KIND, projectObject, type ProjectSettings } from '../argocd/objects';
import type { Document } from '../base/documents';
import { holdsToken } from '../cluster/manifest-text';
import type { IRegisteredCluster } from '../inventory/hub';
import { checkArguments } from '../terraform/arguments';
import { precondition } from '../terraform/blocks';
import { expr, isToken } from '../terraform/encode';
import { idFor } from '../terraform/ids';
import { refuse } from '../terraform/refuse';
import { Application, type ApplicationOptions } from './application';
import { ApplicationSet, type ApplicationSetOptions } from './application-set';
import type { GitOps } from './git-ops';
import { type ArgoCdObjectOptions, checkSelector, type GitOpsPlacement, plainOptions } from './options';

/** Fields without a description are Argo CD's own, and pass through as they are. */
export interface AppProjectOptions extends ArgoCdObjectOptions {
  /**
   * Allowed repositories; patterns work.
   * @default - none
   */
  readonly sourceRepos?: string[];
  /**
   * Allowed spokes, or clusters by name; patterns work.
   * @default - none
   */
  readonly clusters?: (string | IRegisteredCluster)[];
  /**
   * Also allow each of the app's spokes that has all these labels. A list means any of its values. It never matches
   * the hub or a discovered cluster.
   * @default - none
   */
  readonly clusterSelector?: Record<string, string | string[]>;
  /**
   * Allowed namespaces in `clusters`.
   * @default - all
   */
  readonly namespaces?: string[];
  readonly description?: string;
  readonly destinations?: argo.ApplicationDestination[];
  readonly clusterResourceWhitelist?: argo.ClusterResourceRestrictionItem[];
  readonly clusterResourceBlacklist?: argo.ClusterResourceRestrictionItem[];
  /** An empty list permits no kind. */
  readonly namespaceResourceWhitelist?: argo.AppProjectSpecNamespaceResourceWhitelist[];
  readonly namespaceResourceBlacklist?: argo.AppProjectSpecNamespaceResourceBlacklist[];
  readonly destinationServiceAccounts?: argo.ApplicationDestinationServiceAccount[];
  readonly orphanedResources?: argo.OrphanedResourcesMonitorSettings;
  readonly permitOnlyProjectScopedClusters?: boolean;
  readonly roles?: argo.ProjectRole[];
  readonly signatureKeys?: argo.SignatureKey[];
  readonly sourceIntegrity?: argo.AppProjectSpecSourceIntegrity;
  readonly sourceNamespaces?: string[];
  readonly syncWindows?: argo.SyncWindow[];
}

export interface AppProjectProps extends AppProjectOptions, GitOpsPlacement {}

const LOCKED = 'Locked: use another project';

/** Only Terraform knows whether a token stands for an empty list of kinds, which Argo CD would take for all kinds. */
function closedIfEmpty(props: Document & ProjectSettings): ProjectSettings {
  const { namespaceResourceWhitelist: allowed, namespaceResourceBlacklist: denied = [] } = { ...props, ...props.spec };
  if (!isToken(allowed)) return props;
  const namespaceResourceBlacklist = expr`${[denied, EVERY_KIND]}[length(${allowed}) == 0 ? 1 : 0]`;
  return { ...props, spec: { ...props.spec, namespaceResourceBlacklist } };
}

/** What a group of applications may deploy, and where. */
export class AppProject extends Construct {
  /** Takes over the wide-open project `default` and lets it deploy nothing. */
  static lockDefault(scope: Construct, id: string, gitOps: GitOps): AppProject {
    checkArguments('AppProject.lockDefault', scope, id, gitOps);
    return new AppProject(scope, id, { gitOps, name: DEFAULT_PROJECT, description: LOCKED });
  }

  readonly name: string;
  /** The Terraform resource that applies it. Depend on this to come after it. */
  readonly resource: TerraformResource;

  private readonly gitOps: GitOps;

  constructor(scope: Construct, id: string, props: AppProjectProps) {
    checkArguments('AppProject', scope, id, props);
    super(scope, id);
    this.gitOps = props.gitOps;
    checkSelector(this, props.clusterSelector);
    const written = plainOptions(this, 'AppProject', props);
    this.name = written.name ?? id;
    const given = { options: written, isLock: this.name === DEFAULT_PROJECT && props.description === LOCKED };
    const project = closedIfEmpty(props.gitOps._withKnownGroups(written));
    const { clusters, namespaces = ['*'], destinations = [] } = project;
    if (props.clusterSelector && holdsToken([props.clusterSelector, clusters, namespaces, destinations, project.spec]))
      refuse(
        this,
        'clusterSelector',
        'synth turns this into destinations, so those and spec cannot hold tokens; list the clusters',
      );
    if (![clusters, namespaces, destinations].some(isToken)) {
      this.resource = props.gitOps._addObject(this, projectObject(this.name, project), given);
      return;
    }
    // Only Terraform can pair up lists that only it knows, or look for denials in them.
    const paired = expr`concat([for pair in setproduct(${clusters ?? []}, ${namespaces}) :
      {name = pair[0], namespace = pair[1]}], ${destinations})`;
    const spec = { destinations: paired, ...project.spec };
    const options = { ...project, clusters: undefined, destinations: undefined, spec };
    this.resource = props.gitOps._addObject(this, projectObject(this.name, options), given);
    for (const [key, list] of Object.entries({ clusters, namespaces }).filter(([, each]) => isToken(each))) {
      precondition(
        this.resource,
        expr`length(${list}) == 1 || alltrue([for item in ${list} : substr(item, 0, 1) != "!"])`,
        `${this.node.path}: ${key}: an item with "!" permits everything that it does not name; list what is allowed`,
      );
    }
  }

  /** Adds an Application of this project. Synth fails if the project, or the spoke, does not allow it. */
  addApplication(id: string, options: ApplicationOptions): Application {
    checkArguments('AppProject.addApplication', this, id, options);
    return new Application(this, this.idOf(id, 'application'), {
      name: id,
      ...options,
      gitOps: this.gitOps,
      project: this.name,
    });
  }

  /** Adds a set of this project. Synth checks each Application that it can tell the set will generate. */
  addApplicationSet(id: string, options: ApplicationSetOptions): ApplicationSet {
    checkArguments('AppProject.addApplicationSet', this, id, options);
    return new ApplicationSet(this, this.idOf(id, 'set'), {
      name: id,
      ...options,
      gitOps: this.gitOps,
      project: this.name,
    });
  }

  /** A set and an Application may have one name. No address in Terraform depends on these ids. */
  private idOf(name: string, kind: string): string {
    return this.node.tryFindChild(idFor(name)) ? `${name}-${kind}` : idFor(name);
  }
}
