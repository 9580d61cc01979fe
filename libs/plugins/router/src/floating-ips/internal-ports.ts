import type { FixedIp } from '@deuteron/core/addressing';
import { deleteObjects, FloatingIpRow, Locks, PortForwardingRow, PortRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { BadRequest } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import type { Actor } from '../actor.js';
import { FipAssociated } from '../errors.js';
import { FloatingIpDns } from './floating-ip-dns.js';
import { point, UNASSOCIATED } from './pointing.js';

/** A floating IP keeps its router for as long as it has a forwarding. */
export async function removeForwardings(
  tx: Transaction,
  forwardings: readonly Pick<PortForwardingRow, 'id' | 'floatingip_id'>[],
): Promise<void> {
  if (forwardings.length === 0) return;
  const ids = [...new Set(forwardings.map(({ floatingip_id }) => floatingip_id))];
  // The deletion is sent before the reads, so `left` does not have these forwardings.
  const { floatingIps, left } = await tx.lock(Locks.revise(FloatingIpRow, ids), () => ({
    deleted: deleteObjects(
      tx,
      PortForwardingRow,
      forwardings.map(({ id }) => id),
    ),
    floatingIps: tx.find(FloatingIpRow, { id: ids, fixed_port_id: null }),
    left: tx.find(PortForwardingRow, { floatingip_id: ids }),
  }));
  const idle = floatingIps.filter(({ id }) => !left.some(({ floatingip_id }) => floatingip_id === id));
  await Promise.all(idle.map((floatingIp) => point(tx, floatingIp, UNASSOCIATED)));
}

/** Whoever points a floating IP or a forwarding at a port, or away from it, revises the port first. */
function leadingTo(
  tx: Transaction,
  portIds: readonly string[],
): Promise<{ floatingIps: FloatingIpRow[]; forwardings: PortForwardingRow[] }> {
  return tx.lock(Locks.revise(PortRow, portIds), () => ({
    floatingIps: tx.find(FloatingIpRow, { fixed_port_id: portIds }),
    forwardings: tx.find(PortForwardingRow, { internal_neutron_port_id: portIds }),
  }));
}

/** What becomes of the floating IPs and forwardings that lead to a port, when it changes. */
@Injectable()
export class InternalPorts {
  constructor(private readonly names: FloatingIpDns) {}

  /** For ports that are about to be deleted. Resolves to whether anything led to them. */
  async release(tx: Transaction, actor: Actor, portIds: readonly string[]): Promise<boolean> {
    const { floatingIps, forwardings } = await leadingTo(tx, portIds);
    const foreign = floatingIps.find(({ project_id }) => project_id !== actor.projectId);
    if (foreign && !actor.seesAllProjects) throw new FipAssociated(String(foreign.fixed_port_id));
    await Promise.all(
      floatingIps.flatMap((each) => [point(tx, each, UNASSOCIATED), this.names.follow(tx, actor, each, null)]),
    );
    await removeForwardings(tx, forwardings);
    return floatingIps.length + forwardings.length > 0;
  }

  /** For a port that now has these addresses. A floating IP holds on to its address; a forwarding goes with it. */
  async followAddresses(tx: Transaction, portId: string, addresses: readonly FixedIp[]): Promise<void> {
    const { floatingIps, forwardings } = await leadingTo(tx, [portId]);
    const isGone = (address: string | null): boolean => !addresses.some(({ ip_address }) => ip_address === address);
    const stranded = floatingIps.find(({ fixed_ip_address }) => isGone(fixed_ip_address));
    if (stranded) {
      throw new BadRequest(
        `Port ${portId} must keep the address behind floating IP ${stranded.floating_ip_address}: disassociate it first.`,
      );
    }
    await removeForwardings(
      tx,
      forwardings.filter(({ internal_ip_address }) => isGone(internal_ip_address)),
    );
  }
}
