/** A batch starts after this long even if the others still run, so that a slow one delays nobody else by more. */
const MAX_WAIT_MS = 50;
const MAX_BATCH_SIZE = 100;

export type Several<T> = readonly [T, ...T[]];

interface Queue<Member> {
  readonly waiting: Member[];
  running: number;
  timer?: NodeJS.Timeout;
}

/**
 * Runs together the members that wait under one key. Nothing waits while fewer than `concurrent` batches of its key
 * run, and nothing joins a batch that has started.
 */
export class Batches<Member> {
  readonly #queues = new Map<string, Queue<Member>>();

  /** `run` tells each member its outcome, and never rejects. */
  constructor(
    private readonly concurrent: number,
    private readonly run: (members: Several<Member>) => Promise<void>,
  ) {}

  add(key: string, member: Member): void {
    const queue = this.#queues.get(key) ?? { waiting: [], running: 0 };
    this.#queues.set(key, queue);
    queue.waiting.push(member);
    if (queue.running < this.concurrent || queue.waiting.length === MAX_BATCH_SIZE) this.#start(key, queue);
    else queue.timer ??= setTimeout(() => this.#start(key, queue), MAX_WAIT_MS);
  }

  #start(key: string, queue: Queue<Member>): void {
    const [first, ...others] = queue.waiting.splice(0);
    clearTimeout(queue.timer);
    queue.timer = undefined;
    if (first === undefined) return;
    queue.running++;
    void this.run([first, ...others]).then(() => {
      if (--queue.running < this.concurrent) this.#start(key, queue);
      if (queue.running === 0) this.#queues.delete(key);
    });
  }
}
