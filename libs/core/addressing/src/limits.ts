import { LimitOption, Limits } from '@deuteron/core/quotas';
import { Section } from '@deuteron/platform/runtime';

@Section('deuteron')
export class AddressingLimits extends Limits {
  @LimitOption('fixed IPs given to new ports in one request')
  max_addresses_per_request = 5000;

  @LimitOption('allocation pools in a subnet')
  max_allocation_pools = 256;

  @LimitOption('service types of a subnet')
  max_service_types = 64;

  @LimitOption('SLAAC and stateless DHCPv6 subnets on a network')
  max_slaac_subnets = 16;

  @LimitOption('prefixes in a subnet pool')
  max_pool_prefixes = 1000;

  @LimitOption('prefixes in all subnet pools of a project')
  max_project_pool_prefixes = 10_000;
}
