import type { Plugin } from '@deuteron/core/extensions';
import { ForwardingFloatingIpHooks, ForwardingPortHooks, ForwardingRouterHooks } from './hooks.js';
import { PortForwardingModule } from './port-forwarding.module.js';

const EXTENSIONS = [
  {
    extensions: [
      [
        'expose-port-forwarding-in-fip',
        'Expose Floating IP port forwardings',
        '2018-06-28T16:00:00-00:00',
        'The forwardings of a floating IP, shown with it.',
      ],
      [
        'floating-ip-port-forwarding',
        'Floating IP Port Forwarding',
        '2018-01-19',
        'Forwarding a port of a floating IP to an internal address.',
      ],
      [
        'floating-ip-port-forwarding-description',
        'Floating IP Port Forwarding new attribute description',
        '2019-11-01',
        'A description on forwardings.',
      ],
      [
        'floating-ip-port-forwarding-detail',
        'Floating IP port forwarding detail',
        '2022-05-06',
        'The ids of forwardings, shown with their floating IP.',
      ],
      [
        'floating-ip-port-forwarding-port-ranges',
        'Floating IP Port Forwarding support port ranges',
        '2020-07-01',
        'Forwarding ranges of ports.',
      ],
    ],
  },
] as const;

declare module '@deuteron/core/extensions' {
  interface Plugins {
    port_forwarding: { extensions: typeof EXTENSIONS };
  }
}

export const portForwardingPlugin: Plugin = {
  name: 'port_forwarding',
  otherNames: ['neutron.services.portforwarding.pf_plugin.PortForwardingPlugin'],
  extensions: EXTENSIONS,
  module: PortForwardingModule,
  hooks: [ForwardingPortHooks, ForwardingFloatingIpHooks, ForwardingRouterHooks],
};
