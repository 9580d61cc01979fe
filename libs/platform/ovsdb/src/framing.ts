const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN = 0x7b;
const CLOSE = 0x7d;
const SPACE = 0x20;

/**
 * Cuts a byte stream into JSON objects. The protocol has no delimiter, so a message ends where its braces balance.
 * Scanning bytes is safe in UTF-8, where no part of a longer character looks like ASCII.
 */
export class Framer {
  private held: Buffer[] = [];
  private depth = 0;
  private inString = false;
  private escaped = false;

  /** The messages that this chunk completes. */
  push(chunk: Buffer): unknown[] {
    const messages: unknown[] = [];
    let start = 0;
    for (let end = this.findEnd(chunk, 0); end >= 0; end = this.findEnd(chunk, start)) {
      const last = chunk.subarray(start, end);
      const text = (this.held.length > 0 ? Buffer.concat([...this.held, last]) : last).toString();
      this.held = [];
      messages.push(JSON.parse(text));
      start = end;
    }
    if (this.depth > 0) this.held.push(chunk.subarray(start));
    return messages;
  }

  private findEnd(chunk: Buffer, from: number): number {
    let { depth, inString, escaped } = this;
    let end = -1;
    for (let at = from; at < chunk.length && end < 0; at++) {
      const byte = chunk[at] ?? SPACE;
      if (escaped) escaped = false;
      else if (inString) {
        if (byte === QUOTE) inString = false;
        else if (byte === BACKSLASH) escaped = true;
      } else if (byte === OPEN) depth++;
      else if (depth === 0) {
        if (byte > SPACE) throw new Error('the peer does not speak OVSDB');
      } else if (byte === QUOTE) inString = true;
      else if (byte === CLOSE && --depth === 0) end = at + 1;
    }
    this.depth = depth;
    this.inString = inString;
    this.escaped = escaped;
    return end;
  }
}
