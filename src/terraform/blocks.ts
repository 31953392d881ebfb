// Terraform features that CDKTF lacks, or offers only by running the terraform binary during synth.
import {
  type ITerraformDependable,
  TerraformDataSource,
  TerraformElement,
  TerraformLocal,
  type TerraformProvider,
  TerraformResource,
  TerraformStack,
} from 'cdktf';
import type { Construct } from 'constructs';
import type { Document } from '../base/documents';
import { UTILITY_PROVIDERS } from '../base/providers';
import { expr, referenceTo, text } from './encode';
import { ensureOurWriter } from './output';

/** Top-level blocks, in the form of Terraform's JSON syntax. */
export class Blocks extends TerraformElement {
  constructor(
    scope: Construct,
    id: string,
    private readonly blocks: (self: Blocks) => Document,
  ) {
    super(scope, id);
    ensureOurWriter(this);
  }

  override toTerraform(): Document {
    return this.blocks(this);
  }
}

export function addressOf(resource: TerraformResource): string {
  return `${resource.terraformResourceType}.${resource.friendlyUniqueId}`;
}

/** Makes a resource that is already built wait for others of its stack. */
export function comeAfter(resource: TerraformResource, ...earlier: TerraformResource[]): void {
  resource.dependsOn = [...(resource.dependsOn ?? []), ...earlier.map(addressOf)];
}

/** A named local; returns the reference to it. */
export function local(scope: Construct, id: string, value: unknown): string {
  return expr`${referenceTo(new TerraformLocal(scope, id, expr`${value}`))}`;
}

export function setForEach(element: TerraformResource | TerraformDataSource, instances: unknown): void {
  element.addOverride('for_each', expr`${instances}`);
}

/** Stops the plan before `element` unless the condition holds; at apply, if it is not known until then. */
export function precondition(element: TerraformResource | TerraformDataSource, condition: string, message: string) {
  const earlier = element.lifecycle?.precondition ?? [];
  element.lifecycle = { ...element.lifecycle, precondition: [...earlier, { condition, errorMessage: text(message) }] };
}

/** Like `precondition`, with the element's own attributes at hand as `self`. */
export function postcondition(element: TerraformResource | TerraformDataSource, condition: string, message: string) {
  const earlier = element.lifecycle?.postcondition ?? [];
  element.lifecycle = { ...element.lifecycle, postcondition: [...earlier, { condition, errorMessage: text(message) }] };
}

/** A warning in the plan's output for each condition that does not hold. They are asked for at synth. */
export function warnUnlessAll(scope: Construct, id: string, all: () => { condition: string; message: string }[]) {
  const asserts = () => all().map(({ condition, message }) => ({ condition, error_message: text(message) }));
  return new Blocks(scope, id, (self) => ({ check: { [self.friendlyUniqueId]: { assert: asserts() } } }));
}

/** A warning in the plan's output when the condition does not hold. */
export function warnUnless(scope: Construct, id: string, condition: string, message: string): Blocks {
  return warnUnlessAll(scope, id, () => [{ condition, message }]);
}

/** While `holds` at synth, Terraform refuses to destroy the stack. Its refusal shows only `name`, so let that say why. */
export function refuseDestroy(scope: Construct, name: string, holds: () => boolean): Blocks {
  // The block must vanish afterwards, since Terraform would otherwise refuse to delete this resource.
  const resource = { terraform_data: { [name]: { lifecycle: { prevent_destroy: true } } } };
  return new Blocks(scope, 'Destroy', () => (holds() ? { resource } : {}));
}

/** Takes over an object that already exists. Does nothing once it is in the state. */
export function importExisting(resource: TerraformResource, id: string): void {
  new Blocks(resource, 'Import', () => ({ import: [{ to: addressOf(resource), id: text(id) }] }));
}

/** Drops addresses from the state and leaves their objects in place. */
export function forgetAddresses(scope: Construct, id: string, addresses: readonly string[]): void {
  new Blocks(scope, id, () => ({ removed: addresses.map((from) => ({ from, lifecycle: { destroy: false } })) }));
}

/** Resources of Terraform itself and of HashiCorp's utility providers, which have no prebuilt bindings here. */
export class PlainResource extends TerraformResource {
  constructor(
    scope: Construct,
    id: string,
    type: 'terraform_data' | 'time_sleep' | 'time_static',
    private readonly attributes: Document,
    dependsOn?: ITerraformDependable[],
  ) {
    super(scope, id, { terraformResourceType: type, dependsOn });
    if (type !== 'terraform_data') requireProvider(this, 'time');
  }

  protected override synthesizeAttributes(): Document {
    return this.attributes;
  }
}

/** Runs a program at plan time, with `query` on its standard input. */
export class ExternalData extends TerraformDataSource {
  constructor(
    scope: Construct,
    id: string,
    private readonly attributes: { program: string[]; query: Record<string, string> | string },
  ) {
    super(scope, id, { terraformResourceType: 'external' });
    requireProvider(this, 'external');
  }

  protected override synthesizeAttributes(): Document {
    return this.attributes;
  }
}

export function requireProvider(scope: Construct, name: keyof typeof UTILITY_PROVIDERS): void {
  const stack = TerraformStack.of(scope);
  const id = `Requires-${name}`;
  if (stack.node.tryFindChild(id)) return;
  // A stack that has the provider's own bindings has chosen its version.
  const hasBindings = () => stack.allProviders().some((provider) => provider.terraformResourceType === name);
  const requirement = { [name]: { source: `hashicorp/${name}`, version: UTILITY_PROVIDERS[name] } };
  new Blocks(stack, id, () => (hasBindings() ? {} : { terraform: { required_providers: requirement } }));
}

/** Replaces `resources` whenever `source` changes or, if a `part` such as `.arn` is named, whenever that does. */
export function replaceWith(resources: TerraformResource[], source: TerraformResource, part = ''): void {
  const trigger = addressOf(source) + part;
  for (const resource of resources) {
    const earlier = resource.lifecycle?.replaceTriggeredBy ?? [];
    resource.lifecycle = { ...resource.lifecycle, replaceTriggeredBy: [...earlier, trigger] };
  }
}

/** Replaces `resources` whenever `value` changes, such as the unique id of a role that they name by ARN. */
export function replaceOnChange(
  scope: Construct,
  id: string,
  value: string,
  resources: TerraformResource[],
): TerraformResource {
  const trigger = new PlainResource(scope, id, 'terraform_data', { triggers_replace: value });
  replaceWith(resources, trigger);
  return trigger;
}

/** The bindings name a provider without its namespace, which Terraform and OpenTofu then have to guess. */
export function withFullSource<Provider extends TerraformProvider>(provider: Provider): Provider {
  return Object.assign(provider, { terraformProviderSource: `hashicorp/${provider.terraformResourceType}` });
}
