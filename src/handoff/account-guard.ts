import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { FLEET_ORIGIN, type RecordPaths } from '../base/names';
import { MOVE_SPOKE } from '../stored/permanent-settings';
import { ROSTER_FILE } from '../stored/record';
import { checkArguments } from '../terraform/arguments';
import { type AwsProvider, DataAwsSsmParameter, DataAwsSsmParametersByPath } from '../terraform/bindings';
import { local, postcondition } from '../terraform/blocks';
import { expr } from '../terraform/encode';
import { explain, mayBeUnreferenced } from '../terraform/explain';
import { afterSynthesis } from '../terraform/output';
import { type HandoffOptions, recordPaths } from './records';
import type { RemoteHub } from './remote-hub';

export interface AccountGuardProps extends HandoffOptions {
  /** Reaches the records. */
  readonly provider?: AwsProvider;
  /** The hub's region. */
  readonly region: string;
  /** The account whose records are compared. The hub's stack leaves it out, and compares all. */
  readonly account?: string;
  /** @default - the spokes are those that the fleet's owner lists */
  readonly publisher?: string;
  /** Each spoke that has access, as `<account>/<id>`. The list is read at synth, so it may still grow. */
  readonly spokes: readonly string[];
  /**
   * The stack's hub, whose look-up of the hub's record the guard then shares.
   * @default - with `account`, the guard reads that record itself
   */
  readonly hub?: RemoteHub;
}

/**
 * Fails the plan of a stack that holds several spokes once one of them names another account. A hub with a `registry`
 * has one already.
 *
 * To the hub's stack and to the old account's, a spoke whose account was edited looks like one that was deleted, and no
 * pin is left to object. This tells the two apart: the spoke's record is still there, and the app still has its id.
 */
export class AccountGuard extends Construct {
  constructor(scope: Construct, id: string, props: AccountGuardProps) {
    checkArguments('AccountGuard', scope, id, props);
    super(scope, id);
    explain(this, 'The plan fails if a spoke has its record under another account than the fleet now names.');
    const { account, provider, region, publisher = FLEET_ORIGIN } = props;
    const paths = recordPaths(this, props);
    this.ship(props.spokes);
    const lines = expr`compact(split("\n", replace(file(${`./${ROSTER_FILE}`}), "\r", "")))`;
    const accounts = local(this, 'Accounts', expr`{ for line in ${lines} : basename(line) => split("/", line)[0] }`);

    const where = account ? { path: `${paths.clusters}/${account}` } : { path: paths.clusters, recursive: true };
    const listing = { ...where, provider, region, withDecryption: false };
    const records = mayBeUnreferenced(new DataAwsSsmParametersByPath(this, 'Records', listing));
    if (account) records.addOverride('count', this.countInAccount(props, paths, accounts));

    const edited = expr`[
      for name, record in zipmap(self.names, nonsensitive(self.values)) : name
      if try(jsondecode(record).origin == ${publisher} && ${accounts}[basename(name)] != basename(dirname(name)), false)
    ]`;
    const edits = expr`join(" ", [
      for name in ${edited} : format(
        "The spoke %s was deployed to account %s, and now names account %s.",
        basename(name), basename(dirname(name)), ${accounts}[basename(name)]
      )
    ])`;
    postcondition(
      records,
      expr`length(${edited}) == 0`,
      `${edits} This plan could take its access away. Change it back. ${MOVE_SPOKE} ` +
        "If it is the account now named that Argo CD uses, delete the other record in the hub's account, and deploy " +
        `again: aws ssm delete-parameters --region ${region} --names ${expr`join(" ", ${edited})`}`,
    );
  }

  /** An account lists its records only if the fleet has spokes elsewhere, and the registrar lets it. */
  private countInAccount(props: AccountGuardProps, paths: RecordPaths, accounts: string) {
    const hasOthers = expr`length(setsubtract(values(${accounts}), [${props.account}])) > 0`;
    const readRecord = () => {
      const target = { name: paths.hub, provider: props.provider, region: props.region };
      const hub = new DataAwsSsmParameter(this, 'if_not_found_deploy_the_hub_first', target);
      hub.addOverride('count', expr`${hasOthers} ? 1 : 0`);
      return expr`${hub.fqn}[0].insecure_value`;
    };
    // The release that began to record the hub's namespace also began to let an account list its records.
    const mayList = expr`can(jsondecode(${props.hub?._json ?? readRecord()}).namespace)`;
    return local(this, 'Listings', expr`${hasOthers} && ${mayList} ? 1 : 0`);
  }

  /** The roster is a file of its own, so that a new spoke changes the code of no stack but its own. */
  private ship(spokes: readonly string[]): void {
    const stack = TerraformStack.of(this);
    afterSynthesis(stack, ({ outdir, manifest }) => {
      const roster = spokes.map((spoke) => `${spoke}\n`).join('');
      writeFileSync(join(outdir, manifest.forStack(stack).workingDirectory, ROSTER_FILE), roster);
    });
  }
}
