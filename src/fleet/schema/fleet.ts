import { z } from 'zod';
import { tokenKey } from '../../aws/secret-stores';
import { show } from '../../base/problems';
import { BINDING_VERSIONS, clausesOf } from '../../base/providers';
import * as rules from '../../base/rules';
import { account, backend, clusterAnnotations, iam, labels, loginKeys, section, tags, text, word } from './common';
import { application, applicationSet, project, repository } from './gitops';
import { hub } from './hub';
import { spoke, spokeDefaults } from './spoke';
import { tanzuSite } from './tanzu';
import { team } from './teams';
import { waves } from './waves';

const byName = <Schema extends z.ZodType>(rule: rules.Rule, value: Schema) => z.record(text(rule), value).optional();

const handoff = section({
  prefix: text(rules.ssmPrefix)
    .optional()
    .describe(
      'The path in SSM below which the records are stored. It cannot be changed later. Default: `/argocd-fleet`',
    ),
  kmsKey: text(tokenKey)
    .optional()
    .describe(
      "A KMS key of your own for the spokes' tokens, in the hub's account and region. Default: the hub's stack makes one when the fleet has a token spoke or `discover`",
    ),
  role: text(rules.roleArn)
    .optional()
    .describe('The ARN of a role of your own, which other accounts assume in place of the registrar role'),
});

const discover = section({
  accounts: z.array(account).describe('The accounts that may publish clusters to this fleet'),
  projects: z
    .array(text(rules.objectName))
    .optional()
    .describe('The Argo CD projects that a published cluster may join, and whose sets may select it. Default: none'),
  exclude: z
    .array(word)
    .optional()
    .describe(
      "Published clusters to ignore, each as `<account>/<id>` or as its parameter's name. An ignored cluster loses its secret",
    ),
});

const constraint = text((value) =>
  clausesOf(value) ? undefined : `${show(value)} is not a version constraint of Terraform; write it like '~> 6.46'`,
).optional();

const providers = section({
  aws: constraint.describe(
    `The versions of hashicorp/aws to accept, such as \`~> 6.46\`. Default: exactly ${BINDING_VERSIONS.aws}`,
  ),
  kubernetes: constraint.describe(
    `The versions of hashicorp/kubernetes to accept. Default: exactly ${BINDING_VERSIONS.kubernetes}`,
  ),
  helm: constraint.describe(`The versions of hashicorp/helm to accept. Default: exactly ${BINDING_VERSIONS.helm}`),
});

const accountSettings = section({
  id: text(rules.accountId).describe('The 12-digit account id'),
  ...loginKeys,
  iam: iam.optional().describe("Settings of the roles in this account. Each key replaces that of the fleet's `iam`"),
  backend: backend.optional().describe("Where this account's stacks keep their state. Default: the fleet's `backend`"),
  tags: tags.optional().describe("Tags for this account's resources, in addition to the fleet's"),
  region: text(rules.region).optional().describe("The default region of this account's clusters"),
  labels: labels.optional().describe("Labels for this account's spokes. They win over those of `spokeDefaults`"),
  annotations: clusterAnnotations
    .optional()
    .describe("Annotations for this account's spokes. They win over those of `spokeDefaults`"),
  principals: spokeDefaults.shape.principals.describe(
    "Access to this account's spokes. Each replaces the one of the same name in `spokeDefaults`",
  ),
  podRoles: spokeDefaults.shape.podRoles.describe(
    "Roles for the add-ons of this account's spokes. Each replaces the one of the same name in `spokeDefaults`, and `false` leaves that out",
  ),
});

export const fleetSchema = section({
  version: z
    .literal([1, 2])
    .optional()
    .describe('The version of this format. It sets the default of `spokeStacks`, and nothing else. Default: `1`'),
  name: text(rules.dnsLabel).describe(
    "The fleet's name, a DNS label. Stacks, roles and records are named after it, so it cannot be changed later",
  ),
  include: z
    .array(word)
    .optional()
    .describe(
      "Other files whose keys this fleet takes, each by its path from this file's folder. Maps merge; a later file wins over an earlier one, and this file over all",
    ),
  standbyOf: word
    .optional()
    .describe(
      "Makes this fleet the standby of the one in that file, whose spokes, objects and Helm values it takes. In TypeScript, give that fleet's data",
    ),
  serving: z
    .boolean()
    .optional()
    .describe('With `standbyOf`: sync the clusters, and shut the primary out of them. Default: `false`'),
  organization: text(rules.organizationId)
    .optional()
    .describe(
      'The id of your AWS organization. The hub then trusts all of its accounts, in place of a list. You need this past about 50 accounts',
    ),
  backend: backend.optional().describe('Where Terraform keeps its states. Default: on disk'),
  providers: providers.optional().describe("Version constraints for Terraform's providers, in every stack"),
  tags: tags.optional().describe('Tags for every AWS resource'),
  iam: iam
    .optional()
    .describe(
      'The path, name prefix and permissions boundary of the IAM roles. A new path or prefix replaces the roles',
    ),
  handoff: handoff.optional().describe('Settings of the records, through which the stacks pass values to each other'),
  kubernetesAuth: z
    .enum(['exec', 'token'])
    .optional()
    .describe(
      'How Terraform logs in to EKS clusters. `exec` runs the AWS CLI. `token` does not, but its token lasts 15 minutes from the plan and is kept in the state. Default: `exec`',
    ),
  spokeStacks: z
    .enum(['cluster', 'account'])
    .optional()
    .describe(
      "Whether each spoke has a stack (`cluster`), or an account's access-entry spokes share one. Deployed spokes must be moved when this changes. Default: `account` in version 2, `cluster` in version 1",
    ),
  secrets: z
    .enum(['state'])
    .optional()
    .describe(
      'Only for the one deploy in which the plan asks for it: the first of two that clear credentials from an old state. Default: credentials are write-only',
    ),
  accounts: byName(rules.matching(/^[A-Za-z][\w-]*$/, 'an alias', 'start with a letter'), accountSettings).describe(
    'Settings for each AWS account, under a name of your choice',
  ),
  hub: hub
    .optional()
    .describe('The cluster that runs Argo CD. Only a fleet that has nothing but `tanzu` may leave it out'),
  spokeDefaults: spokeDefaults
    .optional()
    .describe(
      "Defaults for every spoke. A spoke's own maps are merged over them, and its lists, principals and roles replace them whole",
    ),
  spokes: byName(rules.dnsLabel, spoke).describe(
    "The clusters that Argo CD deploys to. Each key is the spoke's id, a DNS label after which its role, record and secret are named",
  ),
  waves,
  discover: discover.optional().describe('Also register the clusters that other teams publish'),
  publisher: text(rules.publisher)
    .optional()
    .describe("Your team's name. Set it if this file only publishes spokes to a fleet that another team owns"),
  repositories: byName(rules.dnsLabel, repository).describe(
    'The Git, Helm and OCI repositories that Argo CD needs settings or credentials for',
  ),
  teams: byName(rules.dnsLabel, team).describe(
    'Teams, by name. Each gets a confined project of that name, its namespaces, and access for its people',
  ),
  projects: byName(rules.objectName, project).describe("Argo CD's projects, by name"),
  lockDefaultProject: z
    .boolean()
    .optional()
    .describe('Take over the project `default`, and let it deploy nothing. Default: `false`'),
  applications: byName(rules.objectName, application).describe("Argo CD's Applications, by name"),
  applicationSets: byName(rules.objectName, applicationSet).describe("Argo CD's ApplicationSets, by name"),
  external: section({
    projects: z.array(word).optional().describe('The names of such projects'),
    clusters: z.array(word).optional().describe('The names of such clusters'),
  })
    .optional()
    .describe(
      'Projects and clusters that exist on the hub but are not in this file, so that synth accepts references to them',
    ),
  tanzu: byName(rules.dnsLabel, tanzuSite).describe(
    'Tanzu sites, by name. A site is a vSphere Namespace whose own Argo CD creates clusters from Git',
  ),
});

/** A whole fleet: the data of a fleet file. */
export type FleetProps = Omit<z.input<typeof fleetSchema>, 'include' | 'standbyOf'> & { standbyOf?: FleetProps };
export type HubSettings = z.input<typeof hub>;
export type SpokeSettings = z.input<typeof spoke>;
export type BackendSettings = z.input<typeof backend>;

/** The schema for editors. */
export function fleetJsonSchema(): object {
  return z.toJSONSchema(fleetSchema, {
    io: 'input',
    target: 'draft-7',
    override: ({ jsonSchema }) => {
      if (jsonSchema.additionalProperties === false) jsonSchema.patternProperties = { '^x-': {}, '^\\$schema$': {} };
    },
  });
}
