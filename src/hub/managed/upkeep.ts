// What the capability needs besides itself: a clear way in, and its leftovers removed.
import type { ITerraformDependable, TerraformResource } from 'cdktf';
import { Construct } from 'constructs';
import { loginAtPlan } from '../../cluster/aws-login';
import { CREATE_FAILED } from '../../aws/capability';
import type { ClusterLogin } from '../../cluster/cluster-login';
import type { EksClusterRef } from '../../cluster/eks-cluster-ref';
import { manageOidcProvider } from '../../cluster/oidc-provider';
import { manageAgent, PodIdentityAgent } from '../../cluster/pod-identity-agent';
import {
  CAPABILITY_VARIABLE,
  type CapabilityRequest,
  type EntryRequest,
  type RevokeRequest,
} from '../../stored/capability-request';
import { packagedScript } from '../../terraform/assets';
import { DataKubernetesResources } from '../../terraform/bindings';
import { ExternalData, PlainResource, precondition, replaceWith, setForEach } from '../../terraform/blocks';
import { code, encode, expr } from '../../terraform/encode';
import { explain } from '../../terraform/explain';
import { latch } from '../../terraform/latch';
import { forgetRelease } from '../helm-installation';

const CONTROLLERS =
  'app.kubernetes.io/part-of=argocd,app.kubernetes.io/component in (application-controller,applicationset-controller)';

/** Uninstalling the release could take the CRDs with it, and other pods may need the agent and the OIDC provider. */
export function forgetPredecessor(scope: Construct, cluster: EksClusterRef, keepAgent = false): void {
  forgetRelease(scope);
  manageAgent(scope, cluster, keepAgent ? PodIdentityAgent.INSTALL : PodIdentityAgent.UNMANAGED);
  manageOidcProvider(scope, cluster, false);
}

export function refuseSecondArgoCd(
  capability: TerraformResource,
  { login, namespace, readsAfter }: { login: ClusterLogin; namespace: string; readsAfter: ITerraformDependable[] },
): void {
  const found = new DataKubernetesResources(capability, 'OtherControllers', {
    provider: login.kubernetes,
    apiVersion: 'apps/v1',
    kind: code('each.key'),
    namespace,
    labelSelector: CONTROLLERS,
    dependsOn: readsAfter.length > 0 ? readsAfter : undefined,
  });
  setForEach(found, expr`toset(["Deployment", "StatefulSet"])`);
  explain(found, 'Two Argo CDs in one namespace would fight over each Application, so the plan looks for another.');
  precondition(
    capability,
    expr`alltrue(flatten([for kind in ${found.fqn} : [for controller in kind.objects : controller.spec.replicas == 0]]))`,
    `Another Argo CD runs in the namespace ${namespace}, and the two would fight over each Application. ` +
      'Take the first step of the move in docs/managed-hub.md, which keeps sets from deleting workloads. Then stop it: ' +
      `kubectl -n ${namespace} scale statefulset,deployment -l app.kubernetes.io/part-of=argocd --replicas=0`,
  );
}

function addProvisioner(resource: TerraformResource, settings: { command: string; when?: string }, request: unknown) {
  const interpreter = packagedScript(resource, 'capability');
  const environment = { [CAPABILITY_VARIABLE]: encode(request) };
  resource.addOverride('provisioner', [{ 'local-exec': { ...settings, interpreter, environment } }]);
}

/**
 * The provider saves nothing of a capability whose creation fails, and EKS keeps it, so no later apply could create one.
 * The capability must depend on this.
 */
export function clearFailedCreation(parent: Construct, cluster: EksClusterRef, request: CapabilityRequest) {
  const scope = explain(
    new Construct(parent, 'FailedCreation'),
    'EKS keeps a capability whose creation failed, and Terraform does not. The next apply deletes it, and tries again.',
  );
  const found = new ExternalData(scope, 'Live', {
    program: [...packagedScript(scope, 'capability'), 'status'],
    query: { request: encode({ ...request, login: loginAtPlan(request.login, cluster.provider) }) },
  });
  const due = latch(scope, 'Due', expr`${found.fqn}.result.status == ${CREATE_FAILED}`);
  const removal = new PlainResource(scope, 'Removal', 'terraform_data', { triggers_replace: due });
  addProvisioner(removal, { command: 'delete-failed' }, request);
  return removal;
}

/** Runs after each change to the capability, which includes a change that Terraform plans to undo an edit by hand. */
export function revokeAfterChanges(scope: Construct, capability: TerraformResource, request: RevokeRequest) {
  const revocation = new PlainResource(scope, 'RevokeUnlisted', 'terraform_data', {}, [capability]);
  replaceWith([revocation], capability);
  addProvisioner(revocation, { command: 'revoke' }, request);
  return explain(
    revocation,
    'The AWS provider adds people to a role but does not remove one. After each change, a script revokes whoever is not listed.',
  );
}

/** The capability must depend on this, so that Terraform destroys it after the capability. */
export function deleteEntryOnDestroy(scope: Construct, request: EntryRequest): TerraformResource {
  const removal = new PlainResource(scope, 'EntryRemoval', 'terraform_data', { input: expr`${request}` });
  addProvisioner(removal, { when: 'destroy', command: 'delete-entry' }, code('self.input'));
  return explain(
    removal,
    "EKS leaves the role's access entry behind, where it would shut out a later role of this name. A destroy deletes it.",
  );
}
