import { defineExtension, keyOf, Kind, useOf, watch, type Context, type KnownKey } from '@deuteron/backends/ovn/engine';
import { selectFrom } from '@deuteron/model';
import { ExternalId } from '@deuteron/ovn-schema';
import { precompiled, type SqlList } from '@deuteron/platform/database';
import type { PortState } from '../ports/load.js';
import { switchPort } from '../ports/rows.js';
import { routerIdIn } from '../routers/rows.js';
import { balancersOf, forwardingBalancer } from './forwardings.js';
import { loadFloatingIps, type FloatingIpState } from './load.js';
import { floatingIpsIn, floatingNat, floatingIpOnPort, natOf, natsByPort, natsByRouter } from './nat.js';
import { balancersOn, floatingIpsOfMembers } from './octavia.js';

/** The ports that the floating IP leaves and joins. */
function relatedToFloatingIp(id: string, state: FloatingIpState | undefined, { observed }: Context): KnownKey[] {
  const before = observed.row(floatingNat, id)?.external_ids[ExternalId.fipPortId];
  const after = state?.fixed_port_id ?? undefined;
  return before === after ? [] : [before, after].flatMap((portId) => (portId ? [keyOf('port', portId)] : []));
}

const uses = [
  useOf(floatingNat, {
    addresses: ({ external_ip, external_ids }) => [
      { network_id: external_ids[ExternalId.fipNetworkId], ip_address: external_ip },
    ],
    describe: ({ external_ip, logical_ip }) => `IN USE: it leads from ${external_ip} to ${logical_ip}`,
  }),
  useOf(forwardingBalancer, {
    addresses: ({ vips }) =>
      Object.keys(vips)
        .slice(0, 1)
        .map((vip) => ({ ip_address: vip.replace(/:\d+$/, '') })),
  }),
];

export const floatingIp = new Kind<FloatingIpState>({
  name: 'floatingip',
  source: 'floatingips',
  revisionType: 'floatingips',
  owns: [floatingNat, forwardingBalancer, ...uses],
  watches: [
    watch('Logical_Switch_Port', ({ old, row }, observed) =>
      row?.up && !old?.up ? floatingIpsIn(observed, natsByPort, row.name) : [],
    ),
    watch('Logical_Router_Port', ({ old, row }, observed) =>
      row && row.ha_chassis_group !== (old?.ha_chassis_group ?? null)
        ? floatingIpsIn(observed, natsByRouter, routerIdIn(row) ?? '')
        : [],
    ),
    watch('Load_Balancer', ({ old, row }, observed) => (row ? floatingIpsOfMembers(observed, row, old) : [])),
  ],
  load: loadFloatingIps,
  *desired(state, context) {
    if (!state.router_id) return;
    yield* natOf(state, state.router_id, context);
    yield* balancersOf(state, state.router_id);
  },
  related: relatedToFloatingIp,
});

const floatingIpsOfPorts = precompiled((portIds: SqlList<string>) =>
  selectFrom('floatingips')
    .select(['fixed_port_id as id', 'floating_ip_address as address'])
    .where('fixed_port_id', 'in', portIds)
    .$narrowType<{ id: string }>(),
);

const floatingIpExternalId = switchPort.amendment({ mapKeys: { external_ids: [ExternalId.portFip] } });

/** ovn-octavia-provider learns from this key that a VIP has a floating IP. It holds only one address. */
export const portWithFloatingIp = defineExtension<PortState, { id: string; address: string }>({
  owns: [floatingIpExternalId],
  load: (session, ids) => session.rows(floatingIpsOfPorts(ids)),
  desired({ id }, floatingIps, { observed }) {
    const addresses = floatingIps.map(({ address }) => address).sort();
    const address = addresses.find((each) => each === floatingIpOnPort(observed, id)) ?? addresses[0];
    return address ? [floatingIpExternalId.row({ external_ids: { [ExternalId.portFip]: address } })] : [];
  },
  related(id, port, floatingIps, { observed }) {
    const gainsOrLoses = floatingIps.length > 0 !== (floatingIpOnPort(observed, id) !== undefined);
    const balancers = gainsOrLoses ? balancersOn(observed, id) : [];
    return [
      ...(port ? [] : floatingIpsIn(observed, natsByPort, id)),
      ...balancers.flatMap((balancer) => floatingIpsOfMembers(observed, balancer)),
    ].map((floatingIpId) => keyOf('floatingip', floatingIpId));
  },
});
