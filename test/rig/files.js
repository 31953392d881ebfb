const { randomUUID } = require('node:crypto');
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

/** For a file that other processes may read or write at the same time. */
function writeWhole(file, content) {
  const draft = `${file}.${randomUUID()}`;
  writeFiles('', { [draft]: content });
  fs.renameSync(draft, file);
}

// Kubernetes reads YAML 1.1, where a plain `no` is false.
const toYaml = (value) => YAML.stringify(value, { compat: 'yaml-1.1', aliasDuplicateObjects: false, lineWidth: 0 });
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

module.exports = { writeFiles, writeWhole, readJson };
