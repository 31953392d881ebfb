import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { listed, suggestion } from '../../base/problems';
import { literally } from '../../base/regexp';
import { CDKTF_COMMAND } from '../../terraform/cdktf-command';
import { findApp, synthesize } from '../app/app';
import { readStacks, type Stack } from '../app/synthesized';
import { UserError } from '../errors';
import { printLines } from '../terminal';
import { Terraform } from '../terraform';
import { destroyStack, hasLostItsCluster } from './destroy';
import { Planner } from './plan';
import { type RecoverOptions, recoverStack } from './recover-stack';

interface Options extends RecoverOptions {
  readonly fleet?: string;
  readonly skipSynth?: boolean;
  readonly destroy?: boolean;
}

/** Terraform runs in the app's usual output, where it has its providers and finds a local state. */
async function stacksOf({ fleet, skipSynth }: Options): Promise<Stack[]> {
  const app = findApp(fleet);
  const outdir = resolve(app.folder, app.output);
  const earlier = existsSync(join(outdir, 'manifest.json')) ? readStacks(outdir) : undefined;
  if (skipSynth && !earlier) throw new UserError(`${app.output} holds no stacks; leave out --skip-synth`);
  if (skipSynth && earlier) return earlier;
  if (earlier?.some(({ folder }) => existsSync(join(folder, 'cdk.tf'))))
    throw new UserError(
      `${app.output} holds HCL, which synth would double; run ${CDKTF_COMMAND} synth --hcl, and add --skip-synth`,
    );
  return synthesize(app, outdir);
}

/** The stacks that the patterns name, in the order of applying. */
function select(stacks: readonly Stack[], patterns: readonly string[]): Stack[] {
  const names = stacks.map(({ name }) => name);
  const selected = patterns.flatMap((pattern) => {
    const parts = pattern.split('*').map(literally);
    const matches = names.filter((name) => new RegExp(`^${parts.join('.*')}$`).test(name));
    if (matches.length === 0) throw new UserError(`there is no stack "${pattern}"; ${suggestion(pattern, names)}`);
    return matches;
  });
  return stacks.filter(({ name }) => selected.includes(name));
}

async function inStack<Result>({ folder }: Stack, run: (planner: Planner) => Promise<Result>) {
  const planner = new Planner(new Terraform(folder));
  try {
    return await run(planner);
  } finally {
    planner.close();
  }
}

/** A hub that went first would take away the role and the record that its spokes need to be destroyed. */
async function checkDestroy(all: readonly Stack[], selected: readonly Stack[]): Promise<void> {
  const names = selected.map(({ name }) => name);
  const leftOut = all.filter((each) => !selected.includes(each) && each.dependsOn.some((on) => names.includes(on)));
  if (leftOut.length > 0)
    throw new UserError(`${listed(leftOut.map(({ name }) => name))} must be destroyed first; name them too, or '*'`);
  for (const stack of selected) if (await inStack(stack, hasLostItsCluster)) return;
  throw new UserError(`none of these stacks has a deleted cluster in its state; use ${CDKTF_COMMAND} destroy`);
}

export async function recover(patterns: readonly string[], options: Options): Promise<void> {
  const all = await stacksOf(options);
  const selected = select(all, patterns);
  if (options.destroy) await checkDestroy(all, selected);
  for (const stack of options.destroy ? selected.toReversed() : selected) {
    printLines(`${stack.name}:`);
    await inStack(stack, (planner) => (options.destroy ? destroyStack : recoverStack)(planner, options));
  }
}
