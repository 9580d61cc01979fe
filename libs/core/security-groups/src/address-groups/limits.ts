import { LimitOption, Limits } from '@deuteron/core/quotas';
import { Section } from '@deuteron/platform/runtime';

@Section('deuteron')
export class AddressGroupLimits extends Limits {
  @LimitOption('addresses in an address group')
  max_group_addresses = 10_000;

  @LimitOption('addresses in all address groups of a project')
  max_project_group_addresses = 100_000;
}
