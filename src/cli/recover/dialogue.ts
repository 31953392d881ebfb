// What recover tells, and what it asks.
import { confirm } from '@inquirer/prompts';
import { UserError } from '../errors';
import { onTerminal } from '../questions';
import type { Change } from './plan';

export interface Consent {
  readonly yes?: boolean;
}

/** One line for each change, which shows no value: a value may be a credential. */
export function describeChange({ address, change: { actions, importing } }: Change): string {
  const verb = actions.length > 1 ? 'replace' : actions[0];
  if (!importing) return `  ${verb} ${address}`;
  return `  import ${address} (${importing.id})${verb === 'no-op' ? '' : `, and ${verb} it`}`;
}

/** Returns only if the user agrees. */
export async function askFor(question: string, { yes }: Consent): Promise<void> {
  if (yes) return;
  if (!onTerminal())
    throw new UserError('stopped before that, since there is no terminal to ask on; add --yes to do it');
  // Ctrl-C counts as a no. The usual message for it says that nothing was written, and earlier stacks may have been.
  if (!(await confirm({ message: question, default: false }).catch(() => false)))
    throw new UserError('stopped before that, as you asked');
}
