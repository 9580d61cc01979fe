/** Each segment of a routed network is a provider of IPv4 addresses, which tells Nova's scheduler where a port can go. */
import { DeviceOwner, selectFrom } from '@deuteron/model';
import { sql, STRAIGHT_JOIN, type Session } from '@deuteron/platform/database';
import { INVENTORY_DEFAULTS, LARGEST_AMOUNT, type Inventory, type PlacementClient, type Provider } from './client.js';
import type { ReportedResource } from './reporter.js';

const NAME_PREFIX = 'Neutron segment id ';

/** Its aggregate in Nova has the same name. */
export function segmentProvider(segmentId: string): Provider {
  return { uuid: segmentId, name: NAME_PREFIX + segmentId };
}

export function segmentsNamedBy(named: readonly { name: string }[]): string[] {
  return named.flatMap(({ name }) => new RegExp(`^${NAME_PREFIX}([0-9a-f-]{36})$`).exec(name)?.[1] ?? []);
}

/** The segment of each subnet that gives its segment addresses to hand out. */
export const routedSubnets = selectFrom('subnets')
  .select('subnets.segment_id')
  .where('subnets.segment_id', 'is not', null)
  .where('subnets.ip_version', '=', 4)
  .where((eb) =>
    eb.exists(
      eb.selectFrom('ipallocationpools').select('ipallocationpools.id').whereRef('subnet_id', '=', 'subnets.id'),
    ),
  )
  .$narrowType<{ segment_id: string }>();

const addressCounts = routedSubnets.select((eb) => {
  const pooled = eb
    .selectFrom('ipallocationpools')
    .select(sql<number>`CAST(SUM(INET_ATON(last_ip) - INET_ATON(first_ip) + 1) AS SIGNED)`.as('size'))
    .whereRef('subnet_id', '=', 'subnets.id');
  const ofOtherPorts = eb
    .selectFrom('ipallocations')
    .modifyFront(STRAIGHT_JOIN)
    .innerJoin('ports', 'ports.id', 'ipallocations.port_id')
    .select(eb.fn.countAll<number>().as('count'))
    .whereRef('subnet_id', '=', 'subnets.id')
    .where('device_owner', 'not like', 'compute:%')
    .where('device_owner', '<>', DeviceOwner.dhcp);
  return [
    sql<number>`${pooled} + (gateway_ip IS NOT NULL)`.as('total'),
    sql<number>`${ofOtherPorts} + (gateway_ip IS NOT NULL) + (enable_dhcp IS TRUE)`.as('reserved'),
  ];
});

export class SegmentAddresses implements ReportedResource<Inventory> {
  readonly name = 'address inventory';

  constructor(private readonly placement: PlacementClient) {}

  /** All that servers cannot have is reserved: the gateway, one address for DHCP, and those of other ports. */
  async wanted(session: Session): Promise<Map<string, Inventory>> {
    const subnets = await session.rows(addressCounts);
    const inventoryOf = (own: typeof subnets): Inventory => {
      const sum = (column: 'total' | 'reserved') => own.reduce((amount, subnet) => amount + subnet[column], 0);
      const total = Math.min(sum('total'), LARGEST_AMOUNT);
      return { ...INVENTORY_DEFAULTS, max_unit: 1, total, reserved: Math.min(sum('reserved'), total) };
    };
    const bySegment = Map.groupBy(subnets, ({ segment_id }) => segment_id);
    return new Map(Array.from(bySegment, ([id, own]) => [id, inventoryOf(own)]));
  }

  async present(): Promise<string[]> {
    return segmentsNamedBy(await this.placement.providers());
  }

  async put(segmentId: string, inventory: Inventory): Promise<void> {
    await this.placement.ensureProvider(segmentProvider(segmentId));
    await this.placement.setInventories(segmentId, { IPV4_ADDRESS: inventory });
  }

  remove(segmentId: string): Promise<void> {
    return this.placement.deleteProvider(segmentProvider(segmentId));
  }
}
