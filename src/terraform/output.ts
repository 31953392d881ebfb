import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { App, type ISynthesisSession, TerraformStack } from 'cdktf';
import type { IConstruct } from 'constructs';
import type { Document } from '../model/documents';
import { renderHcl } from './hcl/render';

const MENDED = Symbol.for('cdktf-argocd-fleet/mendedOutput');

/**
 * Makes the stack around `scope` write HCL with our renderer, and remove the other format's file, which Terraform
 * would load too. Constructs work in any stack, so this cannot be a subclass. `shortcut` may write the stack
 * in CDKTF's place, and says whether it did.
 */
export function mendOutput(scope: IConstruct, shortcut?: (session: ISynthesisSession) => boolean): void {
  if (MENDED in scope) return;
  const stack = TerraformStack.of(scope);
  if (MENDED in stack) return;
  Object.defineProperty(stack, MENDED, { value: true });

  stack.toHclTerraform = () => {
    const config = stack.toTerraform() as Document;
    return { hcl: renderHcl(stack, config), metadata: { '//': config['//'], terraform: config.terraform } };
  };

  const { synthesizer } = stack;
  stack.synthesizer = {
    synthesize(session) {
      const { hclOutput } = App.of(stack);
      // CDKTF names the file by the app's setting, but picks its content by the environment alone.
      if ('hclOutput' in synthesizer) Object.assign(synthesizer, { hclOutput });
      if (!shortcut?.(session)) synthesizer.synthesize(session);
      const folder = join(session.outdir, 'stacks', stack.node.id);
      const stale = hclOutput ? ['cdk.tf.json'] : ['cdk.tf', 'metadata.json'];
      for (const file of readdirSync(folder)) {
        if (stale.includes(file)) rmSync(join(folder, file));
      }
    },
  };
}
