import type { Socket } from 'node:net';
import { RequestRefused } from './errors.js';
import { Framer } from './framing.js';

interface Message {
  id?: unknown;
  method?: string;
  params?: unknown[];
  result?: unknown;
  error?: unknown;
}

interface Pending {
  method: string;
  accept(result: unknown): void;
  reject(error: Error): void;
}

/** Silence is counted in timer ticks, not by the clock, so that a stall of this process is not blamed on the server. */
const TICKS_TO_GIVE_UP = 8;
const TICKS_TO_PROBE = 3;

/** One JSON-RPC session. It ends for good at the first fault, and ends itself when the server falls silent. */
export class Connection {
  /** Resolves, with the cause, when the connection has ended. */
  readonly closed: Promise<Error>;
  /** Multiplies the silence that is tolerated, for a request that keeps the server busy. */
  timeoutFactor = 1;
  /** The longest silence so far, in the unit of `timeoutFactor`. */
  longestSilence = 0;

  private readonly ending = Promise.withResolvers<Error>();
  private readonly framer = new Framer();
  private readonly pending = new Map<unknown, Pending>();
  private readonly handlers = new Map<string, (params: never) => void>();
  private readonly watchdog: NodeJS.Timeout;
  private cause?: Error;
  private silentTicks = 0;
  private lastId = 0;

  constructor(
    readonly endpoint: string,
    private readonly socket: Socket,
    private readonly silenceMs: number,
  ) {
    this.closed = this.ending.promise;
    this.watchdog = setInterval(() => this.tick(), silenceMs / TICKS_TO_GIVE_UP);
    socket.on('data', (chunk: Buffer) => this.receive(chunk));
    socket.on('error', (error) => this.close(error));
    socket.on('close', () => this.close(new Error('the server closed the connection')));
  }

  get open(): boolean {
    return !this.cause;
  }

  /** `onResult` runs before any later message is handled, which code after an `await` does not. */
  request<T>(method: string, params: unknown[], onResult?: (result: T) => void): Promise<T> {
    if (this.cause) return Promise.reject(this.cause);
    return new Promise((resolve, reject) => {
      const accept = (result: T) => {
        onResult?.(result);
        resolve(result);
      };
      this.pending.set(++this.lastId, { method, accept, reject });
      this.send({ id: this.lastId, method, params });
    });
  }

  onNotification(method: string, handler: (params: never) => void): void {
    this.handlers.set(method, handler);
  }

  close(cause: Error): void {
    if (this.cause) return;
    this.cause = cause;
    clearInterval(this.watchdog);
    this.socket.destroy();
    this.ending.resolve(cause);
    for (const request of this.pending.values()) request.reject(cause);
    this.pending.clear();
  }

  private send(message: Message): void {
    this.socket.write(JSON.stringify(message));
  }

  private receive(chunk: Buffer): void {
    this.longestSilence = Math.max(this.longestSilence, this.silentTicks / TICKS_TO_GIVE_UP);
    this.silentTicks = 0;
    try {
      for (const message of this.framer.push(chunk)) if (this.open) this.handle(message as Message);
    } catch (error) {
      this.close(error as Error);
    }
  }

  private handle({ id, method, params, result, error }: Message): void {
    if (method === 'echo') {
      this.send({ id, result: params, error: null });
      return;
    }
    if (method) return this.handlers.get(method)?.(params as never);
    const request = this.pending.get(id);
    if (error) request?.reject(new RequestRefused(request.method, error));
    else request?.accept(result);
    this.pending.delete(id);
  }

  private tick(): void {
    if (++this.silentTicks === TICKS_TO_PROBE) this.send({ id: 'probe', method: 'echo', params: [] });
    if (this.silentTicks >= TICKS_TO_GIVE_UP * this.timeoutFactor) {
      this.close(new Error(`no answer for ${Math.round(this.silenceMs * this.timeoutFactor) / 1000} s`));
    }
  }
}
