import type { Construct } from 'constructs';
import { DEFAULT_PROJECT } from '../../argocd/objects';
import { groupName, outsideSystem, teamCluster, type TeamSelection, teamSelectorKey } from '../../argocd/teams';
import { permissionSetName, principalNamespace, principalProblem } from '../../aws/principal';
import { unique } from '../../base/documents';
import * as rules from '../../base/rules';
import { holdsToken } from '../../cluster/manifest-text';
import { checkSelector } from '../../gitops/options';
import { type IRegisteredCluster, nameOfCluster } from '../../inventory/hub';
import type { AccessPolicy } from '../../spoke/access';
import { check, checkEach, checkKnown, refuse } from '../../terraform/refuse';

/** Give `arn` or `permissionSet`. */
export interface TeamPrincipalOptions {
  /** An IAM role or user of any account. */
  readonly arn?: string;
  /** The name of an Identity Center permission set that is assigned to the account of each of the team's clusters. */
  readonly permissionSet?: string;
  /** What the principal may do in the team's namespaces. */
  readonly policy: AccessPolicy;
}

/** Give `clusterSelector`, `clusters` or both. */
export interface TeamOptions {
  /** The repositories that the team may deploy from. Patterns work. */
  readonly sourceRepos: string[];
  /** Argo CD creates each of these on the team's clusters. A pattern such as `retail-*` only permits namespaces. */
  readonly namespaces: string[];
  /**
   * The spokes that have all these labels. A list means any of its values. It never matches the hub.
   * @default - none
   */
  readonly clusterSelector?: Record<string, string | string[]>;
  /**
   * Spokes, or clusters by name. The hub is `in-cluster`.
   * @default - none
   */
  readonly clusters?: (string | IRegisteredCluster)[];
  /**
   * Sign-on groups that may create, change, sync and delete the team's Applications, and read their logs.
   * @default - none
   */
  readonly admins?: string[];
  /**
   * Sign-on groups that may see the team's Applications and their logs.
   * @default - none
   */
  readonly viewers?: string[];
  /**
   * `kubectl` access in the team's namespaces on its EKS clusters, by a name of your choice.
   * @default - none
   */
  readonly principals?: Record<string, TeamPrincipalOptions>;
}

/** @internal What a cluster needs to know in order to let a team's people in. */
export interface TeamSettings extends TeamSelection {
  readonly name: string;
  readonly namespaces: string[];
  readonly principals: Record<string, TeamPrincipalOptions>;
}

/** @internal Throws at `scope` if the options cannot make a confined team. */
export function checkedTeam(scope: Construct, name: string, options: TeamOptions): TeamSettings {
  const { sourceRepos, namespaces, clusterSelector, admins, viewers, principals = {} } = options;
  checkKnown(scope, 'clusters', options.clusters);
  const clusters = unique((options.clusters ?? []).map(nameOfCluster));
  for (const [key, value] of Object.entries({ name, namespaces, clusters, clusterSelector, admins, viewers }))
    if (holdsToken(value)) refuse(scope, key, 'synth must know this in order to keep teams apart; give plain text');
  refuse(scope, 'name', rules.dnsLabel(name));
  if (name === DEFAULT_PROJECT)
    refuse(scope, 'name', 'each Application that names no project would be in this team; give it another name');
  for (const [key, list] of Object.entries({ sourceRepos, namespaces }))
    if (list.length === 0) refuse(scope, key, 'the list is empty, so the team could deploy nothing; add to it');
  if (!clusterSelector && clusters.length === 0)
    refuse(scope, 'clusterSelector', 'the team has no cluster; give clusterSelector, or clusters');
  checkEach(scope, 'namespaces', namespaces, (each) => principalNamespace(each) ?? outsideSystem(each));
  checkEach(scope, 'clusters', clusters, teamCluster);
  checkSelector(scope, clusterSelector, teamSelectorKey);
  checkEach(scope, 'admins', admins, groupName);
  checkEach(scope, 'viewers', viewers, groupName);
  checkKnown(scope, 'principals', principals);
  for (const [key, principal] of Object.entries(principals)) {
    refuse(scope, 'principals', rules.dnsLabel(key));
    refuse(scope, `principals.${key}`, principalProblem(principal)?.message);
    check(scope, `principals.${key}.arn`, principal.arn, rules.principalArn);
    check(scope, `principals.${key}.permissionSet`, principal.permissionSet, permissionSetName);
  }
  return { name, clusters, clusterSelector, namespaces: unique(namespaces), principals };
}
