const { eventually } = require('./eventually');
const { requestJson } = require('./http');
const schemas = require('./schemas');

const decoded = (data = {}) =>
  Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));

function succeeded({ status, body }) {
  if (status >= 300) throw new Error(`the API server answered ${status}: ${body.message ?? body}`);
  return body;
}

const kubeconfigOf = (name, cluster, user, namespace) => ({
  apiVersion: 'v1',
  kind: 'Config',
  'current-context': name,
  clusters: [{ name, cluster }],
  users: [{ name, user }],
  contexts: [{ name, context: { cluster: name, user: name, namespace } }],
});

/** A Kubernetes client, without the cost of starting kubectl. A subclass sets `endpoint`, `caPem` and `adminToken`. */
class KubeClient {
  #resources = [];

  async request(
    method,
    path,
    { token = this.adminToken, body, contentType = 'application/json', accept = 'application/json' } = {},
  ) {
    if (!this.adminToken) throw new Error(`${this.name} has no API server: it is a paper cluster, or was destroyed`);
    const headers = { authorization: `Bearer ${token}`, 'content-type': contentType, accept };
    return requestJson(this.endpoint + path, { method, headers, body, ca: this.caPem, keepAlive: true });
  }

  async get(kind, name, namespace) {
    const response = await this.request('GET', await this.#path(kind, namespace ?? 'default', name));
    return response.status === 404 ? undefined : succeeded(response);
  }

  async list(kind, namespace, labelSelector = '') {
    const query = new URLSearchParams({ labelSelector });
    return succeeded(await this.request('GET', `${await this.#path(kind, namespace)}?${query}`)).items;
  }

  /** Server-side apply. Returns the last object. */
  async apply(...objects) {
    let applied;
    for (const object of objects.flat()) applied = succeeded(await this.#send(object));
    return applied;
  }

  async patch(kind, name, namespace, body) {
    const path = await this.#path(kind, namespace ?? 'default', name);
    return succeeded(await this.request('PATCH', path, { body, contentType: 'application/merge-patch+json' }));
  }

  async remove(kind, name, namespace) {
    succeeded(await this.request('DELETE', await this.#path(kind, namespace ?? 'default', name)));
  }

  /** Creates the object unless it exists, whoever owns it. */
  async ensure(object) {
    const path = await this.#path(object.kind, object.metadata.namespace, undefined, object.apiVersion);
    const response = await this.request('POST', path, { body: object });
    if (response.status !== 409) succeeded(response);
  }

  ensureNamespace(name) {
    return this.ensure({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  }

  async secretData(name, namespace) {
    const secret = await this.get('secret', name, namespace);
    return secret && decoded(secret.data);
  }

  async clusterSecrets(namespace = 'argocd') {
    const byName = {};
    for (const { data, metadata } of await this.list('secret', namespace, 'argocd.argoproj.io/secret-type=cluster')) {
      const fields = decoded(data);
      if (Object.hasOwn(byName, fields.name)) throw new Error(`two cluster secrets have the name ${fields.name}`);
      byName[fields.name] = { ...fields, config: fields.config && JSON.parse(fields.config), metadata };
    }
    return byName;
  }

  async serviceAccountToken(namespace, name, audiences) {
    const body = { spec: { audiences, expirationSeconds: 86_400 } };
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
    return succeeded(await this.request('POST', path, { body })).status.token;
  }

  async installCrds(...names) {
    const crds = names.flat().flatMap(schemas.crds);
    for (const crd of crds) {
      if (!(await this.get('customresourcedefinitions', crd.metadata.name))) await this.ensure(crd);
    }
    this.#resources = [];
    for (const { metadata } of crds) await eventually(() => this.list(metadata.name), { interval: 250 });
  }

  async validate(objects) {
    const crds = [...new Set(objects.map(schemas.crdNameOf).filter(Boolean))];
    const lax = crds.filter((name) => !schemas.isStrict(name));
    if (lax.length > 0) throw new Error(`anything would pass as ${lax.join(', ')}: use schemas.testWith`);
    await this.installCrds(crds);
    for (const namespace of new Set(objects.map((object) => object.metadata.namespace).filter(Boolean))) {
      await this.ensureNamespace(namespace);
    }
    const complaints = [];
    for (const object of objects) {
      const metadata = { ...object.metadata, managedFields: undefined, resourceVersion: undefined, uid: undefined };
      const { status, body } = await this.#send({ ...object, metadata }, '&dryRun=All');
      if (status >= 300) complaints.push(`${object.kind} ${metadata.name}: ${body.message}`);
    }
    return complaints;
  }

  async #send(object, query = '') {
    const { name, namespace = 'default' } = object.metadata;
    const path = await this.#path(object.kind, namespace, name, object.apiVersion);
    const options = { body: object, contentType: 'application/apply-patch+yaml' };
    return this.request('PATCH', `${path}?fieldManager=rig&force=true&fieldValidation=Strict${query}`, options);
  }

  async #path(kind, namespace, name, apiVersion) {
    const matches = (each) =>
      each.names.includes(kind.toLowerCase()) && (!apiVersion || each.apiVersion === apiVersion);
    if (!this.#resources.some(matches)) this.#resources = await this.#discover();
    const resource = this.#resources.find(matches);
    if (!resource) throw new Error(`${this.name} has no kind ${kind} ${apiVersion ?? ''}`);
    const root = resource.apiVersion === 'v1' ? '/api/v1' : `/apis/${resource.apiVersion}`;
    const scope = resource.namespaced && namespace ? `/namespaces/${namespace}` : '';
    return `${root}${scope}/${resource.plural}${name ? `/${encodeURIComponent(name)}` : ''}`;
  }

  async #discover() {
    const accept = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
    const resources = [];
    for (const root of ['/api', '/apis']) {
      for (const { metadata, versions } of succeeded(await this.request('GET', root, { accept })).items) {
        for (const { version, resources: served = [] } of versions) {
          for (const { resource: plural, responseKind, shortNames = [], scope } of served) {
            const names = [plural, responseKind.kind.toLowerCase(), ...shortNames];
            resources.push({
              plural,
              names: names.flatMap((each) => [each, `${each}.${metadata.name}`]),
              apiVersion: metadata.name ? `${metadata.name}/${version}` : version,
              namespaced: scope === 'Namespaced',
            });
          }
        }
      }
    }
    return resources;
  }
}

module.exports = { KubeClient, kubeconfigOf };
