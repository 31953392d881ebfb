import type { Construct } from 'constructs';
import type { EksClusterRef } from '../kubernetes/eks-cluster-ref';
import { unique } from '../model/documents';
import { IRSA_AUDIENCE, trustWebIdentity } from '../model/policies';
import { DataAwsIamOpenidConnectProvider, IamOpenidConnectProvider } from '../terraform/bindings';
import { postcondition } from '../terraform/blocks';
import { code, expr } from '../terraform/encode';
import { dismantle } from '../terraform/forget';
import type { IdentityBinding, Pods } from './identity';

/**
 * Creates the cluster's OIDC provider, or else lets go of one that an earlier apply created. Other workloads may have
 * come to rely on it, so it is never deleted by an edit.
 */
export function manageOidcProvider(
  scope: Construct,
  cluster: EksClusterRef,
  create: boolean,
): IamOpenidConnectProvider | undefined {
  const settings = { provider: cluster.provider, url: cluster.oidcIssuerUrl, clientIdList: [IRSA_AUDIENCE] };
  const provider = new IamOpenidConnectProvider(scope, 'OidcProvider', settings);
  if (create) return provider;
  dismantle(scope, [provider], () => true);
  return undefined;
}

function lookUpOidcProvider(scope: Construct, { provider, oidcIssuerUrl: url }: EksClusterRef) {
  // The AWS provider fails by itself when there is none, and of our words it shows only this name.
  const found = new DataAwsIamOpenidConnectProvider(scope, 'if_not_found_set_oidcProvider_to_create', {
    provider,
    url,
  });
  postcondition(
    found,
    expr`contains(self.client_id_list, ${IRSA_AUDIENCE})`,
    `The cluster's OIDC provider does not accept the audience ${IRSA_AUDIENCE}. Run: aws iam add-client-id-to-open-id-connect-provider ` +
      `--open-id-connect-provider-arn ${code('self.arn')} --client-id ${IRSA_AUDIENCE}`,
  );
  return found;
}

export function bindIrsa(scope: Construct, pods: Pods, create: boolean): IdentityBinding {
  const { cluster, namespace, serviceAccounts } = pods;
  const created = manageOidcProvider(scope, cluster, create);
  const { arn } = created ?? lookUpOidcProvider(scope, cluster);
  const issuer = expr`trimprefix(${cluster.oidcIssuerUrl}, "https://")`;
  return {
    trust: () => trustWebIdentity(arn, issuer, namespace, unique(Object.values(serviceAccounts))),
    attach: () => (created ? [created] : []),
  };
}
