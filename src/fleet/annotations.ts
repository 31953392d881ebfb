// Works out each cluster's annotations: which defaults apply to it, and what their placeholders stand for.
import { type KeyPath, show } from '../base/problems';
import { type FilledTemplate, fillTemplate } from '../base/templates';
import type { AwsTarget } from './accounts';
import type { SpokeSettings } from './schema/fleet';

type Written = NonNullable<SpokeSettings['annotations']>;

/** Text, a parameter to read, or a value that the spoke's stack gets in some other way. */
export type AnnotationValue = string | { readonly ssm: string } | { readonly fromSpoke: true };

export interface ResolvedAnnotation {
  readonly value: AnnotationValue;
  /** Where the fleet says it. */
  readonly path: KeyPath;
  /** Why it cannot work for this cluster. */
  readonly problem?: string;
}

export type ResolvedAnnotations = Readonly<Record<string, ResolvedAnnotation>>;

/** One of the places that give a cluster annotations. */
export interface AnnotationLayer {
  /** Leads to the section that has the key `annotations`. */
  readonly path: KeyPath;
  readonly annotations?: Written;
  /** An annotation of this layer is left out for a cluster that it cannot apply to. */
  readonly isDefault?: boolean;
}

export interface AnnotatedCluster {
  readonly id: string;
  readonly name: string;
  readonly eksName?: string;
  /** Absent for a cluster that belongs to no account. */
  readonly target?: AwsTarget;
  /** Whether a stack of its own publishes its values. Otherwise the registry reads its parameters. */
  readonly hasSpokeStack: boolean;
}

type Filled = Omit<FilledTemplate, 'value'> & { readonly value: AnnotationValue };

const fill = (template: string, { id, name, eksName, target }: AnnotatedCluster) =>
  fillTemplate(template, { ...target, id, name, cluster: eksName });

function filled(written: Written[string], cluster: AnnotatedCluster): Filled {
  if (typeof written === 'string') return { value: written };
  if (written.template !== undefined) return fill(written.template, cluster);
  if (written.ssm === undefined)
    return { value: { fromSpoke: true }, lack: cluster.hasSpokeStack ? undefined : "fromSpoke needs a spoke's stack" };
  const { value: ssm, ...faults } = fill(written.ssm, cluster);
  return { value: { ssm }, ...faults };
}

/** A later layer's annotation replaces an earlier one's whole. */
export function resolveAnnotations(cluster: AnnotatedCluster, layers: readonly AnnotationLayer[]): ResolvedAnnotations {
  const resolved = new Map<string, ResolvedAnnotation>();
  for (const { path, annotations = {}, isDefault } of layers) {
    for (const [key, written] of Object.entries(annotations)) {
      if (written === undefined) continue;
      const { value, mistake, lack } = filled(written, cluster);
      if (lack && isDefault && !mistake) continue;
      const problem = mistake ?? (lack && `${lack}, and ${show(cluster.id)} has none; give the value as text`);
      resolved.set(key, { value, path: [...path, 'annotations', key], problem });
    }
  }
  return Object.fromEntries(resolved);
}

/** Sorts annotations by where their values come from. */
export function bySource(annotations: ResolvedAnnotations) {
  const texts: Record<string, string> = {};
  const parameters: Record<string, string> = {};
  /** The keys whose values only Terraform knows. */
  const unknownKeys: string[] = [];
  for (const [key, { value }] of Object.entries(annotations)) {
    if (typeof value === 'string') texts[key] = value;
    else unknownKeys.push(key);
    if (typeof value === 'object' && 'ssm' in value) parameters[key] = value.ssm;
  }
  return { texts, parameters, unknownKeys };
}
