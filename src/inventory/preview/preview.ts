import { isKnownText, withUnknowns } from '../../argocd/templates/values';
import { isDocument } from '../../base/documents';
import { IN_CLUSTER_SERVER } from '../../base/names';
import { effectiveLogin } from '../../cluster/aws-login';
import { holdsToken } from '../../cluster/manifest-text';
import type { Preview, PreviewedCluster, PreviewedHub } from '../../stored/preview';
import type { AppInventory } from '../app-inventory';
import { type ClusterEntry, hasSecret, type HubEntry } from '../entries';
import type { Inventory } from '../inventory';
import { grantsIn } from './grants';
import { ObjectPreview } from './objects';

function placeOf({ id, eks, server, isHub }: ClusterEntry): string {
  if (isHub) return IN_CLUSTER_SERVER;
  if (eks && !holdsToken(eks.name)) return `eks:${eks.account ?? ''}/${eks.region ?? ''}/${eks.name}`;
  return server && !holdsToken(server) ? server : `id:${id}`;
}

function previewedCluster(cluster: ClusterEntry, hub?: HubEntry): PreviewedCluster {
  const { id, name, eks, settings } = cluster;
  const labels = withUnknowns(settings.labels);
  const known = Object.entries(isDocument(labels) ? labels : {}).filter(([, value]) => isKnownText(value));
  return {
    name: withUnknowns(name) as string,
    id,
    place: placeOf(cluster),
    account: eks?.account,
    labels: Object.fromEntries(known) as Record<string, string>,
    isPaused: settings.paused || hub?.isIdle || undefined,
  };
}

function eksOf({ cluster }: HubEntry): PreviewedHub['eks'] {
  const { name, account, region } = cluster?._place ?? {};
  const { deployRole, externalId, profile } = effectiveLogin({}, cluster?._provider);
  const eks =
    name && account && region
      ? { name, account, region, login: { roleArn: deployRole, externalId, profile } }
      : undefined;
  return holdsToken(eks) ? undefined : eks;
}

function previewedHub(inventory: Inventory): PreviewedHub {
  const { hub, writers, objects } = inventory;
  const entries = inventory.clusters.filter((each) => each.destination && hasSecret(each));
  const clusters = entries.map((entry) => previewedCluster(entry, hub));
  const preview = new ObjectPreview(inventory, entries, clusters);
  const namespace = (hub ?? writers[0])?.destination.namespace;
  return {
    name: withUnknowns(hub?.fleetName ?? writers.find(({ name }) => name)?.name ?? '') as string,
    eks: hub && eksOf(hub),
    namespace: holdsToken(namespace) ? undefined : namespace,
    clusters,
    objects: objects.filter(({ isInternal }) => !isInternal).map((entry) => preview.of(entry)),
  };
}

export function previewOf(app: AppInventory): Preview {
  const hubs = app.inventories.map(previewedHub).filter((hub) => hub.clusters.length + hub.objects.length > 0);
  return { hubs, grants: grantsIn(app) };
}
