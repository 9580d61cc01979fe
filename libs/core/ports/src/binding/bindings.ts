import type { BindRequest } from '@deuteron/core/backends';
import { Hooks } from '@deuteron/core/extensions';
import { PortBindingLevelRow, PortBindingRow, PortRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import {
  action,
  BadRequest,
  EVERYTHING,
  HandlesResource,
  jsonObject,
  queryInMemory,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
  type UpdateBody,
} from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { AddressPairs } from '../address-pairs.js';
import { PortBindingAlreadyActive, PortBindingAlreadyExists, PortBindingError } from '../errors.js';
import { deviceMacOf, Macs, rerunIfMacTaken } from '../macs.js';
import { PortReader } from '../port-reader.js';
import { PortStorageHooks } from '../port-storage-hooks.js';
import type { Port } from '../port.resource.js';
import { Binder, type Decision } from './binder.js';
import { isBound, storedObject } from './binding.js';
import { bindings, type Binding } from './binding.resource.js';

/** A port's bindings by host, as live migration uses them: an inactive one on the destination, then the switch. */
@HandlesResource()
@Injectable()
export class Bindings implements ResourceHandler<typeof bindings> {
  readonly definition = bindings;

  readonly actions = {
    activate: action({
      body: jsonObject(),
      unwrapped: true,
      run: (tx, _caller, binding: Binding) => this.#activate(tx, binding),
    }),
  };

  constructor(
    private readonly binder: Binder,
    private readonly reader: PortReader,
    private readonly pairs: AddressPairs,
    private readonly macs: Macs,
    private readonly hooks: Hooks,
  ) {}

  async read(session: Session, query: Query): Promise<Binding[]> {
    const { port_id: [id] = [], host, ...filters } = query.filters;
    const port_id = String(id);
    const { port, rows } = await allNamed({
      port: session.findOne(PortRow, { id: port_id }),
      rows: session.find(PortBindingRow, { port_id, ...(host && { host: host.map(String) }) }),
    });
    if (port) this.#checkMigrates(port);
    const views = rows.map((row) => ({
      ...row,
      profile: storedObject(row.profile),
      vif_details: storedObject(row.vif_details),
    }));
    return queryInMemory(views, { ...query, filters }, 'host');
  }

  async create(
    tx: Transaction,
    _caller: Caller,
    bodies: readonly CreateBody<typeof bindings>[],
    portId: string,
  ): Promise<string[]> {
    const port = await this.reader.get(tx, EVERYTHING, portId);
    this.#checkMigrates(port);
    for (const { host, vnic_type, profile } of bodies) {
      const existing = await tx.find(PortBindingRow, { port_id: port.id });
      if (existing.some((binding) => binding.host.toLowerCase() === host.toLowerCase()))
        throw new PortBindingAlreadyExists(port.id, host);
      const decision = await this.#bindOrRefuse(tx, port, { host, vnic_type, profile });
      await this.binder.add(tx, [decision], existing.some(({ status }) => status === 'ACTIVE') ? 'INACTIVE' : 'ACTIVE');
    }
    return bodies.map(({ host }) => host);
  }

  async update(tx: Transaction, _caller: Caller, binding: Binding, patch: UpdateBody<typeof bindings>): Promise<void> {
    const port = await this.reader.get(tx, EVERYTHING, binding.port_id ?? '');
    const decision = await this.#bindOrRefuse(tx, port, { ...binding, ...patch, host: binding.host });
    await this.binder.remove(tx, port.id, [binding.host]);
    await this.binder.add(tx, [decision], binding.status === 'ACTIVE' ? 'ACTIVE' : 'INACTIVE');
    if (binding.status === 'ACTIVE') await this.#afterRebind(tx, port.id, binding.host);
  }

  async delete(tx: Transaction, _caller: Caller, { port_id = '', host, status }: Binding): Promise<void> {
    await this.binder.remove(tx, port_id, [host]);
    if (status === 'ACTIVE') await this.#afterRebind(tx, port_id, host);
  }

  async #activate(tx: Transaction, binding: Binding): Promise<void> {
    const port = await this.reader.get(tx, EVERYTHING, binding.port_id ?? '');
    if (binding.status === 'ACTIVE') throw new PortBindingAlreadyActive(port.id, binding.host);
    // Going back to the source of a migration: its binding was cleared when it turned inactive.
    const rebound = isBound(binding.vif_type) ? undefined : await this.#bindOrRefuse(tx, port, binding);
    if (rebound) {
      await this.binder.remove(tx, port.id, [binding.host]);
      await this.binder.add(tx, [rebound], 'INACTIVE');
    }
    await this.binder.activate(tx, port.id, binding.host);
    await this.#afterRebind(tx, port.id, port['binding:host_id']);
    const mac_address = deviceMacOf(binding);
    // The pairs may have changed since this binding was made.
    if (port.allowed_address_pairs.length > 0) {
      const level = await tx.findOne(PortBindingLevelRow, { port_id: port.id, host: binding.host, level: 0 });
      const bound = { vif_type: binding.vif_type, driver: level?.driver };
      this.pairs.checkPluggable(bound, mac_address ?? port.mac_address, port.allowed_address_pairs);
    }
    if (mac_address === undefined || mac_address === port.mac_address) return;
    await this.macs.checkFree(tx, [{ network_id: port.network_id, mac_address }]);
    await tx.update(PortRow, { id: port.id }, { mac_address }).catch(rerunIfMacTaken);
  }

  #afterRebind(tx: Transaction, portId: string, host: string): Promise<void> {
    return this.hooks.together(PortStorageHooks, (hooks) => hooks.afterRebind?.(tx, [portId], host));
  }

  async #bindOrRefuse(
    tx: Transaction,
    port: Port,
    { host, vnic_type, profile }: Omit<BindRequest, 'port_id' | 'network_id'>,
  ): Promise<Decision> {
    const decision = await this.binder.decide(tx, {
      port_id: port.id,
      network_id: port.network_id,
      host,
      vnic_type,
      profile,
    });
    if (decision.refusal !== undefined) throw new PortBindingError(port.id, host, decision.refusal);
    this.pairs.checkPluggable(decision.bound, deviceMacOf(decision) ?? port.mac_address, port.allowed_address_pairs);
    return decision;
  }

  #checkMigrates({ id, device_owner }: Pick<Port, 'id' | 'device_owner'>): void {
    if (!/^(compute|manila):/.test(device_owner)) {
      throw new BadRequest(`Port ${id} has no bindings by host, because it belongs to neither a server nor a share.`);
    }
  }
}
