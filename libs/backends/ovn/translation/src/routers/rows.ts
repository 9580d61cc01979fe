import { Lookup, Rows, type NbRow, type Observed } from '@deuteron/backends/ovn/engine';
import { ExternalId, idInName, idInRouterPortName, routerName } from '@deuteron/ovn-schema';
import { isUuid } from '@deuteron/platform/ovsdb';
import { ChassisGroup } from '../chassis/groups.js';
import { inAnyOrder } from '../common.js';

type WithExternalIds = Pick<NbRow<'NAT'>, 'external_ids'>;

/** Until 2025.1, a router's ports named it by its bare id. */
export function routerIdIn({ external_ids }: WithExternalIds): string | undefined {
  const name = external_ids[ExternalId.routerName] ?? '';
  return isUuid(name) ? name : idInName(name);
}

export const networkIdIn = ({ external_ids }: WithExternalIds) => idInName(external_ids[ExternalId.networkName] ?? '');
export const isGatewayRow = ({ external_ids }: WithExternalIds) =>
  external_ids[ExternalId.isExternalGateway]?.toLowerCase() === 'true';
/** Neutron sets no `external_ids` on some types of row, so such a row that has any is another program's. */
export const hasNoExternalIds = ({ external_ids }: WithExternalIds) => Object.keys(external_ids).length === 0;

const canonical = {
  [ExternalId.availabilityZoneHints]: inAnyOrder(','),
  [ExternalId.subnetIds]: inAnyOrder(' '),
};

export const logicalRouter = new Rows('Logical_Router', {
  owner: ({ name, external_ids }) => (ExternalId.routerName in external_ids ? idInName(name) : undefined),
  names: (id) => [routerName(id)],
  columns: ['name', 'enabled'],
  mapKeys: {
    external_ids: [ExternalId.routerName, ExternalId.revisionNumber, ExternalId.availabilityZoneHints],
    options: ['always_learn_from_arp_request', 'dynamic_neigh_routers', 'mac_binding_age_threshold', 'chassis'],
  },
  canonical,
});
export const routerPorts = logicalRouter.holder('ports');
export const routerRoutes = logicalRouter.holder('static_routes');
export const routerNats = logicalRouter.holder('nat');

export const routerPort = new Rows('Logical_Router_Port', {
  owner: (row) => (idInRouterPortName(row.name) === undefined ? undefined : routerIdIn(row)),
  heldBy: [routerPorts],
  identifiedBy: ['name'],
  columns: ['mac', 'networks', 'ha_chassis_group'],
  mapKeys: {
    external_ids: [
      ExternalId.revisionNumber,
      ExternalId.subnetIds,
      ExternalId.networkName,
      ExternalId.isExternalGateway,
      ExternalId.routerName,
    ],
    options: ['gateway_mtu', 'reside-on-redirect-chassis', 'redirect-type'],
    ipv6_ra_configs: ['address_mode', 'send_periodic', 'mtu', 'route_info'],
  },
  canonical,
});

/** Until 2026.1, each gateway port had its own list of chassis in place of the router's group. */
export const portChassisList = routerPort.holder('gateway_chassis');
export const listedChassis = new Rows('Gateway_Chassis', {
  nested: () => true,
  heldBy: [portChassisList],
  identifiedBy: ['name'],
  columns: ['chassis_name', 'priority'],
});

/** Whether OVN keeps the port's traffic on one chassis, chosen from a group or from the port's own list. */
export const hasChassis = (row: NbRow<'Logical_Router_Port'>) =>
  row.ha_chassis_group !== null || row.gateway_chassis.size > 0;

export const routerPortsByPort = new Lookup('Logical_Router_Port', ({ name }) => idInRouterPortName(name));

export function gatewayRowsOf(observed: Observed, routerId: string): NbRow<'Logical_Router_Port'>[] {
  return observed.rows(routerPort, routerId).filter(isGatewayRow);
}

export function attachedNetworkIds(observed: Observed, routerId: string): string[] {
  return observed.rows(routerPort, routerId).flatMap((row) => (isGatewayRow(row) ? [] : (networkIdIn(row) ?? [])));
}

/** Lists the chassis that an administrator has taken a router off, which the scheduler would otherwise put back. */
export const EXCLUDED_KEY = 'deuteron:excluded_chassis';

/** All gateways of a router share one group. */
export const routerChassisGroup = new ChassisGroup(
  new Rows('HA_Chassis_Group', {
    owner: ({ name, external_ids }) =>
      idInName(name) === external_ids[ExternalId.routerId] ? idInName(name) : undefined,
    names: (id) => [routerName(id)],
    columns: ['name'],
    mapKeys: { external_ids: [ExternalId.availabilityZoneHints, ExternalId.routerId] },
    canonical,
  }),
);
