import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import type * as argo from '../argocd/fields.generated';
import { applicationSetObject, generatorProblem } from '../argocd/objects';
import type { IRegisteredCluster } from '../inventory/hub';
import { checkArguments } from '../terraform/arguments';
import { checkFlags, refuse } from '../terraform/refuse';
import { checkSelector, plainOptions, type WorkloadOptions, type WorkloadPlacement } from './options';

/** Give one of `clusterSelector`, `clusters` and `generators`. Fields without a description are Argo CD's own. */
export interface ApplicationSetOptions extends WorkloadOptions {
  /** An Application for each cluster that has all these labels. A list means any of its values. */
  readonly clusterSelector?: Record<string, string | string[]>;
  /** An Application for each of these spokes, or clusters by name. */
  readonly clusters?: (string | IRegisteredCluster)[];
  readonly generators?: argo.ApplicationSetGenerator[];
  /**
   * `false` keeps `{{name}}`-style templates working.
   * @default - true, unless a set that is pasted under `spec` has such templates
   */
  readonly goTemplate?: boolean;
  /** @default - ["missingkey=error"], unless a set that is pasted under `spec` has its own `goTemplate` */
  readonly goTemplateOptions?: string[];
  /** Merged over the generated template, which names each Application `<set>-<cluster>`. */
  readonly template?: argo.ApplicationSetTemplate;
  readonly templatePatch?: string;
  readonly strategy?: argo.ApplicationSetStrategy;
  readonly preservedFields?: argo.ApplicationPreservedFields;
  readonly ignoreApplicationDifferences?: argo.ApplicationSetResourceIgnoreDifferences[];
  readonly applyNestedSelectors?: boolean;
}

export interface ApplicationSetProps extends ApplicationSetOptions, WorkloadPlacement {}

/** One deployment to many clusters. Workloads outlive their Applications unless `cascadeDelete` is set. */
export class ApplicationSet extends Construct {
  readonly name: string;
  /** The Terraform resource that applies it. Depend on this to come after it. */
  readonly resource: TerraformResource;

  constructor(scope: Construct, id: string, props: ApplicationSetProps) {
    checkArguments('ApplicationSet', scope, id, props);
    super(scope, id);
    checkFlags(this, props, 'cascadeDelete');
    checkSelector(this, props.clusterSelector);
    const options = plainOptions(this, 'ApplicationSet', props);
    this.name = options.name ?? id;
    refuse(this, 'generators', generatorProblem(options));
    this.resource = props.gitOps._addObject(this, applicationSetObject(this.name, options), { options });
  }
}
