import { tellIronic } from '@deuteron/bus';
import { Hooks } from '@deuteron/core/extensions';
import { Networks } from '@deuteron/core/networks';
import {
  PortHooks,
  PortLimits,
  Ports,
  ports,
  syncNamesakes,
  tellNova,
  type Port,
  type PortDevice,
  type PortNetworks,
  type PortPatch,
} from '@deuteron/core/ports';
import { Quotas, type Admit } from '@deuteron/core/quotas';
import { noteDeleteOfPortInUse } from '@deuteron/core/resources';
import { Locks, PortRow } from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import type { Target } from '@deuteron/platform/policy';
import {
  ApiError,
  HandlesResource,
  type Caller,
  type CreateBody,
  type CreateSteps,
  type Query,
  type ResourceHandler,
  type UpdateAttempt,
} from '@deuteron/platform/rest';
import { allNamed, Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { checkMayTakeRole } from './system-roles.js';

type Bodies = readonly CreateBody<typeof ports>[];

interface Ahead {
  readonly networks: PortNetworks;
  readonly admit: Admit;
}

@HandlesResource()
@Injectable()
export class PortsHandler implements ResourceHandler<typeof ports, Ahead> {
  readonly definition = ports;
  readonly together = {
    lock: (ids: readonly string[]) => Locks.revise(PortRow, ids),
    delete: (tx: Transaction, caller: Caller, deleted: readonly Port[]) => this.#delete(tx, caller, deleted),
  };

  constructor(
    private readonly service: Ports,
    private readonly networks: Networks,
    private readonly quotas: Quotas,

    private readonly hooks: Hooks,
    private readonly config: Config,
  ) {}

  read(session: Session, query: Query): Promise<Port[]> {
    return this.service.read(session, query);
  }

  lock(id: string): Locking {
    return Locks.revise(PortRow, [id]);
  }

  policyFacts(tx: Transaction, caller: Caller, bodies: Bodies): Promise<Target[]> {
    return this.networks.policyFacts(
      tx,
      caller,
      bodies.map(({ network_id }) => network_id),
    );
  }

  readAhead(tx: Transaction, bodies: Bodies): Promise<Ahead> {
    return allNamed({
      networks: this.service.readNetworks(tx, bodies),
      admit: this.quotas.prepare(
        tx,
        'port',
        bodies.map(({ project_id }) => project_id),
      ),
    });
  }

  async create(
    tx: Transaction,
    caller: Caller,
    bodies: Bodies,
    _parentId: string,
    { ahead: { networks, admit }, readBack }: CreateSteps<Ahead>,
  ): Promise<string[]> {
    for (const body of bodies) this.config.get(PortLimits).checkPort(body);
    await Promise.all(bodies.map((body) => this.#checkDevice(tx, caller, body)));
    const admitted = admit();
    const created = this.service
      .create(tx, caller, bodies, { networks, admitted, readBack })
      .catch(async (error: unknown) => {
        // A project that is over its quota is told that, whatever else is wrong with its ports.
        if (error instanceof ApiError) await admitted;
        throw error;
      });
    return (await allNamed({ admitted, created })).created;
  }

  admitUpdate(attempt: UpdateAttempt): Promise<unknown> {
    return this.hooks.of(PortHooks).reduce((inner, hooks) => hooks.aroundUpdate?.(inner) ?? inner, attempt)();
  }

  async update(tx: Transaction, caller: Caller, port: Port, patch: PortPatch, readBack: () => void): Promise<void> {
    this.config.get(PortLimits).checkPort(patch, port);
    const { device_id = port.device_id, device_owner = port.device_owner } = patch;
    const attached = { ...port, device_id, device_owner };
    if (device_id !== port.device_id || device_owner !== port.device_owner)
      await this.#checkDevice(tx, caller, attached);
    await this.service.update(tx, caller, port, patch, readBack);

    await this.hooks.inTurn(PortHooks, (hooks) => hooks.afterUpdate?.(tx, caller, port, patch));
    tellNova(tx, 'network-changed', attached);
  }

  delete(tx: Transaction, caller: Caller, port: Port): Promise<void> {
    return this.#delete(tx, caller, [port]);
  }

  #checkDevice(session: Session, caller: Caller, port: PortDevice): Promise<unknown> {
    return Promise.all([
      this.hooks.together(PortHooks, (hooks) => hooks.checkDevice?.(session, caller, port)),
      checkMayTakeRole(session, caller, port),
    ]);
  }

  async #delete(tx: Transaction, caller: Caller, deleted: readonly Port[]): Promise<void> {
    const allowed = Promise.all([
      this.hooks.together(PortHooks, (hooks) => hooks.beforeDelete?.(tx, caller, deleted)),
      syncNamesakes(tx, deleted),
    ]);
    if (deleted.some((port) => port['binding:host_id'] !== '')) noteDeleteOfPortInUse(tx, caller);
    await Promise.all([allowed, this.service.remove(tx, deleted, caller, allowed)]);
    for (const port of deleted) {
      tellNova(tx, 'network-vif-deleted', port);
      tellIronic(tx, { ...port, host: port['binding:host_id'], vnic_type: port['binding:vnic_type'] }, 'DELETED');
    }
  }
}
