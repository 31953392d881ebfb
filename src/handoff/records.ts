import { type ITerraformDependable, TerraformResource } from 'cdktf';
import type { Construct } from 'constructs';
import type { Document } from '../base/documents';
import { RecordPaths } from '../base/names';
import * as rules from '../base/rules';
import { RECORD_LIMIT, RECORD_VERSION } from '../stored/record';
import { type AwsProvider, SsmParameter } from '../terraform/bindings';
import { local, precondition } from '../terraform/blocks';
import { expr, later, referenceTo } from '../terraform/encode';
import { check, refuse } from '../terraform/refuse';

/** Where a fleet's records are. Every stack of the fleet must agree on it. */
export interface HandoffOptions {
  readonly fleetName: string;
  /** @default "/argocd-fleet" */
  readonly prefix?: string;
}

export function recordPaths(scope: Construct, { fleetName, prefix }: HandoffOptions): RecordPaths {
  refuse(scope, 'fleetName', rules.dnsLabel(fleetName));
  check(scope, 'prefix', prefix, rules.ssmPrefix);
  return new RecordPaths(fleetName, prefix);
}

/**
 * Whatever the account's default, SSM then makes an advanced parameter, for which AWS charges, only when a standard one
 * will not do. "Standard" would replace a parameter that is advanced already.
 */
export const SSM_TIER = 'Intelligent-Tiering';

export interface RecordTarget {
  readonly name: string;
  readonly provider?: AwsProvider;
  readonly region?: string;
  readonly dependsOn: ITerraformDependable[];
}

/** How much a record may hold. */
export interface RecordCapacity {
  readonly bytes: number;
  /** What to do about a record that is larger. */
  readonly fix: string;
}

const STANDARD: RecordCapacity = { bytes: RECORD_LIMIT, fix: 'Shorten its labels, annotations or CA bundle.' };

/** `record` is read at synth, so it may still gain fields. */
export function writeRecord(
  scope: Construct,
  target: RecordTarget,
  record: Document,
  capacity = STANDARD,
): SsmParameter {
  // SSM refuses "{{" in a value. In JSON it can stand only inside a string, where an escape means the same.
  const json = local(
    scope,
    'Json',
    expr`replace(jsonencode(${later(() => ({ version: RECORD_VERSION, ...record }))}), "{{", "{\\u007b")`,
  );
  // `overwrite` stays unset: true would take over another stack's parameter, and false breaks updates.
  const parameter = new SsmParameter(scope, 'Resource', {
    ...target,
    dependsOn: target.dependsOn.map((each) =>
      TerraformResource.isTerraformResource(each) ? { fqn: expr`${referenceTo(each)}` } : each,
    ),
    type: 'String',
    tier: SSM_TIER,
    insecureValue: json,
  });
  // Terraform's length() counts characters. Unpadded base64 has four characters for every three bytes.
  precondition(
    parameter,
    expr`length(trimsuffix(trimsuffix(base64encode(${json}), "="), "=")) * 3 < ${(capacity.bytes + 1) * 4}`,
    `The record ${target.name} would exceed the ${capacity.bytes} bytes that SSM allows. ${capacity.fix}`,
  );
  return parameter;
}

/** A stack's way to a fleet's records, such as a `RemoteHub`. */
export interface IRecords {
  /** Reaches SSM in the hub's account. */
  readonly provider: AwsProvider;
  /** The hub's region, if it is not the provider's. */
  readonly region?: string;
  /** @internal */
  readonly _paths: RecordPaths;
  /** @internal The key for tokens. Empty if the fleet has none. */
  readonly _tokenKey: string;
}
