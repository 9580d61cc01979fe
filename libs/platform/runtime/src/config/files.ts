import { lstatSync, readFileSync } from 'node:fs';
import { messageOf, StartupError } from '../errors.js';

const NOT_UTF8 = 'it is not UTF-8 text; save it as UTF-8';

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'it does not exist',
  EACCES: 'this user has no permission to read it',
  EISDIR: 'it is a folder',
  ENOTDIR: 'it is not a folder',
  ERR_ENCODING_INVALID_ENCODED_DATA: NOT_UTF8,
};

/** What to do about an error, by its code. */
type Remedies = Readonly<Record<string, string>>;

function codeOf(error: unknown): string {
  return Error.isError(error) && 'code' in error ? String(error.code) : '';
}

export function reasonOf(error: unknown, remedies: Remedies = {}): string {
  const code = codeOf(error);
  return [REASONS[code] ?? messageOf(error), remedies[code]].filter(Boolean).join('; ');
}

/**
 * Whether an optional file must be read. A broken link, or a path through a closed folder, counts: reading it then
 * fails with the cause, where skipping it would drop its settings in silence.
 */
export function mayExist(path: string): boolean {
  try {
    lstatSync(path);
    return true;
  } catch (error) {
    return !['ENOENT', 'ENOTDIR'].includes(codeOf(error));
  }
}

/** The text of an operator's file, without a byte order mark. `kind` names the file in an error. */
export function readTextFile(path: string, kind: string, remedies?: Remedies): string {
  const refusal = (reason: string) => new StartupError(`Cannot read the ${kind} ${path}: ${reason}`);
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw refusal(reasonOf(error, remedies));
  }
  // UTF-16 without a byte order mark decodes as UTF-8, with a NUL beside each letter.
  if (text.includes('\0')) throw refusal(NOT_UTF8);
  return text;
}
