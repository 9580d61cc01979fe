import { randomUUID } from 'node:crypto';
import { sharedApi } from '@deuteron/testing';
import { attach, detach, outcomes, routedProject } from '../../support/routers.ts';

const api = await sharedApi();
const admin = api.admin();
const { network: outside } = await api.externalNetwork();

describe('interfaces', () => {
  it('leaves a port as it was when it cannot be attached', async () => {
    const { alice, router, portAt } = await routedProject(api, outside);
    const twin = await alice.networkWithSubnet({ cidr: '10.0.0.128/25' });
    const [port, double] = await Promise.all([alice.portOn(twin.network), portAt('10.0.0.7', '10.0.0.8')]);

    await expect(attach(alice, router, { port_id: port.id })).rejects.toFailWith(
      400,
      'BadRequest',
      'overlaps with cidr 10.0.0.0/24',
    );
    await expect(attach(alice, router, { port_id: double.id })).rejects.toFailWith(400, 'BadRequest', 'several IPv4');
    for (const body of [{}, [], { port_id: 'nonsense' }, { port_id: port.id, subnet_id: twin.subnet.id }])
      await expect(attach(alice, router, body)).rejects.toFailWith(400, 'BadRequest');

    expect(await alice.ports.show(port)).toEqual(port);
  });

  it("keeps the gateway address of another project's subnet from a project that only shares the network", async () => {
    const [alice, owner] = [api.member('alice'), api.admin()];
    const { network, subnet } = await owner.networkWithSubnet();
    const router = await alice.routers.create();
    await expect(attach(alice, router, { subnet_id: subnet.id })).rejects.toFailWith(404, 'SubnetNotFound');

    await owner.networks.update(network, { shared: true });
    await expect(attach(alice, router, { subnet_id: subnet.id })).rejects.toFailWith(
      400,
      'BadRequest',
      "another project's",
    );
    const port = await alice.portOn(network);
    expect(await attach(alice, router, { port_id: port.id })).toMatchObject({ subnet_id: subnet.id });

    await detach(alice, router, { port_id: port.id });
    await owner.networks.delete(network);
  });

  it('attaches one of several overlapping subnets that arrive together', async () => {
    const alice = api.member('alice');
    const router = await alice.routers.create();
    const rivals = await Promise.all([1, 2, 3].map(() => alice.networkWithSubnet()));

    const statuses = await outcomes(rivals.map(({ subnet }) => attach(alice, router, { subnet_id: subnet.id })));

    expect(statuses.sort()).toEqual([200, 400, 400]);
  });

  it.each(['port_id', 'subnet_id'])(
    'removes by its %s a port that only names the router as its device',
    async (key) => {
      const alice = api.member('alice');
      const { network, subnet } = await alice.networkWithSubnet();
      const [router, other] = await alice.routers.createMany([{}, {}]);
      const port = await alice.portOn(network, { device_id: router.id, device_owner: 'network:router_interface' });
      const named = { [key]: key === 'port_id' ? port.id : subnet.id };
      await expect(alice.ports.delete(port)).rejects.toFailWith(409, 'ServicePortInUse');
      await expect(detach(alice, other, named)).rejects.toHaveStatus(404);

      expect(await detach(alice, router, named)).toMatchObject({ port_id: port.id, subnet_ids: [subnet.id] });

      await expect(alice.ports.show(port)).rejects.toHaveStatus(404);
    },
  );
});

describe('gateways', () => {
  it('removes a port that only names the router as its gateway, when the gateway is cleared', async () => {
    const router = await admin.routers.create();
    const port = await admin.portOn(outside, { device_id: router.id, device_owner: 'network:router_gateway' });
    await expect(admin.ports.delete(port)).rejects.toFailWith(409, 'ServicePortInUse');

    await admin.routers.update(router, { external_gateway_info: null });

    await expect(admin.ports.show(port)).rejects.toHaveStatus(404);
  });

  it("holds a floating IP's own port, and no other that names it", async () => {
    const { id } = await admin.floatingIps.create({ floating_network_id: outside.id });
    const [own] = await admin.ports.list({ device_id: id });

    await admin.ports.delete(await admin.portOn(outside, { device_id: id, device_owner: 'network:floatingip' }));

    await expect(admin.ports.delete(own)).rejects.toFailWith(409, 'ServicePortInUse', id);
  });

  it('takes no address from a later external subnet that overlaps an interface', async () => {
    const { network } = await api.externalNetwork();
    const { alice, router } = await routedProject(api, network);
    const block = { ip_version: 6, cidr: '2001:db8:77::/64' };
    await attach(alice, router, { subnet_id: (await alice.networkWithSubnet(block)).subnet.id });

    const late = await admin.subnets.create({ network_id: network.id, ...block });

    const { external_fixed_ips } = (await admin.routers.show(router)).external_gateway_info;
    expect(external_fixed_ips).toHaveLength(1);
    const external_gateway_info = {
      network_id: network.id,
      external_fixed_ips: [...external_fixed_ips, { subnet_id: late.id }],
    };
    await expect(admin.routers.update(router, { external_gateway_info })).rejects.toFailWith(
      400,
      'BadRequest',
      'overlaps with cidr',
    );
  });

  it('makes no router when its gateway is refused', async () => {
    const alice = api.member('alice');
    const inside = await alice.networks.create();

    await expect(alice.routers.create({ external_gateway_info: { network_id: inside.id } })).rejects.toFailWith(
      400,
      'BadRequest',
    );
    await expect(alice.routers.create({ external_gateway_info: { network_id: randomUUID() } })).rejects.toFailWith(
      404,
      'NetworkNotFound',
    );

    expect(await alice.routers.list()).toEqual([]);
  });
});

describe('extra routes', () => {
  it('removes one that Neutron stored in another spelling', async () => {
    const { alice, router } = await routedProject(api, outside);
    const route = { destination: '10.8.0.0/255.255.0.0', nexthop: '10.0.0.9' };
    await alice.routers.update(router, { routes: [route] });
    await api.sql('UPDATE routerroutes SET destination = ? WHERE router_id = ?', route.destination, router.id);

    await alice.routers.act(router, 'remove_extraroutes', { router: { routes: [route] } });

    expect((await alice.routers.show(router)).routes).toEqual([]);
  });
});

describe('a router', () => {
  it('is highly available, which only administrators see', async () => {
    const router = await api.member().routers.create();

    expect(router).not.toHaveProperty('ha');
    expect(await admin.routers.show(router)).toMatchObject({ ha: true });
    await expect(admin.routers.update(router, { ha: false })).rejects.toFailWith(400, 'InvalidInput');
  });

  it('needs its zones and its flavor to exist', async () => {
    await expect(admin.routers.create({ availability_zone_hints: ['moon'] })).rejects.toFailWith(
      404,
      'AvailabilityZoneNotFound',
    );
    await expect(admin.routers.create({ flavor_id: randomUUID() })).rejects.toFailWith(404, 'FlavorNotFound');
  });

  it('counts against the quotas of routers and of routes', async () => {
    const { alice, router } = await routedProject(api, outside);
    await admin.quotas.update(alice.projectId, { router: 1, router_route: 1 });
    const routes = ['172.16.0.0/24', '172.17.0.0/24'].map((destination) => ({ destination, nexthop: '10.0.0.9' }));

    await expect(alice.routers.create()).rejects.toFailWith(409, 'OverQuota');
    await expect(alice.routers.update(router, { routes })).rejects.toFailWith(409, 'OverQuota');
  });
});
