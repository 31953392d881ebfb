// HCL written from a stack's JSON, so that both mean the same. CDKTF's own renderer breaks quotes, backslashes and
// conditions, and silently drops the blocks that it does not know.
import { TerraformDataSource, TerraformProvider, TerraformResource, type TerraformStack } from 'cdktf';
import { type Document, valueAt } from '../../model/documents';
import { bodiesOf, type BodyRules, labelled, renderBlock } from './body';
import { blocksNamed, type NestedBlocks, nestedBlocksOf, NO_BLOCKS } from './nested-blocks';

const CONDITIONS = { precondition: NO_BLOCKS, postcondition: NO_BLOCKS };
const META_BLOCKS = {
  lifecycle: blocksNamed(CONDITIONS),
  connection: NO_BLOCKS,
  provisioner: blocksNamed({ connection: NO_BLOCKS }),
};
const WORKSPACES = blocksNamed({ workspaces: NO_BLOCKS });
const REFERENCES = { provider: 'code', depends_on: 'code', from: 'code', to: 'code' } as const;

/** In the order of writing. `labels` is how many each block has. */
const SECTIONS: Record<string, BodyRules & { labels: number }> = {
  terraform: {
    labels: 0,
    reading: 'literal',
    readings: { experiments: 'code' },
    blocks: blocksNamed({ required_providers: NO_BLOCKS, backend: WORKSPACES, cloud: WORKSPACES }),
  },
  provider: { labels: 1 },
  variable: {
    labels: 1,
    readings: { type: 'code', default: 'literal', description: 'literal' },
    blocks: blocksNamed({ validation: NO_BLOCKS }),
  },
  locals: { labels: 0 },
  data: { labels: 2, readings: { provider: 'code', depends_on: 'code' } },
  ephemeral: { labels: 2, readings: { provider: 'code', depends_on: 'code' } },
  resource: { labels: 2, readings: { provider: 'code', depends_on: 'code' } },
  module: { labels: 1, readings: { source: 'literal', version: 'literal', providers: 'code', depends_on: 'code' } },
  import: { labels: 0, readings: REFERENCES },
  moved: { labels: 0, readings: REFERENCES },
  removed: { labels: 0, readings: REFERENCES, blocks: blocksNamed(META_BLOCKS) },
  check: { labels: 1, blocks: blocksNamed({ assert: NO_BLOCKS }) },
  output: { labels: 1, readings: { description: 'literal', depends_on: 'code' }, blocks: blocksNamed(CONDITIONS) },
};

/** By the block's type and labels; a provider's alias counts as a label. */
function providersBlocks(stack: TerraformStack): Map<string, NestedBlocks> {
  const found = new Map<string, NestedBlocks>();
  for (const element of stack.node.findAll()) {
    if (TerraformProvider.isTerraformProvider(element)) {
      found.set(`provider.${element.terraformResourceType}.${element.alias}`, nestedBlocksOf(element));
    } else if (TerraformResource.isTerraformResource(element)) {
      found.set(`resource.${element.terraformResourceType}.${element.friendlyUniqueId}`, nestedBlocksOf(element));
    } else if (TerraformDataSource.isTerraformDataSource(element)) {
      found.set(`data.${element.terraformResourceType}.${element.friendlyUniqueId}`, nestedBlocksOf(element));
    }
  }
  return found;
}

function blocksOf(value: unknown, labels: number, head: string[]): [head: string[], body: Document][] {
  if (labels === 0) return bodiesOf(value).map((body) => [head, body]);
  return labelled(value).flatMap(([label, inner]) => blocksOf(inner, labels - 1, [...head, label]));
}

/** `config` is what the stack's `toTerraform` gave. */
export function renderHcl(stack: TerraformStack, config: Document): string {
  const unknown = Object.keys(config).find((type) => type !== '//' && !Object.hasOwn(SECTIONS, type));
  if (unknown) throw new Error(`${stack.node.path}: "${unknown}" blocks cannot be written as HCL; synthesize JSON`);

  const known = providersBlocks(stack);
  const rendered = Object.entries(SECTIONS).flatMap(([type, { labels, ...rules }]) =>
    blocksOf(config[type], labels, [type]).map(([head, body]) => {
      let { blocks } = rules;
      if (type === 'provider') blocks = known.get(`${head.join('.')}.${valueAt(body, 'alias') as string}`);
      if (labels === 2) blocks = blocksNamed(META_BLOCKS, known.get(head.join('.')));
      return renderBlock(head, body, { ...rules, blocks });
    }),
  );
  return `${rendered.join('\n\n')}\n`;
}
