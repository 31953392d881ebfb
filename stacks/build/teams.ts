import { Construct } from 'constructs';
import { ArgoCdHub, FleetError, type TeamOptions } from '../../src';
import type { HubFleet } from '../../src/fleet/resolve';
import { recordsOf } from './context';

/** The teams that the spokes' stacks need to know. A faulty one is left out, since the hub reports it once for all. */
export function teamsWithPeople(fleet: HubFleet): Record<string, TeamOptions> {
  const options = { ...recordsOf(fleet), account: fleet.hub.target.account, listed: true };
  const isSound = ([name, team]: [string, TeamOptions]) => {
    try {
      // This root is in no app, so the trial leaves nothing behind.
      ArgoCdHub.fromRecord(new Construct(undefined as never, ''), 'Trial', { ...options, teams: { [name]: team } });
      return true;
    } catch (error) {
      if (FleetError.isFleetError(error)) return false;
      throw error;
    }
  };
  const teams = Object.entries((fleet.props.teams ?? {}) as Record<string, TeamOptions>);
  return Object.fromEntries(teams.filter(([, { principals }]) => principals).filter(isSound));
}
