import { sharedCloud } from '@deuteron/testing';
import { detach, forwarded, routedProject } from '../../../support/routers.ts';

const cloud = await sharedCloud();
const { network: outside } = await cloud.externalNetwork();

async function forwardingProject() {
  const project = await routedProject(cloud, outside);
  const [port, floating] = await Promise.all([project.portAt('10.0.0.10'), project.floatingIp()]);
  const forwardings = project.alice.floatingIps.nested(floating, 'port_forwardings');
  const target = { protocol: 'tcp', internal_port_id: port.id, internal_ip_address: '10.0.0.10' };
  const forward = (attributes) => forwardings.create({ ...target, ...attributes });
  return { ...project, port, floating, forwardings, forward, address: floating.floating_ip_address };
}

it('forwards ports and ranges, and frees the floating IP with the last of them', async () => {
  const { alice, router, subnet, floating, forwardings, forward, address } = await forwardingProject();

  const ssh = await forward({ external_port: 2222, internal_port: 22 });
  const media = await forward({ protocol: 'UDP', external_port_range: '3000:3001', internal_port_range: '4000:4001' });
  await forwardings.update(ssh, { external_port_range: '2200:2201' });

  expect(await forwarded(cloud, router)).toEqual([
    `tcp ${address}:2200 > 10.0.0.10:22`,
    `tcp ${address}:2201 > 10.0.0.10:22`,
    `udp ${address}:3000 > 10.0.0.10:4000`,
    `udp ${address}:3001 > 10.0.0.10:4001`,
  ]);
  expect(await forwardings.list({ external_port_range: '3000:3001' })).toEqual([media]);
  expect(await alice.floatingIps.show(floating)).toMatchObject({ status: 'ACTIVE', router_id: router.id });
  await expect(alice.floatingIps.delete(floating)).rejects.toFailWith(409, 'FipInUseByPortForwarding');
  await expect(detach(alice, router, { subnet_id: subnet.id })).rejects.toFailWith(
    409,
    'RouterInterfaceInUseByFloatingIP',
  );

  await forwardings.delete(ssh);
  await forwardings.delete(media);
  expect(await alice.floatingIps.show(floating)).toMatchObject({
    status: 'DOWN',
    router_id: null,
    port_forwardings: [],
  });
  expect(await forwarded(cloud, router)).toEqual([]);
});

it('goes with the address that it leads to, and with the port', async () => {
  const { alice, router, port, floating, forward, address } = await forwardingProject();
  const addresses = (...list) => alice.ports.update(port, { fixed_ips: list.map((ip_address) => ({ ip_address })) });
  await addresses('10.0.0.10', '10.0.0.11');
  await forward({ external_port: 80, internal_port: 80 });
  await forward({ external_port: 81, internal_port: 80, internal_ip_address: '10.0.0.11' });

  await addresses('10.0.0.11');
  expect(await forwarded(cloud, router)).toEqual([`tcp ${address}:81 > 10.0.0.11:80`]);

  await alice.ports.delete(port);
  expect(await forwarded(cloud, router)).toEqual([]);
  expect(await alice.floatingIps.show(floating)).toMatchObject({ status: 'DOWN', router_id: null });
});

it('cannot be reached through another floating IP', async () => {
  const { router, forwardings, forward, address } = await forwardingProject();
  const ssh = await forward({ external_port: 2222, internal_port: 22 });
  const bob = cloud.member('bob');
  const his = bob.floatingIps.nested(
    await bob.floatingIps.create({ floating_network_id: outside.id }),
    'port_forwardings',
  );

  await expect(his.show(ssh)).rejects.toFailWith(404, 'PortForwardingNotFound');
  await expect(his.update(ssh, { internal_port: 23 })).rejects.toFailWith(404, 'PortForwardingNotFound');
  await expect(his.delete(ssh)).rejects.toFailWith(404, 'PortForwardingNotFound');

  expect(await forwardings.show(ssh)).toEqual(ssh);
  expect(await forwarded(cloud, router)).toEqual([`tcp ${address}:2222 > 10.0.0.10:22`]);
});
