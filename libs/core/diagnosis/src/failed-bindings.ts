import { BINDING_FAILED, selectFrom } from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import { fault, type Link } from './chain.js';
import { counted } from './words.js';

/** Not from `deuteron_binding_failures`, which lacks those that failed under Neutron. */
export const FAILED_BINDINGS = selectFrom('ml2_port_bindings')
  .select(['port_id', 'host'])
  .where('vif_type', '=', BINDING_FAILED)
  .unionAll(
    selectFrom('ml2_distributed_port_bindings').select(['port_id', 'host']).where('vif_type', '=', BINDING_FAILED),
  );

export async function faultsOfBindings(session: Session, onlyHost?: string): Promise<Link[]> {
  const all = selectFrom(FAILED_BINDINGS.as('failed')).select([
    sql<number>`COUNT(DISTINCT port_id)`.as('ports'),
    sql<number>`COUNT(DISTINCT host)`.as('hosts'),
    sql<string>`MIN(host)`.as('first_host'),
    sql<string>`MIN(port_id)`.as('example'),
  ]);
  const failed = await session.row(onlyHost === undefined ? all : all.where('host', '=', onlyHost));
  if (!failed?.ports) return [];
  const detail = `${counted(failed.ports, 'port')} could not be bound on ${failed.hosts > 1 ? `${failed.hosts} hosts` : failed.first_host}`;
  return [
    { link: 'bindings', ...fault('binding_failed', detail, `To see why: deuteron explain port ${failed.example}`) },
  ];
}
