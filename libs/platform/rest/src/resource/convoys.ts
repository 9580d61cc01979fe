import { createLogger, Unavailable, withRequestId } from '@deuteron/platform/runtime';
import type { Caller } from '../caller.js';
import { NotFollowedThrough } from '../writes.js';

const log = createLogger('api');

/** One convoy can be in SQL while the other waits for Northbound. */
const LANES = 2;
/** A convoy leaves after this long even if no lane is free, so that a slow one delays nobody else by more. */
const PATIENCE_MS = 50;
const MOST_MEMBERS = 100;

interface Member<Order, Result> extends PromiseWithResolvers<Result> {
  readonly order: Order;
}

interface Road<Order, Result> {
  readonly waiting: Member<Order, Result>[];
  underWay: number;
  timer?: NodeJS.Timeout;
}

export type Several<T> = readonly [T, ...T[]];

/**
 * Lets the requests that one caller has waiting share a transaction, whose cost hardly depends on how many objects it
 * writes. Nothing waits while a lane is free. If any member is refused, each goes alone and gets its own answer.
 */
export class Convoys<Order extends { readonly caller: Caller }, Result> {
  readonly #roads = new Map<string, Road<Order, Result>>();

  /** `write` carries out all of the orders or none, and resolves to their results in order. */
  constructor(private readonly write: (orders: Several<Order>) => Promise<readonly Result[]>) {}

  join(order: Order): Promise<Result> {
    const key = JSON.stringify(order.caller.authority.credentials);
    const road = this.#roads.get(key) ?? { waiting: [], underWay: 0 };
    const member = { order, ...Promise.withResolvers<Result>() };
    this.#roads.set(key, road);
    road.waiting.push(member);
    if (road.underWay < LANES || road.waiting.length === MOST_MEMBERS) this.#depart(key, road);
    else road.timer ??= setTimeout(() => this.#depart(key, road), PATIENCE_MS);
    return member.promise;
  }

  #depart(key: string, road: Road<Order, Result>): void {
    const [first, ...others] = road.waiting.splice(0);
    clearTimeout(road.timer);
    road.timer = undefined;
    if (!first) return;
    road.underWay++;
    void this.#travel(first, others).then(() => {
      if (--road.underWay < LANES) this.#depart(key, road);
      if (road.underWay === 0) this.#roads.delete(key);
    });
  }

  #travel(first: Member<Order, Result>, others: readonly Member<Order, Result>[]): Promise<void> {
    const members = [first, ...others];
    return withRequestId(first.order.caller.requestId, async () => {
      if (others.length > 0)
        log.info({ request_ids: others.map(({ order }) => order.caller.requestId) }, 'Sharing a transaction');
      try {
        const results = await this.write([first.order, ...others.map(({ order }) => order)]);
        results.forEach((result, index) => members[index]?.resolve(result));
      } catch (error) {
        const final = others.length === 0 || error instanceof Unavailable || error instanceof NotFollowedThrough;
        if (final) for (const { reject } of members) reject(error);
        else await Promise.all(members.map((member) => this.#travel(member, [])));
      }
    });
  }
}
