// The fleet file's keys as Markdown tables, from its JSON Schema.
const TYPES = { string: 'text', boolean: 'true or false', integer: 'whole number', number: 'number' };

/** The page that explains a key's use. The keys themselves are described only in the schema. */
const GUIDES = {
  version: 'upgrading.md#from-version-1-to-version-2',
  include: 'fleet-file.md#several-fleets',
  standbyOf: 'standby.md',
  backend: 'fleet-file.md#state',
  providers: 'upgrading.md#newer-providers',
  handoff: 'architecture.md#records',
  kubernetesAuth: 'access.md#how-terraform-logs-in',
  objects: 'applications.md#how-objects-are-applied',
  spokeStacks: 'fleet-file.md#which-stack-holds-a-spoke',
  secrets: 'security.md#credentials-and-the-state',
  accounts: 'fleet-file.md#accounts-and-logins',
  'hub.identity': 'hub.md#identity',
  'hub.secrets': 'hub.md#secrets',
  'hub.ecrLogin': 'repositories.md#ecr',
  'hub.podRoles': 'add-ons.md#roles',
  'hub.annotations': 'add-ons.md#values',
  'hub.argocd.managed': 'managed-hub.md',
  'hub.argocd.install': 'adoption.md',
  'hub.argocd.values': 'hub.md#helm-values',
  'hub.argocd.shards': 'hub.md#shards',
  'spokes.<name>.access': 'access.md',
  'spokes.<name>.state': 'removal.md#removing-a-spoke',
  'spokes.<name>.annotations': 'add-ons.md#values',
  'spokes.<name>.paused': 'removal.md#pausing-a-cluster',
  'spokes.<name>.principals': 'access.md#people-and-pipelines',
  'spokes.<name>.podRoles': 'add-ons.md#roles',
  'spokes.<name>.network': 'network.md',
  'spokes.<name>.adopt': 'adoption.md',
  discover: 'discovery.md',
  publisher: 'discovery.md',
  repositories: 'repositories.md',
  projects: 'applications.md#projects',
  applications: 'applications.md#applications-and-sets',
  applicationSets: 'applications.md#applications-and-sets',
  tanzu: 'tanzu.md',
};

const escape = (text = '') => text.replace(/`[^`]*`|[<|*]/g, (found) => (found.length > 1 ? found : `\\${found}`));
const quoted = (names) => names.map((name) => `\`${name}\``).join(', ');

function typeOf(schema) {
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' or ');
  if (schema.enum || 'const' in schema) return quoted(schema.enum ?? [schema.const]);
  if (schema.type === 'array') return 'list';
  return schema.type === 'object' ? 'map' : (TYPES[schema.type] ?? 'anything');
}

/** The map with fixed keys that a value is or holds, and its path. */
function sectionIn(schema, path) {
  if (schema.anyOf) return schema.anyOf.map((choice) => sectionIn(choice, path)).find(Boolean);
  if (schema.items) return sectionIn(schema.items, `${path}[]`);
  if (schema.additionalProperties) return sectionIn(schema.additionalProperties, `${path}.<name>`);
  return schema.properties && { path, ...schema };
}

/** A sentence that points to a section with the same keys, if one has been listed. */
function pointerTo(listed, { path, properties }) {
  const isSame = (other, key) => JSON.stringify(other.properties[key]) === JSON.stringify(properties[key]);
  const twin = listed.find((other) => Object.keys(properties).every((key) => isSame(other, key)));
  if (!twin) return undefined;
  const lacking = Object.keys(twin.properties).filter((key) => !(key in properties));
  const subject = /(>|\])$/.test(path) ? 'Each entry' : 'It';
  return `${subject} takes the keys of \`${twin.path}\`${lacking.length > 0 ? `, except ${quoted(lacking)}` : ''}`;
}

/** Defaults come last, so that they can point to the section that they are defaults of. */
const inOrder = (properties) =>
  Object.entries(properties).sort(([a], [b]) => /defaults$/i.test(a) - /defaults$/i.test(b));

/** A key's own row, and then the rows below it, depth first. */
function rowsOf(path, schema, required, listed) {
  const section = sectionIn(schema, path);
  const pointer = section && pointerTo(listed, section);
  const guide = GUIDES[path] && `[Guide](../${GUIDES[path]})`;
  const meaning = [escape(schema.description), pointer, guide].filter(Boolean).join('. ');
  const row = { path, cells: `${typeOf(schema)}${required ? ', required' : ''} | ${meaning}` };
  if (!section || pointer) return [row];
  listed.push(section);
  const below = inOrder(section.properties).flatMap(([key, child]) =>
    rowsOf(`${section.path}.${key}`, child, section.required?.includes(key), listed),
  );
  return [row, ...below];
}

/** The heading under which a row stands. A Tanzu cluster has so many keys that it gets one of its own. */
const headingOf = ({ path }) => /^(tanzu\.<name>\.clusters\.<name>|\w+(\.<name>)?)(?=\.)/.exec(path)?.[0] ?? '';

function fleetFileReference(schema) {
  const listed = [];
  const rows = inOrder(schema.properties).flatMap(([key, child]) =>
    rowsOf(key, child, schema.required.includes(key), listed),
  );
  const tables = [...new Set(rows.map(headingOf))].flatMap((heading) => [
    heading ? `## \`${heading}\`` : '## Top level',
    '',
    '| Key | Value | Meaning |',
    '| --- | --- | --- |',
    ...rows
      .filter((row) => headingOf(row) === heading)
      .map(({ path, cells }) => `| \`${path.slice(heading && heading.length + 1)}\` | ${cells} |`),
    '',
  ]);
  return [
    '# Keys of the fleet file',
    '',
    'This page is generated from the schema, which your editor can use too. `FleetProps` has the same keys.',
    'A key is required only if you give the section that holds it. [The fleet file](../fleet-file.md) explains how the file is read.',
    '',
    ...tables,
  ].join('\n');
}

module.exports = { fleetFileReference };
