import { keyOf, Kind, Lookup, Rows, type Context } from '@deuteron/backends/ovn/engine';
import { selectFrom } from '@deuteron/model';
import { ExternalId } from '@deuteron/ovn-schema';
import { revisionExternalId } from '../common.js';
import { dhcpOptionsOf, type DhcpOptionValues } from './dhcp-options.js';
import { loadSubnets, type DhcpService, type SubnetState } from './load.js';

const OWNED_KEYS = ['subnet_id', ExternalId.networkId, ExternalId.revisionNumber];
const canonical = {
  classless_static_route: (routes: string) =>
    (routes.replaceAll(/[{}\s]/g, '').match(/[^,]+(,[^,]+)?/g) ?? []).sort().join(' '),
};

export const subnetDhcp = new Rows('DHCP_Options', {
  owner: ({ external_ids }) => (external_ids.port_id === undefined ? external_ids.subnet_id : undefined),
  columns: ['cidr', 'options'],
  mapKeys: { external_ids: OWNED_KEYS },
  canonical,
});

/** A copy of a subnet's row, for a port with options of its own. */
export const portDhcp = new Rows('DHCP_Options', {
  owner: ({ external_ids }) => (external_ids.subnet_id === undefined ? undefined : external_ids.port_id),
  identifiedBy: ['cidr'],
  columns: ['options'],
  mapKeys: { external_ids: [...OWNED_KEYS, 'port_id'] },
  canonical,
});

const copiesBySubnet = new Lookup('DHCP_Options', ({ external_ids }) =>
  external_ids.port_id ? external_ids.subnet_id : undefined,
);

export function servesDhcp({ enable_dhcp, ipv6_address_mode }: DhcpService): boolean {
  return enable_dhcp === true && ipv6_address_mode !== 'slaac';
}

export function dhcpValuesOf(
  subnet: SubnetState,
  { config, observed }: Context,
): { cidr: string; options: DhcpOptionValues; external_ids: Record<string, string> } {
  return {
    cidr: subnet.cidr,
    options: dhcpOptionsOf(subnet, config, observed.row(subnetDhcp, subnet.id)?.options),
    external_ids: { subnet_id: subnet.id, [ExternalId.networkId]: subnet.network_id, ...revisionExternalId(subnet) },
  };
}

export const subnet = new Kind<SubnetState>({
  name: 'subnet',
  source: 'subnets',
  revisionType: 'subnets',
  owns: [subnetDhcp],
  dependsOn: {
    network: (session, ids) => session.rows(selectFrom('subnets').select('id').where('network_id', 'in', ids)),
  },
  load: loadSubnets,
  desired: (state, context) => (servesDhcp(state) ? [subnetDhcp.row(dhcpValuesOf(state, context))] : []),
  related: (id, _, { observed }) =>
    observed.find(copiesBySubnet, id).map(({ external_ids }) => keyOf('port', external_ids.port_id ?? '')),
});
