import { createReadStream, existsSync, statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';

interface LoggedEvent {
  /** Its arrival, in seconds since the epoch on this machine's clock. */
  at: number;
  name: string;
  tag?: string;
}

/** Follows the JSON Lines file in which a stand-in for Nova notes each event. It need not exist yet. */
export class NovaEvents {
  private offset: number;
  private readonly plugged = new Map<string | undefined, number>();

  constructor(private readonly path: string) {
    this.offset = existsSync(path) ? statSync(path).size : 0;
  }

  /** When the port's `network-vif-plugged` arrived, in milliseconds since the epoch. */
  async pluggedAt(portId: string): Promise<number | undefined> {
    for (const line of await this.newLines()) {
      const { at, name, tag } = JSON.parse(line) as LoggedEvent;
      if (name === 'network-vif-plugged' && !this.plugged.has(tag)) this.plugged.set(tag, at * 1000);
    }
    return this.plugged.get(portId);
  }

  private async newLines(): Promise<string[]> {
    if (!existsSync(this.path)) return [];
    const added = await buffer(createReadStream(this.path, { start: this.offset }));
    const complete = added.subarray(0, added.lastIndexOf('\n') + 1);
    this.offset += complete.length;
    return complete
      .toString()
      .split('\n')
      .filter((line) => line.trim());
  }
}
