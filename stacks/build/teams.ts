import type { Construct } from 'constructs';
import { FleetError, Team, type TeamOptions } from '../../src';
import type { FleetProps } from '../../src/fleet/schema/fleet';

/** The teams that the spokes' stacks need to know. A faulty one is left out, since the hub reports it once for all. */
export function teamsWithPeople(scope: Construct, { teams = {} }: FleetProps): Record<string, TeamOptions> {
  const isNeeded = ([name, team]: [string, TeamOptions]) => {
    try {
      Team._check(scope, name, team);
      return team.principals !== undefined;
    } catch (error) {
      if (FleetError.isFleetError(error)) return false;
      throw error;
    }
  };
  return Object.fromEntries(Object.entries(teams as Record<string, TeamOptions>).filter(isNeeded));
}
