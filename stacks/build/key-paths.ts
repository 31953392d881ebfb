// The way from a construct's problem back to the key of the fleet that it was built from.
import { valueAt } from '../../src/base/documents';
import { IN_CLUSTER_NAME } from '../../src/base/names';
import type { KeyPath, Problem } from '../../src/base/problems';
import type { ResolvedSpoke } from '../../src/fleet/resolve';
import type { FleetProps } from '../../src/fleet/schema/fleet';
import { nameIn } from '../../src/terraform/ids';

/** Gives the key, from the ids below a construct and the path of the prop. */
export type Translation = (ids: readonly string[], props: KeyPath) => KeyPath;

const SECTIONS: Record<string, KeyPath> = {
  Secret: ['hub', 'secrets'],
  Repository: ['repositories'],
  Team: ['teams'],
  Project: ['projects'],
  Application: ['applications'],
  ApplicationSet: ['applicationSets'],
};

/** Replaces a prop's name with the key's, where the two differ. */
export function renamed(names: Record<string, KeyPath>, [first, ...rest]: KeyPath): KeyPath {
  return first === undefined ? [] : [...((valueAt(names, first) as KeyPath | undefined) ?? [first]), ...rest];
}

const POD_ROLE_PARTS = { NodeRole: ['nodeRole'], Queue: ['queue'] };

export const inPodRoles = ([key, part = '']: readonly string[], props: KeyPath) => [
  'podRoles',
  ...(key ? [nameIn(key)] : []),
  ...((valueAt(POD_ROLE_PARTS, part) ?? []) as KeyPath),
  ...renamed({ roles: [] }, props),
];

export const inTeams: Translation = ([team = '', key = ''], props) => [
  'teams',
  nameIn(team),
  ...(props[0] === 'namespaces' ? [] : ['principals', nameIn(key)]),
  ...props,
];

export function inSpoke({ id, own, account }: ResolvedSpoke): Translation {
  const names = {
    role: [own.roleArn ? 'roleArn' : 'role'],
    iam: ['account'],
    secretName: ['adopt'],
    adoptSecret: ['adopt'],
    adoptedRole: ['adopt'],
    apiVersion: ['exec', 'apiVersion'],
    publication: [],
    spokeId: [],
    transitGateway: ['network', 'transitGateway'],
  };
  const ofGrant = (keys: KeyPath) => {
    const isIn = (holder: unknown) => keys.length > 1 && valueAt(holder, ...keys.slice(0, 2)) !== undefined;
    return account && isIn(account.defaults) && !isIn(own)
      ? ['accounts', account.alias, ...keys]
      : ['spokes', id, ...keys];
  };
  return ([part, ...ids], props) => {
    if (part === 'Teams') return inTeams(ids, props);
    if (part === 'PodRoles') return ofGrant(inPodRoles(ids, props));
    if (part === 'Principal') return ofGrant(['principals', ...ids.slice(0, 1).map(nameIn), ...props]);
    if (part === 'Network') return ['spokes', id, 'network', ...props];
    return ['spokes', id, ...(props.join() === 'adopt,role' ? ['adopt', 'roleArn'] : renamed(names, props))];
  };
}

export const inRegistryStack: Translation = ([id, group = '', name], props) => {
  if (id === 'Registry' && group === IN_CLUSTER_NAME) return ['hub', ...props];
  if (group === 'LockedDefault') return ['lockDefaultProject'];
  if (group === 'EcrLogin') return ['hub', 'ecrLogin', ...props];
  const section = valueAt(SECTIONS, group) as KeyPath | undefined;
  if (!section || name === undefined) return props;
  const secretId = group === 'Secret' ? ['secretsManager'] : ['credentials', 'secretsManager'];
  return [...section, nameIn(name), ...renamed({ secretId, name: [] }, props)];
};

export function inSite(id: string, repositoryKeys: readonly KeyPath[]): Translation {
  const names = {
    name: [],
    namespace: ['supervisor', 'namespace'],
    server: ['supervisor', 'server'],
    login: ['supervisor'],
  };
  return ([part = ''], props) => {
    if (props[0] === 'secrets') return props;
    if (part.startsWith('Cluster-')) return ['tanzu', id, 'clusters', part.slice('Cluster-'.length), ...props];
    const repository = props[0] === 'repositories' ? repositoryKeys[Number(props[1])] : undefined;
    return ['tanzu', id, ...(repository ? [...repository, 'url'] : renamed(names, props))];
  };
}

export class KeyPaths {
  private readonly translations = new Map<string, Translation>();

  constructor(private readonly props: FleetProps) {}

  /** `path` is that of a construct. The nearest one above a problem decides. */
  add(path: string, translation: Translation): void {
    this.translations.set(path, translation);
  }

  /** A problem that names no construct of the fleet stays as it is. */
  translate(problem: Problem): Problem {
    const ids = (problem.location ?? '').split('/');
    for (let length = ids.length; length > 0; length--) {
      const translation = this.translations.get(ids.slice(0, length).join('/'));
      if (translation)
        return { path: this.whereWritten(translation(ids.slice(length), problem.path)), message: problem.message };
    }
    return problem;
  }

  /** A cluster that inherits a setting has its problem at the default. */
  private whereWritten(path: KeyPath): KeyPath {
    const [section, site = '', clusters] = path;
    const [length, defaults] =
      section === 'tanzu' && clusters === 'clusters' ? [4, ['tanzu', site, 'defaults']] : [2, ['spokeDefaults']];
    const keys = section === 'spokes' || length === 4 ? path.slice(length) : [];
    // A role or a principal is inherited whole.
    const inherited = ['podRoles', 'principals'].includes(String(keys[0])) ? keys.slice(0, 2) : keys;
    const has = (holder: KeyPath) => valueAt(this.props, ...holder, ...inherited) !== undefined;
    return keys.length > 0 && !has(path.slice(0, length)) && has(defaults) ? [...defaults, ...keys] : path;
  }
}
