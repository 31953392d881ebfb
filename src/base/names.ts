import { createHash } from 'node:crypto';
import { type AwsAccount, iamArn } from './arn';

export const IN_CLUSTER_NAME = 'in-cluster';
export const IN_CLUSTER_SERVER = 'https://kubernetes.default.svc';
/** Where a token spoke keeps Argo CD's service account and its token. */
export const TOKEN_NAMESPACE = 'kube-system';
/** Kubernetes' own. Every cluster has these, and `default`. */
export const KUBE_NAMESPACES = ['kube-system', 'kube-public', 'kube-node-lease'];
export const DEFAULT_NAMESPACE = 'argocd';
export const SECRET_TYPE_LABEL = 'argocd.argoproj.io/secret-type';
export const ROLE_ANNOTATION = 'eks.amazonaws.com/role-arn';
/** `<fleet>/<key>` on each secret of a registry. An annotation, since a label could change what selectors match. */
export const OWNER_ANNOTATION = 'argocd-fleet/owner';
/** On a cluster secret that the registry wrote through write-only arguments. */
export const WRITE_ONLY_ANNOTATION = 'argocd-fleet/write-only';
/** On a cluster's secret, it makes the application controller leave that cluster alone. */
export const PAUSE_ANNOTATION = 'argocd.argoproj.io/skip-reconcile';
/** On a cluster's secret that is paused only because its hub is an idle standby. */
export const IDLE_ANNOTATION = 'argocd-fleet/idle';

export const ROLE_NAME_LIMIT = 64;
export const HASH_LENGTH = 8;
const ROLE_STEM_LIMIT = 40;

/** How the roles that the library creates are named and bounded. */
export interface IamOptions {
  /** @default "/" */
  readonly path?: string;
  /** @default - none */
  readonly namePrefix?: string;
  /**
   * A managed policy's name, looked for in the role's own account, or its ARN. `argocd-fleet roles` writes one that is
   * named `argocd-<fleet>.boundary`.
   * @default - none
   */
  readonly permissionsBoundary?: string;
}

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, HASH_LENGTH);
}

/** Cuts a name to fit and adds a hash of the whole, so that different names stay different. */
export function shorten(name: string, limit: number, separator = '-'): string {
  return name.length <= limit ? name : `${name.slice(0, limit - HASH_LENGTH - 1)}${separator}${shortHash(name)}`;
}

// Fleet names and spoke ids hold no "." or "_". So no fleet's wildcard matches another fleet's roles, and a
// shortened name never equals an unshortened one.
function roleStem(fleet: string, iam: IamOptions): string {
  return shorten(`${iam.namePrefix ?? ''}argocd-${fleet}`, ROLE_STEM_LIMIT, '_');
}

export const hubRoleName = (fleet: string, iam: IamOptions) => `${roleStem(fleet, iam)}.hub`;
export const registrarRoleName = (fleet: string, iam: IamOptions) => `${roleStem(fleet, iam)}.registrar`;
export const readerRoleName = (fleet: string, iam: IamOptions) => `${roleStem(fleet, iam)}.reader`;
export const ecrRoleName = (fleet: string, iam: IamOptions) => `${roleStem(fleet, iam)}.ecr`;
export const spokeRolePrefix = (fleet: string, iam: IamOptions) => `${roleStem(fleet, iam)}.spoke.`;

export function spokeRoleName(fleet: string, id: string, iam: IamOptions): string {
  const prefix = spokeRolePrefix(fleet, iam);
  return prefix + shorten(id, ROLE_NAME_LIMIT - prefix.length, '_');
}

/** The hub role may assume only `.spoke.` roles, so its policy never covers one of these. */
const addOnRoleName = (kind: string) => (fleet: string, clusterId: string, key: string, iam: IamOptions) => {
  const prefix = `${roleStem(fleet, iam)}.${kind}.`;
  return prefix + shorten(`${clusterId}.${key}`, ROLE_NAME_LIMIT - prefix.length, '_');
};
export const podRoleName = addOnRoleName('pod');
export const nodeRoleName = addOnRoleName('node');

const EVENT_RULE_NAME_LIMIT = 64;

/** The name of an add-on's queue, and of the rule that fills it. SQS takes no dot. */
export const queueName = (fleet: string, clusterId: string, key: string) =>
  shorten(`${shorten(`argocd-${fleet}`, ROLE_STEM_LIMIT)}_${clusterId}_${key}`, EVENT_RULE_NAME_LIMIT, '_');

export function roleArn(account: AwsAccount, iam: IamOptions, name: string): string {
  return iamArn(account, `role${iam.path ?? '/'}${name}`);
}

type RoleHome = AwsAccount & { readonly iam: IamOptions };

export const dedicatedRoleArn = (fleet: string, id: string, home: RoleHome) =>
  roleArn(home, home.iam, spokeRoleName(fleet, id, home.iam));
export const derivedHubRoleArn = (fleet: string, home: RoleHome) =>
  roleArn(home, home.iam, hubRoleName(fleet, home.iam));

/** Matches every spoke role of one fleet in one account. */
export function spokeRolePattern(fleet: string, account: AwsAccount, iam: IamOptions): string {
  return roleArn(account, iam, `${spokeRolePrefix(fleet, iam)}*`);
}

export function boundaryArn(account: AwsAccount, policy: string): string {
  return policy.startsWith('arn:') ? policy : iamArn(account, `policy/${policy.replace(/^\//, '')}`);
}

/** A boundary that is named like this is written by `argocd-fleet roles`. Any other is the user's own. */
export const suggestedBoundary = (fleet: string) => `argocd-${fleet}.boundary`;
export const isGeneratedBoundary = (policy: string) => /argocd-[^/]+\.boundary$/.test(policy);

export const stackNames = {
  hub: (fleet: string) => `${fleet}-hub`,
  spoke: (fleet: string, id: string) => `${fleet}-spoke-${id}`,
  account: (fleet: string, account: string) => `${fleet}-account-${account}`,
  registry: (fleet: string) => `${fleet}-registry`,
  network: (fleet: string, account: string, region: string) => `${fleet}-network-${account}-${region}`,
};

export const ecrLoginName = (fleet: string) => `${fleet}-ecr-login`;
export const clusterSecretName = (fleet: string, id: string) => `${fleet}-cluster-${id}`;
export const repositorySecretName = (fleet: string, name: string) => `${fleet}-repo-${name}`;

/** Equal for two spellings of one API server's address. */
export function serverKey(server: string): string {
  return server
    .toLowerCase()
    .replace(/\/+$/, '')
    .replace(/^(https:\/\/[^/]*?)\.?(:443)?(\/.*)?$/, '$1$3');
}

/** Matches a `serverKey` that names the hub's own API server from inside. Valid in JavaScript and in Terraform. */
export const IN_CLUSTER_PATTERN = '^https://(kubernetes(\\.default(\\.svc(\\.[^/:]*)?)?)?\\.?)(:[0-9]+)?(/.*)?$';

/** Starts the names of a spoke's objects in its cluster. With the id, a retired spoke cannot remove its successor's. */
export const inClusterName = (fleetName: string, spokeId: string) => `argocd-${fleetName}.${spokeId}`;

export const DEFAULT_PREFIX = '/argocd-fleet';

/** `origin` of a record written by the app that also owns the registry. Any other origin is a publisher's name. */
export const FLEET_ORIGIN = 'fleet';

export class RecordPaths {
  readonly root: string;
  readonly hub: string;
  readonly clusters: string;
  readonly tokens: string;
  readonly values: string;

  constructor(fleet: string, prefix = DEFAULT_PREFIX) {
    this.root = `${prefix}/${fleet}`;
    this.hub = `${this.root}/hub`;
    this.clusters = `${this.root}/clusters`;
    this.tokens = `${this.root}/tokens`;
    this.values = `${this.root}/values`;
  }

  cluster(account: string, id: string): string {
    return `${this.clusters}/${account}/${id}`;
  }

  token(account: string, id: string): string {
    return `${this.tokens}/${account}/${id}`;
  }

  valuesOf(account: string, id: string): string {
    return `${this.values}/${account}/${id}`;
  }
}

export const siteName = (fleet: string, id: string) => `${fleet}-tanzu-${id}`;
