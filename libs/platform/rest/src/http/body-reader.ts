import type { IncomingMessage } from 'node:http';
import type { Config } from '@deuteron/platform/runtime';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { ApiError, ServiceUnavailable } from '../errors.js';
import { ApiLimits, SizeLimitOptions } from '../options.js';

/** A body up to this size is always taken, so that a flood of large ones does not hold up ordinary requests. */
const SMALL_BYTES = 16 * 1024;
/** The larger bodies that a gateway holds may add up to this many of the largest. */
const LARGEST_AT_ONCE = 16;

/** A reply that waits behind another on its connection is not told when that closes. */
function whenOver({ socket }: IncomingMessage, reply: FastifyReply, action: () => void): void {
  const over = (): void => {
    socket.off('close', over);
    reply.raw.off('finish', over);
    action();
  };
  socket.on('close', over);
  reply.raw.on('finish', over);
}

/** Reads request bodies as text, within a limit for each and a budget for all that have not been answered. */
class BodyReader {
  #held = 0;
  readonly #budget: number;
  readonly #largest: { bytes: number; option: string };

  constructor(config: Config) {
    const { max_body_bytes } = config.get(ApiLimits);
    const { max_request_body_size = Infinity } = config.get(SizeLimitOptions);
    this.#budget = LARGEST_AT_ONCE * max_body_bytes;
    this.#largest =
      max_request_body_size < max_body_bytes
        ? { bytes: max_request_body_size, option: '[oslo_middleware] max_request_body_size' }
        : { bytes: max_body_bytes, option: '[deuteron] max_body_bytes' };
  }

  read(request: IncomingMessage, reply: FastifyReply, done: (error: Error | null, text?: string) => void): void {
    const largest = this.#largest.bytes;
    const declared = Number(request.headers['content-length'] ?? 0);
    const chunks: Buffer[] = [];
    let [size, held] = [0, 0];

    const refuse = (error: Error): void => {
      // The rest is read and dropped: a client that is cut off while it sends seldom sees the answer.
      request.off('data', take).off('end', finish).resume();
      chunks.length = 0;
      done(error);
    };
    const take = (chunk: Buffer): void => {
      chunks.push(chunk);
      size += chunk.length;
      if (size <= Math.min(SMALL_BYTES, largest)) return;
      if (held === 0) whenOver(request, reply, () => (this.#held -= held));
      this.#held += size - held;
      held = size;
      if (size > largest) refuse(this.#tooLarge());
      else if (this.#held > this.#budget)
        refuse(new ServiceUnavailable('The server has more large requests than it can hold. Try again shortly.'));
    };
    const finish = (): void => done(null, Buffer.concat(chunks.splice(0)).toString());

    if (declared > largest) refuse(this.#tooLarge());
    else request.on('data', take).on('end', finish);
  }

  #tooLarge(): ApiError {
    const message = `The body is larger than ${this.#largest.bytes} bytes, the limit in ${this.#largest.option}.`;
    return new ApiError(413, 'HTTPRequestEntityTooLarge', message);
  }
}

/** Bodies are JSON whatever their Content-Type says, and are parsed only once the sender is known. */
export function readBodiesAsText(fastify: FastifyInstance, config: Config): void {
  const reader = new BodyReader(config);
  fastify.removeAllContentTypeParsers();
  // Fastify's own reading would close the connection on a refusal, so its parser is left with nothing to do.
  fastify.addContentTypeParser('*', (request, _payload, done) => done(null, request.body));
  fastify.addHook('preParsing', (request, reply, payload, done) => {
    if (request.method === 'GET' || request.method === 'HEAD') {
      done(null, payload);
      return;
    }
    reader.read(request.raw, reply, (error, text) => {
      request.body = text;
      done(error, payload);
    });
  });
}
