// What a plan would change on live secrets that could make an ApplicationSet delete workloads, or cut a cluster off.
import type { Construct } from 'constructs';
import { local } from '../terraform/blocks';
import { code, expr } from '../terraform/encode';
import { serverKeyOf } from './record-rules';
import type { Registrations } from './registrations';

/** Unknown until a spoke has its record. */
const FROM_THE_RECORD = ['server', 'label:kubernetes_version', 'annotation:aws_vpc_id'];

const labelsOf = (secret: string) =>
  expr`{for k, v in ${code(secret)}.labels : ${`label:${code('k')}`} => v if !startswith(k, "argocd-fleet/")}`;

/** The counterpart of a live secret's `settings`, for the registration `e`. */
const PLANNED_SETTINGS = {
  server: expr`try(${serverKeyOf(code('e.data.server'))}, "")`,
  project: code('try(e.data.project, "")'),
  namespaces: code('try(join(",", sort(split(",", e.data.namespaces))), "")'),
  clusterResources: code('try(e.data.clusterResources, "")'),
  shard: code('try(e.data.shard, "")'),
  tlsServerName: code('try(e.config.tlsClientConfig.serverName, "")'),
  proxyUrl: code('try(replace(e.config.proxyUrl, "///[^/]*@/", "//"), "")'),
};

const change = (token: string, description: string) => ({
  key: code('s.key'),
  secretName: code('s.secretName'),
  token,
  description,
});

/** A list of changes, each with the `token` that acknowledges it, and whether it is `adopted` and `acknowledged`. */
export function liveChanges(scope: Construct, ours: string, { accepted, listed }: Registrations): string {
  // A secret that is being taken over may also hold settings that the fleet file has missed.
  const before = expr`merge({name = s.name}, ${labelsOf('s')}, {for k, v in s.settings : k => v if !s.owned})`;
  const after = expr`merge({name = e.data.name}, ${labelsOf('e')}, {for k, v in ${PLANNED_SETTINGS} : k => v if !s.owned})`;
  const isKnown = (fact: string) => expr`can(e.source) || !contains(${FROM_THE_RECORD}, ${fact})`;
  const changed = change(
    expr`contains(keys(after), fact) ? format("%s=%s", fact, after[fact]) : format("drop %s", fact)`,
    `${code('fact')} would go from ${code('jsonencode(old)')} to ${code('try(jsonencode(after[fact]), "nothing")')}`,
  );
  const annotation = `annotation:${code('k')}`;
  const annotationChanged = change(
    `${code('contains(keys(e.annotations), k) ? "change" : "drop"')} ${annotation}`,
    `${annotation} would be ${code('contains(keys(e.annotations), k) ? "changed" : "dropped"')}`,
  );
  // Without a record the listing stands in, so that a mistake shows before the spoke's stack changes any access.
  const planned = expr`try([${accepted}[s.key]], [${listed}[s.key]], [])`;
  const changes = expr`flatten([for s in ${ours} : [for e in ${planned} : [
    [for after in [${after}] : [for fact, old in ${before} : ${changed}
      if try(after[fact] != old, true) && ${isKnown(code('fact'))}]],
    [for k, digest in s.annotations : ${annotationChanged}
      if !s.owned && try(sha256(e.annotations[k]) != digest, true) && ${isKnown(annotation)}]]]])`;
  return local(
    scope,
    'Changes',
    expr`[for c in ${changes} : merge(c, {adopted = try(${listed}[c.key].adopted, false),
      acknowledged = contains(try(${listed}[c.key].acknowledged, []), c.token)})]`,
  );
}
