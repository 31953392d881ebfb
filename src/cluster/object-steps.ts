// The steps in which a script does what the kubectl provider cannot. An apply runs them in this order:
//
//   Hold       stops the sets that may cascade, before any cluster secret changes
//              (Terraform writes the cluster secrets)
//   UndoEdits  takes objects over from Helm, and undoes edits by hand
//              (Terraform applies the projects)
//   Settle     deletes what the code has dropped, decides whose workloads go too, and lets the sets run again
//              (Terraform applies the Applications and sets)
//
// Terraform never deletes an object itself, so no taint or replacement can reach a workload. A destroy runs Teardown.
import { dependable, type ITerraformDependable, Lazy, type TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import type { Document } from '../base/documents';
import { type ObjectsTarget, TARGET_VARIABLE } from '../stored/applied-objects';
import { packagedScript } from '../terraform/assets';
import { addressOf, ExternalData, local, PlainResource, postcondition } from '../terraform/blocks';
import { code, encode, expr, later, text } from '../terraform/encode';
import { explain } from '../terraform/explain';
import { latch } from '../terraform/latch';
import type { ClusterLogin } from './cluster-login';

export interface ObjectStepsProps {
  readonly login: ClusterLogin;
  readonly dependsOn: ITerraformDependable[];
  /** Any of its values may be worked out at synth. */
  readonly target: Record<keyof Omit<ObjectsTarget, 'login'>, unknown>;
  /** What the code wants, for the script to compare. */
  readonly query: Record<string, string>;
  /** What `Settle` comes after, besides the cluster secrets. This is called at synth. */
  readonly beforeSettling: () => TerraformResource[];
  /** What comes after `Settle`. This is called at synth. */
  readonly afterSettling: () => ITerraformDependable[];
}

const idOf = (resource: TerraformResource) => expr`${resource.fqn}.id`;

export class ObjectSteps extends Construct {
  readonly undoEdits: TerraformResource;
  readonly settle: TerraformResource;
  readonly teardown: TerraformResource;
  private readonly script: string[];
  private readonly environment: Document;
  private readonly inspection: string;
  private readonly mayBeSensitive: (() => Document[])[] = [];
  private hold?: TerraformResource;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: ObjectStepsProps,
  ) {
    super(scope, id);
    explain(
      this,
      "A script lists the live objects. It refuses someone else's, finds edits to a spec, and at apply undoes them.",
    );
    const { login, dependsOn } = props;
    this.script = packagedScript(this, 'argocd-objects');
    const target = encode(local(this, 'Target', { login: login._forScripts, ...props.target }));
    this.environment = { [TARGET_VARIABLE]: target };
    const live = new ExternalData(this, 'Objects', {
      program: [...this.script, 'inspect'],
      query: { target, ...props.query },
    });
    if (login._waitsFor.length > 0) live.dependsOn = login._waitsFor.map(dependable);
    postcondition(live, expr`self.result.problems == ""`, code('self.result.problems'));
    const preconditions = () => this.mayBeSensitive.flatMap((conditions) => conditions());
    const produce = () => (preconditions().length > 0 ? preconditions() : undefined);
    live.addOverride('lifecycle.precondition', Lazy.anyValue({ produce }));
    this.inspection = expr`${live.fqn}.result`;

    const stored = encode({ login: login._forDestroy, ...props.target });
    this.teardown = explain(
      new PlainResource(this, 'Teardown', 'terraform_data', { input: stored }, dependsOn),
      "A destroy deletes Argo CD's objects here, and leaves their workloads running.",
    );
    this.teardown.addOverride('provisioner', [this.atDestroy('tear-down', code('self.input'))]);

    const edits = { triggers_replace: expr`jsondecode(${this.inspection}.edits)` };
    this.undoEdits = new PlainResource(this, 'UndoEdits', 'terraform_data', edits, [this.teardown]);
    this.undoEdits.addOverride('provisioner', [this.atApply('claim', expr`jsondecode(${this.inspection}.claim)`)]);
    this.settle = this.addSettle();
  }

  /** Fails the plan before any of `manifests` is stored, if one has a sensitive value. `holdTokens` is called at synth. */
  refuseSensitive(manifests: string, holdTokens: () => boolean): void {
    const keys = expr`[for key, text in ${manifests} : key if issensitive(text)]`;
    const message =
      `${expr`join(", ", ${keys})`} would hold a sensitive value. The state would too, and Argo CD shows an object to ` +
      'all who may read it. Give the workload a Secret instead. If the value is no secret, wrap it in Fn.nonsensitive.';
    const condition = { condition: expr`length(${keys}) == 0`, error_message: text(message) };
    this.mayBeSensitive.push(() => (holdTokens() ? [condition] : []));
  }

  /** Adds the step `Hold`, which only code with a set needs. `cascadingSets` is called at synth. */
  holdSets(cascadingSets: () => string[]): void {
    if (this.hold) return;
    const writes = this.props.login._clusterWrites;
    const settings = later(() => writes.all.map((write) => write.settings));
    this.hold = explain(
      new PlainResource(this, 'Hold', 'terraform_data', { triggers_replace: expr`sha256(jsonencode(${settings}))` }),
      'Before the clusters change, this stops each set that may delete workloads. Settle lets it run again.',
    );
    this.hold.addOverride('provisioner', [this.atApply('hold', { CASCADING_SETS: encode(later(cascadingSets)) })]);
    writes.addHold(this.hold);
  }

  private addSettle(): TerraformResource {
    const { login, target, beforeSettling, afterSettling } = this.props;
    const stored = encode({ login: login._forDestroy, namespace: target.namespace, owner: target.owner });
    const scope = explain(
      new Construct(this, 'Settle'),
      'This is the only step that deletes an object or a workload, and it shows each by name. It runs when the script finds work for it.',
    );
    // A secret that was told to wait for the Applications cannot also come before them.
    const clusterWrites = () =>
      login._clusterWrites.all.filter(({ dependsOn }) => !afterSettling().some((each) => dependsOn?.includes(each)));
    const due = latch(scope, 'Due', expr`jsondecode(${this.inspection}.is_due)`);
    const identities = later(() => clusterWrites().map((write) => write.identities));
    const triggers = later(() => (this.hold ? [due, idOf(this.hold), expr`sha256(jsonencode(${identities}))`] : [due]));
    const settle = new PlainResource(scope, 'Resource', 'terraform_data', {
      input: expr`${{ deletions: expr`jsondecode(${this.inspection}.deletions)`, target: stored }}`,
      triggers_replace: expr`${triggers}`,
    });
    // The list is empty again once the step has run, and that is no change.
    settle.lifecycle = { ignoreChanges: ['input'] };

    const earlier = () => [this.undoEdits, ...beforeSettling(), ...clusterWrites().map(({ resource }) => resource)];
    settle.addOverride('depends_on', Lazy.anyValue({ produce: () => earlier().map(addressOf) }));
    const run = this.atApply('settle', expr`jsondecode(${this.inspection}.settlement)`);
    // Terraform deletes a secret before it runs Hold, and destroys this before that. The login in the state may have
    // been replaced since, so a failure here must not block the apply.
    const holdFirst = this.atDestroy('hold-from-state', code('self.input.target'), 'continue');
    settle.addOverride('provisioner', Lazy.anyValue({ produce: () => (this.hold ? [run, holdFirst] : [run]) }));
    return settle;
  }

  /** The script is the provisioner's interpreter, so no shell sees its input. */
  private atApply(command: string, variables: unknown): Document {
    const environment = expr`merge(${variables}, ${this.environment})`;
    return { 'local-exec': { interpreter: this.script, command, environment } };
  }

  private atDestroy(command: string, target: string, onFailure?: 'continue'): Document {
    const environment = { [TARGET_VARIABLE]: target };
    return { 'local-exec': { when: 'destroy', on_failure: onFailure, interpreter: this.script, command, environment } };
  }
}
