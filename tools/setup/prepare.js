// Gets a fresh clone on a fresh Debian machine ready. It runs before there is any dependency, on Node 20 too.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const CONDA_PREFIX = join(ROOT, '.state/packages/conda');
const mySqlPrefix = (version) => join(ROOT, `.state/packages/mysql-${version}`);
const INSTALLER = join(ROOT, 'tools/setup/install-packages.sh');
const NODE_MAJOR = 24;

/** Something is missing that only the user can provide; the message says how. */
export class SetupError extends Error {}

const say = (message) => console.error(message);
const has = (program) => !spawnSync(program, ['--version'], { stdio: 'ignore' }).error;

/** Its output goes to stderr, which leaves stdout to the command that is being prepared. */
function succeeds(program, args, env = process.env) {
  return new Promise((resolve) => {
    spawn(program, args, { cwd: ROOT, env, stdio: ['ignore', 2, 2] })
      .on('error', () => resolve(false))
      .on('exit', (code) => resolve(code === 0));
  });
}

const micromamba = (prefix, args) =>
  succeeds('micromamba', ['create', '-yq', '-p', prefix, '-c', 'conda-forge', ...args]);

/** Like `Promise.all`, but fails only once all have ended, so that no installer is left half way. */
export async function allOf(promises) {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

/**
 * Starts to install what is missing, from npm, Debian and conda-forge at once. `runtime` resolves to the Node to go on
 * with and its environment as soon as npm's packages are there, and `programs` when all the rest is.
 */
export function prepare({ debian = [], unpacked = [], conda = [], mysql }) {
  const node = findNode();
  const missing = missingPackages(debian);
  const folders = [CONDA_PREFIX, ...(mysql ? [mySqlPrefix(mysql)] : [])].map((prefix) => join(prefix, 'bin'));
  const env = { ...process.env, PATH: [dirname(node), ...folders, process.env.PATH].join(delimiter) };

  // Two runs of micromamba would compete for its cache, and npm is waiting for the first.
  const nodeInstalled = ensureNode(node);
  return {
    runtime: nodeInstalled.then(() => ensureDependencies(env)).then(() => ({ node, env })),
    programs: allOf([
      installPackages(missing).then(() => allOf(unpacked.map(ensureUnpacked))),
      nodeInstalled.then(() => ensureCondaPrograms(conda)).then(() => mysql && ensureMySql(mysql)),
    ]),
  };
}

const OLD_NODE = `Deuteron needs Node ${NODE_MAJOR}, and this is ${process.version}.`;
const GET_NODE = `Install Node ${NODE_MAJOR} (https://nodejs.org/en/download)`;

/** Where a recent enough Node is, or will be. */
function findNode() {
  if (parseInt(process.versions.node) >= NODE_MAJOR) return process.execPath;
  const node = join(ROOT, '.state/node/bin/node');
  if (existsSync(node) || has('micromamba')) return node;
  throw new SetupError(`${OLD_NODE} ${GET_NODE}, or micromamba, with which this command fetches it.`);
}

async function ensureNode(node) {
  if (existsSync(node)) return;
  const prefix = join(node, '../..');
  say(`${OLD_NODE} Installing it from conda-forge into ${prefix}.`);
  if (!(await micromamba(prefix, [`nodejs=${NODE_MAJOR}`]))) {
    rmSync(prefix, { recursive: true, force: true });
    throw new SetupError(`micromamba could not install Node. ${GET_NODE} and try again.`);
  }
}

function missingPackages(packages) {
  if (!has('dpkg-query')) {
    throw new SetupError(`This command needs Debian or a derivative, for the packages ${packages.join(', ')}.`);
  }
  const query = ['--show', '--showformat=${db:Status-Status} ${Package}\\n', ...packages];
  const states = spawnSync('dpkg-query', query, { encoding: 'utf8' }).stdout.split('\n');
  const missing = packages.filter((name) => !states.includes(`installed ${name}`));
  if (missing.length === 0 || process.getuid() === 0) return missing;
  throw new SetupError(
    `Some Debian packages are missing, and installing them takes root. Run this, which starts none of their daemons, ` +
      `and try again:\n\n  sudo ${INSTALLER} ${missing.join(' ')}\n`,
  );
}

async function installPackages(missing) {
  if (missing.length === 0) return;
  say(`Installing from Debian, without starting their daemons: ${missing.join(', ')}.`);
  if (!(await succeeds(INSTALLER, missing))) throw new SetupError('apt-get could not install them; it says why above.');
}

async function ensureUnpacked(name) {
  const folder = join(ROOT, '.state/packages', name);
  if (existsSync(folder)) return;
  say(`Unpacking Debian's ${name} into ${folder}.`);
  mkdirSync(dirname(folder), { recursive: true });
  const scratch = mkdtempSync(`${folder}-`);
  try {
    const unpacked =
      (await succeeds('env', ['--chdir', scratch, 'apt-get', 'download', '-qq', name])) &&
      (await succeeds('dpkg-deb', ['--extract', join(scratch, readdirSync(scratch)[0]), join(scratch, 'files')]));
    if (!unpacked) throw new SetupError(`${name} could not be unpacked. Run "apt-get update" as root, and try again.`);
    renameSync(join(scratch, 'files'), folder);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function ensureCondaPrograms(specs) {
  const records = join(CONDA_PREFIX, 'conda-meta');
  const installed = existsSync(records) ? readdirSync(records) : [];
  if (specs.every((spec) => installed.some((record) => record.startsWith(spec.replace('=', '-'))))) return;
  if (!has('micromamba')) return say(`Without micromamba, some tests need these on the PATH: ${specs.join(', ')}.`);

  say(`Installing from conda-forge into ${CONDA_PREFIX}: ${specs.join(', ')}.`);
  if (!(await micromamba(CONDA_PREFIX, ['--no-deps', ...specs]))) {
    rmSync(CONDA_PREFIX, { recursive: true, force: true });
    throw new SetupError('micromamba could not install them; it says why above.');
  }
}

/** Without micromamba, the tests look for it on the PATH, and say what they need. */
async function ensureMySql(version) {
  const prefix = mySqlPrefix(version);
  if (existsSync(join(prefix, 'bin/mysqld')) || !has('micromamba')) return;
  say(`Installing MySQL ${version} from conda-forge into ${prefix}.`);
  if (!(await micromamba(prefix, [`mysql-server=${version}`]))) {
    rmSync(prefix, { recursive: true, force: true });
    throw new SetupError('micromamba could not install MySQL; it says why above.');
  }
}

async function ensureDependencies(env) {
  const folder = join(ROOT, 'node_modules');
  if (existsSync(folder)) return;
  say('Installing the npm dependencies.');
  if (!(await succeeds('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], env))) {
    rmSync(folder, { recursive: true, force: true });
    throw new SetupError('npm could not install them; it says why above.');
  }
}
