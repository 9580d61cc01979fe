import {
  ADMIN,
  either,
  MEMBER,
  OLD_ANYONE,
  OLD_OWNER,
  READER,
  replacing,
  SERVICE,
  tagRules,
  term,
} from '@deuteron/core/resources';
import type { PolicyRules } from '@deuteron/platform/policy';

const ADVSVC = 'rule:context_is_advsvc';
const SHARED = 'rule:shared';
const NETWORK_MEMBER = 'role:member and rule:network_owner';
const NETWORK_READER = 'role:reader and rule:network_owner';
const OPERATOR = either(ADMIN, SERVICE);
const NETWORK_OWNER = either(OPERATOR, NETWORK_MEMBER);
const EITHER_OWNER = `(${either(NETWORK_MEMBER, MEMBER)})`;
const OLD_NETWORK_OWNER = either(ADVSVC, 'rule:admin_or_network_owner');
const OLD_EITHER_OWNER = either(ADVSVC, 'rule:admin_owner_or_network_owner');

/** The attributes that creates and updates guard alike. */
function attributeRules(action: string): PolicyRules {
  const pairs = replacing('rule:admin_or_network_owner', NETWORK_OWNER);
  const rules = {
    device_id: replacing(OLD_ANYONE, either(OPERATOR, MEMBER)),
    device_owner: replacing(
      either('not rule:network_device', OLD_NETWORK_OWNER),
      either('not rule:network_device', NETWORK_OWNER),
    ),
    'fixed_ips:ip_address': replacing(OLD_NETWORK_OWNER, NETWORK_OWNER),
    'fixed_ips:subnet_id': replacing(either(OLD_NETWORK_OWNER, SHARED), either(NETWORK_OWNER, SHARED)),
    port_security_enabled: replacing(OLD_NETWORK_OWNER, NETWORK_OWNER),
    'binding:host_id': replacing(ADMIN, OPERATOR),
    'binding:profile': replacing(ADMIN, SERVICE),
    allowed_address_pairs: pairs,
    'allowed_address_pairs:mac_address': pairs,
    'allowed_address_pairs:ip_address': pairs,
    trusted: ADMIN,
    hints: ADMIN,
    pvlan_type: either(ADMIN, MEMBER),
    pvlan_community: either(ADMIN, MEMBER),
  };
  return Object.fromEntries(Object.entries(rules).map(([attribute, rule]) => [`${action}:${attribute}`, rule]));
}

export const PORT_RULES: PolicyRules = {
  network_device: term('field:port:device_owner=~^network:'),
  compute_device: term('field:port:device_owner=~^compute:'),
  baremetal_device: term('field:port:device_owner=~^baremetal:'),
  manila_device: term('field:port:device_owner=~^manila:'),

  get_port: replacing(OLD_EITHER_OWNER, either(OPERATOR, NETWORK_READER, READER)),
  'get_port:binding:vif_type': replacing(ADMIN, OPERATOR),
  'get_port:binding:vif_details': replacing(ADMIN, OPERATOR),
  'get_port:binding:host_id': replacing(ADMIN, OPERATOR),
  'get_port:binding:profile': replacing(ADMIN, OPERATOR),
  'get_port:resource_request': ADMIN,
  'get_port:trusted': ADMIN,
  'get_port:hints': ADMIN,
  'get_port:pvlan_type': either(ADMIN, READER),
  'get_port:pvlan_community': either(ADMIN, READER),

  create_port: replacing(OLD_ANYONE, either(NETWORK_OWNER, SHARED)),
  ...attributeRules('create_port'),
  'create_port:mac_address': replacing(OLD_NETWORK_OWNER, NETWORK_OWNER),
  'create_port:fixed_ips': replacing(either(OLD_NETWORK_OWNER, SHARED), either(NETWORK_OWNER, SHARED)),
  'create_port:binding:vnic_type': replacing(OLD_ANYONE, either(OPERATOR, MEMBER)),

  update_port: replacing(either(OLD_OWNER, ADVSVC), either(OPERATOR, MEMBER)),
  ...attributeRules('update_port'),
  'update_port:mac_address': replacing(either(ADMIN, ADVSVC), either(OPERATOR, 'role:manager and rule:network_owner')),
  'update_port:data_plane_status': replacing(
    'rule:admin_or_data_plane_int',
    either(ADMIN, 'role:data_plane_integrator'),
  ),
  'update_port:fixed_ips': replacing(OLD_NETWORK_OWNER, NETWORK_OWNER),
  'update_port:binding:vnic_type': replacing(either(OLD_OWNER, ADVSVC), either(OPERATOR, MEMBER)),

  // A port that another service has attached is deleted through that service, which adds its own token.
  delete_port: {
    ...replacing(
      OLD_EITHER_OWNER,
      either(
        OPERATOR,
        `service_roles:service and ${EITHER_OWNER}`,
        `not rule:compute_device and not rule:baremetal_device and not rule:manila_device and ${EITHER_OWNER}`,
      ),
    ),
    remedies: { device_owner: 'Detach the port from its server, node or share first.' },
  },

  ...tagRules('port', 'ports', {
    get: either(ADMIN, ADVSVC, NETWORK_READER, READER),
    create: either(ADMIN, ADVSVC, MEMBER),
    update: either(ADMIN, ADVSVC, MEMBER),
    delete: either(ADMIN, ADVSVC, EITHER_OWNER),
  }),
};
