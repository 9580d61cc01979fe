// The model: which objects the replies so far say exist, and with which description.
import { setTimeout as sleep } from 'node:timers/promises';
import type { User } from '@deuteron/testing';
import { type Outcome, outcomeOf, REPLY_BOUND_MS, timed } from '../outcomes.ts';

const PAUSE_AFTER_FAILURE_MS = 100;

export interface Thing {
  /** Its collection, such as `ports`. */
  kind: string;
  id: string;
  /** As last seen, which may be out of date: a request that is built on that is a fair one too. */
  shown;
  state: 'present' | 'gone' | 'unsure';
  descriptions: string[];
  /** Deleting any of these deletes it. */
  diesWith: Thing[];
  busy?: boolean;
}

const pluralOf = (kind: string) => kind.split('/').at(-1).replaceAll('-', '_');
const singularOf = (kind: string) => pluralOf(kind).replace(/ies$/, 'y').replace(/s$/, '');

function stateOf({ state, diesWith }: Thing): Thing['state'] {
  const states = [state, ...diesWith.map(stateOf)];
  return states.includes('gone') ? 'gone' : states.includes('unsure') ? 'unsure' : 'present';
}

export class World {
  /** Every request since the last comparison, for the report of a failure. */
  readonly journal: string[] = [];
  readonly tally = { requests: 0, accepted: 0, slowestReplyMs: 0 };
  #things: Thing[] = [];
  readonly #kinds = new Set<string>();
  /** What creates with an unknown outcome would die with, by their description. */
  readonly #unconfirmed = new Map<string, Thing[]>();
  readonly #faults: string[] = [];
  #marks = 0;

  constructor(readonly user: User) {}

  all(kind: string): Thing[] {
    return this.#things.filter((thing) => thing.kind === kind && stateOf(thing) !== 'gone');
  }

  /** A request that the API turns down with a 4xx counts as refused: most random requests make no sense. */
  async call(method: string, path: string, body?: object): Promise<{ outcome: Outcome; body? }> {
    const { reply, ms } = await timed(this.user, method, path, body).catch((error) => {
      this.#faults.push(error.message);
      return { reply: undefined, ms: 0 };
    });
    const error = reply?.body?.NeutronError;
    const made = method === 'POST' && reply?.status === 201 ? Object.values(reply.body)[0].id : '';
    const line = `${method} ${path} ${JSON.stringify(body) ?? ''} -> ${reply?.status} ${error?.message ?? made}`;
    this.journal.push(line);
    if (ms > REPLY_BOUND_MS) this.#faults.push(`${line} took ${ms} ms`);
    // An outage is an excuse. A key that Northbound rejects is not.
    const excused = !reply || reply.status < 500 || (reply.status === 503 && !/did not take/.test(error.message));
    if (!excused) this.#faults.push(line);
    const outcome = !reply || !excused ? 'lost' : error && reply.status < 500 ? 'refused' : outcomeOf(reply);

    this.tally.requests++;
    this.tally.accepted += Number(outcome === 'done');
    this.tally.slowestReplyMs = Math.max(this.tally.slowestReplyMs, ms);
    if (!reply || reply.status === 503) await sleep(PAUSE_AFTER_FAILURE_MS);
    return { outcome, body: reply?.body };
  }

  async create(kind: string, attributes: object, diesWith: Thing[] = []): Promise<Thing | undefined> {
    const description = this.#mark();
    this.#kinds.add(kind);
    const { outcome, body } = await this.call('POST', kind, { [singularOf(kind)]: { ...attributes, description } });
    if (outcome === 'done') return this.#adopt(kind, body[singularOf(kind)], diesWith);
    if (outcome !== 'refused') this.#unconfirmed.set(description, diesWith);
  }

  async update(thing: Thing, attributes: object): Promise<boolean> {
    const [description, singular] = [this.#mark(), singularOf(thing.kind)];
    const { outcome, body } = await this.#change(thing, 'PUT', { [singular]: { ...attributes, description } });
    if (outcome === 'done') thing.shown = body[singular];
    if (outcome === 'done' || outcome === 'stored') thing.descriptions = [description];
    else if (outcome !== 'refused') thing.descriptions.push(description);
    return outcome === 'done';
  }

  async delete(thing: Thing): Promise<boolean> {
    const { outcome } = await this.#change(thing, 'DELETE');
    if (outcome !== 'refused') thing.state = outcome === 'done' || outcome === 'stored' ? 'gone' : 'unsure';
    return outcome === 'done';
  }

  /** For what the model does not follow, such as an action or a nested rule. Resolves to the reply, if it is a success. */
  async send(method: string, path: string, body?: object) {
    const answer = await this.call(method, path, body);
    return answer.outcome === 'done' ? (answer.body ?? {}) : undefined;
  }

  /** Compares the model with what the API lists, and then takes the API's word for what was unsure. */
  async compare(): Promise<void> {
    const faults = this.#faults.splice(0);
    const before = this.#things.map((thing) => ({ thing, state: stateOf(thing) }));
    for (const kind of this.#kinds) {
      const listed = new Map((await this.user.collection(kind).list()).map((shown) => [shown.id, shown]));
      for (const { thing, state } of before.filter((each) => each.thing.kind === kind)) {
        const shown = listed.get(thing.id);
        listed.delete(thing.id);
        if (state === (shown ? 'gone' : 'present')) faults.push(`${kind}/${thing.id} should be ${state}`);
        if (shown && !thing.descriptions.includes(shown.description)) {
          faults.push(`${kind}/${thing.id} has ${shown.description}, not ${thing.descriptions.join(' or ')}`);
        }
        Object.assign(
          thing,
          shown ? { state: 'present', shown, descriptions: [shown.description] } : { state: 'gone' },
        );
      }
      for (const shown of listed.values().filter(({ description }) => /^write \d+$/.test(description))) {
        if (!this.#unconfirmed.has(shown.description)) faults.push(`${kind}/${shown.id} was refused, and exists`);
        this.#adopt(kind, shown, this.#unconfirmed.get(shown.description) ?? []);
      }
    }
    this.#things = this.#things.filter(({ state }) => state === 'present');
    expect(faults).toEqual([]);
  }

  /** One write to an object at a time, so that the model knows their order. Requests that only refer to it do race. */
  async #change(thing: Thing, method: string, body?: object): ReturnType<World['call']> {
    if (thing.busy) return { outcome: 'refused' };
    thing.busy = true;
    return this.call(method, `${thing.kind}/${thing.id}`, body).finally(() => (thing.busy = false));
  }

  #adopt(kind: string, shown, diesWith: Thing[]): Thing {
    const thing: Thing = { kind, id: shown.id, shown, state: 'present', descriptions: [shown.description], diesWith };
    this.#things.push(thing);
    return thing;
  }

  #mark(): string {
    return `write ${++this.#marks}`;
  }
}
