import { eventually, sharedCloud } from '@deuteron/testing';
import { attach, detach, natRows, routedProject } from '../../../support/routers.ts';

const cloud = await sharedCloud();
const admin = cloud.admin();
const { network: outside, subnet: outsideSubnet } = await cloud.externalNetwork();

const translations = async (router) =>
  (await natRows(cloud, router, 'dnat_and_snat')).map(({ external_ip, logical_ip }) => [external_ip, logical_ip]);

it('moves from one server to another, and tells Nova about both', async () => {
  const { alice, router, portAt, floatingIp } = await routedProject(cloud, outside);
  const [blue, green] = await Promise.all([portAt('10.0.0.10'), portAt('10.0.0.11')]);
  const [bound] = await Promise.all([cloud.bind(blue), cloud.bind(green)]);
  const changes = (port) => cloud.nova.eventNamesFor(port).filter((name) => name === 'network-changed').length;
  const told = async (work) => {
    await cloud.settled('nova');
    const before = [blue, green].map(changes);
    await work();
    await cloud.settled('nova');
    return [blue, green].map((port, index) => changes(port) - before[index]);
  };
  const floating = await floatingIp();
  expect(floating).toMatchObject({ status: 'DOWN', router_id: null, port_details: null });

  expect(await told(() => alice.floatingIps.update(floating, { port_id: blue.id }))).toEqual([1, 0]);
  expect(await alice.floatingIps.list({ port_id: blue.id, fixed_ip_address: '10.0.0.10' })).toMatchObject([
    { status: 'ACTIVE', router_id: router.id, port_details: { device_id: bound.device_id } },
  ]);

  expect(await told(() => alice.floatingIps.update(floating, { port_id: green.id }))).toEqual([1, 1]);
  expect(await translations(router)).toEqual([[floating.floating_ip_address, '10.0.0.11']]);

  expect(await told(() => alice.floatingIps.delete(floating))).toEqual([0, 1]);
  expect(await translations(router)).toEqual([]);
  expect(await admin.ports.list({ device_id: floating.id })).toEqual([]);
});

it('holds on to the interface, the gateway and the fixed IP, until its port is deleted', async () => {
  const { alice, router, subnet, portAt, floatingIp } = await routedProject(cloud, outside);
  const port = await portAt('10.0.0.10');
  const floating = await floatingIp({ port_id: port.id });

  await expect(detach(alice, router, { subnet_id: subnet.id })).rejects.toFailWith(
    409,
    'RouterInterfaceInUseByFloatingIP',
    floating.id,
  );
  await expect(alice.routers.update(router, { external_gateway_info: {} })).rejects.toFailWith(
    409,
    'RouterExternalGatewayInUseByFloatingIp',
    floating.id,
  );
  await expect(alice.ports.update(port, { fixed_ips: [{ ip_address: '10.0.0.20' }] })).rejects.toFailWith(
    400,
    'BadRequest',
  );
  await alice.ports.delete(port);

  expect(await alice.floatingIps.show(floating)).toMatchObject({ port_id: null, router_id: null, status: 'DOWN' });
  expect(await translations(router)).toEqual([]);
});

it('reaches a port behind an inner router through the router that it is told to use', async () => {
  const { alice, router: outer, portAt, floatingIp } = await routedProject(cloud, outside);
  const [inner, link, { network, subnet }] = await Promise.all([
    alice.routers.create(),
    portAt('10.0.0.5'),
    alice.networkWithSubnet({ cidr: '10.5.0.0/24' }),
  ]);
  await attach(alice, inner, { port_id: link.id });
  await attach(alice, inner, { subnet_id: subnet.id });
  const port = await alice.portOn(network);
  const strangers = await admin.routers.create({ external_gateway_info: { network_id: outside.id } });

  await expect(floatingIp({ port_id: port.id, router_id: inner.id })).rejects.toFailWith(409, 'Conflict');
  await expect(floatingIp({ port_id: port.id, router_id: strangers.id })).rejects.toFailWith(404, 'RouterNotFound');
  const floating = await floatingIp({ port_id: port.id, router_id: outer.id });

  expect(await alice.floatingIps.update(floating, { description: 'far' })).toMatchObject({ router_id: outer.id });
  expect(await translations(outer)).toEqual([[floating.floating_ip_address, port.fixed_ips[0].ip_address]]);
});

it('leads to a virtual port that servers share', async () => {
  const { alice, network, router, portAt, floatingIp } = await routedProject(cloud, outside);
  const virtual = await portAt('10.0.0.100');
  await alice.portOn(network, { allowed_address_pairs: [{ ip_address: '10.0.0.100' }] });

  await floatingIp({ port_id: virtual.id });

  expect(await cloud.northbound.portOf(virtual)).toMatchObject({ type: 'virtual' });
  expect(await natRows(cloud, router, 'dnat_and_snat')).toMatchObject([{ logical_port: virtual.id }]);
});

it('comes from the pool that is asked for, within the quota', async () => {
  const alice = cloud.member('alice');
  await admin.quotas.update(alice.projectId, { floatingip: 1 });
  const pools = await alice.collection('floatingip_pools').list({ network_id: outside.id });
  expect(pools).toMatchObject([{ subnet_id: outsideSubnet.id, cidr: outsideSubnet.cidr, project_id: alice.projectId }]);
  const request = { floating_network_id: outside.id, subnet_id: pools[0].subnet_id };

  const floating = await alice.floatingIps.create(request);

  expect(floating.floating_ip_address).toContain(outsideSubnet.cidr.replace('0/24', ''));
  await expect(alice.floatingIps.create(request)).rejects.toFailWith(409, 'OverQuota');
  await eventually(async () =>
    expect(await cloud.notifications(floating)).toMatchObject([{ event_type: 'floatingip.create.end' }]),
  );
});
