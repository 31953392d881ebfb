import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, type IStackSynthesizer, type ISynthesisSession, TerraformStack } from 'cdktf';
import type { IConstruct } from 'constructs';
import type { Document } from '../base/documents';
import { renderHcl } from './hcl/render';
import { adviceIn, jsonWithAdvice } from './notes';
import { partOf } from './tree';

function hclOf(stack: TerraformStack) {
  const config = stack.toTerraform() as Document;
  return { hcl: renderHcl(stack, config), metadata: { '//': config['//'], terraform: config.terraform } };
}

/** Lets the stack's own synthesizer do all its work, and then finishes the stack's folder. */
class Writer implements IStackSynthesizer {
  constructor(
    private readonly stack: TerraformStack,
    private readonly inner: IStackSynthesizer,
  ) {}

  synthesize(session: ISynthesisSession): void {
    this.inner.synthesize(session);
    const { outdir, manifest } = session;
    const { workingDirectory, synthesizedStackPath, stackMetadataPath } = manifest.forStack(this.stack);
    const [file, metadataFile] = [join(outdir, synthesizedStackPath), join(outdir, stackMetadataPath)];
    // A user's own synthesizer may write somewhere else.
    if (!existsSync(file)) return;
    if (manifest.hclOutput) this.finishHcl(file, metadataFile);
    else this.finishJson(file);
    // Terraform would also load the file that an earlier synth wrote in the other format.
    for (const stale of manifest.hclOutput ? ['cdk.tf.json'] : ['cdk.tf', 'metadata.json'])
      rmSync(join(outdir, workingDirectory, stale), { force: true });
  }

  private finishHcl(file: string, metadataFile: string): void {
    // Under `new App({ hclOutput: true })` CDKTF writes JSON into cdk.tf, unless this variable is set as well.
    if (process.env.SYNTH_HCL_OUTPUT) return;
    const { hcl, metadata } = hclOf(this.stack);
    writeFileSync(file, hcl);
    writeFileSync(metadataFile, JSON.stringify(metadata, null, 2));
  }

  private finishJson(file: string): void {
    const advice = adviceIn(this.stack);
    if (advice.size === 0) return;
    writeFileSync(file, jsonWithAdvice(readFileSync(file, 'utf8'), advice));
  }
}

/** Gives the stack around `scope` the library's writer. Constructs work in any stack, so a subclass cannot do this. */
export function ensureOurWriter(scope: IConstruct): void {
  const stack = TerraformStack.of(scope);
  partOf(stack, 'writer', () => (stack.synthesizer = new Writer(stack, stack.synthesizer)));
  if (App.of(stack).hclOutput) stack.toHclTerraform = () => hclOf(stack);
}

/** Runs once CDKTF has written the stack, which it does only after the stack has passed its validations. */
export function afterSynthesis(stack: TerraformStack, finish: (session: ISynthesisSession) => void): void {
  const { synthesizer } = stack;
  stack.synthesizer = {
    synthesize(session) {
      synthesizer.synthesize(session);
      finish(session);
    },
  };
}
