import type { Socket } from 'node:net';
import { withDeadline } from '@deuteron/platform/runtime';
import { encode, encodeName, Reader, textIn, type Message } from './message.js';

const Packet = { command: 0, response: 1, register: 3, confirm: 5, event: 7 } as const;
const LENGTH_BYTES = 4;
const TIMEOUT_MS = 30_000;

/** charon has understood a command, and has not carried it out. */
export class CommandFailed extends Error {}

/** A connection to charon. It answers one request at a time, so the caller awaits each before the next. */
export class Vici {
  private readonly listeners = new Map<string, (event: Message) => void>();
  private pending?: PromiseWithResolvers<Message>;
  private unread: Buffer = Buffer.alloc(0);

  constructor(
    private readonly socket: Socket,
    onClose: () => void,
  ) {
    socket.on('data', (chunk: Buffer) => this.read(chunk));
    socket.on('error', (error) => this.pending?.reject(error));
    socket.on('close', () => {
      this.pending?.reject(new Error('charon has closed the connection'));
      onClose();
    });
  }

  get open(): boolean {
    return !this.socket.destroyed;
  }

  close(): void {
    this.socket.destroy();
  }

  async command(name: string, args: Message = {}): Promise<Message> {
    const reply = await this.request(Packet.command, name, args);
    if (reply['success'] === 'no') throw new CommandFailed(textIn(reply, 'errmsg'));
    return reply;
  }

  /** For a command that answers with a series of events. */
  async collect(name: string, event: string): Promise<Message[]> {
    const events: Message[] = [];
    await this.on(event, (message) => events.push(message));
    await this.command(name);
    return events;
  }

  /** Replaces the event's listener. */
  async on(event: string, listener: (message: Message) => void): Promise<void> {
    const registered = this.listeners.has(event);
    this.listeners.set(event, listener);
    if (!registered) await this.request(Packet.register, event, {});
  }

  private request(type: number, name: string, args: Message): Promise<Message> {
    const packet = Buffer.concat([Buffer.alloc(LENGTH_BYTES), Buffer.of(type), encodeName(name), encode(args)]);
    packet.writeUInt32BE(packet.length - LENGTH_BYTES);
    const pending = (this.pending = Promise.withResolvers<Message>());
    this.socket.write(packet, (error) => {
      if (error) pending.reject(error);
    });
    return withDeadline(pending.promise, TIMEOUT_MS, () => {
      this.close();
      return new Error(`charon does not answer ${name}`);
    });
  }

  private read(chunk: Buffer): void {
    this.unread = Buffer.concat([this.unread, chunk]);
    while (this.unread.length >= LENGTH_BYTES) {
      const end = LENGTH_BYTES + this.unread.readUInt32BE();
      if (this.unread.length < end) return;
      const packet = new Reader(this.unread.subarray(LENGTH_BYTES, end));
      this.unread = this.unread.subarray(end);
      try {
        this.receive(packet);
      } catch (error) {
        this.socket.destroy(error as Error);
      }
    }
  }

  private receive(packet: Reader): void {
    const type = packet.byte();
    if (type === Packet.event) this.listeners.get(packet.name())?.(packet.message());
    else if (type === Packet.response || type === Packet.confirm) this.pending?.resolve(packet.message());
    else throw new Error('charon does not know this request');
  }
}
