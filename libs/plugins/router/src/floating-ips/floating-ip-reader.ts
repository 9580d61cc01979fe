import { Listing } from '@deuteron/core/resources';
import { FloatingIpRow, PortRow } from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import { wants, type Query } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import type { FloatingIpHooks } from '../router-hooks.js';
import type { FloatingIp } from './floating-ip.resource.js';

interface Joined {
  port_id: string | null;
  qos_policy_id: string | null;
  dns_name: string | null;
  dns_domain: string | null;
}

const listing = new Listing<FloatingIpRow, Joined>({
  entity: FloatingIpRow,
  joins: sql`
    LEFT JOIN qos_fip_policy_bindings qos ON qos.fip_id = t.id
    LEFT JOIN floatingipdnses dns ON dns.floatingip_id = t.id`,
  columns: () => ({
    port_id: sql`t.fixed_port_id`,
    qos_policy_id: sql`qos.policy_id`,
    dns_name: sql`dns.dns_name`,
    dns_domain: sql`dns.dns_domain`,
  }),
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
