import { nb, type Northbound } from '@deuteron/ovn/schema';
import type { Monitor, OvsdbClient } from '@deuteron/platform/ovsdb';
import { Unavailable } from '@deuteron/platform/runtime';

export const NORTHBOUND_MONITOR = { NB_Global: { columns: ['nb_cfg'] } } as const satisfies Monitor<Northbound>;

/**
 * Raises `nb_cfg`, which ovn-northd copies to Southbound and every agent echoes. Pings that chassis cannot see must not
 * add up, or an outage of ovn-northd would end with every agent several behind and counted dead.
 */
export async function ping(
  northbound: OvsdbClient<Northbound, typeof NORTHBOUND_MONITOR>,
  inSouthbound: number,
): Promise<void> {
  northbound.assertReady();
  const global = northbound.table('NB_Global').first();
  if (global?.nb_cfg !== inSouthbound) {
    throw new Unavailable('ovn-northd', 'it has not passed the last ping on to Southbound');
  }
  const checkedAt = new Date().toISOString().replace('T', ' ').replace('Z', '000+00:00');
  await northbound.transact([
    nb.mutate('NB_Global', global._uuid, [['nb_cfg', '+=', 1]]),
    nb.setKeys('NB_Global', global._uuid, 'external_ids', { 'neutron:liveness_check_at': checkedAt }),
  ]);
}
