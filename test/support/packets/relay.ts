import { once } from 'node:events';
import { connect, createServer, type NetConnectOpts, type Socket } from 'node:net';
import { join } from 'node:path';
import { accepts, LOOPBACK } from '../../../tools/cloud/wait.ts';
import type { Machine } from './machine.ts';

/** Makes one loopback port of the host appear in a machine, or the reverse, through a Unix socket. */
export class Relay {
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => this.#serve(client)).unref();
  readonly #target: NetConnectOpts;
  #cut = false;

  private constructor(target: NetConnectOpts) {
    this.#target = target;
  }

  static async into(machine: Machine, port: number, folder: string): Promise<Relay> {
    const path = join(folder, `${machine.name}-${port}.sock`);
    const relay = new Relay({ host: LOOPBACK, port, noDelay: true });
    await once(relay.#server.listen(path), 'listening');
    const command = ['socat', `TCP4-LISTEN:${port},bind=${LOOPBACK},fork,reuseaddr,nodelay`, `UNIX-CONNECT:${path}`];
    await machine.daemon(`relay-${port}`, command, () => machine.expectListener(port));
    return relay;
  }

  static async outOf(machine: Machine, port: number, folder: string): Promise<Relay> {
    const path = join(folder, `${machine.name}-${port}.sock`);
    const relay = new Relay({ path });
    await once(relay.#server.listen(port, LOOPBACK), 'listening');
    const command = ['socat', `UNIX-LISTEN:${path},fork`, `TCP4:${LOOPBACK}:${port},nodelay`];
    await machine.daemon(`relay-${port}`, command, () => accepts(path));
    return relay;
  }

  /** Breaks its connections, and takes no new one until the action has ended. */
  async whileCut<T>(action: () => T | Promise<T>): Promise<T> {
    this.#cut = true;
    for (const socket of this.#sockets) socket.destroy();
    try {
      return await action();
    } finally {
      this.#cut = false;
    }
  }

  stop(): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #serve(client: Socket): void {
    if (this.#cut) return void client.destroy();
    const server = connect({ ...this.#target, allowHalfOpen: true });
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      this.#sockets.add(from);
      from.on('error', () => to.destroy()).on('close', () => this.#sockets.delete(from));
      from.pipe(to);
    }
  }
}
