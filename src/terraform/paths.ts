import { isAbsolute, join, relative, sep } from 'node:path';
import { App, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { isToken } from './encode';

/** Context: the output folder to count from, when the real one is temporary. */
export const NOMINAL_OUTDIR = 'argocd-fleet:nominalOutdir';

export function outdirOf(scope: Construct): string {
  return (scope.node.tryGetContext(NOMINAL_OUTDIR) as string | undefined) ?? App.of(scope).outdir;
}

/**
 * A path that starts at the working directory, as Terraform must spell it in the stack's folder. Tokens, absolute
 * paths and those that start with `~` stay as they are.
 */
export function pathFromStack(scope: Construct, path: string): string {
  if (isToken(path) || isAbsolute(path) || /^~([\\/]|$)/.test(path)) return path;
  return relative(join(outdirOf(scope), 'stacks', TerraformStack.of(scope).node.id), path).replaceAll(sep, '/');
}
