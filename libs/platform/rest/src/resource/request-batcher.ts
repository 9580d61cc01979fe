import { createLogger, Unavailable, withRequestId } from '@deuteron/platform/runtime';
import type { Caller } from '../caller.js';
import { NotFollowedThrough } from '../writes.js';
import { Batches, type Several } from './batches.js';

export type { Several };

const log = createLogger('api');

/** One batch can be in SQL while the other waits for Northbound. */
const CONCURRENT_BATCHES = 2;

interface Member<Request, Result> extends PromiseWithResolvers<Result> {
  readonly request: Request;
}

/**
 * Lets the requests that one caller has waiting share a transaction, whose cost hardly depends on how many objects it
 * writes. Nothing waits while fewer than `CONCURRENT_BATCHES` run. If a batch is refused, each of its requests is run
 * alone and gets its own answer.
 */
export class RequestBatcher<Request extends { readonly caller: Caller }, Result> {
  readonly #batches = new Batches<Member<Request, Result>>(CONCURRENT_BATCHES, ([first, ...others]) =>
    this.#run(first, others),
  );

  /** `write` carries out all of the requests or none, and resolves to their results in order. */
  constructor(private readonly write: (requests: Several<Request>) => Promise<readonly Result[]>) {}

  add(request: Request): Promise<Result> {
    const member = { request, ...Promise.withResolvers<Result>() };
    this.#batches.add(JSON.stringify(request.caller.authority.credentials), member);
    return member.promise;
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
