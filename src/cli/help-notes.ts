// What each command's help says below its flags. docs/api/cli.md is generated from the help, so this is the reference.
import { type Command, Help } from 'commander';

const WIDTH = 80;

/** A paragraph, or the items of a list. */
type Note = string | readonly string[];

const AS_DOCTOR = 'It logs in as doctor does. See `argocd-fleet help doctor`.';

/** By the words that follow `argocd-fleet`. */
const NOTES: Readonly<Record<string, readonly Note[]>> = {
  '': [
    'Exit codes: 0 success, 1 a check found something, 2 could not run, 130 Ctrl-C at a prompt.',
    'FLEET names the fleet file, for `cdktf synth` and the snapshot test too. TERRAFORM_BINARY_NAME=tofu chooses OpenTofu. NO_COLOR turns colour off.',
  ],
  init: [
    'It writes fleet.ts or fleet.yaml, main.ts, fleet.test.ts, the configuration files, and a copy of this package in vendor/. Commit that copy, and the snapshots that the first `npm test` writes. Where CI is set, a missing snapshot fails the test.',
    'An existing .gitignore or fleet file is kept, so init can follow adopt. If any other of its files exists, it writes nothing.',
  ],
  'add-cluster': [
    'It works only on a fleet file. With constructs, call hub.addEksSpoke. Each type needs these flags:',
    [
      "eks: the cluster's ARN or name",
      'token: --server and --context',
      "tanzu: --site and --id. The release and the classes default to the site's defaults, or to its last cluster",
      'a new Tanzu site: also --supervisor-namespace, --git-url, --git-directory and --registration',
    ],
    '--labels and --annotations can be repeated. A comma that no key= follows is part of the value, and so is \\,.',
    'Several EKS clusters are added together or not at all. Each gets its name as its id, followed by its region and then its account if that id is taken.',
    "--all logs in as the fleet's stacks would, and needs eks:ListClusters, eks:DescribeCluster and, without --region, ec2:DescribeRegions. It skips clusters that are being created or deleted, and gives those in CONFIG_MAP mode `access: aws-auth`.",
    'The file is replaced only once the whole result is valid. With `include`, the entry goes into the last file that has spokes. If a YAML anchor would spread the entry to other keys, it is printed for you to place.',
  ],
  validate: [
    "It suits a pre-commit hook. It does not run your main.ts, or look at a Tanzu site's checkout. To check constructs, synthesize.",
    '--json prints { version, files }, and for each file its problems, warnings and stacks.',
    'Exit codes: 0 valid, 1 not valid, 2 could not run.',
  ],
  adopt: [
    AS_DOCTOR,
    "The file leaves Argo CD and its identity alone, and imports each cluster's secret and access entry. If you read with a read-only login, name Terraform's role with --deploy-role. A cluster that is reached through aws-auth gets a new role and row, and the old row stays for you to remove.",
    'These clusters are left out and untouched. A comment in the file gives each reason:',
    [
      'one whose secret holds a credential, or a command other than a plain argocd-k8s-auth',
      "one whose access entry has groups, or lacks the admin policy for exactly the secret's namespaces",
      'one whose secret a controller or another fleet owns, and the hub itself',
      'one whose secret is broken, or whose account you cannot read',
    ],
    "Labels and annotations that look like credentials are left out too. That check goes by names and known formats, so read the file before you commit it. The command stops if Argo CD's pods hold AWS keys, since a fleet needs them to have a role.",
  ],
  doctor: [
    "With a fleet file or --hub-cluster, it logs in to the hub through EKS and needs no kubeconfig. It looks for no fleet file when a flag names the hub. Each profile is used for its own account, and roles are assumed from the first. Put clusters' names before --wait.",
    "It must be able to list the secrets in Argo CD's namespace. Without any other of these rights, the links that need it are unknown:",
    [
      "in Argo CD's namespace: list service accounts, pods, Deployments, StatefulSets, Applications, ApplicationSets and AppProjects, and get ConfigMaps",
      'elsewhere on the hub: list DaemonSets in kube-system. To notice misplaced objects, also list secrets and Applications, and get argocd-cm',
      'in each EKS cluster: list nodes, get aws-auth, and create SubjectAccessReviews',
      'eks:Describe* and eks:List*',
      'iam:GetRole, GetRolePolicy, ListRolePolicies, ListAttachedRolePolicies, GetPolicy, GetPolicyVersion and GetOpenIDConnectProvider',
      'ec2:DescribeSubnets, DescribeRouteTables, DescribeVpcEndpoints, DescribeSecurityGroups, DescribeNatGateways and DescribeRegions',
      'on a hub that EKS runs: sso:ListInstances, identitystore:GetGroupId and GetUserId',
    ],
    "It prints no credential, tries no AWS keys that it finds, and runs no command from a secret. It sends a token or a client certificate only to that cluster's own server, and only after verifying the server's certificate.",
    'The column ARGO CD says what Argo CD itself reports:',
    [
      'connected: it has compared an Application with the cluster since the secret last changed, and within twice timeout.reconciliation plus ten minutes',
      'failing: an Application cannot read the cluster',
      'unused: no Application goes there. --wait then needs all of its links to be ok',
      'paused: its faults count as broken only on an idle standby',
      'unknown: there is no recent comparison. doctor asks for none, so allow --wait three minutes',
    ],
    "Any error on an Application or a set counts as broken, but being out of sync or degraded does not. A link is unknown if it depends on a policy condition such as aws:PrincipalOrgID, on a prefix list, or on a program in an image other than argoproj/argocd. Projects are compared with the fleet file field by field, and Applications and sets only by name. Where EKS runs Argo CD, the role's rights in repositories are not checked.",
    '--json prints { version, status, hub, clusters }. Version 1 may gain fields and codes, and its wording may change:',
    [
      'the hub: name, namespace, status, links and warnings',
      'a cluster: name, secret, server, stacks, status, links, warnings, connection, and applications with total, synced, healthy and failed',
      'a link: link, status, detail, and often fix. A broken one has fault, and commands or a policy statement. An unknown one may have suspected',
      'a warning: code, detail and fix',
    ],
    'Exit codes: 0 nothing is broken, 1 a link is broken, 2 could not run.',
  ],
  graph: [
    'It draws your code, not the live hub. A dotted arrow is access that no secret uses, or the records between accounts. Mermaid draws at most 500 arrows, so name some clusters of a larger fleet.',
  ],
  diff: [
    'Each line starts with a sign:',
    [
      '`+` The Application starts.',
      '`-` It stops. Its workloads are deleted only if the code asks for that.',
      '`~` Its fields change. What is in Git is not compared.',
      '`>` It moves. Its workloads stay in an old cluster. In an old namespace they are deleted, if it prunes automatically.',
      '`?` The result is unknown.',
    ],
    'A result is unknown in these cases:',
    [
      'A set has a Git, plugin, pull request or similar generator, flatList, or a matrix of more than 100,000 pairs, or may select clusters outside the code.',
      'A value is known only at apply, or comes from a template function that synth does not run: define, template, and those for dates, randomness, keys, and changing or listing a map.',
      'A policy such as create-only, or ignoreApplicationDifferences, holds a change back.',
      'The earlier commit does not synthesize, or its packages differ from those that are installed.',
    ],
    '--json prints { version, changes, access, unknown }. A change has application, cluster, namespace and change (starts, stops, changes or moves), and may have workloads (deleted or kept), applicationSet, from and fields.',
    'The exit code is 0 whatever changes.',
  ],
  status: [
    `${AS_DOCTOR} It needs only to list Applications, ApplicationSets and secrets in Argo CD's namespace.`,
    'These never count as a success:',
    [
      'an Application that the hub lacks, or whose source differs from the code, and a set that is in error',
      'an Application that Argo CD has not compared since its last edit, or has stopped comparing',
      "a paused or unreachable cluster. Argo CD goes on calling a dead cluster's Applications healthy, so each cluster is asked for its version. Silence from an EKS cluster is ignored, since a private endpoint looks the same",
      'a selection that matches nothing, or a revision that nothing runs',
    ],
    'A commit never matches if its branch moves on before Argo CD has synced it. Argo CD hides a lost login until it reconnects, and doctor finds that sooner.',
    '--json prints { version, ok, applications, problems }. An Application that is not well has a reason.',
    'Exit codes: 0 every selected Application is synced and healthy, 1 not so, 2 wrong usage.',
  ],
  changed: [
    "A stack is listed if its folder differs, or if it reads an output or a record whose code has changed. The registry is listed with the hub or any spoke. Every stack is listed if the packages or the providers' pins have changed, or if the earlier commit does not synthesize. That commit runs without the files that Git ignores, except for packages and .gen.",
    'It reads the state of a stack that has left the app, to tell whether that still holds resources.',
    "--json prints { version, since, stages, dropped }. Each stage is a matrix for GitHub Actions, whose `include` has each stack's name, directory, reason, account and region.",
  ],
  'pipeline github': [
    "The files are named after the fleet, or without a hub after the app's folder. The nightly run starts at 03:17 UTC, needs no approval, and takes turns with deploys. Each job takes its role from a variable, and has an OIDC subject with this ending:",
    [
      'plan: <FLEET>_PLAN_ROLE, and :pull_request',
      'deploy: <FLEET>_DEPLOY_ROLE, and :environment:<fleet>',
      'nightly: <FLEET>_DEPLOY_ROLE, and :environment:<fleet>-refresh',
    ],
    'A subject starts with repo:<owner>/<name>, or with repo:<owner>@<id>/<name>@<id> if the repository was created since 15 July 2026.',
    "With --after, the waiting job uses the other fleet's role, and runs `pipeline gate`. If that fleet has no hub of its own, only its deploy counts.",
  ],
  'pipeline terragrunt': [
    'The units go to cdktf.out/terragrunt, and use the same states as `cdktf deploy`. Use these flags for each job:',
    [
      'to plan a pull request: --since <base> --plan-only --strict. Then plan, and run `pipeline report`',
      'to deploy: --since <deployed commit> --strict. Then apply',
      'to look for drift: --deployed <deployed commit>. Then plan, and run `pipeline report --strict`',
      'to refresh after that: --refresh. Then apply',
    ],
    'A refresh plans afresh, targets the changes that are allowed, and applies that plan only if it holds no drift. A terraform_data step that would run again counts as drift until the next deploy.',
    'A plan does not show whether a value comes from a cluster or from a commit, so only stacks that are unchanged since --deployed are refreshed. Without that flag, only endpoints, CAs and versions are.',
    "The gate after a wave updates the secrets that change only in how Argo CD connects, and has Argo CD drop its cache of those clusters, which would hide lost access. It then runs `status`, logged in as the hub's stack is.",
  ],
  'pipeline report': ['It names resources and quotes failed checks, and shows no values.'],
  'pipeline providers': [
    'Give the folder to `terraform init -plugin-dir`. Commit the pins, which serve every platform. Terraform and OpenTofu have different registries, so pin with the one that you deploy with. A stack that calls a module of your own installs its own providers, outside the pins.',
  ],
  roles: [
    "Give all of a project's fleets, a standby too, since they may share accounts and roles. The roots can be applied in any order. Set a root's create_github_provider to false if the account has GitHub's OIDC provider already.",
    "For a repository created since 15 July 2026, give its ids, as in acme@12/fleet@345. Nobody who later gets the same names can then log in. `gh api repos/acme/fleet --jq '.owner.id, .id'` prints them.",
  ],
  'move-spokes': [
    'Run it after the edit and before the deploy. It needs Terraform, and the right to write both states. A spoke leaves the old state only once the new one has it, so you can run it again after a failure.',
    'Until the edit is merged, a pipeline that applies the old commit fails and deletes nothing. If the old state is lost, use recover.',
  ],
  recover: [
    'Without --force, it also refuses to take over an Argo CD that no fleet installed or the Pod Identity association of another role, and to create a resource of yours whose type it cannot look for. Import such a resource yourself.',
    "It does replace what a failed apply left half made, and the secrets of repositories and of the hub's settings, since importing those would put a credential into the state.",
    "HCL output needs --skip-synth. If such a stack has a plan role, use credentials of the stack's own account. Without --yes and without a terminal, it lists the first changes and stops.",
  ],
};

function format(note: Note): string {
  const wrap = (text: string, width: number) => new Help().boxWrap(text, width);
  if (typeof note === 'string') return wrap(note, WIDTH);
  return note.map((item) => `  - ${wrap(item, WIDTH - 4).replaceAll('\n', '\n    ')}`).join('\n');
}

/** Adds the notes to the help of a command and of those below it. */
export function addNotes(command: Command, words: readonly string[] = []): void {
  const notes = NOTES[words.join(' ')];
  if (notes) command.addHelpText('after', () => `\n${notes.map(format).join('\n\n')}`);
  for (const child of command.commands) addNotes(child, [...words, child.name()]);
}
