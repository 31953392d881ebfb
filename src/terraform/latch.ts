import type { Construct } from 'constructs';
import { PlainResource } from './blocks';
import { expr } from './encode';

/**
 * Returns a value that changes in each plan in which `isDue` holds, and otherwise stays as it was. A step that it
 * triggers runs whenever the live world has work for it, and leaves the next plan empty once that work is done.
 */
export function latch(scope: Construct, id: string, isDue: string): string {
  // timestamp() is unknown while Terraform plans, so it always counts as a change, even twice in one second.
  const moment = new PlainResource(scope, id, 'time_static', { rfc3339: expr`${isDue} ? timestamp() : null` });
  return expr`${moment.fqn}.id`;
}
