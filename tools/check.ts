// `npm run check`: formatting, lint rules and types. It runs them all, and fails if any does.
import { spawnSync } from 'node:child_process';

const CHECKS = [
  ['prettier', '--check', '--log-level=warn', '.'],
  // Caches the project graph. Without one, ESLint skips the module-boundary rule with a mere warning.
  ['nx', 'show', 'projects', '--json'],
  ['eslint', '--max-warnings=0', '.'],
  ['tsc', '-p', 'tsconfig.json'],
] as const;

for (const [program, ...args] of CHECKS) {
  console.log(`$ ${program} ${args.join(' ')}`);
  if (spawnSync(`node_modules/.bin/${program}`, args, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
