import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import type { ResolvedFleet } from '../resolved';
import { validateFleet } from '../validate';

/** Reads and checks a fleet file. Throws a `FleetError` that lists every problem. */
export function readFleetFile(file: string): ResolvedFleet {
  return validateFleet(parse(readFileSync(file, 'utf8'), { merge: true }));
}
