import { openSouthbound, settingsOf, type ChassisSettings, type SouthboundRow } from '@deuteron/ovn-schema';
import { IntOption, Section, Unavailable, type Config } from '@deuteron/platform/runtime';
import { Min } from 'class-validator';
import { Absences } from './absences.js';

@Section('deuteron')
export class ChassisOptions {
  @IntOption('Seconds for which a chassis that has left Southbound keeps its places as a host of gateways.')
  @Min(0)
  chassis_grace_period = 600;
}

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
  readonly #absences: Absences;
  #all: readonly Chassis[] | undefined;
  #clock: NodeJS.Timeout | undefined;
  #countsForUnseen = () => false;

  constructor(config: Config) {
    this.#absences = new Absences(config.get(ChassisOptions).chassis_grace_period);
    this.client = openSouthbound(config, MONITOR);
    this.client.onReadyChange((ready) => {
      clearInterval(this.#clock);
      if (!ready) return;
      this.#clock = setInterval(() => this.#passSecond(), 1000).unref();
      this.#refresh();
    });
    this.client.table('Chassis').onChange(() => this.#refresh());
  }

  get all(): readonly Chassis[] {
    if (!this.#all) throw new Unavailable('OVN_Southbound', 'its chassis have not been read yet');
    return this.#all;
  }

  /** Whether a chassis is missing from Southbound, and within its grace period. */
  awaits(name: string): boolean {
    return this.#absences.awaits(name);
  }

  /** Lets the grace period of chassis that were missing from the start run, which otherwise has no end. */
  countForUnseenWhile(condition: () => boolean): void {
    this.#countsForUnseen = condition;
  }

  /** Ends the grace period of a chassis whose agent an operator has deleted. */
  release(name: string, deletedRow: string | undefined): void {
    this.#absences.release(name, deletedRow);
    if (this.#all) this.#notify();
  }

  /** Called when `all` or `awaits` changes, but not for the first load. */
  onChange(listener: () => void): void {
    this.#listeners.add(listener);
  }

  #refresh(): void {
    const before = this.#all;
    this.#all = Array.from(this.client.table('Chassis'), chassisOf).sort((a, b) => a.name.localeCompare(b.name));
    this.#absences.update(new Map(Array.from(this.client.table('Chassis'), ({ name, _uuid }) => [name, _uuid])));
    if (before && JSON.stringify(before) !== JSON.stringify(this.#all)) this.#notify();
  }

  /** Time counts only while some chassis could take over. Otherwise the first to return from a long outage would keep everything. */
  #passSecond(): void {
    if (!this.#all?.some(({ isGateway, hostsExternalPorts }) => isGateway || hostsExternalPorts)) return;
    if (this.#absences.passSecond({ alsoForUnseen: this.#countsForUnseen() })) this.#notify();
  }

  #notify(): void {
    for (const listener of this.#listeners) listener();
  }
}
