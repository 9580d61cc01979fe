import { ListOption, Section } from '@deuteron/platform/runtime';

export const SRIOV_DRIVER = 'sriovnicswitch';

@Section('ml2')
export class MechanismOptions {
  @ListOption('The drivers that are asked, in order, to bind a port.')
  mechanism_drivers = ['ovn'];
}
