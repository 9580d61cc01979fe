import { randomBytes } from 'node:crypto';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export const newPassword = () => randomBytes(16).toString('hex');

/** Writes a file that only its owner can read, whatever was there before. */
export async function writeSecret(path: string, text: string): Promise<void> {
  await rm(path, { force: true });
  await writeFile(path, text, { mode: 0o600, flag: 'wx' });
}

/** The password of the server in `folder`. The first time, `onNew` runs and one is made. */
export async function keptPassword(folder: string, onNew: () => Promise<void>): Promise<string> {
  const file = join(folder, 'password');
  const kept = await readFile(file, 'utf8').catch(() => '');
  if (kept) return kept;
  await onNew();
  const password = newPassword();
  await mkdir(folder, { recursive: true });
  await writeSecret(file, password);
  return password;
}
