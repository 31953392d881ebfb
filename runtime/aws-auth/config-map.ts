import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { ConfigMap, Edit } from './edits';
import { agentFor } from './proxy';

const COLLECTION = '/api/v1/namespaces/kube-system/configmaps';
const MAP = `${COLLECTION}/aws-auth`;
const EMPTY_MAP = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'aws-auth', namespace: 'kube-system' } };
const CALL_TIMEOUT = 15_000;
// A new cluster or access entry refuses its administrator for a moment. A longer refusal is meant.
const REFUSAL_TIMEOUT = 30_000;
const UNTRUSTED = /CERT|SIGNATURE|ISSUER/;

export interface ApiServer {
  readonly endpoint: string;
  readonly caPem: string;
  readonly token: () => Promise<string>;
}

/** A failure that may pass by itself. */
class Transient extends Error {
  constructor(
    message: string,
    readonly kind: 'conflict' | 'unreachable' | 'refused',
  ) {
    super(message);
  }
}

const ADVICE = {
  conflict: 'apply again once the other writer is done',
  unreachable: 'check that this machine can reach the endpoint, which may be private',
  refused: 'give the identity that runs Terraform the right to edit ConfigMaps in kube-system',
};

async function call(server: ApiServer, method: string, path: string, body?: ConfigMap) {
  const url = new URL(path, server.endpoint);
  const headers = { authorization: `Bearer ${await server.token()}`, 'content-type': 'application/json' };
  // Said outright, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn it off.
  const tls = { ca: server.caPem, rejectUnauthorized: true };
  const options = { method, headers, ...tls, agent: agentFor(url.hostname), signal: AbortSignal.timeout(CALL_TIMEOUT) };
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(url, options, resolve)
        .on('error', reject)
        .end(body && JSON.stringify(body));
    });
    return { status: response.statusCode ?? 0, body: await text(response) };
  } catch (cause) {
    const { code = '', message } = cause as NodeJS.ErrnoException;
    if (!UNTRUSTED.test(code)) throw new Transient(`${server.endpoint} does not answer (${message})`, 'unreachable');
    const fix = 'exempt it from any proxy that inspects TLS';
    throw new Error(`${server.endpoint} has no valid certificate from the cluster's CA (${message}); ${fix}`, {
      cause,
    });
  }
}

function failure({ status, body }: { status: number; body: string }): Error {
  const reason = /"message":\s*"((\\.|[^"])*)"/.exec(body)?.[1]?.replaceAll('\\"', '"') ?? body.slice(0, 200);
  const message = `the API server answered ${status} (${reason})`;
  if (status === 409 || status === 404) return new Transient(message, 'conflict');
  if (status === 401 || status === 403) return new Transient(message, 'refused');
  return status === 429 || status >= 500 ? new Transient(message, 'unreachable') : new Error(message);
}

async function attempt(server: ApiServer, edit: Edit): Promise<string> {
  const read = await call(server, 'GET', MAP);
  if (read.status !== 200 && read.status !== 404) throw failure(read);
  const before: ConfigMap = read.status === 200 ? JSON.parse(read.body) : EMPTY_MAP;
  const after = structuredClone(before);
  const outcome = edit(after);
  if (isDeepStrictEqual(before, after)) return outcome;
  // The map carries the resourceVersion that was read, so the server refuses it if anyone has written since.
  const written = await (read.status === 200
    ? call(server, 'PUT', MAP, after)
    : call(server, 'POST', COLLECTION, after));
  if (written.status !== 200 && written.status !== 201) throw failure(written);
  return outcome;
}

/** Applies the edit to the latest aws-auth, creating it if need be, and starts over when another writer was faster. */
export async function editAwsAuth(server: ApiServer, edit: Edit, timeoutSeconds: number): Promise<string> {
  const deadline = Date.now() + timeoutSeconds * 1000;
  let refusalDeadline: number | undefined;
  for (let tries = 0; ; tries++) {
    try {
      return await attempt(server, edit);
    } catch (error) {
      if (!(error instanceof Transient)) throw error;
      refusalDeadline = error.kind === 'refused' ? (refusalDeadline ?? Date.now() + REFUSAL_TIMEOUT) : undefined;
      const left = Math.min(deadline, refusalDeadline ?? deadline) - Date.now();
      if (left <= 0) throw new Error(`gave up waiting: ${error.message}; ${ADVICE[error.kind]}`, { cause: error });
      await sleep(Math.min(left, Math.min(100 * 2 ** tries, 4000) * (0.5 + Math.random())));
    }
  }
}
