const unit = require('../../jest.config');

/** These test the rig itself, stop whole clusters, or repeat other files with other programs. Leaving them out keeps CI short. */
const ONLY_IN_FULL_RUN = [
  'cdk-terrain',
  'newest-providers',
  'offline',
  'own-stack',
  'rig',
  'rig.lifecycle',
  'scanner',
  'standby',
  'waves',
  'workflow-tofu',
];

module.exports = {
  ...unit,
  roots: ['<rootDir>/test/e2e'],
  testPathIgnorePatterns: process.env.RIG_FULL ? [] : ONLY_IN_FULL_RUN.map((name) => `/${name}.test.ts$`),
  globalSetup: '<rootDir>/test/rig/jest/setup.js',
  testEnvironment: '<rootDir>/test/rig/jest/environment.js',
  reporters: ['default', '<rootDir>/test/rig/jest/skipped.js'],
  testSequencer: '<rootDir>/test/rig/jest/sequencer.js',
  // Tests often wait for a controller, so it takes three workers to keep two cores busy.
  maxWorkers: 3,
  // A worker that has held a station takes longer to end than the half second that jest allows.
  workerGracefulExitTimeout: 10_000,
  testTimeout: 900_000,
  slowTestThreshold: 300,
};
