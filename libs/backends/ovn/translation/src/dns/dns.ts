/**
 * A switch has one DNS row for all its ports. The network's `dns` key normally reads every name. When it is only related
 * to ports whose names have changed, it reads theirs, and looks at no record but those of their names and addresses.
 */
import {
  defineExtension,
  hasKind,
  keyOf,
  Kind,
  parseKey,
  Rows,
  type Context,
  type Draft,
  type KnownKey,
  type LoadContext,
  type NbRow,
  type Observed,
} from '@deuteron/backends/ovn/engine';
import { reverseName } from '@deuteron/ip';
import { selectFrom } from '@deuteron/model';
import { ExternalId, idInName, switchName } from '@deuteron/ovn-schema';
import { precompiled, sql, type Session, type Sql, type SqlList } from '@deuteron/platform/database';
import { sizeOfMap } from '@deuteron/platform/ovsdb';
import { allNamed, BoolOption, Section } from '@deuteron/platform/runtime';
import { childrenBy } from '../common.js';
import type { NetworkState } from '../networks/load.js';
import { logicalSwitch } from '../networks/network.js';
import type { PortState } from '../ports/load.js';
import { switchPort } from '../ports/rows.js';
import { loadNames, type PortName } from './load.js';
import { changedRecords, editRecords, isReverse } from './records.js';

@Section('ovn')
export class DnsRecordOptions {
  @BoolOption("Have OVN refuse a query for a port's name that it cannot answer, rather than pass it on.")
  dns_records_ovn_owned = false;
}

const OVN_OWNED = 'ovn-owned';

const switchRecords = logicalSwitch.holder('dns_records');

const dnsRow = new Rows('DNS', {
  owner: ({ external_ids }) => idInName(external_ids.ls_name ?? ''),
  heldBy: [switchRecords],
  columns: ['records'],
  byEntry: ['records'],
  mapKeys: { external_ids: ['ls_name'], options: [OVN_OWNED] },
});

const namesByAddress = dnsRow.entriesBy('records', (name, value) => (isReverse(name) ? [] : value.split(' ')));

interface DnsState {
  /** The network's. */
  readonly id: string;
  readonly names: readonly PortName[];
  /** Set when `names` are those of some ports only: the addresses that these had. */
  readonly replaces: readonly string[] | undefined;
}

function addressesInNorthbound(observed: Observed, portId: string): string[] {
  return observed.row(switchPort, portId)?.external_ids[ExternalId.cidrs]?.match(/[^ /]+(?=\/)/g) ?? [];
}

/** The ports to read, or nothing if all are to be. */
function changedPorts(id: string, { observed, askedBy }: LoadContext): string[] | undefined {
  const requesters = askedBy(keyOf('dns', id));
  const onlyPorts = requesters.length > 0 && requesters.every((key) => hasKind(key, 'port'));
  return onlyPorts && observed.row(dnsRow, id) ? requesters.map((key) => parseKey(key).id) : undefined;
}

const existingNetworks = precompiled((ids: SqlList<string>) =>
  selectFrom('networks').select('id').where('id', 'in', ids),
);

async function loadDns(session: Session, ids: readonly string[], context: LoadContext): Promise<DnsState[]> {
  const portsOf = new Map(ids.map((id) => [id, changedPorts(id, context)]));
  const formerOf = (id: string) => portsOf.get(id)?.flatMap((port) => addressesInNorthbound(context.observed, port));
  const whole = ids.filter((id) => !portsOf.get(id));
  const partial = ids.filter((id) => portsOf.get(id));
  const portIds = partial.flatMap((id) => portsOf.get(id) ?? []);
  const former = partial.flatMap((id) => formerOf(id) ?? []);
  const named = (condition: Sql<boolean>, thorough = context.thorough) =>
    loadNames(session, { ...context, thorough }, condition);
  const { networks, names } = await allNamed({
    networks: session.rows(existingNetworks(ids)),
    names: Promise.all([
      whole.length > 0 ? named(sql`ipallocations.network_id IN (${whole})`, true) : [],
      portIds.length > 0 ? named(sql`ipallocations.port_id IN (${portIds})`) : [],
      // An address that a port has given up may be another's by now.
      former.length > 0
        ? named(sql`ipallocations.ip_address IN (${former}) AND ipallocations.network_id IN (${partial})
            AND ipallocations.port_id NOT IN (${portIds})`)
        : [],
    ]),
  });
  const namesOf = childrenBy(names.flat(), ({ network_id }) => network_id);
  return networks.map(({ id }) => ({ id, names: namesOf(id), replaces: formerOf(id) }));
}

function recordsOf({ names, replaces }: DnsState, row: NbRow<'DNS'> | undefined, observed: Observed) {
  if (!replaces || !row) return { records: editRecords({}, [], names), isEmpty: names.length === 0 };
  const namesOf = (address: string) => observed.findEntries(namesByAddress, row, address);
  const { entries, growth } = changedRecords(row.records, namesOf, replaces, names);
  return { records: dnsRow.someEntries(entries), isEmpty: sizeOfMap(row.records) + growth === 0 };
}

function desiredDns(state: DnsState, { observed, config }: Context): Draft[] {
  const { id } = state;
  const row = observed.row(dnsRow, id);
  const { records, isEmpty } = recordsOf(state, row, observed);
  // The row is deleted with its last record. Neutron leaves empty rows and sets the option late, and both are accepted.
  const wasLeftEmpty = row !== undefined && sizeOfMap(row.records) === 0;
  if (isEmpty && !wasLeftEmpty) return [];
  const owned = config.get(DnsRecordOptions).dns_records_ovn_owned;
  const options = { [OVN_OWNED]: owned || row?.options[OVN_OWNED] !== undefined ? String(owned) : undefined };
  return [dnsRow.row({ records, options, external_ids: { ls_name: switchName(id) } }, switchRecords.of(id))];
}

export const dns = new Kind<DnsState>({
  name: 'dns',
  source: 'networks',
  owns: [dnsRow],
  dependsOn: { network: (_, ids) => Promise.resolve(ids.map((id) => ({ id }))) },
  load: loadDns,
  desired: desiredDns,
});

/** Any change to a port's records shows in the PTR record of an address that it has or had. */
function staleDnsOf(
  id: string,
  port: PortState | undefined,
  names: readonly PortName[],
  { observed }: Context,
): KnownKey[] {
  const networkId =
    port?.network_id ?? idInName(observed.row(switchPort, id)?.external_ids[ExternalId.networkName] ?? '');
  if (networkId === undefined) return [];
  const records = observed.row(dnsRow, networkId)?.records;
  if (!records) return names.length > 0 ? [keyOf('dns', networkId)] : [];
  const isStale = (address: string): boolean =>
    records[reverseName(address)] !== names.find((name) => name.address === address)?.fqdn;
  const addresses = [...addressesInNorthbound(observed, id), ...names.map(({ address }) => address)];
  return addresses.some(isStale) ? [keyOf('dns', networkId)] : [];
}

export const portWithName = defineExtension<PortState, PortName>({
  owns: [],
  load: (session, ids, context) => loadNames(session, context, sql<boolean>`ipallocations.port_id IN (${ids})`),
  related: staleDnsOf,
});

/** A DNS row outlives its switch unless it is deleted. */
export const networkWithDns = defineExtension<NetworkState>({
  owns: [],
  related: (id, network, _, { observed }) => (!network && observed.row(dnsRow, id) ? [keyOf('dns', id)] : []),
});
