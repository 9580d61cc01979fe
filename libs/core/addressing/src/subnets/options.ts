import { BoolOption, IntOption, Section } from '@deuteron/platform/runtime';
import { Min } from 'class-validator';

@Section('DEFAULT')
export class SubnetOptions {
  @IntOption('The most DNS name servers that a subnet may have.')
  @Min(0)
  max_dns_nameservers = 5;

  @IntOption('The most host routes that a subnet may be given.')
  @Min(0)
  max_subnet_host_routes = 20;

  @BoolOption('Reads use_default_subnetpool for IPv6 as a request for prefix delegation, which is refused.')
  ipv6_pd_enabled = false;
}
