import { Hooks } from '@deuteron/core/extensions';
import { lockPortStates, unchanged, writeStatuses, type PortState } from '@deuteron/core/port-status';
import { DistributedPortBindingRow, isBound, Locks, PortBindingLevelRow, PortRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { Injectable } from '@nestjs/common';
import { PortStorageHooks } from '../port-storage-hooks.js';
import type { Port } from '../port.resource.js';
import { Binder, logFailures } from './binder.js';
import { BINDING_FAILED, storedJson } from './binding.js';

type Interface = Pick<Port, 'id' | 'network_id' | 'device_id'>;

/** The writer of the bindings that a distributed router's interface has on each host. It is ACTIVE if any of them is. */
@Injectable()
export class DistributedBindings {
  constructor(
    private readonly binder: Binder,
    private readonly hooks: Hooks,
  ) {}

  /** Binds those that are not bound on the host yet. If all are, it takes one query and writes nothing. */
  async ensure(tx: Transaction, ports: readonly Interface[], host: string): Promise<void> {
    const rows = await tx.find(DistributedPortBindingRow, { port_id: ports.map(({ id }) => id), host });
    const stored = new Map(rows.map((row) => [row.port_id, row]));
    const lacking = ports.filter(({ id, device_id }) => {
      const row = stored.get(id);
      return !row || !isBound(row.vif_type) || row.router_id !== device_id;
    });
    const decided = await Promise.all(
      lacking.map(async ({ id: port_id, network_id, device_id: router_id }) => {
        const request = { port_id, network_id, host, vnic_type: 'normal', profile: {} };
        return { ...(await this.binder.decide(tx, request)), router_id };
      }),
    );
    const changed = decided.filter(({ port_id, bound }) => bound ?? stored.get(port_id)?.vif_type !== BINDING_FAILED);
    if (changed.length === 0) return;

    const ids = changed.map(({ port_id }) => port_id);
    const existing = await tx.lock(Locks.revise(PortRow, ids), () => tx.find(PortRow, { id: ids }));
    const written = changed.filter(({ port_id }) => existing.some(({ id }) => id === port_id));
    logFailures(tx, written);
    await Promise.all([
      tx.upsert(
        DistributedPortBindingRow,
        written.map(({ port_id, router_id, bound }) => ({
          port_id,
          host,
          router_id,
          vif_type: bound?.vif_type ?? BINDING_FAILED,
          vif_details: storedJson(bound?.vif_details ?? {}),
          vnic_type: 'normal',
          profile: '',
          status: stored.get(port_id)?.status ?? 'DOWN',
        })),
      ),
      tx.replace(
        PortBindingLevelRow,
        { port_id: ids, host },
        written.flatMap(({ port_id, bound }) =>
          bound ? { port_id, host, level: 0, driver: bound.driver, segment_id: bound.segment_id } : [],
        ),
      ),
    ]);
  }

  /** Unbinds the ports from one host, or from all. */
  async remove(tx: Transaction, portIds: readonly string[], onlyHost?: string): Promise<void> {
    const rows = await tx.find(DistributedPortBindingRow, { port_id: portIds, ...(onlyHost && { host: onlyHost }) });
    if (rows.length === 0) return;
    const ports = await lockPortStates(tx, [...new Set(rows.map(({ port_id }) => port_id))]);
    for (const [host, ofHost] of Map.groupBy(rows, (row) => row.host)) {
      const port_id = ofHost.map((row) => row.port_id);
      await Promise.all([
        tx.delete(DistributedPortBindingRow, { port_id, host }),
        tx.delete(PortBindingLevelRow, { port_id, host }),
        this.hooks.together(PortStorageHooks, (hooks) => hooks.afterRebind?.(tx, port_id, host)),
      ]);
    }
    await this.#followBindings(tx, ports, true);
  }

  /** Stores a host's report. The ports must come from `lockPortStates`. */
  async setStatus(
    tx: Transaction,
    ports: readonly PortState[],
    host: string,
    status: 'ACTIVE' | 'DOWN',
  ): Promise<void> {
    if (ports.length === 0) return;
    await tx.update(DistributedPortBindingRow, { port_id: ports.map(({ id }) => id), host }, { status });
    await this.#followBindings(tx, ports, false);
  }

  async #followBindings(tx: Transaction, ports: readonly PortState[], changesBinding: boolean): Promise<void> {
    const rows = await tx.find(DistributedPortBindingRow, { port_id: ports.map(({ id }) => id), status: 'ACTIVE' });
    const active = new Set(rows.map(({ port_id }) => port_id));
    await writeStatuses(
      tx,
      ports.map((port) => ({
        port,
        next: { ...unchanged(port), status: active.has(port.id) ? 'ACTIVE' : 'DOWN' },
        changesBinding,
      })),
    );
  }
}
