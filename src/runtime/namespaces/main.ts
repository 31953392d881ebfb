// Terraform runs this as a provisioner, before it binds a team's roles in a cluster that uses aws-auth.
import { NAMESPACES_VARIABLE, type NamespacesRequest } from '../../stored/script-requests';
import { Refused } from '../shared/api-server';
import { connect } from '../shared/connect';

const [CREATED, EXISTS] = [201, 409];

async function main(): Promise<void> {
  const { login, names } = JSON.parse(process.env[NAMESPACES_VARIABLE] ?? '') as NamespacesRequest;
  const server = await connect(login);
  for (const name of names) {
    const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
    const answer = await server.request('POST', '/api/v1/namespaces', namespace);
    if (answer.status !== CREATED && answer.status !== EXISTS) throw new Refused(answer);
  }
}

main().catch((error: Error) => {
  process.stderr.write(`Cannot create the team's namespaces: ${error.message}\nPut that right, and deploy again.\n`);
  process.exitCode = 1;
});
