// The commands and their flags. Each command's code, with its dependencies, loads only when it runs: the build makes
// imports lazy, so an action calls its command from an arrow function, and does not name it directly.
import { Command, InvalidArgumentError, Option } from 'commander';
import { parseClusterArn } from '../base/arn';
import * as rules from '../base/rules';
import { EKS_ACCESS_CHOICES } from '../fleet/access';
import { FLEET_FILE_DEFAULT } from '../fleet/file/find';
import { SOAK_SECONDS, TIMEOUT_SECONDS } from '../stored/rollout';
import { addCluster } from './add-cluster/command';
import { adopt } from './adopt/command';
import { changed } from './changed/command';
import { diff } from './diff/command';
import { doctor } from './doctor/command';
import { graph } from './graph';
import { addNotes } from './help-notes';
import { init } from './init/command';
import { moveSpokes } from './move-spokes/command';
import { packageInfo } from './package-info';
import { github } from './pipeline/github';
import { gate } from './pipeline/health';
import { keepFailedPlan, planRefresh } from './pipeline/hooks';
import { passWave } from './pipeline/pass-wave';
import { reconnect } from './pipeline/reconnect';
import { report } from './pipeline/report';
import { providers, terragrunt } from './pipeline/terragrunt';
import { recover } from './recover/command';
import { roles } from './roles/command';
import { status } from './status/command';
import { validate } from './validate';

function checkedBy(rule: rules.Rule) {
  return (value: string) => {
    const problem = rule(value);
    if (problem) throw new InvalidArgumentError(problem);
    return value;
  };
}

function repeatable(parse: (value: string) => string = String) {
  return (value: string, earlier: readonly string[] = []) => [...earlier, parse(value)];
}

const wholeNumber = (value: string) =>
  Number(checkedBy(rules.matching(/^[1-9]\d{0,3}$/, 'usable', 'give 1 to 9999'))(value));
const clusterArn = checkedBy((value) =>
  parseClusterArn(value) ? undefined : 'write it like arn:aws:eks:eu-west-1:111111111111:cluster/control',
);
const roleName = checkedBy(
  rules.matching(/^([\w+=,.@-]+\/)*[\w+=,.@-]{1,64}$/, "a role's name", 'write it like terraform'),
);
const roleNameOrArn = (value: string) => (value.startsWith('arn:') ? checkedBy(rules.roleArn) : roleName)(value);

const examples = (...lines: string[]) => `\nExamples:\n${lines.map((line) => `  argocd-fleet ${line}`).join('\n')}`;
const FLEET_FLAG = ['-f, --fleet <file>', `the fleet file (default: ${FLEET_FILE_DEFAULT})`] as const;

function withHubOptions(command: Command): Command {
  return command
    .option('--kubeconfig <file>', "the hub's kubeconfig (default: as kubectl)")
    .option('--context <name>', "the hub's context (default: the current one)")
    .option('-n, --namespace <name>', "Argo CD's namespace (default: argocd)", checkedBy(rules.dnsLabel))
    .option('--hub-cluster <arn>', "the hub's EKS cluster (default: found by its address)", clusterArn)
    .option('--region <region>', 'where to look for the hub, if its address does not say', checkedBy(rules.region))
    .option('--profile <name>', 'an AWS profile; repeat it for each account', repeatable())
    .option(
      '--assume-role <role>',
      'a role to read with: an ARN, or a name in any account; repeatable',
      repeatable(roleNameOrArn),
    )
    .option('--concurrency <n>', 'clusters, and calls per account, at a time', wholeNumber, 8)
    .option('--timeout <seconds>', 'for each request', wholeNumber, 10);
}

function addDoctor(program: Command): void {
  const command = program
    .command('doctor')
    .summary('tell why a cluster will not connect')
    .description(
      'Checks each link between a live Argo CD on EKS and its clusters, and names the broken one. Read-only.',
    )
    .argument('[clusters...]', 'names in Argo CD (default: all)')
    .option(...FLEET_FLAG)
    .option('--no-fleet', "use no fleet file's logins, and do not compare the hub with one");
  withHubOptions(command)
    .option('--json', 'print the report as JSON')
    .option('--brief', 'leave out the links that are ok')
    .option('--strict', 'exit with 2 when a link is unknown')
    .addOption(
      new Option('--wait [seconds]', 'exit with 1 unless every cluster connects in this time')
        .preset('300')
        .argParser(wholeNumber),
    )
    .addHelpText(
      'after',
      examples('doctor --context control', 'doctor shop --assume-role ReadOnly', 'doctor --fleet fleet.yaml --json'),
    )
    .action(async (clusters, options) => {
      process.exitCode = await doctor(clusters, options);
    });
}

function addInit(program: Command): void {
  program
    .command('init')
    .summary('create a project')
    .description('Creates a CDKTF project of constructs, with a Jest snapshot test. It overwrites nothing.')
    .argument('[folder]', 'created if missing', '.')
    .option('--name <name>', "the fleet's permanent name (default: the folder's)")
    .option('--hub <arn>', 'the EKS cluster that is to run Argo CD (default: asks, or writes an example)')
    .option('--chart-version <version>', "of Argo CD's Helm chart")
    .option('--identity-center <arn>', 'have EKS run Argo CD, with logins by this Identity Center instance')
    .option('--admin-group <name>', "with --identity-center, the group of Argo CD's administrators")
    .option('--fleet-file', 'describe the fleet in fleet.yaml, not in TypeScript (default: if the folder has one)')
    .addHelpText(
      'after',
      examples('init', 'init acme --hub arn:aws:eks:eu-west-1:111111111111:cluster/control', 'init acme --fleet-file'),
    )
    .action((folder, { fleetFile, ...answers }) => init(folder, answers, fleetFile));
}

function addAddCluster(program: Command): void {
  const joined = (value: string, earlier?: string) => (earlier === undefined ? value : `${earlier},${value}`);
  program
    .command('add-cluster')
    .summary('add clusters to the fleet file')
    .description(
      'Adds clusters to the fleet file, keeping its comments and layout. On a terminal, asks for what is missing.',
    )
    .argument('[clusters...]', 'the ARNs or names of EKS clusters')
    .option(...FLEET_FLAG)
    .option('--all', 'every EKS cluster of --account that the fleet lacks, in all regions or those of --region')
    .option('--type <type>', 'eks, token or tanzu (default: by the other flags)')
    .option('--id <id>', "permanent (default: the EKS cluster's or the context's name)")
    .option('--labels <key=value,...>', 'for its secret in Argo CD', joined)
    .option('--annotations <key=value,...>', 'eks, token: for its secret in Argo CD', joined)
    .option('--name <name>', 'eks, token: its name in Argo CD (default: the id)')
    .option('--namespaces <name,...>', 'eks, token: limit Argo CD to these', joined)
    .option('--project <name>', 'eks, token: its Argo CD project')
    .addOption(new Option('--cluster <cluster>', 'the same as the argument').argParser(repeatable()).hideHelp())
    .option('--account <id>', 'eks: an id or alias, for clusters given by name and for --all')
    .option('--region <region>', 'eks: for clusters given by name; for --all, one or more')
    .option('--deploy-role <role>', 'eks: the name or ARN of the role that Terraform assumes')
    .option('--access <mode>', `eks: ${Object.keys(EKS_ACCESS_CHOICES).join(', ')}`)
    .option('--server <url>', "token: the API server's address")
    .option('--kubeconfig <file>', "token, new site: Terraform's way in (default: ~/.kube/config)")
    .option('--context <name>', 'token, new site: the context in that file')
    .option('--site <name>', 'tanzu: an existing or a new site')
    .option('--release <version>', 'tanzu: the Kubernetes release')
    .option('--class <name>', 'tanzu: the ClusterClass')
    .option('--vm-class <name>', "tanzu: the nodes' VM class")
    .option('--storage-class <name>', "tanzu: the nodes' storage class")
    .option('--control-plane <n>', 'tanzu: control plane nodes (default: 3)')
    .option('--workers <n>', "tanzu: worker nodes (default: the site's pools, or 2)")
    .option('--supervisor-namespace <name>', 'new site: its vSphere Namespace')
    .option('--git-url <url>', 'new site: the repository that Argo CD reads')
    .option('--git-directory <folder>', "new site: that repository's checkout")
    .option('--registration <image>', 'new site: an image with sh and kubectl, or external-secrets')
    .addHelpText(
      'after',
      examples(
        'add-cluster',
        'add-cluster arn:aws:eks:eu-west-1:222222222222:cluster/shop --deploy-role terraform',
        'add-cluster --all --account prod --labels environment=prod',
        'add-cluster --server https://edge.example.com:6443 --context edge',
        'add-cluster --site dc1 --id tkc-2 --workers 3',
      ),
    )
    .action((clusters, options) => addCluster(clusters, options));
}

function addValidate(program: Command): void {
  program
    .command('validate')
    .summary('check the fleet file')
    .description(
      'Makes every check of synth on a fleet file, and writes nothing. It needs no credentials and no Terraform.',
    )
    .argument('[files...]', 'fleet files (default: as for --fleet)')
    .option(...FLEET_FLAG)
    .option('--strict', 'exit with 1 on a warning too')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', examples('validate', 'validate prod.yaml staging.yaml --strict'))
    .action(async (files, options) => {
      process.exitCode = await validate(files, options);
    });
}

function addAdopt(program: Command): void {
  const command = program
    .command('adopt')
    .summary('write the fleet file that takes over a hand-built hub')
    .description(
      'Reads a live hub and writes the fleet file that takes it over. Changes nothing, and writes no credential.',
    )
    .argument('[clusters...]', 'names in Argo CD (default: all)')
    .option('-o, --output <file>', 'never overwritten; - prints', 'fleet.yaml')
    .option('--name <name>', "the fleet's permanent name (default: the hub's)", checkedBy(rules.dnsLabel))
    .option(
      '--deploy-role <name>',
      'the role that Terraform assumes in each account (default: the one that reads it)',
      roleName,
    );
  withHubOptions(command)
    .addHelpText('after', examples('adopt --context control --assume-role terraform', 'adopt shop --output -'))
    .action((clusters, options) => adopt(clusters, options));
}

function addGraph(program: Command): void {
  program
    .command('graph')
    .summary('print the fleet as Mermaid')
    .description(
      'Prints accounts, clusters, roles and who can reach what, as a Mermaid flowchart. Without a fleet file, it runs the app.',
    )
    .argument('[clusters...]', 'ids or names (default: all)')
    .option(...FLEET_FLAG)
    .option('--markdown', 'in a code fence, for a pull request')
    .addHelpText('after', examples('graph > fleet.mmd', 'graph shop --markdown'))
    .action((clusters, options) => graph(clusters, options));
}

function addChanged(program: Command): void {
  program
    .command('changed')
    .summary('list the stacks to apply since a commit')
    .description('Synthesizes the app at a commit and as it is now, and lists the stacks to apply. Writes nothing.')
    .requiredOption('--since <ref>', 'the commit that was last deployed, or the base of a pull request')
    .option(...FLEET_FLAG)
    .option('--json', 'print a matrix for each stage')
    .option('--strict', 'exit with 1 when a stack has dropped out of the app with resources in it')
    .addHelpText('after', examples('changed --since origin/main', 'changed --since HEAD~1 --json'))
    .action(async (options) => {
      process.exitCode = await changed(options);
    });
}

function addDiff(program: Command): void {
  program
    .command('diff')
    .summary('list the Applications and the access that change since a commit')
    .description(
      'Says which Applications start, stop, change or move, what becomes of their workloads, and who gains or loses ' +
        'access. It runs the app at both commits, needs no credentials, and writes nothing.',
    )
    .requiredOption('--since <ref>', 'the commit that was last deployed, or the base of a pull request')
    .option(...FLEET_FLAG)
    .option('--json', 'print the same as JSON')
    .addOption(new Option('--markdown', "for a pull request's summary").conflicts('json'))
    .addHelpText('after', examples('diff --since origin/main', 'diff --since HEAD --json'))
    .action((options) => diff(options));
}

function addStatus(program: Command): void {
  const labelled = checkedBy(
    rules.matching(/^[^=,]+=[^=,]*(,[^=,]+=[^=,]*)*$/, 'a selector', 'write it like environment=dev'),
  );
  const revision = checkedBy(
    rules.matching(
      /^(?![0-9a-f]{1,6}$)\S+$/,
      'a revision',
      "give a commit's hash, of 7 digits or more, or a chart's version",
    ),
  );
  const command = program
    .command('status')
    .summary('tell whether the Applications have arrived')
    .description("Shows each Application's sync, health and revision, by cluster, and why any is not well. Read-only.")
    .argument('[clusters...]', 'names in Argo CD (default: all)')
    .option(
      '--selector <key=value,...>',
      "labels that an Application's cluster, or else it, must all have",
      repeatable(labelled),
    )
    .option(
      '--account <id>',
      'only the clusters in this AWS account; repeatable',
      repeatable(checkedBy(rules.accountId)),
    )
    .option(
      '--revision <revision>',
      'a commit or a chart version that must be running; repeat it for each repository',
      repeatable(revision),
    )
    .addOption(
      new Option('--wait [seconds]', 'look again until all is well, for this long')
        .preset('300')
        .argParser(wholeNumber),
    )
    .option(...FLEET_FLAG)
    .option('--no-fleet', 'go by the hub alone, which cannot show a missing Application')
    .option('--no-dial', 'do not ask the clusters whether they answer, where only the hub can reach them');
  withHubOptions(command)
    .option('--json', 'print the same as JSON')
    .addHelpText(
      'after',
      examples('status', 'status --selector environment=dev --revision "$(git rev-parse HEAD)" --wait 600'),
    )
    .action(async (clusters, options) => {
      process.exitCode = await status(clusters, options);
    });
}

function addPipeline(program: Command): void {
  const pipeline = program
    .command('pipeline')
    .summary('set up Terragrunt or GitHub Actions')
    .description('Hands the stacks to an engine that runs them. TERRAFORM_BINARY_NAME chooses terraform or tofu.')
    .addHelpText(
      'after',
      examples('pipeline github', 'pipeline terragrunt --since origin/main', 'pipeline providers --pin'),
    );
  const subcommand = (name: string, description: string) =>
    pipeline
      .command(name)
      .description(description)
      .option(...FLEET_FLAG);
  const branch = checkedBy(rules.matching(/^\w[\w./-]*$/, "a branch's name", 'write it like main'));
  const fleetNames = repeatable(checkedBy(rules.dnsLabel));
  subcommand('github', 'write workflows that plan a pull request, apply a merge and look for drift each night')
    .option('--branch <name>', 'the branch that is deployed', branch, 'main')
    .option('--after <fleet>', 'deploy only what that fleet has deployed and is healthy with; repeatable', fleetNames)
    .option('--force', 'replace workflows that differ')
    .action((options) => github(options));
  subcommand('terragrunt', 'synthesize, install the providers, and write a Terragrunt unit for each stack')
    .option('--since <ref>', 'only for the stacks that have changed since this commit')
    .option('--strict', 'with --since: exit with 1 when a stack has dropped out of the app with resources in it')
    .option('--plan-only', 'log in with the read-only roles, and take no lock')
    .option('--no-waves', 'apply all accounts together, whatever their health')
    .addOption(
      new Option('--deployed <ref>', 'for a later --refresh: the commit last applied in full, or "" if none').conflicts(
        'since',
      ),
    )
    .addOption(
      new Option('--refresh', 'only to apply the new endpoints, CAs, versions and values in the last plans').conflicts([
        'since',
        'deployed',
        'planOnly',
      ]),
    )
    .action(async (options) => {
      process.exitCode = await terragrunt(options);
    });
  subcommand('report', "print Terragrunt's last plans as Markdown, and exit with 1 if one failed")
    .option('--strict', 'also exit with 1 on drift: any change that a refresh would not apply')
    .action(async (options) => {
      process.exitCode = report(options);
    });
  subcommand('providers', 'synthesize, install the providers of all stacks once, and print their folder')
    .option('--pin', 'take the newest versions allowed, and write their checksums to .terraform.lock.hcl')
    .action((options) => providers(options));
  subcommand('gate', "wait until the Applications of the app's hub are healthy, but for those on paused clusters")
    .option(
      '--soak <seconds>',
      'wait this long first',
      (value) => (value === '0' ? 0 : wholeNumber(value)),
      SOAK_SECONDS,
    )
    .option('--wait <seconds>', 'exit with 1 unless they are healthy in this time', wholeNumber, TIMEOUT_SECONDS)
    .action(async (options) => {
      process.exitCode = await gate(options);
    });
  withHubOptions(pipeline.command('reconnect [clusters...]', { hidden: true })).action((clusters, options) =>
    reconnect(clusters, options),
  );
  // Terragrunt runs these, through the hooks of its units.
  pipeline.command('pass-wave <file>', { hidden: true }).action(async (file) => {
    process.exitCode = await passWave(file);
  });
  pipeline.command('plan-refresh <deployment>', { hidden: true }).action((deployment) => planRefresh(deployment));
  pipeline.command('keep-failed-plan <file>', { hidden: true }).action((file) => keepFailedPlan(file));
}

function addRoles(program: Command): void {
  const repository = rules.matching(
    /^([\w-]+\/[\w.-]+|[\w-]+@\d+\/[\w.-]+@\d+)$/,
    'a repository',
    'write it as GitHub spells it, like acme/fleet, or with both ids, like acme@12/fleet@345',
  );
  program
    .command('roles')
    .summary('write the roles that deploy and plan, as Terraform')
    .description(
      "Works out the least rights from the stacks, and writes a Terraform root for each account's administrator to roles/.",
    )
    .option('--fleet <file...>', 'the fleet files, if there are several or the app does not find its own')
    .option('--github <owner/name>', "trust this repository's workflows", checkedBy(repository))
    .option('--force', 'drop the roles of a fleet that is no longer given')
    .addHelpText('after', examples('roles', 'roles --github acme/fleet --fleet prod.yaml --fleet dev.yaml'))
    .action((options) => roles(options));
}

function addMoveSpokes(program: Command): void {
  program
    .command('move-spokes')
    .summary("hand spokes over between their own stacks and their accounts'")
    .description("Moves each spoke's state into the stack that now holds it. Changes nothing in AWS but the states.")
    .argument('[spokes...]', 'ids (default: all)')
    .option(...FLEET_FLAG)
    .option('--dry-run', 'only say what would move')
    .addHelpText('after', examples('move-spokes --dry-run', 'move-spokes shop'))
    .action((spokes, options) => moveSpokes(spokes, options));
}

function addRecover(program: Command): void {
  program
    .command('recover')
    .summary('bring stacks back after a lost state, a deleted hub or a failed apply')
    .description(
      'Imports what a stack would create but exists already, and applies the rest. It shows the plan and asks first, ' +
        'and refuses to delete or replace anything. It runs terraform, or the program in TERRAFORM_BINARY_NAME.',
    )
    .argument('<stacks...>', 'their names, in which * stands for anything')
    .option(...FLEET_FLAG)
    .option('-y, --yes', 'do not ask')
    .option('--force', 'also delete, replace or take over what the plan says')
    .option('--destroy', "destroy the stacks, although the hub's cluster has been deleted")
    .option('--skip-synth', 'use the stacks as they were last synthesized')
    .addHelpText('after', examples('recover acme-spoke-shop', "recover '*' --yes", "recover '*' --destroy"))
    .action((stacks, options) => recover(stacks, options));
}

export function createProgram(): Command {
  const program = new Command('argocd-fleet')
    .description('Sets up a fleet of clusters for one Argo CD, and tells you why one will not connect.')
    .version(packageInfo().version)
    .showHelpAfterError('(add --help for usage)')
    .exitOverride()
    .addHelpText('after', examples('init acme', 'graph', 'doctor --context control', 'help doctor'));
  for (const add of [
    addInit,
    addAddCluster,
    addValidate,
    addAdopt,
    addDoctor,
    addGraph,
    addDiff,
    addStatus,
    addChanged,
    addPipeline,
    addRoles,
    addMoveSpokes,
    addRecover,
  ])
    add(program);
  addNotes(program);
  return program;
}
