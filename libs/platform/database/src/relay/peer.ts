import type { Backoff } from '@deuteron/platform/runtime';

/** An item on its way to a peer. */
export interface Pending<Item> {
  readonly item: Item;
  readonly requestId: string | undefined;
  /** On the clock of `performance.now()`. */
  readonly committedAt: number;
}

/** What remains to be done of an item that failed, when no other item has to wait for it. */
export interface Postponed<Item> {
  readonly item: Item;
  /** One of its keys. The next item that has this key makes it obsolete. */
  readonly replacedBy: string;
}

/** What a `Relay` needs to know of the service that it delivers to. */
export interface Peer<Item> {
  /** Items that share a key are delivered in order. One that is set aside holds up those that have its first key. */
  keysOf(item: Item): readonly [string, ...string[]];
  /** Keys whose waiting items this one follows, without holding up their later ones. */
  parentsOf?(item: Item): readonly string[];
  /** Projects take turns. Without a project, commits do. */
  projectOf?(item: Item): string | undefined;
  /** For operators. `deuteron explain` finds an item by the ids in this text. */
  describe(item: Item): string;

  /** Resolves once the peer has the items, or has said that they can never apply. It may get them again. */
  deliver(items: readonly Pending<Item>[]): Promise<void>;
  /** How many calls of `deliver` run at once, not counting those that are slow. */
  readonly concurrency: number;
  /** How many run at once with those that are slow, so that an overloaded peer is not given ever more. Four times as many by default. */
  readonly mostCalls?: number;
  /** How many unrelated keys one call may get. A key that hangs delays the others in its call. */
  readonly keysPerCall: number;
  /** How many items of one key a call may get. */
  readonly itemsPerKey: number;

  /** Whether an error says nothing about the items. By default, every `Unavailable`. */
  isOutage?(error: unknown): boolean;
  postpone?(item: Item, error: unknown): Postponed<Item> | undefined;
  /** Between the attempts at an item that is set aside. */
  readonly backoff?: Backoff;
}
