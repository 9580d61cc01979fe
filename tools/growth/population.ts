/** Fills a cloud through the API with projects that are all alike, so that only their number tells two clouds apart. */
import type { Api, Resource } from '../bench/api.js';
import { repeat } from '../bench/measure.js';

export const PORTS_PER_PROJECT = 100;
export const HOST = 'compute1';
export const projectId = (index: number) => String(index).padStart(32, '0');

const SERVERS = { front: 50, back: 30, shared: 10 };
/** With two metadata ports, two interfaces and a gateway, these make up the rest of a project's ports. */
const FLOATING_IPS = 5;
const PAIR_EVERY = 10;
const OPEN_PORTS = [22, 80, 443];

/** What all projects use, and what therefore grows with the cloud. */
export interface Commons {
  external: Resource;
  shared: Resource;
}

export async function networkWithSubnet(api: Api, cidr: string, attributes: object, subnetAttributes: object = {}) {
  const network = await api.create('networks', attributes);
  const { id: network_id, project_id } = network;
  const subnet = await api.create('subnets', { network_id, project_id, ip_version: 4, cidr, ...subnetAttributes });
  return { network, subnet };
}

const BULK_SIZE = 250;

/** Creates `count` objects in bulk requests, two at a time, and returns them in the order of their indexes. */
export async function createMany(api: Api, collection: string, count: number, item: (index: number) => object) {
  const items = Array.from({ length: count }, (_, index) => item(index));
  const bulks: Resource[][] = [];
  await repeat({ count: Math.ceil(count / BULK_SIZE), seconds: Infinity, clients: 2 }, async (bulk) => {
    bulks[bulk] = await api.createAll(collection, items.slice(bulk * BULK_SIZE, (bulk + 1) * BULK_SIZE));
  });
  return bulks.flat();
}

export async function addInterfaces(api: Api, router: Resource, subnets: readonly Resource[]): Promise<void> {
  await repeat({ count: subnets.length, seconds: Infinity, clients: 2 }, async (index) => {
    await api.send('PUT', `routers/${router.id}/add_router_interface`, { subnet_id: subnets[index]?.id });
  });
}

export async function routerBetween(api: Api, external: Resource, subnets: readonly Resource[]): Promise<Resource> {
  const router = await api.create('routers', { external_gateway_info: { network_id: external.id } });
  await addInterfaces(api, router, subnets);
  return router;
}

export async function createCommons(admin: Api): Promise<Commons> {
  const provider = { 'provider:network_type': 'flat', 'provider:physical_network': 'public' };
  const outside = { name: 'external', 'router:external': true, ...provider };
  const external = await networkWithSubnet(admin, '198.18.0.0/15', outside, { enable_dhcp: false });
  const shared = await networkWithSubnet(admin, '172.16.0.0/16', { name: 'shared', shared: true });
  return { external: external.network, shared: shared.network };
}

/** Two networks behind a router, one of them shared with the next project, two groups, and servers in both. */
export async function createProject(admin: Api, { external, shared }: Commons, index: number): Promise<void> {
  const project_id = projectId(index);
  const create = (collection: string, attributes: object) => admin.create(collection, { project_id, ...attributes });
  const front = await networkWithSubnet(admin, '10.0.0.0/22', { project_id, name: 'front' });
  const back = await networkWithSubnet(admin, '10.0.4.0/22', { project_id, name: 'back' });
  const router = await create('routers', { external_gateway_info: { network_id: external.id } });
  for (const { subnet } of [front, back]) {
    await admin.send('PUT', `routers/${router.id}/add_router_interface`, { subnet_id: subnet.id });
  }
  const grant = { object_type: 'network', object_id: back.network.id, action: 'access_as_shared' };
  const rbac_policy = { project_id, ...grant, target_tenant: projectId(index + 1) };
  await admin.send('POST', 'rbac-policies', { rbac_policy });

  const group = await create('security-groups', { name: 'web' });
  const rule = { project_id, security_group_id: group.id, direction: 'ingress', protocol: 'tcp' };
  const security_group_rules = OPEN_PORTS.map((port) => ({ ...rule, port_range_min: port, port_range_max: port }));
  await admin.send('POST', 'security-group-rules', { security_group_rules });

  const servers = (network: Resource, length: number, attributes: object = {}) =>
    Array.from({ length }, (_, number) => ({
      project_id,
      network_id: network.id,
      device_id: crypto.randomUUID(),
      device_owner: 'compute:nova',
      'binding:host_id': HOST,
      ...(number % PAIR_EVERY === 0 && { allowed_address_pairs: [{ ip_address: `192.168.${number}.0/24` }] }),
      ...attributes,
    }));
  const ports = await admin.createPorts([
    ...servers(front.network, SERVERS.front, { security_groups: [group.id] }),
    ...servers(back.network, SERVERS.back),
    ...servers(shared, SERVERS.shared),
  ]);
  for (const { id } of ports.slice(0, FLOATING_IPS)) {
    await create('floatingips', { floating_network_id: external.id, port_id: id });
  }
}

const POOL_OF_A_16 = 2 ** 16 - 3;
const ADDRESSES_PER_PORT = 100;
const PORTS_PER_CALL = 10;

/** OVN takes no more than 32,767 ports on a switch, so the addresses of the full /16 go to fewer ports, many each. */
export async function createAddressSpaces(admin: Api): Promise<void> {
  await networkWithSubnet(admin, '10.16.0.0/16', { name: 'empty' });
  const { network, subnet } = await networkWithSubnet(admin, '10.16.0.0/16', { name: 'full' });
  const fixed_ips = Array.from({ length: ADDRESSES_PER_PORT }, () => ({ subnet_id: subnet.id }));
  const ports = Array.from({ length: PORTS_PER_CALL }, () => ({ network_id: network.id, fixed_ips }));
  for (let taken = 0; taken < 0.9 * POOL_OF_A_16; taken += ADDRESSES_PER_PORT * PORTS_PER_CALL) {
    await admin.createPorts(ports);
  }
}
