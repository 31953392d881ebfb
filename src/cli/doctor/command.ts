import { listed } from '../../base/problems';
import { lookForFleetFile } from '../../fleet/file/find';
import { EXIT, UserError } from '../errors';
import { type HubOptions, openHub } from '../live/open-hub';
import { colorsFor, printable, progressOn } from '../terminal';
import { examine } from './examine';
import { needsAws } from './examine-hub';
import { readListedFleet } from './listed-fleet';
import { render } from './render';
import { lookUntilReady, unconnected } from './wait';

export interface DoctorOptions extends HubOptions {
  /** False for `--no-fleet`. */
  readonly fleet?: string | false;
  readonly json?: boolean;
  readonly brief?: boolean;
  readonly strict?: boolean;
  /** In seconds. */
  readonly wait?: number;
}

/** A flag that names a hub may name another than the fleet's, so only a file that was asked for is used with it. */
function fleetFileOf({ fleet, kubeconfig, context, hubCluster }: DoctorOptions): string | undefined {
  if (fleet === false) return undefined;
  return (kubeconfig ?? context ?? hubCluster) === undefined ? lookForFleetFile(fleet) : fleet;
}

export async function doctor(only: readonly string[], options: DoctorOptions): Promise<number> {
  const file = fleetFileOf(options);
  const fleet = file === undefined ? undefined : readListedFleet(file);
  const progress = progressOn(process.stderr);
  progress.show('Reading the hub');
  const look = async () => {
    const hub = await openHub(options, fleet);
    const report = await examine(hub, { concurrency: options.concurrency, only, progress });
    // Without AWS, nearly every link is unknown, and exit code 0 would pass for health.
    return { report, noAws: needsAws(hub) ? await hub.accounts.failure() : undefined };
  };
  const { report, noAws } = await (options.wait ? lookUntilReady(look, options.wait, progress) : look()).finally(() =>
    progress.clear(),
  );
  process.stdout.write(
    options.json ? `${JSON.stringify(report, null, 2)}\n` : render(report, colorsFor(process.stdout), options),
  );

  const late = options.wait ? unconnected(report) : [];
  if (late.length > 0) process.stderr.write(`Not connected after ${options.wait} s: ${printable(listed(late, 20))}.\n`);
  if (report.status === 'broken' || (late.length > 0 && !noAws)) return EXIT.broken;
  if (noAws) throw noAws;
  if (options.strict && report.status === 'unknown') throw new UserError('some links are unknown, and --strict is set');
  return EXIT.success;
}
