/** What the port API may not do to the ports of routers and floating IPs. */
import { DeviceIDNotOwnedByTenant, ServicePortInUse, type Port } from '@deuteron/core/ports';
import {
  DeviceOwner,
  FloatingIpRow,
  ROUTER_AUXILIARY_OWNERS,
  ROUTER_INTERFACE_OWNERS,
  RouterRow,
} from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import type { Caller } from '@deuteron/platform/rest';

type Attachment = Pick<Port, 'project_id' | 'device_id' | 'device_owner'>;

function isRouterOwner(deviceOwner: string): boolean {
  return deviceOwner === DeviceOwner.routerGateway || ROUTER_INTERFACE_OWNERS.includes(deviceOwner);
}

/** A port that claims to belong to another project's router would be a way into that project. */
export async function checkOwnRouter(
  session: Session,
  caller: Caller,
  { project_id, device_id, device_owner }: Attachment,
): Promise<void> {
  if (caller.isAdmin || !(isRouterOwner(device_owner) || ROUTER_AUXILIARY_OWNERS.includes(device_owner))) return;
  const router = await session.findOne(RouterRow, { id: device_id });
  if (router && router.project_id !== project_id) throw new DeviceIDNotOwnedByTenant(device_id);
}

export async function checkNotRoutersPort(session: Session, { id, device_id, device_owner }: Port): Promise<void> {
  if (isRouterOwner(device_owner) && (await session.findOne(RouterRow, { id: device_id })))
    throw new ServicePortInUse(id, device_owner, `router ${device_id}`);
  if (device_owner !== DeviceOwner.floatingIp) return;
  const floatingIp = await session.findOne(FloatingIpRow, { floating_port_id: id });
  if (floatingIp) throw new ServicePortInUse(id, device_owner, `floating IP ${floatingIp.id}`);
}
