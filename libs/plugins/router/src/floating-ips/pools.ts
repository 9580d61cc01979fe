import { ADMIN, either, EXTERNAL, grantedTo, OLD_ANYONE, READER, replacing, SHARED } from '@deuteron/core/resources';
import { NetworkRbacRow, selectFrom } from '@deuteron/model';
import { anyOf, sql, STRAIGHT_JOIN, type Session } from '@deuteron/platform/database';
import {
  defineResource,
  HandlesResource,
  notFound,
  nullable,
  queryInMemory,
  text,
  uuid,
  type Query,
  type ResourceHandler,
  type View,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';

const floatingIpPools = defineResource({
  singular: 'floatingip_pool',
  plural: 'floatingip_pools',
  path: 'floatingip-pools',
  extension: 'floatingip-pools',
  reads: 'list',
  key: 'subnet_id',
  notFound: notFound('FloatingIPPoolNotFound', 'Floating IP pool'),
  attributes: {
    subnet_id: { type: uuid(), filter: true, sort: true },
    subnet_name: { type: nullable(text()), filter: true, sort: true },
    network_id: { type: uuid(), filter: true, sort: true },
    cidr: { type: text(), filter: true, sort: true },
    /** The caller's, not the subnet's. */
    project_id: { type: nullable(text()) },
  },
  rules: { get_floatingip_pool: replacing(OLD_ANYONE, either(ADMIN, READER)) },
});

type Pool = View<typeof floatingIpPools>;

/** The IPv4 subnets of the external networks that a project may use. */
@HandlesResource()
@Injectable()
export class FloatingIpPools implements ResourceHandler<typeof floatingIpPools> {
  readonly definition = floatingIpPools;

  async read(session: Session, query: Query): Promise<Pool[]> {
    const { viewer } = query;
    const pools = await session.rows(
      selectFrom('externalnetworks as external')
        .modifyFront(STRAIGHT_JOIN)
        .innerJoin('networks as t', 't.id', 'external.network_id')
        .innerJoin('subnets as s', 's.network_id', 't.id')
        .select((eb) => [
          's.id as subnet_id',
          's.name as subnet_name',
          't.id as network_id',
          's.cidr',
          eb.val(viewer.projectId).as('project_id'),
        ])
        .where('s.ip_version', '=', 4)
        .$if(!viewer.seesAllProjects, (visible) =>
          visible.where((eb) =>
            anyOf([
              eb('t.project_id', '=', viewer.projectId),
              grantedTo(viewer, NetworkRbacRow, sql`t.id`, [SHARED, EXTERNAL]),
            ]),
          ),
        )
        .orderBy('s.id'),
    );
    return queryInMemory(pools, query, 'subnet_id');
  }
}
