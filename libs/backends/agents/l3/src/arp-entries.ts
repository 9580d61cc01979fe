/** A distributed router cannot ask other hosts for a MAC address, so the server fills its ARP tables. */
import { AgentNotifier, type Changes } from '@deuteron/backends/agents/ml2';
import { neighboursOf, type Neighbour } from '@deuteron/backends/agents/routers';
import { Ports, type Port } from '@deuteron/core/ports';
import { Cidr } from '@deuteron/ip';
import { DeviceOwner, isBound, ROUTER_INTERFACE_OWNERS, selectFrom } from '@deuteron/model';
import { Database, type Session } from '@deuteron/platform/database';
import { RpcClient } from '@deuteron/platform/messaging';
import { byIds, EVERYTHING } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { L3_AGENT } from './topics.js';

export interface ArpEntry extends Neighbour {
  subnet_id: string;
}

export type SubnetPort = Pick<Port, 'id' | 'device_owner' | 'mac_address' | 'fixed_ips' | 'allowed_address_pairs'>;

interface Address extends Neighbour {
  network_id: string;
}

const keyOf = ({ network_id, ip_address }: Omit<Address, 'mac_address'>) => `${network_id} ${ip_address}`;

const answersArp = (port: Port) =>
  isBound(port['binding:vif_type']) && !ROUTER_INTERFACE_OWNERS.includes(port.device_owner);

function addressesOf(port: Port): Address[] {
  return neighboursOf(port).map((neighbour) => ({ ...neighbour, network_id: port.network_id }));
}

/** An address belongs to the port that it is allocated to. Failing that, the last port with a pair for it gets it. */
function holdersAmong(ports: readonly Port[]): Map<string, Address> {
  const allocated = ports.flatMap((port) => addressesOf({ ...port, allowed_address_pairs: [] }));
  return new Map([...ports.flatMap(addressesOf), ...allocated].map((address) => [keyOf(address), address]));
}

@Injectable()
export class ArpEntries extends AgentNotifier {
  constructor(
    private readonly db: Database,
    private readonly rpc: RpcClient,
    private readonly ports: Ports,
  ) {
    super();
  }

  /** What an agent starts a table with. */
  async portsOn(session: Session, subnetId: string): Promise<SubnetPort[]> {
    const query = { viewer: EVERYTHING, filters: { fixed_ips: [`subnet_id=${subnetId}`] } };
    const ports = await this.ports.read(session, {
      ...query,
      fields: new Set(['binding:vif_type', 'fixed_ips', 'allowed_address_pairs']),
    });
    return ports.filter(answersArp).map(({ id, device_owner, mac_address, fixed_ips, ...port }) => {
      const allowed_address_pairs = port.admin_state_up ? port.allowed_address_pairs : [];
      return { id, device_owner, mac_address, fixed_ips, allowed_address_pairs };
    });
  }

  async notify(changes: Changes): Promise<void> {
    const changed = (await changes.ports()).filter(answersArp);
    const former = changes
      .events('port_neighbours')
      .flatMap(({ network_id, neighbours }) => neighbours.map((neighbour) => ({ ...neighbour, network_id })));
    const touched = new Map([...former, ...changed.flatMap(addressesOf)].map((address) => [keyOf(address), address]));
    if (touched.size === 0) return;
    const { interfaces, holders } = await this.db.snapshot((session) =>
      this.#read(session, [...touched.values()], changed),
    );
    for (const [key, address] of touched) {
      const holder = holders.get(key);
      const { ip_address, mac_address } = holder ?? address;
      const method = holder ? 'add_arp_entry' : 'del_arp_entry';
      const routed = (interfaces.get(address.network_id) ?? []).filter(({ cidr }) => Cidr.parse(cidr).has(ip_address));
      for (const { router_id, subnet_id } of routed) {
        const payload = { router_id, arp_table: { ip_address, mac_address, subnet_id } };
        await this.rpc.cast({ ...L3_AGENT, fanout: true }, method, { payload });
      }
    }
  }

  async #read(session: Session, addresses: readonly Address[], changed: readonly Port[]) {
    const rows = await session.rows(
      selectFrom('ports as p')
        .innerJoin('routerports as rp', 'rp.port_id', 'p.id')
        .innerJoin('ipallocations as ip', 'ip.port_id', 'p.id')
        .innerJoin('subnets as s', 's.id', 'ip.subnet_id')
        .select(['rp.router_id', 'p.network_id', 'ip.subnet_id', 's.cidr'])
        .where('p.network_id', 'in', [...new Set(addresses.map(({ network_id }) => network_id))])
        .where('p.device_owner', '=', DeviceOwner.distributedInterface),
    );
    const interfaces = Map.groupBy(rows, ({ network_id }) => network_id);
    const allocated = new Set(
      changed.flatMap(({ network_id, fixed_ips }) => fixed_ips.map((ip) => keyOf({ ...ip, network_id }))),
    );
    const contested = addresses.filter((each) => interfaces.has(each.network_id) && !allocated.has(keyOf(each)));
    return { interfaces, holders: holdersAmong([...(await this.#claimants(session, contested)), ...changed]) };
  }

  async #claimants(session: Session, addresses: readonly Address[]): Promise<Port[]> {
    if (addresses.length === 0) return [];
    const networkIds = [...new Set(addresses.map(({ network_id }) => network_id))];
    const ips = addresses.map(({ ip_address }) => ip_address);
    const { allocations, pairs } = await allNamed({
      allocations: session.rows(
        selectFrom('ipallocations')
          .select('port_id')
          .where('network_id', 'in', networkIds)
          .where('ip_address', 'in', ips),
      ),
      pairs: session.rows(
        selectFrom('allowedaddresspairs as pair')
          .innerJoin('ports', 'ports.id', 'pair.port_id')
          .select('pair.port_id')
          .where('ports.network_id', 'in', networkIds)
          .where('pair.ip_address', 'in', [...ips, ...ips.map((ip) => Cidr.parse(ip).toString())]),
      ),
    });
    const ids = [...allocations, ...pairs].flatMap(({ port_id }) => port_id ?? []);
    return ids.length === 0 ? [] : (await this.ports.read(session, byIds(EVERYTHING, ids))).filter(answersArp);
  }
}
