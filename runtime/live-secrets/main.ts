// Run by Terraform's external data source: lists the hub's cluster secrets, without their credentials.
import { execFileSync } from 'node:child_process';
import { get } from 'node:https';
import { json } from 'node:stream/consumers';
import { SECRET_TYPE_LABEL } from '../../src/model/names';
import { agentFor } from '../aws-auth/proxy';
import { type Secret, summarize } from './summary';

interface Query {
  readonly host: string;
  readonly ca: string;
  readonly namespace: string;
  readonly token?: string;
  readonly exec?: string;
}

interface Page {
  readonly items: Secret[];
  readonly metadata: { continue?: string };
  readonly message?: string;
}

const TIMEOUT_MS = 120_000;

function tokenOf({ token, exec }: Query): string {
  if (exec === undefined) return token ?? '';
  const { command, args } = JSON.parse(exec) as { command: string; args: string[] };
  const output = execFileSync(command, args, { encoding: 'utf8', timeout: TIMEOUT_MS });
  return (JSON.parse(output) as { status: { token: string } }).status.token;
}

function readPage({ host, ca, namespace }: Query, token: string, next: string): Promise<Page> {
  const search = new URLSearchParams({ labelSelector: `${SECRET_TYPE_LABEL}=cluster`, limit: '500', continue: next });
  const agent = agentFor(new URL(host).hostname);
  const options = { ca, agent, headers: { authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(TIMEOUT_MS) };
  return new Promise((resolve, reject) => {
    get(`${host}/api/v1/namespaces/${namespace}/secrets?${search}`, options, (response) => {
      const refused = (page?: Page) =>
        reject(new Error(`${host} answered ${response.statusCode}: ${page?.message ?? 'no JSON'}`));
      (json(response) as Promise<Page>).then(
        (page) => (response.statusCode === 200 ? resolve(page) : refused(page)),
        () => refused(),
      );
    }).on('error', reject);
  });
}

async function main(): Promise<void> {
  const query = (await json(process.stdin)) as Query;
  const token = tokenOf(query);
  const secrets: Secret[] = [];
  let next = '';
  do {
    const page = await readPage(query, token, next);
    secrets.push(...page.items);
    next = page.metadata.continue ?? '';
  } while (next);
  process.stdout.write(JSON.stringify({ secrets: JSON.stringify(secrets.map(summarize)) }));
}

main().catch((error: Error) => {
  process.stderr.write(
    `Cannot list the hub's cluster secrets: ${error.message}\n` +
      "Check that this stack's login reaches the hub's API server and may list secrets in Argo CD's namespace. " +
      'Without the AWS CLI, set kubernetesAuth: token.\n',
  );
  process.exitCode = 1;
});
