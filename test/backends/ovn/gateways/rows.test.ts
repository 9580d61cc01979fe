import { eventually, sharedCloud } from '@deuteron/testing';
import { chassisOrders, natOf, repairEverything, routedProject, routesOf } from './topology.ts';

const cloud = await sharedCloud();
const { northbound, southbound } = cloud;
const admin = cloud.admin();

describe('a router', () => {
  it("follows an IPv6 subnet's new gateway", async () => {
    const prefix = `2001:db8:${cloud.nextNumber()}:`;
    const { outside, router } = await routedProject(cloud, {
      cidr: `${prefix}:/64`,
      gateway_ip: `${prefix}:1`,
      allocation_pools: [{ start: `${prefix}:10`, end: `${prefix}:ff` }],
    });

    await admin.subnets.update(outside.subnet, { gateway_ip: `${prefix}:2` });

    const external_ids = { 'neutron:is_ext_gw': 'true', 'neutron:subnet_id': outside.subnet.id };
    expect(await routesOf(cloud, router)).toMatchObject([{ ip_prefix: '::/0', nexthop: `${prefix}:2`, external_ids }]);
  });

  it("shows a network's new MTU in its advertisements and on its gateway", async () => {
    const { alice, inside, router, gateway } = await routedProject(cloud);
    const modes = { ipv6_address_mode: 'dhcpv6-stateless', ipv6_ra_mode: 'dhcpv6-stateless' };
    const six = await alice.subnets.create({
      network_id: inside.network.id,
      cidr: 'fd00::/64',
      ip_version: 6,
      ...modes,
    });
    const { port_id } = await alice.routers.act(router, 'add_router_interface', { subnet_id: six.id });

    await alice.networks.update(inside.network, { mtu: 1300 });

    expect((await northbound.routerPortOf(port_id)).ipv6_ra_configs).toMatchObject({
      address_mode: 'dhcpv6_stateless',
      send_periodic: 'true',
      mtu: '1300',
    });
    expect((await northbound.routerPortOf(gateway)).options.gateway_mtu).toBe('1300');
  });

  it("follows its gateway's address into the port and the SNAT row", async () => {
    const { outside, router, gateway } = await routedProject(cloud);
    const ip_address = outside.subnet.cidr.replace('0/24', '254');

    await admin.routers.update(router, {
      external_gateway_info: { network_id: outside.network.id, external_fixed_ips: [{ ip_address }] },
    });

    expect((await northbound.routerPortOf(gateway)).networks).toEqual([`${ip_address}/24`]);
    const { nat } = await northbound.routerOf(router);
    expect(await northbound.follow('NAT', nat)).toMatchObject([{ type: 'snat', external_ip: ip_address }]);
  });

  it('keeps all of its rows when its deletion is refused', async () => {
    const { alice, router } = await routedProject(cloud);
    const { ports, nat, static_routes } = await northbound.routerOf(router);

    await expect(alice.routers.delete(router)).rejects.toFailWith(409, 'RouterInUse');

    expect([ports.length, nat.length, static_routes.length]).toEqual([2, 1, 1]);
    expect(await northbound.routerOf(router)).toMatchObject({ ports, nat, static_routes });
  });

  it('watches each default route with BFD, and leaves no session behind', async () => {
    const [first, second] = await Promise.all([cloud.externalNetwork(), cloud.externalNetwork()]);
    const router = await admin.routers.create({
      enable_default_route_ecmp: true,
      enable_default_route_bfd: true,
      external_gateway_info: { network_id: first.network.id },
    });
    const external_gateways = [{ network_id: second.network.id }];
    await admin.routers.act(router, 'add_external_gateways', { router: { external_gateways } });

    const routes = await routesOf(cloud, router);
    const sessions = () =>
      northbound.follow(
        'BFD',
        routes.map(({ bfd }) => bfd),
      );
    expect(routes.map(({ nexthop }) => nexthop).sort()).toEqual(
      [first.subnet.gateway_ip, second.subnet.gateway_ip].sort(),
    );
    expect(await sessions()).toMatchObject(
      routes.map(({ nexthop, output_port }) => ({ dst_ip: nexthop, logical_port: output_port })),
    );

    await admin.routers.delete(router);

    expect(await sessions()).toEqual([undefined, undefined]);
    expect(await chassisOrders(cloud)).not.toHaveProperty([router.id]);
  });

  it('is pinned to one chassis when its external network is tunnelled', async () => {
    const { network } = await admin.networkWithSubnet({ cidr: '192.0.2.0/24' }, { 'router:external': true });
    const router = await admin.routers.create({ external_gateway_info: { network_id: network.id } });

    const [host] = (await chassisOrders(cloud))[router.id];
    const { options, ports } = await northbound.routerOf(router);
    expect(options.chassis).toBe(host);
    expect(await northbound.follow('Logical_Router_Port', ports)).toMatchObject([{ ha_chassis_group: null }]);
  });

  it("comes back whole after someone deletes it, and keeps an operator's route", async () => {
    const { alice, inside, router, floatingIpOn } = await routedProject(cloud);
    const floatingIp = await floatingIpOn(await alice.portOn(inside.network));

    await cloud.nbctl('lr-del', `neutron-${router.id}`);
    await eventually(async () => expect((await natOf(cloud, floatingIp))?.gateway_port).toEqual(expect.any(String)));
    await cloud.nbctl('lr-route-add', `neutron-${router.id}`, '172.16.0.0/16', '10.0.0.9');
    await repairEverything(cloud);

    expect((await routesOf(cloud, router)).map(({ ip_prefix }) => ip_prefix).sort()).toEqual([
      '0.0.0.0/0',
      '172.16.0.0/16',
    ]);
  });

  it('has its revisions recorded, with those of its ports and floating IPs', async () => {
    const { router, interfacePort, floatingIpOn } = await routedProject(cloud);
    const ids = [router.id, interfacePort.id, (await floatingIpOn()).id];

    await eventually(async () => {
      const current = await cloud.sql(
        `SELECT record.resource_type FROM ovn_revision_numbers record JOIN standardattributes attributes
          ON attributes.id = standard_attr_id AND attributes.revision_number = record.revision_number WHERE resource_uuid IN (?)`,
        ids,
      );
      expect(current.map(({ resource_type }) => resource_type).sort()).toEqual([
        'floatingips',
        'ports',
        'router_ports',
        'routers',
      ]);
    });
  });
});

describe('a floating IP', () => {
  it('is distributed once its port has been up, and until it moves', async () => {
    const { alice, inside, floatingIpOn } = await routedProject(cloud);
    const [server, spare] = await Promise.all([alice.portOn(inside.network), alice.portOn(inside.network)]);
    const floatingIp = await floatingIpOn(server);
    const { external_mac, external_ids } = await natOf(cloud, floatingIp);
    const distributed = { logical_port: server.id, external_mac: external_ids['neutron:fip_external_mac'] };
    expect(external_mac).toBeNull();

    await cloud.boot(server);
    await eventually(async () => expect(await natOf(cloud, floatingIp)).toMatchObject(distributed));
    await cloud.unplug(server);
    await cloud.untilStatus(server, 'DOWN');
    await alice.floatingIps.update(floatingIp, { description: 'stopped' });
    expect(await natOf(cloud, floatingIp)).toMatchObject(distributed);

    await alice.floatingIps.update(floatingIp, { port_id: spare.id });
    expect(await natOf(cloud, floatingIp)).toMatchObject({ logical_port: spare.id, external_mac: null });
    expect((await northbound.portOf(server)).external_ids).not.toHaveProperty(['neutron:port_fip']);
    expect((await northbound.portOf(spare)).external_ids['neutron:port_fip']).toBe(floatingIp.floating_ip_address);
  });

  it('leads to a virtual port', async () => {
    const { alice, inside, floatingIpOn } = await routedProject(cloud);
    const shared = await alice.portOn(inside.network);
    const [{ ip_address }] = shared.fixed_ips;
    await alice.portOn(inside.network, { allowed_address_pairs: [{ ip_address }] });

    const floatingIp = await floatingIpOn(shared);

    expect(await natOf(cloud, floatingIp)).toMatchObject({ logical_port: shared.id, logical_ip: ip_address });
    expect((await northbound.portOf(shared)).type).toBe('virtual');
  });

  it('makes routers forget who had its address, as a removed interface does its MAC', async () => {
    const { alice, inside, router, gateway, interfacePort, floatingIpOn } = await routedProject(cloud);
    const [server, floatingIp, { mac_address }] = await Promise.all([
      alice.portOn(inside.network),
      floatingIpOn(),
      alice.ports.show(interfacePort),
    ]);
    const logical_port = `lrp-${gateway.id}`;
    const datapath = await eventually(async () => (await southbound.bindingOf(logical_port)).datapath);
    const learn = (ip, mac) =>
      cloud.sbctl(
        'create',
        'MAC_Binding',
        `logical_port=${logical_port}`,
        `datapath=${datapath}`,
        `ip="${ip}"`,
        `mac="${mac}"`,
        `timestamp=${Date.now()}`,
      );
    const learnt = async () => (await southbound.rows('MAC_Binding', { logical_port })).map(({ ip }) => ip).sort();
    await learn(floatingIp.floating_ip_address, '02:00:00:00:00:01');
    await learn('192.0.2.1', '02:00:00:00:00:02');
    await learn('192.0.2.2', mac_address);

    await alice.floatingIps.update(floatingIp, { port_id: server.id });
    await eventually(async () => expect(await learnt()).toEqual(['192.0.2.1', '192.0.2.2']));

    await alice.floatingIps.delete(floatingIp);
    await alice.routers.act(router, 'remove_router_interface', { port_id: interfacePort.id });
    await eventually(async () => expect(await learnt()).toEqual(['192.0.2.1']));
  });

  it("forwards ranges of ports, on the router and on each of the router's networks", async () => {
    const { alice, inside, router, floatingIpOn } = await routedProject(cloud);
    const server = await alice.portOn(inside.network, { fixed_ips: [{ ip_address: '10.0.0.9' }] });
    const floatingIp = await floatingIpOn();
    const forward = (external_port_range, internal_port_range) =>
      alice.floatingIps.nested(floatingIp, 'port_forwardings').create({
        protocol: 'tcp',
        internal_port_id: server.id,
        internal_ip_address: '10.0.0.9',
        external_port_range,
        internal_port_range,
      });
    await forward('80:81', '8080:8081');
    await forward('90:91', '22');
    const later = await alice.networkWithSubnet({ cidr: '10.1.0.0/24' });

    await alice.routers.act(router, 'add_router_interface', { subnet_id: later.subnet.id });

    const { load_balancer } = await northbound.routerOf(router);
    const balancers = await northbound.follow('Load_Balancer', load_balancer);
    const outer = floatingIp.floating_ip_address;
    expect(Object.assign({}, ...balancers.map(({ vips }) => vips))).toEqual({
      [`${outer}:80`]: '10.0.0.9:8080',
      [`${outer}:81`]: '10.0.0.9:8081',
      [`${outer}:90`]: '10.0.0.9:22',
      [`${outer}:91`]: '10.0.0.9:22',
    });
    for (const { network } of [inside, later])
      expect(await northbound.switchOf(network)).toMatchObject({ load_balancer });

    await alice.routers.act(router, 'remove_router_interface', { subnet_id: later.subnet.id });
    expect((await northbound.switchOf(later.network)).load_balancer).toEqual([]);
  });
});

describe('ovn-octavia-provider', () => {
  async function distributedServer() {
    const project = await routedProject(cloud);
    const server = await cloud.boot(await project.alice.portOn(project.inside.network));
    const floatingIp = await project.floatingIpOn(server);
    await eventually(async () => expect((await natOf(cloud, floatingIp)).external_mac).not.toBeNull());
    const { _uuid, logical_port, external_mac } = await natOf(cloud, floatingIp);
    return { ...project, server, floatingIp, nat: _uuid, distributed: { logical_port, external_mac } };
  }

  async function attachBalancer({ router, inside }, ...marks: string[]): Promise<string> {
    const uuid = await cloud.nbctl(
      ...[
        '--',
        '--id=@lb',
        'create',
        'Load_Balancer',
        `name=${router.id}`,
        ...marks.map((mark) => `external_ids:${mark}`),
      ],
      ...['--', 'add', 'Logical_Router', `neutron-${router.id}`, 'load_balancer', '@lb'],
      ...['--', 'add', 'Logical_Switch', `neutron-${inside.network.id}`, 'load_balancer', '@lb'],
    );
    return uuid.trim();
  }

  const CENTRALISED = { logical_port: null, external_mac: null };

  it('keeps its load balancer and its cleared NAT row through an update and a full repair', async () => {
    const project = await distributedServer();
    const { alice, inside, router, floatingIp } = project;
    const balancer = await attachBalancer(project);
    await cloud.nbctl('clear', 'NAT', project.nat, 'external_mac', 'logical_port');

    await alice.routers.update(router, { name: 'renamed' });
    await repairEverything(cloud);

    expect((await northbound.routerOf(router)).load_balancer).toEqual([balancer]);
    expect((await northbound.switchOf(inside.network)).load_balancer).toEqual([balancer]);
    expect(await natOf(cloud, floatingIp)).toMatchObject(CENTRALISED);

    await alice.floatingIps.update(floatingIp, { description: floatingIp.description });
    expect(await natOf(cloud, floatingIp)).toMatchObject(project.distributed);
  });

  it("has a member's floating IP centralised while the VIP has one", async () => {
    const project = await distributedServer();
    const { alice, inside, server, floatingIp } = project;
    const vip = await alice.portOn(inside.network, { name: 'ovn-lb-vip-1' });
    const member = `member_1_${server.fixed_ips[0].ip_address}:80_${inside.subnet.id}`;
    await attachBalancer(project, `"neutron:vip_port_id"="${vip.id}"`, `pool_1="${member}"`);

    const vipAddress = await project.floatingIpOn(vip);
    expect(await natOf(cloud, floatingIp)).toMatchObject(CENTRALISED);
    expect((await northbound.portOf(vip)).external_ids['neutron:port_fip']).toBe(vipAddress.floating_ip_address);

    await alice.floatingIps.update(floatingIp, { description: 'still a member' });
    expect(await natOf(cloud, floatingIp)).toMatchObject(CENTRALISED);

    await alice.floatingIps.delete(vipAddress);
    expect(await natOf(cloud, floatingIp)).toMatchObject(project.distributed);
  });
});
