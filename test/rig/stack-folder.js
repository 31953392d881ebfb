// Reads what is in a stack's folder.
const fs = require('node:fs');
const path = require('node:path');
const { readJson } = require('./files');

const configText = (folder) =>
  (fs.existsSync(folder) ? fs.readdirSync(folder) : [])
    .filter((file) => /\.tf(\.json)?$/.test(file))
    .map((file) => fs.readFileSync(path.join(folder, file), 'utf8'))
    .join('\n');

function readState(folder) {
  const backendFile = path.join(folder, '.terraform', 'terraform.tfstate');
  const backend = fs.existsSync(backendFile) ? readJson(backendFile).backend : undefined;
  if (backend && backend.type !== 'local')
    throw new Error(`${folder} has no local state: use terraform(stack, ['state', 'pull'])`);
  const file = path.resolve(folder, backend?.config.path ?? 'terraform.tfstate');
  const text = fs.readFileSync(file, 'utf8');
  const state = JSON.parse(text);
  const resources = {};
  for (const { mode, type, name, instances } of state.resources) {
    for (const { index_key: key, attributes } of instances) {
      resources[
        `${mode === 'data' ? 'data.' : ''}${type}.${name}${key === undefined ? '' : `[${JSON.stringify(key)}]`}`
      ] = attributes;
    }
  }
  const outputs = Object.fromEntries(Object.entries(state.outputs).map(([name, { value }]) => [name, value]));
  return { text, addresses: Object.keys(resources), resources, outputs };
}

module.exports = { configText, readState };
