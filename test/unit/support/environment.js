const { runInContext } = require('node:vm');
const { TestEnvironment } = require('jest-environment-node');

const BUILT_INS = 'Object, Array, String, Number, Boolean, Symbol, Map, Set, RegExp, Error, Math, JSON, Reflect';

/** In jest's sandbox a global is slow to look up, and a synth does that millions of times. A constant is not. */
module.exports = class QuickEnvironment extends TestEnvironment {
  constructor(...args) {
    super(...args);
    runInContext(`const { ${BUILT_INS} } = globalThis;`, this.getVmContext());
  }
};
