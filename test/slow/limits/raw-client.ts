import { once } from 'node:events';
import { connect, type Socket } from 'node:net';

/** One connection to a gateway, for the requests that an HTTP library would not send. */
export class RawClient implements Disposable {
  readonly socket: Socket;
  readonly closed: Promise<unknown>;
  received = '';

  constructor(url: string) {
    const { hostname, port } = new URL(url);
    this.socket = connect(Number(port), hostname).setEncoding('utf8');
    this.socket.on('data', (text) => (this.received += text)).on('error', () => undefined);
    this.closed = new Promise((resolve) => this.socket.on('close', resolve));
  }

  /** Resolves once the kernel has taken all of it, and rejects if the gateway hangs up first. */
  send(data: string | Buffer): Promise<void> {
    return new Promise((resolve, reject) => this.socket.write(data, (error) => (error ? reject(error) : resolve())));
  }

  sendHead(request: string, headers: Record<string, string | number>): Promise<void> {
    const lines = Object.entries({ host: 'gateway', ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
    return this.send(`${request} HTTP/1.1\r\n${lines.join('')}\r\n`);
  }

  async status(): Promise<number> {
    while (this.received === '') await once(this.socket, 'data');
    return Number(this.received.split(' ')[1]);
  }

  [Symbol.dispose](): void {
    this.socket.destroy();
  }
}
