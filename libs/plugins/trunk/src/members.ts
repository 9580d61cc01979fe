/** Which ports may join a trunk. Each is revised before it is read, so that it cannot join two at once. */
import type { Backends } from '@deuteron/core/backends';
import type { Network, Networks } from '@deuteron/core/networks';
import { bindingOfPort, PortInUse, PortNotFound, type Port, type Ports } from '@deuteron/core/ports';
import { Locks, PortRow, readAddressedSegments, SubportRow, type SegmentRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { byIds, EVERYTHING, InvalidInput, PolicyNotAuthorized, quoted, type Caller } from '@deuteron/platform/rest';
import {
  ParentPortInUse,
  PortInUseAsSubPort,
  PortInUseAsTrunkParent,
  SubPortMtuGreaterThanTrunkPortMtu,
  TrunkPortInUse,
} from './errors.js';
import { MAX_VLAN, type SubportRequest, type Trunk } from './trunk.resource.js';

export type Subport = Trunk['sub_ports'][number];

export function supportsTrunks(backends: Backends, port: Port): boolean {
  return backends.driverOf(bindingOfPort(port))?.trunks === true;
}

/** Whether a port can start or stop being a trunk's parent now, although a guest may be running on it. */
export function canChangeRole(backends: Backends, port: Port): boolean {
  return port['binding:host_id'] === '' || supportsTrunks(backends, port);
}

/** A network's owner sees its guests' ports, but a trunk would take their traffic and keep them from being deleted. */
function checkOwned(caller: Caller, projectId: string | null, port: Port): void {
  if (port.project_id === projectId || caller.isAdmin || caller.authority.isService) return;
  throw new PolicyNotAuthorized(`Port ${port.id} is not in the trunk's project, so only an administrator may add it.`);
}

/** Locks ports for a trunk of this project, and checks that none has a part in a trunk yet. */
export async function lockFreePorts(
  tx: Transaction,
  ports: Ports,
  caller: Caller,
  projectId: string | null,
  ids: readonly string[],
): Promise<Port[]> {
  const { found, subport } = await tx.lock(Locks.revise(PortRow, ids), () => ({
    found: ports.read(tx, byIds(caller, ids)),
    subport: tx.findOne(SubportRow, { port_id: ids }),
  }));
  const byId = new Map(found.map((port) => [port.id, port]));
  return ids.map((id) => {
    const port = byId.get(id);
    if (!port) throw new PortNotFound(id);
    checkOwned(caller, projectId, port);
    if (port.trunk_details) throw new ParentPortInUse(id, 'it is the parent of a trunk');
    if (subport?.port_id === id) throw new TrunkPortInUse(id);
    return port;
  });
}

/** On a routed network, a subport inherits from the segment of its addresses. */
function segmentationOf(
  request: SubportRequest,
  network: Network | undefined,
  segment: SegmentRow | undefined,
): Subport {
  const inherited = request.segmentation_type === 'inherit';
  const type = inherited ? (segment?.network_type ?? network?.['provider:network_type']) : request.segmentation_type;
  const id = inherited
    ? segment
      ? segment.segmentation_id
      : network?.['provider:segmentation_id']
    : request.segmentation_id;
  const invalid = (reason: string): Error =>
    new InvalidInput(`Invalid sub_ports entry for port ${request.port_id}: ${reason}.`);
  if (!type || id === undefined) throw invalid('it needs a segmentation_type and a segmentation_id');
  if (type !== 'vlan') throw invalid(`the segmentation_type ${quoted(type)} is not vlan`);
  if (id === null || id < 1 || id > MAX_VLAN) throw invalid(`its segmentation_id is not from 1 to ${MAX_VLAN}`);
  return { port_id: request.port_id, segmentation_type: type, segmentation_id: id };
}

/** Completes the requests for the ports given, which are in the same order. */
export async function checkSubports(
  session: Session,
  networks: Networks,
  parent: Port,
  ports: readonly Port[],
  requests: readonly SubportRequest[],
): Promise<Subport[]> {
  const found = await networks.read(
    session,
    byIds(
      EVERYTHING,
      [parent, ...ports].map(({ network_id }) => network_id),
    ),
  );
  const byId = new Map(found.map((network) => [network.id, network]));
  const networkOf = (port: Port | undefined): Network | undefined => port && byId.get(port.network_id);
  const inheriting = requests.filter(({ segmentation_type }) => segmentation_type === 'inherit');
  const segmentsOf = await readAddressedSegments(
    session,
    inheriting.map(({ port_id }) => port_id),
  );
  const parentMtu = networkOf(parent)?.mtu ?? 0;
  return requests.map((request, index) => {
    const port = ports[index];
    const mtu = networkOf(port)?.mtu ?? 0;
    if (mtu > parentMtu) throw new SubPortMtuGreaterThanTrunkPortMtu(request.port_id, mtu, parentMtu);
    const subport = segmentationOf(request, networkOf(port), segmentsOf(request.port_id)[0]);
    if (port?.device_id) throw new PortInUse(port.id, `it is attached to device ${port.device_id}`);
    return subport;
  });
}

/** A trunk's ports would go by cascade, and take the trunk's rows with them unannounced. */
export async function checkNotInTrunk(session: Session, ports: readonly Port[]): Promise<void> {
  const subport = await session.findOne(SubportRow, { port_id: ports.map(({ id }) => id) });
  if (subport) throw new PortInUseAsSubPort(subport.port_id, subport.trunk_id);
  for (const { id, trunk_details } of ports)
    if (trunk_details) throw new PortInUseAsTrunkParent(id, trunk_details.trunk_id);
}
