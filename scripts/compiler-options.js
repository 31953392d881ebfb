/**
 * How SWC compiles the library, for the package and for the tests. A lazy import loads its module on first use, so a
 * synth or a command pays only for the constructs and the providers' classes that it needs.
 */
module.exports = {
  jsc: { target: 'es2022', transform: { useDefineForClassFields: false } },
  module: { type: 'commonjs', lazy: { patterns: ['.'] } },
};
