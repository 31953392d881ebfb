import { Sha256 } from '@aws-crypto/sha256-js';
import { type Cluster, DescribeClusterCommand, EKSClient, ResourceNotFoundException } from '@aws-sdk/client-eks';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { fromNodeProviderChain, fromTemporaryCredentials } from '@aws-sdk/credential-providers';
import { SignatureV4 } from '@smithy/signature-v4';
import type { ClusterRequest } from '../../src/model/aws-auth-request';
import { agentFor } from './proxy';

const TIMEOUTS = { connectionTimeout: 10_000, socketTimeout: 30_000 };

/** AWS, as the login of one request. */
export class Eks {
  private readonly stsHost: string;
  private readonly eks: EKSClient;
  private readonly sts: STSClient;

  constructor(private readonly request: ClusterRequest) {
    const { region, login } = request;
    const { profile, deployRole, externalId } = login;
    this.stsHost = new STSClient({ region }).config.endpointProvider({ Region: region }).url.hostname;
    const settings = (host: string) => ({
      region,
      profile,
      maxAttempts: 8,
      requestHandler: { ...TIMEOUTS, httpsAgent: agentFor(host) },
    });
    const clientConfig = settings(this.stsHost);
    const masterCredentials = fromNodeProviderChain({ profile, clientConfig });
    const params = deployRole && { RoleArn: deployRole, ExternalId: externalId, RoleSessionName: 'argocd-fleet' };
    const credentials = params
      ? fromTemporaryCredentials({ masterCredentials, params, clientConfig })
      : masterCredentials;
    this.sts = new STSClient({ ...clientConfig, credentials });
    this.eks = new EKSClient({ ...settings(this.stsHost.replace(/^sts/, 'eks')), credentials });
  }

  /** Undefined if the cluster does not exist. */
  async describe(): Promise<Cluster | undefined> {
    const { clusterName: name, account } = this.request;
    const { cluster } = await this.eks.send(new DescribeClusterCommand({ name })).catch((error: unknown) => {
      if (error instanceof ResourceNotFoundException) return { cluster: undefined };
      throw error;
    });
    if (account === undefined) return cluster;
    // Seen from another account, a living cluster looks deleted or rebuilt.
    const actual = cluster?.arn?.split(':')[4] ?? (await this.sts.send(new GetCallerIdentityCommand({}))).Account;
    if (actual === account) return cluster;
    throw new Error(
      `the cluster is in account ${account}, but these credentials are of ${actual}; ` +
        "run with the credentials that Terraform's AWS provider has, or set deployRole",
    );
  }

  /** What `aws eks get-token` prints: a presigned GetCallerIdentity call that is bound to the cluster's name. */
  async token(): Promise<string> {
    const { region, clusterName } = this.request;
    const { credentials } = this.eks.config;
    const { query } = await new SignatureV4({ service: 'sts', region, credentials, sha256: Sha256 }).presign(
      {
        method: 'GET',
        protocol: 'https:',
        hostname: this.stsHost,
        path: '/',
        query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
        headers: { host: this.stsHost, 'x-k8s-aws-id': clusterName },
      },
      { expiresIn: 60 },
    );
    const url = `https://${this.stsHost}/?${new URLSearchParams(query as Record<string, string>)}`;
    return `k8s-aws-v1.${Buffer.from(url).toString('base64url')}`;
  }
}
