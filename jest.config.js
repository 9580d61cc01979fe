const common = {
  modulePathIgnorePatterns: ['<rootDir>/(dist|\\.nx|\\.state)/'],
  transform: { '\\.ts$': '@swc/jest' },
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: {
    '^@deuteron/testing$': '<rootDir>/test/support/index.ts',
    '^@deuteron/(.*)$': '<rootDir>/libs/$1/src/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  testEnvironment: '<rootDir>/test/support/run/environment.js',
};

/** The folders of each tier. docs/testing.md says what belongs where. */
const TIERS = {
  unit: '{apps,libs,tools}',
  libraries: 'test/libraries',
  api: 'test/api',
  backends: 'test/backends',
  slow: 'test/slow',
  timed: 'test/timed',
};

export default {
  projects: Object.entries(TIERS).map(([displayName, folder]) => ({
    ...common,
    displayName,
    testMatch: [`<rootDir>/${folder}/**/*.test.ts`],
  })),
  globalSetup: '<rootDir>/test/support/run/setup.js',
  globalTeardown: '<rootDir>/test/support/run/teardown.js',
  testSequencer: '<rootDir>/test/support/run/sequencer.js',
  // Scenarios spend much of their time waiting for servers, so no core is kept for Jest's own process.
  maxWorkers: '100%',
  workerIdleMemoryLimit: '2GB',
  testTimeout: 120_000,
};
