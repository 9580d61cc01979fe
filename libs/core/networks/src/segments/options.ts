import { DictOption, IntOption, ListOption, Section, StringOption } from '@deuteron/platform/runtime';
import { IsIn, Min } from 'class-validator';

export const SEGMENT_TYPES = ['flat', 'vlan', 'geneve', 'vxlan', 'gre', 'local'] as const;
export type SegmentType = (typeof SEGMENT_TYPES)[number];

@Section('DEFAULT')
export class UnderlayOptions {
  @IntOption('The MTU of the physical networks.', { formerly: ['ml2.segment_mtu'] })
  @Min(68)
  global_physnet_mtu = 1500;
}

@Section('ml2')
export class SegmentTypeOptions {
  @ListOption(
    'The types of network that may be created, as far as a mechanism driver carries them. An unknown name is skipped with a warning.',
  )
  type_drivers: string[] = [...SEGMENT_TYPES];

  @ListOption('The types to try, in order, for a network that names none.', { formerly: ['ml2.tenant_network_types'] })
  @IsIn(SEGMENT_TYPES, { each: true })
  project_network_types: string[] = ['geneve'];

  @StringOption('The type for an external network that names none.')
  external_network_type?: string;

  @IntOption('The largest packet that a tunnel may send, if less than global_physnet_mtu; 0 for no limit.')
  @Min(0)
  path_mtu = 0;

  @DictOption('The MTU of physical networks that have a smaller one, as name:mtu.')
  physical_network_mtus: Record<string, string> = {};

  @IntOption('The IP version of tunnel endpoints.')
  @IsIn([4, 6])
  overlay_ip_version = 4;
}

@Section('ml2_type_flat')
export class FlatOptions {
  @ListOption('The physical networks that may carry a flat network; * for any.')
  flat_networks = ['*'];
}
