import { eventually, sharedCloud } from '@deuteron/testing';
import { attach, detach, natRows, outcomes, routedProject } from '../../../support/routers.ts';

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

it('keeps its target through an update that names none, and drops it for an empty one', async () => {
  const { alice, portAt, floatingIp } = await routedProject(cloud, outside);
  const port = await portAt('10.0.0.10', '10.0.0.11');
  await expect(floatingIp({ port_id: port.id })).rejects.toFailWith(400, 'BadRequest', 'multiple');
  const floating = await floatingIp({ port_id: port.id, fixed_ip_address: '10.0.0.11' });

  expect(await alice.floatingIps.update(floating, { description: 'web' })).toMatchObject({
    fixed_ip_address: '10.0.0.11',
  });
  expect(await alice.floatingIps.update(floating, {})).toMatchObject({
    port_id: null,
    router_id: null,
    status: 'DOWN',
  });
});

it('keeps no address when its association is refused', async () => {
  const alice = cloud.manager('alice');
  const { network: small, subnet } = await cloud.externalNetwork();
  const wanted = { floating_network_id: small.id, floating_ip_address: subnet.allocation_pools[0].end };
  const island = await alice.portOn((await alice.networkWithSubnet()).network);

  await expect(alice.floatingIps.create({ ...wanted, port_id: island.id })).rejects.toFailWith(
    404,
    'ExternalGatewayForFloatingIPNotFound',
  );
  await expect(cloud.manager('bob').floatingIps.create({ ...wanted, port_id: island.id })).rejects.toFailWith(
    404,
    'PortNotFound',
  );

  expect(await alice.floatingIps.create(wanted)).toMatchObject(wanted);
  await expect(alice.floatingIps.create(wanted)).rejects.toFailWith(409, 'IpAddressAlreadyAllocated');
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

it('gives a fixed IP to one of the floating IPs that ask together', async () => {
  const { portAt, floatingIp } = await routedProject(cloud, outside);
  const port = await portAt('10.0.0.10');

  const statuses = await outcomes([1, 2, 3].map(() => floatingIp({ port_id: port.id })));

  expect(statuses.sort()).toEqual([200, 409, 409]);
});

it('never ends up on a router whose gateway is removed at the same moment', async () => {
  const { alice, router, portAt, floatingIp } = await routedProject(cloud, outside);
  const [port, floating] = await Promise.all([portAt('10.0.0.10'), floatingIp()]);

  for (let round = 0; round < 4; round++) {
    const statuses = await outcomes([
      alice.floatingIps.update(floating, { port_id: port.id }),
      alice.routers.update(router, { external_gateway_info: null }),
    ]);
    expect([
      [200, 409],
      [404, 200],
    ]).toContainEqual(statuses);
    await alice.floatingIps.update(floating, { port_id: null });
    await alice.routers.update(router, { external_gateway_info: { network_id: outside.id } });
  }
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

it("does not let a member delete a port from under an administrator's floating IP", async () => {
  const { alice, portAt } = await routedProject(cloud, outside);
  const port = await portAt('10.0.0.10');
  await admin.floatingIps.create({ floating_network_id: outside.id, port_id: port.id });

  await expect(alice.ports.delete(port)).rejects.toFailWith(409, 'FipAssociated');
});

it('goes with its network when it leads nowhere, and holds its subnet until then', async () => {
  const alice = cloud.member('alice');
  const { network, subnet } = await cloud.externalNetwork();
  const floating = await alice.floatingIps.create({ floating_network_id: network.id });

  await expect(admin.subnets.delete(subnet)).rejects.toFailWith(409, 'SubnetInUse');
  await admin.networks.delete(network);

  await expect(alice.floatingIps.show(floating)).rejects.toFailWith(404, 'FloatingIPNotFound');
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
