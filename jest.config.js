module.exports = {
  rootDir: __dirname,
  roots: ['<rootDir>/test/unit'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022', transform: { useDefineForClassFields: false } } }] },
  moduleNameMapper: {
    '^cdktf-argocd-fleet$': '<rootDir>/src/index.ts',
    '^cdktf-argocd-fleet/stacks$': '<rootDir>/stacks/index.ts',
    '^cdktf-argocd-fleet/testing$': '<rootDir>/src/testing/index.ts',
  },
  globalSetup: '<rootDir>/scripts/ensure-built.js',
  setupFiles: ['<rootDir>/test/unit/support/no-token-traces.js'],
  // By default jest leaves one core idle, which is half of a machine with two.
  maxWorkers: '100%',
  testTimeout: 60_000,
};
