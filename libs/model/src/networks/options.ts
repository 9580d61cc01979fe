import { IntOption, ListOption, Section } from '@deuteron/platform/runtime';
import { Matches, Min } from 'class-validator';

@Section('ml2_type_vlan')
export class VlanOptions {
  @ListOption('The physical networks that carry VLANs, each as name or name:min:max.')
  @Matches(/^[^:]+(:\d+:\d+)?$/, { each: true, message: 'must be a list of name or name:min:max' })
  network_vlan_ranges: string[] = [];
}

@Section('ml2_type_vxlan')
export class VxlanOptions {
  @ListOption('The tunnel ids that are handed out, each range as min:max.')
  @Matches(/^\d+:\d+$/, { each: true, message: 'must be a list of min:max' })
  vni_ranges: string[] = [];
}

@Section('ml2_type_geneve')
export class GeneveOptions extends VxlanOptions {
  @IntOption("The bytes that Geneve adds to a packet, beyond the outer IP header. OVN's options need 38.")
  @Min(38)
  max_header_size = 38;
}

@Section('ml2_type_gre')
export class GreOptions {
  @ListOption('The GRE keys that are handed out, each range as min:max.')
  @Matches(/^\d+:\d+$/, { each: true, message: 'must be a list of min:max' })
  tunnel_id_ranges: string[] = [];
}
