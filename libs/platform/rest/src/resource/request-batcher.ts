import { createLogger, Unavailable, withRequestId } from '@deuteron/platform/runtime';
import type { Caller } from '../caller.js';
import { NotFollowedThrough } from '../writes.js';

const log = createLogger('api');

/** One batch can be in SQL while the other waits for Northbound. */
const CONCURRENT_BATCHES = 2;
/** A batch starts after this long even if the others still run, so that a slow one delays nobody else by more. */
const MAX_WAIT_MS = 50;
const MAX_BATCH_SIZE = 100;

interface Member<Request, Result> extends PromiseWithResolvers<Result> {
  readonly request: Request;
}

interface CallerQueue<Request, Result> {
  readonly waiting: Member<Request, Result>[];
  running: number;
  timer?: NodeJS.Timeout;
}

export type Several<T> = readonly [T, ...T[]];

/**
 * Lets the requests that one caller has waiting share a transaction, whose cost hardly depends on how many objects it
 * writes. Nothing waits while fewer than `CONCURRENT_BATCHES` run. If a batch is refused, each of its requests is run
 * alone and gets its own answer.
 */
export class RequestBatcher<Request extends { readonly caller: Caller }, Result> {
  readonly #queues = new Map<string, CallerQueue<Request, Result>>();

  /** `write` carries out all of the requests or none, and resolves to their results in order. */
  constructor(private readonly write: (requests: Several<Request>) => Promise<readonly Result[]>) {}

  add(request: Request): Promise<Result> {
    const key = JSON.stringify(request.caller.authority.credentials);
    const queue = this.#queues.get(key) ?? { waiting: [], running: 0 };
    const member = { request, ...Promise.withResolvers<Result>() };
    this.#queues.set(key, queue);
    queue.waiting.push(member);
    if (queue.running < CONCURRENT_BATCHES || queue.waiting.length === MAX_BATCH_SIZE) this.#startBatch(key, queue);
    else queue.timer ??= setTimeout(() => this.#startBatch(key, queue), MAX_WAIT_MS);
    return member.promise;
  }

  #startBatch(key: string, queue: CallerQueue<Request, Result>): void {
    const [first, ...others] = queue.waiting.splice(0);
    clearTimeout(queue.timer);
    queue.timer = undefined;
    if (!first) return;
    queue.running++;
    void this.#run(first, others).then(() => {
      if (--queue.running < CONCURRENT_BATCHES) this.#startBatch(key, queue);
      if (queue.running === 0) this.#queues.delete(key);
    });
  }

  #run(first: Member<Request, Result>, others: readonly Member<Request, Result>[]): Promise<void> {
    const members = [first, ...others];
    return withRequestId(first.request.caller.requestId, async () => {
      if (others.length > 0)
        log.info({ request_ids: others.map(({ request }) => request.caller.requestId) }, 'Sharing a transaction');
      try {
        const results = await this.write([first.request, ...others.map(({ request }) => request)]);
        results.forEach((result, index) => members[index]?.resolve(result));
      } catch (error) {
        const final = others.length === 0 || error instanceof Unavailable || error instanceof NotFollowedThrough;
        if (final) for (const { reject } of members) reject(error);
        else await Promise.all(members.map((member) => this.#run(member, [])));
      }
    });
  }
}
