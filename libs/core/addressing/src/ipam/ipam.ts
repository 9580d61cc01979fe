import { IpAllocationRow, Locks, NetworkRow, selectFrom, SubnetRow } from '@deuteron/model';
import { precompiled, sql, type Session, type SqlList, type Transaction } from '@deuteron/platform/database';
import { allNamed, Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { AddressingLimits } from '../limits.js';
import { AddressSpaces } from './address-spaces.js';
import { eligibleSubnets } from './eligibility.js';
import { IpAddressGenerationFailure, SubnetNotFound } from './errors.js';
import { cancel, reserveAny, reserveExactly } from './reservations.js';
import type {
  AddressedPort,
  AddressSpace,
  Allocation,
  SpecificAddressRequest,
  FixedIp,
  PortBefore,
  AddressRequest,
} from './types.js';
import {
  autoconfigured,
  changeOfAddresses,
  requireReachable,
  requestsOfNewPort,
  type Change,
} from './address-requests.js';

/** The ports' addresses on subnets that Neutron made, whose keys in the `ipam*` tables are not their ids. */
const onAdoptedSubnets = precompiled((portIds: SqlList<string>) =>
  selectFrom('ipallocations as held')
    .leftJoin('ipamsubnets as ours', 'ours.id', 'held.subnet_id')
    .select(['held.subnet_id', 'held.ip_address'])
    .where('held.port_id', 'in', portIds)
    .where('ours.id', 'is', null),
);

type Placed = Pick<AddressedPort, 'network_id' | 'host'>;

export type SubnetsOf = (networkId: string) => AddressSpace[];

interface PortRequests {
  readonly port: AddressedPort;
  readonly requests: readonly AddressRequest[];
}

function rowOf(port: AddressedPort, { subnet, address }: SpecificAddressRequest): IpAllocationRow {
  return { port_id: port.id, network_id: port.network_id, subnet_id: subnet.id, ip_address: address };
}

function segmentsOf(addresses: readonly FixedIp[], subnets: readonly AddressSpace[]): string[] {
  const used = new Set(addresses.map(({ subnet_id }) => subnet_id));
  return subnets.filter(({ id }) => used.has(id)).flatMap(({ segmentId }) => segmentId ?? []);
}

/** Reserves what all the ports request, with one statement for the specific addresses and one for each kind of choice. */
async function reserveAll(tx: Transaction, perPort: readonly PortRequests[]): Promise<IpAllocationRow[]> {
  const exact = perPort.flatMap(({ port, requests }) =>
    requests.filter((each) => 'address' in each).map((request) => ({ port, request })),
  );
  const open = perPort.flatMap(({ port, requests }) =>
    requests.filter((each) => 'among' in each).map((request) => ({ port, request })),
  );
  const alike = Map.groupBy(open, ({ request }) => [request.lowest, ...request.among.map(({ id }) => id)].join());
  // The specific addresses are sent first, so that no random choice takes one of them.
  const { chosen } = await allNamed({
    specific: reserveExactly(
      tx,
      exact.map(({ request }) => request),
    ),
    chosen: Promise.all(
      alike.values().map(async (group) => {
        const taken = group[0] ? await reserveAny(tx, group[0].request, group.length) : [];
        return group.map(({ port }, index) => {
          const address = taken[index];
          if (!address) throw new IpAddressGenerationFailure(port.network_id);
          return rowOf(port, address);
        });
      }),
    ),
  });
  return [...exact.map(({ port, request }) => rowOf(port, request)), ...chosen.flat()];
}

async function checkSubnetsExist(
  session: Session,
  ports: readonly AddressedPort[],
  subnetsOf: SubnetsOf,
): Promise<void> {
  for (const { network_id, fixed_ips = [] } of ports) {
    const subnets = subnetsOf(network_id);
    const id = fixed_ips.find(({ subnet_id }) => subnet_id && !subnets.some(({ id }) => id === subnet_id))?.subnet_id;
    if (id !== undefined && subnets.length > 0 && !(await session.findOne(SubnetRow, { id })))
      throw new SubnetNotFound(id);
  }
}

function changeFor(port: AddressedPort, before: PortBefore<unknown>, subnets: readonly AddressSpace[]): Change {
  if (port.fixed_ips === undefined && port.host !== '' && port.host !== before.host) {
    if (before.ip_allocation === 'deferred' && before.fixed_ips.length === 0)
      return { requests: requestsOfNewPort(port, subnets).requests, dropped: [] };
    requireReachable(port, before.fixed_ips, subnets);
  }
  const asked =
    port.fixed_ips !== undefined || (port.mac_address !== before.mac_address && before.fixed_ips.length > 0);
  return asked ? changeOfAddresses(port, before, subnets) : { requests: [], dropped: [] };
}

/** Gives ports their fixed IPs. It is the only writer of `ipallocations` and `ipamallocations`. */
@Injectable()
export class Ipam {
  constructor(
    private readonly spaces: AddressSpaces,
    private readonly config: Config,
  ) {}

  /** The subnets that these ports could get addresses in. */
  subnetsFor(session: Session, ports: readonly Placed[]): Promise<SubnetsOf> {
    return this.spaces.of(
      session,
      [...new Set(ports.map(({ network_id }) => network_id))],
      [...new Set(ports.map(({ host }) => host))],
    );
  }

  /** As `subnetsFor`, for ports that are about to be inserted. */
  lockSubnetsFor(tx: Transaction, ports: readonly Placed[]): Promise<SubnetsOf> {
    const networkIds = [...new Set(ports.map(({ network_id }) => network_id))];
    // The ports' foreign key takes this lock anyway. Taken now, it keeps a new SLAAC subnet from missing them.
    return tx.lock(Locks.reference(NetworkRow, networkIds), () => this.subnetsFor(tx, ports));
  }

  /** Reserves addresses in what `lockSubnetsFor` found, usually in one round trip. `record` must follow. */
  async allocate(tx: Transaction, ports: readonly AddressedPort[], subnetsOf: SubnetsOf): Promise<Allocation[]> {
    await checkSubnetsExist(tx, ports, subnetsOf);
    const perPort = ports.map((port) => ({ port, ...requestsOfNewPort(port, subnetsOf(port.network_id)) }));
    const total = perPort.reduce((sum, { requests }) => sum + requests.length, 0);
    this.config.get(AddressingLimits).check('max_addresses_per_request', total);
    const byPort = Map.groupBy(await reserveAll(tx, perPort), ({ port_id }) => port_id);
    return perPort.map(({ port, mode }) => {
      const addresses = byPort.get(port.id) ?? [];
      return { ip_allocation: mode, addresses, segmentIds: segmentsOf(addresses, subnetsOf(port.network_id)) };
    });
  }

  /** Stores what `allocate` reserved. It may share the round trip of the ports' insert, if it comes after it. */
  record(tx: Transaction, addresses: readonly IpAllocationRow[]): Promise<void> {
    return tx.insert(IpAllocationRow, addresses);
  }

  /** Follows an update of a port's `fixed_ips`, MAC address or host. `ip_allocation` tells how a port began, and stays. */
  async reallocate<Mode>(
    tx: Transaction,
    port: AddressedPort,
    before: PortBefore<Mode>,
    alreadyRead?: SubnetsOf,
  ): Promise<{ changed: boolean; enteredSegment: boolean; ip_allocation: Mode }> {
    const { ip_allocation } = before;
    const moved = port.host !== '' && port.host !== before.host;
    if (port.fixed_ips === undefined && port.mac_address === before.mac_address && !moved)
      return { changed: false, enteredSegment: false, ip_allocation };
    const subnetsOf = alreadyRead ?? (await this.subnetsFor(tx, [port]));
    await checkSubnetsExist(tx, [port], subnetsOf);
    const subnets = subnetsOf(port.network_id);
    const { requests, dropped } = changeFor(port, before, subnets);
    // The dropped addresses are freed first, so that the port can get one of them again in a full subnet.
    const { added } = await allNamed({
      freed: this.#drop(tx, port, dropped, subnets),
      added: reserveAll(tx, [{ port, requests }]),
    });
    await this.record(tx, added);
    const former = segmentsOf(before.fixed_ips, subnets);
    const enteredSegment = segmentsOf(added, subnets).some((id) => !former.includes(id));
    return { changed: added.length + dropped.length > 0, enteredSegment, ip_allocation };
  }

  /** Gives existing ports the addresses that they derive on a new subnet, and resolves to the ids of those that do. */
  async autoconfigure(tx: Transaction, subnet: SubnetRow, ports: readonly AddressedPort[]): Promise<string[]> {
    const hosts = [...new Set(ports.map(({ host }) => host))];
    const subnets = (await this.spaces.of(tx, [subnet.network_id], hosts))(subnet.network_id);
    const isNew = ({ id }: AddressSpace): boolean => id === subnet.id;
    const perPort = ports.map((port) => ({
      port,
      // One address tells the segment, so a port that Neutron addressed on two does not fail the subnet.
      requests: autoconfigured(
        port,
        eligibleSubnets({ ...port, fixed_ips: port.fixed_ips?.slice(0, 1) }, subnets).filter(isNew),
      ),
    }));
    await this.record(tx, await reserveAll(tx, perPort));
    return perPort.filter(({ requests }) => requests.length > 0).map(({ port }) => port.id);
  }

  /** Frees the addresses of ports that are about to be deleted, whose rows in `ipallocations` then go by cascade. */
  async release(tx: Transaction, portIds: readonly string[]): Promise<void> {
    if (portIds.length === 0) return;
    const { adopted } = await allNamed({
      freed: tx.execute(sql`
        DELETE reserved FROM ipallocations held STRAIGHT_JOIN ipamallocations reserved
          ON reserved.ip_address = held.ip_address AND reserved.ipam_subnet_id = held.subnet_id
        WHERE held.port_id IN (${portIds})`),
      adopted: tx.rows(onAdoptedSubnets(portIds)),
    });
    const ipamId = await this.spaces.adoptedIds(
      tx,
      adopted.map(({ subnet_id }) => subnet_id),
    );
    await cancel(
      tx,
      adopted.map(({ subnet_id, ip_address }) => ({ ipam_subnet_id: ipamId(subnet_id), ip_address })),
    );
  }

  #drop(
    tx: Transaction,
    port: AddressedPort,
    dropped: readonly FixedIp[],
    subnets: readonly AddressSpace[],
  ): Promise<unknown> {
    const reservations = subnets.flatMap(({ id, ipamId }) =>
      dropped.filter((ip) => ip.subnet_id === id).map(({ ip_address }) => ({ ipam_subnet_id: ipamId, ip_address })),
    );
    return Promise.all([
      cancel(tx, reservations),
      ...dropped.map(({ subnet_id, ip_address }) =>
        tx.delete(IpAllocationRow, { port_id: port.id, subnet_id, ip_address }),
      ),
    ]);
  }
}
