import { ListOption, Section } from '@deuteron/platform/runtime';
import { ArrayContains } from 'class-validator';

export const SRIOV_DRIVER = 'sriovnicswitch';

@Section('ml2')
export class MechanismOptions {
  @ListOption('The drivers that are asked, in order, to bind a port.')
  @ArrayContains(['ovn'], { message: 'must include ovn' })
  mechanism_drivers = ['ovn'];
}
