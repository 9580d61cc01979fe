/** What the agents' `taas` extension is sent. */
import type { Ports } from '@deuteron/core/ports';
import { SegmentRow, type AgentEvents } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { defineTopic } from '@deuteron/platform/messaging';
import { allNamed } from '@deuteron/platform/runtime';
import {
  PENDING_DELETE,
  readTappedPorts,
  TapFlowRow,
  TapMirrorRow,
  TapServiceRow,
  tunnelsOf,
  vlansOf,
  type TappedPort,
} from '@deuteron/plugins/taas';

type ServiceMessage = AgentEvents['tap_service_removed'];
type FlowMessage = AgentEvents['tap_flow_removed'] & { port_mac: string };
type NewFlowMessage = FlowMessage & { tf_nw: Pick<SegmentRow, 'network_type' | 'physical_network'> | null };
type OldFlowMessage = FlowMessage & { source_vlans_list: unknown[]; vlan_filter_list: string[] };
type MirrorMessage = ReturnType<typeof mirrorMessage>;

interface ForHost {
  host: TappedPort['binding:host_id'];
}

/** Every agent hears every cast. All act on the removal of a service, and on the rest only the one that is named. */
export const TAAS_AGENT = defineTopic<{
  create_tap_service(args: ForHost & { tap_service_msg: ServiceMessage }): void;
  delete_tap_service(args: ForHost & { tap_service_msg: ServiceMessage }): void;
  create_tap_flow(args: ForHost & { tap_flow_msg: NewFlowMessage }): void;
  delete_tap_flow(args: ForHost & { tap_flow_msg: OldFlowMessage }): void;
  create_tap_mirror(args: ForHost & { tap_mirror_msg: MirrorMessage }): void;
  delete_tap_mirror(args: ForHost & { tap_mirror_msg: MirrorMessage }): void;
}>({ topic: 'n-taas_agent', version: '1.0', fanout: true });

const EVERY_VLAN = '0-4095';

const isWanted = ({ status }: { status: string }): boolean => status !== PENDING_DELETE;

export function mirrorMessage(mirror: TapMirrorRow, port: TappedPort) {
  return { tap_mirror: { ...mirror, directions: tunnelsOf(mirror) }, port };
}

/** An SR-IOV agent clears a service's VLANs when a flow goes, and sets those of the remaining flows again. */
export async function oldFlowMessage(
  session: Session,
  ports: Ports,
  { tap_flow, taas_id, port, tap_service_port }: AgentEvents['tap_flow_removed'],
): Promise<OldFlowMessage> {
  const { tap_service_id } = tap_flow;
  const isSriov = port['binding:vnic_type'] === 'direct';
  const remaining = isSriov ? await session.find(TapFlowRow, { tap_service_id, status: 'ACTIVE' }) : [];
  const sources = await readTappedPorts(
    session,
    ports,
    remaining.map(({ source_port }) => source_port),
  );
  const vlans = remaining.map(({ source_port }) => sources.get(source_port)?.['binding:vif_details']?.vlan);
  return {
    tap_flow,
    taas_id,
    port,
    tap_service_port,
    port_mac: port.mac_address,
    source_vlans_list: vlans.map((vlan) => (Number(vlan) > 0 ? vlan : EVERY_VLAN)),
    vlan_filter_list: remaining.map(({ vlan_filter }) => vlan_filter ?? EVERY_VLAN),
  };
}

export interface WantedTaps {
  readonly services: ServiceMessage[];
  readonly flows: NewFlowMessage[];
  readonly mirrors: MirrorMessage[];
}

/** The taps that the agents should have on those of the ports that are on a host. */
export async function tapsOn(session: Session, ports: Ports, portIds: readonly string[]): Promise<WantedTaps> {
  const { services, flows, mirrors } = await allNamed({
    services: session.find(TapServiceRow, { port_id: portIds }),
    flows: session.find(TapFlowRow, { source_port: portIds }),
    mirrors: session.find(TapMirrorRow, { port_id: portIds }),
  });
  const serviceIds = [...services.map(({ id }) => id), ...flows.map(({ tap_service_id }) => tap_service_id)];
  const { sinks, vlans } = await allNamed({
    sinks: session.find(TapServiceRow, { id: serviceIds }),
    vlans: vlansOf(session, serviceIds),
  });
  const tapped = await readTappedPorts(session, ports, [
    ...[...sinks, ...mirrors].map(({ port_id }) => port_id),
    ...flows.map(({ source_port }) => source_port),
  ]);
  const network_id = flows.flatMap(({ source_port }) => tapped.get(source_port)?.network_id ?? []);
  const segments = (await session.find(SegmentRow, { network_id })).toSorted(
    (a, b) => a.segment_index - b.segment_index,
  );
  const onHost = (id: string) => (tapped.get(id)?.['binding:host_id'] ? tapped.get(id) : undefined);

  function flowMessage(tap_flow: TapFlowRow): NewFlowMessage[] {
    const [port, taas_id] = [onHost(tap_flow.source_port), vlans.get(tap_flow.tap_service_id)];
    const tap_service_port = tapped.get(sinks.find(({ id }) => id === tap_flow.tap_service_id)?.port_id ?? '');
    if (!port || !tap_service_port || taas_id === undefined) return [];
    const segment = segments.find((each) => each.network_id === port.network_id);
    const tf_nw = segment ? { network_type: segment.network_type, physical_network: segment.physical_network } : null;
    return [{ tap_flow, taas_id, port, port_mac: port.mac_address, tap_service_port, tf_nw }];
  }

  return {
    services: services.filter(isWanted).flatMap((tap_service) => {
      const [port, taas_id] = [onHost(tap_service.port_id), vlans.get(tap_service.id)];
      return port && taas_id !== undefined ? [{ tap_service, taas_id, port }] : [];
    }),
    flows: flows.filter(isWanted).flatMap(flowMessage),
    mirrors: mirrors.flatMap((mirror) => {
      const port = onHost(mirror.port_id);
      return port ? [mirrorMessage(mirror, port)] : [];
    }),
  };
}
