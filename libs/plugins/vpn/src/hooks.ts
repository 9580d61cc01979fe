import { SubnetHooks, type Subnet } from '@deuteron/core/addressing';
import { culprits } from '@deuteron/core/resources';
import { selectFrom, VpnServiceRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { RouterHooks, RouterInUse, routerPortsOf } from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';
import { CONNECTION } from './connections/users.js';
import { SubnetInUseByConnection, SubnetInUseByGroup, SubnetInUseByService } from './errors.js';
import { vpnLocks } from './writer.js';

const SERVICE = 'VPN service';

async function checkSubnetCanLeaveRouter(
  session: Session,
  viewer: Viewer,
  routerId: string,
  subnetId: string,
): Promise<void> {
  const servicesOfRouter = selectFrom('vpnservices as service').where('service.router_id', '=', routerId);
  const { services, connections } = await allNamed({
    services: session.rows(
      servicesOfRouter
        .leftJoin('vpn_ext_gws as gateway', 'gateway.router_id', 'service.router_id')
        .select(['service.id', 'service.project_id'])
        .where((eb) => eb.or({ 'service.subnet_id': subnetId, 'gateway.transit_subnet_id': subnetId })),
    ),
    connections: session.rows(
      servicesOfRouter
        .innerJoin('ipsec_site_connections as c', 'c.vpnservice_id', 'service.id')
        .innerJoin('vpn_endpoints as e', 'e.endpoint_group_id', 'c.local_ep_group_id')
        .select(['c.id', 'c.project_id'])
        .where('e.endpoint', '=', subnetId),
    ),
  });
  if (services.length > 0) throw new SubnetInUseByService(subnetId, culprits(viewer, SERVICE, services));
  if (connections.length > 0) throw new SubnetInUseByConnection(subnetId, culprits(viewer, CONNECTION, connections));
}

@Injectable()
export class VpnRouterHooks extends RouterHooks {
  override async afterPortChanged(
    session: Session,
    viewer: Viewer,
    routerId: string,
    subnetIds: readonly string[],
  ): Promise<void> {
    const kept = (await routerPortsOf(session, routerId)).flatMap(({ addresses }) =>
      addresses.map(({ subnet_id }) => subnet_id),
    );
    const lost = subnetIds.filter((id) => !kept.includes(id));
    await Promise.all(lost.map((id) => checkSubnetCanLeaveRouter(session, viewer, routerId, id)));
  }

  override async beforeDelete(tx: Transaction, viewer: Viewer, router_id: string): Promise<void> {
    const services = await tx.find(VpnServiceRow, { router_id });
    if (services.length > 0) throw new RouterInUse(router_id, `delete ${culprits(viewer, SERVICE, services)} first`);
  }
}

@Injectable()
export class VpnSubnetHooks extends SubnetHooks {
  /** A group of another project, which may name any subnet that it sees, does not keep the owner from deleting it. */
  override async beforeDelete(tx: Transaction, viewer: Viewer, { id: subnetId }: Subnet): Promise<void> {
    const groups = await tx.lock(vpnLocks([subnetId]), () =>
      tx.rows(
        selectFrom('vpn_endpoints as e')
          .innerJoin('vpn_endpoint_groups as g', 'g.id', 'e.endpoint_group_id')
          .innerJoin('subnets', (join) =>
            join.on('subnets.id', '=', subnetId).onRef('g.project_id', '=', 'subnets.project_id'),
          )
          .select(['g.id', 'g.project_id'])
          .where('e.endpoint', '=', subnetId)
          .where('g.endpoint_type', '=', 'subnet'),
      ),
    );
    if (groups.length > 0) throw new SubnetInUseByGroup(subnetId, culprits(viewer, 'endpoint group', groups));
  }
}
