// What the library's writer adds to a construct's blocks: comments for a reviewer, and advice for whoever meets an error.
import { TerraformElement, type TerraformStack } from 'cdktf';
import type { IConstruct } from 'constructs';
import { type Document, isDocument } from '../base/documents';
import { blockKey, blocksIn } from './hcl/sections';

interface Notes {
  reason?: string;
  unreferenced?: true;
  advice?: string;
}

// The notes are a property, because a weak map of so many constructs slows every garbage collection.
const NOTES = Symbol('notes');
type Noted = IConstruct & { [NOTES]?: Notes };

export function addNotes<Subject extends Noted>(construct: Subject, notes: Notes): Subject {
  return Object.assign(construct, { [NOTES]: { ...construct[NOTES], ...notes } });
}

export const notesOn = (construct: Noted): Readonly<Notes> => construct[NOTES] ?? {};

/** The nearest reason wins. */
export function reasonFor({ node }: IConstruct): string | undefined {
  return node.scopes.map((scope) => notesOn(scope).reason).findLast((reason) => reason !== undefined);
}

// A look-up of something that is missing fails inside the provider, before any condition of ours runs. Terraform then
// prints one line of the block: its first in HCL, and its last in JSON. A comment on that line reaches the user.

/** Makes a provider's error about `element` show `advice`, which must be one line of fixed text. */
export function adviseOnError<Element extends TerraformElement>(element: Element, advice: string): Element {
  return addNotes(element, { advice });
}

/** The advice for each of the stack's blocks that has some, by `blockKey`. */
export function adviceIn(stack: TerraformStack): Map<string, string> {
  const byKey = new Map<string, string>();
  for (const element of stack.node.findAll().filter(TerraformElement.isTerraformElement)) {
    const { advice } = notesOn(element);
    if (advice === undefined) continue;
    for (const block of blocksIn(element.toTerraform() as Document)) {
      // A provider also adds to the `terraform` block, which all of them share.
      if (block.head[0] !== 'terraform') byKey.set(blockKey(block), advice);
    }
  }
  return byKey;
}

/** Puts each block's advice on its last line, in the comment that Terraform ignores. */
export function jsonWithAdvice(json: string, adviceByKey: ReadonlyMap<string, string>): string {
  const config = JSON.parse(json) as Document;
  for (const block of blocksIn(config)) {
    const advice = adviceByKey.get(blockKey(block));
    if (advice === undefined) continue;
    const comment = block.body['//'];
    // A key that is added anew comes last.
    delete block.body['//'];
    block.body['//'] = { ...(isDocument(comment) ? comment : {}), advice };
  }
  return JSON.stringify(config, null, 2).replace(/("advice": ".*")\n *\}\n *\}/g, '$1 } }');
}
