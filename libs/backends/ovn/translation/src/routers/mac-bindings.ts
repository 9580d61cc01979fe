/**
 * Routers cache their neighbours in Southbound's MAC_Binding. When an address moves, an entry would send its traffic to the
 * former holder until it expires, so it is deleted. One that is missed during a failover still expires.
 */
import type { Comparison, NbRow } from '@deuteron/backends/ovn/engine';
import { ExternalId, sb } from '@deuteron/ovn-schema';
import type { Change } from '@deuteron/platform/ovsdb';
import { Task } from '@deuteron/platform/runtime';
import { routerPort } from './rows.js';

/** Southbound searches the whole table for each. */
const MAX_PER_TRANSACTION = 50;

const holderOf = (nat: NbRow<'NAT'> | undefined) =>
  nat && [nat.external_ip, nat.external_mac, nat.external_ids[ExternalId.routerName]].join();

export class StaleMacBindings {
  readonly #due: (readonly [column: 'ip' | 'mac', value: string])[] = [];
  readonly #task = new Task('delete stale MAC bindings', () => this.#flush());
  #subscriptions: (() => void)[] = [];

  constructor(private readonly ovn: Pick<Comparison, 'observed' | 'chassis'>) {}

  start(): void {
    const { observed } = this.ovn;
    this.#subscriptions = [
      observed.table('NAT').onChange((change) => this.#natChanged(change)),
      observed.table('Logical_Router_Port').onChange(({ old, row }) => {
        if (old && old.mac !== row?.mac && observed.ownerOf(routerPort, old)) this.#forget('mac', old.mac);
      }),
    ];
    this.#task.start();
  }

  async stop(): Promise<void> {
    for (const unsubscribe of this.#subscriptions.splice(0)) unsubscribe();
    await this.#task.stop();
  }

  #natChanged({ old, row }: Change<NbRow<'NAT'>>): void {
    const nat = row ?? old;
    if (nat && ExternalId.fipId in nat.external_ids && holderOf(old) !== holderOf(row))
      this.#forget('ip', nat.external_ip);
  }

  #forget(column: 'ip' | 'mac', value: string): void {
    this.#due.push([column, value]);
    this.#task.wake();
  }

  async #flush(): Promise<void> {
    while (this.#due.length > 0) {
      const batch = this.#due.slice(0, MAX_PER_TRANSACTION);
      await this.ovn.chassis.client.transact(
        batch.map(([column, value]) => sb.delete('MAC_Binding', [[column, '==', value]])),
      );
      this.#due.splice(0, batch.length);
    }
  }
}
