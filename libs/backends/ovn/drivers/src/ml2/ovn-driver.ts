import { posix } from 'node:path';
import {
  isOffloaded,
  type BindRequest,
  type Bound,
  type MechanismDriver,
  type QosSupport,
  type Refused,
  type ZoneSupport,
} from '@deuteron/core/backends';
import { versionOf } from '@deuteron/ip';
import { CHASSIS_PROJECTION, readChassis, readGatewayZones, type Chassis, type SegmentRow } from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import { BoolOption, Section, StringOption, type Config } from '@deuteron/platform/runtime';

@Section('ovn')
export class VifOptions {
  @StringOption('Where the switches of the hosts make vhost-user sockets.')
  vhost_sock_dir = '/var/run/openvswitch';

  @BoolOption('Have Nova make the tap device of a port before libvirt starts the guest.')
  ovs_create_tap = true;
}

@Section('securitygroup')
export class FilterOptions {
  @BoolOption('Whether security groups filter traffic.')
  enable_security_group = true;
}

const SWITCHED_VNICS = ['normal', 'vdpa', 'remote-managed', 'virtio-forwarder'];
/** These bypass the host's switch, unless the card offloads it. */
const PASSED_THROUGH_VNICS = ['direct', 'direct-physical', 'macvtap', 'baremetal'];

const VRRP_MAC_PREFIX = { 4: '00:00:5e:00:01:', 6: '00:00:5e:00:02:' };

export class OvnDriver implements MechanismDriver {
  readonly name = 'ovn';
  readonly vifTypes = ['ovs', 'vhostuser', 'agilio_ovs'];
  readonly segmentTypes = ['local', 'flat', 'vlan', 'geneve', 'vxlan'];
  readonly trunks = true;
  readonly aliases = ['logging', 'pvlan', 'qinq', 'vlan-transparent'] as const;
  readonly qos: QosSupport = {
    name: 'OVNQosDriver',
    vifTypes: ['ovs', 'vhostuser'],
    vnicTypes: ['normal'],
    ruleTypes: ['bandwidth_limit', 'dscp_marking', 'minimum_bandwidth'],
    needsExtensionDriver: true,
  };
  readonly zones: ZoneSupport = {
    member: 'gateway chassis',
    read: readGatewayZones,
    // A network's switch is given its hints as its zones, so they count once the switch exists.
    ofNetwork: sql`(SELECT t.availability_zone_hints FROM ovn_revision_numbers WHERE resource_uuid = t.id AND resource_type = 'networks')`,
  };
  readonly hostsKnown = sql<boolean>`EXISTS (SELECT 1 FROM deuteron_projections WHERE name = ${CHASSIS_PROJECTION.name})`;

  constructor(private readonly config: Config) {}

  plugs(port: Pick<BindRequest, 'vnic_type' | 'profile'>): boolean {
    return (
      SWITCHED_VNICS.includes(port.vnic_type) || (isOffloaded(port) && PASSED_THROUGH_VNICS.includes(port.vnic_type))
    );
  }

  /** Of other MAC addresses, OVN lets a port answer only with those of VRRP. */
  allowsOtherMac(macAddress: string, ipAddress: string): boolean {
    return macAddress.toLowerCase().startsWith(VRRP_MAC_PREFIX[versionOf(ipAddress)]);
  }

  async bind(
    session: Session,
    request: BindRequest,
    carried: Promise<readonly SegmentRow[]>,
  ): Promise<Bound | Refused> {
    const {
      host,
      vnic_type,
      profile: { card_serial_number: card },
    } = request;
    if (!this.plugs(request)) return { refusal: `OVN does not plug ${vnic_type} ports` };

    // A remote-managed port is wired by the chassis on the host's DPU, which is known by the card's serial number.
    const onCard = vnic_type === 'remote-managed';
    const serial = typeof card === 'string' ? card : '';
    const [chassis] = await readChassis(session, onCard ? { card_serial_number: serial } : { hostname: host });
    if (!chassis)
      return {
        refusal: onCard ? `no chassis has the card serial number '${serial}'` : `host ${host} has no OVN chassis`,
      };
    if (!chassis.alive) return { refusal: `the ovn-controller of ${chassis.hostname} is dead` };

    const segments = await carried;
    const segment = segments.find(
      ({ physical_network }) => physical_network === null || chassis.physical_networks.includes(physical_network),
    );
    if (!segment) {
      const wanted = segments.map(({ physical_network }) => physical_network).join(' or ');
      return {
        refusal: wanted
          ? `ovn-bridge-mappings on ${chassis.hostname} lacks the physical network ${wanted}`
          : 'the network has no segment that OVN can carry',
      };
    }
    const { vif_type, vif_details } = this.#vifOn(chassis, request);
    const { bridge_name, datapath_type } = chassis;
    return {
      vif_type,
      vif_details: { ...vif_details, connectivity: 'l2', bridge_name, datapath_type },
      segment_id: segment.id,
    };
  }

  #vifOn(chassis: Chassis, { port_id, vnic_type }: BindRequest): Omit<Bound, 'segment_id'> {
    const { vhost_sock_dir, ovs_create_tap } = this.config.get(VifOptions);
    const port_filter = this.config.get(FilterOptions).enable_security_group;
    const vhostuser_socket = posix.join(vhost_sock_dir, `vhu${port_id.slice(0, 11)}`);
    if (chassis.datapath_type === 'netdev' && chassis.iface_types.includes('dpdkvhostuser')) {
      return {
        vif_type: 'vhostuser',
        vif_details: { port_filter: false, vhostuser_socket, vhostuser_mode: 'server', vhostuser_ovs_plug: true },
      };
    }
    if (vnic_type === 'virtio-forwarder') {
      return { vif_type: 'agilio_ovs', vif_details: { port_filter, vhostuser_socket, vhostuser_mode: 'client' } };
    }
    return { vif_type: 'ovs', vif_details: { port_filter, ovs_create_tap } };
  }
}
