import { sharedApi } from '@deuteron/testing';
import { outcomes, routedProject } from '../../support/routers.ts';

const api = await sharedApi();
const admin = api.admin();
const { network: outside } = await api.externalNetwork();

it('keeps its target through an update that names none, and drops it for an empty one', async () => {
  const { alice, portAt, floatingIp } = await routedProject(api, outside);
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
  const alice = api.manager('alice');
  const { network: small, subnet } = await api.externalNetwork();
  const wanted = { floating_network_id: small.id, floating_ip_address: subnet.allocation_pools[0].end };
  const island = await alice.portOn((await alice.networkWithSubnet()).network);

  await expect(alice.floatingIps.create({ ...wanted, port_id: island.id })).rejects.toFailWith(
    404,
    'ExternalGatewayForFloatingIPNotFound',
  );
  await expect(api.manager('bob').floatingIps.create({ ...wanted, port_id: island.id })).rejects.toFailWith(
    404,
    'PortNotFound',
  );

  expect(await alice.floatingIps.create(wanted)).toMatchObject(wanted);
  await expect(alice.floatingIps.create(wanted)).rejects.toFailWith(409, 'IpAddressAlreadyAllocated');
});

it('gives a fixed IP to one of the floating IPs that ask together', async () => {
  const { portAt, floatingIp } = await routedProject(api, outside);
  const port = await portAt('10.0.0.10');

  const statuses = await outcomes([1, 2, 3].map(() => floatingIp({ port_id: port.id })));

  expect(statuses.sort()).toEqual([200, 409, 409]);
});

it('never ends up on a router whose gateway is removed at the same moment', async () => {
  const { alice, router, portAt, floatingIp } = await routedProject(api, outside);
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

it("does not let a member delete a port from under an administrator's floating IP", async () => {
  const { alice, portAt } = await routedProject(api, outside);
  const port = await portAt('10.0.0.10');
  await admin.floatingIps.create({ floating_network_id: outside.id, port_id: port.id });

  await expect(alice.ports.delete(port)).rejects.toFailWith(409, 'FipAssociated');
});

it('goes with its network when it leads nowhere, and holds its subnet until then', async () => {
  const alice = api.member('alice');
  const { network, subnet } = await api.externalNetwork();
  const floating = await alice.floatingIps.create({ floating_network_id: network.id });

  await expect(admin.subnets.delete(subnet)).rejects.toFailWith(409, 'SubnetInUse');
  await admin.networks.delete(network);

  await expect(alice.floatingIps.show(floating)).rejects.toFailWith(404, 'FloatingIPNotFound');
});
