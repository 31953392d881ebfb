/** After a project's JSON has been applied: its HCL must plan no change. Leaves the project as JSON again. */
export async function expectHclToPlanNothing(project, stacks = project.stackNames()) {
  await project.synth({ hcl: true });
  for (const stack of stacks) {
    const { code, text } = await project.plan(stack);
    expect({ stack, plan: code === 0 ? 'no changes' : text }).toEqual({ stack, plan: 'no changes' });
  }
  await project.synth();
}
