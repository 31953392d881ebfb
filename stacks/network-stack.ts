import type { Construct } from 'constructs';
import { accountIdOf, targetOf } from '../src/model/accounts';
import { stackNames } from '../src/model/names';
import type { AwsTarget, HubFleet } from '../src/model/resolved';
import { type PlannedRoute, routesBetween } from '../src/model/routes';
import { sharedRoute } from '../src/spoke/network-path';
import { dismantle } from '../src/terraform/forget';
import { AwsStack } from './aws-stack';

interface AccountRoutes {
  readonly target: AwsTarget;
  readonly routes: { route: PlannedRoute; state: string }[];
}

/** `<fleet>-network-<account>-<region>`: the transit gateway routes in one account, shared by the spokes that need them. */
export class NetworkStack extends AwsStack {
  /** @internal */
  static _all(scope: Construct, { name, props, hub, spokes }: HubFleet): NetworkStack[] {
    const byStack = new Map<string, AccountRoutes>();
    const routed = spokes.filter(({ settings }) => settings.network?.transitGateway);
    // An account's login may be written only on one of its spokes.
    const loginFor = (name = hub.target.account) => {
      const account = accountIdOf(props, name);
      const ofSpoke = routed.find(({ target }) => target.account === account)?.target;
      return ofSpoke ?? targetOf(props, { account, region: hub.target.region }, hub.target, props.spokeDefaults);
    };
    for (const { settings, target, state } of routed) {
      const gateway = settings.network?.transitGateway;
      if (!gateway) continue;
      const targets = {
        hub: hub.target,
        spoke: target,
        gateway: loginFor(gateway.account),
      };
      for (const route of routesBetween(gateway.id, gateway.hub, gateway.spoke)) {
        const owner = targets[route.owner].account === hub.target.account ? hub.target : targets[route.owner];
        const id = stackNames.network(name, owner.account, owner.region);
        const entry = byStack.get(id) ?? { target: owner, routes: [] };
        entry.routes.push({ route, state });
        byStack.set(id, entry);
      }
    }
    return [...byStack].map(([id, entry]) => new NetworkStack(scope, id, entry));
  }

  private constructor(scope: Construct, id: string, { target, routes }: AccountRoutes) {
    super(scope, id, target);
    const create = (wanted: (state: string) => boolean) =>
      new Set(routes.filter(({ state }) => wanted(state)).map(({ route }) => sharedRoute(this, route, this.provider)));
    create((state) => state !== 'retired');
    // A cluster that was handed back still needs its routes after this stack is destroyed.
    dismantle(this, [...create((state) => state === 'manual')], () => true);
  }
}
