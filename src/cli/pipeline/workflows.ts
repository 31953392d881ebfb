// The three GitHub workflows. In each, one job has Terragrunt run the stacks: a matrix would stop at 256.
import { stringify } from 'yaml';
import { show } from '../../base/problems';
import { UserError } from '../errors';
import { namesOnGitHub } from './github-names';
import {
  awaitDeploy,
  checkOut,
  CLI,
  type EarlierFleet,
  findDeployed,
  installPackages,
  installPrograms,
  logIn,
  logInToApply,
  OUTSIDE_APP,
  requireTip,
  type Step,
  WITH_GITHUB,
  type WorkflowSettings,
} from './steps';

const REPORT_TO_SUMMARY = '| tee -a "$GITHUB_STEP_SUMMARY"';
/** Starts the id of a job that waits for another fleet. That fleet's name follows. */
export const AFTER_JOB = 'after-';

const setUp = (settings: WorkflowSettings) => [...installPrograms(settings), ...installPackages(settings)];

/** No job gets the deploy role before it has checked that its commit is the branch's tip. */
const prepareToApply = (settings: WorkflowSettings) => [
  checkOut(0),
  requireTip,
  ...setUp(settings),
  logInToApply(settings),
];

/** With the shell named, a command's failure is not lost in a pipe. */
const runIn = (folder: string) => ({ run: { shell: 'bash', 'working-directory': folder } });

function workflow(
  settings: WorkflowSettings,
  kind: string,
  about: string,
  parts: Step,
  job: Step,
  otherJobs: Record<string, Step> = {},
): [string, string] {
  const { name, folder, fleet, program } = settings;
  const { permissions, ...rest } = parts;
  const jobs = Object.entries({ ...otherJobs, [kind]: job });
  const content = {
    name: `${name} ${kind}`,
    ...rest,
    permissions: { contents: 'read', 'id-token': 'write', ...(permissions as object) },
    env: { TERRAFORM_BINARY_NAME: program, TF_IN_AUTOMATION: '1', FLEET: fleet },
    defaults: runIn(folder),
    jobs: Object.fromEntries(jobs.map(([id, each]) => [id, { 'runs-on': 'ubuntu-latest', ...each }])),
  };
  const text = stringify(content, { lineWidth: 0, aliasDuplicateObjects: false });
  return [
    `${name}-${kind}.yml`,
    `# ${about}\n# argocd-fleet pipeline github wrote this file. It is yours to edit.\n${text}`,
  ];
}

/** Runs a step after a failed plan too, but not if the units were never written. */
const afterPlanning = { if: "${{ !cancelled() && steps.units.outcome == 'success' }}" };

function planWorkflow(settings: WorkflowSettings) {
  const { name, branch, commands } = settings;
  const parts = {
    on: { pull_request: { branches: [branch] } },
    concurrency: { group: `${name}-plan-\${{ github.ref }}`, 'cancel-in-progress': true },
  };
  return workflow(
    settings,
    'plan',
    'Plans the stacks that a pull request changes, with rights that read no secret.',
    parts,
    {
      // GitHub gives a fork's pull request no token for AWS.
      if: 'github.event.pull_request.head.repo.full_name == github.repository',
      steps: [
        checkOut(2),
        ...setUp(settings),
        {
          name: 'Say what the merge deploys',
          run: `npx --no-install argocd-fleet diff --since HEAD~1 --markdown ${REPORT_TO_SUMMARY}`,
        },
        logIn(settings, 'planRole'),
        {
          name: 'Find the stacks that the merge changes',
          id: 'units',
          run: `${CLI} terragrunt --since HEAD~1 --plan-only --strict`,
        },
        { name: 'Plan', run: commands.plan },
        { name: 'Report', ...afterPlanning, run: `${CLI} report ${REPORT_TO_SUMMARY}` },
      ],
    },
  );
}

/**
 * Deploying and refreshing take turns, and neither is ever cancelled halfway. A group keeps one waiting run, and drops it
 * for a newer one. So each workflow first queues in a group of its own, and at most one job of each meets the other's.
 */
function turns({ name }: WorkflowSettings, kind: string) {
  const group = (id: string) => ({ concurrency: { group: `${name}-${id}`, 'cancel-in-progress': false } });
  return { ofWorkflow: group(`${kind}-\${{ github.ref }}`), ofJob: group('apply') };
}

const onBranch = ({ branch }: WorkflowSettings) => `github.ref == 'refs/heads/${branch}'`;

/** It looks at the earlier fleet's hub as that fleet, so that this one's role needs no right there. */
function afterJob(settings: WorkflowSettings, earlier: EarlierFleet): Step {
  const when = { if: `${onBranch(settings)} && !inputs.ungated` };
  if (!earlier.hasHub) return { ...when, permissions: { actions: 'read' }, steps: [awaitDeploy(earlier)] };
  return {
    'runs-on': earlier.runsOn,
    ...when,
    environment: namesOnGitHub(earlier.name).unattendedEnvironment,
    env: { FLEET: earlier.fleet ?? '' },
    defaults: runIn(earlier.folder),
    steps: [
      awaitDeploy(earlier),
      checkOut(1),
      ...installPackages(earlier),
      logIn(earlier, 'deployRole'),
      { name: `Wait until the Applications of ${earlier.name} are synced and healthy`, run: `${CLI} gate` },
    ],
  };
}

function deployWorkflow(settings: WorkflowSettings) {
  const { name, branch, commands, after } = settings;
  const { ofWorkflow, ofJob } = turns(settings, 'deploy');
  const ungated = { description: 'Wait for no other fleet and for no wave', type: 'boolean', default: false };
  const parts = {
    on: { push: { branches: [branch] }, workflow_dispatch: { inputs: { ungated } } },
    ...ofWorkflow,
    permissions: { actions: 'read' },
  };
  const about =
    'Applies what has changed since the last run, or every stack if that run failed or this one is started by hand.';
  const waits = Object.fromEntries(after.map((earlier) => [AFTER_JOB + earlier.name, afterJob(settings, earlier)]));
  const needs = Object.keys(waits);
  // GitHub skips a job whose needs were skipped, unless its condition asks for a status.
  const passed = needs.map((id) => `needs.${id}.result == 'success'`).join(' && ');
  const job = {
    ...(needs.length > 0
      ? { needs, if: `\${{ !cancelled() && ${onBranch(settings)} && (inputs.ungated || ${passed}) }}` }
      : { if: onBranch(settings) }),
    environment: namesOnGitHub(name).deployEnvironment,
    ...ofJob,
    steps: [
      ...prepareToApply(settings),
      { ...findDeployed(settings), if: "github.event_name == 'push'" },
      {
        name: 'Find the stacks to apply',
        env: { UNGATED: "${{ inputs.ungated && 'yes' || '' }}" },
        run: `${CLI} terragrunt --since "\${DEPLOYED:-}" --strict \${UNGATED:+--no-waves}`,
      },
      { name: 'Apply, stage by stage', run: commands.apply },
    ],
  };
  return workflow(settings, 'deploy', about, parts, job, waits);
}

/** GitHub runs a schedule only on the default branch. It tells nobody when a run that a job started fails, so this waits. */
function forwardJob({ name, branch }: WorkflowSettings): Step {
  const dispatch = `gh api "repos/$GITHUB_REPOSITORY/actions/workflows/${name}-nightly.yml/dispatches"`;
  return {
    if: `github.event_name == 'schedule' && github.ref != 'refs/heads/${branch}'`,
    permissions: { actions: 'write', checks: 'read' },
    steps: [
      {
        name: `Run this workflow on ${branch}, which is not the default branch`,
        ...WITH_GITHUB,
        ...OUTSIDE_APP,
        run: [
          `id=$(${dispatch} -f ref=${branch} -F return_run_details=true --jq .workflow_run_id)`,
          'gh run watch "$id" --exit-status --interval 60',
        ].join('\n'),
      },
    ],
  };
}

function nightlyWorkflow(settings: WorkflowSettings) {
  const { name, commands } = settings;
  const { ofWorkflow, ofJob } = turns(settings, 'nightly');
  const parts = {
    on: { schedule: [{ cron: '17 3 * * *' }], workflow_dispatch: {} },
    ...ofWorkflow,
    permissions: { actions: 'read' },
  };
  const about =
    "Plans every stack, and fails on drift. It applies only the clusters' new endpoints, CAs, versions and values.";
  const job = {
    if: onBranch(settings),
    environment: namesOnGitHub(name).unattendedEnvironment,
    ...ofJob,
    steps: [
      ...prepareToApply(settings),
      findDeployed(settings),
      { name: 'Take every stack', id: 'units', run: `${CLI} terragrunt --deployed "$DEPLOYED"` },
      { name: 'Plan', run: commands.plan },
      { name: 'Report drift', ...afterPlanning, run: `${CLI} report --strict ${REPORT_TO_SUMMARY}` },
      { name: 'Refresh', ...afterPlanning, run: `${CLI} terragrunt --refresh\n${commands.refresh}` },
    ],
  };
  return workflow(settings, 'nightly', about, parts, job, { forward: forwardJob(settings) });
}

/** GitHub evaluates `${{ … }}` before any shell or YAML quoting counts. */
function refuseExpressions({ commands, after, ...settings }: WorkflowSettings): void {
  const own = { ...settings, 'output in cdktf.json': commands.apply };
  const earlier = after.map(({ folder, fleet, region }) => ({ folder, fleet, region }));
  for (const [setting, text] of [own, ...earlier].flatMap((texts) => Object.entries(texts))) {
    if (text?.includes('${{'))
      throw new UserError(`GitHub would evaluate the \${{ in ${show(text)}; take it out of the app's ${setting}`);
  }
}

/** Each file's text, by its name. */
export function workflowFiles(settings: WorkflowSettings): Map<string, string> {
  refuseExpressions(settings);
  return new Map([planWorkflow, deployWorkflow, nightlyWorkflow].map((write) => write(settings)));
}
