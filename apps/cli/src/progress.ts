import { counted } from '@deuteron/core/diagnosis';

export { counted };

const BAR_WIDTH = 20;

/** One line on standard error that each step overwrites, so it must not wrap. It is shown only on a terminal. */
export function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text.slice(0, (process.stderr.columns || 80) - 1)}`);
}

export function showShare(doing: string, done: number, total: number): void {
  const bar = '#'.repeat(Math.round((BAR_WIDTH * done) / Math.max(done, total, 1))).padEnd(BAR_WIDTH, '.');
  showProgress(`${doing} [${bar}] ${done} of ${counted(total, 'object')}`);
}

export function clearProgress(): void {
  showProgress('');
}
