/** Works out what agents are told of a segment's forwarding database. Each message follows from the present state. */
import type { FdbEntry } from '@deuteron/backends/agents/drivers';
import type { SegmentRow } from '@deuteron/model';
import type { FdbState, NetworkChange } from './fdb-state.js';

/** It makes an agent send the segment's broadcasts to the host. */
const FLOODING: FdbEntry = ['00:00:00:00:00:00', '0.0.0.0'];

export interface FdbMessage {
  readonly method: 'add_fdb_entries' | 'remove_fdb_entries' | 'update_fdb_entries';
  readonly fdb_entries: object;
  /** Without one, it is for all agents. */
  readonly host?: string;
}

interface Placed {
  readonly host: string;
  readonly entry: FdbEntry;
}

const lower = (host: string): string => host.toLowerCase();

export function fdbMessages(segment: SegmentRow, allChanges: readonly NetworkChange[], state: FdbState): FdbMessage[] {
  const { network_id, network_type } = segment;
  const changes = allChanges.filter(({ about }) => about === network_id);
  const members = new Set(state.members.filter((row) => row.segment_id === segment.id).map(({ host }) => lower(host)));
  const active = state.active
    .filter((row) => row.segment_id === segment.id)
    .map(({ port_id, host, mac_address, ip_address }) => ({
      port_id,
      host,
      entry: [mac_address, ip_address] as const,
    }));
  const byMac = new Map(active.map((placed) => [placed.entry[0], placed]));
  const byIp = new Map(active.map((placed) => [placed.entry[1], placed]));
  const addressesOf = Map.groupBy(state.addresses, ({ port_id }) => port_id);

  function byTunnel(placed: readonly Placed[]): [string, FdbEntry[]][] {
    const tunnels = new Map<string, Map<string, FdbEntry>>();
    for (const { host, entry } of placed) {
      const { tunnelIp, tunnelTypes } = state.agents.get(lower(host)) ?? {};
      if (tunnelIp === undefined || !tunnelTypes?.includes(network_type)) continue;
      tunnels.set(tunnelIp, (tunnels.get(tunnelIp) ?? new Map<string, FdbEntry>()).set(entry.join(), entry));
    }
    return [...tunnels].map(([ip, entries]) => [ip, [...entries.values()]]);
  }

  function message(method: FdbMessage['method'], placed: readonly Placed[], host?: string): FdbMessage[] {
    const tunnels = byTunnel(placed);
    if (tunnels.length === 0) return [];
    const ports = Object.fromEntries(tunnels);
    const withdrawn = Object.fromEntries(tunnels.map(([ip, before]) => [ip, { before }]));
    const fdb_entries =
      method === 'update_fdb_entries'
        ? { chg_ip: { [network_id]: withdrawn } }
        : { [network_id]: { segment_id: segment.segmentation_id, network_type, ports } };
    return [{ method, fdb_entries, host }];
  }

  const flooding = (hosts: Iterable<string>): Placed[] => Array.from(hosts, (host) => ({ host, entry: FLOODING }));
  const former = changes.flatMap(({ port_id, host, entries = [] }) =>
    [...entries, ...(addressesOf.get(port_id) ?? []).map((row) => [row.mac_address, row.ip_address] as const)].map(
      (entry) => ({ host, entry }),
    ),
  );
  const portIds = new Set(changes.map(({ port_id }) => port_id));
  // An agent removes a MAC address or an IP address whatever host it leads to, so none that is in use may be removed.
  const gone = former.filter(({ entry: [mac] }) => !byMac.has(mac));
  const readdressed = former.filter(({ entry: [mac, ip] }) => byMac.has(mac) && !byIp.has(ip));
  const added = [
    ...active.filter(({ port_id }) => portIds.has(port_id)),
    ...gone.flatMap(({ entry: [, ip] }) => byIp.get(ip) ?? []),
  ];
  // A host ignores entries that lead to itself, so it must be told to drop those that led to a port's former host.
  const arrivals = Map.groupBy(former, ({ host, entry: [mac] }) => {
    const now = byMac.get(mac)?.host;
    return now !== undefined && lower(now) !== lower(host) ? now : undefined;
  });
  const hosts = new Set([...changes, ...added].map(({ host }) => lower(host)));

  return [
    ...message('remove_fdb_entries', [...gone, ...flooding(hosts.difference(members))]),
    ...[...arrivals].flatMap(([host, placed]) => (host ? message('remove_fdb_entries', placed, host) : [])),
    ...message('update_fdb_entries', readdressed),
    ...message('add_fdb_entries', [...flooding(hosts.intersection(members)), ...added]),
    ...[...new Set(changes.flatMap(({ host, wants_table }) => (wants_table ? host : [])))].flatMap((host) =>
      message(
        'add_fdb_entries',
        [...flooding(members), ...active].filter((placed) => lower(placed.host) !== lower(host)),
        host,
      ),
    ),
  ];
}
