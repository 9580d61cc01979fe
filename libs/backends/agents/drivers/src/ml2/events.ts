import { L2POP_DRIVER, MechanismOptions, tellAgents } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { Config } from '@deuteron/platform/runtime';

/** An entry of the forwarding database, which l2population keeps on every host of a tunnelled network. */
export type FdbEntry = readonly [mac: string, ip: string];

export interface FdbChange {
  port_id: string;
  /** The port may have come to this host, or left it. */
  host: string;
  /** What the port had before it was changed or deleted. */
  entries?: FdbEntry[];
  /** The host may lack the network's other entries. */
  wants_table?: boolean;
}

declare module '@deuteron/model' {
  interface AgentEvents {
    /** About a network. */
    fdb_changed: FdbChange;
    /** About a type of tunnel. */
    tunnel_endpoint_changed: { ip_address: string };
    dvr_macs_changed: object;
    /** About a host, whose agent may now be able to bind ports that it could not. */
    l2_agent_ready: object;
  }
}

export function usesL2Population(config: Config): boolean {
  return config.get(MechanismOptions).mechanism_drivers.includes(L2POP_DRIVER);
}

export function recordFdbChange(tx: Transaction, networkId: string, change: FdbChange): void {
  tellAgents(tx, { event: 'fdb_changed', about: networkId, ...change });
}
