// The scripts and the module that the package ships, and that synth copies into a stack.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TerraformAsset, TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import { type Document, isDocument } from '../base/documents';
import { tokenRemainsProblem } from '../base/tokens';
import { Blocks } from './blocks';
import { code, expr, isToken, text } from './encode';

type AssetName =
  | 'adoption'
  | 'argocd-objects'
  | 'aws-auth'
  | 'capability'
  | 'ecr-login'
  | 'fence'
  | 'live-secrets'
  | 'namespaces'
  | 'registry'
  | 'token';

const idOf = (name: AssetName) => `argocd-fleet-${name}`;

function folderOf(name: AssetName): string {
  const built = join(__dirname, '../assets', name);
  // Run from source, the bundled scripts exist only in dist.
  return existsSync(built) ? built : join(__dirname, '../../dist/src/assets', name);
}

/** Copies one of the package's assets into the stack's folder, once, and returns its path from there. */
export function packagedAsset(scope: Construct, name: AssetName): string {
  const stack = TerraformStack.of(scope);
  const path = folderOf(name);
  // A fixed folder in place of a content hash: upgrading the library must not show up as a change in the plan.
  const id = idOf(name);
  const asset = stack.node.tryFindChild(id) ?? new TerraformAsset(stack, id, { path, assetHash: 'v1' });
  return `./${(asset as TerraformAsset).path}`;
}

/** The command that runs one of the package's scripts from the stack's folder. */
export const packagedScript = (scope: Construct, name: AssetName) => ['node', `${packagedAsset(scope, name)}/main.cjs`];

/** A hash of the asset's text files, whatever their line endings. Undefined if the stack does not use the asset. */
export function assetDigest(stack: TerraformStack, name: AssetName): string | undefined {
  if (!stack.node.tryFindChild(idOf(name))) return undefined;
  const folder = folderOf(name);
  const texts = readdirSync(folder)
    .sort()
    .map((file) => readFileSync(join(folder, file), 'utf8').replaceAll('\r\n', '\n'));
  return createHash('sha256').update(texts.join('')).digest('hex');
}

/** Data as Terraform's JSON syntax spells it, with a line for each value. Text stays text, and tokens stay references. */
function asJsonSyntax(value: unknown): unknown {
  if (typeof value === 'string') return text(value);
  if (isToken(value)) return value;
  if (!Array.isArray(value) && !isDocument(value)) return value;
  // `expr` refuses a token that was mixed with other items or keys, and says how to join them.
  if ((Array.isArray(value) ? value : Object.keys(value)).some(tokenRemainsProblem)) return expr`${value}`;
  if (Array.isArray(value)) return value.map(asJsonSyntax);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  // CDKTF drops an empty object, and the key that holds it.
  if (entries.length === 0) return expr`{}`;
  return Object.fromEntries(entries.map(([key, item]) => [text(key), asJsonSyntax(item)]));
}

/** A local whose value is data that is worked out at synth. Returns the reference to it. */
export function dataLocal(scope: Construct, id: string, produce: () => unknown): string {
  const block = new Blocks(scope, id, (self) => ({ locals: { [self.friendlyUniqueId]: asJsonSyntax(produce()) } }));
  return code(`local.${block.friendlyUniqueId}`);
}

/** Copies the module into the stack's folder and calls it. Returns the reference to it, for reading its outputs. */
export function packagedModule(scope: Construct, id: string, name: 'registry', inputs: () => Document): string {
  // CDKTF's own class would copy the folder once more, under a name that holds a hash of its content.
  const source = packagedAsset(scope, name);
  const block = new Blocks(scope, id, (self) => ({
    module: { [self.friendlyUniqueId]: asJsonSyntax({ source, ...inputs() }) },
  }));
  return code(`module.${block.friendlyUniqueId}`);
}
