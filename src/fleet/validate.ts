// Checks the shape of a fleet's data. Whether it makes sense is for the constructs to say, once they are built from it.
import { type Document, isDocument, listAt, reservedKeyProblems, unique, valueAt } from '../base/documents';
import { Findings, type KeyPath, type Problem } from '../base/problems';
import { looksLikeToken } from '../base/tokens';
import { checkHubKeys } from './keys/hub';
import { checkPlanRoles } from './keys/plan-roles';
import { checkProviders } from './keys/providers';
import { checkSpokeKeys } from './keys/spokes';
import { checkStandbyKeys } from './keys/standby';
import { hasHub, type ResolvedFleet, resolveFleet } from './resolve';
import type { FleetProps } from './schema/fleet';
import { problemsOf, schemaIssues } from './schema/issues';
import { STANDBY_OF_STANDBY, withInherited } from './standby';

export const MAX_CLUSTERS = 5000;

export interface Reading {
  /** The part of the fleet that has no error, so that one run can also report what the constructs find in it. */
  readonly fleet?: ResolvedFleet;
  readonly errors: readonly Problem[];
  readonly warnings: readonly Problem[];
}

const OBJECT_SECTIONS = ['repositories', 'teams', 'projects', 'lockDefaultProject', 'applications', 'applicationSets'];
/** No other part of the fleet inherits from these, or refers to them. */
const LEAF_SECTIONS = ['applications', 'applicationSets'];

/** Objects refer to what these hold. */
const NAMED_SECTIONS = ['repositories', 'teams', 'projects', 'lockDefaultProject', 'external', 'discover'];
/** No spoke can be built without these. */
const INHERITED_SECTIONS = ['hub', 'accounts', 'spokeDefaults', 'organization', 'publisher'];

const without = (map: unknown, keys: readonly unknown[]) =>
  Object.fromEntries(Object.entries(isDocument(map) ? map : {}).filter(([key]) => !keys.includes(key)));

function soundSites(sites: unknown, broken: readonly KeyPath[]): Document {
  const sound = Object.entries(isDocument(sites) ? sites : {}).flatMap(([id, site]) => {
    const faults = broken.filter(([section, siteId]) => section === 'tanzu' && siteId === id);
    if (faults.some(([, , key, cluster]) => key !== 'clusters' || cluster === undefined)) return [];
    const clusters = without(
      valueAt(site, 'clusters'),
      faults.map(([, , , cluster]) => cluster),
    );
    return [[id, { ...(site as object), clusters }]];
  });
  return Object.fromEntries(sound) as Document;
}

/** Leaves out what is broken, and whatever would only mislead without it. A name that is left out counts as external. */
function soundPart(data: unknown, broken: readonly KeyPath[]): FleetProps | undefined {
  const sections = unique(broken.map(([section]) => String(section)));
  if (!isDocument(data) || sections.includes('name')) return undefined;
  const keysIn = (section: string) => broken.flatMap(([first, key]) => (first === section ? [key] : []));
  const tanzu = soundSites(data.tanzu, broken);
  const isWhole = (section: string) =>
    INHERITED_SECTIONS.includes(section) || (section === 'spokes' && keysIn(section).includes(undefined));
  if (sections.some(isWhole)) return { name: data.name, tanzu } as FleetProps;
  const keepsObjects = !sections.some((section) => NAMED_SECTIONS.includes(section));
  const leaves = LEAF_SECTIONS.map((section) => [section, without(data[section], keysIn(section))]);
  const spokes = without(data.spokes, keysIn('spokes'));
  const taken = Object.entries(spokes).map(([id, spoke]) => valueAt(spoke, 'name') ?? id);
  const leftOut = keysIn('spokes').map((id = '') => valueAt(data.spokes, id, 'name') ?? id);
  const rest = keepsObjects
    ? { ...without(data, sections), ...Object.fromEntries(leaves) }
    : without(data, [...sections, ...OBJECT_SECTIONS]);
  const external = {
    clusters: [...listAt(rest, 'external', 'clusters'), ...leftOut.filter((name) => !taken.includes(name)).map(String)],
    projects: [
      ...listAt(rest, 'external', 'projects'),
      ...(keepsObjects ? [] : ['teams', 'projects'].flatMap((key) => Object.keys(without(data[key], [])))),
    ],
  };
  return { ...rest, spokes, external, tanzu } as FleetProps;
}

/** A rule that refuses a token has judged CDKTF's placeholder, so its own message would mislead. */
export function blameToken(problem: Problem, data: unknown): Problem {
  const { path } = problem;
  for (let depth = 1; depth <= path.length; depth++) {
    const [key, value] = [path[depth - 1], valueAt(data, ...path.slice(0, depth))];
    if (!looksLikeToken(key) && !looksLikeToken(value)) continue;
    return {
      path: path.slice(0, looksLikeToken(key) ? depth - 1 : depth),
      message:
        'this has a token, whose value only Terraform knows, and a Fleet needs it at synth; ' +
        'give a plain value, or use the constructs, which take tokens',
    };
  }
  return problem;
}

export function clusterCountProblem(data: unknown): Problem | undefined {
  const sizeOf = (map: unknown) => (isDocument(map) ? Object.keys(map).length : 0);
  const spokes = sizeOf(valueAt(data, 'spokes'));
  const sites = Object.values(valueAt(data, 'tanzu') ?? {});
  const count = sites.reduce<number>((sum, site) => sum + sizeOf(valueAt(site, 'clusters')), spokes);
  if (count <= MAX_CLUSTERS) return undefined;
  return {
    path: [spokes > 0 ? 'spokes' : 'tanzu'],
    message: `there are ${count} clusters and a fleet takes ${MAX_CLUSTERS}; split it between hubs`,
  };
}

function checkKeys(props: FleetProps): Findings {
  const fleet = resolveFleet(props);
  const findings = new Findings();
  checkHubKeys(fleet, findings);
  checkProviders(fleet, findings);
  if (hasHub(fleet)) {
    checkSpokeKeys(fleet, findings);
    checkPlanRoles(fleet, findings);
    checkStandbyKeys(fleet, findings);
  }
  return findings;
}

function readWhole(data: unknown): Reading {
  const fatal = [clusterCountProblem(data) ?? []].flat();
  if (fatal.length === 0) fatal.push(...reservedKeyProblems(data));
  if (valueAt(data, 'include') !== undefined)
    fatal.push({ path: ['include'], message: 'only a file can include others; read yours with loadFleetFile' });
  if (fatal.length > 0) return { errors: fatal, warnings: [] };

  // The schema has the file's form of standbyOf, which is a path.
  const errors = schemaIssues(isDocument(data) ? without(data, ['standbyOf']) : data).flatMap((issue) =>
    problemsOf(issue, data),
  );
  const sound = () =>
    errors.length === 0
      ? { ...(data as FleetProps) }
      : soundPart(
          data,
          errors.map(({ path }) => path),
        );
  const shaped = sound();
  const keys = shaped && checkKeys(shaped);
  // What stands in for the broken parts is not the user's to correct.
  const isWritten = ({ path: [section = ''] }: Problem) =>
    errors.length === 0 || (valueAt(data, section) !== undefined && (shaped?.hub !== undefined || section === 'tanzu'));
  errors.push(...(keys?.errors.filter(isWritten) ?? []));
  const props = sound();
  return { fleet: props && resolveFleet(props), errors, warnings: keys?.warnings ?? [] };
}

function primaryProblems(primary: unknown): readonly Problem[] {
  const refusal = (message: string) => [{ path: [], message }];
  if (!isDocument(primary)) return refusal("give the primary's data, such as loadFleetFile returns");
  if (primary.standbyOf !== undefined) return refusal(STANDBY_OF_STANDBY);
  const { errors } = readWhole(primary);
  return errors.length === 0 && !primary.hub
    ? refusal('that fleet has no hub to stand in for; remove this key')
    : errors;
}

export function readFleetData(data: unknown): Reading {
  if (!isDocument(data) || data.standbyOf === undefined) return readWhole(data);
  const errors = primaryProblems(data.standbyOf).map((each) => ({ ...each, path: ['standbyOf', ...each.path] }));
  return errors.length > 0 ? { errors, warnings: [] } : readWhole(withInherited(data, data.standbyOf as Document));
}
