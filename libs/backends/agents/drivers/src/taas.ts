import type { PluginBackend } from '@deuteron/core/extensions';
import { DeviceOwner } from '@deuteron/model';
import { TapBackend, taasPlugin } from '@deuteron/plugins/taas';
import { Global, Module } from '@nestjs/common';

/** The agents' `taas` extension serves `normal` ports on Open vSwitch, and services and flows on SR-IOV's `direct` ones. */
const AGENT_TAPS: TapBackend = {
  hasServices: true,
  objectionTo(port, kind) {
    if (port.device_owner === DeviceOwner.floatingIp) return "a floating IP's port carries no traffic";
    const vnicType = port['binding:vnic_type'];
    const isServed = vnicType === 'normal' || (vnicType === 'direct' && kind !== 'mirror');
    return isServed ? undefined : `no agent has one for a ${vnicType} port`;
  },
};

@Global()
@Module({ providers: [{ provide: TapBackend, useValue: AGENT_TAPS }], exports: [TapBackend] })
class AgentTapsModule {}

export const AGENT_TAAS: PluginBackend = {
  plugin: taasPlugin.name,
  names: [taasPlugin.name, ...taasPlugin.otherNames],
  aliases: () => ['taas-vlan-filter'],
  providers: [
    { serviceType: 'TAAS', name: 'taas', driver: 'neutron_taas.services.taas.service_drivers.taas_rpc.TaasRpcDriver' },
  ],
  module: AgentTapsModule,
};
