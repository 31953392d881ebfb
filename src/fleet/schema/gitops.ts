import { z } from 'zod';
import { generatorProblem } from '../../argocd/objects';
import { repositoryNoProxy, repositoryProxy, repositoryUrl } from '../../argocd/repository-rules';
import * as rules from '../../base/rules';
import { annotations, checked, document, labels, section, text, word } from './common';
import { ecr, oneOf, secretSourceKeys } from './credentials';

const argoField = <Schema extends z.ZodType>(schema: Schema) =>
  schema.optional().describe("Passed to Argo CD's field of the same name");
const labelValue = text(rules.labelValue);
export const selector = z.record(text(rules.metadataKey), z.union([labelValue, z.array(labelValue)])).optional();
const documents = z.array(document);

const metadataKeys = {
  labels: labels.optional().describe("The object's labels"),
  annotations: annotations.optional().describe("The object's annotations"),
  spec: document
    .optional()
    .describe("Any fields of the object's `spec`. They are merged over what the other keys give"),
  apiVersion: word.optional().describe('Of a pasted manifest. It has no effect'),
  kind: word.optional().describe('Of a pasted manifest. It must be the kind of this section'),
  metadata: document
    .optional()
    .describe("Of a pasted manifest. Its name, labels, annotations and an Application's finalizers are kept"),
  status: document.optional().describe('Of a manifest that was exported from a cluster. It has no effect'),
};

export const repository = section({
  url: text(repositoryUrl).describe(
    'An HTTPS, SSH or `oci://` address. Write a registry of Helm charts without a scheme',
  ),
  type: z
    .enum(['git', 'helm', 'oci'])
    .optional()
    .describe('The kind of repository. Default: `oci` for an `oci://` address, and otherwise `git`'),
  project: text(rules.objectName).optional().describe('Let only this project use the repository'),
  credentials: oneOf({ ...secretSourceKeys, ecr })
    .optional()
    .describe(
      "Where the repository's credentials are stored. Give one of its keys. Default: none, for a public repository",
    ),
  credentialTemplate: z
    .boolean()
    .optional()
    .describe('Use the credentials for every repository whose address starts with `url`'),
  insecure: z.boolean().optional().describe("Do not verify the server's certificate or host key"),
  enableLfs: z.boolean().optional().describe('Fetch Git LFS files'),
  proxy: text(repositoryProxy).optional().describe('An HTTP proxy between Argo CD and the repository'),
  noProxy: text(repositoryNoProxy).optional().describe('Hosts to reach without the proxy, separated by commas'),
  depth: z.int().min(0).optional().describe('Fetch only this many commits. Default: all'),
  forceHttpBasicAuth: z.boolean().optional().describe('Send the password at once, as Azure DevOps Server needs'),
  useAzureWorkloadIdentity: z.boolean().optional().describe("Log in to Azure with the identity of Argo CD's pods"),
  insecureOCIForceHttp: z.boolean().optional().describe('Reach a registry by plain HTTP'),
  webhookManifestCacheWarmDisabled: z
    .boolean()
    .optional()
    .describe('On a webhook, do not carry cached manifests over to the new commit'),
  write: z
    .boolean()
    .optional()
    .describe(
      'Make these the credentials that `sourceHydrator` pushes with. List the repository a second time for reading',
    ),
});

export const project = section({
  description: argoField(z.string()),
  sourceRepos: z
    .array(word)
    .optional()
    .describe('The repositories that the project may deploy from. Patterns work. Default: none'),
  clusters: z
    .array(word)
    .optional()
    .describe('The clusters that the project may deploy to, by name. Patterns work. Default: none'),
  clusterSelector: selector.describe(
    'Also allow each spoke of this file that has all these labels. A list means any of its values',
  ),
  namespaces: z
    .array(word)
    .optional()
    .describe('The namespaces that the project may deploy to in those clusters. Default: all'),
  destinations: argoField(documents),
  clusterResourceWhitelist: argoField(documents),
  clusterResourceBlacklist: argoField(documents),
  namespaceResourceWhitelist: argoField(documents),
  namespaceResourceBlacklist: argoField(documents),
  destinationServiceAccounts: argoField(documents),
  orphanedResources: argoField(document),
  permitOnlyProjectScopedClusters: argoField(z.boolean()),
  roles: argoField(documents),
  signatureKeys: argoField(documents),
  sourceIntegrity: argoField(document),
  sourceNamespaces: argoField(z.array(word)),
  syncWindows: argoField(documents),
  ...metadataKeys,
});

const workloadKeys = {
  project: word.optional().describe('The Argo CD project. Default: `default`'),
  namespace: word.optional().describe('The namespace in the destination cluster'),
  source: argoField(document),
  sources: argoField(documents),
  sourceHydrator: argoField(document),
  syncPolicy: document
    .optional()
    .describe('The sync policy of the Application, or of each Application that a set generates'),
  ignoreDifferences: argoField(documents),
  info: argoField(documents),
  revisionHistoryLimit: argoField(z.int().min(0)),
  cascadeDelete: z
    .boolean()
    .optional()
    .describe(
      'Delete the workloads when this is removed, or when a registered cluster stops matching the set. Default: `false`',
    ),
};

export const application = section({
  cluster: word
    .optional()
    .describe(
      "The destination cluster's name in Argo CD. The hub is `in-cluster`. Default: as `spec.destination` says",
    ),
  ...workloadKeys,
  ...metadataKeys,
});

export const applicationSet = checked(
  section({
    clusterSelector: selector.describe(
      'Generate an Application for each cluster that has all these labels. A list means any of its values. `{}` matches every cluster, the hub included',
    ),
    clusters: z
      .array(word)
      .optional()
      .describe('Generate an Application for each of these clusters, once it is registered'),
    generators: argoField(documents),
    ...workloadKeys,
    goTemplate: z
      .boolean()
      .optional()
      .describe(
        'Set `false` for templates of the older style, such as `{{name}}`. Default: `true`, unless a set that is pasted under `spec` uses that style',
      ),
    goTemplateOptions: argoField(z.array(word)),
    template: document
      .optional()
      .describe('An Application template, which is merged over the one that the other keys give'),
    templatePatch: argoField(z.string()),
    strategy: argoField(document),
    preservedFields: argoField(document),
    ignoreApplicationDifferences: argoField(documents),
    applyNestedSelectors: argoField(z.boolean()),
    ...metadataKeys,
  }),
  generatorProblem,
);
