import { posix } from 'node:path';
import {
  isOffloaded,
  type BindRequest,
  type Bound,
  type MechanismDriver,
  type QosSupport,
  type Refused,
} from '@deuteron/core/backends';
import { SecurityGroupOptions } from '@deuteron/core/extensions';
import { AgentOptions, OVS_DRIVER, reportedWithin, selectFrom, TrunkRow, type SegmentRow } from '@deuteron/model';
import { precompiled, type Session, type Sql } from '@deuteron/platform/database';
import { allNamed, BoolOption, ListOption, Section, type Config } from '@deuteron/platform/runtime';
import { OVS_AGENT, ovsHostOf, type OvsHost } from './ovs-agent.js';

@Section('ovs_driver')
export class OvsDriverOptions {
  @ListOption('VNIC types that the openvswitch driver must not bind.')
  vnic_type_prohibit_list: string[] = [];

  @BoolOption('Have Nova make the tap device of a port before libvirt starts the guest.')
  ovs_create_tap = true;
}

export const OVS_VIFS: readonly string[] = ['ovs', 'vhostuser'];
export const TUNNEL_TYPES = ['vxlan', 'gre', 'geneve'] as const;

export function ovsVnicTypes(config: Config): string[] {
  const { vnic_type_prohibit_list } = config.get(OvsDriverOptions);
  return ['normal', 'direct', 'smart-nic', 'vdpa'].filter((type) => !vnic_type_prohibit_list.includes(type));
}

/** The bridge that os-vif makes for a trunk's parent port, and by whose name the agent knows the trunk. */
export function trunkBridgeOf(trunkId: string): string {
  return `tbr-${trunkId.slice(0, 10)}`;
}

export function reaches(host: OvsHost, { network_type, physical_network }: SegmentRow): boolean {
  if (physical_network !== null) return host.physicalNetworks.includes(physical_network);
  return network_type === 'local' || host.tunnelTypes.includes(network_type);
}

function lackOf({ network_type, physical_network }: SegmentRow): string {
  return physical_network === null ? `${network_type} in tunnel_types` : `${physical_network} in bridge_mappings`;
}

export class OvsDriver implements MechanismDriver {
  readonly name = OVS_DRIVER;
  readonly vifTypes = OVS_VIFS;
  readonly segmentTypes = ['local', 'flat', 'vlan', ...TUNNEL_TYPES];
  readonly trunks = false;
  readonly aliases = [
    'aap-reject-multicast',
    'agent-resources-synced',
    'agent_sort_key',
    'availability_zone_filter',
    'data-plane-status',
    'logging',
    'port-hints',
    'port-mac-override',
    'port-security-groups-filtering',
    'rbac-address-group',
    'rbac-subnetpool',
    'tag-ports-during-bulk-creation',
  ] as const;
  readonly qos: QosSupport = {
    name: OVS_DRIVER,
    vifTypes: OVS_VIFS,
    vnicTypes: ['normal', 'direct'],
    ruleTypes: ['bandwidth_limit', 'packet_rate_limit', 'dscp_marking', 'minimum_bandwidth', 'minimum_packet_rate'],
  };
  readonly #agentOn;

  constructor(private readonly config: Config) {
    this.#agentOn = precompiled((host: Sql<string>) =>
      selectFrom('agents')
        .select(['configurations', reportedWithin(config.get(AgentOptions).agent_down_time).as('alive')])
        .where('agent_type', '=', OVS_AGENT)
        .where('host', '=', host),
    );
  }

  plugs(port: Pick<BindRequest, 'vnic_type' | 'profile'>): boolean {
    const { vnic_type } = port;
    return ovsVnicTypes(this.config).includes(vnic_type) && (vnic_type !== 'direct' || isOffloaded(port));
  }

  async bind(
    session: Session,
    request: BindRequest,
    carried: Promise<readonly SegmentRow[]>,
  ): Promise<Bound | Refused> {
    const { host, vnic_type, port_id } = request;
    if (!this.plugs(request)) return { refusal: `Open vSwitch does not plug ${vnic_type} ports` };

    const { segments, agent, trunk } = await allNamed({
      segments: carried,
      agent: session.row(this.#agentOn(host)),
      trunk: session.findOne(TrunkRow, { port_id }),
    });
    if (segments.length === 0) return { refusal: 'the network has no segment that Open vSwitch can carry' };
    if (!agent) return { refusal: `host ${host} has no Open vSwitch agent` };
    if (!agent.alive) return { refusal: `the Open vSwitch agent of ${host} is dead` };
    const reported = ovsHostOf(agent.configurations);
    const segment = segments.find((each) => reaches(reported, each));
    if (!segment) return { refusal: `the Open vSwitch agent of ${host} lacks ${segments.map(lackOf).join(' or ')}` };

    const { vif_type, vif_details } = this.#vifOn(reported, request);
    const bridge_name = trunk ? trunkBridgeOf(trunk.id) : reported.bridge;
    return {
      vif_type,
      vif_details: { ...vif_details, datapath_type: reported.datapathType, ...(bridge_name && { bridge_name }) },
      segment_id: segment.id,
    };
  }

  #vifOn(host: OvsHost, { port_id, vnic_type }: BindRequest): Omit<Bound, 'segment_id'> {
    const guestListens = host.interfaceTypes.includes('dpdkvhostuserclient');
    const hasDpdk = host.datapathType === 'netdev' && (guestListens || host.interfaceTypes.includes('dpdkvhostuser'));
    if (hasDpdk && vnic_type !== 'direct') {
      return {
        vif_type: 'vhostuser',
        vif_details: {
          port_filter: false,
          ovs_hybrid_plug: false,
          vhostuser_mode: guestListens ? 'server' : 'client',
          vhostuser_ovs_plug: true,
          vhostuser_socket: posix.join(host.socketDir, `vhu${port_id.slice(0, 11)}`),
        },
      };
    }
    const hasOwnTap = host.datapathType === 'system' && vnic_type !== 'direct' && !host.hybridPlug;
    return {
      vif_type: 'ovs',
      vif_details: {
        connectivity: 'l2',
        port_filter: this.config.get(SecurityGroupOptions).enable_security_group,
        ovs_hybrid_plug: host.hybridPlug,
        ...(hasOwnTap && this.config.get(OvsDriverOptions).ovs_create_tap && { ovs_create_tap: true }),
      },
    };
  }
}
