// The fleet file's keys as Markdown tables, from its JSON Schema.
const TYPES = { string: 'text', boolean: 'true or false', integer: 'whole number', number: 'number' };

const escape = (text = '') => text.replace(/`[^`]*`|[<|*]/g, (found) => (found.length > 1 ? found : `\\${found}`));

function typeOf(schema) {
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' or ');
  if (schema.enum || 'const' in schema) return (schema.enum ?? [schema.const]).map((each) => `\`${each}\``).join(', ');
  if (schema.type === 'array') return 'list';
  return schema.type === 'object' ? 'map' : (TYPES[schema.type] ?? 'anything');
}

/** The keys below a schema, depth first. */
function rowsBelow(schema, prefix) {
  if (schema.anyOf) return schema.anyOf.flatMap((choice) => rowsBelow(choice, prefix));
  if (schema.items) return rowsBelow(schema.items, `${prefix}[]`);
  if (schema.additionalProperties) return rowsBelow(schema.additionalProperties, `${prefix}.<name>`);
  return Object.entries(schema.properties ?? {}).flatMap(([key, child]) => [
    rowOf(`${prefix}.${key}`, child, schema.required?.includes(key)),
    ...rowsBelow(child, `${prefix}.${key}`),
  ]);
}

function rowOf(key, schema, required) {
  return `| \`${key}\` | ${typeOf(schema)}${required ? ', required' : ''} | ${escape(schema.description)} |`;
}

const table = (title, rows) => [`## ${title}`, '', '| Key | Value | Meaning |', '| --- | --- | --- |', ...rows, ''];

function fleetFileReference(schema) {
  const sections = Object.entries(schema.properties);
  const top = sections.map(([key, section]) => rowOf(key, section, schema.required.includes(key)));
  const details = sections.map(([key, section]) => [key, rowsBelow(section, key)]).filter(([, rows]) => rows.length);
  return [
    '# Fleet file keys',
    '',
    'A key is required only where the section that holds it is given.',
    '',
    ...table('Top level', top),
    ...details.flatMap(([key, rows]) => table(key, rows)),
  ].join('\n');
}

module.exports = { fleetFileReference };
