import { setTimeout as sleep } from 'node:timers/promises';
import { nb, type Northbound } from '@deuteron/ovn-schema';
import type { Monitor, OvsdbClient } from '@deuteron/platform/ovsdb';
import { Task, Unavailable } from '@deuteron/platform/runtime';

export const NORTHBOUND_MONITOR = { NB_Global: { columns: ['nb_cfg'] } } as const satisfies Monitor<Northbound>;

/**
 * Raises `nb_cfg`, which ovn-northd copies to Southbound and every agent echoes. An agent dies by missing two pings,
 * so each must be in Southbound for a whole interval before the next: otherwise an outage of OVN's own services
 * would end with every agent counted dead.
 */
export class Pinger extends Task {
  private dueAt = 0;

  constructor(
    private readonly northbound: OvsdbClient<Northbound, typeof NORTHBOUND_MONITOR>,
    private readonly pingInSouthbound: () => number,
    private readonly intervalMs: number,
  ) {
    super('ping chassis', (signal) => this.pingWhenDue(signal), { everyMs: 0 });
  }

  /** A term often begins with Southbound's return, when the chassis have yet to reconnect. */
  override start(): void {
    this.postpone();
    super.start();
  }

  /** For when a ping reaches Southbound, whoever sent it. */
  postpone(): void {
    this.dueAt = performance.now() + this.intervalMs;
  }

  private async pingWhenDue(signal: AbortSignal): Promise<void> {
    while (performance.now() < this.dueAt) await sleep(Math.ceil(this.dueAt - performance.now()), null, { signal });
    this.northbound.assertReady();
    const global = this.northbound.table('NB_Global').first();
    if (global?.nb_cfg !== this.pingInSouthbound()) {
      throw new Unavailable('ovn-northd', 'it has not passed the last ping on to Southbound');
    }
    const checkedAt = new Date().toISOString().replace('T', ' ').replace('Z', '000+00:00');
    await this.northbound.transact([
      nb.mutate('NB_Global', global._uuid, [['nb_cfg', '+=', 1]]),
      nb.setKeys('NB_Global', global._uuid, 'external_ids', { 'neutron:liveness_check_at': checkedAt }),
    ]);
    this.postpone();
  }
}
