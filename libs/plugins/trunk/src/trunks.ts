import { randomUUID } from 'node:crypto';
import { Backends } from '@deuteron/core/backends';
import { Networks } from '@deuteron/core/networks';
import { nestPort, PortNotFound, Ports, type Port } from '@deuteron/core/ports';
import { Quotas } from '@deuteron/core/quotas';
import { childrenOf, Listing } from '@deuteron/core/resources';
import {
  deleteObjects,
  insertObjects,
  Locks,
  PortRow,
  SUBPORT_OWNER,
  SubportRow,
  tellAgents,
  TrunkRow,
  updateObject,
} from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import {
  action,
  byIds,
  EVERYTHING,
  HandlesResource,
  object,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
  type UpdateBody,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { DuplicateSubPort, ParentPortInUse, SubPortNotFound, TrunkDisabled, TrunkInUse } from './errors.js';
import { canChangeRole, checkSubports, lockFreePorts, supportsTrunks, type Subport } from './members.js';
import { subportRequests, trunks, type SubportRequest, type Trunk } from './trunk.resource.js';

const listing = new Listing({ entity: TrunkRow });
const subportsBody = object({ sub_ports: subportRequests });

const PARENT_FIELDS = new Set([
  'id',
  'network_id',
  'binding:host_id',
  'binding:vif_type',
  'binding:vif_details',
  'binding:profile',
]);

type Known = Pick<Trunk, 'id' | 'project_id' | 'port_id' | 'admin_state_up' | 'sub_ports'>;

function checkEnabled({ id, admin_state_up }: Known): void {
  if (!admin_state_up) throw new TrunkDisabled(id);
}

function tellOfSubports(tx: Transaction, trunk_id: string, subports: readonly Subport[]): void {
  for (const subport of subports)
    tellAgents(tx, { event: 'subport_changed', about: subport.port_id, subport: { ...subport, trunk_id } });
}

@HandlesResource()
@Injectable()
export class Trunks implements ResourceHandler<typeof trunks> {
  readonly definition = trunks;

  readonly actions = {
    add_subports: action({
      body: subportsBody,
      unwrapped: true,
      run: async (tx, caller, trunk: Trunk, { sub_ports }) => {
        checkEnabled(trunk);
        await this.#add(tx, caller, trunk, await this.#parentOf(tx, trunk), sub_ports);
      },
    }),
    remove_subports: action({
      body: subportsBody,
      unwrapped: true,
      run: (tx, _caller, trunk: Trunk, { sub_ports }) => this.#remove(tx, trunk, sub_ports),
    }),
  };

  constructor(
    private readonly backends: Backends,
    private readonly ports: Ports,
    private readonly networks: Networks,
    private readonly quotas: Quotas,
  ) {}

  async read(session: Session, query: Query): Promise<Trunk[]> {
    const rows = await listing.rows(session, query);
    const subportsOf = await childrenOf(
      session,
      SubportRow,
      'trunk_id',
      rows.map(({ id }) => id),
    );
    return rows.map((row) => ({ ...row, sub_ports: subportsOf(row.id).map(({ trunk_id, ...subport }) => subport) }));
  }

  lock(id: string): Locking {
    return Locks.revise(TrunkRow, [id]);
  }

  async create(tx: Transaction, caller: Caller, bodies: readonly CreateBody<typeof trunks>[]): Promise<string[]> {
    await this.quotas.admit(
      tx,
      'trunk',
      bodies.map(({ project_id }) => project_id),
    );
    const ids = [];
    for (const { sub_ports, ...body } of bodies) {
      const [parent] = (await lockFreePorts(tx, this.ports, caller, body.project_id, [body.port_id])) as [Port];
      if (!canChangeRole(this.backends, parent))
        throw new ParentPortInUse(parent.id, 'it is bound by a driver that does not support trunks');
      const trunk = { ...body, id: randomUUID(), status: supportsTrunks(this.backends, parent) ? 'ACTIVE' : 'DOWN' };
      await insertObjects(tx, TrunkRow, [trunk]);
      await this.#add(tx, caller, { ...trunk, sub_ports: [] }, parent, sub_ports);
      tellAgents(tx, { event: 'trunk_changed', about: trunk.id });
      ids.push(trunk.id);
    }
    return ids;
  }

  update(tx: Transaction, _caller: Caller, { id }: Trunk, patch: UpdateBody<typeof trunks>): Promise<void> {
    return updateObject(tx, TrunkRow, id, patch);
  }

  async delete(tx: Transaction, _caller: Caller, trunk: Trunk): Promise<void> {
    if (!canChangeRole(this.backends, await this.#parentOf(tx, trunk))) throw new TrunkInUse(trunk.id);
    await this.#remove(tx, trunk, trunk.sub_ports);
    await deleteObjects(tx, TrunkRow, [trunk.id]);
    tellAgents(tx, { event: 'trunk_changed', about: trunk.id });
  }

  /** Without its `trunk_details`, which would read every subport again. */
  async #parentOf(session: Session, { port_id }: Known): Promise<Port> {
    const [parent] = await this.ports.read(session, { ...byIds(EVERYTHING, [port_id]), fields: PARENT_FIELDS });
    if (!parent) throw new PortNotFound(port_id);
    return parent;
  }

  async #add(
    tx: Transaction,
    caller: Caller,
    trunk: Known,
    parent: Port,
    requests: readonly SubportRequest[],
  ): Promise<void> {
    if (requests.length === 0) return;
    const ports = await lockFreePorts(
      tx,
      this.ports,
      caller,
      trunk.project_id,
      requests.map(({ port_id }) => port_id),
    );
    const subports = await checkSubports(tx, this.networks, parent, ports, requests);
    const vlans = new Set(trunk.sub_ports.map(({ segmentation_id }) => segmentation_id));
    const clash = subports.find(({ segmentation_id }) => vlans.size === vlans.add(segmentation_id).size);
    if (clash) throw new DuplicateSubPort(clash.segmentation_id, trunk.id);

    await tx.insert(
      SubportRow,
      subports.map((subport) => ({ ...subport, trunk_id: trunk.id })),
    );
    tellOfSubports(tx, trunk.id, subports);
    if (!supportsTrunks(this.backends, parent)) return;
    await Promise.all([
      updateObject(tx, TrunkRow, trunk.id, { status: 'ACTIVE' }),
      ...subports.map(({ port_id, segmentation_id }) =>
        nestPort(tx, port_id, { parent_name: parent.id, tag: segmentation_id }),
      ),
    ]);
  }

  async #remove(tx: Transaction, trunk: Known, requests: readonly SubportRequest[]): Promise<void> {
    checkEnabled(trunk);
    const members = new Set(trunk.sub_ports.map(({ port_id }) => port_id));
    const ids = requests.map(({ port_id }) => port_id);
    const missing = ids.find((id) => !members.has(id));
    if (missing !== undefined) throw new SubPortNotFound(missing, trunk.id);
    const leaving = new Set(ids);
    tellOfSubports(
      tx,
      trunk.id,
      trunk.sub_ports.filter(({ port_id }) => leaving.has(port_id)),
    );
    await Promise.all([this.#free(tx, [...leaving]), tx.delete(SubportRow, { port_id: ids })]);
  }

  /** Where agents wire subports, each was bound to its parent's host as any other port is. */
  async #free(tx: Transaction, ids: readonly string[]): Promise<void> {
    if (this.backends.drivers.some((driver) => driver.trunks)) {
      await Promise.all(ids.map((id) => nestPort(tx, id)));
      return;
    }
    const ports = await tx.lock(Locks.revise(PortRow, ids), () => this.ports.read(tx, byIds(EVERYTHING, ids)));
    for (const port of ports.filter(({ device_owner }) => device_owner === SUBPORT_OWNER))
      await this.ports.update(tx, EVERYTHING, port, { device_owner: '', 'binding:host_id': '' });
  }
}
