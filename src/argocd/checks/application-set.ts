// Checks an ApplicationSet by generating its Applications as Argo CD would, as far as synth can.
import { type Document, listAt, valueAt } from '../../base/documents';
import { Findings, type KeyPath, show } from '../../base/problems';
import type { KnownCluster } from '../cluster-metadata';
import { applicationSetObject, type ArgoCdObject, cascades, setPolicyProblem, type SetSettings } from '../objects';
import { Expansion, type GeneratedApplication } from '../sets/expansion';
import { SetTemplates } from '../sets/templates';
import { isKnownText, withUnknowns } from '../templates/values';
import { checkSetLimits } from './set-limits';

export interface CheckedSet {
  readonly applications: readonly GeneratedApplication[];
  /** Their paths start at the set's options. */
  readonly findings: Findings;
  /** What running the templates has shown of them. */
  readonly templates: SetTemplates;
}

/** Where the user wrote a field of the set's spec, if they did. */
function pathInOptions(options: SetSettings, path: KeyPath): KeyPath | undefined {
  const inWorkload = path[0] === 'template' && path[1] === 'spec' ? path.slice(2) : [];
  if (options.clusterSelector && path[0] === 'generators')
    return ['clusterSelector', ...(path[4] === 'matchLabels' ? path.slice(5) : [])];
  const candidates = [
    ['spec', ...path],
    path,
    inWorkload.join('.') === 'destination.namespace' ? ['namespace'] : inWorkload,
  ];
  return candidates.find((candidate) => candidate.length > 0 && valueAt(options, ...candidate) !== undefined);
}

/** Like `pathInOptions`, for a field that may be absent. */
function nearestPath(options: SetSettings, path: KeyPath): KeyPath {
  for (let length = path.length; length > 0; length--) {
    const found = pathInOptions(options, path.slice(0, length));
    if (found) return [...found, ...path.slice(length)];
  }
  return path.join('.') === 'template.spec.source' ? ['source'] : path;
}

function checkDeletion(options: SetSettings, set: ArgoCdObject, findings: Findings): void {
  findings.error(['syncPolicy'], setPolicyProblem(options));
  if (options.cascadeDelete === false && cascades(set)) {
    const cause = 'preserveResourcesOnDeletion: false, or a finalizer in the template, deletes workloads all the same';
    findings.error(['cascadeDelete'], `${cause}; remove that, or set this to true`);
  }
  if (options.cascadeDelete === true && !cascades(set))
    findings.error(['cascadeDelete'], 'spec.syncPolicy.preserveResourcesOnDeletion overrides this; keep one');
}

/** Runs the set for these clusters. `hasOtherClusters` says that it may select more, which synth cannot see. */
export function checkApplicationSet(
  name: string,
  options: SetSettings,
  clusters: readonly KnownCluster[],
  hasOtherClusters = false,
): CheckedSet {
  const [findings, inSpec] = [new Findings(), new Findings()];
  const set = applicationSetObject(name, options);
  checkDeletion(options, set, findings);
  const spec = withUnknowns(set.spec) as Document;
  checkSetLimits(spec, inSpec);
  for (const option of listAt(spec, 'goTemplateOptions').filter(isKnownText)) {
    if (spec.goTemplate === true && !/^missingkey=(default|invalid|zero|error)$/.test(option))
      inSpec.error(['goTemplateOptions'], `Go has no option ${show(option)}; use missingkey=error, or missingkey=zero`);
  }

  const isOurDefault = (field: KeyPath) => field[0] === 'template' && !pathInOptions(options, field);
  const templates = new SetTemplates(spec, clusters, hasOtherClusters, isOurDefault);
  // What a faulty selector matches would mislead.
  const applications = inSpec.errors.length === 0 ? new Expansion(spec, templates).applications : [];
  templates.reportTo(inSpec);

  for (const { path, message } of inSpec.errors) findings.error(nearestPath(options, path), message);
  for (const { path, message } of inSpec.warnings) findings.warn(nearestPath(options, path), message);
  return { applications, findings, templates };
}
