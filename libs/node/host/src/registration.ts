import { openSouthbound, sb, type Southbound } from '@deuteron/ovn-schema';
import type { Monitor, OvsdbClient } from '@deuteron/platform/ovsdb';
import { Task, Unavailable, type Config, type Health } from '@deuteron/platform/runtime';
import { v5 as uuid5 } from 'uuid';
import type { LocalSwitch } from './local-switch.js';

const MONITOR = {
  SB_Global: { columns: ['nb_cfg'] },
  Chassis_Private: { columns: ['name', 'external_ids'], anyOf: [['name', '==', '']] },
} as const satisfies Monitor<Southbound>;

/** How one kind of agent shows in `Chassis_Private.external_ids`. The values are those of Neutron's agent. */
export interface AgentKind {
  readonly keys: { readonly id: string; readonly acknowledged: string };
  /** The agent's id derives from this name and the chassis's UUID. */
  readonly name: string;
  /** From this UUID derives that of a chassis whose name is not one. */
  readonly chassisSeed: string;
  /** More keys to keep in the row. */
  readonly extraKeys?: () => Record<string, string>;
}

/** Keeps an agent's id in its chassis's row, also when ovn-controller makes that anew, and echoes each ping. */
export class Registration {
  private readonly southbound: OvsdbClient<Southbound, typeof MONITOR>;
  private readonly task = new Task('register', () => this.register());
  /** The row that holds our keys. */
  private registeredIn?: string;

  /** `onRegistered` is called the first time, and after each loss of Southbound or of the row. */
  constructor(
    private readonly kind: AgentKind,
    private readonly localSwitch: LocalSwitch,
    config: Config,
    health: Health,
    private readonly onRegistered: () => void = () => undefined,
  ) {
    const wake = () => this.task.wake();
    this.southbound = openSouthbound(config, MONITOR);
    this.southbound.onReadyChange(() => {
      this.registeredIn = undefined;
      wake();
    });
    this.southbound.table('SB_Global').onChange(wake);
    this.southbound.table('Chassis_Private').onChange(wake);
    localSwitch.onChange(wake);
    health.watch('ovn-southbound', () => this.registeredIn !== undefined);
  }

  start(): void {
    this.southbound.start();
    this.task.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.task.stop(), this.southbound.stop()]);
  }

  private async register(): Promise<void> {
    if (!this.southbound.ready) return;
    const { chassisName } = this.localSwitch;
    await this.southbound.setConditions('Chassis_Private', [['name', '==', chassisName]]);
    const row = this.southbound.table('Chassis_Private').first();
    if (!row) {
      this.registeredIn = undefined;
      throw new Unavailable('ovn-controller', `it has not registered the chassis ${chassisName}`);
    }
    const { keys, extraKeys } = this.kind;
    const wanted = {
      [keys.id]: row.external_ids[keys.id] ?? agentId(this.kind, chassisName),
      [keys.acknowledged]: String(this.southbound.table('SB_Global').first()?.nb_cfg ?? 0),
      ...extraKeys?.(),
    };
    if (Object.entries(wanted).some(([key, value]) => row.external_ids[key] !== value)) {
      await this.southbound.transact([sb.setKeys('Chassis_Private', row._uuid, 'external_ids', wanted)]);
    }
    if (this.registeredIn === row._uuid) return;
    this.registeredIn = row._uuid;
    this.onRegistered();
  }
}

export function agentId({ name, chassisSeed }: Pick<AgentKind, 'name' | 'chassisSeed'>, chassisName: string): string {
  const digitsOf = (uuid: string) => uuid.replaceAll('-', '');
  const chassis = /^[\da-f]{32}$/i.test(digitsOf(chassisName)) ? chassisName : uuid5(chassisName, chassisSeed);
  return uuid5(name, Buffer.from(digitsOf(chassis), 'hex'));
}
