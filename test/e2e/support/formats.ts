// moto reports neither a gateway route's attachment, nor the description of a rule whose source is a group.
const isMotosLoss = ({ type, before }) =>
  (type === 'aws_ec2_transit_gateway_route' && before?.blackhole) ||
  (type === 'aws_vpc_security_group_ingress_rule' && before?.referenced_security_group_id && !before.description);

/** For a project that was applied as JSON. */
export async function expectNoChangeAsHcl(project) {
  const changesOf = async (stack) => {
    const plan = await project.plan(stack);
    if (plan.code === 1) throw new Error(plan.text);
    return plan.code === 0 ? [] : plan.changes();
  };
  await project.synth({ hcl: true });
  const lost = {};
  for (const stack of project.stackNames()) {
    const changes = await changesOf(stack);
    expect({ stack, changes: changes.filter((change) => !isMotosLoss(change)) }).toEqual({ stack, changes: [] });
    if (changes.length > 0) lost[stack] = changes;
  }
  // What moto loses, both formats must put back in the same way.
  if (Object.keys(lost).length > 0) await project.synth();
  for (const [stack, changes] of Object.entries(lost)) expect(await changesOf(stack)).toEqual(changes);
}
