// The Kubernetes client is a thousand ES modules, whose code Node cannot keep. As one bundle, code-cache.js can.
const fs = require('node:fs');
const path = require('node:path');
const { scratch } = require('./programs');

function load() {
  const bundle = path.join(scratch, 'kubernetes-client.cjs');
  if (!fs.existsSync(bundle)) {
    const entryPoints = [require.resolve('@kubernetes/client-node')];
    const options = { entryPoints, bundle: true, platform: 'node', minifyWhitespace: true, write: false };
    require('./files').writeWhole(bundle, require('esbuild').buildSync(options).outputFiles[0].text);
  }
  return require(bundle);
}

module.exports = { load };
