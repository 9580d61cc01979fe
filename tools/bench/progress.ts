const REDRAW_MS = 250;

/** One line on a terminal that shows what is going on. Elsewhere, only each workload's name. */
export class Progress {
  private subject = '';
  private drawnAt = 0;

  begin(subject: string): void {
    this.subject = subject;
    this.drawnAt = 0;
    if (process.stderr.isTTY) this.show('preparing');
    else process.stderr.write(`${subject}\n`);
  }

  show(state: string): void {
    if (!process.stderr.isTTY || Date.now() - this.drawnAt < REDRAW_MS) return;
    this.drawnAt = Date.now();
    this.clear();
    process.stderr.write(`${this.subject}: ${state}`.slice(0, (process.stderr.columns || 80) - 1));
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}
