import { BoolOption, IntOption, Section, StringOption } from '@deuteron/platform/runtime';
import { IsDivisibleBy, IsIn, Matches, Max, Min } from 'class-validator';

@Section('designate')
export class DesignateOptions {
  @StringOption("Designate's URL. By default, the one in the catalog.")
  @Matches(/^(https?:\/\/.+)?$/, { message: 'must be an http or https URL' })
  url = '';

  @BoolOption('Also publish PTR records, in zones of the project that this section signs in to.')
  allow_reverse_dns_lookup = true;

  @IntOption('The prefix length of a reverse zone for IPv4: 8, 16 or 24.')
  @IsIn([8, 16, 24])
  ipv4_ptr_zone_prefix_size = 24;

  @IntOption('The prefix length of a reverse zone for IPv6: a multiple of 4, from 4 to 124.')
  @IsDivisibleBy(4)
  @Min(4)
  @Max(124)
  ipv6_ptr_zone_prefix_size = 120;

  @StringOption('The contact of a new reverse zone. By default, admin at the domain of its first record.')
  ptr_zone_email = '';
}
