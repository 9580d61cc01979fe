import { Hooks } from '@deuteron/core/extensions';
import { Ports, tellNova, type Port } from '@deuteron/core/ports';
import { FloatingIpRow, Locks, PortRow, updateObject } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { BadRequest, Features, HTTPBadRequest } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { Actor } from '../actor.js';
import { ExternalGatewayForFloatingIPNotFound, FloatingIPPortAlreadyAssociated } from '../errors.js';
import { ConfiguredRouterBackend } from '../router-backend.js';
import { FloatingIpHooks } from '../router-hooks.js';
import type { FloatingIp, FloatingIpPatch } from './floating-ip.resource.js';

import { checkMayReach, fixedIpOf, lockChosenRouter, lockRouterBetween } from './reachability.js';

/** What a floating IP is associated with. One with port forwardings has only a router. */
export type Association = Pick<FloatingIpRow, 'fixed_port_id' | 'fixed_ip_address' | 'router_id'>;

export const UNASSOCIATED: Association = { fixed_port_id: null, fixed_ip_address: null, router_id: null };

export type Associable = Pick<FloatingIp, 'id' | 'project_id' | 'floating_network_id'> & Association;

/** Decides what a floating IP is associated with after a request, and revises its old and its new port. */
@Injectable()
export class Associations {
  constructor(
    private readonly ports: Ports,
    private readonly features: Features,
    private readonly hooks: Hooks,
    private readonly backend: ConfiguredRouterBackend,
  ) {}

  statusOf({ router_id }: Association): string {
    return router_id === null ? 'DOWN' : this.backend.get().floatingIpStatus;
  }

  async store(tx: Transaction, floatingIp: Association & { id: string }, association: Association): Promise<void> {
    const status = this.statusOf(association);
    // What an agent has reported holds while the floating IP stays on its router.
    const reported =
      status !== 'ACTIVE' && association.router_id !== null && association.router_id === floatingIp.router_id;
    await Promise.all([
      updateObject(tx, FloatingIpRow, floatingIp.id, {
        ...association,
        status: reported ? undefined : status,
        last_known_router_id: floatingIp.router_id,
      }),
      this.changed(tx, [floatingIp, association]),
    ]);
  }

  /** For the associations of floating IPs before and after a write. */
  changed(tx: Transaction, associations: readonly Association[]): Promise<void> {
    return this.hooks.together(FloatingIpHooks, (hooks) => hooks.afterChange?.(tx, associations));
  }

  async resolve(tx: Transaction, actor: Actor, floatingIp: Associable, request: FloatingIpPatch): Promise<Association> {
    const { fixed_port_id, fixed_ip_address, router_id } = floatingIp;
    const { port_id = fixed_port_id } = request;
    if (request.router_id && !this.features.has('floating-ip-router-writable'))
      throw new HTTPBadRequest('router_id cannot be chosen while ovn_router_indirect_snat is off.');
    if (request.fixed_ip_address && !request.port_id) throw new BadRequest('A fixed_ip_address needs its port_id.');

    if (port_id === null && fixed_port_id !== null) {
      await this.leave(tx, fixed_port_id);
      return UNASSOCIATED;
    }
    if (port_id === null || (request.port_id === undefined && request.router_id === undefined))
      return { fixed_port_id, fixed_ip_address, router_id };

    const port = await this.ports.lockAndGet(tx, actor, port_id);
    const association = await this.#associationWith(tx, actor, floatingIp, port, request);
    if (fixed_port_id !== null && fixed_port_id !== port.id) await this.leave(tx, fixed_port_id);
    tellNova(tx, 'network-changed', port);
    return association;
  }

  /** For a port that loses a floating IP, which Nova and the backend must both learn. */
  async leave(tx: Transaction, id: string): Promise<void> {
    const port = await tx.lock(Locks.revise(PortRow, [id]), () => tx.findOne(PortRow, { id }));
    if (port) tellNova(tx, 'network-changed', port);
  }

  async #associationWith(
    tx: Transaction,
    actor: Actor,
    floatingIp: Associable,
    port: Port,
    request: FloatingIpPatch,
  ): Promise<Association> {
    const { floating_network_id } = floatingIp;
    checkMayReach(actor, floatingIp.project_id, port);
    const present = port.id === floatingIp.fixed_port_id ? floatingIp.fixed_ip_address : null;
    const { subnet_id, ip_address } = fixedIpOf(port, request.fixed_ip_address ?? present);
    await this.#checkFree(tx, floatingIp, port.id, ip_address);

    const stays = ip_address === present && request.router_id === undefined;
    const router_id = request.router_id
      ? await lockChosenRouter(tx, actor, request.router_id, floating_network_id)
      : ((stays ? floatingIp.router_id : null) ??
        (await lockRouterBetween(tx, port.project_id, subnet_id, floating_network_id)));
    if (router_id === undefined) throw new ExternalGatewayForFloatingIPNotFound(floating_network_id, subnet_id);
    return { fixed_port_id: port.id, fixed_ip_address: ip_address, router_id };
  }

  async #checkFree(tx: Transaction, floatingIp: Associable, portId: string, address: string): Promise<void> {
    const { id, floating_network_id } = floatingIp;
    const { other } = await allNamed({
      vetoes: this.hooks.together(FloatingIpHooks, (hooks) => hooks.beforeAssociate?.(tx, id, portId)),
      other: tx.findOne(FloatingIpRow, { floating_network_id, fixed_port_id: portId, fixed_ip_address: address }),
    });

    if (other && other.id !== id) {
      const which =
        other.project_id === floatingIp.project_id
          ? `the floating IP ${other.floating_ip_address}`
          : "another project's floating IP";
      throw new FloatingIPPortAlreadyAssociated(`${address} of port ${portId} already has ${which} from this network.`);
    }
  }
}
