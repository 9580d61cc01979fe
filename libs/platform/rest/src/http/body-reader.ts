import type { IncomingMessage } from 'node:http';
import { Unauthenticated } from '@deuteron/platform/identity';
import { Shares, type Config, type Release } from '@deuteron/platform/runtime';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { shareOf } from '../caller.js';
import { ApiError, ServiceUnavailable } from '../errors.js';
import { ApiLimits, PROJECT_PORTION, SizeLimitOptions } from '../options.js';
import type { Admission } from './admission.js';
import { whenOver } from './when-over.js';

/** A body up to this size is always taken, so that a flood of large ones does not hold up ordinary requests. */
const SMALL_BYTES = 16 * 1024;
/** The larger bodies that a gateway holds may add up to this many of the largest. */
const LARGEST_AT_ONCE = 16;

const REFUSALS = {
  capacity: 'The server has more large requests than it can hold. Try again shortly.',
  share: 'This project has more large requests under way than its share of the server. Send fewer at once.',
};

type Done = (error: Error | null, text?: string) => void;

/** Reads request bodies as text, within a limit for each and a budget for all that have not been answered. */
class BodyReader {
  readonly #budget: Shares;
  readonly #largest: { bytes: number; option: string };

  constructor(
    config: Config,
    private readonly admission: Admission,
  ) {
    const { max_body_bytes } = config.get(ApiLimits);
    const { max_request_body_size = Infinity } = config.get(SizeLimitOptions);
    this.#budget = new Shares(LARGEST_AT_ONCE * max_body_bytes, PROJECT_PORTION);
    this.#largest =
      max_request_body_size < max_body_bytes
        ? { bytes: max_request_body_size, option: '[oslo_middleware] max_request_body_size' }
        : { bytes: max_body_bytes, option: '[deuteron] max_body_bytes' };
  }

  /** A body that may be large is left unread until its sender is known. All unknown senders have one share. */
  read(request: FastifyRequest, reply: FastifyReply, done: Done): void {
    const declared = Number(request.headers['content-length'] ?? 0);
    const refuse = (error: Error): void => {
      request.raw.resume();
      done(error);
    };
    if (declared > this.#largest.bytes) {
      refuse(this.#tooLarge());
    } else if (declared > SMALL_BYTES || request.headers['transfer-encoding'] !== undefined) {
      this.#projectOf(request).then((project) => this.#read(request.raw, reply, project, done), refuse);
    } else {
      this.#read(request.raw, reply, undefined, done);
    }
  }

  async #projectOf(request: FastifyRequest): Promise<string | undefined> {
    try {
      return shareOf(await this.admission.authenticate(request));
    } catch (error) {
      if (error instanceof Unauthenticated) return undefined;
      throw error;
    }
  }

  #read(request: IncomingMessage, reply: FastifyReply, project: string | undefined, done: Done): void {
    const largest = this.#largest.bytes;
    const chunks: Buffer[] = [];
    let size = 0;
    let release: Release | undefined;
    const giveBack = (): void => {
      release?.();
      release = undefined;
    };

    const refuse = (error: Error): void => {
      // The rest is read and dropped: a client that is cut off while it sends seldom sees the answer.
      request.off('data', take).off('end', finish).resume();
      chunks.length = 0;
      giveBack();
      done(error);
    };
    const take = (chunk: Buffer): void => {
      chunks.push(chunk);
      size += chunk.length;
      if (size <= Math.min(SMALL_BYTES, largest)) return;
      if (!release) whenOver(reply, giveBack);
      giveBack();
      const exceeded = this.#budget.exceeded(project, size);
      if (size > largest) refuse(this.#tooLarge());
      else if (exceeded) refuse(new ServiceUnavailable(REFUSALS[exceeded]));
      else release = this.#budget.take(project, size);
    };
    const finish = (): void => done(null, Buffer.concat(chunks.splice(0)).toString());

    request.on('data', take).on('end', finish);
  }

  #tooLarge(): ApiError {
    const message = `The body is larger than ${this.#largest.bytes} bytes, the limit in ${this.#largest.option}.`;
    return new ApiError(413, 'HTTPRequestEntityTooLarge', message);
  }
}

/** Bodies are JSON whatever their Content-Type says, and are parsed only once the sender is known. */
export function readBodiesAsText(fastify: FastifyInstance, config: Config, admission: Admission): void {
  const reader = new BodyReader(config, admission);
  fastify.removeAllContentTypeParsers();
  // Fastify's own reading would close the connection on a refusal, so its parser is left with nothing to do.
  fastify.addContentTypeParser('*', (request, _payload, done) => done(null, request.body));
  fastify.addHook('preParsing', (request, reply, payload, done) => {
    if (request.method === 'GET' || request.method === 'HEAD') {
      done(null, payload);
      return;
    }
    reader.read(request, reply, (error, text) => {
      request.body = text;
      done(error, payload);
    });
  });
}
