import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import type { ClusterLogin } from '../cluster/cluster-login';
import { packagedScript } from '../terraform/assets';
import { ExternalData, PlainResource, postcondition } from '../terraform/blocks';
import { encode, expr } from '../terraform/encode';
import { explain, mayBeUnreferenced } from '../terraform/explain';
import { latch } from '../terraform/latch';
import { refuse } from '../terraform/refuse';

const scriptOf = (scope: Construct) => packagedScript(scope, 'live-secrets');

/** The module's `live_secrets`. A script lists them, since a data source would store others' credentials in the state. */
export function liveSecrets(scope: Construct, login: ClusterLogin, namespace: string, fleet: string): string {
  if (login._connection.host === undefined) refuse(scope, 'login', 'the hub is an EKS cluster; use ClusterLogin.eks');
  const live = new ExternalData(scope, 'LiveSecrets', {
    program: [...scriptOf(scope), 'clusters'],
    query: login._query({ namespace, fleet }),
  });
  return expr`jsondecode(${live.fqn}.result.secrets)`;
}

/** Fails the plan if someone else's set would delete workloads once the module's `relabelled` clusters are written. */
export function guardRelabelling(scope: Construct, login: ClusterLogin, relabelled: string): void {
  const look = new ExternalData(scope, 'ForeignSets', {
    program: [...scriptOf(scope), 'stamps'],
    query: login._query({ secrets: encode(relabelled) }),
  });
  look.addOverride('count', expr`min(1, length(${relabelled}))`);
  const objections = expr`compact([for found in self.result : try(jsondecode(found).objection, "")])`;
  postcondition(look, expr`length(${objections}) == 0`, expr`join("\n", ${objections})`);
  explain(
    mayBeUnreferenced(look),
    "A set that is not in this code may answer a cluster's new name or labels by deleting workloads.",
  );
}

/** Deletes the module's `unwanted` secrets. Terraform does that too, but only while its state has them. */
export function sweepSecrets(
  scope: Construct,
  login: ClusterLogin,
  namespace: string,
  unwanted: string,
  after: TerraformResource,
) {
  const group = explain(
    new Construct(scope, 'Sweep'),
    'An unregistered cluster loses its secret, also if the state has lost that secret.',
  );
  const due = latch(group, 'Due', expr`length(${unwanted}) > 0`);
  const input = expr`${{ secrets_to_delete: unwanted }}`;
  const sweep = new PlainResource(group, 'Resource', 'terraform_data', { input, triggers_replace: due }, [after]);
  sweep.lifecycle = { ignoreChanges: ['input'] };
  const names = expr`{for index, names in chunklist(${unwanted}, 100) : format("DELETE_SECRETS_%d", index) => join(",", names)}`;
  const environment = expr`merge(${names}, ${{ TARGET: encode(login._query({ namespace })) }})`;
  sweep.addOverride('provisioner', [
    { 'local-exec': { interpreter: scriptOf(scope), command: 'delete', environment } },
  ]);
  return sweep;
}
