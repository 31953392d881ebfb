const compilerOptions = require('./scripts/compiler-options');

const inLibrary = `^${__dirname.replace(/\W/g, '.')}.(src|stacks).`;

module.exports = {
  rootDir: __dirname,
  roots: ['<rootDir>/test/unit'],
  transform: {
    [`${inLibrary}.*\\.ts$`]: ['@swc/jest', compilerOptions],
    // A test's imports are not lazy, since they may register hooks.
    '\\.ts$': ['@swc/jest', { jsc: compilerOptions.jsc }],
  },
  moduleNameMapper: {
    '^cdktf-argocd-fleet$': '<rootDir>/src/index.ts',
    '^cdktf-argocd-fleet/stacks$': '<rootDir>/stacks/index.ts',
    '^cdktf-argocd-fleet/testing$': '<rootDir>/src/testing/index.ts',
  },
  globalSetup: '<rootDir>/scripts/ensure-built.js',
  testEnvironment: '<rootDir>/test/unit/support/environment.js',
  setupFiles: ['<rootDir>/test/unit/support/no-token-traces.js'],
  // By default jest leaves one core idle, which is half of a machine with two.
  maxWorkers: '100%',
  testTimeout: 60_000,
};
