import { eventually, sharedCloud } from '@deuteron/testing';
import { attach, routedProject, staticRoutes } from '../../../support/routers.ts';

const cloud = await sharedCloud();
const { northbound } = cloud;
const dhcp = (opt_name, opt_value) => ({ extra_dhcp_opts: [{ opt_name, opt_value }] });

describe('a server', () => {
  async function routesOf(port) {
    const [{ options }] = await northbound.follow('DHCP_Options', (await northbound.portOf(port)).dhcpv4_options);
    return [options.router, options.classless_static_route?.replace(/169\.254\.169\.254\/32,[\d.]+/, 'metadata')];
  }

  it('gets the default route that its port asks for, or none, whatever the subnet says later', async () => {
    const alice = cloud.member('alice');
    const { network, subnet } = await alice.networkWithSubnet({ cidr: '10.0.0.0/24' });
    const port = await alice.portOn(network, dhcp('router', ''));
    expect(await routesOf(port)).toEqual([undefined, '{metadata}']);

    await alice.subnets.update(subnet, { host_routes: [{ destination: '0.0.0.0/0', nexthop: '10.0.0.9' }] });
    expect(await routesOf(port)).toEqual([undefined, '{metadata}']);

    await alice.ports.update(port, dhcp('router', '10.0.0.7'));
    expect(await routesOf(port)).toEqual(['10.0.0.7', '{metadata, 0.0.0.0/0,10.0.0.7}']);

    await alice.ports.update(port, dhcp('router', null));
    expect(await routesOf(port)).toEqual(['10.0.0.9', '{metadata, 0.0.0.0/0,10.0.0.9}']);
  });

  it.each([
    ['router', 'gateway.example.org', /takes IPv4 addresses/],
    ['dns-server', '2001:db8::1', /takes IPv4 addresses/],
    ['classless-static-route', '10.9.0.0/24', /takes pairs/],
    ['mtu', '70000', /from 0 to 65535/],
  ])('cannot be given %s=%s, which DHCP could not send', async (name, value, message) => {
    const alice = cloud.member('alice');

    await expect(alice.portOn(await alice.networks.create(), dhcp(name, value))).rejects.toFailWith(
      400,
      'HTTPBadRequest',
      message,
    );
  });
});

describe('a router', () => {
  const routedInSouthbound = (prefix, nexthop, gatewayPort) =>
    eventually(async () => {
      const flows = await cloud.southbound.rows('Logical_Flow');
      const leaving = flows.filter(({ actions }) => actions.includes(`outport = "lrp-${gatewayPort.id}"`));
      expect(leaving.find(({ match }) => match.endsWith(`dst == ${prefix}`))?.actions).toContain(`reg0 = ${nexthop};`);
    });

  it.each([
    [{ gateway_ip: '192.0.2.1' }, '0.0.0.0/0'],
    [{ ip_version: 6, cidr: '2001:db8:77::/64', gateway_ip: 'fe80::1' }, '::/0'],
    [{ ip_version: 6, cidr: '2001:db8:78::/64', gateway_ip: '2001:db8:79::1' }, '::/0'],
  ])('leaves through its gateway port on an external subnet with %j', async (subnet, prefix) => {
    const { network } = await cloud.externalNetwork(subnet);
    const { router } = await routedProject(cloud, network);

    const [gatewayPort] = await cloud.admin().ports.list({ device_id: router.id, network_id: network.id });
    await routedInSouthbound(prefix, subnet.gateway_ip, gatewayPort);
  });

  it("follows a default route of its own in place of its gateway's, and beside it with ECMP", async () => {
    const outside = await cloud.externalNetwork();
    const { alice, router } = await routedProject(cloud, outside.network);
    const [own, gateways] = ['10.0.0.9', outside.subnet.gateway_ip].map((nexthop) => `0.0.0.0/0 via ${nexthop}`);

    await alice.routers.update(router, { routes: [{ destination: '0.0.0.0/0', nexthop: '10.0.0.9' }] });
    expect(await staticRoutes(cloud, router)).toEqual([own]);

    await cloud.admin().routers.update(router, { enable_default_route_ecmp: true });
    expect(await staticRoutes(cloud, router)).toEqual([own, gateways]);

    await cloud.admin().routers.update(router, { enable_default_route_ecmp: false, routes: [] });
    expect(await staticRoutes(cloud, router)).toEqual([gateways]);
  });

  it('refuses a route across IP versions, and a subnet whose gateway it cannot be', async () => {
    const { alice, router } = await routedProject(cloud, (await cloud.externalNetwork()).network);
    const { subnet } = await alice.networkWithSubnet({ cidr: '10.1.0.0/24', gateway_ip: '192.0.2.1' });

    await expect(
      alice.routers.update(router, { routes: [{ destination: '::/0', nexthop: '10.0.0.9' }] }),
    ).rejects.toFailWith(400, 'InvalidRoutes', /IP versions/);
    await expect(attach(alice, router, { subnet_id: subnet.id })).rejects.toHaveStatus(400);
  });
});
