import type { FixedIp } from '@deuteron/core/addressing';
import { PortHooks, type Port } from '@deuteron/core/ports';
import { childrenOf, noteDeleteOfPortInUse } from '@deuteron/core/resources';
import { PortForwardingRow, selectFrom } from '@deuteron/model';
import { STRAIGHT_JOIN, type Session, type Transaction } from '@deuteron/platform/database';
import type { Caller } from '@deuteron/platform/rest';
import { allNamed, Config } from '@deuteron/platform/runtime';
import { FloatingIpHooks, RouterHooks, type FloatingIp } from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';
import { FipInUseByPortForwarding, PortHasPortForwarding } from './errors.js';
import { ForwardingLimits } from './options.js';
import { PortForwardings } from './port-forwardings.js';
import { externalPorts, internalPorts, singlePort } from './port-ranges.js';
import { checkForwardedNetworks } from './router-load.js';

function summaryOf(row: PortForwardingRow): FloatingIp['port_forwardings'][number] {
  return {
    id: row.id,
    protocol: row.protocol,
    internal_port_id: row.internal_neutron_port_id,
    internal_ip_address: row.internal_ip_address,
    internal_port: singlePort(internalPorts(row)),
    external_port: singlePort(externalPorts(row)),
  };
}

const distributedForwarding = selectFrom('portforwardings as pf')
  .modifyFront(STRAIGHT_JOIN)
  .innerJoin('floatingips as f', 'f.id', 'pf.floatingip_id')
  .innerJoin('router_extra_attributes as router', 'router.router_id', 'f.router_id')
  .select('pf.id')
  .where('router.distributed', '=', true)
  .limit(1);

@Injectable()
export class ForwardingFloatingIpHooks extends FloatingIpHooks {
  constructor(private readonly forwardings: PortForwardings) {
    super();
  }

  override async portForwardingsOf(
    session: Session,
    ids: readonly string[],
  ): Promise<(id: string) => FloatingIp['port_forwardings']> {
    const rowsOf = await childrenOf(session, PortForwardingRow, 'floatingip_id', ids);
    return (id) => rowsOf(id).map(summaryOf);
  }

  override async beforeAssociate(session: Session, id: string, portId: string): Promise<void> {
    const { toPort, fromFloatingIp } = await allNamed({
      toPort: session.row(distributedForwarding.where('pf.internal_neutron_port_id', '=', portId)),
      fromFloatingIp: session.findOne(PortForwardingRow, { floatingip_id: id }),
    });
    // A distributed floating IP would take the replies that a forwarding's router is waiting for.
    if (toPort) throw new PortHasPortForwarding(portId);
    if (fromFloatingIp) throw new FipInUseByPortForwarding(id);
  }

  override async beforeDelete(session: Session, id: string): Promise<void> {
    if (await session.findOne(PortForwardingRow, { floatingip_id: id })) throw new FipInUseByPortForwarding(id);
  }

  /** A forwarding is deleted with its internal address. */
  override async afterAddressesChanged(tx: Transaction, portId: string, addresses: readonly FixedIp[]): Promise<void> {
    const rows = await tx.find(PortForwardingRow, { internal_neutron_port_id: portId });
    const kept = new Set(addresses.map(({ ip_address }) => ip_address));
    await this.forwardings.remove(
      tx,
      rows.filter(({ internal_ip_address }) => !kept.has(internal_ip_address)),
    );
  }
}

@Injectable()
export class ForwardingPortHooks extends PortHooks {
  constructor(private readonly forwardings: PortForwardings) {
    super();
  }

  override async beforeDelete(tx: Transaction, caller: Caller, ports: readonly Port[]): Promise<void> {
    const rows = await tx.find(PortForwardingRow, { internal_neutron_port_id: ports.map(({ id }) => id) });
    if (rows.length > 0) noteDeleteOfPortInUse(tx, caller);
    await this.forwardings.remove(tx, rows);
  }
}

@Injectable()
export class ForwardingRouterHooks extends RouterHooks {
  constructor(private readonly config: Config) {
    super();
  }

  override afterInterfaceAdded(session: Session, routerId: string): Promise<void> {
    return checkForwardedNetworks(session, this.config.get(ForwardingLimits), routerId);
  }
}
