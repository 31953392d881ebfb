import type { TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import type { ClusterLogin } from '../cluster/cluster-login';
import { NAMESPACES_VARIABLE, type NamespacesRequest } from '../stored/script-requests';
import { packagedScript } from '../terraform/assets';
import { PlainResource } from '../terraform/blocks';
import { encode, expr } from '../terraform/encode';
import { explain } from '../terraform/explain';

export const NAMESPACES_STEP = 'CreateNamespaces';

/** A step that creates the namespaces that are missing. The provider's own resource would delete them with itself. */
export function createNamespaces(scope: Construct, login: ClusterLogin, names: string[]): TerraformResource {
  const request: Record<keyof NamespacesRequest, unknown> = { login: login._forScripts, names };
  const step = new PlainResource(scope, NAMESPACES_STEP, 'terraform_data', {
    triggers_replace: expr`${[login._connection.host, names]}`,
  });
  const interpreter = packagedScript(scope, 'namespaces');
  const environment = { [NAMESPACES_VARIABLE]: encode(request) };
  step.addOverride('provisioner', [{ 'local-exec': { interpreter, command: 'create', environment } }]);
  return explain(step, 'A script creates the namespaces that the role bindings need. Nothing deletes them.');
}
