import { eventually, sharedCloud } from '@deuteron/testing';
import { attach, detach, natRows, routedProject, staticRoutes } from '../../../support/routers.ts';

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

  it('needs a next hop that the router reaches, and then holds on to the router port that reaches it', async () => {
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
