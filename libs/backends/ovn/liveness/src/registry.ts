/** How chassis and their agents appear in Southbound. */
import { OvnAgentType } from '@deuteron/model';
import type { Southbound, SouthboundRow } from '@deuteron/ovn-schema';
import type { Monitor } from '@deuteron/platform/ovsdb';

export const SOUTHBOUND_MONITOR = {
  SB_Global: { columns: ['nb_cfg'] },
  Chassis: { columns: ['name', 'hostname', 'other_config'] },
  Chassis_Private: { columns: ['name', 'nb_cfg', 'nb_cfg_timestamp', 'external_ids'] },
} as const satisfies Monitor<Southbound>;

export type SouthboundChassis = SouthboundRow<typeof SOUTHBOUND_MONITOR, 'Chassis'>;
export type ChassisPrivate = SouthboundRow<typeof SOUTHBOUND_MONITOR, 'Chassis_Private'>;

export const BRIDGE_KEY = 'neutron:ovn-bridge';
export const CONTROLLER_DESCRIPTION_KEY = 'neutron:description';

/** An agent that runs beside ovn-controller, and registers through keys of `Chassis_Private.external_ids`. */
export interface NodeAgentKind {
  type: OvnAgentType;
  binary: string;
  keys: { id: string; acknowledged: string; description: string };
}

export const NODE_AGENTS: readonly NodeAgentKind[] = [
  {
    type: OvnAgentType.neutron,
    binary: 'neutron-ovn-agent',
    keys: {
      id: 'neutron:ovn-neutron-agent-id',
      acknowledged: 'neutron:ovn-neutron-agent-sb-cfg',
      description: 'neutron:description-neutron-agent',
    },
  },
  {
    type: OvnAgentType.metadata,
    binary: 'neutron-ovn-metadata-agent',
    keys: {
      id: 'neutron:ovn-metadata-id',
      acknowledged: 'neutron:ovn-metadata-sb-cfg',
      description: 'neutron:description-metadata',
    },
  },
  {
    type: OvnAgentType.vpn,
    binary: 'neutron-ovn-vpn-agent',
    keys: {
      id: 'neutron:ovn-vpnagent-id',
      acknowledged: 'neutron:ovn-vpnagent-sb-cfg',
      description: 'neutron:description-vpnagent',
    },
  },
];

/** Neutron's OVN agent includes the metadata service, so a metadata agent's keys beside its own are left over. */
export function nodeAgentsOf({ external_ids }: ChassisPrivate): { kind: NodeAgentKind; id: string }[] {
  const registered = NODE_AGENTS.map((kind) => ({ kind, id: external_ids[kind.keys.id] ?? '' })).filter(({ id }) => id);
  const superseded = registered.some(({ kind }) => kind.type === OvnAgentType.neutron);
  return registered.filter(({ kind }) => !superseded || kind.type !== OvnAgentType.metadata);
}
