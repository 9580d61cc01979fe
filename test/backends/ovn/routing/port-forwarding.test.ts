import { sharedCloud } from '@deuteron/testing';
import { detach, forwarded, outcomes, routedProject } from '../../../support/routers.ts';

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

it('refuses what OVN could not forward, or could forward two ways', async () => {
  const { forwardings, forward } = await forwardingProject();
  await forward({ external_port_range: '80:89', internal_port_range: '8080:8089' });
  const dns = await forward({ protocol: 'udp', external_port: 85, internal_port: 53 });

  for (const [attributes, reason] of [
    [{ external_port: 89, internal_port: 1 }, 'external tcp ports 89:89 collide'],
    [{ external_port: 1, internal_port: 8080 }, 'internal tcp ports 8080:8080 collide'],
    [{ external_port_range: '1:3', internal_port_range: '1:2' }, 'as many'],
    [{ external_port_range: '3:1', internal_port: 1 }, 'rising'],
    [{ external_port_range: '100:65535', internal_port: 1 }, 'at most 2048'],
    [{ external_port: 1, external_port_range: '2:3', internal_port: 1 }, 'disagree'],
    [{ internal_port: 1 }, 'needs an external_port'],
    [{ external_port: 1, internal_port: 1, protocol: 'icmp' }, 'protocol'],
    [{ external_port: 1, internal_port: 1, internal_ip_address: '10.0.0.99' }, '10.0.0.99'],
  ])
    await expect(forward(attributes)).rejects.toFailWith(400, undefined, reason);
  await expect(forwardings.update(dns, { protocol: 'tcp' })).rejects.toFailWith(400, 'BadRequest', 'collide');

  expect(await forwardings.list()).toHaveLength(2);
});

it('takes one of several overlapping ranges that arrive together', async () => {
  const { forward } = await forwardingProject();

  const statuses = await outcomes([1, 2, 3].map((n) => forward({ external_port_range: `${n}:10`, internal_port: n })));

  expect(statuses.sort()).toEqual([200, 400, 400]);
});

it('does not mix with whole floating IPs, nor span routers', async () => {
  const { alice, port, portAt, floating, floatingIp, forward } = await forwardingProject();
  await forward({ external_port: 80, internal_port: 80 });
  const other = await portAt('10.0.0.11');

  await expect(floatingIp({ port_id: port.id })).rejects.toFailWith(400, 'PortHasPortForwarding');
  await expect(alice.floatingIps.update(floating, { port_id: other.id })).rejects.toFailWith(
    409,
    'FipInUseByPortForwarding',
  );
  await floatingIp({ port_id: other.id });
  const web = { external_port: 81, internal_port: 80, internal_ip_address: '10.0.0.11' };
  await expect(forward({ ...web, internal_port_id: other.id })).rejects.toFailWith(409, 'PortHasBindingFloatingIP');

  const elsewhere = await (await routedProject(cloud, outside, alice)).portAt('10.0.0.11');
  await expect(forward({ ...web, internal_port_id: elsewhere.id })).rejects.toFailWith(400, 'BadRequest', 'router');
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
