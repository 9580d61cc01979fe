/** Policy keeps `network:` owners from a network's guests. These other values make a port part of the network too. */
import type { Port } from '@deuteron/core/ports';
import { NetworkRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { PolicyNotAuthorized, type Caller } from '@deuteron/platform/rest';

/** Octavia's health monitor, which OVN puts on every chassis. */
const HEALTH_MONITOR_OWNER = 'ovn-lb-hm:distributed';
/** Neutron's DHCP agent adopts a port by these ids alone. */
const DHCP_DEVICE = /^(reserved_dhcp_port|dhcp[\da-f-]{36}-[\da-f-]{36})$/;

export async function checkMayTakeRole(
  session: Session,
  caller: Caller,
  { network_id, device_id, device_owner }: Pick<Port, 'network_id' | 'device_id' | 'device_owner'>,
): Promise<void> {
  if (caller.isAdmin || caller.authority.isService) return;
  if (device_owner !== HEALTH_MONITOR_OWNER && !DHCP_DEVICE.test(device_id)) return;
  if ((await session.findOne(NetworkRow, { id: network_id }))?.project_id === caller.projectId) return;
  const claimed = device_owner === HEALTH_MONITOR_OWNER ? `device_owner ${device_owner}` : `device_id ${device_id}`;
  throw new PolicyNotAuthorized(`Only the owner of network ${network_id} may give a port the ${claimed}.`);
}
