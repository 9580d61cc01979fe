/** Objects that hold many items. */
import type { Api, Resource } from '../../bench/api.js';
import type { Site } from '../bench.js';
import { createMany, HOST, networkWithSubnet, routerBetween } from '../population.js';

/** Adds one more item, and returns what removes it again. */
export type AddItem = () => Promise<() => Promise<unknown>>;

export interface Shape {
  name: string;
  title: string;
  /** The items of the large shape. */
  size: number;
  build(member: Api, size: number, site: Site): Promise<AddItem>;
}

const CIDR = '10.0.0.0/16';

/** A member may not delete a server's port. */
function creating(member: Api, admin: Api, collection: string, attributes: object): AddItem {
  return async () => {
    const { id } = await member.create(collection, attributes);
    return () => admin.delete(collection, id);
  };
}

const serverOn = (network: Resource) => ({
  network_id: network.id,
  device_id: crypto.randomUUID(),
  device_owner: 'compute:nova',
});

const namedPorts: Shape = {
  name: 'names',
  title: 'Named ports on a network',
  size: 5000,
  async build(member, size, { admin }) {
    const { network } = await networkWithSubnet(member, CIDR, {});
    const port = (index: number) => ({ ...serverOn(network), dns_name: `server-${index}` });
    await createMany(member, 'ports', size, port);
    return creating(member, admin, 'ports', port(size));
  },
};

const subports: Shape = {
  name: 'subports',
  title: 'Subports of a trunk',
  size: 1000,
  async build(member, size, { admin }) {
    const { network } = await networkWithSubnet(member, CIDR, {});
    const parent = await member.create('ports', serverOn(network));
    await admin.update('ports', parent.id, { 'binding:host_id': HOST });
    const ports = await createMany(member, 'ports', size + 1, () => ({ network_id: network.id }));
    const all = ports.map(({ id }, index) => ({ port_id: id, segmentation_type: 'vlan', segmentation_id: index + 1 }));
    const trunk = await member.create('trunks', { port_id: parent.id, sub_ports: all.slice(0, size) });
    const change = (action: string) =>
      member.send('PUT', `trunks/${trunk.id}/${action}`, { sub_ports: all.slice(size) });
    return async () => {
      await change('add_subports');
      return () => change('remove_subports');
    };
  },
};

const floatingIps: Shape = {
  name: 'floating-ips',
  title: 'Floating IPs on a router',
  size: 2000,
  async build(member, size, { admin, external }) {
    const { network, subnet } = await networkWithSubnet(member, CIDR, {});
    await routerBetween(member, external, [subnet]);
    const ports = await createMany(member, 'ports', size + 1, () => serverOn(network));
    const floatingIp = (index: number) => ({ floating_network_id: external.id, port_id: ports[index]?.id });
    await createMany(member, 'floatingips', size, floatingIp);
    return creating(member, admin, 'floatingips', floatingIp(size));
  },
};

const groupMembers: Shape = {
  name: 'members',
  title: 'Members of a security group',
  size: 5000,
  async build(member, size, { admin }) {
    const { network } = await networkWithSubnet(member, CIDR, {});
    const { id } = await member.create('security-groups', { name: 'members' });
    await member.create('security-group-rules', { security_group_id: id, direction: 'ingress', remote_group_id: id });
    const port = () => ({ ...serverOn(network), security_groups: [id] });
    await createMany(member, 'ports', size, port);
    return creating(member, admin, 'ports', port());
  },
};

export const SHAPES = [namedPorts, subports, floatingIps, groupMembers];
