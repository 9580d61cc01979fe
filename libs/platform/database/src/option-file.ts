import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export interface FileOption {
  /** In lower case. */
  readonly group: string;
  /** In lower case, with `-` for `_` and without `loose-`. */
  readonly name: string;
  /** Undefined for a name that stands alone. */
  readonly value?: string;
  /** It comes from a file that `!include` or `!includedir` named. */
  readonly included: boolean;
}

const DEEPEST_INCLUDE = 10;
const DIRECTIVE = /^!(include|includedir)\s+(.+)$/;
const GROUP = /^\[([^\]]*)\]/;
/** PyMySQL also takes a colon for the equals sign. */
const OPTION = /^([\w.-]+)\s*(?:[=:]\s*(.*)|#.*)?$/;
const QUOTED = /^(["'])(.*?)\1\s*(?:#.*)?$/;

/** Reads a my.cnf, in order. Errors quote no line, since one may hold a password. */
export function readOptionFile(path: string, depth = 0): FileOption[] {
  if (depth > DEEPEST_INCLUDE) throw new Error(`${path} includes itself`);
  const lines = readFileSync(path, 'utf8').split(/\r\n?|\n/);
  let group: string | undefined;
  return lines.flatMap((text, index) => {
    const line = text.trim();
    if (/^([#;]|$)/.test(line)) return [];
    const [, directive, target] = DIRECTIVE.exec(line) ?? [];
    if (target) {
      const named = resolve(dirname(path), target);
      return (directive === 'include' ? [named] : optionFilesIn(named)).flatMap((file) =>
        readOptionFile(file, depth + 1),
      );
    }
    const [, heading] = GROUP.exec(line) ?? [];
    if (heading !== undefined) {
      group = heading.trim().toLowerCase();
      return [];
    }
    const [, name, value] = OPTION.exec(line) ?? [];
    if (name === undefined) throw new Error(`${path}:${index + 1} is neither a [group] nor an option`);
    if (group === undefined) throw new Error(`${path}:${index + 1} has an option before any [group]`);
    const normal = name
      .toLowerCase()
      .replaceAll('_', '-')
      .replace(/^loose-/, '');
    return { group, name: normal, value: value && unquote(value), included: depth > 0 };
  });
}

/** As in PyMySQL, a backslash stands for itself, and so does a # within a word. */
function unquote(value: string): string {
  return QUOTED.exec(value)?.[2] ?? value.replace(/\s+#.*/, '');
}

function optionFilesIn(folder: string): string[] {
  const names = readdirSync(folder).filter((name) => name.endsWith('.cnf'));
  return names.sort().map((name) => join(folder, name));
}
