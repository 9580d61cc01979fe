// The way in for npm's scripts: installs what a command needs, then runs it on a recent enough Node.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { CLOUD_PACKAGES, CONDA_TEST_PACKAGES, TEST_PACKAGES, UNPACKED_TEST_PACKAGES } from './setup/packages.js';
import { allOf, prepare, ROOT, SetupError } from './setup/prepare.js';

const JEST = ['--experimental-vm-modules', '--disable-warning=ExperimentalWarning', 'node_modules/jest/bin/jest.js'];
/** The release of MySQL that tests use in MariaDB's place, if any. */
const mysql = process.env.DEUTERON_TEST_MYSQL;
const USUAL_TIERS = ['--selectProjects', ...(mysql ? ['api'] : ['unit', 'libraries', 'api', 'backends'])];
const FOR_TESTS = { debian: TEST_PACKAGES, unpacked: UNPACKED_TEST_PACKAGES, conda: CONDA_TEST_PACKAGES };

/** A command waits for what it `needs`. What it installs `meanwhile` is for the next one. */
const COMMANDS = {
  start: { needs: { debian: CLOUD_PACKAGES }, script: ['tools/start/main.ts'] },
  test: { needs: { ...FOR_TESTS, mysql }, script: JEST },
  'test:servers': { needs: { debian: CLOUD_PACKAGES }, script: ['test/support/run/standing-servers.ts'] },
  bench: { needs: {}, script: ['tools/bench/run.js'] },
  'bench:growth': { needs: { debian: CLOUD_PACKAGES }, script: ['tools/growth/run.js'] },
  check: { needs: {}, script: ['tools/check.ts'] },
  'check-before-test': { meanwhile: { ...FOR_TESTS, mysql }, script: ['tools/check.ts'] },
};

const [name, ...args] = process.argv.slice(2);
const { needs, meanwhile, script } = COMMANDS[name];
// A pattern finds its tests in any tier.
if (name === 'test' && args.every((arg) => /^-(?!-selectProjects)/.test(arg))) args.push(...USUAL_TIERS);

async function launch({ node, env }) {
  const command = ['--pdeathsig', 'TERM', node, ...script, ...args];
  const child = spawn('setpriv', command, { cwd: ROOT, env, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
  const [code] = await once(child, 'exit');
  return code ?? 1;
}

try {
  const { runtime, programs } = prepare(needs ?? meanwhile);
  const ready = needs ? allOf([runtime, programs]).then(() => runtime) : runtime;
  const [code] = await allOf([ready.then(launch), programs]);
  process.exit(code);
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(error.message);
  process.exit(1);
}
