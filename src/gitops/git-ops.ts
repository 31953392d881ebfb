import type { ITerraformDependable } from 'cdktf';
import { Construct } from 'constructs';
import type { ClusterLogin } from '../kubernetes/cluster-login';
import { objectsRelease } from '../kubernetes/objects-release';
import { type ArgoCdObject, DEFAULT_PROJECT } from '../model/argocd-objects';
import { mergeDocuments, sortedEntries, valueAt } from '../model/documents';
import { DEFAULT_NAMESPACE } from '../model/names';
import * as rules from '../model/rules';
import type { Release, SecretV1 } from '../terraform/bindings';
import { addressOf } from '../terraform/blocks';
import { check, checkMetadata, refuse } from '../terraform/refuse';

export interface GitOpsProps {
  /** Permanent, and unique on the hub: the Helm releases and repository secrets are named after it. */
  readonly name: string;
  /** The cluster that runs Argo CD. */
  readonly login: ClusterLogin;
  /** @default "argocd" */
  readonly namespace?: string;
  /**
   * What the objects need first, such as Argo CD's release and the cluster secrets.
   * @default - nothing
   */
  readonly dependsOn?: ITerraformDependable[];
}

type Batch = 'default-project' | 'projects' | 'applications';

/** Applies Argo CD's objects to one hub: repositories and projects first, then applications. */
export class GitOps extends Construct {
  readonly name: string;
  readonly login: ClusterLogin;
  readonly namespace: string;
  /** @internal */
  readonly _dependsOn: ITerraformDependable[];
  private readonly batches = new Map<Batch, { release: Release; objects: Record<string, object> }>();
  private readonly repositories: SecretV1[] = [];

  constructor(scope: Construct, id: string, props: GitOpsProps) {
    super(scope, id);
    check(this, 'name', props.name, rules.objectName);
    check(this, 'namespace', props.namespace, rules.dnsLabel);
    this.name = props.name;
    this.login = props.login;
    this.namespace = props.namespace ?? DEFAULT_NAMESPACE;
    this._dependsOn = props.dependsOn ?? [];
  }

  /** The Helm releases that hold the objects added so far. */
  get releases(): Release[] {
    return [...this.batches.values()].map((batch) => batch.release);
  }

  /** @internal */
  _addRepository(secret: SecretV1): void {
    this.repositories.push(secret);
    this.orderApplicationsLast();
  }

  /** @internal */
  _addObject(owner: Construct, object: ArgoCdObject): Release {
    const { kind, metadata } = object;
    check(owner, 'name', metadata.name, rules.objectName);
    checkMetadata(owner, metadata as Parameters<typeof checkMetadata>[1]);
    const isDefaultProject = kind === 'AppProject' && metadata.name === DEFAULT_PROJECT;
    const { release, objects } = this.batch(
      isDefaultProject ? 'default-project' : kind === 'AppProject' ? 'projects' : 'applications',
    );
    const key = `${kind}/${metadata.name}`;
    if (key in objects)
      refuse(owner, 'name', `there already is a ${kind} "${metadata.name}"; give this one another name`);

    // argocd-server makes the default project, and only when it starts: take it over, and never delete it.
    const kept = isDefaultProject ? { annotations: { 'helm.sh/resource-policy': 'keep' } } : {};
    if (isDefaultProject) release.takeOwnership = true;
    // A cascade needs the project and the cluster's secret until it ends, so destroy has to wait for it.
    if (valueAt(metadata, 'finalizers')) release.wait = true;
    objects[key] = mergeDocuments({ ...object }, { metadata: { namespace: this.namespace, ...kept } });
    return release;
  }

  private batch(name: Batch) {
    const known = this.batches.get(name);
    if (known) return known;
    const objects: Record<string, object> = {};
    const release = objectsRelease(this, name, {
      name: `${this.name}-${name}`,
      namespace: this.namespace,
      provider: this.login.helm,
      objects: () => sortedEntries(objects).map(([, object]) => object),
      dependsOn: this._dependsOn,
    });
    this.batches.set(name, { release, objects });
    this.orderApplicationsLast();
    return { release, objects };
  }

  private orderApplicationsLast(): void {
    const applications = this.batches.get('applications')?.release;
    if (!applications) return;
    const earlier = [...this.repositories, ...this.releases.filter((release) => release !== applications)];
    for (const element of earlier) {
      const address = addressOf(element);
      if (!applications.dependsOn?.includes(address))
        applications.dependsOn = [...(applications.dependsOn ?? []), address];
    }
  }
}
