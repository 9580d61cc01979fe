// The way in for npm's scripts: installs what a command needs, then runs it on a recent enough Node.
import { spawn } from 'node:child_process';
import { CLOUD_PACKAGES, TEST_PACKAGES, UNPACKED_TEST_PACKAGES } from './setup/packages.js';
import { prepare, ROOT, SetupError } from './setup/prepare.js';

const JEST = ['--experimental-vm-modules', '--disable-warning=ExperimentalWarning', 'node_modules/jest/bin/jest.js'];

const COMMANDS = {
  start: { packages: CLOUD_PACKAGES, script: ['tools/start/main.ts'] },
  test: { packages: TEST_PACKAGES, unpacked: UNPACKED_TEST_PACKAGES, script: JEST },
  'test:servers': { packages: CLOUD_PACKAGES, script: ['test/support/run/standing-servers.ts'] },
  bench: { packages: [], script: ['tools/bench/run.js'] },
  check: { packages: [], script: ['tools/check.ts'] },
};

const [name, ...args] = process.argv.slice(2);
const { packages, unpacked, script } = COMMANDS[name];

try {
  const { node, env } = prepare(packages, unpacked);
  const command = ['--pdeathsig', 'TERM', node, ...script, ...args];
  const child = spawn('setpriv', command, { cwd: ROOT, env, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
  child.on('exit', (code) => process.exit(code ?? 1));
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(error.message);
  process.exit(1);
}
