/** Each segment of a routed network is a provider of IPv4 addresses, which tells Nova's scheduler where a port can go. */
import { DeviceOwner } from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import { INVENTORY_DEFAULTS, LARGEST_AMOUNT, type Inventory, type PlacementClient, type Provider } from './client.js';
import type { Subject } from './mirror.js';

const NAME_PREFIX = 'Neutron segment id ';

/** Its aggregate in Nova has the same name. */
export function segmentProvider(segmentId: string): Provider {
  return { uuid: segmentId, name: NAME_PREFIX + segmentId };
}

export function segmentsNamedBy(named: readonly { name: string }[]): string[] {
  return named.flatMap(({ name }) => new RegExp(`^${NAME_PREFIX}([0-9a-f-]{36})$`).exec(name)?.[1] ?? []);
}

/** Holds for the rows of `subnets` that give their segment addresses to hand out. */
export const IS_ROUTED = sql`subnets.segment_id IS NOT NULL AND ip_version = 4
  AND EXISTS (SELECT 1 FROM ipallocationpools WHERE subnet_id = subnets.id)`;

interface SubnetUse {
  readonly segment_id: string;
  readonly total: number;
  readonly reserved: number;
}

export class SegmentAddresses implements Subject<Inventory> {
  readonly name = 'address inventory';

  constructor(private readonly placement: PlacementClient) {}

  /** All that servers cannot have is reserved: the gateway, one address for DHCP, and those of other ports. */
  async wanted(session: Session): Promise<Map<string, Inventory>> {
    const subnets = await session.rows<SubnetUse>(sql`
      SELECT segment_id,
        (SELECT CAST(SUM(INET_ATON(last_ip) - INET_ATON(first_ip) + 1) AS SIGNED) FROM ipallocationpools WHERE subnet_id = subnets.id)
          + (gateway_ip IS NOT NULL) AS total,
        (SELECT COUNT(*) FROM ipallocations STRAIGHT_JOIN ports ON ports.id = port_id
          WHERE subnet_id = subnets.id AND device_owner NOT LIKE 'compute:%' AND device_owner <> ${DeviceOwner.dhcp})
          + (gateway_ip IS NOT NULL) + (enable_dhcp IS TRUE) AS reserved
      FROM subnets WHERE ${IS_ROUTED}`);
    const inventoryOf = (own: readonly SubnetUse[]): Inventory => {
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
