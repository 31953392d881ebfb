// Whether Argo CD's rights in a cluster reach as far as its secret claims.
import type { AccessPolicy } from '../../live/aws-facts';
import type { ClusterSecret } from '../../live/cluster-secret';
import type { LiveHub } from '../../live/hub';
import type { KubernetesReader, Subject } from '../../live/kubernetes-facts';
import type { Eks } from '../../live/locate';
import { ifSeen } from '../../live/unseen';
import { listed, shell } from '../../terminal';
import { matches } from '../policy/conditions';
import { broken, type Checklist, type Fix, ok, type Result } from '../report';
import { grantCommand, type Mapping } from './access';
import { roleName } from './wording';

type Reach = 'all' | 'some' | 'none';
/** A namespace, or `undefined` for the whole cluster. */
type Scope = string | undefined;

const COMMON_KINDS = [
  { group: 'apps', resource: 'deployments' },
  { group: '', resource: 'configmaps' },
];
const GENERAL_POLICY = /^AmazonEKS(Admin|AdminView|Edit|View)Policy$/;

function scopesOf({ namespaces, clusterResources }: ClusterSecret): Scope[] {
  return namespaces.length === 0 ? [undefined] : [...namespaces, ...(clusterResources ? [undefined] : [])];
}

/** Argo CD lists and watches before it does anything else, so listing is what decides whether it connects. */
async function reachByRbac(
  api: KubernetesReader,
  secret: ClusterSecret,
  namespace: Scope,
  subject?: Subject,
): Promise<Reach> {
  const may = (kind: { group: string; resource: string }) => api.may({ verb: 'list', namespace, ...kind }, subject);
  if (await may({ group: '*', resource: '*' })) return 'all';
  const onlyClusterScoped = namespace === undefined && secret.namespaces.length > 0;
  for (const kind of onlyClusterScoped ? [{ group: '', resource: 'namespaces' }] : COMMON_KINDS) {
    if (await may(kind)) return 'some';
  }
  return 'none';
}

function reachByPolicies(policies: readonly AccessPolicy[], scope: Scope): Reach {
  const inScope = policies.filter(
    ({ namespaces }) =>
      !namespaces ||
      (scope !== undefined && namespaces.some((pattern) => matches(pattern, scope, { wildcards: true }))),
  );
  if (inScope.some(({ name }) => name === 'AmazonEKSClusterAdminPolicy')) return 'all';
  return inScope.some(({ name }) => GENERAL_POLICY.test(name)) ? 'some' : 'none';
}

function bindCommands({ user, groups }: Subject, scopes: readonly Scope[]): string[] {
  const group = groups.find((name) => !name.startsWith('system:'));
  const grant = [
    'argocd-fleet-doctor',
    '--clusterrole',
    'cluster-admin',
    ...(group ? ['--group', group] : ['--user', user]),
  ];
  if (scopes.includes(undefined)) return [shell`kubectl create clusterrolebinding ${grant}`];
  return scopes.map((namespace = '') => shell`kubectl -n ${namespace} create rolebinding ${grant}`);
}

export interface RightsContext {
  readonly hub: LiveHub;
  readonly list: Checklist;
  readonly secret: ClusterSecret;
}

interface Grantee {
  readonly name: string;
  reach(scope: Scope): Promise<Reach>;
  /** Set when it is known to have been granted nothing. */
  readonly ungranted?: string;
  grant(missing: readonly Scope[]): Fix;
}

function describe(scopes: readonly Scope[], { namespaces }: ClusterSecret): string {
  return listed(
    scopes.map((scope) => scope ?? (namespaces.length > 0 ? 'cluster-scoped objects' : 'the whole cluster')),
  );
}

async function judge({ hub, list, secret }: RightsContext, grantee: Grantee): Promise<Result> {
  const scopes = scopesOf(secret);
  const reaches: Reach[] = [];
  for (const scope of scopes) reaches.push(await grantee.reach(scope));
  const missing = scopes.filter((_, index) => reaches[index] === 'none');
  if (missing.length > 0) {
    const { fix, ...more } = grantee.grant(missing);
    if (grantee.ungranted && missing.length === scopes.length) return broken('no-rights', grantee.ungranted, fix, more);
    const detail = `the secret claims ${describe(scopes, secret)}, but ${grantee.name} has no rights for ${describe(missing, secret)}`;
    return broken('rights-too-narrow', detail, `narrow the secret's namespaces, or ${fix}`, more);
  }
  if (reaches.includes('some')) {
    const settings = await ifSeen(() => hub.api.configMap(hub.namespace, 'argocd-cm'));
    if (!settings?.['resource.respectRBAC'] && !settings?.['resource.inclusions']) {
      list.warn(
        'partial-rights',
        `${grantee.name} may not list every kind, and one refusal fails Argo CD's cache of the cluster`,
        'set resource.respectRBAC: normal in argocd-cm',
      );
    }
  }
  return ok(`${grantee.name} has rights for ${describe(scopes, secret)}`);
}

export async function checkRoleRights(context: RightsContext, eks: Eks, mapping: Mapping): Promise<Result> {
  const { secret } = context;
  const { entry, roleArn } = mapping;
  const policies = entry ? await eks.aws.accessPolicies(eks.cluster, roleArn) : [];
  const subject = { user: mapping.user, groups: [...mapping.groups, 'system:authenticated'] };
  // EKS's own username holds the session's name, which is random, so no binding can name it.
  const bindable = mapping.groups.length > 0 || !mapping.user.includes('{{SessionName');
  return judge(context, {
    name: roleName(roleArn),
    ungranted:
      entry && policies.length === 0 && mapping.groups.length === 0
        ? `the access entry of ${roleName(roleArn)} has no policy and no group, so it may log in and do nothing`
        : undefined,
    async reach(scope) {
      const byPolicy = reachByPolicies(policies, scope);
      return byPolicy !== 'none' || !bindable ? byPolicy : reachByRbac(await eks.api(), secret, scope, subject);
    },
    grant: (missing) =>
      entry
        ? { fix: 'associate a policy that covers it', commands: [grantCommand(eks.cluster, roleArn, secret)] }
        : { fix: `bind a role on ${eks.cluster.name}`, commands: bindCommands(mapping, missing) },
  });
}

export function checkOwnRights(context: RightsContext, api: KubernetesReader, self: Subject): Promise<Result> {
  return judge(context, {
    name: self.user,
    reach: (scope) => reachByRbac(api, context.secret, scope),
    grant: (missing) => ({ fix: 'bind a role on that cluster', commands: bindCommands(self, missing) }),
  });
}
