// The registry's root: it reads the records and the live hub, asks the module in src/assets/registry what to do, stops on
// any problem, and then writes the secrets.
import type { Construct } from 'constructs';
import type { Document } from '../base/documents';
import type { RecordPaths } from '../base/names';
import type { ClusterLogin } from '../cluster/cluster-login';
import type { EksClusterRef } from '../cluster/eks-cluster-ref';
import { AppInventory } from '../inventory/app-inventory';
import { hubRecord } from '../stored/permanent-settings';
import { packagedModule } from '../terraform/assets';
import { DataAwsSsmParametersByPath, SecretV1 } from '../terraform/bindings';
import { addressOf, Blocks, local, PlainResource, precondition, setForEach, warnUnless } from '../terraform/blocks';
import { code, expr } from '../terraform/encode';
import { explain } from '../terraform/explain';
import { Pin } from '../terraform/pin';
import { guardRelabelling, liveSecrets, sweepSecrets } from './live-secrets';
import { SecretData } from './secret-data';

export interface RegistryInput {
  readonly fleetName: string;
  readonly paths: RecordPaths;
  readonly cluster: EksClusterRef;
  readonly login: ClusterLogin;
  readonly namespace: string;
  readonly keepsSecretsInState: boolean;
  /** The reference to the clusters that the code lists. */
  readonly listed: string;
  /** The module's variables that say what the fleet wants. It is called at synth, once every cluster is listed. */
  readonly fleetVariables: () => Document;
}

function listParameters(scope: Construct, id: string, cluster: EksClusterRef, path: string, recursive?: true): string {
  const options = { ...cluster.placement, path, recursive, withDecryption: false };
  return expr`${new DataAwsSsmParametersByPath(scope, id, options).fqn}`;
}

/** The module's variables that say what is in SSM and on the hub now. */
function observedVariables(scope: Construct, input: RegistryInput): Document {
  const { fleetName, paths, cluster, login, namespace } = input;
  return {
    hub_cluster_arn: cluster.arn,
    hub_endpoint: cluster.endpoint,
    hub_network: expr`try(${cluster._serviceNetwork}, null)`,
    hub_parameters: listParameters(scope, 'HubRecord', cluster, paths.root),
    cluster_parameters: listParameters(scope, 'Parameters', cluster, paths.clusters, true),
    live_secrets: liveSecrets(scope, login, namespace, fleetName),
  };
}

export class RegistrySecrets {
  readonly resource: SecretV1;
  /** The reference to the module. */
  readonly decisions: string;
  private readonly data: SecretData;
  private values?: string;

  constructor(
    private readonly scope: Construct,
    private readonly input: RegistryInput,
  ) {
    const { fleetName, login, namespace } = input;
    const { paths, cluster } = input;
    new Pin(scope, 'Home', hubRecord(`${paths.hub} in ${cluster.account}/${cluster.region}`));
    const observed = observedVariables(scope, input);
    const variables = () => ({
      fleet_name: fleetName,
      namespace,
      ...input.fleetVariables(),
      ...observed,
      value_parameters: this.values,
      token_names: this.data.tokenNames,
    });
    const decisions = (this.decisions = packagedModule(scope, 'Decisions', 'registry', variables));

    const guard = new PlainResource(scope, 'Guard', 'terraform_data', {});
    precondition(guard, expr`length(${decisions}.problems) == 0`, expr`${decisions}.problem_report`);
    const notices = warnUnless(
      scope,
      'Notices',
      expr`length(${decisions}.warnings) == 0`,
      expr`${decisions}.warning_report`,
    );
    for (const part of [guard, notices])
      explain(
        part,
        'Any problem that the module finds fails the plan before a secret changes. Its warnings only show.',
      );

    // For each instance, Terraform walks the whole for_each again, and may decode a module's outputs again. So for_each
    // holds only the names, and both it and the content come from locals.
    const names = local(scope, 'Names', expr`${decisions}.secret_names`);
    const contents = local(scope, 'Content', expr`${decisions}.secrets`);
    const content = expr`${contents}[each.key]`;
    this.resource = new SecretV1(scope, 'Secret', {
      provider: login.kubernetes,
      metadata: { name: code('each.value'), namespace },
      dependsOn: [guard],
    });
    setForEach(this.resource, names);
    this.resource.addOverride('metadata.labels', expr`${content}.labels`);
    const sweep = sweepSecrets(scope, login, namespace, expr`${decisions}.unwanted`, this.resource);
    this.data = new SecretData(scope, {
      tokensPath: input.paths.tokens,
      ...input,
      resource: this.resource,
      nextStep: sweep,
      decisions,
      contents,
    });

    const identities = expr`[[for secret in ${this.resource.fqn} : secret.metadata[0].uid], [for secret in ${contents} : secret.data.name]]`;
    login._clusterWrites.add({ resource: this.resource, settings: input.listed, identities });

    guardRelabelling(scope, login, expr`${decisions}.relabelled`);
    login._clusterWrites.add({ resource: sweep });

    const importExisting = {
      for_each: expr`${decisions}.existing`,
      to: `${addressOf(this.resource)}[each.key]`,
      id: `${namespace}/${code('each.value')}`,
    };
    const imports = new Blocks(scope, 'Import', () => ({ import: [importExisting] }));
    for (const part of [this.resource, imports])
      explain(
        part,
        'Argo CD knows each cluster by a secret. One that is adopted, or ours and not in the state, is imported.',
      );
  }

  /** Adds the listing of the spokes' values, which a registry that takes none is spared. */
  readValues(): void {
    this.values ??= listParameters(this.scope, 'Values', this.input.cluster, this.input.paths.values, true);
  }

  /** For tokens that the user has stored, which need neither the fleet's key nor its path. */
  readStoredTokens(): void {
    this.data.readTokens();
  }

  readTokens(): void {
    this.data.listPublishedTokens();
    this.data.readTokens();
    AppInventory.of(this.scope).recordsAt(this.input.paths).hasTokens.declare();
  }
}
