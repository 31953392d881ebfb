// Builds a fleet's constructs into its stacks, and gives their problems at the fleet's own keys.
import type { App } from 'cdktf';
import { sortedEntries } from '../../src/base/documents';
import { siteName, stackNames } from '../../src/base/names';
import { FleetError, formatProblem, type Problem } from '../../src/base/problems';
import { hasStack } from '../../src/fleet/access';
import type { AwsTarget } from '../../src/fleet/accounts';
import { FleetFile } from '../../src/fleet/file/read';
import { hasHub, type HubFleet, type ResolvedFleet } from '../../src/fleet/resolve';
import { accountStacksOf, holdersOf, networkStacksOf } from '../../src/fleet/stacks';
import { blameToken, readFleetData } from '../../src/fleet/validate';
import { AppChecks } from '../../src/terraform/app-checks';
import type { AwsStack } from '../aws-stack';
import type { FleetStack } from '../fleet-stack';
import { BuildContext } from './context';
import { addObjects, buildHub, exposeHub, inHubStack } from './hub';
import { inRegistryStack, inSpoke } from './key-paths';
import { buildNetwork } from './networks';
import { buildSite } from './sites';
import { SpokeStacksBuilder } from './spokes';
import { withoutTokenTraces } from './token-traces';
import { buildWaves } from './waves';

export type StackKind = 'hub' | 'account' | 'spoke' | 'network' | 'registry' | 'tanzu';

/** A stack that a fleet has. */
export class StackPlan {
  constructor(
    readonly kind: StackKind,
    /** The id of the account, the spoke or the site. */
    readonly key: string,
    readonly name: string,
    readonly settings: Partial<AwsTarget>,
  ) {}

  get target(): AwsTarget {
    return this.settings as AwsTarget;
  }
}

/** Gives the empty stack for a plan. The builder then sets that stack's public members. */
export type StackMaker = (plan: StackPlan) => FleetStack;

export interface BuiltFleet extends ResolvedFleet {
  /** In the order of applying. */
  readonly stacks: readonly (readonly [StackPlan, FleetStack])[];
  readonly warnings: readonly Problem[];
}

function addAwsStacks(fleet: HubFleet, make: StackMaker, context: BuildContext): void {
  const {
    name,
    props,
    hub: { target },
  } = fleet;
  const add = (...plan: ConstructorParameters<typeof StackPlan>) => make(new StackPlan(...plan)) as AwsStack;
  const ownsHub = props.publisher === undefined;
  const hubStack = ownsHub ? add('hub', '', stackNames.hub(name), target) : undefined;
  const builder = new SpokeStacksBuilder(fleet, context);
  const accountStacks = [...accountStacksOf(fleet)].map(([id, account]) => {
    const stack = add('account', id, account.name, account.target);
    return Object.assign(stack, { spokes: builder.accountStack(stack, account) });
  });
  const holders = holdersOf(fleet);
  const ownStacks = fleet.spokes
    .filter(({ id }) => holders.get(id) === stackNames.spoke(name, id))
    .map((spoke) => {
      const stack = add('spoke', spoke.id, stackNames.spoke(name, spoke.id), spoke.target);
      return Object.assign(stack, builder.ownStack(stack, spoke));
    });
  const networks = [...networkStacksOf(fleet)].map(([id, { target, shares }]) => {
    const stack = add('network', '', id, target);
    buildNetwork(stack, fleet, shares, context);
    return stack;
  });
  if (!hubStack) return;

  const registry = add('registry', '', stackNames.registry(name), target);
  context.keys.add(hubStack.node.path, inHubStack);
  context.keys.add(registry.node.path, inRegistryStack);
  const hub = context.attempt([], () => buildHub(fleet, hubStack, registry));
  if (!hub) return;
  for (const stack of [...accountStacks, ...networks]) hub.addStack(stack, stack.target.account);
  // An account's stack counts even without spokes, since it may have a last record to remove.
  for (const stack of [...accountStacks, ...ownStacks])
    if (stack.node.root === registry.node.root) registry.addDependency(stack);
  for (const resolved of fleet.spokes) {
    const spoke = builder.built.get(resolved.id);
    context.attempt(
      ['spokes', resolved.id],
      () => {
        if (spoke) hub.addListedSpoke(spoke);
        else if (!hasStack(resolved)) builder.addWithoutStack(hub, registry, resolved);
      },
      (props) => inSpoke(resolved)([], props).slice(2),
    );
  }
  addObjects(fleet, hub, context);
  buildWaves(fleet, hub, registry, context);

  exposeHub(fleet, hub, hubStack, registry);
}

/** Builds the stacks, and gives what the constructors refused. */
export function addStacks(fleet: ResolvedFleet, make: StackMaker): BuildContext {
  const context = new BuildContext(fleet.props);
  if (hasHub(fleet)) withoutTokenTraces(() => addAwsStacks(fleet, make, context));
  const { backend, providers, tanzu } = fleet.props;
  for (const [id] of sortedEntries(tanzu)) {
    const stack = make(new StackPlan('tanzu', id, siteName(fleet.name, id), { backend, providers }));
    Object.assign(stack, buildSite(stack, fleet, id, context));
  }
  return context;
}

/** Several spokes may inherit one mistake. */
const distinct = (problems: readonly Problem[]) => [
  ...new Map(problems.map((each) => [formatProblem(each), each])).values(),
];

/** Builds a fleet into `app`. Throws a `FleetError` that lists every problem. */
export function buildFleet(app: App, input: unknown, make: StackMaker): BuiltFleet {
  const file = input instanceof FleetFile ? input : undefined;
  const data = file ? file.data : input;
  const { fleet, ...reading } = readFleetData(data);
  const stacks: [StackPlan, FleetStack][] = [];
  const context =
    fleet &&
    addStacks(fleet, (plan) => {
      const stack = make(plan);
      stacks.push([plan, stack]);
      return stack;
    });
  const verdict = AppChecks.of(app).run();
  const translated = (problems: readonly Problem[]) => problems.map((each) => context?.keys.translate(each) ?? each);
  // An entry that could not be built is missing from the checks, whose word on its name would mislead.
  const refused = context?.errors ?? [];
  const lost = refused.flatMap(({ path: [section, name] }) =>
    ['spokes', 'teams', 'projects'].includes(String(section)) ? [name] : [],
  );
  const isSound = ({ message }: Problem) =>
    !lost.some((name) => /^there is no \w+ "([^"]*)"/.exec(message)?.[1] === name);
  const errors = [...reading.errors, ...refused, ...translated(verdict.errors).filter(isSound)];
  const found = {
    errors: distinct(errors.map((problem) => blameToken(problem, data))),
    warnings: distinct([...reading.warnings, ...translated(verdict.warnings)]),
  };
  const located = file?.locate(found) ?? found;
  if (fleet && located.errors.length === 0) return { ...fleet, stacks, warnings: located.warnings };
  // A program that catches this must not go on to synthesize the part of the fleet that could be built.
  AppChecks.of(app).withdraw(stacks.map(([, stack]) => stack));
  throw new FleetError(located.errors);
}
