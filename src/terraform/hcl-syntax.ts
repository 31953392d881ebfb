// Terraform's expression syntax, as plain text.

const NEEDS_ESCAPES = /[^ -~]|["\\$%]/;
/** A reference, perhaps with indexes: most expressions. */
const TRAVERSAL = /^[\w.[\]-]+$/;

/** The inside of a quoted string that Terraform reads back as exactly `text`. */
export function escapeLiteral(text: string): string {
  if (!NEEDS_ESCAPES.test(text)) return text;
  return (
    JSON.stringify(text)
      .slice(1, -1)
      .replace(/\\(.)/g, (escape, letter) => ({ b: '\\u0008', f: '\\u000c' })[letter as string] ?? escape)
      // A "$" at the end would swallow an interpolation that follows it.
      .replace(/\$(?=\{|$)/g, '\\u0024')
      .replace(/%(?=\{)/g, '\\u0025')
  );
}

export function quote(text: string): string {
  return `"${escapeLiteral(text)}"`;
}

/** A piece of a template: literal text, the inside of `${…}`, or a whole `%{…}` directive. */
export interface TemplatePart {
  readonly kind: 'literal' | 'expression' | 'directive';
  readonly text: string;
}

/** The index of the quote that closes the string whose inside begins at `start`. */
export function endOfQuoted(source: string, start: number): number {
  for (let at = start; at < source.length; at++) {
    if (source[at] === '"') return at;
    if (source[at] === '\\') at++;
    else if (source.startsWith('$${', at) || source.startsWith('%%{', at)) at += 2;
    else if (source.startsWith('${', at) || source.startsWith('%{', at)) at = endOfBraces(source, at + 2);
  }
  return source.length;
}

function endOfBraces(source: string, start: number): number {
  for (let at = start; at < source.length; at++) {
    if (source[at] === '}') return at;
    if (source[at] === '{') at = endOfBraces(source, at + 1);
    else if (source[at] === '"') at = endOfQuoted(source, at + 1);
  }
  return source.length;
}

/** Splits a string as Terraform reads it in a JSON configuration. */
export function parseTemplate(template: string): TemplatePart[] {
  if (/^\$\{[^{}"]*\}$/.test(template)) return [{ kind: 'expression', text: template.slice(2, -1) }];
  const parts: TemplatePart[] = [];
  const opening = /\$\$\{|%%\{|[$%]\{/g;
  let literal = '';
  let at = 0;
  for (let match = opening.exec(template); match; match = opening.exec(template)) {
    literal += template.slice(at, match.index);
    at = opening.lastIndex;
    if (match[0].length === 3) {
      literal += match[0].slice(1);
      continue;
    }
    if (literal) parts.push({ kind: 'literal', text: literal });
    literal = '';
    const end = endOfBraces(template, at);
    parts.push(
      match[0] === '${'
        ? { kind: 'expression', text: template.slice(at, end) }
        : { kind: 'directive', text: template.slice(match.index, end + 1) },
    );
    at = opening.lastIndex = end + 1;
  }
  literal += template.slice(at);
  return literal ? [...parts, { kind: 'literal', text: literal }] : parts;
}

export function quoteParts(parts: readonly TemplatePart[]): string {
  const render = ({ kind, text }: TemplatePart) =>
    kind === 'literal' ? escapeLiteral(text) : kind === 'expression' ? `\${${text}}` : text;
  const merged: TemplatePart[] = [];
  for (const part of parts) {
    const last = merged.at(-1);
    if (last?.kind === 'literal' && part.kind === 'literal')
      merged[merged.length - 1] = { ...last, text: last.text + part.text };
    else merged.push(part);
  }
  return `"${merged.map(render).join('')}"`;
}

/** One expression with the value of the whole template, safe to use as an operand. */
export function partsToExpression(parts: readonly TemplatePart[]): string {
  const [only] = parts;
  if (parts.length !== 1 || only?.kind !== 'expression') return quoteParts(parts);
  return isOperand(only.text) ? only.text : `(${only.text})`;
}

/** Whether no operator stands outside brackets and quotes. */
function isOperand(expression: string): boolean {
  if (TRAVERSAL.test(expression)) return true;
  let depth = 0;
  for (let at = 0; at < expression.length; at++) {
    const character = expression.charAt(at);
    if (character === '"') at = endOfQuoted(expression, at + 1);
    else if ('([{'.includes(character)) depth++;
    else if (')]}'.includes(character)) depth--;
    else if (depth === 0 && ' \n?:+*/%<>=!&|'.includes(character)) return false;
  }
  return true;
}
