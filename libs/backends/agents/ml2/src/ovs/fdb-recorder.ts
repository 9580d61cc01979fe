import { OVS_VIFS, recordFdbChange, REPLICATED_OWNERS, usesL2Population } from '@deuteron/backends/agents/drivers';
import type { PortState } from '@deuteron/core/port-status';
import { DeviceOwner, selectFrom } from '@deuteron/model';
import { precompiled, type Sql, type SqlList, type Transaction } from '@deuteron/platform/database';
import type { Config } from '@deuteron/platform/runtime';

export interface Reported {
  readonly port: PortState;
  /** The report was not just a repetition. */
  readonly isNews: boolean;
}

const settledNetworksQuery = precompiled((host: Sql<string>, networkIds: SqlList<string>, except: SqlList<string>) =>
  selectFrom('ports')
    .innerJoin('ml2_port_bindings as binding', 'binding.port_id', 'ports.id')
    .select('ports.network_id')
    .where('ports.network_id', 'in', networkIds)
    .where('ports.id', 'not in', except)
    .where('ports.status', '=', 'ACTIVE')
    .where('binding.host', '=', host)
    .where('binding.status', '=', 'ACTIVE')
    .groupBy('ports.network_id')
    // One is not enough: an agent that swaps a network's only port reports the new one before the old one.
    .having((eb) => eb.fn.countAll(), '>', 1),
);

const isOfOvs = ({ vif_type, device_owner }: PortState): boolean =>
  OVS_VIFS.includes(vif_type) || device_owner === DeviceOwner.distributedInterface;

/** SQL does not say whether a standby host has wired a VRRP router's port, so each report of one counts. */
const counts = ({ port, isNews }: Reported): boolean => isNews || REPLICATED_OWNERS.includes(port.device_owner);

/** Records what l2population must make of an agent's report. */
export class FdbRecorder {
  readonly #enabled: boolean;

  constructor(config: Config) {
    this.#enabled = usesL2Population(config);
  }

  async cameUp(tx: Transaction, host: string, reported: readonly Reported[], refresh: boolean): Promise<void> {
    const ports = reported.filter((each) => isOfOvs(each.port) && (refresh || counts(each))).map(({ port }) => port);
    if (!this.#enabled || ports.length === 0) return;
    const [networkIds, ids] = [ports.map(({ network_id }) => network_id), ports.map(({ id }) => id)];
    const settled = refresh ? [] : await tx.rows(settledNetworksQuery(host, networkIds, ids));
    for (const { id, network_id } of ports) {
      const wants_table = !settled.some((row) => row.network_id === network_id);
      recordFdbChange(tx, network_id, { port_id: id, host, wants_table });
    }
  }

  wentDown(tx: Transaction, host: string, reported: readonly Reported[]): void {
    if (!this.#enabled) return;
    for (const { port } of reported.filter((each) => isOfOvs(each.port) && counts(each)))
      recordFdbChange(tx, port.network_id, { port_id: port.id, host });
  }
}
