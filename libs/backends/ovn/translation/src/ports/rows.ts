import { Rows } from '@deuteron/backends/ovn/engine';
import { ExternalId } from '@deuteron/ovn-schema';
import { droppedPorts } from '../cloud.js';
import { inAnyOrder } from '../common.js';
import { switchPorts } from '../networks/network.js';
import { groupPorts } from '../security/groups.js';

export const PARENT_HOSTNAME_KEY = 'neutron:parent_hostname';

export const switchPort = new Rows('Logical_Switch_Port', {
  owner: ({ name, external_ids }) => (ExternalId.portName in external_ids ? name : undefined),
  names: (id) => [id],
  heldBy: [switchPorts, groupPorts, droppedPorts],
  columns: [
    'name',
    'type',
    'enabled',
    'addresses',
    'port_security',
    'parent_name',
    'tag',
    'tag_request',
    'dhcpv4_options',
    'dhcpv6_options',
    'ha_chassis_group',
  ],
  mapKeys: {
    external_ids: [
      ExternalId.portName,
      ExternalId.projectId,
      ExternalId.deviceId,
      ExternalId.deviceOwner,
      ExternalId.networkName,
      ExternalId.cidrs,
      ExternalId.addressScope4,
      ExternalId.addressScope6,
      ExternalId.securityGroupIds,
      ExternalId.vnicType,
      ExternalId.portCapabilities,
      ExternalId.mtu,
      ExternalId.hostId,
      ExternalId.revisionNumber,
      PARENT_HOSTNAME_KEY,
    ],
    options: [
      'requested-chassis',
      'activation-strategy',
      'virtual-ip',
      'virtual-parents',
      'router-port',
      'nat-addresses',
      'exclude-lb-vips-from-garp',
      'vtep-physical-switch',
      'vtep-logical-switch',
      'vif-plug-type',
      'vif-plug-mtu-request',
      'vif-plug:representor:pf-mac',
      'vif-plug:representor:vf-num',
    ],
  },
  reads: ['up'],
  canonical: {
    addresses: inAnyOrder(' '),
    port_security: inAnyOrder(' '),
    [ExternalId.cidrs]: inAnyOrder(' '),
    [ExternalId.securityGroupIds]: inAnyOrder(' '),
    'virtual-parents': inAnyOrder(','),
  },
});
