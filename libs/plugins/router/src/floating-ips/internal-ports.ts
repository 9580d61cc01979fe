import type { FixedIp } from '@deuteron/core/addressing';
import { Hooks } from '@deuteron/core/extensions';
import { FloatingIpRow, Locks, PortRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { BadRequest } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import type { Actor } from '../actor.js';
import { FipAssociated } from '../errors.js';
import { FloatingIpHooks } from '../router-hooks.js';
import { Associations, UNASSOCIATED } from './associations.js';
import { FloatingIpDns } from './floating-ip-dns.js';

/** What becomes of a port's floating IPs when it changes. Whoever associates or disassociates one revises the port. */
@Injectable()
export class InternalPorts {
  constructor(
    private readonly associations: Associations,
    private readonly dns: FloatingIpDns,
    private readonly hooks: Hooks,
  ) {}

  /** For locked ports that are about to be deleted. Resolves to whether any had a floating IP. */
  async release(tx: Transaction, actor: Actor, portIds: readonly string[]): Promise<boolean> {
    const floatingIps = await tx.find(FloatingIpRow, { fixed_port_id: portIds });
    const foreign = floatingIps.find(({ project_id }) => project_id !== actor.projectId);
    if (foreign && !actor.seesAllProjects) throw new FipAssociated(String(foreign.fixed_port_id));
    await Promise.all(
      floatingIps.flatMap((each) => [
        this.associations.store(tx, each, UNASSOCIATED),
        this.dns.follow(tx, actor, each, null),
      ]),
    );
    return floatingIps.length > 0;
  }

  /** For an interface that its router is about to delete, which calls no `PortHooks`. */
  async releaseInterface(tx: Transaction, actor: Actor, portId: string): Promise<void> {
    await tx.lock(Locks.revise(PortRow, [portId]), () => ({
      floatingIps: this.release(tx, actor, [portId]),
      hooks: this.#callHooks(tx, portId, []),
    }));
  }

  /** For a port that now has these addresses. It must keep each one that has a floating IP. */
  async followAddresses(tx: Transaction, portId: string, addresses: readonly FixedIp[]): Promise<void> {
    const { floatingIps } = await tx.lock(Locks.revise(PortRow, [portId]), () => ({
      floatingIps: tx.find(FloatingIpRow, { fixed_port_id: portId }),
      hooks: this.#callHooks(tx, portId, addresses),
    }));
    const stranded = floatingIps.find(
      (each) => !addresses.some(({ ip_address }) => ip_address === each.fixed_ip_address),
    );
    if (stranded) {
      throw new BadRequest(
        `Port ${portId} must keep the address behind floating IP ${stranded.floating_ip_address}: disassociate it first.`,
      );
    }
  }

  #callHooks(tx: Transaction, portId: string, addresses: readonly FixedIp[]): Promise<void> {
    return this.hooks.together(FloatingIpHooks, (hooks) => hooks.afterAddressesChanged?.(tx, portId, addresses));
  }
}
