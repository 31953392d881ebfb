// Which roles for add-ons each cluster of a fleet has.
import { sortedEntries } from '../base/documents';
import type { SpokeSettings } from './schema/fleet';
import type { PodRoleSettings } from './schema/pod-roles';

/** A cluster's roles, without those that it has switched off. */
export function podRolesOf(settings: Pick<SpokeSettings, 'podRoles'>): Record<string, PodRoleSettings> {
  return Object.fromEntries(sortedEntries(settings.podRoles).flatMap(([key, role]) => (role ? [[key, role]] : [])));
}
