/** Each limit, set low. A second gateway with higher ones makes objects that exceed them, as in an adopted cloud. */
import { startApi } from '@deuteron/testing';
import { attach, outcomes, routedProject } from '../../support/routers.ts';

const LIMITS = {
  max_objects_without_quota: 3,
  max_addresses_per_request: 5,
  max_allocation_pools: 2,
  max_service_types: 2,
  max_slaac_subnets: 1,
  max_pool_prefixes: 2,
  max_project_pool_prefixes: 3,
  max_group_addresses: 2,
  max_project_group_addresses: 3,
  max_fixed_ips: 2,
  max_port_security_groups: 1,
  max_dhcp_options: 2,
  max_router_gateways: 2,
  max_router_interfaces: 3,
  max_forwarded_range: 10,
  max_forwarded_ports: 15,
  max_forwarded_range_copies: 20,
  max_vpn_endpoints: 3,
  max_vpn_subnet_pairs: 5,
};

const api = await startApi({ vpn: true, config: { deuteron: LIMITS } });
const lenient = await api.addGateway({ deuteron: Object.fromEntries(Object.keys(LIMITS).map((name) => [name, 1000])) });
const { network: outside } = await api.externalNetwork();

const times = (length, make) => Array.from({ length }, (_, number) => make(number));
const blocks = (count, second = 16) => times(count, (number) => `172.${second}.${2 * number}.0/24`);

const exceeds = (option: keyof typeof LIMITS, request: Promise<unknown>) =>
  expect(request).rejects.toFailWith(
    400,
    'BadRequest',
    new RegExp(`at most ${LIMITS[option]} .* \\[deuteron\\] ${option}\\.$`),
  );

async function addNetwork(alice, router, number) {
  const { subnet } = await alice.networkWithSubnet({ cidr: `10.0.${number}.0/24` });
  await attach(alice, router, { subnet_id: subnet.id });
  return subnet;
}

describe('objects without a quota', () => {
  it.each([
    ['addressScopes', { ip_version: 4 }],
    ['addressGroups', {}],
    ['qosPolicies', {}],
    ['subnetPools', { name: 'pool', prefixes: ['10.0.0.0/8'] }],
    ['ikePolicies', {}],
    ['endpointGroups', { type: 'cidr', endpoints: ['10.0.0.0/8'] }],
  ])('%s are counted for each project, also when they arrive together', async (kind, body) => {
    const collection = api.manager('alice')[kind];
    const [first] = await collection.createMany([body, body]);

    await exceeds('max_objects_without_quota', collection.createMany([body, body]));
    expect((await outcomes(times(4, () => collection.create(body)))).sort()).toEqual([200, 400, 400, 400]);

    await api.manager('bob')[kind].create(body);
    await collection.delete(first);
    await collection.create(body);
  });

  it('include logs', async () => {
    const alice = api.manager('alice');
    const log = { resource_type: 'security_group', resource_id: (await alice.securityGroups.create()).id };
    await alice.logs.createMany([log, log, log]);

    await exceeds('max_objects_without_quota', alice.logs.create(log));
  });

  it('follow a quota once the project has one, be it higher or lower', async () => {
    const alice = api.member('alice');
    await api.admin().quotas.update(alice.projectId, { ikepolicy: 4, subnetpool: 0 });

    expect(await alice.ikePolicies.createMany([{}, {}, {}, {}])).toHaveLength(4);
    await expect(alice.subnetPools.create({ name: 'pool', prefixes: ['10.0.0.0/8'] })).rejects.toFailWith(
      409,
      'OverQuota',
    );
  });
});

describe('a port', () => {
  it('has a limit on its addresses and groups, and a bulk on all its addresses', async () => {
    const alice = api.member('alice');
    const { network, subnet } = await alice.networkWithSubnet();
    const addresses = (count) => ({ network_id: network.id, fixed_ips: Array(count).fill({ subnet_id: subnet.id }) });
    const security_groups = (await alice.securityGroups.createMany([{}, {}])).map(({ id }) => id);
    const port = await alice.ports.create(addresses(2));

    await exceeds('max_fixed_ips', alice.ports.create(addresses(3)));
    await exceeds('max_fixed_ips', alice.ports.update(port, { fixed_ips: addresses(3).fixed_ips }));
    await exceeds('max_addresses_per_request', alice.ports.createMany(Array(3).fill(addresses(2))));
    await exceeds('max_port_security_groups', alice.portOn(network, { security_groups }));
    await exceeds('max_port_security_groups', alice.ports.update(port, { security_groups }));

    const large = await alice.via(lenient).ports.create({ ...addresses(5), security_groups });
    await alice.ports.update(large, { name: 'renamed', security_groups });
    expect((await alice.ports.update(large, { fixed_ips: large.fixed_ips.slice(1) })).fixed_ips).toHaveLength(4);
    await exceeds('max_fixed_ips', alice.ports.update(large, { fixed_ips: large.fixed_ips }));
    await alice.ports.delete(large);
  });

  it('counts the DHCP options that it has beside those that an update adds', async () => {
    const alice = api.member('alice');
    const options = (values) => ({
      extra_dhcp_opts: Object.entries(values).map(([opt_name, opt_value]) => ({ opt_name, opt_value })),
    });
    const port = await alice.portOn(await alice.networks.create(), options({ a: '1', b: '1' }));

    await exceeds('max_dhcp_options', alice.ports.update(port, options({ c: '1' })));

    expect((await alice.ports.update(port, options({ a: null, b: '2', c: '1' }))).extra_dhcp_opts).toHaveLength(2);
  });
});

it("bounds a subnet's lists, and the subnets that address every port of a network", async () => {
  const alice = api.member('alice');
  const pools = (count) => ({
    allocation_pools: times(count, (n) => ({ start: `10.0.0.${n + 2}`, end: `10.0.0.${n + 2}` })),
  });
  const { network, subnet } = await alice.via(lenient).networkWithSubnet(pools(4));
  const slaac = (cidr) =>
    alice.subnets.create({ network_id: network.id, ip_version: 6, cidr, ipv6_address_mode: 'slaac' });

  await exceeds('max_allocation_pools', alice.networkWithSubnet(pools(3)));
  await alice.subnets.update(subnet, pools(3));
  await exceeds('max_allocation_pools', alice.subnets.update(subnet, pools(4)));
  await exceeds('max_service_types', alice.subnets.update(subnet, { service_types: ['a:a', 'b:b', 'c:c'] }));
  await slaac('2001:db8:1::/64');
  await exceeds('max_slaac_subnets', slaac('2001:db8:2::/64'));
});

it('bounds the prefixes of a subnet pool and of a project, also when a removal splits one', async () => {
  const { subnetPools } = api.member('alice');
  const pool = await subnetPools.create({ name: 'two', prefixes: blocks(2) });

  await exceeds('max_pool_prefixes', subnetPools.create({ name: 'three', prefixes: blocks(3) }));
  await exceeds('max_pool_prefixes', subnetPools.act(pool, 'add_prefixes', { prefixes: blocks(1, 17) }));
  await exceeds('max_pool_prefixes', subnetPools.act(pool, 'remove_prefixes', { prefixes: ['172.16.0.0/32'] }));
  await exceeds('max_project_pool_prefixes', subnetPools.create({ name: 'more', prefixes: blocks(2) }));

  await subnetPools.act(pool, 'remove_prefixes', { prefixes: blocks(1) });
  await subnetPools.create({ name: 'more', prefixes: blocks(2) });
});

it('bounds the addresses of an address group and of a project', async () => {
  const alice = api.member('alice');
  const { addressGroups } = alice;
  const [full, empty] = await addressGroups.createMany([{ addresses: blocks(2) }, {}]);

  await exceeds('max_group_addresses', addressGroups.create({ addresses: blocks(3) }));
  await exceeds('max_group_addresses', addressGroups.act(full, 'add_addresses', { addresses: blocks(1, 17) }));
  await exceeds('max_project_group_addresses', addressGroups.create({ addresses: blocks(2) }));
  await exceeds('max_project_group_addresses', addressGroups.act(empty, 'add_addresses', { addresses: blocks(2) }));

  const large = await alice.via(lenient).addressGroups.create({ addresses: blocks(5) });
  await addressGroups.act(large, 'remove_addresses', { addresses: blocks(1) });
  await addressGroups.delete(large);
});

it("bounds a router's gateways and interfaces", async () => {
  const { alice, router } = await routedProject(api, outside);
  const addGateway = () =>
    alice.routers.act(router, 'add_external_gateways', { router: { external_gateways: [{ network_id: outside.id }] } });
  await addGateway();
  for (const number of [1, 2]) await addNetwork(alice, router, number);
  const port = await alice.portOn((await alice.networkWithSubnet({ cidr: '10.0.4.0/24' })).network);

  await exceeds('max_router_gateways', addGateway());
  await exceeds('max_router_interfaces', addNetwork(alice, router, 3));
  await exceeds('max_router_interfaces', attach(alice, router, { port_id: port.id }));
});

describe('port forwardings', () => {
  async function forwardingProject() {
    const project = await routedProject(api, outside);
    const port = await project.portAt('10.0.0.10');
    const floatingIps = [await project.floatingIp(), await project.floatingIp()];
    let internal_port = 0;
    const of = (index, user = project.alice) => user.floatingIps.nested(floatingIps[index], 'port_forwardings');
    const range = (external_port_range) => ({
      protocol: 'tcp',
      internal_port_id: port.id,
      internal_ip_address: '10.0.0.10',
      internal_port: ++internal_port,
      external_port_range,
    });
    return { ...project, of, range };
  }

  it("count together on all of a router's floating IPs", async () => {
    const { of, range } = await forwardingProject();

    await exceeds('max_forwarded_range', of(0).create(range('1:11')));
    await exceeds('max_forwarded_ports', of(0).createMany([range('1:10'), range('11:20')]));
    expect((await outcomes([0, 1].map((index) => of(index).create(range('1:10'))))).sort()).toEqual([200, 400]);
    const small = await of(1).create(range('21:25'));
    await exceeds('max_forwarded_ports', of(0).create(range('30')));
    await exceeds('max_forwarded_ports', of(1).update(small, { external_port_range: '21:26' }));
  });

  it('count once for each network, whichever comes first', async () => {
    const { alice, router, of, range } = await forwardingProject();
    await addNetwork(alice, router, 1);
    await of(0).createMany([range('1:10'), range('11')]);

    await exceeds('max_forwarded_range_copies', of(0).create(range('21:22')));
    await exceeds('max_forwarded_range_copies', addNetwork(alice, router, 2));
  });

  it('can be changed, narrowed and deleted when they are too wide already', async () => {
    const { alice, of, range } = await forwardingProject();
    const wide = await of(0, alice.via(lenient)).create(range('1:100'));

    await of(0).update(wide, { description: 'games', protocol: 'udp' });
    await of(0).update(wide, { external_port_range: '1:50' });
    await exceeds('max_forwarded_range', of(0).update(wide, { external_port_range: '1:51' }));
    await of(0).delete(wide);
  });
});

it("bounds VPN endpoints, and their product over all of a router's connections", async () => {
  const { alice, router, subnet } = await routedProject(api, outside);
  const second = await addNetwork(alice, router, 1);
  const [local, one, two] = await alice.endpointGroups.createMany([
    { type: 'subnet', endpoints: [subnet.id, second.id] },
    { type: 'cidr', endpoints: blocks(1) },
    { type: 'cidr', endpoints: blocks(2, 17) },
  ]);
  const [grouped, plain] = await alice.vpnServices.createMany([
    { router_id: router.id },
    { router_id: router.id, subnet_id: subnet.id },
  ]);
  const common = {
    ikepolicy_id: (await alice.ikePolicies.create()).id,
    ipsecpolicy_id: (await alice.ipsecPolicies.create()).id,
    peer_address: '192.0.2.7',
    peer_id: '192.0.2.7',
    psk: 'secret',
  };
  const connect = (service, ends) => alice.siteConnections.create({ ...common, vpnservice_id: service.id, ...ends });
  const connection = await connect(grouped, { local_ep_group_id: local.id, peer_ep_group_id: one.id });
  await api.sql("UPDATE ipsec_site_connections SET status = 'ACTIVE' WHERE id = ?", connection.id);

  await exceeds('max_vpn_endpoints', api.member('bob').endpointGroups.create({ type: 'cidr', endpoints: blocks(4) }));
  await exceeds('max_vpn_endpoints', connect(plain, { peer_cidrs: blocks(4, 18) }));
  await connect(plain, { peer_cidrs: blocks(3, 18) });
  await exceeds('max_vpn_subnet_pairs', connect(plain, { peer_cidrs: blocks(1, 19) }));
  await exceeds('max_vpn_subnet_pairs', alice.siteConnections.update(connection, { peer_ep_group_id: two.id }));
});
