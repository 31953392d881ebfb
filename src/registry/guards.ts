// Compares a registry's registrations with each other and with the live hub, in Terraform.
import type { Construct } from 'constructs';
import { clusterSecretName, IN_CLUSTER_NAME, OWNER_ANNOTATION } from '../model/names';
import type { RecordPaths } from '../model/record';
import { local } from '../terraform/blocks';
import { code, expr } from '../terraform/encode';
import { liveChanges } from './live-changes';
import { serverKeyOf } from './record-rules';
import type { Registrations } from './registrations';

export interface GuardInput extends Registrations {
  readonly fleetName: string;
  readonly paths: RecordPaths;
  /** A list of `LiveSecret`. */
  readonly live: string;
  /** The ids of spokes that are listed but whose secret is to be removed, as a list. */
  readonly removed: unknown;
  readonly discoverAccounts: readonly string[];
  readonly excluded: readonly string[];
}

export interface Guards {
  /** The live secrets that are, or are about to be, the registry's: a list, each with its `key`. */
  readonly ours: string;
  /** Lists of messages. */
  readonly problems: string[];
  readonly warnings: string[];
}

const quoted = (value: string) => code(`jsonencode(${value})`);

/** Each name and server that a secret has or, once its spoke is applied, will have. */
function claims(scope: Construct, { listed, accepted }: GuardInput): string {
  const byName = (name: string) => `name ${code(`replace(lower(${name}), "/[^a-z0-9.-]/", "-")`)}`;
  return local(
    scope,
    'Claims',
    expr`concat(
      [for key, c in ${listed} : {key = key, source = ${`the fleet's ${code('key')}`}, claim = ${byName('c.data.name')}} if !c.ready],
      [for key, e in ${accepted} : {key = key, source = e.source, claim = ${byName('e.data.name')}}],
      [for key, e in ${accepted} : {key = key, source = e.source, claim = ${`server ${serverKeyOf(code('e.data.server'))}`}}])`,
  );
}

function duplicates(claimed: string): string {
  const message =
    `${code('join(" and ", sources)')} have the same ${code('claim')}, and Argo CD would pick one at random. ` +
    'Change one of them, or add a discovered record to discover.exclude.';
  return expr`[for claim, sources in {for c in ${claimed} : c.claim => c.source...} : ${message} if length(sources) > 1]`;
}

function handMadeTwins(scope: Construct, claimed: string, foreign: string, { accepted }: GuardInput): string {
  const taken = local(
    scope,
    'Taken',
    expr`merge({for s in ${foreign} : ${`name ${code('replace(lower(s.name), "/[^a-z0-9.-]/", "-")')}`} => s...},
      {for s in ${foreign} : ${`server ${serverKeyOf(code('s.server'))}`} => s...},
      {for s in ${foreign} : ${`secret name ${code('s.secretName')}`} => s...})`,
  );
  const secretNames = expr`[for key, e in ${accepted} : {key = key, source = e.source, claim = ${`secret name ${code('e.secretName')}`}}]`;
  const adopt = `To take it over, add to spokes.${code('c.key')}:  adopt: { secretName: ${code('s.secretName')}${code('s.adoptKeys')} }`;
  const fix = expr`c.key == ${IN_CLUSTER_NAME} ? "Set hub.inCluster: false to keep that secret." :
    strcontains(c.key, "/") ? ${`Add "${code('c.key')}" to discover.exclude, or delete that secret.`} : ${adopt}`;
  const message = `The hand-made secret ${code('s.secretName')} already has the ${code('c.claim')} of ${code('c.source')}. ${fix}`;
  return expr`flatten([for c in concat(${claimed}, ${secretNames}) : [for s in try(${taken}[c.claim], []) : ${message}]])`;
}

function missingRecords(scope: Construct, ours: string, input: GuardInput): { problems: string; warnings: string } {
  const { paths, listed, recordKeys, discoverAccounts, excluded } = input;
  const ownedKeys = expr`[for s in ${ours} : s.key if s.owned]`;
  const absent = local(scope, 'Absent', expr`setsubtract([for c in ${listed} : c.record if !c.ready], ${recordKeys})`);
  const isLive = expr`setintersection([for record in ${absent} : basename(record)], ${ownedKeys})`;
  const live = local(scope, 'Vanished', isLive);
  const parameter = `${paths.clusters}/${code('record')}`;
  const vanished = `${parameter} is gone, but its cluster's secret is live.`;
  const published = expr`[for key in ${ownedKeys} : key if contains(${discoverAccounts}, dirname(key))]`;
  return {
    problems: expr`concat(
      [for record in ${absent} : ${`${vanished} Deploy that spoke's stack again, or set its state to unregistered or retired.`}
        if contains(${live}, basename(record))],
      [for record in setsubtract(${published}, concat(${recordKeys}, ${excluded})) :
        ${`${vanished} Have its publisher restore it, or add "${code('record')}" to discover.exclude to remove the secret.`}])`,
    warnings: expr`[for record in ${absent} :
      ${`${parameter} does not exist yet, so the spoke ${code('basename(record)')} gets no secret. Deploy its stack, then the registry.`}
      if !contains(${live}, basename(record))]`,
  };
}

export function guards(scope: Construct, input: GuardInput): Guards {
  const { fleetName, listed, live } = input;
  const adoptedKeys = local(scope, 'AdoptedKeys', expr`{for id, c in ${listed} : c.secretName => id if c.adopted}`);
  const managed = local(scope, 'Managed', expr`{for id in concat(keys(${listed}), ${input.removed}) : id => true}`);
  const prefix = `${fleetName}/`;
  // A secret that lost its annotation to an edit by hand is still known by the name that the registry gave it.
  const keyByName = local(scope, 'KeyByName', expr`{for key, e in ${input.accepted} : e.secretName => key...}`);
  const ownerKey = expr`startswith(s.owner, ${prefix}) ? trimprefix(s.owner, ${prefix}) :
    s.owner == "" && startswith(s.secretName, ${clusterSecretName(fleetName, '')}) ? try(${keyByName}[s.secretName][0], "") : ""`;
  const keyed = local(
    scope,
    'Live',
    expr`[for s in ${live} : merge(s, {key = try(${adoptedKeys}[s.secretName], ${ownerKey}), owned = startswith(s.owner, ${prefix})})]`,
  );
  // A secret that was handed back keeps its annotation, but its id is no longer managed.
  const isOurs = expr`strcontains(s.key, "/") || try(${managed}[s.key], false)`;
  const ours = local(scope, 'Ours', expr`[for s in ${keyed} : s if ${isOurs}]`);
  const foreign = local(scope, 'Foreign', expr`[for s in ${keyed} : s if !${isOurs}]`);

  const claimed = claims(scope, input);
  const missing = missingRecords(scope, ours, input);
  const changes = liveChanges(scope, ours, input);
  const renamed =
    `The cluster ${code('s.key')} has the live secret ${code('s.secretName')}, which this plan would replace. ` +
    `To keep it, add to spokes.${code('s.key')}:  adopt: { secretName: ${code('s.secretName')} }`;
  const ownerId = expr`trimprefix(s.owner, ${prefix})`;
  const moved =
    `The secret ${code('s.secretName')} belongs to the spoke ${ownerId}, and under the id ${code('s.key')} this plan would delete it. ` +
    `Keep the id; or hand that spoke back with state: manual, deploy, and remove the secret's annotation ${OWNER_ANNOTATION}.`;
  // Unlike a spoke without a secret, the hub stays a destination, so a cascade would reach its workloads.
  const hubUnlabelled =
    `The hub's own secret ${code('s.secretName')} would be removed, and its labels with it. ` +
    'An ApplicationSet that stops matching may delete workloads. To keep it, set hub.inCluster: true.';
  const risk = `In the secret ${code('c.secretName')}, ${code('c.description')}. An ApplicationSet that stops matching may delete workloads.`;
  const acknowledge = `If you mean it, add ${quoted('c.token')} to spokes.${code('c.key')}.adopt.acknowledge.`;
  return {
    ours,
    problems: [
      duplicates(claimed),
      handMadeTwins(scope, claimed, foreign, input),
      missing.problems,
      expr`[for s in ${ours} : ${moved} if s.owned && s.key != ${ownerId}]`,
      expr`[for s in ${ours} : ${renamed} if try(${listed}[s.key].secretName != s.secretName, false)]`,
      expr`[for c in ${changes} : ${`${risk} ${acknowledge}`} if c.adopted && !c.acknowledged]`,
    ],
    warnings: [
      missing.warnings,
      expr`[for s in ${ours} : ${hubUnlabelled} if s.key == ${IN_CLUSTER_NAME} && !can(${listed}[s.key])]`,
      expr`[for c in ${changes} : ${risk} if !c.adopted]`,
    ],
  };
}
