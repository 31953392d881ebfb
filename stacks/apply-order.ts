import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type App, TerraformStack } from 'cdktf';

const FILE = 'apply-order.json';

/** For pipelines that run plain Terraform: every stack of the app, by stage. A stage's stacks may run side by side. */
export function writeApplyOrder(app: App, describe: (stack: TerraformStack) => object): void {
  const stages = new Map<TerraformStack, number>();
  const stageOf = (stack: TerraformStack): number => {
    const stage =
      stages.get(stack) ?? stack.dependencies.reduce((latest, earlier) => Math.max(latest, stageOf(earlier)), 0) + 1;
    stages.set(stack, stage);
    return stage;
  };
  const stacks = app.node
    .findAll()
    .filter(TerraformStack.isStack)
    .map((stack) => ({
      name: stack.node.id,
      directory: `stacks/${stack.node.id}`,
      stage: stageOf(stack),
      dependsOn: stack.dependencies.map(({ node }) => node.id),
      ...describe(stack),
    }))
    .sort((a, b) => a.stage - b.stage);
  writeFileSync(join(app.outdir, FILE), `${JSON.stringify({ version: 1, stacks }, null, 2)}\n`);
}
