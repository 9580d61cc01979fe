/** What L3 agents must hear beyond a router's key, as it is recorded in a transaction. */
import type { Port } from '@deuteron/core/ports';
import { Cidr, canonicalAddress } from '@deuteron/ip';
import { PortBindingRow, storedObject, tellAgents, type FloatingIpRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';

/** An entry of an ARP or neighbour table. */
export interface Neighbour {
  ip_address: string;
  mac_address: string;
}

declare module '@deuteron/model' {
  interface AgentEvents {
    /** About a router: its floating IPs have changed, for ports that are or were on these hosts. */
    router_floating_ips: { hosts: string[] };
    /** About a router: one of its ports has changed. */
    router_port: object;
    /** About a network: it has gained or lost a subnet, or one has other name servers. */
    network_subnets: object;
    /** About a port: it had these addresses, and may have lost some. */
    port_neighbours: { network_id: string; neighbours: Neighbour[] };
    /** About an external network: the agents' gateway ports on it were deleted. */
    agent_gateways_deleted: object;
  }
}

/** A port's own addresses, and its address pairs that are single addresses. */
export function neighboursOf(port: Port): Neighbour[] {
  const pairs = port.admin_state_up ? port.allowed_address_pairs : [];
  return [
    ...port.fixed_ips.map(({ ip_address }) => ({ ip_address, mac_address: port.mac_address })),
    ...pairs
      .filter(({ ip_address }) => Cidr.parse(ip_address).size === 1n)
      .map(({ ip_address, mac_address }) => ({
        ip_address: canonicalAddress(ip_address.replace(/\/.*/, '')),
        mac_address,
      })),
  ];
}

/** The host of a binding, and the one that it is migrating to. */
function hostsOf(host: string, { migrating_to }: Readonly<Record<string, unknown>>): string[] {
  return [host, typeof migrating_to === 'string' ? migrating_to : ''].filter(Boolean);
}

export function hostsOfPort(port: Port): string[] {
  return hostsOf(port['binding:host_id'], port['binding:profile']);
}

/** The hosts that ports are on or are migrating to, by port. An inactive binding counts. */
export async function readPortHosts(session: Session, port_id: readonly string[]): Promise<(id: string) => string[]> {
  const bindings = Map.groupBy(await session.find(PortBindingRow, { port_id }), (binding) => binding.port_id);
  return (id) => (bindings.get(id) ?? []).flatMap(({ host, profile }) => hostsOf(host, storedObject(profile)));
}

/** Only the hosts that a floating IP concerns are told, since a distributed router may run on hundreds. */
export async function notifyFloatingIpHosts(
  tx: Transaction,
  associations: readonly Pick<FloatingIpRow, 'router_id' | 'fixed_port_id'>[],
  formerHosts: readonly string[] = [],
): Promise<void> {
  const port_id = associations.flatMap(({ fixed_port_id }) => fixed_port_id ?? []);
  const portHosts = await readPortHosts(tx, port_id);
  for (const { router_id, fixed_port_id } of associations) {
    if (router_id === null) continue;
    const present = portHosts(fixed_port_id ?? '');
    tellAgents(tx, { event: 'router_floating_ips', about: router_id, hosts: [...formerHosts, ...present] });
  }
}
