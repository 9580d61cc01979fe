// Requests that keep arriving whatever becomes of the earlier ones, and a record of what their replies promised.
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, type TestCloud } from '@deuteron/testing';
import { type Outcome, outcomeOf, RECOVERY_BOUND_MS, REPLY_BOUND_MS, report, timed } from './outcomes.ts';

const INTERVAL_MS = 80;
const MOST_IN_FLIGHT = 200;
const BURST_ROUNDS = 5;
const FIRST_PORTS = 40;
const FEWEST_PORTS = 20;
const CYCLE = ['create', 'update', 'read', 'delete'] as const;

type Verb = (typeof CYCLE)[number];
export type Replies = Record<Verb, Outcome[]>;

/** The least that holds the path of a write, with its notification. */
export const WRITE_PATH = { chassis: [], services: ['api-gateway', 'ovn-translator', 'maintenance'] };

export const UNHARMED: Replies = { create: ['done'], update: ['done'], delete: ['done'], read: ['done'] };
/** A create is `unsure` only if undoing it takes MariaDB longer than the reply can wait. */
export const WITHOUT_OVN: Replies = { ...UNHARMED, create: ['done', 'refused', 'unsure'], update: ['done', 'stored'] };

interface Port {
  /** Its description, by which it is found even if the reply to its creation was lost. */
  label: string;
  id?: string;
  address?: string;
  /** Its name is the number of the write that set it, from 0 for the create. */
  writes: { verb: Verb; outcome?: Outcome; sentAt: number; answeredAt?: number }[];
}

const isCertain = (outcome?: Outcome) => outcome === 'done' || outcome === 'stored';
const isPossible = (outcome?: Outcome) => outcome !== 'refused';

/** Creates, renames, lists and deletes the ports of one network. */
export class Load {
  readonly requests: { verb: Verb; outcome: Outcome; sentAt: number; ms: number }[] = [];
  readonly #ports: Port[] = [];
  /** Those whose state is known and that no request is about. */
  readonly #idle: Port[] = [];
  readonly #inFlight = new Set<Promise<unknown>>();
  readonly #errors: unknown[] = [];
  #timer?: NodeJS.Timeout;

  private constructor(
    private readonly cloud: TestCloud,
    readonly user,
    readonly network,
    private readonly readsBack: boolean,
  ) {}

  /** `readsBack` looks for each write in Northbound right after its reply. */
  static async start(cloud: TestCloud, { readsBack = true } = {}): Promise<Load> {
    const user = cloud.member('alice');
    const { network } = await eventually(() => user.networkWithSubnet({ cidr: '10.0.0.0/22' }));
    const load = new Load(cloud, user, network, readsBack);
    await Promise.all(Array.from({ length: FIRST_PORTS }, () => load.#create()));
    let turn = 0;
    load.#timer = setInterval(() => load.#send(CYCLE[turn++ % CYCLE.length]), INTERVAL_MS).unref();
    await load.untilServed();
    load.requests.length = 0;
    return load;
  }

  /** Waits until, for each verb, a request that is sent from now on has had the given outcome. */
  async untilAnswered(wanted: Partial<Record<Verb, Outcome>>): Promise<void> {
    const since = performance.now();
    if (wanted.delete) this.#send('delete', 0);
    await eventually(() => {
      const seen = this.requests.filter(({ sentAt }) => sentAt >= since).map((each) => `${each.verb} ${each.outcome}`);
      expect([...new Set(seen)]).toEqual(expect.arrayContaining(Object.entries(wanted).map((pair) => pair.join(' '))));
    });
  }

  untilServed(): Promise<void> {
    return this.untilAnswered({ create: 'done', update: 'done', read: 'done' });
  }

  /** So that a fault of a moment finds writes under way. */
  burst(): void {
    for (let round = 0; round < BURST_ROUNDS; round++) for (const verb of CYCLE) this.#send(verb);
  }

  /** Lets a fault last for a time that no condition marks, such as longer than any request may take. */
  runFor(ms: number): Promise<void> {
    return sleep(ms);
  }

  /** Call it the moment the broken part is back. Ends the load, and checks every promise that holds through any fault. */
  async expectRecovery(fault: string, allowed: Replies): Promise<void> {
    const back = performance.now();
    await this.untilServed().finally(() => clearInterval(this.#timer));
    await Promise.all(this.#inFlight);
    await this.cloud.settled('ovn');
    await eventually(async () => expect(await this.cloud.plan()).toEqual([]));
    const recoveredMs = performance.now() - back;
    await this.cloud.settled('notifications');
    const announcedMs = performance.now() - back;
    const slowestReplyMs = Math.max(...this.requests.map(({ ms }) => ms));
    const failed = this.requests.filter(({ outcome }) => outcome !== 'done').length;
    report(fault, { requests: this.requests.length, failed, slowestReplyMs, recoveredMs, announcedMs });

    expect(this.#errors).toEqual([]);
    expect(this.requests.filter(({ verb, outcome }) => !allowed[verb].includes(outcome))).toEqual([]);
    const stored = await this.user.ports.list({ network_id: this.network.id, device_owner: '' });
    await this.#expectNothingLost(stored);
    this.#expectNoAddressTwice(stored);
    expect(slowestReplyMs).toBeLessThan(REPLY_BOUND_MS);
    expect(recoveredMs).toBeLessThan(RECOVERY_BOUND_MS);
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }

  /** Deletes leave some ports for the updates, since an outage stops the supply. */
  #send(verb: Verb, spared = verb === 'delete' ? FEWEST_PORTS : 0): void {
    if (this.#inFlight.size >= MOST_IN_FLIGHT) return;
    if ((verb === 'update' || verb === 'delete') && this.#idle.length <= spared) return;
    const sending = (verb === 'create' ? this.#create() : verb === 'read' ? this.#read() : this.#change(verb))
      .catch((error) => this.#errors.push(error))
      .finally(() => this.#inFlight.delete(sending));
    this.#inFlight.add(sending);
  }

  async #create(): Promise<void> {
    const port: Port = { label: `${this.network.id} ${this.#ports.length}`, writes: [] };
    this.#ports.push(port);
    const body = { port: { network_id: this.network.id, description: port.label, name: '0' } };
    const { outcome, reply } = await this.#write(port, 'create', 'POST', 'ports', body);
    if (outcome !== 'done') return;
    Object.assign(port, { id: reply.body.port.id, address: reply.body.port.fixed_ips[0].ip_address });
    await this.#expectInNorthbound(port, '0');
    this.#idle.push(port);
  }

  async #change(verb: 'update' | 'delete'): Promise<void> {
    const port = this.#idle.shift();
    const [path, name] = [`ports/${port.id}`, String(port.writes.length)];
    const { outcome } = await (verb === 'update'
      ? this.#write(port, verb, 'PUT', path, { port: { name } })
      : this.#write(port, verb, 'DELETE', path));
    if (verb === 'update' && outcome === 'done') await this.#expectInNorthbound(port, name);
    if (outcome === 'refused' || (verb === 'update' && isCertain(outcome))) this.#idle.push(port);
  }

  async #read(): Promise<void> {
    await this.#request('read', 'GET', `ports?network_id=${this.network.id}&fields=id`);
  }

  async #write(port: Port, verb: Verb, method: string, path: string, body?: object) {
    const write: Port['writes'][number] = { verb, sentAt: performance.now() };
    port.writes.push(write);
    const answered = await this.#request(verb, method, path, body);
    Object.assign(write, { outcome: answered.outcome, answeredAt: performance.now() });
    return answered;
  }

  async #request(verb: Verb, method: string, path: string, body?: object) {
    const { reply, sentAt, ms } = await timed(this.user, method, path, body);
    const outcome = reply ? outcomeOf(reply) : 'lost';
    this.requests.push({ verb, outcome, sentAt, ms });
    return { outcome, reply };
  }

  /** Reads right after the reply, as Octavia's driver does. A fault may have taken Northbound away in between. */
  async #expectInNorthbound(port: Port, name: string): Promise<void> {
    if (!this.readsBack) return;
    const row = await this.cloud.northbound.portOf(port.id).catch(() => null);
    if (row !== null) expect(row?.external_ids['neutron:port_name']).toBe(name);
  }

  /** Each port is as its last certain write left it, or as a later possible one did; and so say OVN and the bus. */
  async #expectNothingLost(stored): Promise<void> {
    const rows = await this.cloud.northbound.rows('Logical_Switch_Port', {
      external_ids: { 'neutron:network_name': `neutron-${this.network.id}`, 'neutron:device_owner': '' },
    });
    expect(rows.map(({ name, external_ids }) => `${name} ${external_ids['neutron:port_name']}`).sort()).toEqual(
      stored.map(({ id, name }) => `${id} ${name}`).sort(),
    );

    const ends = (await this.cloud.notifications(this.network)).filter(({ event_type }) =>
      /^port\..*\.end$/.test(event_type),
    );
    const announced = Map.groupBy(ends, ({ payload }) => payload.port.description);
    for (const { label, writes } of this.#ports) {
      const found = stored.filter(({ description }) => description === label).map(({ name }) => name);
      const states = writes.map(({ verb }, index) => (verb === 'delete' ? [] : [String(index)]));
      const lastCertain = writes.findLastIndex(({ outcome }) => isCertain(outcome));
      const possible = states.filter((_, index) => index >= lastCertain && isPossible(writes[index].outcome));
      const story = { label, writes };
      expect({ story, possible: lastCertain < 0 ? [[], ...possible] : possible }).toEqual({
        story,
        possible: expect.arrayContaining([found]),
      });

      const heard = (announced.get(label) ?? []).map(({ event_type, payload }) =>
        event_type === 'port.delete.end' ? 'delete' : payload.port.name,
      );
      const committed = writes.flatMap(({ verb, outcome }, index) => {
        const shows = verb === 'delete' ? found.length === 0 : found[0] === String(index);
        return isCertain(outcome) || (isPossible(outcome) && shows) ? [verb === 'delete' ? verb : String(index)] : [];
      });
      // A create that was announced before it could be undone has its deletion announced too.
      const undoneLate = writes[0].outcome === 'unsure' && heard.length > 0 && found.length === 0;
      expect({ story, heard: [...new Set(heard)] }).toEqual({ story, heard: undoneLate ? ['0', 'delete'] : committed });
    }
  }

  #expectNoAddressTwice(stored): void {
    const addresses = stored.map(({ fixed_ips }) => fixed_ips[0].ip_address);
    expect(new Set(addresses).size).toBe(addresses.length);

    const given = this.#ports.filter(({ address }) => address);
    for (const holders of Map.groupBy(given, ({ address }) => address).values()) {
      holders.sort((a, b) => a.writes[0].answeredAt - b.writes[0].answeredAt);
      holders.slice(1).forEach((next, index) => {
        const release = holders[index].writes.find(({ verb, outcome }) => verb === 'delete' && isPossible(outcome));
        expect(release?.sentAt).toBeLessThan(next.writes[0].answeredAt);
      });
    }
  }
}
