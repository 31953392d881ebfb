// A paused spoke's cluster may be offline, so no deploy may call it.
import { relative, resolve } from 'node:path';
import { App, TerraformModule, TerraformResource, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { type Document, mapValues, sortedEntries, valueAt, withoutUndefined } from '../base/documents';
import { shortHash } from '../base/names';
import { replaceTokensIn } from '../base/tokens';
import type { SpokeEntry } from '../inventory/entries';
import { leaveOutWhile } from '../terraform/left-out';
import { report } from '../terraform/report';
import { partOf } from '../terraform/tree';
import type { Member } from './fleet-spoke';

const inOrder = (_: string, value: unknown) =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
    ? Object.fromEntries(sortedEntries(value as Document))
    : value;

/**
 * A short hash of each setting by which the spoke's stack gives access. Its record has those that were deployed, so the
 * registry can tell which edits are waiting. Each key is the name that a message gives the setting.
 */
export function accessDigests({ entry, options }: Pick<Member, 'entry' | 'options'>, isFenced?: boolean) {
  const { access, role, adoptedRole, namespaces } = entry;
  const { tokenVersion = 1, principals, podRoles, network } = options;
  const settings = withoutUndefined<unknown>({
    access: [access, role?.kind, role?.arn, adoptedRole?.arn],
    namespaces: namespaces?.toSorted(),
    tokenVersion,
    principals,
    podRoles,
    network,
    serving: isFenced || undefined,
  });
  // A token's text holds a number that any edit can change.
  return mapValues(settings, (value) => shortHash(replaceTokensIn(JSON.stringify(value, inOrder), '')));
}

const pausedIn = (stack: TerraformStack) => partOf(stack, 'paused spokes', () => new Map<SpokeEntry, Construct>());

/** The CDKTF command line deletes the folder of a stack that the app no longer has. */
function keepsStateInItsFolder(stack: TerraformStack): boolean {
  const backend = valueAt(stack.ensureBackendExists().toTerraform(), 'terraform', 'backend', 'local');
  const folder = resolve(App.of(stack).outdir, 'stacks', stack.node.id);
  return (
    backend !== undefined && !relative(folder, resolve(folder, String(valueAt(backend, 'path') ?? ''))).startsWith('..')
  );
}

/** Such a spoke leaves without a call to its cluster. */
const isOnlyForgotten = ({ state, isClusterGone }: SpokeEntry) => state === 'manual' || isClusterGone === true;

/** Why the stack has to be deployed, although it has a paused spoke. */
function reasonToDeploy(stack: TerraformStack): string | undefined {
  const paused = pausedIn(stack);
  const scopes = new Set(paused.values());
  const all = stack.node.findAll();
  // A spoke that is retired or handed back has work to do, even though it has no resource left.
  const entries = all.flatMap((each) => (each as { _entry?: SpokeEntry })._entry ?? []);
  const other = entries.find((entry) => !paused.has(entry) || isOnlyForgotten(entry));
  if (other) return `its stack also holds the spoke ${other.id}`;
  const isReal = (each: Construct) =>
    each instanceof TerraformModule ||
    (TerraformResource.isTerraformResource(each) && each.terraformResourceType !== 'terraform_data');
  const foreign = all.find((each) => isReal(each) && !each.node.scopes.some((scope) => scopes.has(scope)));
  if (foreign) return `its stack also holds ${foreign.node.path}`;
  return keepsStateInItsFolder(stack) ? "its stack keeps the state in the stack's own folder" : undefined;
}

/** For a paused spoke whose API server Terraform calls. `scope` holds all of that spoke's constructs. */
export function leaveClusterAlone(entry: SpokeEntry, scope: Construct): void {
  const stack = TerraformStack.of(scope);
  pausedIn(stack).set(entry, scope);
  leaveOutWhile(stack, () => reasonToDeploy(stack) === undefined);
  report(entry.owner, (findings) => {
    const reason = isOnlyForgotten(entry) ? undefined : reasonToDeploy(stack);
    if (reason)
      findings.warn(
        ['paused'],
        `a deploy still calls this cluster, since ${reason}; if it may be offline, give the spoke a stack of its own`,
      );
  });
}
