import { setTimeout as sleep } from 'node:timers/promises';
import { valueAt } from '../../base/documents';
import { WRITE_ONLY_ANNOTATION } from '../../base/names';
import type { LiveStamp } from '../../stored/secret-stamp';
import { PROVIDER_MANAGER, type Secret } from '../shared/secret';

const NOW = Date.now();

/** When someone other than Terraform last wrote a key that the secret still has, in seconds. Zero if nobody has. */
function lastEditOf({ metadata }: Secret, renewedKey?: string): number {
  const isEdit = (field: string) => field !== '.' && field !== `f:${renewedKey}`;
  const edits = (metadata.managedFields ?? []).filter(
    ({ manager, fieldsV1 }) =>
      manager !== PROVIDER_MANAGER && Object.keys(valueAt(fieldsV1, 'f:data') ?? {}).some(isEdit),
  );
  return Math.max(0, ...edits.map(({ time = '' }) => Date.parse(time) / 1000 || 0));
}

/**
 * An edit's time is in whole seconds, so a second edit in the same one would pass for the first. This waits until the
 * second of the latest edit is over. The limit is for an API server whose clock is ahead.
 */
export async function outlastEdits(secrets: readonly Secret[]): Promise<void> {
  const latest = secrets.reduce((time, secret) => Math.max(time, lastEditOf(secret)), 0);
  const left = (latest + 1) * 1000 - Date.now();
  if (left > 0) await sleep(Math.min(left, 1000));
}

export function stampOf(secret: Secret, renewedKey?: string): LiveStamp & { readonly edited: boolean } {
  const stamp = secret.metadata.annotations?.[WRITE_ONLY_ANNOTATION] ?? '';
  const lastEdit = lastEditOf(secret, renewedKey);
  const edited = lastEdit > Number(stamp.split('.')[2] ?? 0);
  return { stamp: edited ? '' : stamp, next: `${NOW}.${lastEdit}`, keys: Object.keys(secret.data ?? {}), edited };
}
