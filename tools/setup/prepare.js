// Gets a fresh clone on a fresh Debian machine ready. It runs before there is any dependency, on Node 20 too.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const NODE_MAJOR = 24;

/** Something is missing that only the user can provide; the message says how. */
export class SetupError extends Error {}

const say = (message) => console.error(message);
const has = (program) => !spawnSync(program, ['--version'], { stdio: 'ignore' }).error;

/** Its output goes to stderr, which leaves stdout to the command that is being prepared. */
function succeeds(program, args, env = process.env) {
  return spawnSync(program, args, { cwd: ROOT, env, stdio: ['ignore', 2, 2] }).status === 0;
}

/** Installs what is missing, and returns the Node to go on with and an environment that has it on the PATH. */
export function prepare(packages, unpacked = []) {
  const node = ensureNode();
  const env = { ...process.env, PATH: `${dirname(node)}${delimiter}${process.env.PATH}` };
  ensurePackages(packages);
  unpacked.forEach(ensureUnpacked);
  ensureDependencies(env);
  return { node, env };
}

function ensureNode() {
  if (parseInt(process.versions.node) >= NODE_MAJOR) return process.execPath;
  const prefix = join(ROOT, '.state/node');
  const node = join(prefix, 'bin/node');
  if (existsSync(node)) return node;

  const problem = `Deuteron needs Node ${NODE_MAJOR}, and this is ${process.version}.`;
  const remedy = `Install Node ${NODE_MAJOR} (https://nodejs.org/en/download)`;
  if (!has('micromamba'))
    throw new SetupError(`${problem} ${remedy}, or micromamba, with which this command fetches it.`);
  say(`${problem} Installing it from conda-forge into ${prefix}.`);
  if (!succeeds('micromamba', ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', `nodejs=${NODE_MAJOR}`])) {
    rmSync(prefix, { recursive: true, force: true });
    throw new SetupError(`micromamba could not install Node. ${remedy} and try again.`);
  }
  return node;
}

function ensurePackages(packages) {
  if (!has('dpkg-query')) {
    throw new SetupError(`This command needs Debian or a derivative, for the packages ${packages.join(', ')}.`);
  }
  const query = ['--show', '--showformat=${db:Status-Status} ${Package}\\n', ...packages];
  const states = spawnSync('dpkg-query', query, { encoding: 'utf8' }).stdout.split('\n');
  const missing = packages.filter((name) => !states.includes(`installed ${name}`));
  if (missing.length === 0) return;

  const installer = join(ROOT, 'tools/setup/install-packages.sh');
  if (process.getuid() !== 0) {
    throw new SetupError(
      `Some Debian packages are missing, and installing them takes root. Run this, which starts none of their daemons, ` +
        `and try again:\n\n  sudo ${installer} ${missing.join(' ')}\n`,
    );
  }
  say(`Installing from Debian, without starting their daemons: ${missing.join(', ')}.`);
  if (!succeeds(installer, missing)) throw new SetupError('apt-get could not install them; it says why above.');
}

function ensureUnpacked(name) {
  const folder = join(ROOT, '.state/packages', name);
  if (existsSync(folder)) return;
  say(`Unpacking Debian's ${name} into ${folder}.`);
  mkdirSync(dirname(folder), { recursive: true });
  const scratch = mkdtempSync(`${folder}-`);
  try {
    const unpacked =
      succeeds('env', ['--chdir', scratch, 'apt-get', 'download', '-qq', name]) &&
      succeeds('dpkg-deb', ['--extract', join(scratch, readdirSync(scratch)[0]), join(scratch, 'files')]);
    if (!unpacked) throw new SetupError(`${name} could not be unpacked. Run "apt-get update" as root, and try again.`);
    renameSync(join(scratch, 'files'), folder);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function ensureDependencies(env) {
  const folder = join(ROOT, 'node_modules');
  if (existsSync(folder)) return;
  say('Installing the npm dependencies.');
  if (!succeeds('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], env)) {
    rmSync(folder, { recursive: true, force: true });
    throw new SetupError('npm could not install them; it says why above.');
  }
}
