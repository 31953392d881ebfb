// Terraform runs this for the hub's secrets: `clusters`, `stamps` and `release` as external data sources, which pass
// on no credential, and `delete` as a provisioner.
import { json } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { SECRET_TYPE_LABEL } from '../../base/names';
import type { ScriptLogin } from '../../stored/script-requests';
import { ABSENT, type StampRequest } from '../../stored/secret-stamp';
import { type ApiServer, Refused } from '../shared/api-server';
import { connect } from '../shared/connect';
import type { Secret } from '../shared/secret';
import { ForeignSets } from './foreign-sets';
import { readRelease } from './release';
import { outlastEdits, stampOf } from './stamp';
import { summarizeFor } from './summary';

const PARALLEL_READS = 10;

type Query = ScriptLogin & Record<'namespace' | 'fleet' | 'secrets' | 'name', string>;

const pathOf = (namespace: string, name: string) => `/api/v1/namespaces/${namespace}/secrets/${name}`;

async function listClusterSecrets(server: ApiServer, { namespace, fleet }: Query) {
  const secrets = await server.list<Secret>(`/api/v1/namespaces/${namespace}/secrets`, {
    labelSelector: `${SECRET_TYPE_LABEL}=cluster`,
  });
  await outlastEdits(secrets);
  return { secrets: JSON.stringify(secrets.map((secret) => summarizeFor(fleet, secret))) };
}

/** Reads each secret by its name, which needs no more rights than the provider does. */
async function readStamps(server: ApiServer, { secrets }: Query) {
  const foreignSets = new ForeignSets(server);
  const found: Secret[] = [];
  const read = async (key: string, { namespace, name, renewedKey, cluster }: StampRequest) => {
    const answer = await server.request('GET', pathOf(namespace, name));
    if (answer.status === 404) return [key, JSON.stringify(ABSENT)] as const;
    if (answer.status !== 200) throw new Refused(answer);
    const secret = JSON.parse(answer.body) as Secret;
    found.push(secret);
    const objection = cluster && (await foreignSets.objectionTo(namespace, secret, cluster));
    return [key, JSON.stringify({ ...stampOf(secret, renewedKey), objection: objection || undefined })] as const;
  };
  const limit = pLimit(PARALLEL_READS);
  const requests = Object.entries(JSON.parse(secrets) as Record<string, StampRequest>);
  const stamps = await Promise.all(requests.map(([key, request]) => limit(read, key, request)));
  await outlastEdits(found);
  return Object.fromEntries(stamps);
}

/** The names come in several variables, since the system limits the length of each. */
async function deleteSecrets({ TARGET = '', ...variables }: NodeJS.ProcessEnv): Promise<void> {
  const names = Object.entries(variables).flatMap(([key, value = '']) =>
    key.startsWith('DELETE_SECRETS_') ? value.split(',') : [],
  );
  if (names.length === 0) return;
  const target = JSON.parse(TARGET) as Query;
  const server = await connect(target);
  for (const name of names) {
    const answer = await server.request('DELETE', pathOf(target.namespace, name));
    if (answer.status !== 200 && answer.status !== 404) throw new Refused(answer);
  }
}

async function main(): Promise<void> {
  if (process.argv[2] === 'delete') return deleteSecrets(process.env);
  const query = (await json(process.stdin)) as Query;
  const answer = { stamps: readStamps, release: readRelease }[process.argv[2] ?? ''] ?? listClusterSecrets;
  process.stdout.write(JSON.stringify(await answer(await connect(query), query)));
}

main().catch((error: Error) => {
  process.stderr.write(
    `Cannot ${process.argv[2] === 'delete' ? 'delete' : 'read'} the hub's secrets: ${error.message}\n` +
      "Check that this stack's login reaches the hub's API server and may get and list secrets in Argo CD's namespace. " +
      'Without the AWS CLI, set kubernetesAuth: token.\n',
  );
  process.exitCode = 1;
});
