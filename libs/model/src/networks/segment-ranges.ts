import { subtractRanges, type AddressRange } from '@deuteron/ip';
import { sql, type Session, type Sql } from '@deuteron/platform/database';
import type { Config } from '@deuteron/platform/runtime';
import { SegmentRangeRow } from './entities.js';
import { GeneveOptions, GreOptions, VlanOptions, VxlanOptions } from './options.js';

/** A GRE key has 32 bits, but its columns are signed. */
export const MAX_SEGMENT_ID = { vlan: 4094, geneve: 2 ** 24 - 1, vxlan: 2 ** 24 - 1, gre: 2 ** 31 - 1 };

export type NumberedType = keyof typeof MAX_SEGMENT_ID;

export interface IdRange {
  readonly network_type: NumberedType;
  readonly physical_network: string | null;
  readonly minimum: number;
  readonly maximum: number;
}

export interface AddedRange extends IdRange {
  readonly owner: string | null;
}

export type IdSpace = Pick<IdRange, 'network_type' | 'physical_network'>;

interface IdTable {
  readonly table: Sql<{ allocated: boolean }>;
  readonly column: Sql<number>;
}

const TABLES: Readonly<Record<NumberedType, IdTable>> = {
  vlan: { table: sql`ml2_vlan_allocations`, column: sql`vlan_id` },
  geneve: { table: sql`ml2_geneve_allocations`, column: sql`geneve_vni` },
  vxlan: { table: sql`ml2_vxlan_allocations`, column: sql`vxlan_vni` },
  gre: { table: sql`ml2_gre_allocations`, column: sql`gre_id` },
};

/** Where the taken ids of a space are stored. */
export function locateIds({ network_type, physical_network }: IdSpace): IdTable & { within: Sql<boolean> } {
  return {
    ...TABLES[network_type],
    // The table's key ignores case, so this comparison does too.
    within: network_type === 'vlan' ? sql`${physical_network} = physical_network` : sql`TRUE`,
  };
}

function parseRange(network_type: NumberedType, text: string): IdRange {
  const parts = text.split(':');
  const physical_network = network_type === 'vlan' ? (parts.shift() ?? null) : null;
  const [minimum = 1, maximum = MAX_SEGMENT_ID[network_type]] = parts.map(Number);
  return { network_type, physical_network, minimum, maximum };
}

function isValid({ network_type, minimum, maximum }: IdRange): boolean {
  return minimum >= 1 && minimum <= maximum && maximum <= MAX_SEGMENT_ID[network_type];
}

function without(range: IdRange, others: readonly IdRange[]): IdRange[] {
  const span = ({ minimum, maximum }: IdRange): AddressRange => ({ first: BigInt(minimum), last: BigInt(maximum) });
  const holes = others.filter(({ physical_network }) => physical_network === range.physical_network).map(span);
  return subtractRanges([span(range)], holes).map(({ first, last }) => ({
    ...range,
    minimum: Number(first),
    maximum: Number(last),
  }));
}

export function configuredRanges(config: Config): IdRange[] {
  const vlans = config.get(VlanOptions).network_vlan_ranges.map((text) => parseRange('vlan', text));
  const geneve = config.get(GeneveOptions).vni_ranges.map((text) => parseRange('geneve', text));
  const vxlan = config.get(VxlanOptions).vni_ranges.map((text) => parseRange('vxlan', text));
  const gre = config.get(GreOptions).tunnel_id_ranges.map((text) => parseRange('gre', text));
  const reason = (type: NumberedType): string => `must hold rising ranges within 1 to ${MAX_SEGMENT_ID[type]}`;
  if (!vlans.every(isValid)) throw config.invalid(VlanOptions, 'network_vlan_ranges', reason('vlan'));
  if (!geneve.every(isValid)) throw config.invalid(GeneveOptions, 'vni_ranges', reason('geneve'));
  if (!vxlan.every(isValid)) throw config.invalid(VxlanOptions, 'vni_ranges', reason('vxlan'));
  if (!gre.every(isValid)) throw config.invalid(GreOptions, 'tunnel_id_ranges', reason('gre'));
  return [...vlans, ...geneve, ...vxlan, ...gre];
}

/** The ranges that were added through the API. */
export async function addedRanges(session: Session, network_type: NumberedType): Promise<AddedRange[]> {
  const rows = await session.find(SegmentRangeRow, { network_type, default: false });
  return rows.map(({ physical_network, minimum, maximum, project_id }) => ({
    network_type,
    physical_network: physical_network || null,
    minimum: minimum ?? 1,
    maximum: maximum ?? MAX_SEGMENT_ID[network_type],
    owner: project_id?.toLowerCase() ?? null,
  }));
}

/** What any project may draw on: the ranges that have no owner, less those that have one. */
export function sharedRanges(configured: readonly IdRange[], added: readonly AddedRange[]): IdRange[] {
  const held = added.filter(({ owner }) => owner !== null);
  return [...configured, ...added.filter(({ owner }) => owner === null)].flatMap((range) => without(range, held));
}
