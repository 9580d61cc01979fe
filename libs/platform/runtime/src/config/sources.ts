import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { StartupError } from '../errors.js';
import { mayExist, readTextFile, reasonOf } from './files.js';
import { normalSection, parseIni, type Setting } from './ini.js';

/** One `--config-file` or `--config-dir`. Their order matters: what comes later wins. */
export interface ConfigSource {
  readonly flag: 'config-file' | 'config-dir';
  readonly path: string;
}

export type Environment = Readonly<Record<string, string | undefined>>;

export interface ConfigFile {
  readonly path: string;
  readonly settings: readonly Setting[];
}

const DEFAULT_FILES = 'neutron.conf;plugins/ml2/ml2_conf.ini';

export function defaultFolder(env: Environment): string {
  return env.OS_NEUTRON_CONFIG_DIR?.trim() || '/etc/neutron';
}

/** A user who runs on files of their own need not be able to enter the usual folder. */
function isOpen(folder: string): boolean {
  return existsSync(`${folder}/.`);
}

/** Makes paths absolute, and puts the usual files, or the usual folder, in front when none of that kind is named. */
export function completeSources(named: readonly ConfigSource[], env: Environment): ConfigSource[] {
  const usual = (flag: ConfigSource['flag'], names: string[]): ConfigSource[] =>
    named.some((source) => source.flag === flag)
      ? []
      : names.map((name) => ({ flag, path: resolve(defaultFolder(env), name) }));
  const listed = env.OS_NEUTRON_CONFIG_FILES?.trim();
  const fileNames = (listed || DEFAULT_FILES).split(';').flatMap((name) => name.trim() || []);
  return [
    ...usual('config-file', fileNames).filter(({ path }) => listed || mayExist(path)),
    ...usual('config-dir', ['neutron.conf.d']).filter(({ path }) => isOpen(dirname(path)) && mayExist(path)),
    ...named.map(({ flag, path }) => ({ flag, path: resolve(path.replace(/^~(?=\/|$)/, homedir)) })),
  ];
}

export function readSources(sources: readonly ConfigSource[]): ConfigFile[] {
  return sources
    .flatMap(({ flag, path }) => (flag === 'config-dir' ? filesIn(path) : [path]))
    .map((path) => ({ path, settings: parseIni(readText(path), path) }));
}

/** Where files that the configuration names, such as policy.yaml, are looked for, in order. */
export function searchFolders(sources: readonly ConfigSource[], env: Environment): string[] {
  const paths = (flag: string) => sources.filter((source) => source.flag === flag).map(({ path }) => path);
  return [...paths('config-dir'), ...paths('config-file').map(dirname).reverse(), defaultFolder(env)].filter(isOpen);
}

/** The variables of the form `OS_<SECTION>__<OPTION>`. */
export function readOverrides(env: Environment): Setting[] {
  return Object.entries(env).flatMap(([variable, text]) => {
    const [, section, name] = /^OS_(.+?)__(.+)$/.exec(variable) ?? [];
    if (!section || !name || text === undefined) return [];
    return { section: normalSection(section), name: name.toLowerCase(), text, origin: variable };
  });
}

function filesIn(folder: string): string[] {
  try {
    const names = readdirSync(folder).filter((name) => name.endsWith('.conf') && !name.startsWith('.'));
    return names.sort().map((name) => join(folder, name));
  } catch (error) {
    const reason = reasonOf(error, { ENOTDIR: 'name a file with --config-file' });
    throw new StartupError(`Cannot read the configuration folder ${folder}: ${reason}`);
  }
}

function readText(path: string): string {
  return readTextFile(path, 'configuration file', { EISDIR: 'name it with --config-dir' });
}
