import { open, readFile, writeFile } from 'node:fs/promises';
import { run } from '@deuteron/node/host';
import { createLogger } from '@deuteron/platform/runtime';

const log = createLogger('vpn');

const RELEASE_BYTES = 2 ** 20;

/**
 * A file to which a daemon appends. Truncating it would lose what the daemon writes just before, so the part that has
 * been read is made a hole instead, which takes no space. The position is kept beside it, for the agent's next run.
 */
export class DaemonLog {
  private readonly positionFile: string;

  constructor(private readonly path: string) {
    this.positionFile = `${path}.position`;
  }

  /** The complete lines that have not been taken yet. */
  async peek(): Promise<string[]> {
    return (await this.unread()).lines;
  }

  /** As `peek`, but gives each line only once. */
  async take(): Promise<string[]> {
    const { lines, start, end } = await this.unread();
    if (end === start) return lines;
    await writeFile(this.positionFile, String(end), { mode: 0o600 });
    if (Math.floor(end / RELEASE_BYTES) > Math.floor(start / RELEASE_BYTES)) {
      await run('fallocate', ['--punch-hole', '--length', String(end), this.path]).catch((err: unknown) =>
        log.warn({ err }, `Cannot free the space of ${this.path}`),
      );
    }
    return lines;
  }

  private async unread(): Promise<{ lines: string[]; start: number; end: number }> {
    const position = Number(await readFile(this.positionFile, 'utf8').catch(() => 0));
    await using file = await open(this.path);
    const { size } = await file.stat();
    // It is shorter if someone else has emptied it.
    const start = position <= size ? position : 0;
    const { buffer } = await file.read({ buffer: Buffer.alloc(size - start), position: start });
    const length = buffer.lastIndexOf('\n') + 1;
    const lines = buffer.toString('utf8', 0, length).replaceAll('\0', '').split('\n').slice(0, -1);
    return { lines, start, end: start + length };
  }
}
