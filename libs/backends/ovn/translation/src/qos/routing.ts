/** Gateways and floating IPs are shaped where their traffic crosses the external network's switch. */
import { defineExtension } from '@deuteron/backends/ovn/engine';
import { selectFrom } from '@deuteron/model';
import { ExternalId, redirectPortName } from '@deuteron/ovn-schema';
import type { FloatingIpState } from '../floating-ips/load.js';
import { GatewayOptions } from '../options.js';
import type { RouterState } from '../routers/load.js';
import { Policies, type ObjectPolicy } from './policies.js';
import { QosRows, type Direction } from './rows.js';

const gatewayQos = new QosRows(ExternalId.routerId, 2002);
const gatewayPolicies = new Policies(
  selectFrom('routers')
    .innerJoin('ports as gateway', 'gateway.id', 'routers.gw_port_id')
    .leftJoin('qos_router_gw_policy_bindings as own', 'own.router_id', 'routers.id')
    .select(['routers.id', 'gateway.network_id', 'own.policy_id'])
    .as('object'),
);

export const routerWithQos = defineExtension<RouterState, ObjectPolicy>({
  owns: [gatewayQos],
  dependsOn: gatewayPolicies.dependsOn,
  load: (session, ids) => gatewayPolicies.load(session, ids),
  desired(router, [policy]) {
    const gateway = router.gateways.find(({ id }) => id === router.gw_port_id);
    if (!policy || !gateway) return [];
    return gatewayQos.shape({ ownerId: router.id, networkId: gateway.network_id, portId: gateway.id }, policy.shapings);
  },
});

/** A floating IP's traffic matches its gateway's rows too, so its own must come first. */
const floatingQos = new QosRows(ExternalId.fipId, 2003);
const floatingPolicies = new Policies(
  selectFrom('floatingips')
    .leftJoin('qos_fip_policy_bindings as own', 'own.fip_id', 'floatingips.id')
    .select(['floatingips.id', 'floatingips.floating_network_id as network_id', 'own.policy_id'])
    .as('object'),
);

export const floatingIpWithQos = defineExtension<FloatingIpState, ObjectPolicy>({
  owns: [floatingQos],
  dependsOn: floatingPolicies.dependsOn,
  load: (session, ids) => floatingPolicies.load(session, ids),
  desired(floatingIp, [policy], { config }) {
    const { id, floating_network_id, floating_ip_address, fixed_port_id, gateway_port_id } = floatingIp;
    if (!policy || !gateway_port_id) return [];
    const distributed = config.get(GatewayOptions).enable_distributed_floating_ip && fixed_port_id !== null;
    const resident = distributed ? fixed_port_id : redirectPortName(gateway_port_id);
    const only = (direction: Direction) =>
      `ip4.${direction === 'egress' ? 'src' : 'dst'} == ${floating_ip_address} && is_chassis_resident("${resident}")`;
    return floatingQos.shape(
      { ownerId: id, networkId: floating_network_id, portId: gateway_port_id, only },
      policy.shapings,
    );
  },
});
