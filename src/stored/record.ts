// The records that stacks hand over through SSM. They are stored data: read README.md in this folder first.
import type { RecordPaths } from '../base/names';

export const RECORD_VERSION = 1;
/** Bytes in a standard SSM parameter. */
export const RECORD_LIMIT = 4096;
/** Bytes in an advanced one, which a spoke's values become when they outgrow the standard size. */
export const VALUES_LIMIT = 8192;

const KEY_DESCRIPTION = "Encrypts the spokes' tokens for the hub whose record is ";

/** A key has no name, so `argocd-fleet recover` finds it through the record that its description names. */
export const tokenKeyDescription = ({ hub }: RecordPaths) => KEY_DESCRIPTION + hub;
export const hubRecordOfKey = (description: string) =>
  description.startsWith(KEY_DESCRIPTION) ? description.slice(KEY_DESCRIPTION.length) : undefined;

/** Bytes that a record takes before anything that its publisher chose: the CA, the endpoint and the keys. */
const RECORD_OVERHEAD = 1900;
/** One more of EKS's certificates, base64-encoded. */
const CA_BYTES = 1500;

type Chosen = Partial<Record<'name' | 'labels' | 'annotations' | 'namespaces' | 'project', unknown>>;

export const publishedBytes = ({ name, labels, annotations, namespaces, project }: Chosen) =>
  RECORD_OVERHEAD + Buffer.byteLength(JSON.stringify([name, labels, annotations, namespaces, project]));

export function roomForSecondCa(bytes: number): string | undefined {
  const excess = bytes + CA_BYTES - RECORD_LIMIT;
  if (excess <= 0 || bytes > RECORD_LIMIT) return undefined;
  return (
    "the record has no room for the second CA that EKS adds when it rotates the cluster's, so the plan would fail " +
    `just when Argo CD needs that CA; shorten the labels, annotations or namespaces by ${excess} bytes`
  );
}

export function recordSize(bytes: number): string | undefined {
  if (bytes <= RECORD_LIMIT) return undefined;
  return `the record would take at least ${bytes} bytes and SSM allows ${RECORD_LIMIT}; shorten the labels, annotations or namespaces`;
}

/**
 * A file in the folders of the hub's stack and of each account's, with a line `<account>/<id>` for each of the fleet's
 * spokes. Only a check reads it, so a stack whose roster alone has changed has nothing to apply.
 */
export const ROSTER_FILE = 'spokes.txt';
