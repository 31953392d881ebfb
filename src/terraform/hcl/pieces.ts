// Just enough of a parser to know where an expression may be broken into lines.
import { endOfQuoted } from '../hcl-syntax';

export interface Group {
  readonly open: string;
  readonly pieces: Pieces;
}

/** A whole quoted string, one space, one separator or operator, a run of other code, or brackets. */
export type Piece = string | Group;
export type Pieces = readonly Piece[];

export const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };
const ATOM = /\s+|=>|[=!<>]=|&&|\|\||::|[\w.-]+|[^]/y;

/** `undefined` for code whose own line breaks or comments may matter. */
export function parsePieces(code: string): Pieces | undefined {
  const root: Piece[] = [];
  const open = [root];
  for (let at = 0; at < code.length;) {
    const current = open.at(-1) ?? root;
    ATOM.lastIndex = at;
    const atom = code[at] === '"' ? code.slice(at, endOfQuoted(code, at + 1) + 1) : (ATOM.exec(code)?.[0] ?? '');
    if (/^(#|\s*\n)/.test(atom) || code.startsWith('//', at) || code.startsWith('/*', at)) return undefined;
    at += atom.length;
    if (Object.hasOwn(CLOSERS, atom)) {
      // `terraform fmt` takes even a keyword before "(" for a function's name.
      if (atom === '(' && current.at(-1) === ' ' && ['if', 'in'].includes(current.at(-2) as string)) current.pop();
      const pieces: Piece[] = [];
      current.push({ open: atom, pieces });
      open.push(pieces);
    } else if (')]}'.includes(atom)) open.pop();
    else current.push(atom.trim() || ' ');
  }
  return open.length === 1 ? trim(root) : undefined;
}

export function trim(pieces: Pieces): Pieces {
  return pieces.slice(pieces[0] === ' ' ? 1 : 0, pieces.at(-1) === ' ' ? -1 : undefined);
}

/** Cuts at each of the separators. Every part but the first starts with the separator before it. */
export function cutBefore(pieces: Pieces, ...separators: readonly string[]): Pieces[] {
  const parts: Piece[][] = [[]];
  for (const piece of pieces) {
    if (typeof piece === 'string' && separators.includes(piece)) parts.push([]);
    parts.at(-1)?.push(piece);
  }
  return parts.map(trim);
}

export function itemsOf({ pieces }: Group): Pieces[] {
  return cutBefore(pieces, ',')
    .map((item, index) => (index === 0 ? item : trim(item.slice(1))))
    .filter((item) => item.length > 0);
}

export const isForExpression = ({ open, pieces }: Group) => open !== '(' && trim(pieces)[0] === 'for';

/** The keys and values of an object, or `undefined` for any other group. */
export function entriesOf(group: Group): [key: Pieces, value: Pieces][] | undefined {
  if (group.open !== '{' || isForExpression(group)) return undefined;
  return itemsOf(group).map((item) => {
    const at = item.findIndex((piece) => piece === '=' || piece === ':');
    return [trim(item.slice(0, at)), trim(item.slice(at + 1))];
  });
}
