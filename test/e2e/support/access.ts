import { once } from 'node:events';
import net from 'node:net';
import YAML from 'yaml';

/** The status codes of listing ConfigMaps in a namespace, and of creating one. */
export async function readAndWrite(cluster, token, namespace = 'default') {
  const path = `/api/v1/namespaces/${namespace}/configmaps`;
  const body = { metadata: { generateName: 'try-' } };
  const read = await cluster.request('GET', path, { token });
  const write = await cluster.request('POST', `${path}?dryRun=All`, { token, body });
  return [read.status, write.status];
}

export const ALLOWED = [200, 201];
export const READ_ONLY = [200, 403];
export const FORBIDDEN = [403, 403];
export const UNKNOWN = [401, 401];

export async function awsAuthData(cluster) {
  return (await cluster.get('configmap', 'aws-auth', 'kube-system')).data;
}

export async function mappedRoles(cluster) {
  return YAML.parse((await awsAuthData(cluster)).mapRoles);
}

/** The names of the service accounts, token secrets, roles and bindings that the fleet has in a cluster. */
export async function fleetObjects(cluster) {
  const kinds = ['serviceaccount', 'secret', 'clusterrole', 'clusterrolebinding', 'rolebinding'];
  const names = async (kind) => (await cluster.list(kind)).map(({ metadata }) => `${kind}/${metadata.name}`);
  return (await Promise.all(kinds.map(names))).flat().filter((name) => name.includes('/argocd-'));
}

/** An HTTP proxy whose every tunnel leads to one cluster, whatever was asked for. `asked` collects the hosts. */
export async function startProxyTo(cluster) {
  const asked = new Set();
  const server = net.createServer((client) => {
    const upstream = net.connect(Number(new URL(cluster.endpoint).port), '127.0.0.1');
    for (const socket of [client, upstream]) socket.unref().on('error', () => socket.destroy());
    client.once('data', (request) => {
      asked.add(String(request).split(' ')[1]);
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(upstream).pipe(client);
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, asked };
}
