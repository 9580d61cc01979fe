import { posix } from 'node:path';
import type { BindRequest, Bound, MechanismDriver, Refused } from '@deuteron/core/backends';
import { isSwitched } from '@deuteron/core/ports';
import { readChassis, type Chassis, type SegmentRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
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

export class OvnDriver implements MechanismDriver {
  readonly name = 'ovn';

  constructor(private readonly config: Config) {}

  async bind(session: Session, request: BindRequest, segments: readonly SegmentRow[]): Promise<Bound | Refused> {
    const {
      host,
      vnic_type,
      profile: { card_serial_number: card },
    } = request;
    if (!isSwitched(request)) return { refusal: `OVN does not plug ${vnic_type} ports` };

    // A remote-managed port is wired by the chassis on the host's DPU, which is known by the card's serial number.
    const onCard = vnic_type === 'remote-managed';
    const serial = typeof card === 'string' ? card : '';
    const [chassis] = await readChassis(session, onCard ? { card_serial_number: serial } : { hostname: host });
    if (!chassis)
      return {
        refusal: onCard ? `no chassis has the card serial number '${serial}'` : `host ${host} has no OVN chassis`,
      };
    if (!chassis.alive) return { refusal: `the ovn-controller of ${chassis.hostname} is dead` };

    const segment = segments.find(
      ({ physical_network }) => physical_network === null || chassis.physical_networks.includes(physical_network),
    );
    if (!segment) {
      const wanted = segments.map(({ physical_network }) => physical_network).join(' or ');
      return {
        refusal: wanted
          ? `ovn-bridge-mappings on ${chassis.hostname} lacks the physical network ${wanted}`
          : 'the network has no segment',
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
