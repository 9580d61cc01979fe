import { randomUUID } from 'node:crypto';
import { eventually, sharedCloud } from '@deuteron/testing';
import { attach, detach, natRows, outcomes, routedProject, staticRoutes } from '../../../support/routers.ts';

const cloud = await sharedCloud();
const admin = cloud.admin();
const { network: outside, subnet: outsideSubnet } = await cloud.externalNetwork();

describe('interfaces', () => {
  it('takes the gateway address of a subnet, announces it, and gives it back', async () => {
    const alice = cloud.member('alice');
    const { network, subnet } = await alice.networkWithSubnet();
    const router = await alice.routers.create();

    const added = await attach(alice, router, { subnet_id: subnet.id });

    expect(added).toMatchObject({ id: router.id, network_id: network.id, subnet_ids: [subnet.id] });
    expect((await cloud.northbound.routerPortOf(added.port_id)).networks).toEqual(['10.0.0.1/24']);
    await cloud.untilStatus(added.port_id, 'ACTIVE');
    await expect(attach(alice, router, { subnet_id: subnet.id })).rejects.toFailWith(
      400,
      'BadRequest',
      `Router already has a port on subnet ${subnet.id}`,
    );
    await expect(alice.subnets.update(subnet, { gateway_ip: null })).rejects.toFailWith(409, 'GatewayIpInUse');

    expect(await detach(alice, router, { subnet_id: subnet.id })).toEqual(added);
    expect(await cloud.northbound.routerPortOf(added.port_id)).toBeUndefined();
    await eventually(async () =>
      expect(await cloud.notifications(added.port_id)).toMatchObject([
        { event_type: 'router.interface.create', payload: { router_interface: added } },
        { event_type: 'router.interface.delete', payload: { router_interface: added } },
      ]),
    );
  });

  it('advertises all the IPv6 prefixes of a network from one port', async () => {
    const alice = cloud.member('alice');
    const slaac = { ip_version: 6, ipv6_ra_mode: 'slaac', ipv6_address_mode: 'slaac' };
    const { network, subnet: first } = await alice.networkWithSubnet({ cidr: 'fd00:1::/64', ...slaac });
    const second = await alice.subnets.create({ network_id: network.id, cidr: 'fd00:2::/64', ...slaac });
    const router = await alice.routers.create();

    const { port_id } = await attach(alice, router, { subnet_id: first.id });
    expect(await attach(alice, router, { subnet_id: second.id })).toMatchObject({ port_id, subnet_ids: [second.id] });
    await detach(alice, router, { subnet_id: first.id });

    expect(await cloud.northbound.routerPortOf(port_id)).toMatchObject({
      networks: [`${second.gateway_ip}/64`],
      ipv6_ra_configs: { address_mode: 'slaac' },
    });
  });

  it('leaves a port as it was when it cannot be attached', async () => {
    const { alice, router, portAt } = await routedProject(cloud, outside);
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
    const [alice, owner] = [cloud.member('alice'), cloud.admin()];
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
    const alice = cloud.member('alice');
    const router = await alice.routers.create();
    const rivals = await Promise.all([1, 2, 3].map(() => alice.networkWithSubnet()));

    const statuses = await outcomes(rivals.map(({ subnet }) => attach(alice, router, { subnet_id: subnet.id })));

    expect(statuses.sort()).toEqual([200, 400, 400]);
  });

  it.each(['port_id', 'subnet_id'])(
    'removes by its %s a port that only names the router as its device',
    async (key) => {
      const alice = cloud.member('alice');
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

  it("lets the port API move an interface's address, but not take the interface away", async () => {
    const { alice, router } = await routedProject(cloud, outside);
    const [port] = await alice.ports.list({ device_id: router.id });

    await expect(alice.ports.delete(port)).rejects.toFailWith(409, 'ServicePortInUse');
    await expect(alice.ports.update(port, { fixed_ips: [] })).rejects.toFailWith(409, 'ServicePortInUse');
    await expect(alice.ports.update(port, { device_id: '' })).rejects.toFailWith(409, 'PortInUse');
    await alice.ports.update(port, { fixed_ips: [{ ip_address: '10.0.0.254' }] });

    expect((await cloud.northbound.routerPortOf(port)).networks).toEqual(['10.0.0.254/24']);
  });
});

describe('gateways', () => {
  it('keeps the gateway of a router whose deletion is refused', async () => {
    const { alice, router, subnet } = await routedProject(cloud, outside);

    await expect(alice.routers.delete(router)).rejects.toFailWith(409, 'RouterInUse');

    const [gateway] = await admin.ports.list({ device_id: router.id, network_id: outside.id });
    expect((await alice.routers.show(router)).external_gateway_info).toEqual(router.external_gateway_info);
    expect(await cloud.northbound.routerPortOf(gateway)).toBeDefined();
    expect(await staticRoutes(cloud, router)).toEqual([`0.0.0.0/0 via ${outsideSubnet.gateway_ip}`]);
    expect(await natRows(cloud, router, 'snat')).toHaveLength(1);

    await detach(alice, router, { subnet_id: subnet.id });
    await alice.routers.delete(router);
    expect(await admin.ports.list({ device_id: router.id })).toEqual([]);
    expect(await cloud.northbound.routerOf(router)).toBeUndefined();
  });

  it('leaves source NAT and the address to administrators', async () => {
    const { alice, router } = await routedProject(cloud, outside);
    const ip_address = outsideSubnet.cidr.replace('.0/24', '.1');
    const gateway = (more) => ({ network_id: outside.id, ...more });

    for (const more of [{ enable_snat: false }, { external_fixed_ips: [{ ip_address }] }]) {
      await expect(alice.routers.update(router, { external_gateway_info: gateway(more) })).rejects.toHaveStatus(403);
      const body = { router: { external_gateways: [gateway(more)] } };
      await expect(alice.routers.act(router, 'update_external_gateways', body)).rejects.toHaveStatus(403);
    }
    await expect(
      admin.routers.update(router, { external_gateway_info: gateway({ external_fixed_ips: [{ ip_address }] }) }),
    ).rejects.toFailWith(400, 'BadRequest', 'gateway_ip');
    await admin.routers.update(router, { external_gateway_info: gateway({ enable_snat: false }) });

    expect(await natRows(cloud, router, 'snat')).toEqual([]);
  });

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
    const { network } = await cloud.externalNetwork();
    const { alice, router } = await routedProject(cloud, network);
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
    const alice = cloud.member('alice');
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

  it('adds, reorders and removes gateways, and promotes the next when the first goes', async () => {
    const { network: backup, subnet: backupSubnet } = await cloud.externalNetwork();
    const router = await admin.routers.create({ enable_default_route_ecmp: true });
    const change = async (verb, ...networks) => {
      const body = { router: { external_gateways: networks.map(({ id }) => ({ network_id: id })) } };
      return (await admin.routers.act(router, `${verb}_external_gateways`, body)).router;
    };

    const { external_gateways: both } = await change('add', outside, backup);
    expect(both).toMatchObject([{ network_id: outside.id }, { network_id: backup.id }]);
    expect(await staticRoutes(cloud, router)).toEqual(
      [outsideSubnet, backupSubnet].map(({ gateway_ip }) => `0.0.0.0/0 via ${gateway_ip}`).sort(),
    );

    expect((await change('update', backup, outside)).external_gateways).toEqual(both.toReversed());
    expect((await change('remove', backup)).external_gateway_info).toMatchObject(both[0]);
    await expect(change('remove', backup)).rejects.toFailWith(400, 'UnableToMatchGateways');
    await change('add', outside);
    await expect(change('remove', outside)).rejects.toFailWith(400, 'UnableToMatchGateways', 'Several');
    expect(await change('update')).toMatchObject({ external_gateway_info: null, external_gateways: [] });
  });

  it('follows a new IPv6 subnet of its network, and that subnet to another next hop', async () => {
    const { network } = await cloud.externalNetwork();
    const router = await admin.routers.create({ external_gateway_info: { network_id: network.id } });

    const six = await admin.subnets.create({
      network_id: network.id,
      ip_version: 6,
      cidr: '2001:db8:7::/64',
      gateway_ip: '2001:db8:7::1',
      allocation_pools: [{ start: '2001:db8:7::100', end: '2001:db8:7::1ff' }],
      enable_dhcp: false,
    });
    await admin.subnets.update(six, { gateway_ip: '2001:db8:7::2' });

    expect((await admin.routers.show(router)).external_gateway_info.external_fixed_ips).toHaveLength(2);
    expect(await staticRoutes(cloud, router)).toEqual([
      expect.stringMatching(/^0.0.0.0\/0 via 198/),
      '::/0 via 2001:db8:7::2',
    ]);
    await expect(admin.networks.update(network, { 'router:external': false })).rejects.toFailWith(
      409,
      'ExternalNetworkInUse',
    );
  });
});

describe('extra routes', () => {
  const route = (third: number, nexthop = '10.0.0.9') => ({ destination: `172.16.${third}.0/24`, nexthop });

  it('loses none of those that are added together', async () => {
    const { alice, router } = await routedProject(cloud, outside);
    const act = (verb, ...routes) => alice.routers.act(router, `${verb}_extraroutes`, { router: { routes } });

    await Promise.all([1, 2, 3, 4].map((third) => act('add', route(0), route(third))));
    const reply = await act('remove', route(0), route(4), route(9));

    expect(reply.router.routes).toEqual([route(1), route(2), route(3)]);
    expect(await staticRoutes(cloud, router)).toHaveLength(4);
  });

  it('removes one that Neutron stored in another spelling', async () => {
    const { alice, router } = await routedProject(cloud, outside);
    const route = { destination: '10.8.0.0/255.255.0.0', nexthop: '10.0.0.9' };
    await alice.routers.update(router, { routes: [route] });
    await cloud.sql('UPDATE routerroutes SET destination = ? WHERE router_id = ?', route.destination, router.id);

    await alice.routers.act(router, 'remove_extraroutes', { router: { routes: [route] } });

    expect((await alice.routers.show(router)).routes).toEqual([]);
  });

  it('needs a next hop that the router reaches, and then holds on to the leg that reaches it', async () => {
    const { alice, router, subnet } = await routedProject(cloud, outside);
    const routes = [route(1), route(2, outsideSubnet.gateway_ip)];

    for (const nexthop of ['10.9.9.9', '10.0.0.1'])
      await expect(alice.routers.update(router, { name: 'lost', routes: [route(1, nexthop)] })).rejects.toFailWith(
        400,
        'InvalidRoutes',
        nexthop,
      );
    expect(await alice.routers.update(router, { routes })).toMatchObject({ name: '', routes });

    await expect(detach(alice, router, { subnet_id: subnet.id })).rejects.toFailWith(
      409,
      'RouterInterfaceInUseByRoute',
    );
    await expect(alice.routers.update(router, { external_gateway_info: {} })).rejects.toFailWith(400, 'InvalidRoutes');
    await alice.routers.update(router, { external_gateway_info: null, routes: null });
    expect(await staticRoutes(cloud, router)).toEqual([]);
  });
});

describe('a router', () => {
  it('is highly available, which only administrators see', async () => {
    const router = await cloud.member().routers.create();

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
    const { alice, router } = await routedProject(cloud, outside);
    await admin.quotas.update(alice.projectId, { router: 1, router_route: 1 });
    const routes = ['172.16.0.0/24', '172.17.0.0/24'].map((destination) => ({ destination, nexthop: '10.0.0.9' }));

    await expect(alice.routers.create()).rejects.toFailWith(409, 'OverQuota');
    await expect(alice.routers.update(router, { routes })).rejects.toFailWith(409, 'OverQuota');
  });
});
