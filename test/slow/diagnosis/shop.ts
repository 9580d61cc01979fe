import type { TestCloud } from '@deuteron/testing';

/**
 * A project with two web servers and a database behind one router. Anyone may reach port 443 of the web servers, web-1
 * by a floating IP and web-2 by a forwarding, and only they may reach the database.
 */
export async function buildShop(cloud: TestCloud) {
  const owner = cloud.member('shop');
  cloud.keystone.projects.push({ id: owner.projectId, name: 'shop' });
  const [outside, front, back, web, db] = await Promise.all([
    cloud.externalNetwork(
      { cidr: '203.0.113.0/24', allocation_pools: [{ start: '203.0.113.100', end: '203.0.113.200' }] },
      { name: 'public' },
    ),
    owner.networkWithSubnet({ cidr: '10.0.1.0/24' }, { name: 'front' }),
    owner.networkWithSubnet({ cidr: '10.0.2.0/24' }, { name: 'back' }),
    owner.securityGroups.create({ name: 'web' }),
    owner.securityGroups.create({ name: 'db' }),
  ]);
  const allow = (group, port: number, remote = {}) =>
    owner.securityGroupRules.create({
      security_group_id: group.id,
      direction: 'ingress',
      protocol: 'tcp',
      port_range_min: port,
      port_range_max: port,
      ...remote,
    });
  const server = (name: string, { network }, ip_address: string, group) =>
    owner.portOn(network, { name, fixed_ips: [{ ip_address }], security_groups: [group.id] });
  const [https, , router, web1, web2, db1] = await Promise.all([
    allow(web, 443),
    allow(db, 5432, { remote_group_id: web.id }),
    owner.routers.create({ name: 'edge', external_gateway_info: { network_id: outside.network.id } }),
    server('web-1', front, '10.0.1.11', web),
    server('web-2', front, '10.0.1.12', web),
    server('db-1', back, '10.0.2.21', db),
  ]);
  for (const { subnet } of [front, back])
    await owner.routers.act(router, 'add_router_interface', { subnet_id: subnet.id });
  await Promise.all([web1, web2, db1].map((port) => cloud.boot(port)));

  const floatingIp = (floating_ip_address: string, port_id?: string) =>
    cloud
      .admin('admin', owner)
      .floatingIps.create({ floating_network_id: outside.network.id, floating_ip_address, port_id });
  const [, forwarder] = await Promise.all([floatingIp('203.0.113.10', web1.id), floatingIp('203.0.113.20')]);
  await owner.floatingIps.nested(forwarder, 'port_forwardings').create({
    protocol: 'tcp',
    external_port: 8443,
    internal_port_id: web2.id,
    internal_ip_address: '10.0.1.12',
    internal_port: 443,
  });
  return { owner, outside, front, web2, rules: { https } };
}
