const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN = 0x7b;
const CLOSE = 0x7d;
const SPACE = 0x20;

/** A row's update lies this many braces deep: message, tables, rows, row. */
const ROW_DEPTH = 4;
const LARGE_MESSAGE_BYTES = 1024 * 1024;

/**
 * Cuts a byte stream into JSON objects. The protocol has no delimiter, so a message ends where its braces balance.
 * Scanning bytes is safe in UTF-8, where no part of a longer character looks like ASCII.
 */
export class Framer {
  private held: Buffer[] = [];
  private heldBytes = 0;
  /** Where each row of the current message starts and ends. */
  private rowBounds: number[] = [];
  private depth = 0;
  private inString = false;
  private escaped = false;

  constructor(private readonly largeBytes = LARGE_MESSAGE_BYTES) {}

  /** The messages that this chunk completes. */
  push(chunk: Buffer): unknown[] {
    const messages: unknown[] = [];
    let rest = chunk;
    for (let end = this.findEnd(rest); end >= 0; end = this.findEnd(rest)) {
      messages.push(this.complete(rest.subarray(0, end)));
      rest = rest.subarray(end);
    }
    if (this.depth > 0) {
      this.held.push(rest);
      this.heldBytes += rest.length;
    }
    return messages;
  }

  private complete(last: Buffer): unknown {
    const { held, rowBounds } = this;
    this.held = [];
    this.heldBytes = 0;
    this.rowBounds = [];
    const bytes = held.length > 0 ? Buffer.concat([...held, last]) : last;
    return bytes.length < this.largeBytes ? JSON.parse(bytes.toString()) : parseRowsOnDemand(bytes, rowBounds);
  }

  private findEnd(chunk: Buffer): number {
    let { depth, inString, escaped } = this;
    let end = -1;
    for (let at = 0; at < chunk.length && end < 0; at++) {
      const byte = chunk[at] ?? SPACE;
      if (escaped) escaped = false;
      else if (inString) {
        if (byte === QUOTE) inString = false;
        else if (byte === BACKSLASH) escaped = true;
      } else if (byte === OPEN) {
        if (++depth === ROW_DEPTH) this.rowBounds.push(this.heldBytes + at);
      } else if (depth === 0) {
        if (byte > SPACE) throw new Error('the peer does not speak OVSDB');
      } else if (byte === QUOTE) inString = true;
      else if (byte === CLOSE) {
        if (depth-- === ROW_DEPTH) this.rowBounds.push(this.heldBytes + at + 1);
        if (depth === 0) end = at + 1;
      }
    }
    this.depth = depth;
    this.inString = inString;
    this.escaped = escaped;
    return end;
  }
}

/**
 * Gives what `JSON.parse` would, but parses each row only when it is read. The wire's notation takes several times the
 * memory of the rows made from it, and this way a whole database is never held in it at once.
 */
function parseRowsOnDemand(bytes: Buffer, rowBounds: readonly number[]): unknown {
  const between = (bound: number) => bytes.toString('utf8', rowBounds[bound], rowBounds[bound + 1]);
  let outline = '';
  for (let bound = 0; bound < rowBounds.length; bound += 2) outline += `${between(bound - 1)}{"bound":${bound}}`;
  const message = JSON.parse(outline + between(rowBounds.length - 1)) as object;

  const deferRows = (container: object, depth: number): void => {
    for (const [key, value] of Object.entries(container) as [string, unknown][]) {
      if (typeof value !== 'object' || value === null) continue;
      if (Array.isArray(value)) deferRows(value, depth);
      else if (depth + 1 < ROW_DEPTH) deferRows(value, depth + 1);
      else {
        const { bound } = value as { bound: number };
        Object.defineProperty(container, key, { get: (): unknown => JSON.parse(between(bound)) });
      }
    }
  };
  deferRows(message, 1);
  return message;
}
