import { type ITerraformDependable, type TerraformResource, TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { withoutDiscovered } from '../argocd/discovered';
import {
  API_VERSION,
  type ArgoCdObject,
  cascades,
  DEFAULT_PROJECT,
  sizeProblem,
  withoutEmptyFields,
} from '../argocd/objects';
import { type Document, sortedEntries } from '../base/documents';
import * as rules from '../base/rules';
import type { ClusterLogin } from '../cluster/cluster-login';
import { KubectlApplier } from '../cluster/kubectl-applier';
import { holdsToken } from '../cluster/manifest-text';
import { AppInventory, namespaceFor } from '../inventory/app-inventory';
import type { HubKind, ObjectEntry } from '../inventory/entries';
import { checkedKind, type ExternalNames, type HubKindOptions } from '../inventory/hub';
import { keepsSecretsInState, type SecretStorage } from '../secrets/secret-storage';
import { KEEP_ANNOTATION, objectKey, SECRET_OWNER_LABEL } from '../stored/applied-objects';
import { checkArguments } from '../terraform/arguments';
import { withEntries } from '../terraform/encode';
import { forgetIfMade } from '../terraform/forget';
import { check, checkKnown, checkMetadata, refuse } from '../terraform/refuse';

export interface GitOpsProps extends HubKindOptions {
  /** Permanent, and unique on the hub: it marks the objects as yours, and names the repositories' secrets. */
  readonly name: string;
  /** The cluster that runs Argo CD. */
  readonly login: ClusterLogin;
  /** @default - that of the app's hub in this cluster, or else "argocd" */
  readonly namespace?: string;
  /**
   * What the objects need first, such as Argo CD's release and the cluster secrets.
   * @default - nothing
   */
  readonly dependsOn?: ITerraformDependable[];
  /**
   * Clusters and projects that exist on the hub and are not in this app, so that synth accepts references to them.
   * @default - none
   */
  readonly external?: ExternalNames;
  /**
   * Only for the one deploy in which the plan asks for it.
   * @default - credentials are write-only
   */
  readonly secrets?: SecretStorage;
}

const typesOf = (...kinds: string[]) => kinds.map((kind) => ({ apiVersion: API_VERSION, kind }));

const BATCHES = {
  'default-project': {
    release: 'default-project',
    types: typesOf('AppProject'),
    reason: 'The project "default" gets these rules in place of its open ones, and is never deleted.',
  },
  projects: {
    release: 'projects',
    types: typesOf('AppProject'),
    reason: 'The projects say what may be deployed, and where.',
  },
  applications: {
    release: 'applications',
    types: typesOf('Application', 'ApplicationSet'),
    reason: 'The Applications and sets come after their projects, repositories and clusters.',
    isRewritten: true,
    isLast: true,
  },
};
type Batch = keyof typeof BATCHES;

const isDefaultProject = ({ kind, metadata }: ArgoCdObject) =>
  kind === 'AppProject' && metadata.name === DEFAULT_PROJECT;
const alreadyThere = (kind: string, name: string) =>
  `the ${kind} "${name}" is there already; give this one another name`;

/** Marks an object whose code does not ask for a cascade, so that no finalizer from elsewhere can stand in for that. */
function withIntent(object: ArgoCdObject): ArgoCdObject {
  const { kind, metadata, spec } = object;
  if (kind === 'AppProject' || cascades(object) || (kind === 'ApplicationSet' && holdsToken(spec.syncPolicy)))
    return object;
  const annotations = withEntries(metadata.annotations as Record<string, string> | undefined, {
    [KEEP_ANNOTATION]: 'true',
  });
  return { ...object, metadata: { ...metadata, annotations } };
}

/** Applies Argo CD's objects to one hub: repositories and projects first, then applications. */
export class GitOps extends Construct {
  readonly name: string;
  readonly login: ClusterLogin;
  readonly namespace: string;
  /** @internal */
  readonly _dependsOn: ITerraformDependable[];
  /** @internal */
  readonly _kind: HubKind;
  /** @internal */
  readonly _keepsSecretsInState: boolean;
  /** @internal Gives a project's options with its groups as this Argo CD knows them. */
  _withKnownGroups = <Options extends Document>(project: Options) => project;
  /** @internal Lets a hub change each object that is added from now on. */
  _adapt = (object: ArgoCdObject) => object;
  private readonly applier: KubectlApplier<Batch>;
  private readonly batches = new Map<Batch, { resource: TerraformResource; objects: Record<string, ObjectEntry> }>();
  private readonly secrets = new Map<string, TerraformResource>();
  private readonly listeners: ((object: ArgoCdObject) => void)[] = [];

  constructor(scope: Construct, id: string, props: GitOpsProps) {
    checkArguments('GitOps', scope, id, props);
    super(scope, id);
    check(this, 'name', props.name, rules.objectName);
    check(this, 'namespace', props.namespace, rules.dnsLabel);
    this._kind = checkedKind(this, props);
    this.name = props.name;
    this.login = props.login;
    this.namespace = namespaceFor(this, props);
    this._dependsOn = props.dependsOn ?? [];
    this._keepsSecretsInState = keepsSecretsInState(this, props.secrets);
    const { name, login, namespace, _dependsOn: dependsOn } = this;
    this.applier = new KubectlApplier(this, {
      name,
      login,
      namespace,
      dependsOn,
      batches: BATCHES,
      secrets: () => this.secrets,
      checksSwitches: () => this.checksSwitches,
    });
    AppInventory.of(this).add('writers', {
      owner: this,
      destination: this,
      name,
      kind: this._kind,
      external: props.external,
    });
    // An old state has a pause here, which it need not sit out.
    forgetIfMade({ tfResourceType: 'time_sleep' }, this, 'CascadePause');
  }

  /** The Terraform resources that apply the objects added so far. Depend on these to come after the objects. */
  get resources(): TerraformResource[] {
    return [...this.batches.values()].map((batch) => batch.resource);
  }

  /** @internal The projects, Applications and sets added so far. */
  get _objects(): ArgoCdObject[] {
    return [...this.batches.values()].flatMap((batch) => Object.values(batch.objects).map(({ object }) => object));
  }

  /** @internal Tells a hub of each object that is added from now on, for which it may have to switch something on. */
  _onObject(listen: (object: ArgoCdObject) => void): void {
    this.listeners.push(listen);
  }

  /** @internal Adds a secret of a repository or for Argo CD's settings. `write` gets the label that marks it as ours. */
  _addSecret<Secret extends TerraformResource>(
    owner: Construct,
    name: string,
    write: (labels: Record<string, string>) => Secret,
  ): Secret {
    if (this.secrets.has(name)) refuse(owner, 'name', alreadyThere('secret', name));
    const secret = write({ [SECRET_OWNER_LABEL]: this.applier.owner });
    this.secrets.set(name, secret);
    return secret;
  }

  /** @internal */
  _addObject(
    owner: Construct,
    object: ArgoCdObject,
    given: Pick<ObjectEntry, 'options' | 'isLock' | 'isInternal' | 'lateSpec'> = {},
  ): TerraformResource {
    object = this._adapt(object);
    const { kind, metadata } = object;
    check(owner, 'name', metadata.name, rules.objectName);
    checkMetadata(owner, metadata as Parameters<typeof checkMetadata>[1]);
    refuse(owner, 'spec', sizeProblem(object));
    const { resource, objects } = this.batch(
      isDefaultProject(object) ? 'default-project' : kind === 'AppProject' ? 'projects' : 'applications',
    );
    const key = objectKey(object);
    if (key in objects) refuse(owner, 'name', alreadyThere(kind, metadata.name));
    if (!this._kind.dialsClusters)
      checkKnown(owner, 'sourceNamespaces', object.spec.sourceNamespaces as object | undefined);
    objects[key] = AppInventory.of(this).add('objects', { ...given, owner, destination: this, object });
    for (const listen of this.listeners) listen(object);
    if (kind === 'ApplicationSet') this.applier.steps.holdSets(() => this.cascadingSets);
    return resource;
  }

  /** The plan looks at the live Argo CD's switches, unless synth knows them or this apply may be about to set them. */
  private get checksSwitches(): boolean {
    const hub = AppInventory.of(this).hubAt(this);
    if (!this._kind.dialsClusters || hub?.instance.chart) return false;
    return !hub?.installsArgoCd || TerraformStack.of(hub.owner) !== TerraformStack.of(this);
  }

  private get cascadingSets(): string[] {
    return this._objects
      .filter((object) => object.kind === 'ApplicationSet' && cascades(object))
      .map(({ metadata }) => metadata.name);
  }

  private batch(name: Batch) {
    const known = this.batches.get(name);
    if (known) return known;
    const objects: Record<string, ObjectEntry> = {};
    const placed = (object: ArgoCdObject) => ({
      ...object,
      metadata: { ...object.metadata, namespace: this.namespace },
    });
    const resource = this.applier.add(name, () => {
      const inventory = AppInventory.of(this).at(this);
      const limited = (object: ArgoCdObject) =>
        inventory.excludesDiscovered(object) ? withoutDiscovered(object) : object;
      return sortedEntries(objects).map(([, entry]) =>
        placed(withIntent(limited(withoutEmptyFields(inventory.objectOf(entry))))),
      );
    });
    this.batches.set(name, { resource, objects });
    return { resource, objects };
  }
}
