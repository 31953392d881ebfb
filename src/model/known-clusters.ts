import { bridgeLabels, type ClusterFacts } from './cluster-metadata';
import { IN_CLUSTER_NAME, IN_CLUSTER_SERVER, SECRET_TYPE_LABEL } from './names';
import type { HubFleet, ResolvedSpoke } from './resolved';

/** A cluster that the fleet registers, as far as it is known at synth. */
export interface KnownCluster {
  readonly name: string;
  /** Absent when the cluster has no secret, so that no selector matches it. */
  readonly labels?: Record<string, string>;
  /** Absent when only Terraform knows it. */
  readonly server?: string;
  readonly project?: string;
  readonly namespaces?: string[];
}

export function factsOf({ name, settings, eksName, target }: ResolvedSpoke): ClusterFacts {
  const environment = settings.labels?.environment;
  return { name, environment, ...(eksName ? { eksName, account: target.account, region: target.region } : {}) };
}

export function hubFacts({ hub }: HubFleet): ClusterFacts {
  const { account, region } = hub.target;
  return {
    name: IN_CLUSTER_NAME,
    environment: hub.settings.labels?.environment,
    eksName: hub.eksName,
    account,
    region,
  };
}

export function knownClusters(fleet: HubFleet): KnownCluster[] {
  const { hub, spokes } = fleet;
  const labelsOf = (facts: ClusterFacts, own?: Record<string, string>) => ({
    [SECRET_TYPE_LABEL]: 'cluster',
    ...(hub.gitOpsBridge ? bridgeLabels(facts) : {}),
    ...own,
  });
  return [
    {
      name: IN_CLUSTER_NAME,
      server: IN_CLUSTER_SERVER,
      labels: hub.hasInClusterSecret ? labelsOf(hubFacts(fleet), hub.settings.labels) : undefined,
    },
    ...spokes
      .filter(({ state }) => state === 'active' || state === 'manual')
      .map((spoke) => {
        const { labels, project, namespaces, server } = spoke.settings;
        return { name: spoke.name, labels: labelsOf(factsOf(spoke), labels), server, project, namespaces };
      }),
  ];
}
