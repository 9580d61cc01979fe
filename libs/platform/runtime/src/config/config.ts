import { resolve } from 'node:path';
import { validateSync } from 'class-validator';
import { StartupError } from '../errors.js';
import { createLogger } from '../logging.js';
import { mayExist, readTextFile } from './files.js';
import { labelOf, normalSection, parseIni, type Setting } from './ini.js';
import { type DeclaredOption, declaredOptions, type OptionsClass, optionsOf, Section, sectionOf } from './options.js';
import { Settings } from './settings.js';
import {
  completeSources,
  type ConfigSource,
  defaultFolder,
  type Environment,
  readOverrides,
  readSources,
  searchFolders,
} from './sources.js';
import { BadValue, PARSERS } from './values.js';

const log = createLogger('config');

export interface ConfigLocation {
  readonly files?: readonly string[];
  readonly dirs?: readonly string[];
  /** Files and folders in the order of a command line. They are read after `files` and `dirs`. */
  readonly sources?: readonly ConfigSource[];
  readonly env?: Environment;
}

/** A fault in the value of one option. */
export class InvalidOption extends StartupError {
  constructor(
    message: string,
    readonly option: DeclaredOption,
    /** The one name in its list that is at fault, if the rest may stand. */
    readonly item?: string,
  ) {
    super(message);
  }
}

/** Neutron's configuration, read as oslo.config reads it. It never changes; load it again to see an edit. */
export class Config {
  private readonly cache = new Map<OptionsClass, Map<string, object>>();

  private constructor(
    private readonly settings: Settings,
    /** The files that were read, in order. */
    readonly files: readonly string[],
    private readonly folders: readonly string[],
  ) {}

  static load({ files = [], dirs = [], sources = [], env = process.env }: ConfigLocation = {}): Config {
    const named: ConfigSource[] = [
      ...files.map((path) => ({ flag: 'config-file', path }) as const),
      ...dirs.map((path) => ({ flag: 'config-dir', path }) as const),
      ...sources,
    ];
    const complete = completeSources(named, env);
    const overrides = readOverrides(env);
    if (complete.length === 0 && overrides.length === 0) {
      throw new StartupError(`There is no neutron.conf in ${defaultFolder(env)}; name one with --config-file FILE`);
    }
    const read = readSources(complete);
    const settings = new Settings(
      read.map((file) => file.settings),
      overrides,
    );
    return new Config(
      settings,
      read.map((file) => file.path),
      searchFolders(complete, env),
    );
  }

  /** A configuration that depends on no file and, unless one is given, on no environment. */
  static fromText(ini: string, env: Environment = {}): Config {
    return new Config(new Settings([parseIni(ini, '<text>')], readOverrides(env)), [], []);
  }

  /** The checked values of a class, from its own section or from one whose name is only known at run time. */
  get<T extends object>(target: OptionsClass<T>, section = sectionOf(target)): T {
    const bySection = this.cache.get(target) ?? new Map<string, object>();
    const cached = bySection.get(section);
    if (cached instanceof target) return cached;
    Section(section)(target);
    const values = this.read(target, normalSection(section));
    this.cache.set(target, bySection.set(section, values));
    return values;
  }

  /** Whether the operator gave the option a value, as opposed to leaving its default. */
  isSet<T extends object>(target: OptionsClass<T>, name: keyof T & string, section = sectionOf(target)): boolean {
    return this.settings.find(declaration(target, name, section).names).length > 0;
  }

  /** An error with the file and line of an option, for a fault that its decorators cannot see: `'must name a host'`. */
  invalid<T extends object>(
    target: OptionsClass<T>,
    name: keyof T & string,
    problem: string,
    section = sectionOf(target),
  ): StartupError {
    return this.complaint(declaration(target, name, section), problem);
  }

  /** Where a file or folder is looked for, in order: at an absolute path, or beside the configuration files. */
  placesOf(name: string): string[] {
    return name.startsWith('/') ? [resolve(name)] : this.folders.map((folder) => resolve(folder, name));
  }

  /** The first of those places that is not known to be empty. */
  findFile(name: string): string | undefined {
    return this.placesOf(name).find(mayExist);
  }

  /** The text of such a file, read as the configuration files are. `kind` names it in an error. */
  readFile(path: string, kind: string): string {
    return readTextFile(path, kind);
  }

  /** The settings of such a file, if it is an INI file. */
  readIni(path: string, kind: string): Setting[] {
    return parseIni(readTextFile(path, kind), path);
  }

  /** This configuration with further settings, which beat those of its files. */
  with(settings: readonly Setting[]): Config {
    return new Config(this.settings.followedBy(settings), this.files, this.folders);
  }

  /** As `with`, but they also beat the environment. */
  overriding(settings: readonly Setting[]): Config {
    return new Config(this.settings.without(settings).followedBy(settings), this.files, this.folders);
  }

  /** This configuration without the faulty value or item, for finding the next fault. */
  without({ option, item }: InvalidOption): Config {
    const last = this.settings.find(option.names).at(-1);
    const items = last?.text.split(',').map((each) => each.trim()) ?? [];
    const others = items.filter((each) => each !== item);
    const rest = last && others.length < items.length ? [{ ...last, text: others.join() }] : [];
    return new Config(this.settings.without(option.names).followedBy(rest), this.files, this.folders);
  }

  /** The last setting of each option that no loaded class declares. */
  unknownSettings(): Setting[] {
    const known = new Set(declaredOptions().flatMap(({ names }) => names.map(labelOf)));
    const unknown = this.settings.all().filter((setting) => !known.has(labelOf(setting)));
    return [...new Map(unknown.map((setting) => [labelOf(setting), setting])).values()];
  }

  /** The same options, each as `[section] name`. */
  unknownOptions(): string[] {
    return this.unknownSettings().map(labelOf);
  }

  private read<T extends object>(target: OptionsClass<T>, section: string): T {
    const options = optionsOf(target, section);
    const values = new target();
    for (const option of options) {
      const value = this.valueOf(option);
      if (option.required && (value === undefined || value === '')) throw this.complaint(option, 'must be set');
      if (value !== undefined) Reflect.set(values, option.name, value);
    }
    const [fault] = validateSync(values, { skipUndefinedProperties: true, forbidUnknownValues: false });
    if (fault) {
      const [message = 'is not valid'] = Object.values(fault.constraints ?? {});
      const problem = message.replace(new RegExp(`^(each value in )?${fault.property} `), (_all, each) =>
        each ? 'has items that each ' : '',
      );
      throw this.complaint(declaration(target, fault.property, section), problem);
    }
    return values;
  }

  private valueOf(option: DeclaredOption): unknown {
    const parse = (text: string, setting?: Setting) => {
      try {
        return PARSERS[option.type](this.settings.expand(text, option));
      } catch (error) {
        throw error instanceof BadValue ? this.complaint(option, error.message, setting) : error;
      }
    };
    const settings = this.settings.find(option.names);
    const last = settings.at(-1);
    if (!last) return typeof option.default === 'string' ? parse(option.default) : option.default;
    if (!option.secret && /\s#/.test(last.text)) {
      log.warn(`${last.origin}: the # in ${labelOf(last)} is part of its value; a comment needs a line of its own`);
    }
    if (option.type === 'multi') return settings.map((setting) => parse(setting.text, setting)).filter(Boolean);
    return parse(last.text, last) ?? option.default;
  }

  private complaint(option: DeclaredOption, problem: string, setting = this.settings.find(option.names).at(-1)) {
    if (!setting) return new InvalidOption(`${labelOf(option)} ${problem}`, option);
    // The text is shown as written: its variables, once expanded, might be secrets.
    const found = option.secret ? '' : ` (found ${JSON.stringify(setting.text)})`;
    const item = /^names ([^,]+),/.exec(problem)?.[1];
    return new InvalidOption(`${setting.origin}: ${labelOf(setting)} ${problem}${found}`, option, item);
  }
}

function declaration(target: OptionsClass, name: string, section: string): DeclaredOption {
  const option = optionsOf(target, normalSection(section)).find((each) => each.name === name);
  if (!option) throw new TypeError(`${target.name}.${name} needs an option decorator`);
  return option;
}
