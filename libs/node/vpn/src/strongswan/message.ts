/** The messages of VICI, strongSwan's control protocol. Every value has a length before it, so none needs quoting. */

export interface Message {
  [name: string]: string | string[] | Message | undefined;
}

const Element = { sectionStart: 1, sectionEnd: 2, keyValue: 3, listStart: 4, listItem: 5, listEnd: 6 } as const;

export function encodeName(name: string): Buffer {
  return sized(name, 1);
}

export function encode(message: Message): Buffer {
  const tag = (element: number) => Buffer.of(element);
  const parts = Object.entries(message).flatMap(([key, value]) => {
    const name = encodeName(key);
    if (value === undefined) return [];
    if (typeof value === 'string') return [tag(Element.keyValue), name, sized(value, 2)];
    if (!Array.isArray(value)) return [tag(Element.sectionStart), name, encode(value), tag(Element.sectionEnd)];
    const items = value.flatMap((item) => [tag(Element.listItem), sized(item, 2)]);
    return [tag(Element.listStart), name, ...items, tag(Element.listEnd)];
  });
  return Buffer.concat(parts);
}

function sized(text: string, lengthBytes: 1 | 2): Buffer {
  const length = Buffer.alloc(lengthBytes);
  length.writeUIntBE(Buffer.byteLength(text), 0, lengthBytes);
  return Buffer.concat([length, Buffer.from(text)]);
}

export class Reader {
  private offset = 0;

  constructor(private readonly bytes: Buffer) {}

  byte(): number {
    return this.bytes.readUInt8(this.offset++);
  }

  name(): string {
    return this.text(1);
  }

  /** Reads to the end of the current section, or of all. */
  message(): Message {
    const entries: [string, Message[string]][] = [];
    while (this.offset < this.bytes.length) {
      const element = this.byte();
      if (element === Element.sectionEnd) break;
      entries.push([this.name(), this.value(element)]);
    }
    return Object.fromEntries(entries);
  }

  private value(element: number): Message[string] {
    if (element === Element.keyValue) return this.text(2);
    if (element === Element.sectionStart) return this.message();
    if (element !== Element.listStart) throw new RangeError(`VICI has no element ${element} here`);
    const items = [];
    while (this.byte() === Element.listItem) items.push(this.text(2));
    return items;
  }

  private text(lengthBytes: 1 | 2): string {
    const start = this.offset + lengthBytes;
    this.offset = start + this.bytes.readUIntBE(this.offset, lengthBytes);
    return this.bytes.toString('utf8', start, this.offset);
  }
}

export function textIn(message: Message, name: string): string {
  const value = message[name];
  return typeof value === 'string' ? value : '';
}

export function listIn(message: Message, name: string): string[] {
  const value = message[name];
  return Array.isArray(value) ? value : [];
}

export function sectionsOf(value: Message[string]): [name: string, section: Message][] {
  const entries = isSection(value) ? Object.entries(value) : [];
  return entries.flatMap(([name, section]): [string, Message][] => (isSection(section) ? [[name, section]] : []));
}

function isSection(value: Message[string]): value is Message {
  return typeof value === 'object' && !Array.isArray(value);
}
