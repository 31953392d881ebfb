import { z } from 'zod';
import * as rules from '../../base/rules';
import { section, text, word } from './common';
import { selector } from './gitops';
import { principalIdentityKeys } from './spoke';

const principal = section({
  ...principalIdentityKeys,
  policy: z.enum(['admin', 'edit', 'view']).describe("What the principal may do in the team's namespaces"),
});

export const team = section({
  sourceRepos: z.array(word).describe('The repositories that the team may deploy from. Patterns work'),
  clusterSelector: selector.describe(
    'The spokes that have all these labels. A list means any of its values. It never matches the hub',
  ),
  clusters: z.array(word).optional().describe('Clusters by name, besides those. The hub is `in-cluster`'),
  namespaces: z
    .array(word)
    .describe(
      "The team's namespaces, which Argo CD creates on each of its clusters. A pattern such as `retail-*` only permits namespaces",
    ),
  admins: z
    .array(word)
    .optional()
    .describe("Sign-on groups that may create, change, sync and delete the team's Applications, and read their logs"),
  viewers: z.array(word).optional().describe("Sign-on groups that may see the team's Applications and their logs"),
  principals: z
    .record(text(rules.dnsLabel), principal)
    .optional()
    .describe("`kubectl` access in the team's namespaces on its EKS clusters, by a name of your choice"),
});
