import { randomUUID } from 'node:crypto';
import { Hooks } from '@deuteron/core/extensions';
import { Ports } from '@deuteron/core/ports';
import { Quotas } from '@deuteron/core/quotas';
import { versionOf } from '@deuteron/ip';
import {
  deleteObjects,
  DeviceOwner,
  FloatingIpRow,
  insertObjects,
  IpAllocationRow,
  Locks,
  updateObject,
} from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import {
  BadRequest,
  EVERYTHING,
  HandlesResource,
  type Caller,
  type Query,
  type ResourceHandler,
  type Viewer,
} from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { changePolicy } from '@deuteron/plugins/qos';
import { Injectable } from '@nestjs/common';
import { ExternalIpAddressExhausted } from '../errors.js';
import { lockExternalNetwork } from '../external-networks.js';
import { FloatingIpHooks } from '../router-hooks.js';
import { Associations, UNASSOCIATED } from './associations.js';
import { readFloatingIps } from './floating-ip-reader.js';
import { floatingIps, type FloatingIp, type FloatingIpPatch, type NewFloatingIp } from './floating-ip.resource.js';
import { FloatingIpDns } from './floating-ip-dns.js';

@HandlesResource()
@Injectable()
export class FloatingIps implements ResourceHandler<typeof floatingIps> {
  readonly definition = floatingIps;

  constructor(
    private readonly ports: Ports,
    private readonly associations: Associations,
    private readonly quotas: Quotas,
    private readonly hooks: Hooks,
    private readonly dns: FloatingIpDns,
  ) {}

  read(session: Session, query: Query): Promise<FloatingIp[]> {
    return readFloatingIps(session, query, this.hooks.of(FloatingIpHooks));
  }

  lock(id: string): Locking {
    return Locks.revise(FloatingIpRow, [id]);
  }

  async create(tx: Transaction, caller: Caller, bodies: readonly NewFloatingIp[]): Promise<string[]> {
    await this.quotas.admit(
      tx,
      'floatingip',
      bodies.map(({ project_id }) => project_id),
    );
    const ids = [];
    for (const body of bodies) ids.push(await this.#create(tx, caller, body));
    return ids;
  }

  async update(tx: Transaction, caller: Caller, floatingIp: FloatingIp, patch: FloatingIpPatch): Promise<void> {
    // An empty body is how the oldest clients disassociate.
    const request = Object.keys(patch).length === 0 ? { port_id: null } : patch;
    const associable = { ...floatingIp, fixed_port_id: floatingIp.port_id };
    const association = await this.associations.resolve(tx, caller, associable, request);
    await Promise.all([
      this.associations.store(tx, associable, association),
      this.dns.follow(tx, caller, associable, association.fixed_port_id),
      updateObject(tx, FloatingIpRow, floatingIp.id, { description: patch.description }),
      changePolicy(tx, caller, 'floating_ip', floatingIp.id, patch.qos_policy_id),
    ]);
  }

  async delete(tx: Transaction, caller: Caller, { id, port_id }: FloatingIp): Promise<void> {
    const { rows } = await allNamed({
      rows: tx.find(FloatingIpRow, { id }),
      vetoes: this.hooks.together(FloatingIpHooks, (hooks) => hooks.beforeDelete?.(tx, id)),
      port: port_id !== null && this.associations.leave(tx, port_id),
    });

    await this.#remove(tx, caller, rows);
  }

  /** Unassociated floating IPs are deleted with their network. */
  async removeIdleOn(tx: Transaction, actor: Viewer, floating_network_id: string): Promise<void> {
    const idle = { floating_network_id, fixed_port_id: null, router_id: null };
    const id = (await tx.find(FloatingIpRow, idle)).map((row) => row.id);
    const rows = await tx.lock(Locks.revise(FloatingIpRow, id), () => tx.find(FloatingIpRow, { ...idle, id }));
    await this.#remove(tx, actor, rows);
  }

  async #create(tx: Transaction, caller: Caller, body: NewFloatingIp): Promise<string> {
    const id = randomUUID();
    const { project_id, floating_network_id, description } = body;
    const subnets = await lockExternalNetwork(tx, caller, floating_network_id);
    if (!subnets.some(({ ip_version }) => ip_version === 4))
      throw new BadRequest(`Network ${floating_network_id} has no IPv4 subnet to take a floating IP from.`);
    const floatingIp = { id, project_id, floating_network_id };
    const association = await this.associations.resolve(tx, caller, { ...floatingIp, ...UNASSOCIATED }, body);
    const address = await this.#reserve(tx, id, body);
    await insertObjects(tx, FloatingIpRow, [
      { ...floatingIp, ...address, ...association, description, status: this.associations.statusOf(association) },
    ]);
    await changePolicy(tx, caller, 'floating_ip', id, body.qos_policy_id ?? undefined);
    await this.associations.changed(tx, [association]);
    await this.dns.add(tx, caller, { ...floatingIp, ...address, ...association }, body);
    return id;
  }

  /** The address is held by a port on the external network, which no project sees. */
  async #reserve(
    tx: Transaction,
    device_id: string,
    { floating_network_id: network_id, subnet_id, floating_ip_address }: NewFloatingIp,
  ): Promise<Pick<FloatingIpRow, 'floating_port_id' | 'floating_ip_address'>> {
    const id = randomUUID();
    const request = { subnet_id: subnet_id ?? undefined, ip_address: floating_ip_address ?? undefined };
    const fixed_ips = (request.subnet_id ?? request.ip_address) ? [request] : undefined;
    await this.ports.create(tx, EVERYTHING, [
      { id, network_id, project_id: '', device_id, device_owner: DeviceOwner.floatingIp, status: 'N/A', fixed_ips },
    ]);
    const allocation = (await tx.find(IpAllocationRow, { port_id: id })).find(
      ({ ip_address }) => versionOf(ip_address) === 4,
    );
    if (!allocation) throw new ExternalIpAddressExhausted(network_id);
    return { floating_port_id: id, floating_ip_address: allocation.ip_address };
  }

  async #remove(tx: Transaction, actor: Viewer, rows: readonly FloatingIpRow[]): Promise<void> {
    await this.dns.withdraw(tx, rows, actor);
    await this.associations.changed(tx, rows);
    await deleteObjects(
      tx,
      FloatingIpRow,
      rows.map(({ id }) => id),
    );
    await this.ports.remove(
      tx,
      rows.map(({ floating_port_id }) => ({ id: floating_port_id })),
    );
  }
}
