/** Under OVN a router's tunnels end on a gateway of their own. `vpnaas` builds it once a VPN agent is alive. */
import { selectFrom, VpnServiceRow } from '@deuteron/model';
import { sql, uncheckedQuery } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { markUnhosted } from '@deuteron/plugins/vpn';
import { about, idsOf, type StepReader } from './step.js';

export const vpnStep: StepReader = async (session, { servedPlugins, allowsNewVpnAddresses }) => {
  if (!(await session.row(uncheckedQuery(sql`SHOW TABLES LIKE 'vpn_ext_gws'`)))) return {};
  const { services, withIpv6 } = await allNamed({
    services: session.rows(
      selectFrom('vpnservices')
        .select(['id', 'router_id'])
        .where((eb) => eb('external_v4_ip', 'is not', null).or('external_v6_ip', 'is not', null))
        .where('router_id', 'not in', selectFrom('vpn_ext_gws').select('router_id')),
    ),
    withIpv6: session.rows(
      selectFrom('ipsec_site_connections as c')
        .leftJoin('ipsecpeercidrs as legacy', 'legacy.ipsec_site_connection_id', 'c.id')
        .leftJoin('vpn_endpoints as peer', 'peer.endpoint_group_id', 'c.peer_ep_group_id')
        .select('c.id')
        .where((eb) => eb('legacy.cidr', 'like', '%:%').or('peer.endpoint', 'like', '%:%')),
    ),
  });
  return {
    changes: [about(services, 'VPN services lose their external addresses, and wait in ERROR for a VPN agent')],
    blockers: [
      about(servedPlugins.includes('vpnaas') ? [] : services, 'VPN services need ovn-vpnaas in service_plugins'),
      about(withIpv6, 'Site connections join IPv6 subnets, which OVN cannot: delete them'),
      about(
        allowsNewVpnAddresses ? [] : services,
        'VPN services will get new external addresses, and their tunnels fail until the peers use those. ' +
          'Agree a time with the peers, and pass --allow-new-vpn-addresses',
      ),
    ],
    async apply(tx) {
      for (const routerId of new Set(services.map(({ router_id }) => router_id))) await markUnhosted(tx, routerId);
      const waiting = { status: 'ERROR', external_v4_ip: null, external_v6_ip: null };
      await tx.update(VpnServiceRow, { id: idsOf(services) }, waiting);
    },
  };
};
