import type { BindRequest } from '@deuteron/core/backends';

const SWITCHED_VNICS = ['normal', 'vdpa', 'remote-managed', 'virtio-forwarder'];
/** These bypass the host's switch, unless the card offloads it. */
const PASSED_THROUGH_VNICS = ['direct', 'direct-physical', 'macvtap', 'baremetal'];

export function isSwitched({
  vnic_type,
  profile: { capabilities },
}: Pick<BindRequest, 'vnic_type' | 'profile'>): boolean {
  const offloaded = Array.isArray(capabilities) && capabilities.includes('switchdev');
  return SWITCHED_VNICS.includes(vnic_type) || (offloaded && PASSED_THROUGH_VNICS.includes(vnic_type));
}
