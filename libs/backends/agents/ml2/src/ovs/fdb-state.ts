/** Reads the forwarding database of tunnelled networks from SQL, in a fixed number of statements. */
import {
  OVS_AGENT,
  ovsHostOf,
  REPLICATED_OWNERS,
  TUNNEL_TYPES,
  type FdbChange,
  type OvsHost,
} from '@deuteron/backends/agents/drivers';
import { DeviceOwner, OVS_DRIVER, SegmentRow, selectFrom } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';

export interface NetworkChange extends FdbChange {
  readonly about: string;
}

interface Address {
  readonly port_id: string;
  readonly mac_address: string;
  readonly ip_address: string;
}

interface Place {
  readonly segment_id: string | null;
  readonly host: string;
}

export interface FdbState {
  readonly segments: readonly SegmentRow[];
  /** The hosts that need a segment's broadcasts. */
  readonly members: readonly Place[];
  /** The addresses of the changed ports, whatever their status, except the routers' interfaces that never have entries. */
  readonly addresses: readonly Address[];
  /** Where ACTIVE ports are: all of a network whose table is wanted, and otherwise those that the changes touch. */
  readonly active: readonly (Address & Place)[];
  /** By the host's name in lower case. */
  readonly agents: ReadonlyMap<string, OvsHost>;
}

const bound = (networkIds: readonly string[]) =>
  selectFrom('ports')
    .innerJoin('ml2_port_binding_levels as level', 'level.port_id', 'ports.id')
    .where('ports.network_id', 'in', networkIds)
    .where('level.driver', '=', OVS_DRIVER);

/** A VRRP router's addresses move without the server's help, so agents learn them from the traffic. */
const activePorts = (networkIds: readonly string[]) =>
  bound(networkIds)
    .innerJoin('ml2_port_bindings as binding', (join) =>
      join.onRef('binding.port_id', '=', 'ports.id').onRef('binding.host', '=', 'level.host'),
    )
    .where('binding.status', '=', 'ACTIVE')
    .where('ports.status', '=', 'ACTIVE')
    .where((eb) =>
      eb.or([
        eb('ports.device_owner', 'not in', REPLICATED_OWNERS),
        eb.not(
          eb.exists(
            eb
              .selectFrom('ha_router_agent_port_bindings')
              .select('router_id')
              .whereRef('router_id', '=', 'ports.device_id'),
          ),
        ),
      ]),
    );

function membersQuery(networkIds: readonly string[]) {
  const distributed = bound(networkIds)
    .innerJoin('ml2_distributed_port_bindings as binding', (join) =>
      join.onRef('binding.port_id', '=', 'ports.id').onRef('binding.host', '=', 'level.host'),
    )
    .where('binding.status', '=', 'ACTIVE')
    .where('ports.device_owner', '=', DeviceOwner.distributedInterface)
    .select(['level.segment_id', 'level.host']);
  const replicated = bound(networkIds)
    .innerJoin('ha_router_agent_port_bindings as vrrp', 'vrrp.router_id', 'ports.device_id')
    .innerJoin('agents', 'agents.id', 'vrrp.l3_agent_id')
    .where('ports.device_owner', 'in', REPLICATED_OWNERS)
    .select(['level.segment_id', 'agents.host']);
  return activePorts(networkIds).select(['level.segment_id', 'level.host']).union(distributed).union(replicated);
}

export async function readFdbState(session: Session, changes: readonly NetworkChange[]): Promise<FdbState | undefined> {
  const network_id = [...new Set(changes.map(({ about }) => about))];
  const portIds = [...new Set(changes.map(({ port_id }) => port_id))];
  const { segments, members, addresses } = await allNamed({
    segments: session.find(SegmentRow, { network_id, network_type: TUNNEL_TYPES }),
    members: session.rows(membersQuery(network_id)),
    addresses: session.rows(
      selectFrom('ipallocations as address')
        .innerJoin('ports', 'ports.id', 'address.port_id')
        .select(['ports.id as port_id', 'ports.mac_address', 'address.ip_address'])
        .where('ports.id', 'in', portIds)
        .where('ports.device_owner', 'not in', [DeviceOwner.distributedInterface, DeviceOwner.replicatedInterface]),
    ),
  });
  if (segments.length === 0) return undefined;

  const former = changes.flatMap(({ entries = [] }) => entries);
  const macs = [...former.map(([mac]) => mac), ...addresses.map(({ mac_address }) => mac_address)];
  const ips = former.map(([, ip]) => ip);
  const whole = changes.flatMap(({ about, wants_table }) => (wants_table ? about : []));
  const { active, agents } = await allNamed({
    active: session.rows(
      activePorts(network_id)
        .innerJoin('ipallocations as address', 'address.port_id', 'ports.id')
        .select(['level.segment_id', 'level.host', 'ports.id as port_id', 'ports.mac_address', 'address.ip_address'])
        .where((eb) =>
          eb.or([
            eb('ports.network_id', 'in', whole),
            eb('ports.mac_address', 'in', macs),
            eb('address.ip_address', 'in', ips),
          ]),
        ),
    ),
    agents: session.rows(
      selectFrom('agents')
        .select(['host', 'configurations'])
        .where('agent_type', '=', OVS_AGENT)
        .where('host', 'in', [...new Set([...members, ...changes].map(({ host }) => host))]),
    ),
  });
  const byHost = agents.map(({ host, configurations }) => [host.toLowerCase(), ovsHostOf(configurations)] as const);
  return { segments, members, addresses, active, agents: new Map(byHost) };
}
