import { childrenOf, Listing } from '@deuteron/core/resources';
import {
  AddressPairRow,
  DistributedPortBindingRow,
  ExtraDhcpOptionRow,
  IpAllocationRow,
  PortBindingLevelRow,
  PortBindingRow,
  PortDnsRow,
  PortRow,
  SecurityGroupMemberRow,
  SegmentRow,
  storedObject,
  storedPortSecurity,
} from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import { EVERYTHING, isStorable } from '@deuteron/platform/rest';
import { allNamed, mapYielding } from '@deuteron/platform/runtime';
import { segmentObject } from './networks.js';
import { columns, inFixedOrder, standardFields, versioned, type ObjectType } from './versioned.js';

const listing = new Listing({
  entity: PortRow,
  select: (ports) =>
    ports
      .leftJoin('portsecuritybindings as security', 'security.port_id', 't.id')
      .leftJoin('qos_port_policy_bindings as qos', 'qos.port_id', 't.id')
      .leftJoin('porthints', 'porthints.port_id', 't.id')
      .select([
        storedPortSecurity('security').as('port_security_enabled'),
        'qos.policy_id as qos_policy_id',
        'porthints.hints',
      ]),
  filters: {
    security_group_ids: (ids) => sql`t.id IN (
      SELECT port_id FROM securitygroupportbindings WHERE security_group_id IN (${ids.map(String).filter(isStorable)}))`,
  },
});

type Row = Awaited<ReturnType<typeof listing.rows>>[number];

function readChildren(session: Session, rows: readonly Row[]) {
  const ids = rows.map(({ id }) => id);
  return allNamed({
    addressesOf: childrenOf(session, IpAllocationRow, 'port_id', ids),
    pairsOf: childrenOf(session, AddressPairRow, 'port_id', ids),
    groupsOf: childrenOf(session, SecurityGroupMemberRow, 'port_id', ids),
    optionsOf: childrenOf(session, ExtraDhcpOptionRow, 'port_id', ids),
    dnsOf: childrenOf(session, PortDnsRow, 'port_id', ids),
    bindingsOf: childrenOf(session, PortBindingRow, 'port_id', ids),
    distributedOf: childrenOf(session, DistributedPortBindingRow, 'port_id', ids),
    levelsOf: childrenOf(session, PortBindingLevelRow, 'port_id', ids),
    segmentsOf: childrenOf(session, SegmentRow, 'network_id', [...new Set(rows.map(({ network_id }) => network_id))]),
  });
}

/** A field that holds a dictionary travels as JSON inside a string. */
const dictionary = (stored: string | null) => JSON.stringify(storedObject(stored));

function bindingObjects(name: string, rows: readonly (PortBindingRow | DistributedPortBindingRow)[]) {
  return inFixedOrder(rows, ({ host }) => host).map((row) =>
    versioned(
      { name, version: '1.0' },
      { ...row, profile: dictionary(row.profile), vif_details: row.vif_details ? dictionary(row.vif_details) : null },
    ),
  );
}

function portObject(row: Row, children: Awaited<ReturnType<typeof readChildren>>) {
  const { id, hints } = row;
  const [dns] = children.dnsOf(id);
  const levelObject = (level: PortBindingLevelRow) => {
    const segment = children.segmentsOf(row.network_id).find((each) => each.id === level.segment_id);
    return versioned(
      { name: 'PortBindingLevel', version: '1.1' },
      { ...level, segment: segment ? segmentObject(segment) : null },
    );
  };
  return versioned(PORT, {
    ...columns(row, 'id', 'project_id', 'name', 'network_id', 'mac_address', 'admin_state_up', 'status'),
    ...columns(row, 'device_id', 'device_owner'),
    ...standardFields(row),
    qos_policy_id: row.qos_policy_id,
    fixed_ips: inFixedOrder(children.addressesOf(id), ({ ip_address }) => ip_address).map((address) =>
      versioned({ name: 'IPAllocation', version: '1.0' }, address),
    ),
    allowed_address_pairs: inFixedOrder(children.pairsOf(id), (pair) => `${pair.ip_address} ${pair.mac_address}`).map(
      (pair) => versioned({ name: 'AllowedAddressPair', version: '1.0' }, pair),
    ),
    security: versioned(
      { name: 'PortSecurity', version: '1.0' },
      { id, port_security_enabled: Boolean(row.port_security_enabled) },
    ),
    security_group_ids: children
      .groupsOf(id)
      .map(({ security_group_id }) => security_group_id)
      .sort(),
    dhcp_options: inFixedOrder(children.optionsOf(id), (option) => option.id).map((option) =>
      versioned({ name: 'ExtraDhcpOpt', version: '1.1' }, option),
    ),
    dns: dns ? versioned({ name: 'PortDNS', version: '1.1' }, dns) : null,
    hints: hints ? versioned({ name: 'PortHints', version: '1.0' }, { port_id: id, hints: dictionary(hints) }) : null,
    bindings: bindingObjects('PortBinding', children.bindingsOf(id)),
    distributed_bindings: bindingObjects('DistributedPortBinding', children.distributedOf(id)),
    // The agent wires the port to the segment of the last level.
    binding_levels: inFixedOrder(children.levelsOf(id), ({ level, host }) => `${level} ${host}`).map(levelObject),
  });
}

export const PORT: ObjectType = {
  name: 'Port',
  version: '1.11',
  filters: ['id', 'network_id', 'security_group_ids'],
  async read(session, filters) {
    const rows = await listing.rows(session, { viewer: EVERYTHING, filters });
    const children = await readChildren(session, rows);
    return mapYielding(rows, (row) => portObject(row, children));
  },
};
