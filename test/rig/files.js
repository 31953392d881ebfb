const fs = require('node:fs');
const path = require('node:path');
const YAML = require('yaml');

/** Writes text as it is and an object as YAML; `null` deletes. */
function writeFiles(dir, files = {}) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(dir, name);
    if (content === null) {
      fs.rmSync(file, { recursive: true });
      continue;
    }
    fs.mkdirSync(path.dirname(file), { recursive: true });
    const isText = typeof content === 'string' || Buffer.isBuffer(content);
    fs.writeFileSync(file, isText ? content : toYaml(content));
  }
}

// Quoted, because Kubernetes reads YAML 1.1, where `no` is false.
const toYaml = (value) =>
  YAML.stringify(value, {
    aliasDuplicateObjects: false,
    defaultStringType: 'QUOTE_DOUBLE',
    defaultKeyType: 'PLAIN',
    lineWidth: 0,
    doubleQuotedAsJSON: true,
  });
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

module.exports = { writeFiles, readJson };
