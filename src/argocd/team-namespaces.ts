// Argo CD creates the teams' namespaces, since only it is sure to have a route into every cluster, and rights there.
//
// Each namespace gets an Application that deploys nothing, and syncs once with CreateNamespace=true. That option leaves
// an existing namespace as it is. Argo CD does not track a namespace that it made in this way, so it never deletes one.
import type { Document } from '../base/documents';
import { applicationSetObject, type ArgoCdObject, clustersNamed, EVERY_KIND, projectObject } from './objects';

export const NO_REPOSITORY = 'https://argocd-fleet.invalid/nothing.git';

/**
 * Argo CD reads nothing from a source that has only a `ref`, and looks up no revision that is a whole commit id. There
 * are two, because Argo CD 3.4 fails on a `ref` in a list of one.
 */
const EMPTY_SOURCES = ['nothing', 'nothing-else'].map((ref) => ({
  repoURL: NO_REPOSITORY,
  targetRevision: '0'.repeat(40),
  ref,
}));

const projectName = (fleet: string) => `${fleet}-team-namespaces`;

export const namespacesProject = (fleet: string): ArgoCdObject =>
  projectObject(projectName(fleet), {
    clusters: ['*'],
    spec: {
      description: "Creates the teams' namespaces, and nothing else",
      sourceRepos: [NO_REPOSITORY],
      clusterResourceWhitelist: [{ group: '', kind: 'Namespace' }],
      namespaceResourceBlacklist: EVERY_KIND,
    },
  });

const SYNC_OPTIONS = ['CreateNamespace=true'];

/** An Application without objects is never out of sync, so it has to ask for its sync. It tries until the cluster answers. */
const FIRST_SYNC = {
  operation: {
    initiatedBy: { username: 'argocd-fleet' },
    sync: { syncOptions: SYNC_OPTIONS },
    retry: { limit: -1, backoff: { duration: '5s', factor: 2, maxDuration: '30s' } },
  },
};

export function namespaceGenerators(clusters: readonly string[], namespaces: readonly string[]): Document[] {
  if (clusters.length === 0) return [{ list: { elements: [] } }];
  const list = { elements: namespaces.map((namespace) => ({ namespace })) };
  return [{ matrix: { generators: [clustersNamed(clusters), { list }] } }];
}

/** Its generators come from `namespaceGenerators`, once all clusters are known. */
export function namespacesSet(fleet: string, team: string): ArgoCdObject {
  // A rebuilt cluster has a new address, and so gets new Applications, which create the namespaces again.
  const hash = `{{ list "${team}" .namespace .name .server | join " " | sha256sum | trunc 8 }}`;
  return applicationSetObject(`team-${team}-namespaces`, {
    project: projectName(fleet),
    generators: namespaceGenerators([], []),
    namespace: '{{.namespace}}',
    sources: EMPTY_SOURCES,
    syncPolicy: { syncOptions: SYNC_OPTIONS },
    template: { metadata: { name: `namespace-{{.namespace}}-{{.nameNormalized}}-${hash}` } },
    spec: {
      templatePatch: JSON.stringify(FIRST_SYNC),
      // Argo CD takes the request for a sync away when it is done, and each update by the set would put it back.
      syncPolicy: { applicationsSync: 'create-delete' },
    },
  });
}
