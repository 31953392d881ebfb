// zod and yaml are 150 small files, and loading them took a third of what a small synth adds to CDKTF's own start.
// The library loads each as one file. They stay dependencies, for their types and for the command line.
const fs = require('node:fs');
const path = require('node:path');
const esbuild = require('esbuild');
const { root, dist } = require('./layout');

const ENTRIES = { zod: "export { z } from 'zod';", yaml: "module.exports = require('yaml');" };

const fileOf = (name) => path.join(dist, 'vendor', `${name}.js`);

function writeVendored(options) {
  for (const [name, contents] of Object.entries(ENTRIES)) {
    const manifest = require.resolve(`${name}/package.json`);
    const licence = fs.readFileSync(path.join(path.dirname(manifest), 'LICENSE'), 'utf8');
    esbuild.buildSync({
      ...options,
      stdin: { contents, resolveDir: root },
      bundle: true,
      minifyWhitespace: true,
      banner: { js: `/* ${name} ${require(manifest).version}\n\n${licence}*/` },
      outfile: fileOf(name),
    });
  }
}

function withVendoredImports(code, file) {
  return code.replace(/\brequire\("(\w+)"\)/g, (call, name) => {
    if (!Object.hasOwn(ENTRIES, name)) return call;
    return `require(${JSON.stringify(path.relative(path.dirname(file), fileOf(name)).replaceAll(path.sep, '/'))})`;
  });
}

module.exports = { writeVendored, withVendoredImports };
