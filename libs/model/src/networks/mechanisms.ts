import { ListOption, Section } from '@deuteron/platform/runtime';

export const SRIOV_DRIVER = 'sriovnicswitch';
export const OVS_DRIVER = 'openvswitch';
export const BAREMETAL_DRIVER = 'baremetal';
export const L2POP_DRIVER = 'l2population';

@Section('ml2')
export class MechanismOptions {
  @ListOption('The drivers that are asked, in order, to bind a port.')
  mechanism_drivers = ['ovn'];
}
