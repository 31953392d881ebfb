// The least that Terraform can do for a registry: list the records, and then plan one secret for each cluster.
// Its secrets are worked out beforehand, and it checks nothing, so what it costs is Terraform's and the providers'.
const { RecordPaths } = require('../../dist/src/base/names');
const { getTokenCommand } = require('../../dist/src/cluster/aws-login');

const TYPE = 'kubernetes_secret_v1';

/** The root is in HCL, which Terraform evaluates faster than JSON. */
const ROOT = `
locals {
  secrets = jsondecode(file("secrets.json"))
  names   = { for key, secret in local.secrets : key => secret.name }
}

resource "${TYPE}" "all" {
  for_each = local.names
  metadata {
    name        = each.value
    namespace   = local.secrets[each.key].namespace
    labels      = local.secrets[each.key].labels
    annotations = local.secrets[each.key].annotations
  }
  data       = local.secrets[each.key].data
  depends_on = [data.aws_ssm_parameters_by_path.all]
}
`;

/** The root, with the secrets of an applied registry and a state that holds them. */
function bareRegistryOf(hub, registryState) {
  const secrets = registryState.resources.find(({ type }) => type === TYPE);
  const content = secrets.instances.map(({ index_key: key, attributes: { metadata, data } }) => {
    const [{ name, namespace, labels, annotations }] = metadata;
    return [key, { name, namespace, labels, annotations, data }];
  });
  const { command, args } = getTokenCommand(hub.name, hub.region, {});
  const kubernetes = {
    host: hub.endpoint,
    cluster_ca_certificate: hub.caPem,
    exec: { api_version: 'client.authentication.k8s.io/v1beta1', command, args },
  };
  const resource = {
    ...secrets,
    name: 'all',
    provider: 'provider["registry.terraform.io/hashicorp/kubernetes"]',
    instances: secrets.instances.map((each) => ({ ...each, dependencies: ['data.aws_ssm_parameters_by_path.all'] })),
  };
  const listing = { path: new RecordPaths('bench').clusters, recursive: true };
  return {
    root: { provider: { aws: {}, kubernetes }, data: { aws_ssm_parameters_by_path: { all: listing } } },
    files: {
      'secrets.tf': ROOT,
      'secrets.json': JSON.stringify(Object.fromEntries(content)),
      'terraform.tfstate': JSON.stringify({
        ...registryState,
        resources: [resource],
        outputs: {},
        check_results: null,
      }),
    },
  };
}

module.exports = { bareRegistryOf };
