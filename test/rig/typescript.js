// Lets Node require TypeScript. Unlike tsx, it ignores tsconfig.json's paths, so an example gets the built library.
const { jsc } = require('../../scripts/compiler-options');

require.extensions['.ts'] = (module, file) =>
  module._compile(require('@swc/core').transformFileSync(file, { jsc, module: { type: 'commonjs' } }).code, file);
