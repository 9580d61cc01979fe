import { Ports, tellNova, type Port } from '@deuteron/core/ports';
import { FloatingIpRow, Locks, PortForwardingRow, PortRow } from '@deuteron/model';
import { sql, type Transaction } from '@deuteron/platform/database';
import { BadRequest, Features, HTTPBadRequest } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import type { Actor } from '../actor.js';
import {
  ExternalGatewayForFloatingIPNotFound,
  FipInUseByPortForwarding,
  FloatingIPPortAlreadyAssociated,
  PortHasPortForwarding,
} from '../errors.js';
import type { FloatingIp, FloatingIpPatch } from './floating-ip.resource.js';
import { NOWHERE, type Pointer } from './pointing.js';
import { checkMayReach, fixedIpOf, holdChosenRouter, holdRouterBetween } from './reach.js';

export type Associable = Pick<FloatingIp, 'id' | 'project_id' | 'floating_network_id'> & Pointer;

/** Decides where a floating IP leads after a request, and tells the ports on both ends of a move. */
@Injectable()
export class Associations {
  constructor(
    private readonly ports: Ports,
    private readonly features: Features,
  ) {}

  async resolve(tx: Transaction, actor: Actor, floatingIp: Associable, request: FloatingIpPatch): Promise<Pointer> {
    const { fixed_port_id, fixed_ip_address, router_id } = floatingIp;
    const { port_id = fixed_port_id } = request;
    if (request.router_id && !this.features.has('floating-ip-router-writable'))
      throw new HTTPBadRequest('router_id cannot be chosen while ovn_router_indirect_snat is off.');
    if (request.fixed_ip_address && !request.port_id) throw new BadRequest('A fixed_ip_address needs its port_id.');

    if (port_id === null && fixed_port_id !== null) {
      await this.leave(tx, fixed_port_id);
      return NOWHERE;
    }
    if (port_id === null || (request.port_id === undefined && request.router_id === undefined))
      return { fixed_port_id, fixed_ip_address, router_id };

    const port = await this.ports.claim(tx, actor, port_id);
    const pointer = await this.#pointerTo(tx, actor, floatingIp, port, request);
    if (fixed_port_id !== null && fixed_port_id !== port.id) await this.leave(tx, fixed_port_id);
    tellNova(tx, 'network-changed', port);
    return pointer;
  }

  /** For a port that loses a floating IP, which both Nova and its switch port show. */
  async leave(tx: Transaction, id: string): Promise<void> {
    const [, port] = await Promise.all([tx.lock(Locks.revise(PortRow, [id])), tx.findOne(PortRow, { id })]);
    if (port) tellNova(tx, 'network-changed', port);
  }

  async #pointerTo(
    tx: Transaction,
    actor: Actor,
    floatingIp: Associable,
    port: Port,
    request: FloatingIpPatch,
  ): Promise<Pointer> {
    const { floating_network_id } = floatingIp;
    checkMayReach(actor, floatingIp.project_id, port);
    const present = port.id === floatingIp.fixed_port_id ? floatingIp.fixed_ip_address : null;
    const { subnet_id, ip_address } = fixedIpOf(port, request.fixed_ip_address ?? present);
    await this.#checkFree(tx, floatingIp, port.id, ip_address);

    const stays = ip_address === present && request.router_id === undefined;
    const router_id = request.router_id
      ? await holdChosenRouter(tx, actor, request.router_id, floating_network_id)
      : ((stays ? floatingIp.router_id : null) ??
        (await holdRouterBetween(tx, port.project_id, subnet_id, floating_network_id)));
    if (router_id === undefined) throw new ExternalGatewayForFloatingIPNotFound(floating_network_id, subnet_id);
    return { fixed_port_id: port.id, fixed_ip_address: ip_address, router_id };
  }

  async #checkFree(tx: Transaction, floatingIp: Associable, portId: string, address: string): Promise<void> {
    const { id, floating_network_id } = floatingIp;
    const [forwardedTo, forwarding, rival] = await Promise.all([
      // A distributed floating IP would take the replies that a forwarding's router is waiting for.
      tx.row(sql`
        SELECT 1 FROM portforwardings pf STRAIGHT_JOIN floatingips f ON f.id = pf.floatingip_id
          STRAIGHT_JOIN router_extra_attributes router ON router.router_id = f.router_id
        WHERE pf.internal_neutron_port_id = ${portId} AND router.distributed LIMIT 1`),
      tx.findOne(PortForwardingRow, { floatingip_id: id }),
      tx.findOne(FloatingIpRow, { floating_network_id, fixed_port_id: portId, fixed_ip_address: address }),
    ]);
    if (forwardedTo) throw new PortHasPortForwarding(portId);
    if (forwarding) throw new FipInUseByPortForwarding(id);
    if (rival && rival.id !== id) {
      const which =
        rival.project_id === floatingIp.project_id
          ? `the floating IP ${rival.floating_ip_address}`
          : "another project's floating IP";
      throw new FloatingIPPortAlreadyAssociated(`${address} of port ${portId} already has ${which} from this network.`);
    }
  }
}
