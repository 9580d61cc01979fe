// `npm run check`: formatting, lint rules and types. It runs them all, and fails if any does.
import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** The lanes run side by side, since ESLint takes longer than the rest together. */
const LANES = [
  [['eslint', '--max-warnings=0', '.']],
  [
    ['prettier', '--check', '--log-level=warn', '.'],
    ['tsc', '-p', 'tsconfig.json'],
  ],
] as const;

await Promise.all(
  LANES.map(async (lane) => {
    for (const [program, ...args] of lane) {
      console.log(`$ ${program} ${args.join(' ')}`);
      const check = spawn(`node_modules/.bin/${program}`, args, { stdio: 'inherit' });
      await once(check, 'exit');
      if (check.exitCode !== 0) process.exitCode = 1;
    }
  }),
);
