// What the builders of a fleet's stacks share.
import { Construct } from 'constructs';
import {
  type PodIdentityAgent,
  type PodRoleOptions,
  Registrar,
  SsmValue,
  type SsmValueProps,
  type StandbyOptions,
} from '../../src';
import { mapValues } from '../../src/base/documents';
import { readerRoleName, registrarRoleName, roleArn } from '../../src/base/names';
import { FleetError, type KeyPath, type Problem } from '../../src/base/problems';
import { unlessEmpty } from '../../src/base/tokens';
import type { AwsTarget } from '../../src/fleet/accounts';
import { bySource, type ResolvedAnnotations } from '../../src/fleet/annotations';
import { podRolesOf } from '../../src/fleet/pod-roles';
import { type HubFleet, hubRoleArnOf } from '../../src/fleet/resolve';
import type { FleetProps, SpokeSettings } from '../../src/fleet/schema/fleet';
import type { AwsProvider } from '../../src/terraform/bindings';
import { idFor } from '../../src/terraform/ids';
import type { AwsStack } from '../aws-stack';
import { KeyPaths } from './key-paths';

export class BuildContext {
  readonly keys: KeyPaths;
  /** What the constructors have thrown. */
  readonly errors: Problem[] = [];

  constructor(props: FleetProps) {
    this.keys = new KeyPaths(props);
  }

  /**
   * Builds the entry at `path`. If a construct refuses it, the problem is noted and the rest of the fleet goes on.
   * `rename` gives the keys for a problem that a shared construct, such as the registry, has found in the entry.
   */
  attempt<Built>(path: KeyPath, build: () => Built, rename = (props: KeyPath) => props): Built | undefined {
    try {
      return build();
    } catch (error) {
      if (!FleetError.isFleetError(error)) throw error;
      for (const problem of error.problems) {
        const translated = this.keys.translate(problem);
        const isInside = path.every((key, index) => translated.path[index] === key) || translated.path.some(isDefaults);
        this.errors.push(
          isInside ? translated : { path: [...path, ...rename(problem.path)], message: problem.message },
        );
      }
      return undefined;
    }
  }
}

/** The sections that a cluster inherits from. */
const isDefaults = (key: unknown) => ['spokeDefaults', 'defaults', 'accounts', 'teams'].includes(String(key));

/** A cluster's annotations, with each `{ ssm }` read in `scope`. Those that are `fromSpoke` are left out. */
export function annotationsIn(
  scope: Construct,
  id: string,
  annotations: ResolvedAnnotations,
  place?: Omit<SsmValueProps, 'name'>,
): Record<string, string> {
  const { texts, parameters } = bySource(annotations);
  if (Object.keys(parameters).length === 0) return texts;
  const group = new Construct(scope, id);
  // A construct's id cannot hold a slash, and no key holds a colon.
  const read = (name: string, key: string) =>
    new SsmValue(group, idFor(key.replace('/', ':')), { ...place, name }).value;
  return { ...texts, ...mapValues(parameters, read) };
}

export function podRoleOptions(settings: Pick<SpokeSettings, 'podRoles' | 'podIdentityAgent'>) {
  return {
    podRoles: unlessEmpty(podRolesOf(settings) as Record<string, PodRoleOptions>),
    podIdentityAgent: settings.podIdentityAgent as PodIdentityAgent | undefined,
  };
}

/**
 * How the stack of another account reads the records in a read-only plan. A fleet's own stacks log in as its hub does,
 * which needs no trust in the spoke's account, so the first cluster of a new account can be planned. A publisher has
 * no such login, and goes through the reader role.
 */
function recordsPlanLogin({ name, props, hub }: HubFleet, target: AwsTarget) {
  if (hub.target.planRole === undefined && target.planRole === undefined) return undefined;
  const usesReader = props.publisher !== undefined && hub.target.planRole === undefined;
  const { planRole, externalId, profile } = usesReader ? target : hub.target;
  const reader = roleArn(hub.target, hub.target.iam, readerRoleName(name, hub.target.iam));
  return { planRole, externalId, profile, readerRoleArn: usesReader ? reader : undefined };
}

/** The provider by which a stack reaches the records. */
export function recordsProvider(fleet: HubFleet, stack: AwsStack): AwsProvider {
  const { name, props, hub } = fleet;
  const { target } = stack;
  const { account, region, iam } = hub.target;
  if (target.account === account) return stack.provider;
  const plan = recordsPlanLogin(fleet, target);
  const registrar = props.handoff?.role ?? roleArn(hub.target, iam, registrarRoleName(name, iam));
  return Registrar.provider(stack, 'registrar', { ...target, roleArn: registrar, region, plan });
}

/** What makes the fleet's hub a standby, if it is one. */
export function standbyOptions(fleet: HubFleet, provider?: AwsProvider): StandbyOptions {
  const { primary, props } = fleet;
  if (!primary) return {};
  const { target, settings } = primary.hub;
  const managed = settings.argocd?.managed !== undefined;
  return {
    standbyOf: { fleetName: primary.name, account: target.account, roleArn: hubRoleArnOf(fleet), managed, provider },
    serving: props.serving,
  };
}

/** Where the fleet's records are. */
export const recordsOf = ({ name, props, hub }: HubFleet) => ({
  fleetName: name,
  prefix: props.handoff?.prefix,
  region: hub.target.region,
});
