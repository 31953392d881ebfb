// Several EKS clusters in one go. They share the flags, and nothing is asked.
import { eksNameOf, parseClusterArn } from '../../base/arn';
import * as rules from '../../base/rules';
import { DEFAULT_ACCESS } from '../../fleet/access';
import { accountProblem, type AwsTarget, targetOf } from '../../fleet/accounts';
import type { ResolvedFleet } from '../../fleet/resolve';
import { UserError } from '../errors';
import { toId } from '../fleet-file';
import { answer, type Answers, flagOf } from '../questions';
import { surveyAccount } from './account';
import { itemsOf, type Target } from './entry';
import { questionsFor } from './questions';

const OF_ONE_CLUSTER = ['id', 'name'];

/** Gives each cluster its name as its id. Where that is taken, the region is added, and then the account. */
function withIds(clusters: readonly Answers[], { props, hub, spokes }: ResolvedFleet): Answers[] {
  const taken = new Set(spokes.flatMap(({ id, name }) => [id, name]));
  return clusters.map((answers) => {
    const { cluster = '' } = answers;
    const { region, account } = targetOf(props, answers, hub?.target, props.spokeDefaults);
    const ids = ['', `-${region}`, `-${region}-${account}`].map((suffix) =>
      toId(toId(eksNameOf(cluster)).slice(0, 63 - suffix.length) + suffix),
    );
    const id = ids.find((each) => !taken.has(each)) ?? ids[0] ?? '';
    taken.add(id);
    return { ...answers, id };
  });
}

/** Checks the flags with the first cluster. The edited file is checked as a whole, which covers the others. */
export async function answersForMany(clusters: readonly Answers[], target: Target, fleet: ResolvedFleet) {
  const all = withIds(clusters, fleet);
  const [first] = all;
  if (first) await answer(questionsFor(target), first, false);
  return all;
}

export function refuseFlagsOfOne(flags: Answers): void {
  const key = OF_ONE_CLUSTER.find((each) => flags[each] !== undefined);
  if (key) throw new UserError(`${flagOf(key)} is for one cluster; leave it out, or add that cluster by itself`);
  if ((flags.type ?? 'eks') !== 'eks') throw new UserError('only EKS clusters can be added several at a time');
}

/** `--account` and `--region` place the clusters that are given by name. An ARN says both itself. */
export function namedClusters(clusters: readonly string[], { account, region, ...flags }: Answers): Answers[] {
  const allHaveArns = clusters.every((cluster) => cluster.startsWith('arn:'));
  return clusters.map((cluster) => {
    // If every cluster is an ARN, keep --account and --region, so that the checks refuse them.
    const placement = allHaveArns || !cluster.startsWith('arn:') ? { account, region } : {};
    return { ...flags, ...placement, type: 'eks', cluster };
  });
}

/** The clusters of an account that the fleet does not have yet. */
export async function clustersOfAccount({ account, region, ...flags }: Answers, { props, hub, spokes }: ResolvedFleet) {
  if (!hub) throw new UserError('the fleet has no hub, so it takes only Tanzu clusters');
  if (account === undefined) throw new UserError('--all needs --account, an id or a key of accounts');
  const regions = itemsOf(region);
  const problems = { account: accountProblem(props, account), region: regions?.map(rules.region).find(Boolean) };
  for (const [key, problem] of Object.entries(problems)) if (problem) throw new UserError(`--${key}: ${problem}`);

  const place = { account, region: regions?.[0], deployRole: flags.deployRole };
  const { clusters, remarks } = await surveyAccount(targetOf(props, place, hub.target, props.spokeDefaults), regions);
  const keyOf = (name: string | undefined, where?: Pick<AwsTarget, 'account' | 'region'>) =>
    [where?.account, where?.region, name].join();
  const known = new Set([hub, ...spokes].map(({ eksName, target }) => keyOf(eksName, target)));
  const added = clusters.filter(({ arn }) => !known.has(keyOf(eksNameOf(arn), parseClusterArn(arn))));
  const usualAccess = props.spokeDefaults?.access ?? DEFAULT_ACCESS;
  const accessOf = (needsAwsAuth: boolean) => (needsAwsAuth && usualAccess === 'access-entry' ? 'aws-auth' : undefined);
  return {
    clusters: added.map(({ arn, needsAwsAuth }) => ({
      ...flags,
      type: 'eks',
      cluster: arn,
      access: flags.access ?? accessOf(needsAwsAuth),
    })),
    remarks: [
      `The account has ${clusters.length} EKS clusters, of which ${added.length} are new to the fleet.`,
      ...remarks,
    ],
  };
}
