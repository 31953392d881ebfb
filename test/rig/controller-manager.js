const { flags } = require('./processes');

function startControllerManager(rig, cluster) {
  const args = flags({
    kubeconfig: cluster.kubeconfig,
    controllers:
      'serviceaccount,serviceaccount-token,namespace,garbagecollector,clusterrole-aggregation,root-ca-cert-publisher',
    'service-account-private-key-file': 'signing.key',
    'root-ca-file': 'ca.crt',
    'leader-elect': false,
    'secure-port': 0,
    'kube-api-qps': 200,
    'kube-api-burst': 400,
  });
  const options = {
    env: rig.baseEnv,
    cwd: cluster.dir,
    ready: () => cluster.get('serviceaccount', 'default', 'default'),
  };
  return rig.processes.server(`${cluster.context}-controller-manager`, 'kube-controller-manager', args, options);
}

module.exports = { startControllerManager };
