/** For each policy rule, a request that shows whether an operator's override of it is obeyed. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROUTES, RULES } from './calls.ts';

/** Rules that only other rules refer to. */
export const TERMS = `admin_only admin_or_data_plane_int admin_or_ext_parent_owner admin_or_network_owner admin_or_owner
  admin_or_sg_owner admin_owner_or_network_owner admin_owner_or_sg_owner baremetal_device compute_device
  ext_parent_owner external external_network manila_device network_device network_owner owner regular_user
  restrict_wildcard rule_default_sg sg_owner shared shared_address_groups shared_address_scopes shared_qos_policy
  shared_firewall_groups shared_firewall_policies shared_firewall_rules shared_security_group shared_subnetpools`.split(
  /\s+/,
);

/** Rules that guard no request by themselves, or none with OVN, and have a scenario each. */
export const TOLD_APART = `context_can_set_project_id context_is_admin context_is_advsvc context_with_global_access
  create_default_security_group default service_api create_router:distributed get_router:distributed
  update_router:distributed`.split(/\s+/);

/** As in Neutron, a project reads its own quota under no rule, and only an administrator a rule type's drivers. */
const UNRULED = ['GET quotas/{}', 'GET quotas/{}/default', 'GET quotas/{}/details', 'GET qos/rule-types/{}'];

export const RULED_ROUTES = ROUTES.filter(({ name, rule }) => rule && !UNRULED.includes(name));

const SOME_ID = '11111111-1111-4111-8111-111111111111';
const gateway = { network_id: SOME_ID, enable_snat: false, external_fixed_ips: [], qos_policy_id: SOME_ID };
const segment = {
  'provider:network_type': 'vlan',
  'provider:physical_network': 'nowhere',
  'provider:segmentation_id': 7,
};

/** A value other than the default, with every member. Policy is asked first, so it need not make sense afterwards. */
const VALUES = {
  ...segment,
  action: 'access_as_shared',
  allowed_address_pairs: [{ ip_address: '192.0.2.9', mac_address: 'fa:16:3e:00:00:09' }],
  'binding:host_id': 'nowhere',
  'binding:profile': { a: 1 },
  'binding:vnic_type': 'macvtap',
  device_id: 'some-device',
  device_owner: 'some:owner',
  enable_default_route_bfd: true,
  enable_default_route_ecmp: true,
  external_gateway_info: gateway,
  external_gateways: [gateway],
  fixed_ips: [{ subnet_id: SOME_ID, ip_address: '192.0.2.9' }],
  flavor_id: SOME_ID,
  floating_ip_address: '192.0.2.9',
  ha: true,
  hardware_offload_type: 'switchdev',
  is_default: true,
  mac_address: 'fa:16:3e:00:00:08',
  mtu: 1300,
  object_id: SOME_ID,
  object_type: 'network',
  port_security_enabled: false,
  pvlan: true,
  pvlan_community: 'red',
  pvlan_type: 'isolated',
  qos_policy_id: SOME_ID,
  'router:external': true,
  router_id: SOME_ID,
  segments: [segment],
  shared: true,
  sub_ports: [{ port_id: SOME_ID, segmentation_type: 'vlan', segmentation_id: 7 }],
  target_tenant: 'e'.repeat(32),
  trusted: true,
};

function attributeCase(rule) {
  const [action, ...rest] = rule.split(':');
  const name = rest.join(':');
  if (action.startsWith('get_')) {
    const route = ROUTES.find((each) => each.rule === action && each.path.endsWith('{}'));
    return route && { rule, route, attribute: name };
  }
  const route = ROUTES.find((each) => each.rule === action && each.bodySchema);
  const attribute = Object.keys(VALUES).find((each) => `${name}:`.startsWith(`${each}:`));
  return route && attribute && { rule, route, attribute, value: VALUES[attribute] };
}

/** A case with a `value` sets the attribute, and one without reads it. */
export const ATTRIBUTE_CASES = RULES.filter(
  (rule) => rule.includes(':') && !rule.endsWith(':tags') && !TOLD_APART.includes(rule),
)
  .map(attributeCase)
  .filter(Boolean);

/** Replaces the policy file, and has the services read it. */
export async function overridePolicy(api, rules) {
  writeFileSync(join(api.folder, 'policy.yaml'), JSON.stringify(rules));
  await api.reload();
}
