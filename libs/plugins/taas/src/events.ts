import type { Port, Ports } from '@deuteron/core/ports';
import type { Session } from '@deuteron/platform/database';
import { byIds, EVERYTHING } from '@deuteron/platform/rest';
import type { TapFlowRow, TapMirrorRow, TapServiceRow } from './entities.js';

/** What an agent reads of a port. A removal carries it, since the port may be gone by the time that it is sent. */
export type TappedPort = Pick<
  Port,
  | 'id'
  | 'network_id'
  | 'mac_address'
  | 'binding:host_id'
  | 'binding:vnic_type'
  | 'binding:vif_details'
  | 'binding:profile'
>;

declare module '@deuteron/model' {
  interface ChangeKinds {
    /** Its id is `mirrorKeyOf` a mirror's. */
    tap_mirror: true;
  }

  /** Each is about a port, except the last. */
  interface AgentEvents {
    tap_added: object;
    tap_service_removed: { tap_service: TapServiceRow; taas_id: number; port: TappedPort };
    tap_flow_removed: { tap_flow: TapFlowRow; taas_id: number; port: TappedPort; tap_service_port: TappedPort };
    tap_mirror_removed: { tap_mirror: TapMirrorRow; port: TappedPort };
    /** About a host, whose agent has started without any taps. */
    taps_wanted: object;
  }
}

export async function readTappedPorts(
  session: Session,
  ports: Ports,
  ids: readonly string[],
): Promise<Map<string, TappedPort>> {
  const found = ids.length > 0 ? await ports.read(session, byIds(EVERYTHING, [...new Set(ids)])) : [];
  return new Map(
    found.map((port) => [
      port.id,
      {
        id: port.id,
        network_id: port.network_id,
        mac_address: port.mac_address,
        'binding:host_id': port['binding:host_id'],
        'binding:vnic_type': port['binding:vnic_type'],
        'binding:vif_details': port['binding:vif_details'],
        'binding:profile': port['binding:profile'],
      },
    ]),
  );
}
