import { Listing } from '@deuteron/core/resources';
import { FloatingIpRow, PortRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { wants, type Query } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import type { FloatingIpHooks } from '../router-hooks.js';
import type { FloatingIp } from './floating-ip.resource.js';

const listing = new Listing({
  entity: FloatingIpRow,
  select: (floatingIps) =>
    floatingIps
      .leftJoin('qos_fip_policy_bindings as qos', 'qos.fip_id', 't.id')
      .leftJoin('floatingipdnses as dns', 'dns.floatingip_id', 't.id')
      .select(['t.fixed_port_id as port_id', 'qos.policy_id as qos_policy_id', 'dns.dns_name', 'dns.dns_domain']),
});

function detailsOf(port: PortRow): FloatingIp['port_details'] {
  const { name, network_id, mac_address, admin_state_up, status, device_id, device_owner } = port;
  return { name, network_id, mac_address, admin_state_up, status, device_id, device_owner };
}

export async function readFloatingIps(
  session: Session,
  query: Query,
  hooks: readonly FloatingIpHooks[],
): Promise<FloatingIp[]> {
  const rows = await listing.rows(session, query);
  const portIds = rows.flatMap(({ port_id }) => port_id ?? []);
  const forwarders = rows
    .filter(({ port_id, router_id }) => port_id === null && router_id !== null)
    .map(({ id }) => id);
  const { ports, forwardingsOf } = await allNamed({
    ports: session.find(PortRow, { id: wants(query, 'port_details') ? portIds : [] }),
    forwardingsOf: Promise.all(
      hooks.flatMap(
        (each) => each.portForwardingsOf?.(session, wants(query, 'port_forwardings') ? forwarders : []) ?? [],
      ),
    ),
  });
  const details = new Map(ports.map((port) => [port.id, detailsOf(port)]));
  return rows.map((row) => ({
    ...row,
    dns_name: row.dns_name ?? '',
    dns_domain: row.dns_domain ?? '',
    port_details: details.get(row.port_id ?? '') ?? null,
    port_forwardings: forwardingsOf.flatMap((of) => of(row.id)),
  }));
}
