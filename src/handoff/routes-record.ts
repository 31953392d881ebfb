import { TerraformResource, TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { FLEET_ORIGIN } from '../base/names';
import { checkArguments } from '../terraform/arguments';
import type { AwsProvider } from '../terraform/bindings';
import { comeAfter } from '../terraform/blocks';
import { explain } from '../terraform/explain';
import { type HandoffOptions, recordPaths, writeRecord } from './records';

export interface RoutesRecordProps extends HandoffOptions {
  /** Reaches the records. */
  readonly provider: AwsProvider;
  /** The hub's region. */
  readonly region: string;
  /** The account that the stack deploys to. */
  readonly stackAccount: string;
  /** The region that the stack deploys to. */
  readonly stackRegion: string;
}

/** Tells the registry that a stack holds routes, so that the stack cannot leave the app unnoticed. Add it last. */
export class RoutesRecord extends Construct {
  constructor(scope: Construct, id: string, props: RoutesRecordProps) {
    checkArguments('RoutesRecord', scope, id, props);
    super(scope, id);
    const stack = TerraformStack.of(this);
    const routes = stack.node.findAll().filter(TerraformResource.isTerraformResource);
    if (routes.length === 0) return;
    explain(this, "While this record exists, the registry's plan fails if the app loses this stack.");
    const { provider, region, stackAccount, stackRegion } = props;
    // A spoke's id has no dot, so no spoke can have this name.
    const name = recordPaths(this, props).cluster(stackAccount, `routes.${stackRegion}`);
    const content = { origin: FLEET_ORIGIN, stack: stack.node.id };
    const record = writeRecord(this, { name, provider, region, dependsOn: [] }, content);
    for (const route of routes) comeAfter(route, record);
  }
}
