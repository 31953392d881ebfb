import { FleetError } from '../src/model/problems';
import { hasHub, type HubFleet, type ResolvedFleet } from '../src/model/resolved';
import type { FleetProps } from '../src/model/schema/fleet';
import { validateFleet } from '../src/model/validate';

const checked = new WeakMap<FleetProps, ResolvedFleet>();

/** Checks a fleet once for all of its stacks. They must be given the result's `props`, which nobody else holds. */
export function checkOnce(props: FleetProps): ResolvedFleet {
  const fleet = checked.get(props) ?? validateFleet({ ...props });
  checked.set(fleet.props, fleet);
  return fleet;
}

/** Spares a fleet from a file its second check, and keeps the lines of its warnings. Nobody else may hold its props. */
export function alreadyChecked(fleet: ResolvedFleet): FleetProps {
  checked.set(fleet.props, fleet);
  return fleet.props;
}

export function checkWithHub(props: FleetProps): HubFleet {
  const fleet = checkOnce(props);
  if (hasHub(fleet)) return fleet;
  throw new FleetError([{ path: ['hub'], message: 'this stack needs a hub; add one' }]);
}
