export default {
  testMatch: ['<rootDir>/{apps,libs,test,tools}/**/*.test.ts'],
  modulePathIgnorePatterns: ['<rootDir>/(dist|\\.nx|\\.state)/'],
  transform: { '\\.ts$': '@swc/jest' },
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: {
    '^@deuteron/testing$': '<rootDir>/test/support/index.ts',
    '^@deuteron/(.*)$': '<rootDir>/libs/$1/src/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  globalSetup: '<rootDir>/test/support/run/setup.js',
  globalTeardown: '<rootDir>/test/support/run/teardown.js',
  testEnvironment: '<rootDir>/test/support/run/environment.js',
  testSequencer: '<rootDir>/test/support/run/sequencer.js',
  // Scenarios spend much of their time waiting for servers, so no core is kept for Jest's own process.
  maxWorkers: '100%',
  workerIdleMemoryLimit: '2GB',
  testTimeout: 120_000,
};
