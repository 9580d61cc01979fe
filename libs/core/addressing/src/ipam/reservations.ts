/**
 * An address is reserved by its row in `ipamallocations`, whose primary key keeps two requests from sharing it.
 * Nothing is counted and no shared row is locked: one statement offers random candidates and takes the first that are
 * free. So concurrent requests rarely meet, and the cost is a few index probes until a pool is all but full. Only then
 * are its allocations read.
 *
 * The row's foreign key also holds off the subnet's deletion, which starts with `ipamsubnets`, until the commit.
 *
 * An address in `deuteron_held_addresses` counts as taken too: the backend still has it for a port that SQL has lost.
 */
import { subtractRanges, toNumber, type AddressRange } from '@deuteron/ip';
import { HeldAddressRow, IpamAllocationRow, IpamSubnetRow, selectFrom } from '@deuteron/model';
import { LostRace, sql, type Transaction } from '@deuteron/platform/database';
import { candidatesIn, draw } from './draws.js';
import { IpAddressAlreadyAllocated } from './errors.js';
import { firstAddresses, randomAddresses } from './sampling.js';
import type { AddressSpace, SpecificAddressRequest, AnyAddressRequest } from './types.js';

type Reserved = Pick<IpamAllocationRow, 'ipam_subnet_id' | 'ip_address'>;

const KEY = sql`varchar(64) CHARACTER SET utf8mb3 COLLATE utf8mb3_general_ci`;

/** Which of the candidates were inserted. One that is listed twice counts once. */
function granted(candidates: readonly SpecificAddressRequest[], rows: readonly Reserved[]): SpecificAddressRequest[] {
  const keys = new Set(rows.map((row) => row.ipam_subnet_id + row.ip_address));
  return candidates.filter(({ subnet, address }) => keys.delete(subnet.ipamId + address));
}

/** Takes up to `count` of the candidates, the earliest free ones. It never takes one that another request takes meanwhile. */
async function takeFree(
  tx: Transaction,
  candidates: readonly SpecificAddressRequest[],
  count: number,
): Promise<SpecificAddressRequest[]> {
  if (candidates.length === 0) return [];
  const pairs = JSON.stringify(candidates.map(({ subnet, address }) => [address, subnet.ipamId]));
  const free = sql`
    SELECT candidate.address AS ip_address, candidate.subnet AS ipam_subnet_id, 'ALLOCATED' AS status
    FROM JSON_TABLE(${pairs}, '$[*]' COLUMNS (address ${KEY} PATH '$[0]', subnet ${KEY} PATH '$[1]')) candidate
    LEFT JOIN ipamallocations taken FORCE INDEX (PRIMARY)
      ON taken.ip_address = candidate.address AND taken.ipam_subnet_id = candidate.subnet
    LEFT JOIN deuteron_held_addresses held FORCE INDEX (PRIMARY)
      ON held.ipam_subnet_id = candidate.subnet AND held.ip_address = candidate.address
    WHERE taken.ip_address IS NULL AND held.ip_address IS NULL LIMIT ${count}`;
  return granted(
    candidates,
    await tx.insertSelected(IpamAllocationRow, ['ip_address', 'ipam_subnet_id', 'status'], free),
  );
}

export async function reserveExactly(tx: Transaction, requests: readonly SpecificAddressRequest[]): Promise<void> {
  const taken = new Set(await takeFree(tx, requests, requests.length));
  const refused = requests.find((request) => !taken.has(request));
  if (!refused) return;
  if (!(await tx.findOne(IpamSubnetRow, { id: refused.subnet.ipamId }))) throw new LostRace('a subnet was deleted');
  throw new IpAddressAlreadyAllocated(refused.address, refused.subnet.id);
}

async function freeRanges(tx: Transaction, { ipamId, pools }: AddressSpace): Promise<AddressRange[]> {
  const rows = await Promise.all([
    tx.rows(selectFrom('ipamallocations').select('ip_address').where('ipam_subnet_id', '=', ipamId)),
    tx.find(HeldAddressRow, { ipam_subnet_id: ipamId }),
  ]);
  const used = rows.flat().map(({ ip_address }) => toNumber(ip_address));
  return subtractRanges(
    pools,
    used.map((value) => ({ first: value, last: value })),
  );
}

/** Takes what the draws missed. Fewer than `count` means that the subnets are full. */
async function takeLast(
  tx: Transaction,
  { among, lowest }: AnyAddressRequest,
  count: number,
): Promise<SpecificAddressRequest[]> {
  const pick = lowest ? firstAddresses : randomAddresses;
  const free = await Promise.all(
    among.map(async (subnet) => candidatesIn(subnet, pick(await freeRanges(tx, subnet), count))),
  );
  const candidates = free.flat();
  const taken = await takeFree(tx, candidates, count);
  if (taken.length < Math.min(count, candidates.length)) throw new LostRace('a free address was taken');
  return taken;
}

async function takeAmong(
  tx: Transaction,
  request: AnyAddressRequest,
  count: number,
): Promise<SpecificAddressRequest[]> {
  const taken = await draw(request, count, (candidates, missing) => takeFree(tx, candidates, missing));
  if (taken.length === count) return taken;
  return [...taken, ...(await takeLast(tx, request, count - taken.length))];
}

/** Reserves `count` addresses, or all that are left. Subnets that are set aside for the port's owner fill up first. */
export async function reserveAny(
  tx: Transaction,
  { among, lowest }: AnyAddressRequest,
  count: number,
): Promise<SpecificAddressRequest[]> {
  const dedicated = among.filter(({ serviceTypes }) => serviceTypes.length > 0);
  const general = among.filter(({ serviceTypes }) => serviceTypes.length === 0);
  const taken: SpecificAddressRequest[] = [];
  for (const subnets of [dedicated, general]) {
    if (subnets.length > 0 && taken.length < count)
      taken.push(...(await takeAmong(tx, { among: subnets, lowest }, count - taken.length)));
  }
  return taken;
}

export async function cancel(tx: Transaction, reservations: readonly Reserved[]): Promise<void> {
  await Promise.all(
    [...Map.groupBy(reservations, ({ ipam_subnet_id }) => ipam_subnet_id)].map(([ipam_subnet_id, rows]) =>
      tx.delete(IpamAllocationRow, { ipam_subnet_id, ip_address: rows.map(({ ip_address }) => ip_address) }),
    ),
  );
}
