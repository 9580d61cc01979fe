import { execFileSync } from 'node:child_process';
import nx from '@nx/eslint-plugin';
import tseslint from 'typescript-eslint';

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
    plugins: { '@nx': nx },
    rules: { '@nx/enforce-module-boundaries': ['error', { depConstraints }] },
  },
);
