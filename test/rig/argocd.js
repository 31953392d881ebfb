// Argo CD's own programs, as processes beside the hub's API server.
const fs = require('node:fs');
const path = require('node:path');
const { Applications } = require('./applications');
const { requestJson } = require('./http');
const { checked, freePort, isListening } = require('./processes');
const { bin } = require('./programs');

const K8S_AUTH = [path.join(__dirname, 'k8s-auth.js'), bin];
const PART_OF = { 'app.kubernetes.io/part-of': 'argocd' };

async function runK8sAuth(rig, identity, { clusterName, roleARN }) {
  const args = [...K8S_AUTH, 'aws', '--cluster-name', clusterName, ...(roleARN ? ['--role-arn', roleARN] : [])];
  const result = await rig.processes.command(process.execPath, args, { env: { ...rig.baseEnv, ...identity } }).done;
  return JSON.parse(checked(result, 'argocd-k8s-auth').stdout).status.token;
}

class ArgoCd extends Applications {
  #options;
  #services = [];
  #controllers = [];
  #addresses;
  #identity;

  constructor(rig, hub, options = {}) {
    super(rig, hub, options.namespace ?? 'argocd');
    this.#options = options;
    this.dir = rig.folder('argocd');
  }

  async start() {
    await this.#createWhatTheChartAndServerWould();
    const script = `#!/bin/sh\nexec ${[process.execPath, ...K8S_AUTH].map((word) => `'${word}'`).join(' ')} "$@"\n`;
    fs.writeFileSync(path.join(this.dir, 'argocd-k8s-auth'), script, { mode: 0o755 });

    const [redis, repoServer, metrics] = [await freePort(), await freePort(), await freePort()];
    this.#addresses = { redis: `127.0.0.1:${redis}`, repoServer: `127.0.0.1:${repoServer}` };
    const redisArgs = ['--bind', '127.0.0.1', '--port', redis, '--save', '', '--hz', 1];
    this.#services.push(await this.#server('redis', 'redis-server', redisArgs, () => isListening(redis)));
    const args = [
      ...['--address=127.0.0.1', `--port=${repoServer}`, '--metrics-address=127.0.0.1', `--metrics-port=${metrics}`],
      ...['--disable-tls', `--redis=${this.#addresses.redis}`, '--revision-cache-expiration=1s'],
    ];
    this.#services.push(await this.#server('repo-server', 'argocd-repo-server', args, () => isListening(repoServer)));
    await this.#startControllers();
    return this;
  }

  /**
   * Runs argocd-server, which asks for no login here, while `use` calls its API. It is not left running, because it can
   * crash when two of its secrets change at once, and no kubelet would start it again.
   */
  async withServer(use) {
    const [port, metrics] = [await freePort(), await freePort()];
    const api = (route, options) => requestJson(`http://127.0.0.1:${port}${route}`, options);
    const args = [
      ...['--address=127.0.0.1', `--port=${port}`, '--metrics-address=127.0.0.1', `--metrics-port=${metrics}`],
      ...[`--repo-server=${this.#addresses.repoServer}`, '--repo-server-plaintext', `--redis=${this.#addresses.redis}`],
      ...['--insecure', '--disable-auth'],
    ];
    const ready = async () => (await api('/healthz')).status === 200;
    const server = await this.#server('server', 'argocd', args, ready, { ARGOCD_BINARY_NAME: 'argocd-server' });
    try {
      return await use(api);
    } finally {
      await server.stop();
    }
  }

  async #createWhatTheChartAndServerWould() {
    const { hub, namespace } = this;
    await hub.ensureNamespace(namespace);
    await hub.installCrds('argocd-lean');
    await hub.ensure({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'argocd-cm', namespace, labels: PART_OF },
    });
    await hub.ensure({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'argocd-secret', namespace, labels: PART_OF },
    });
    await hub.patch('secret', 'argocd-secret', namespace, { stringData: { 'server.secretkey': 'rig' } });
    await hub.ensure({
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'AppProject',
      metadata: { name: 'default', namespace },
      spec: {
        sourceRepos: ['*'],
        destinations: [{ server: '*', namespace: '*' }],
        clusterResourceWhitelist: [{ group: '*', kind: '*' }],
      },
    });
  }

  async #startControllers() {
    const { hub, namespace } = this;
    const [workload] = await hub.list('statefulset', namespace, 'app.kubernetes.io/component=application-controller');
    const {
      shards = workload?.spec.replicas ?? 1,
      serviceAccount = workload?.spec.template.spec.serviceAccountName ?? 'argocd-application-controller',
    } = this.#options;
    const parameters = (await hub.get('configmap', 'argocd-cmd-params-cm', namespace))?.data ?? {};
    const { pod } = this.#options;
    this.#identity = await (pod
      ? hub.variablesOfPod(namespace, pod)
      : hub.podIdentityVariables(namespace, serviceAccount));
    // Like Argo CD's image, the controller has no AWS CLI, and no region but the one that its pod is given.
    const image = { PATH: [this.dir, '/usr/bin', '/bin'].join(path.delimiter), AWS_REGION: undefined };

    const starting = Array.from({ length: shards }, async (_, shard) => {
      const args = [
        ...[
          `--repo-server=${this.#addresses.repoServer}`,
          '--repo-server-plaintext',
          `--redis=${this.#addresses.redis}`,
        ],
        ...[`--metrics-port=${await freePort()}`, '--app-resync=30', '--app-resync-jitter=0'],
        `--sharding-method=${parameters['controller.sharding.algorithm'] ?? 'legacy'}`,
      ];
      const env = { ...image, ...this.#identity, ARGOCD_CONTROLLER_REPLICAS: shards, ARGOCD_CONTROLLER_SHARD: shard };
      const ready = (log) =>
        log().includes('Starting clusterSecretInformer') || log().includes('Starting secretInformer');
      return this.#server(`controller-${shard}`, path.join(bin, 'argocd-application-controller'), args, ready, env);
    });
    if (this.#options.applicationSets) starting.push(this.#startApplicationSetController());
    this.#controllers = await Promise.all(starting);
  }

  async #startApplicationSetController() {
    const args = [
      ...[`--argocd-repo-server=${this.#addresses.repoServer}`, '--repo-server-plaintext', '--metrics-addr=0'],
      ...['--probe-addr=0', `--webhook-addr=127.0.0.1:${await freePort()}`],
    ];
    const ready = (log) => log().includes('Starting workers');
    const parameters = (await this.hub.get('configmap', 'argocd-cmd-params-cm', this.namespace))?.data ?? {};
    if (parameters['applicationsetcontroller.enable.progressive.syncs'] === 'true')
      args.push('--enable-progressive-syncs');
    return this.#server('applicationset', 'argocd-applicationset-controller', args, ready);
  }

  #server(name, program, args, ready, extraEnv) {
    const { baseEnv } = this.rig;
    const env = {
      ...baseEnv,
      PATH: this.dir + path.delimiter + baseEnv.PATH,
      HOME: this.dir,
      TMPDIR: this.dir,
      KUBECONFIG: this.hub.kubeconfigFor({ namespace: this.namespace }),
      ARGOCD_FAKE_IN_CLUSTER: 'true',
      ARGOCD_GPG_ENABLED: 'false',
      ARGOCD_SSH_DATA_PATH: this.dir,
      ARGOCD_TLS_DATA_PATH: this.dir,
      ARGOCD_PLUGINSOCKFILEPATH: this.dir,
      ARGOCD_SYNC_WAVE_DELAY: '0',
      ARGOCD_CLUSTER_SYNC_RETRY_TIMEOUT_DURATION: '1s',
      ...extraEnv,
      ...this.#options.env,
    };
    return this.rig.processes.server(this.#logName(name), program, args, { env, cwd: this.dir, ready });
  }

  #logName(component) {
    return `${path.basename(this.dir)}-${component}`;
  }

  log(component = 'controller-0') {
    return fs.readFileSync(path.join(this.rig.processes.logs, `${this.#logName(component)}.log`), 'utf8');
  }

  token(target) {
    return runK8sAuth(this.rig, this.#identity, target);
  }

  async restart(options) {
    this.#options = { ...this.#options, ...options };
    await this.stopControllers();
    await this.#startControllers();
  }

  async stopControllers() {
    await Promise.all(this.#controllers.splice(0).map((controller) => controller.stop()));
  }

  async stop() {
    await Promise.all([...this.#controllers, ...this.#services].map((server) => server.stop()));
  }
}

module.exports = { ArgoCd, runK8sAuth };
