import type { ITerraformDependable, TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import { PlainResource } from '../terraform/blocks';

const DEFAULT_SECONDS = 30;

/** IAM and EKS are eventually consistent. Waits after `changed`, and again whenever a trigger changes. */
export function propagationPause(
  scope: Construct,
  seconds: number | undefined,
  triggers: Record<string, string>,
  changed: ITerraformDependable[],
): TerraformResource {
  const pause = { create_duration: `${seconds ?? DEFAULT_SECONDS}s`, triggers };
  return new PlainResource(scope, 'Propagation', 'time_sleep', pause, changed);
}
