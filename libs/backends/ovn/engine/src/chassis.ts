import { openSouthbound, settingsOf, type ChassisSettings, type SouthboundRow } from '@deuteron/ovn-schema';
import { Unavailable, type Config } from '@deuteron/platform/runtime';

export interface Chassis extends ChassisSettings {
  readonly name: string;
  readonly hostname: string;
}

const MONITOR = { Chassis: { columns: ['name', 'hostname', 'other_config'] } } as const;

function chassisOf(row: SouthboundRow<typeof MONITOR, 'Chassis'>): Chassis {
  return { name: row.name, hostname: row.hostname, ...settingsOf(row) };
}

/** Southbound's chassis. During an outage the last known ones are used. */
export class ChassisDirectory {
  readonly client;
  readonly #listeners = new Set<() => void>();
  #all: readonly Chassis[] | undefined;

  constructor(config: Config) {
    this.client = openSouthbound(config, MONITOR);
    this.client.onReadyChange((ready) => {
      if (ready) this.#refresh();
    });
    this.client.table('Chassis').onChange(() => this.#refresh());
  }

  get all(): readonly Chassis[] {
    if (!this.#all) throw new Unavailable('OVN_Southbound', 'its chassis have not been read yet');
    return this.#all;
  }

  /** Not called for the first load. */
  onChange(listener: () => void): void {
    this.#listeners.add(listener);
  }

  #refresh(): void {
    const before = this.#all;
    this.#all = Array.from(this.client.table('Chassis'), chassisOf).sort((a, b) => a.name.localeCompare(b.name));
    if (before && JSON.stringify(before) !== JSON.stringify(this.#all))
      for (const listener of this.#listeners) listener();
  }
}
