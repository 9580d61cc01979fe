import type { Plugin } from '@deuteron/core/extensions';
import { QosPolicyRbacRow, QosPolicyRow } from '@deuteron/model';
import { POLICY_USERS } from './attachments.js';
import { QosNetworkHooks, QosPortHooks, QosPortStorageHooks } from './hooks.js';
import { QosModule } from './qos.module.js';

const EXTENSIONS = [
  {
    extensions: [
      ['port-resource-request', 'Port Resource Request', '2018-05-08', 'What a port needs from Placement.'],
      ['port-resource-request-groups', 'Port Resource Request Groups', '2021-08-02', 'Those needs as several groups.'],
      ['qos', 'Quality of Service', '2015-06-08', 'Policies that limit, mark and guarantee traffic.'],
      [
        'qos-bw-limit-direction',
        'Direction for QoS bandwidth limit rule',
        '2017-04-10',
        'Bandwidth limits in either direction.',
      ],
      [
        'qos-bw-minimum-ingress',
        'Ingress direction for QoS minimum bandwidth rule',
        '2018-07-09',
        'Minimum bandwidth for incoming traffic.',
      ],
      [
        'qos-default',
        'QoS default policy',
        '2017-041-06T10:00:00-00:00',
        'A default policy for the networks of a project.',
      ],
      [
        'qos-port-network-policy',
        'QoS port network policy ID',
        '2019-11-01',
        'The policy of a network, shown on its ports.',
      ],
      ['qos-pps', 'QoS Rule Type Packet per Second Extension', '2021-05-12', 'Packet rate limits.'],
      ['qos-pps-minimum', 'QoS minimum packet rate rule', '2021-07-14', 'Minimum packet rates.'],
      [
        'qos-pps-minimum-rule-alias',
        'QoS minimum packet rate rule alias',
        '2021-10-22',
        'Minimum packet rate rules by their id alone.',
      ],
      [
        'qos-rule-type-details',
        'Details of QoS rule types',
        '2017-06-22',
        'The parameters that each type of rule supports.',
      ],
      [
        'qos-rule-type-filter',
        'Allow to filter the list of QoS rule types',
        '2022-02-02',
        'Listing the rule types that some or all drivers support.',
      ],
      ['qos-rules-alias', 'Quality of Service rules alias API', '2018-10-07', 'Rules by their id alone.'],
    ],
  },
  {
    needs: 'plugin:router',
    extensions: [
      ['qos-fip', 'Floating IP QoS', '2017-07-20T00:00:00-00:00', 'Policies on floating IPs.'],
      ['qos-gateway-ip', 'Router gateway IP QoS', '2018-02-24T00:00:00-00:00', 'Policies on router gateways.'],
    ],
  },
] as const;

declare module '@deuteron/core/extensions' {
  interface Plugins {
    qos: { extensions: typeof EXTENSIONS };
  }
}

export const qosPlugin: Plugin = {
  name: 'qos',
  otherNames: ['neutron.services.qos.qos_plugin.QoSPlugin'],
  extensions: EXTENSIONS,
  module: QosModule,
  shares: { qos_policy: { table: QosPolicyRow, rbac: QosPolicyRbacRow, users: { access_as_shared: POLICY_USERS } } },
  hooks: [QosNetworkHooks, QosPortHooks, QosPortStorageHooks],
};
