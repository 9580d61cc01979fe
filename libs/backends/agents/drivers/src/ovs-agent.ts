import { storedObject } from '@deuteron/model';
import { isObject, isString } from 'class-validator';

export const OVS_AGENT = 'Open vSwitch agent';

/** What an Open vSwitch agent reports of its host. */
export interface OvsHost {
  readonly physicalNetworks: readonly string[];
  readonly tunnelTypes: readonly string[];
  readonly tunnelIp: string | undefined;
  readonly bridge: string | undefined;
  readonly datapathType: string;
  readonly interfaceTypes: readonly string[];
  readonly hybridPlug: boolean;
  readonly socketDir: string;
}

const textOf = (value: unknown): string | undefined => (isString(value) && value !== '' ? value : undefined);
const textsOf = (value: unknown): string[] => (Array.isArray(value) ? value.filter(isString) : []);
const membersOf = (value: unknown): Record<string, unknown> => (isObject<Record<string, unknown>>(value) ? value : {});

/** Reads the column `configurations`. Reports are stored unchecked, so a value of the wrong type counts as missing. */
export function ovsHostOf(configurations: string): OvsHost {
  const reported = storedObject(configurations);
  return {
    physicalNetworks: Object.keys(membersOf(reported.bridge_mappings)),
    tunnelTypes: textsOf(reported.tunnel_types),
    tunnelIp: textOf(reported.tunneling_ip),
    bridge: textOf(reported.integration_bridge),
    datapathType: textOf(reported.datapath_type) ?? 'system',
    interfaceTypes: textsOf(membersOf(reported.ovs_capabilities).iface_types),
    hybridPlug: reported.ovs_hybrid_plug === true,
    socketDir: textOf(reported.vhostuser_socket_dir) ?? '/var/run/openvswitch',
  };
}
