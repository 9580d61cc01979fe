import { defineExtension, keyOf, Kind, watch, type Context, type Key } from '@deuteron/backends/ovn/engine';
import { ExternalId } from '@deuteron/ovn-schema';
import { sql } from '@deuteron/platform/database';
import type { PortState } from '../ports/load.js';
import { switchPort } from '../ports/rows.js';
import { routerIdIn } from '../routers/rows.js';
import { balancersOf, forwardingBalancer } from './forwardings.js';
import { loadFloatingIps, type FloatingIpState } from './load.js';
import { floatingIpsIn, floatingNat, markedAddressOf, natOf, natsByPort, natsByRouter } from './nat.js';
import { balancersOn, floatingIpsOfMembers } from './octavia.js';

/** The ports that the floating IP leaves and joins. */
function relatedToFloatingIp(id: string, state: FloatingIpState | undefined, { observed }: Context): Key[] {
  const before = observed.row(floatingNat, id)?.external_ids[ExternalId.fipPortId];
  const after = state?.fixed_port_id ?? undefined;
  return before === after ? [] : [before, after].flatMap((portId) => (portId ? [keyOf('port', portId)] : []));
}

export const floatingIp = new Kind<FloatingIpState>({
  name: 'floatingip',
  source: 'floatingips',
  revisionType: 'floatingips',
  owns: [floatingNat, forwardingBalancer],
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
  desired: (state, context) =>
    state.router_id ? [...natOf(state, state.router_id, context), ...balancersOf(state, state.router_id)] : [],
  related: relatedToFloatingIp,
});

const floatingIpMark = switchPort.amendment({ mapKeys: { external_ids: [ExternalId.portFip] } });

/** ovn-octavia-provider learns from this mark that a VIP has a floating IP. It has room for one address of several. */
export const portWithFloatingIp = defineExtension<PortState, { id: string; address: string }>({
  owns: [floatingIpMark],
  load: (session, ids) =>
    session.rows(sql`
      SELECT fixed_port_id AS id, floating_ip_address AS address FROM floatingips WHERE fixed_port_id IN (${ids})`),
  desired({ id }, floatingIps, { observed }) {
    const addresses = floatingIps.map(({ address }) => address).sort();
    const address = addresses.find((each) => each === markedAddressOf(observed, id)) ?? addresses[0];
    return address ? [floatingIpMark.row({ external_ids: { [ExternalId.portFip]: address } })] : [];
  },
  related(id, port, floatingIps, { observed }) {
    const gainsOrLoses = floatingIps.length > 0 !== (markedAddressOf(observed, id) !== undefined);
    const balancers = gainsOrLoses ? balancersOn(observed, id) : [];
    return [
      ...(port ? [] : floatingIpsIn(observed, natsByPort, id)),
      ...balancers.flatMap((balancer) => floatingIpsOfMembers(observed, balancer)),
    ].map((floatingIpId) => keyOf('floatingip', floatingIpId));
  },
});
