/** What a router's forwardings cost. Each port of a range is a load balancer, which every network behind it gets. */
import { ROUTER_INTERFACE_OWNERS, selectFrom, storedPortType } from '@deuteron/model';
import { sql, STRAIGHT_JOIN, type Session } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import type { ForwardingLimits } from './options.js';
import { sizeOf, type PortRange } from './port-ranges.js';

interface Load {
  readonly ports: number;
  /** Those of the ports that are in ranges. */
  readonly ranged: number;
}

export function loadOf(ranges: readonly PortRange[]): Load {
  const sizes = ranges.map(sizeOf);
  const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);
  return { ports: sum(sizes), ranged: sum(sizes.filter((size) => size > 1)) };
}

async function readLoad(session: Session, routerId: string): Promise<Load & { networks: number }> {
  const { forwarded, behind } = await allNamed({
    forwarded: session.row(
      selectFrom('floatingips as f')
        .modifyFront(STRAIGHT_JOIN)
        .innerJoin('portforwardings as pf', 'pf.floatingip_id', 'f.id')
        .select([
          sql<string | null>`SUM(pf.external_port_end - pf.external_port_start + 1)`.as('ports'),
          sql<string | null>`SUM(pf.external_port_end = pf.external_port_start)`.as('single'),
        ])
        .where('f.router_id', '=', routerId),
    ),
    behind: session.row(
      selectFrom('routerports as rp')
        .modifyFront(STRAIGHT_JOIN)
        .innerJoin('ports as p', 'p.id', 'rp.port_id')
        .select(({ fn }) => fn.count<number>('p.network_id').distinct().as('networks'))
        .where('rp.router_id', '=', routerId)
        .where(storedPortType('rp'), 'in', ROUTER_INTERFACE_OWNERS),
    ),
  });
  const ports = Number(forwarded?.ports ?? 0);
  return { ports, ranged: ports - Number(forwarded?.single ?? 0), networks: behind?.networks ?? 0 };
}

/** Follows a write that gave a router, whose ports are locked, the ranges `added` in place of `removed`. */
export async function checkForwardedPorts(
  session: Session,
  limits: ForwardingLimits,
  routerId: string,
  added: readonly PortRange[],
  removed: readonly PortRange[] = [],
): Promise<void> {
  const [gained, lost] = [loadOf(added), loadOf(removed)];
  if (gained.ports <= lost.ports) return;
  const { ports, ranged, networks } = await readLoad(session, routerId);
  limits.check('max_forwarded_ports', ports, ports - gained.ports + lost.ports);
  limits.check('max_forwarded_range_copies', ranged * networks, (ranged - gained.ranged + lost.ranged) * networks);
}

/** Follows the addition of an interface. */
export async function checkForwardedNetworks(
  session: Session,
  limits: ForwardingLimits,
  routerId: string,
): Promise<void> {
  const { ranged, networks } = await readLoad(session, routerId);
  limits.check('max_forwarded_range_copies', ranged * networks);
}
