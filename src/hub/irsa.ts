import type { Construct } from 'constructs';
import { unique } from '../model/documents';
import { IRSA_AUDIENCE, trustWebIdentity } from '../model/policies';
import { DataAwsIamOpenidConnectProvider, IamOpenidConnectProvider } from '../terraform/bindings';
import { expr } from '../terraform/encode';
import type { IdentityBinding, Pods } from './identity';

export function bindIrsa(
  scope: Construct,
  { cluster, namespace, serviceAccounts }: Pods,
  create: boolean,
): IdentityBinding {
  const issuer = { provider: cluster.provider, url: cluster.oidcIssuerUrl };
  const provider = create
    ? new IamOpenidConnectProvider(scope, 'OidcProvider', { ...issuer, clientIdList: [IRSA_AUDIENCE] })
    : // The provider fails by itself when there is none, and of our words it shows only this name.
      new DataAwsIamOpenidConnectProvider(scope, 'if_not_found_set_oidcProvider_to_create', issuer);
  const host = expr`trimprefix(${issuer.url}, "https://")`;
  return {
    trust: () => trustWebIdentity(provider.arn, host, namespace, unique(Object.values(serviceAccounts))),
    attach: () => (provider instanceof IamOpenidConnectProvider ? [provider] : []),
  };
}
