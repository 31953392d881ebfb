import { resolve } from 'node:path';
import { type ITerraformDependable, TerraformAsset, TerraformOutput } from 'cdktf';
import { Construct } from 'constructs';
import type { ClusterLogin } from '../kubernetes/cluster-login';
import {
  baseValues,
  type Component,
  DEFAULT_CHART,
  DEFAULT_CHART_REPOSITORY,
  DEFAULT_RELEASE_NAME,
  defaultServiceAccount,
  IDENTITY_COMPONENTS,
  isLocalChart,
  localChartProblem,
  serviceAccountName,
  valuesProblems,
  VERSION_REQUIRED,
} from '../model/chart-values';
import { mergeDocuments, unique } from '../model/documents';
import { ROLE_ANNOTATION } from '../model/names';
import { KubernetesAnnotations, Release } from '../terraform/bindings';
import { encode, text } from '../terraform/encode';
import { refuse } from '../terraform/refuse';

/** On the pods, so that they restart when their identity changes. The chart's own checksums miss that. */
const FINGERPRINT_ANNOTATION = 'argocd-fleet/identity';

export interface HelmInstallationOptions {
  /** The chart's version, not Argo CD's. Required unless `chart` is a local folder. */
  readonly version?: string;
  /**
   * A chart's name, an `oci://` address, or a local folder: absolute, or starting with `./` or `../`.
   * @default "argo-cd"
   */
  readonly chart?: string;
  /** @default - the Argo project's */
  readonly repository?: string;
  /** @default "argocd" */
  readonly releaseName?: string;
  /**
   * Wait for the pods to be ready.
   * @default true
   */
  readonly wait?: boolean;
  /** @default 600 */
  readonly timeoutSeconds?: number;
  /**
   * Redis HA, and two replicas of each server. It needs three nodes.
   * @default false
   */
  readonly highAvailability?: boolean;
  /**
   * The number of application controllers.
   * @default 1
   */
  readonly shards?: number;
  /**
   * Helm values, merged over the library's.
   * @default - none
   */
  readonly values?: Record<string, unknown>;
}

/** The service accounts of an Argo CD that is already there. */
export interface ServiceAccountNames {
  /** @default "argocd-server" */
  readonly server?: string;
  /** @default "argocd-application-controller" */
  readonly controller?: string;
  /** @default "argocd-applicationset-controller" */
  readonly applicationSet?: string;
}

/** @internal */
export interface InstallContext {
  readonly login: ClusterLogin;
  readonly namespace: string;
  readonly identity: string;
  /** For the service accounts' annotation; absent when they get none. */
  readonly annotatedRole?: string;
  readonly fingerprint: string;
  readonly dependsOn: ITerraformDependable[];
}

const perComponent = <Value>(value: (component: Component) => Value) =>
  Object.fromEntries(IDENTITY_COMPONENTS.map((component) => [component, value(component)]));

function installChart(scope: Construct, options: HelmInstallationOptions, context: InstallContext): Release {
  const { chart = DEFAULT_CHART, releaseName = DEFAULT_RELEASE_NAME, values = {} } = options;
  const isLocal = isLocalChart(chart);
  if (!options.version && !isLocal) refuse(scope, 'version', VERSION_REQUIRED);
  if (isLocal) refuse(scope, 'chart', localChartProblem(chart));
  refuse(scope, 'values', valuesProblems(values, releaseName, context.namespace)[0]);

  const identityValues = perComponent(() => ({
    podAnnotations: { [FINGERPRINT_ANNOTATION]: context.fingerprint },
    serviceAccount: context.annotatedRole && { annotations: { [ROLE_ANNOTATION]: context.annotatedRole } },
  }));
  const localChart = () => new TerraformAsset(scope, 'Chart', { path: resolve(chart) });
  return new Release(scope, 'Release', {
    provider: context.login.helm,
    name: releaseName,
    namespace: context.namespace,
    createNamespace: true,
    chart: isLocal ? `./${localChart().path}` : text(chart),
    repository: isLocal || chart.includes('://') ? undefined : text(options.repository ?? DEFAULT_CHART_REPOSITORY),
    version: options.version,
    wait: options.wait ?? true,
    timeout: options.timeoutSeconds ?? 600,
    maxHistory: 10,
    // A first install that failed leaves its name taken. This reuses only such a name, never a working release.
    replace: true,
    values: [encode(mergeDocuments(baseValues(options), identityValues, values))],
    dependsOn: context.dependsOn,
  });
}

function joinExisting(scope: Construct, names: Record<string, string>, context: InstallContext): undefined {
  const { namespace, annotatedRole, identity } = context;
  if (identity === 'existing') return undefined;
  if (annotatedRole !== undefined) {
    const annotations = new Construct(scope, 'Annotation');
    for (const [component, name] of Object.entries(names)) {
      if (Object.keys(names).find((key) => names[key] === name) !== component) continue;
      new KubernetesAnnotations(annotations, component, {
        provider: context.login.kubernetes,
        apiVersion: 'v1',
        kind: 'ServiceAccount',
        metadata: { name, namespace },
        annotations: { [ROLE_ANNOTATION]: annotatedRole },
        fieldManager: 'argocd-fleet',
        dependsOn: context.dependsOn,
      });
    }
  }
  new TerraformOutput(scope, 'RestartPods', {
    description: 'Pods get their identity when they start: run these after it has changed',
    value: unique(Object.values(names)).map(
      (name) => `kubectl -n ${namespace} delete pods --field-selector spec.serviceAccountName=${name}`,
    ),
  });
  return undefined;
}

/** Where Argo CD comes from. */
export class ArgoCdInstallation {
  /** Install it from the argo-cd Helm chart. */
  static helm(options: HelmInstallationOptions): ArgoCdInstallation {
    const { values = {}, releaseName = DEFAULT_RELEASE_NAME } = options;
    return new ArgoCdInstallation(
      perComponent((component) => serviceAccountName(values, releaseName, component)),
      (scope, context) => installChart(scope, options, context),
    );
  }

  /** It is already there. The stack's output says which pods to restart. */
  static existing(serviceAccounts: ServiceAccountNames = {}): ArgoCdInstallation {
    const names = perComponent((component) => serviceAccounts[component] ?? defaultServiceAccount(component));
    return new ArgoCdInstallation(names, (scope, context) => joinExisting(scope, names, context));
  }

  private constructor(
    /** The service accounts that get the hub role, by component. */
    readonly serviceAccounts: Record<string, string>,
    /** @internal */
    readonly _install: (scope: Construct, context: InstallContext) => Release | undefined,
  ) {}
}
