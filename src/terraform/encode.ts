// The one way that values reach Terraform. Fn.jsonencode corrupts quotes, backslashes and keys that hold tokens, and
// a plain attribute is a template; here, literal text stays text and tokens stay references.
import {
  type IResolvable,
  type IResolveContext,
  type TerraformDataSource,
  type TerraformLocal,
  TerraformResource,
  TerraformStack,
  Token,
  Tokenization,
} from 'cdktf';
import { type Document, mapValues } from '../base/documents';
import { FleetError } from '../base/problems';
import { isTokenMap, looksLikeToken, tokenRemainsProblem } from '../base/tokens';
import { parseTemplate, partsToExpression, quote, quoteParts, type TemplatePart } from './hcl-syntax';
import { ensureOurWriter } from './output';

const STRING_TOKEN = /(\$\{TfToken\[[\w:.-]+\]\}|-8\.\d{10,16}e\+298)/;
const STRING_TOKENS = new RegExp(STRING_TOKEN, 'g');

/** Whether a value is known only to Terraform, and so cannot be checked at synth. */
export function isToken(value: unknown): boolean {
  if (typeof value === 'string') return STRING_TOKEN.test(value);
  // CDKTF also counts a token map that has been mixed with other keys, which it then cannot resolve.
  return Tokenization.isResolvable(value) || isWholeToken(value);
}

function refuseTokenRemains(piece: string, context: IResolveContext): void {
  const message = tokenRemainsProblem(piece);
  if (message) throw new FleetError([{ location: context.scope.node.path, path: [], message }]);
}

const partsOfResolved = (resolved: unknown): TemplatePart[] =>
  typeof resolved === 'string' ? parseTemplate(resolved) : [{ kind: 'expression', text: renderResolved(resolved) }];

/** The library's expressions by their tokens. They nest deeply, and CDKTF's resolver is slow to go through each level. */
const expressions = new Map<string, Expression>();

function tokenParts(token: string, context: IResolveContext): TemplatePart[] {
  const own = expressions.get(token);
  return own ? [{ kind: 'expression', text: own.render(context) }] : partsOfResolved(context.resolve(token));
}

function stringParts(value: string, context: IResolveContext): TemplatePart[] {
  refuseTokenRemains(value, context);
  // A large fleet comes here very often, and this loop is faster than flatMap.
  const parts: TemplatePart[] = [];
  for (const [index, piece] of value.split(STRING_TOKEN).entries()) {
    if (index % 2 === 1) parts.push(...tokenParts(piece, context));
    else if (piece) parts.push({ kind: 'literal', text: piece });
  }
  return parts;
}

function renderCollection(value: object, renderItem: (item: unknown) => string, renderKey: (key: string) => string) {
  if (Array.isArray(value)) return `[${value.filter(isDefined).map(renderItem).join(', ')}]`;
  const entries = Object.entries(value).filter(([, item]) => isDefined(item));
  return `{${entries.map(([key, item]) => `${renderKey(key)} = ${renderItem(item)}`).join(', ')}}`;
}

const isDefined = (value: unknown) => value !== undefined;

function renderScalar(value: unknown): string {
  if (value === undefined || value === null) return 'null';
  if (typeof value === 'boolean' || Number.isFinite(value)) return String(value);
  throw new Error(`${String(value)} cannot be written as JSON; use text, a finite number, a boolean, a list or a map`);
}

/** What a token resolved to: its strings are Terraform templates. */
function renderResolved(value: unknown): string {
  if (typeof value === 'string') return partsToExpression(parseTemplate(value));
  if (typeof value !== 'object' || value === null) return renderScalar(value);
  return renderCollection(value, renderResolved, (key) => quoteParts(parseTemplate(key)));
}

function render(value: unknown, context: IResolveContext): string {
  if (typeof value === 'string') {
    if (expressions.has(value)) return partsToExpression(tokenParts(value, context));
    if (isToken(value)) return partsToExpression(stringParts(value, context));
    refuseTokenRemains(value, context);
    return quote(value);
  }
  if (value instanceof Later) return render(value.produce(), context);
  if (value instanceof Reference) return value.render(context);
  if (value instanceof Date) return quote(value.toISOString());
  if (Tokenization.isResolvable(value) || isWholeToken(value)) return renderResolved(context.resolve(value));
  if (typeof value !== 'object' || value === null) return renderScalar(value);
  return renderCollection(
    value,
    (item) => render(item, context),
    (key) => (looksLikeToken(key) ? quoteParts(stringParts(key, context)) : quote(key)),
  );
}

/** A number, list or map that stands for a token, as opposed to a list or map that holds some. */
function isWholeToken(value: unknown): boolean {
  if (typeof value === 'number') return Token.isUnresolved(value);
  if (typeof value !== 'object' || value === null) return false;
  if (!Array.isArray(value)) return isTokenMap(value);
  return (
    value.length === 1 &&
    typeof value[0] !== 'object' &&
    (String(value[0]).startsWith('#{TfToken[') || /^-1\.\d+e\+289$/.test(String(value[0]))) &&
    Token.isUnresolved(value)
  );
}

class Later {
  constructor(readonly produce: () => unknown) {}
}

/** A value for `expr` or `encode` that is worked out at synth, once every construct has been added. */
export function later(produce: () => unknown): unknown {
  return new Later(produce);
}

type Referable = TerraformResource | TerraformDataSource | TerraformLocal;

class Reference {
  constructor(readonly element: Referable) {}

  render(context: IResolveContext): string {
    const { element } = this;
    if (element.cdktfStack !== TerraformStack.of(context.scope)) return render(element.fqn, context);
    if (!('terraformResourceType' in element)) return `local.${element.friendlyUniqueId}`;
    const address = `${element.terraformResourceType}.${element.friendlyUniqueId}`;
    return TerraformResource.isTerraformResource(element) ? address : `data.${address}`;
  }
}

/** A value for `expr` that means `element.fqn`. That token is slow to make and to resolve, so only another stack gets it. */
export function referenceTo(element: Referable): unknown {
  return new Reference(element);
}

class Expression implements IResolvable {
  readonly creationStack: string[] = [];

  constructor(
    private readonly source: readonly string[],
    readonly values: readonly unknown[],
  ) {}

  resolve(context: IResolveContext): string {
    // A stack that holds none of our constructs may still use one's value, whose quotes CDKTF's HCL renderer would break.
    if (context.preparing) ensureOurWriter(context.scope);
    const insideExpression = context.suppressBraces;
    context.suppressBraces = false;
    const code = this.render(context);
    context.suppressBraces = insideExpression;
    return insideExpression ? partsToExpression([{ kind: 'expression', text: code }]) : `\${${code}}`;
  }

  render(context: IResolveContext): string {
    return this.source.reduce((code, piece, index) => code + render(this.values[index - 1], context) + piece).trim();
  }

  toString(): string {
    const token = Token.asString(this);
    expressions.set(token, this);
    return token;
  }
}

/** Visits each token that CDKTF has to resolve for a value in `stack`. It looks inside the library's expressions. */
export function forEachForeignToken(stack: TerraformStack, root: unknown, visit: (token: unknown) => void): void {
  function search(value: unknown): void {
    if (typeof value === 'string') {
      for (const token of value.match(STRING_TOKENS) ?? []) {
        const own = expressions.get(token);
        if (own) own.values.forEach(search);
        else visit(token);
      }
    } else if (isToken(value)) visit(value);
    else if (value instanceof Later) search(value.produce());
    else if (value instanceof Reference) search(value.element.cdktfStack === stack ? '' : value.element.fqn);
    else if (Array.isArray(value)) value.forEach(search);
    else if (typeof value === 'object' && value !== null) {
      for (const key of Object.keys(value)) {
        const item = (value as Document)[key];
        if (item === undefined) continue;
        search(key);
        search(item);
      }
    }
  }
  search(root);
}

/** As `terraform fmt` would have it, there is no space just inside a bracket. */
const onOneLine = (source: string) => source.replace(/(?<=[[(])\n\s*|\n\s*(?=[\])])/g, '').replace(/\s*\n\s*/g, ' ');
const piecesByTemplate = new WeakMap<TemplateStringsArray, string[]>();

/**
 * A Terraform expression, as a token. The template's own text is code; each `${value}` in it is data, of any shape.
 * Line breaks become spaces, so the items of an object need commas.
 */
export function expr(source: TemplateStringsArray, ...values: readonly unknown[]): string {
  let pieces = piecesByTemplate.get(source);
  if (!pieces) piecesByTemplate.set(source, (pieces = source.raw.map(onOneLine)));
  return new Expression(pieces, values).toString();
}

/** A token for code that the library put together itself. Never give it a user's text. */
export function code(source: string): string {
  return new Expression([onOneLine(source)], []).toString();
}

/** A JSON document, which is also YAML. */
export function encode(document: unknown): string {
  return expr`jsonencode(${document})`;
}

/** A string for a resource's attribute, which Terraform would otherwise read as a template. */
export function text<Value extends string | undefined>(value: Value): Value {
  // An untyped token, such as a variable's `value`, can stand for text too.
  if (typeof value !== 'string') return value;
  const needsEscapes = value
    .split(STRING_TOKEN)
    .some((piece, index) => index % 2 === 0 && /[$"\\\n\r]|%\{/.test(piece));
  return (needsEscapes ? expr`${value}` : value) as Value;
}

export function textMap(map: Readonly<Record<string, string>>): Record<string, string> {
  return isToken(map) ? map : mapValues(map, text);
}

/** Adds entries to a map of texts that may be a token. */
export function withEntries(
  map: Record<string, string> | undefined,
  entries: Record<string, string>,
): Record<string, string> {
  return isToken(map) ? Token.asStringMap(expr`merge(${map}, ${entries})`) : { ...map, ...entries };
}
