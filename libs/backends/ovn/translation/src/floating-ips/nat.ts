import {
  Lookup,
  Rows,
  type Context,
  type Draft,
  type NbRow,
  type Observed,
  type Ref,
  type Values,
} from '@deuteron/backends/ovn/engine';
import { ExternalId, routerName, routerPortName } from '@deuteron/ovn-schema';
import { revisionExternalId } from '../common.js';
import { GatewayOptions, RouterOptions } from '../options.js';
import { switchPort } from '../ports/rows.js';
import { hasChassis, routerIdIn, routerNats, routerPort, routerPortsByPort } from '../routers/rows.js';
import type { FloatingIpState } from './load.js';

export const floatingNat = new Rows('NAT', {
  owner: ({ external_ids }) => external_ids[ExternalId.fipId],
  // As upstream does, which looks the row up by it after a hand-back.
  uuid: (id) => id,
  heldBy: [routerNats],
  columns: ['type', 'logical_ip', 'external_ip', 'logical_port', 'external_mac', 'gateway_port'],
  mapKeys: {
    external_ids: [
      ExternalId.fipId,
      ExternalId.fipPortId,
      ExternalId.fipExternalMac,
      ExternalId.fipNetworkId,
      ExternalId.routerName,
      ExternalId.revisionNumber,
    ],
    options: ['stateless'],
  },
});

export const natsByPort = new Lookup('NAT', ({ external_ids }) => external_ids[ExternalId.fipPortId]);
export const natsByRouter = new Lookup('NAT', routerIdIn);

export function floatingIpsIn(observed: Observed, lookup: Lookup<'NAT'>, key: string): string[] {
  return observed.find(lookup, key).flatMap(({ external_ids }) => external_ids[ExternalId.fipId] ?? []);
}

export function floatingIpOnPort(observed: Observed, portId: string): string | undefined {
  return observed.row(switchPort, portId)?.external_ids[ExternalId.portFip];
}

/**
 * A load balancer's floating IP works only if those of its members stay on the gateway's chassis. ovn-octavia-provider also
 * sees to that, by clearing `logical_port`, and its decision stands until it updates the floating IP or the VIP loses its own.
 */
function isCentralised(floatingIp: FloatingIpState, current: NbRow<'NAT'> | undefined, observed: Observed): boolean {
  const { vips, revision_number } = floatingIp;
  if (vips.some(({ has_floating_ip }) => has_floating_ip)) return true;
  if (vips.some(({ port_id }) => floatingIpOnPort(observed, port_id) !== undefined)) return false;
  return current?.logical_port === null && current.external_ids[ExternalId.revisionNumber] === String(revision_number);
}

/** OVN accepts only a gateway that has chassis to choose from. */
function gatewayOf({ gateway_port_id }: FloatingIpState, routerId: string, observed: Observed): Ref | undefined {
  if (!gateway_port_id) return undefined;
  const [row] = observed.find(routerPortsByPort, gateway_port_id);
  return row && hasChassis(row) ? routerPort.ref(routerId, routerPortName(gateway_port_id)) : undefined;
}

/** With `external_mac`, the port's own host answers for the address. That starts when the port first comes up, and then stays. */
function distributionOf(floatingIp: FloatingIpState, portId: string, observed: Observed): Values<'NAT'> {
  const row = observed.row(floatingNat, floatingIp.id);
  const current = row?.external_ids[ExternalId.fipPortId] === portId ? row : undefined;
  if (isCentralised(floatingIp, current, observed)) return {};
  const hasBeenUp = Boolean(current?.external_mac) || observed.row(switchPort, portId)?.up === true;
  return { logical_port: portId, external_mac: hasBeenUp ? floatingIp.mac_address : null };
}

export function natOf(floatingIp: FloatingIpState, routerId: string, { config, observed }: Context): Draft[] {
  const { fixed_port_id, fixed_ip_address } = floatingIp;
  if (!fixed_port_id || !fixed_ip_address) return [];
  const hosting = config.get(GatewayOptions).enable_distributed_floating_ip
    ? {
        ...distributionOf(floatingIp, fixed_port_id, observed),
        gateway_port: gatewayOf(floatingIp, routerId, observed),
      }
    : { logical_port: fixed_port_id };
  const values = {
    type: 'dnat_and_snat',
    logical_ip: fixed_ip_address,
    external_ip: floatingIp.floating_ip_address,
    options: { stateless: String(config.get(RouterOptions).stateless_nat_enabled) },
    external_ids: {
      [ExternalId.fipId]: floatingIp.id,
      [ExternalId.fipPortId]: fixed_port_id,
      [ExternalId.fipExternalMac]: floatingIp.mac_address,
      [ExternalId.fipNetworkId]: floatingIp.floating_network_id,
      [ExternalId.routerName]: routerName(routerId),
      ...revisionExternalId(floatingIp),
    },
    ...hosting,
  };
  return [floatingNat.row(values, routerNats.of(routerId))];
}
