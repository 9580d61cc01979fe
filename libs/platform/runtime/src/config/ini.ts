import { StartupError } from '../errors.js';

export interface OptionName {
  readonly section: string;
  readonly name: string;
}

/** One `name = value`, and where it was found: `FILE:LINE`, or an environment variable. */
export interface Setting extends OptionName {
  readonly text: string;
  readonly origin: string;
}

/** An editor may show these as line ends, and a comment would then hide the settings that seem to follow it. */
const FOREIGN_LINE_END = /[\v\f\u0085\u2028\u2029]/;

export function normalSection(section: string): string {
  const lower = section.trim().toLowerCase();
  return lower === 'default' ? 'DEFAULT' : lower;
}

export function labelOf({ section, name }: OptionName): string {
  return `[${section}] ${name}`;
}

/**
 * Reads oslo.config's dialect of INI. A key may repeat, `:` serves as well as `=`, a line indented under a setting
 * continues it, and `#` starts a comment only at the start of a line. Errors never quote a line: it may hold a secret.
 */
export function parseIni(content: string, file: string): Setting[] {
  const settings: Setting[] = [];
  let section: string | undefined;
  let open: { setting: { text: string }; indent: number } | undefined;

  for (const [index, raw] of content.split(/\r\n|\r|\n/).entries()) {
    const origin = `${file}:${index + 1}`;
    const line = raw.trim();
    const indent = raw.search(/[^ \t]/);
    if (FOREIGN_LINE_END.test(line)) {
      throw new StartupError(`${origin}: the line holds a line end other than LF or CR; save the file with LF`);
    }
    if (line === '') {
      open = undefined;
    } else if (line.startsWith('#') || line.startsWith(';')) {
      continue;
    } else if (open && indent > open.indent) {
      open.setting.text += `\n${line}`;
    } else if (line.startsWith('[')) {
      section = parseHeader(line, origin);
      open = undefined;
    } else {
      const assignment = parseAssignment(line, origin);
      if (!section) throw new StartupError(`${origin}: a setting needs a section above it, such as [DEFAULT]`);
      const setting = { section, ...assignment, origin };
      settings.push(setting);
      open = { setting, indent };
    }
  }
  return settings;
}

function parseHeader(line: string, origin: string): string {
  const section = line.endsWith(']') && normalSection(line.slice(1, -1));
  if (!section) throw new StartupError(`${origin}: a section header is a name in brackets, alone on its line`);
  return section;
}

function parseAssignment(line: string, origin: string): { name: string; text: string } {
  const separator = line.search(/[=:]/);
  if (separator < 1) throw new StartupError(`${origin}: expected "name = value", a [section] or a # comment`);
  return { name: line.slice(0, separator).trim().toLowerCase(), text: unquote(line.slice(separator + 1).trim()) };
}

function unquote(text: string): string {
  return /^(["']).*\1$/s.test(text) ? text.slice(1, -1) : text;
}
