// Reads EKS's capability for Argo CD, and the Identity Center that its mappings refer to.
import { DescribeCapabilityCommand, EKSClient, paginateListCapabilities } from '@aws-sdk/client-eks';
import * as store from '@aws-sdk/client-identitystore';
import * as sso from '@aws-sdk/client-sso-admin';
import type { IdentityCenterMember } from '../../aws/capability';
import { DEFAULT_NAMESPACE } from '../../base/names';
import type { AwsCalls } from './aws-calls';
import type { EksCluster } from './aws-facts';
import { Unseen } from './unseen';

export interface Mapping {
  readonly role: string;
  readonly type: string;
  readonly id: string;
}

export interface Capability {
  readonly name: string;
  readonly status: string;
  /** The codes of what EKS finds wrong with it, such as `AccessDenied`. */
  readonly issues: readonly string[];
  readonly version: string;
  readonly roleArn: string;
  readonly namespace: string;
  readonly identityCenter: { readonly instanceArn: string; readonly region: string };
  readonly mappings: readonly Mapping[];
  readonly vpcEndpoints: readonly string[];
}

type ClientMaker = <Client>(Type: new (settings: { region: string }) => Client, region: string) => Client;

export class CapabilityReader {
  constructor(
    private readonly calls: AwsCalls,
    private readonly client: ClientMaker,
  ) {}

  async argoCdOf(cluster: EksCluster): Promise<Capability | undefined> {
    const [client, clusterName] = [this.client(EKSClient, cluster.region), cluster.name];
    const pages = () => paginateListCapabilities({ client }, { clusterName });
    const all = await this.calls.list('eks:ListCapabilities', cluster.arn, pages, (page) => page.capabilities);
    const capabilityName = all.find(({ type }) => type === 'ARGOCD')?.capabilityName;
    if (capabilityName === undefined) return undefined;
    const { capability = {} } = await this.calls.get('eks:DescribeCapability', cluster.arn, () =>
      client.send(new DescribeCapabilityCommand({ clusterName, capabilityName })),
    );
    const {
      namespace = DEFAULT_NAMESPACE,
      awsIdc,
      rbacRoleMappings = [],
      networkAccess,
    } = capability.configuration?.argoCd ?? {};
    return {
      name: capabilityName,
      status: capability.status ?? '',
      issues: (capability.health?.issues ?? []).flatMap(({ code }) => code ?? []),
      version: capability.version ?? '',
      roleArn: capability.roleArn ?? '',
      namespace,
      identityCenter: { instanceArn: awsIdc?.idcInstanceArn ?? '', region: awsIdc?.idcRegion ?? cluster.region },
      mappings: rbacRoleMappings.flatMap(({ role = '', identities = [] }) =>
        identities.map(({ type = '', id = '' }) => ({ role, type, id })),
      ),
      vpcEndpoints: networkAccess?.vpceIds ?? [],
    };
  }

  /** Gives `undefined` for a name that Identity Center does not have. */
  async idOf({ identityCenter }: Capability, { group, groupId, user, userId }: IdentityCenterMember) {
    const name = group ?? user;
    if (name === undefined) return groupId ?? userId;
    const client = this.client(store.IdentitystoreClient, identityCenter.region);
    const IdentityStoreId = await this.storeOf(identityCenter);
    const by = (AttributePath: string) => ({
      IdentityStoreId,
      AlternateIdentifier: { UniqueAttribute: { AttributePath, AttributeValue: name } },
    });
    if (group === undefined) {
      const find = () => client.send(new store.GetUserIdCommand(by('UserName')));
      return (await this.calls.find('identitystore:GetUserId', name, find))?.UserId;
    }
    const find = () => client.send(new store.GetGroupIdCommand(by('DisplayName')));
    return (await this.calls.find('identitystore:GetGroupId', name, find))?.GroupId;
  }

  private async storeOf({ instanceArn, region }: Capability['identityCenter']): Promise<string> {
    const pages = () => sso.paginateListInstances({ client: this.client(sso.SSOAdminClient, region) }, {});
    const instances = await this.calls.list('sso:ListInstances', region, pages, (page) => page.Instances);
    const id = instances.find(({ InstanceArn }) => InstanceArn === instanceArn)?.IdentityStoreId;
    if (id === undefined) throw new Unseen(`the hub's account does not see the Identity Center ${instanceArn}`);
    return id;
  }
}
