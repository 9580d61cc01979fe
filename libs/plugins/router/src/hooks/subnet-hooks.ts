import { GatewayIpInUse, SubnetHooks, type Subnet, type SubnetPatch } from '@deuteron/core/addressing';
import { culprits } from '@deuteron/core/resources';
import { selectFrom, type SubnetRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { Gateways } from '../routers/gateways.js';

@Injectable()
export class RouterSubnetHooks extends SubnetHooks {
  constructor(private readonly gateways: Gateways) {
    super();
  }

  override async afterCreate(tx: Transaction, subnets: readonly SubnetRow[]): Promise<void> {
    for (const subnet of subnets) await this.gateways.addAddressesFrom(tx, subnet);
  }

  /** A `gateway_ip` cannot change while a router has that address. */
  override async beforeUpdate(
    tx: Transaction,
    viewer: Viewer,
    { id, gateway_ip }: Subnet,
    patch: SubnetPatch,
  ): Promise<void> {
    if (gateway_ip === null || patch.gateway_ip === undefined || patch.gateway_ip === gateway_ip) return;
    const ports = await tx.rows(
      selectFrom('ipallocations as ip')
        .innerJoin('routerports as rp', 'rp.port_id', 'ip.port_id')
        .innerJoin('ports as port', 'port.id', 'ip.port_id')
        .select(['port.id', 'port.project_id'])
        .where('ip.ip_address', '=', gateway_ip)
        .where('ip.subnet_id', '=', id),
    );
    if (ports.length > 0) throw new GatewayIpInUse(gateway_ip, culprits(viewer, 'port', ports));
  }
}
