/** Neutron's options that protect something or change a result, and the only values of them that Deuteron honours. */
import { ListOption, Section, StringOption, type OptionsClass } from '@deuteron/platform/runtime';
import { ArrayMaxSize, IsIn } from 'class-validator';

const DHCP_SCHEDULERS = ['WeightScheduler', 'AZAwareWeightScheduler', 'ChanceScheduler'];

@Section('DEFAULT')
class UnsupportedDefaults {
  @StringOption('What allocates addresses. Only internal is supported.')
  @IsIn(['internal', 'neutron.ipam.drivers.neutrondb_ipam.driver.NeutronDbPool', ''], {
    message: 'must be internal, since Deuteron has no other IPAM driver',
  })
  ipam_driver = 'internal';

  @StringOption("Neutron's own schedulers all choose the DHCP agent with the fewest networks.")
  @IsIn(DHCP_SCHEDULERS.map((name) => `neutron.scheduler.dhcp_agent_scheduler.${name}`))
  network_scheduler_driver = 'neutron.scheduler.dhcp_agent_scheduler.WeightScheduler';

  @ListOption('Further sources of options, such as a URL or a secret store. Not supported.')
  @ArrayMaxSize(0, { message: 'is not supported; give those options in a file or in OS_* variables' })
  config_source: string[] = [];
}

@Section('keystone_authtoken')
class UnsupportedTokenBinding {
  @StringOption('Tokens that are bound to a client are not supported, so a binding cannot be required.')
  @IsIn(['disabled', 'permissive', 'strict'])
  enforce_token_bind = 'permissive';
}

/** Reading one of these stops the start on any other value. */
export const UNSUPPORTED_OPTIONS: readonly OptionsClass[] = [UnsupportedDefaults, UnsupportedTokenBinding];
