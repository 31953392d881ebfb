// What the stacks hand to their scripts. A removal is read back from Terraform's state, so later releases must understand it.
import type { AwsAuthRow } from '../aws/aws-auth-rows';

/** How a script that Terraform runs reaches an API server: by its address and a login, or by a kubeconfig. */
export interface ScriptLogin {
  readonly host?: string;
  readonly ca?: string;
  readonly token?: string;
  /** The JSON of a command that prints a token. */
  readonly exec?: string;
  readonly kubeconfig?: string;
  readonly context?: string;
}

/**
 * A login that a state keeps for a script that runs at destroy, so later releases must understand it. It holds no
 * token, address or CA, since those would be out of date by then.
 */
export type StoredLogin =
  | Pick<ScriptLogin, 'kubeconfig' | 'context'>
  | { readonly eks: Pick<ClusterRequest, 'clusterName' | 'region' | 'account' | 'login'> };

/** The environment variable that carries a request, as JSON. */
export const REQUEST_VARIABLE = 'AWS_AUTH_REQUEST';

export interface AssumedRole {
  readonly roleArn: string;
  readonly externalId?: string;
  /** Session tags. */
  readonly tags?: Readonly<Record<string, string>>;
}

export interface RoleChainLogin {
  readonly deployRole?: string;
  readonly externalId?: string;
  readonly profile?: string;
  /** The roles to assume, in order, on the way to `deployRole`. */
  readonly viaRoles?: readonly AssumedRole[];
}

export interface ClusterRequest {
  readonly clusterName: string;
  readonly region: string;
  /** Tells a deleted cluster from credentials of another account. */
  readonly account?: string;
  /** Tells the cluster from a rebuilt one of the same name. */
  readonly endpoint?: string;
  readonly login: RoleChainLogin;
  readonly timeoutSeconds: number;
  readonly owner: string;
}

export interface RowRequest extends ClusterRequest {
  /** The row's stable name among its owner's. */
  readonly id: string;
  /** `keep`: the row stays when nothing asks for it any more. */
  readonly row: AwsAuthRow & { readonly keep: boolean };
  /** The `missing` of the inspection that led to this write. */
  readonly missing?: string;
}

/** What a plan reads of one row. Both are empty when there is nothing to say. */
export interface RowInspection {
  /** Says when the row was last found absent. */
  readonly missing: string;
  /** What the plan warns of. */
  readonly problem: string;
}

/** The environment variable that carries a request, as JSON. */
export const TOKEN_VARIABLE = 'TOKEN_REQUEST';

/** What Terraform writes to a token's parameter, until the script has put the token there. */
export const TOKEN_PLACEHOLDER = 'not published yet';

/** Where a spoke's token is. */
export interface TokenSource {
  readonly login: ScriptLogin;
  readonly serviceAccount: string;
  /** A token dies with its service account, even if another one takes the name. */
  readonly uid: string;
  readonly version: number;
}

export interface ParameterTarget {
  readonly name: string;
  /** Tells the parameter from one of the same name in another account. */
  readonly arn: string;
  readonly key: string;
  /** Starts the parameter's description, which ends in the version that the script wrote. */
  readonly description: string;
  readonly profile?: string;
  readonly roles: readonly AssumedRole[];
}

export interface SecretTarget {
  readonly login: ScriptLogin;
  readonly namespace: string;
  readonly name: string;
}

/** The environment variable that carries a request, as JSON. */
export const FENCE_VARIABLE = 'FENCE_REQUEST';

export interface FenceRequest {
  readonly login: ScriptLogin;
  /** Of the admission policy and of its binding. */
  readonly name: string;
  readonly isUp: boolean;
  /** The username of the primary's token. */
  readonly serviceAccount: string;
  /** Starts the ARN of each session of the primary's hub role. */
  readonly sessions: string;
  /** What the primary is told. */
  readonly message: string;
}

/** The environment variable that carries a request, as JSON. */
export const NAMESPACES_VARIABLE = 'NAMESPACES_REQUEST';

export interface NamespacesRequest {
  readonly login: ScriptLogin;
  readonly names: readonly string[];
}

export interface AdoptionRequest extends Pick<ClusterRequest, 'clusterName' | 'region' | 'account' | 'login'> {
  readonly roleArn: string;
  /** Where the role is to become an admin. Absent for the whole cluster. */
  readonly namespaces?: readonly string[];
}
