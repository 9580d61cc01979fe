import nx from '@nx/eslint-plugin';
import tseslint from 'typescript-eslint';

/** From the bottom up: a project may import its own layer and the ones before it. */
const DOMAIN_LAYERS = ['domain:base', 'domain:ports', 'domain:routing', 'domain:vpn', 'domain:use-cases'];
const FOUNDATION = ['platform', 'model'];

const depConstraints = [
  { sourceTag: 'platform', onlyDependOnLibsWithTags: ['platform'] },
  { sourceTag: 'model', onlyDependOnLibsWithTags: FOUNDATION },
  { sourceTag: 'ovn', onlyDependOnLibsWithTags: [...FOUNDATION, 'ovn'] },
  { sourceTag: 'node', onlyDependOnLibsWithTags: [...FOUNDATION, 'ovn', 'node'] },
  ...DOMAIN_LAYERS.map((layer, index) => ({
    sourceTag: layer,
    onlyDependOnLibsWithTags: [...FOUNDATION, ...DOMAIN_LAYERS.slice(0, index + 1)],
  })),
  { sourceTag: 'app', onlyDependOnLibsWithTags: [...FOUNDATION, 'ovn', 'node', ...DOMAIN_LAYERS] },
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
    plugins: { '@nx': nx },
    rules: { '@nx/enforce-module-boundaries': ['error', { depConstraints }] },
  },
);
