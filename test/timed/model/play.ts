import type { TestCloud } from '@deuteron/testing';
import type { Random } from './random.ts';
import type { Thing, World } from './world.ts';

/** Ends a move that needs an object of a kind that there is none of. */
export class NothingToPick extends Error {}

/** The cloud stays small, so that moves keep meeting the same objects. */
const MOST = { networks: 5, subnets: 9, ports: 24, routers: 3, floatingips: 6, 'security-group-rules': 12 };
const MOST_OF_OTHERS = 4;

export const HOSTS = ['compute1', 'compute2'];

/** What a move has at hand. */
export class Play {
  constructor(
    readonly cloud: TestCloud,
    readonly world: World,
    readonly random: Random,
    /** The ids of the external networks. */
    readonly outside: string[],
  ) {}

  pick(kind: string, fits: (shown) => unknown = () => true): Thing {
    const thing = this.random.oneOf(this.world.all(kind).filter(({ shown }) => fits(shown)));
    if (!thing) throw new NothingToPick();
    return thing;
  }

  /** An id, or `null` to let go of one. */
  idOrNull(kind: string): string | null {
    return this.random.chance(30) ? null : (this.random.oneOf(this.world.all(kind))?.id ?? null);
  }

  someIds(kind: string): string[] {
    return this.random.someOf(this.world.all(kind)).map(({ id }) => id);
  }

  create(kind: string, attributes: object = {}, diesWith?: Thing[]) {
    if (this.world.all(kind).length >= (MOST[kind] ?? MOST_OF_OTHERS)) throw new NothingToPick();
    return this.world.create(kind, attributes, diesWith);
  }

  /** Updates with one of several patches. */
  change(thing: Thing, ...patches: (() => object)[]): Promise<boolean> {
    return this.world.update(thing, this.random.oneOf(patches)());
  }

  act(thing: Thing, action: string, body: object) {
    return this.world.send('PUT', `${thing.kind}/${thing.id}/${action}`, body);
  }

  async list(kind: string, query: string) {
    return Object.values((await this.world.send('GET', `${kind}?${query}`)) ?? {})[0] ?? [];
  }

  async plug(port: Thing, host: string): Promise<true> {
    this.world.journal.push(`plug ${port.id} on ${host}`);
    await this.cloud.plug(port, host);
    return true;
  }

  async unplug(port: Thing, host: string): Promise<true> {
    this.world.journal.push(`unplug ${port.id} on ${host}`);
    await this.cloud.unplug(port, host);
    return true;
  }

  word(): string {
    return `name${this.random.between(1, 9)}`;
  }

  /** One of a few, so that allowed address pairs meet fixed addresses and make virtual ports. */
  addressIn({ shown }: Thing): string {
    return shown.cidr.replace(/0?\/\d+$/, String(this.random.between(2, 9)));
  }
}
