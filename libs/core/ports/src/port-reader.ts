import { Hooks } from '@deuteron/core/extensions';
import { childrenOf, grantedTo, Listing, type Filter, type Listed } from '@deuteron/core/resources';
import { addressVersion, canonicalAddress } from '@deuteron/ip';
import {
  AddressPairRow,
  ExtraDhcpOptionRow,
  NetworkRbacRow,
  PortRow,
  storedBinding,
  storedObject,
  storedPortSecurity,
  storedText,
  type Flag,
} from '@deuteron/model';
import { allOf, anyOf, gathered, scattered, sql, type Session, type Sql } from '@deuteron/platform/database';
import { byIds, isStorable, wants, type Query, type Viewer } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { PortNames } from './dns/port-names.js';
import { PortNotFound } from './errors.js';
import { PortStorageHooks } from './port-storage-hooks.js';
import type { Port } from './port.resource.js';

interface Joined {
  'network:project_id': string | null;
  'network:shared': number;
  'binding:host_id': string;
  vnic_type: string;
  'binding:vif_type': string;
  profile: string | null;
  vif_details: string | null;
  bound_driver: string | null;
  port_security_enabled: Flag;
  numa_affinity_policy: Port['numa_affinity_policy'];
  device_profile: string | null;
  hardware_offload_type: string | null;
  trusted: boolean | number | null;
  propagate_uplink_status: Flag;
  qos_policy_id: string | null;
  qos_network_policy_id: string | null;
  dns_name: string;
  dns_domain: string;
  published_domain: string | null;
  trunk_id: string | null;
  /** Each is a subnet's id, a space and an address. */
  addresses: string | null;
  group_ids: string | null;
  has_pairs_or_options: number;
}

type Row = Listed<PortRow, Joined>;

const FIXED_IP_CONDITIONS: Readonly<Record<string, (value: string) => Sql>> = {
  subnet_id: (id) => sql`subnet_id = ${id}`,
  ip_address: (address) => sql`ip_address = ${addressVersion(address) ? canonicalAddress(address) : address}`,
  ip_address_substr: (part) => sql`LOCATE(${part}, ip_address) > 0`,
};

/** Values of one kind are alternatives, and each kind that is given must match. */
const byFixedIps: Filter = (values) =>
  allOf(
    Object.entries(FIXED_IP_CONDITIONS).flatMap(([kind, condition]) => {
      const given = values.map(String).filter((value) => value.startsWith(`${kind}=`));
      const conditions = given.filter(isStorable).map((value) => condition(value.slice(kind.length + 1)));
      return given.length > 0 ? sql`t.id IN (SELECT port_id FROM ipallocations WHERE ${anyOf(conditions)})` : [];
    }),
  );

const listing = new Listing<PortRow, Joined>({
  entity: PortRow,
  joins: sql`
    LEFT JOIN networks network ON network.id = t.network_id
    LEFT JOIN ml2_port_bindings binding ON binding.port_id = t.id AND binding.status = 'ACTIVE'
    LEFT JOIN portsecuritybindings security ON security.port_id = t.id
    LEFT JOIN portdnses dns ON dns.port_id = t.id`,
  columns: (viewer) => ({
    'network:project_id': sql`network.project_id`,
    'network:shared': grantedTo(viewer, NetworkRbacRow, sql`t.network_id`),
    'binding:host_id': storedBinding('binding', 'host'),
    vnic_type: storedBinding('binding', 'vnic_type'),
    'binding:vif_type': storedBinding('binding', 'vif_type'),
    profile: sql`binding.profile`,
    vif_details: sql`binding.vif_details`,
    bound_driver: sql`(SELECT driver FROM ml2_port_binding_levels WHERE port_id = t.id AND host = binding.host AND level = 0)`,
    port_security_enabled: storedPortSecurity('security'),
    numa_affinity_policy: sql`(SELECT numa_affinity_policy FROM portnumaaffinitypolicies WHERE port_id = t.id)`,
    device_profile: sql`(SELECT device_profile FROM portdeviceprofiles WHERE port_id = t.id)`,
    hardware_offload_type: sql`(SELECT hardware_offload_type FROM porthardwareoffloadtype WHERE port_id = t.id)`,
    trusted: sql`(SELECT trusted FROM porttrusted WHERE port_id = t.id)`,
    propagate_uplink_status: sql`IFNULL((SELECT propagate_uplink_status FROM portuplinkstatuspropagation WHERE port_id = t.id), TRUE)`,
    qos_policy_id: sql`(SELECT policy_id FROM qos_port_policy_bindings WHERE port_id = t.id)`,
    qos_network_policy_id: sql`(SELECT policy_id FROM qos_network_policy_bindings WHERE network_id = t.network_id)`,
    dns_name: storedText('dns', 'dns_name'),
    dns_domain: storedText('dns', 'dns_domain'),
    published_domain: sql`dns.current_dns_domain`,
    trunk_id: sql`(SELECT id FROM trunks WHERE port_id = t.id)`,
    addresses: sql`(SELECT ${gathered(sql`subnet_id, ' ', ip_address`)} FROM ipallocations WHERE port_id = t.id)`,
    group_ids: sql`(SELECT ${gathered(sql`security_group_id`)} FROM securitygroupportbindings WHERE port_id = t.id)`,
    has_pairs_or_options: sql`EXISTS (SELECT 1 FROM allowedaddresspairs WHERE port_id = t.id)
      OR EXISTS (SELECT 1 FROM extradhcpopts WHERE port_id = t.id)`,
  }),
  filters: {
    fixed_ips: byFixedIps,
    security_groups: (ids) => sql`t.id IN (
      SELECT port_id FROM securitygroupportbindings WHERE security_group_id IN (${ids.map(String).filter(isStorable)}))`,
  },
  visible: ({ projectId }) => [sql`t.project_id = ${projectId}`, sql`network.project_id = ${projectId}`],
  selective: ['device_id'],
});

function bindingView(
  row: Row,
): Pick<Port, 'binding:vnic_type' | 'binding:profile' | 'binding:vif_details' | 'trusted'> {
  const [profile, details] = [storedObject(row.profile), storedObject(row.vif_details)];
  const trusted = row.trusted === null ? null : Boolean(row.trusted);
  if (trusted !== null) profile.trusted = trusted;
  if (row.bound_driver !== null) details.bound_drivers = { 0: row.bound_driver };
  return {
    'binding:vnic_type': row.vnic_type,
    'binding:profile': profile,
    'binding:vif_details': details,
    trusted,
  };
}

function fixedIpOf(entry: string): Port['fixed_ips'][number] {
  const [subnet_id = '', ip_address = ''] = entry.split(' ');
  return { subnet_id, ip_address };
}

/** Reads any number of ordinary ports in one statement. What few ports have takes a second round trip. */
@Injectable()
export class PortReader {
  constructor(
    private readonly names: PortNames,
    private readonly hooks: Hooks,
  ) {}

  async read(session: Session, query: Query): Promise<Port[]> {
    const rows = await listing.rows(session, query);
    const unusual = rows.flatMap(({ id, has_pairs_or_options }) => (has_pairs_or_options ? id : []));
    const idsFor = (attribute: string): string[] => (wants(query, attribute) ? unusual : []);
    const { pairsOf, optionsOf, ofPlugins } = await allNamed({
      pairsOf: childrenOf(session, AddressPairRow, 'port_id', idsFor('allowed_address_pairs')),
      optionsOf: childrenOf(session, ExtraDhcpOptionRow, 'port_id', idsFor('extra_dhcp_opts')),
      ofPlugins: Promise.all(
        this.hooks.of(PortStorageHooks).flatMap((hooks) => hooks.readAttributes?.(session, query, rows) ?? []),
      ),
    });
    return rows.map((row): Port => {
      const { id } = row;
      const fixed_ips = scattered(row.addresses).map(fixedIpOf);
      const port = {
        ...row,
        ...bindingView(row),
        'network:shared': Boolean(row['network:shared']),
        fixed_ips,
        security_groups: scattered(row.group_ids),
        allowed_address_pairs: pairsOf(id).map(({ mac_address, ip_address }) => ({ mac_address, ip_address })),
        extra_dhcp_opts: optionsOf(id).map(({ opt_name, opt_value, ip_version }) => ({
          opt_name,
          opt_value,
          ip_version,
        })),
        port_security_enabled: Boolean(row.port_security_enabled),
        propagate_uplink_status: Boolean(row.propagate_uplink_status),
        resource_request: null,
        dns_assignment: this.names.assignment(fixed_ips, row.dns_name, row.published_domain ?? ''),
      };
      for (const attributes of ofPlugins) Object.assign(port, attributes.get(id));
      return port;
    });
  }

  async get(session: Session, viewer: Viewer, id: string): Promise<Port> {
    const [port] = await this.read(session, byIds(viewer, [id]));
    if (!port) throw new PortNotFound(id);
    return port;
  }
}
