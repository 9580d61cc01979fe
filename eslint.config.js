import { execFileSync } from 'node:child_process';
import nx from '@nx/eslint-plugin';
import tseslint from 'typescript-eslint';
import { portableSql } from './tools/lint/portable-sql.js';
import { sqlNames } from './tools/lint/sql-names.js';

// Caches the project graph. Without one, the module-boundary rule is skipped with a mere warning.
execFileSync('node_modules/.bin/nx', ['show', 'projects'], {
  cwd: import.meta.dirname,
  stdio: ['ignore', 'ignore', 'inherit'],
});

const FOUNDATION = ['platform', 'model'];
const SERVER = [...FOUNDATION, 'core', 'plugin'];

/** What the projects of each tag may import. */
const ALLOWED = {
  platform: ['platform'],
  model: FOUNDATION,
  node: [...FOUNDATION, 'node'],
  core: [...FOUNDATION, 'core'],
  plugin: SERVER,
  integration: [...SERVER, 'integration'],
  'backend:ovn': [...SERVER, 'integration', 'backend:ovn'],
  'backend:agents': [...SERVER, 'integration', 'backend:agents'],
  app: [...SERVER, 'integration', 'backend:ovn', 'backend:agents', 'node'],
};
const depConstraints = Object.entries(ALLOWED).map(([sourceTag, tags]) => ({
  sourceTag,
  onlyDependOnLibsWithTags: tags,
}));

const LOCK_CALL = "CallExpression[callee.property.name='lock']";

/** Code whose meaning would depend on a position in a list. */
const POSITIONAL = [
  {
    selector: `CallExpression:matches([callee.object.name='Promise'], [callee.name='allNamed']) ${LOCK_CALL}`,
    message: 'Pass the reads to tx.lock(locks, () => ...), so that they are sure to follow the lock.',
  },
  {
    selector: "VariableDeclarator[init.argument.callee.object.name='Promise'] > ArrayPattern",
    message: 'Name the results: allNamed({ ... }).',
  },
];

export default tseslint.config(
  { ignores: ['dist', '.nx', '.state'] },
  {
    files: ['{apps,libs,tools}/**/*.ts'],
    ignores: ['**/*.test.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project: 'tsconfig.json', tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      // A row is a plain object that is typed by its entity's class.
      '@typescript-eslint/no-misused-spread': 'off',
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  {
    files: ['**/*.js', '**/*.test.ts', 'test/**/*.ts'],
    extends: [tseslint.configs.recommended],
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreUsingDeclarations: true }] },
  },
  {
    files: ['{apps,libs}/**/*.ts'],
    // A released migration never changes, and may name what the entities no longer have.
    ignores: ['**/*.test.ts', '**/migrations/**'],
    plugins: { local: { rules: { 'sql-names': sqlNames } } },
    rules: { 'local/sql-names': 'error', 'no-restricted-syntax': ['error', ...POSITIONAL] },
  },
  {
    files: ['{apps,libs}/**/*.ts'],
    ignores: ['**/*.test.ts', 'libs/platform/database/src/returning.ts'],
    plugins: { portable: { rules: { sql: portableSql } } },
    rules: { 'portable/sql': 'error' },
  },
  {
    files: ['{apps,libs}/**/*.ts'],
    plugins: { '@nx': nx },
    rules: { '@nx/enforce-module-boundaries': ['error', { depConstraints }] },
  },
);
