// What makes a record acceptable, as Terraform expressions on the record `r` and its `key`, <account>/<id>.
// A record is untrusted: any field may be missing or of any type.
import { HASH_LENGTH, IN_CLUSTER_NAME, IN_CLUSTER_PATTERN, ROLE_NAME_LIMIT } from '../model/names';
import { CLUSTER_RECORD_KEYS, RECORD_VERSION } from '../model/record';
import { PATTERNS } from '../model/rules';
import { code, expr } from '../terraform/encode';

/** Stands in for absent fields, so that expressions can name any of them. */
export const EMPTY_RECORD = {
  ...Object.fromEntries(CLUSTER_RECORD_KEYS.map((key) => [key, ''])),
  version: null,
  state: 'active',
  namespaces: [],
  clusterResources: false,
  labels: {},
  annotations: {},
};

/** Terraform's counterpart of the model's `serverKey`. */
export function serverKeyOf(server: string): string {
  const trimmed = expr`replace(lower(${server}), "//+$/", "")`;
  return expr`replace(${trimmed}, ${'/^(https://[^/]*?)\\.?(:443)?(/.*)?$/'}, "$1$3")`;
}

const matches = (value: string, pattern: string) =>
  expr`${value} == tostring(${value}) && length(regexall(${pattern}, ${value})) > 0`;
const field = (name: string) => code(`r.${name}`);
const optional = (name: string, pattern: string) => expr`${field(name)} == "" || ${matches(field(name), pattern)}`;
const fault = (holds: string, problem: string) => expr`try(${holds}, false) ? "" : ${problem}`;

function withVersion(faults: readonly string[]): string {
  const unknownVersion = `has version ${expr`jsonencode(r.version)`}, and this release reads only ${RECORD_VERSION}`;
  return expr`r.version == null ? ["is not a JSON object with a version"]
    : r.version != ${RECORD_VERSION} ? [${unknownVersion}] : compact(${faults})`;
}

/** `hubServers` holds the `serverKey` of each address that the hub's API server is known by. */
function connectionFaults(hubServers: string): string[] {
  const server = serverKeyOf(field('server'));
  return [
    fault(expr`contains(["aws", "token"], r.access)`, 'has an access that is neither "aws" nor "token"'),
    fault(matches(field('server'), PATTERNS.server), 'has a server that is not an https address'),
    expr`try(length(regexall(${IN_CLUSTER_PATTERN}, ${server})) > 0 || contains(${hubServers}, regex("^https://[^/]*", ${server})), false)
      ? "points at the hub itself, by its in-cluster address or its endpoint" : ""`,
    fault(
      expr`strcontains(base64decode(r.caData), "-----BEGIN CERTIFICATE-----")`,
      'has a caData that is not a PEM certificate, base64-encoded once',
    ),
    fault(optional('kubernetesVersion', '^[0-9]{1,3}\\.[0-9]{1,3}$'), 'has a kubernetesVersion that is not like 1.33'),
    fault(optional('vpcId', '^vpc-[0-9a-z]{1,32}$'), 'has a vpcId that is not a VPC id'),
  ];
}

export function listedFaults(hubServers: string): string {
  return withVersion(connectionFaults(hubServers));
}

export interface Admission {
  /** By account: the ARN of a spoke role up to its id, and the length of its name up to there. */
  readonly rolePrefixes: Record<string, { arn: string; length: number }>;
  readonly projects: readonly string[];
}

/** Terraform's counterpart of the model's `spokeRoleName`: the one role that the record's path stands for. */
function expectedRole(rolePrefixes: Admission['rolePrefixes']): string {
  return expr`[for id in [basename(key)] : [for prefix in [${rolePrefixes}[split("/", key)[0]]] :
    length(id) + prefix.length <= ${ROLE_NAME_LIMIT} ? join("", [prefix.arn, id]) : format("%s%s_%s", prefix.arn,
      substr(id, 0, ${ROLE_NAME_LIMIT - HASH_LENGTH - 1} - prefix.length), substr(sha256(id), 0, ${HASH_LENGTH}))][0]][0]`;
}

function metadataFault(name: string, valueHolds: string): string {
  const keyHolds = expr`length(k) <= 253 && ${matches(code('k'), PATTERNS.metadataKey)}
    && !startswith(k, "argocd.argoproj.io/") && !startswith(k, "argocd-fleet/")`;
  return fault(
    expr`can(keys(${field(name)})) && alltrue([for k, v in ${field(name)} : ${keyHolds} && ${valueHolds}])`,
    `has ${name} that Kubernetes rejects, or that belong to Argo CD or to this library`,
  );
}

export function discoveredFaults(hubServers: string, { rolePrefixes, projects }: Admission): string {
  const role = expectedRole(rolePrefixes);
  const extraKeys = expr`setsubtract(keys(r), ${CLUSTER_RECORD_KEYS})`;
  return withVersion([
    ...connectionFaults(hubServers),
    fault(
      matches(code('key'), `^[0-9]{12}/${PATTERNS.dnsLabel.slice(1)}`),
      'is not at <account>/<id>, with a DNS label as the id',
    ),
    fault(expr`length(${extraKeys}) == 0`, `has fields that no record may have: ${expr`jsonencode(${extraKeys})`}`),
    fault(matches(field('origin'), PATTERNS.dnsLabel), 'has no origin that names its publisher'),
    fault(
      expr`contains(["active", "unregistered"], r.state)`,
      'has a state that is neither "active" nor "unregistered"',
    ),
    fault(
      expr`${matches(field('name'), PATTERNS.clusterName)} && lower(r.name) != ${IN_CLUSTER_NAME}`,
      `has no usable name, or the hub's name ${IN_CLUSTER_NAME}`,
    ),
    fault(expr`r.access != "aws" || r.roleArn == ${role}`, `must name its own spoke role, ${role}, as roleArn`),
    fault(expr`r.access != "token" || r.roleArn == ""`, 'names a role although it logs in by token'),
    fault(
      expr`${optional('clusterName', PATTERNS.eksName)} && (r.access != "aws" || r.clusterName != "")`,
      'has no EKS name as clusterName',
    ),
    fault(optional('region', PATTERNS.region), 'has a region that is not an AWS region'),
    fault(
      expr`contains(${['', ...projects]}, r.project)`,
      `claims the project ${expr`jsonencode(r.project)`}, which is not in discover.projects`,
    ),
    fault(
      expr`alltrue([for v in concat(r.namespaces) : ${matches(code('v'), PATTERNS.dnsLabel)}])
        && contains([true, false], r.clusterResources)`,
      'has namespaces that are not a list of names, or a clusterResources that is not true or false',
    ),
    metadataFault('labels', matches(code('v'), PATTERNS.labelValue)),
    metadataFault('annotations', expr`v == format("%s", v)`),
  ]);
}
