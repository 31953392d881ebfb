import type { TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { effectiveLogin, loginAtPlan } from '../cluster/aws-login';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import type { AdoptionRequest } from '../stored/script-requests';
import { packagedScript } from '../terraform/assets';
import { ExternalData, local, PlainResource, postcondition } from '../terraform/blocks';
import { code, encode, expr } from '../terraform/encode';
import { explain } from '../terraform/explain';

interface Adoption {
  readonly cluster: EksClusterRef;
  readonly roleArn: string;
  readonly namespaces?: string[];
  readonly acknowledge?: string[];
}

/**
 * Fails the plan that would give an adopted role more than it has. Once the state has the spoke's word for it, the
 * access is the code's to change. Returns what the grant must come after.
 */
export function guardAdoption(parent: Construct, adoption: Adoption): TerraformResource {
  const { cluster, roleArn, namespaces, acknowledge = [] } = adoption;
  const scope = explain(
    new Construct(parent, 'Adoption'),
    'A script reads what the adopted role may do today. The plan that adopts it fails if it would get more.',
  );
  const { name: clusterName, region, account, provider } = cluster;
  const login = loginAtPlan(effectiveLogin({}, provider), provider);
  const request: Record<keyof AdoptionRequest, unknown> = { clusterName, region, account, login, roleArn, namespaces };
  const live = new ExternalData(scope, 'Live', {
    program: packagedScript(scope, 'adoption'),
    query: { request: local(scope, 'Request', encode(request)) },
  });
  const where = namespaces ? expr`join(",", ${namespaces})` : 'the whole cluster';
  const consent = `admin in ${where}`;
  const input = expr`contains(${acknowledge}, ${consent}) ? "" : ${live.fqn}.result.less`;
  const guard = new PlainResource(scope, 'Resource', 'terraform_data', { input });
  guard.lifecycle = { ignoreChanges: ['input'] };
  postcondition(
    guard,
    expr`self.input == ""`,
    `In ${clusterName}, ${roleArn} has ${code('self.input')}, and adopting it would make it ${consent}. ` +
      `Give the spoke the namespaces that it has today, or add "${consent}" to adopt.acknowledge.`,
  );
  return guard;
}
