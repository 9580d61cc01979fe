import { randomUUID } from 'node:crypto';
import { startApi } from '@deuteron/testing';
import { routedByAgents } from '../../support/l3-routers.ts';
import { recordAgent } from '../../support/stand-ins/recorded-agents.ts';

const api = await startApi({ classic: true, rpcServer: true, vpn: true });
const admin = api.admin();
const { network: outside, subnet: outsideSubnet } = await api.externalNetwork();

const call = (method, args) => api.call('q-l3-plugin', method, args, { version: '1.13' });
const sync = async (host, router) => (await call('sync_routers', { host, router_ids: [router.id] }))[0];
const hostsOfPorts = async (router) =>
  (await admin.ports.list({ device_id: router.id }))
    .map((port) => `${port.device_owner.slice('network:'.length)}@${port['binding:host_id']}`)
    .sort();

/** A host with an Open vSwitch agent and an L3 agent. */
async function node(host, agent_mode = 'dvr_snat') {
  const ovs = await recordAgent(api, 'ovs', host);
  const l3 = await recordAgent(api, 'l3', host, { configurations: { agent_mode } });
  return {
    ...l3,
    [Symbol.asyncDispose]: async () => void (await Promise.all([ovs, l3].map((each) => each[Symbol.asyncDispose]()))),
  };
}

describe('sync_routers', () => {
  it('describes a router with its ports, floating IPs and forwardings', async () => {
    await using _one = await node('one', 'legacy');
    const { alice, network, subnet, router, serverOn, floatingIp } = await routedByAgents(api, outside);
    const other = await alice.subnets.create({ network_id: network.id, cidr: '10.0.1.0/24', ip_version: 4 });
    await alice.subnets.update(subnet, { dns_nameservers: ['192.0.2.54', '192.0.2.53'] });
    const server = await serverOn('one', { fixed_ips: [{ ip_address: '10.0.0.9' }] });
    const [own, shared] = [await floatingIp({ port_id: server.id }), await floatingIp()];
    await alice.floatingIps.nested(shared, 'port_forwardings').create({
      protocol: 'tcp',
      external_port: 2222,
      internal_port: 22,
      internal_port_id: (await alice.portOn(network, { fixed_ips: [{ ip_address: '10.0.0.10' }] })).id,
      internal_ip_address: '10.0.0.10',
    });

    expect(await sync('one', router)).toMatchObject({
      id: router.id,
      project_id: alice.projectId,
      ha: false,
      distributed: false,
      routes: [],
      external_gateway_info: { network_id: outside.id, enable_snat: true },
      gw_port_host: 'one',
      gw_port: { 'binding:host_id': 'one', subnets: [{ gateway_ip: outsideSubnet.gateway_ip }], mtu: 1500 },
      _interfaces: [
        {
          admin_state_up: true,
          fixed_ips: [{ subnet_id: subnet.id, ip_address: '10.0.0.1', prefixlen: 24 }],
          subnets: [{ id: subnet.id, dns_nameservers: ['192.0.2.54', '192.0.2.53'], ipv6_ra_mode: null }],
          extra_subnets: [{ id: other.id }],
          address_scopes: { 4: null, 6: null },
          mtu: network.mtu,
        },
      ],
      _floatingips: [{ id: own.id, fixed_ip_address: '10.0.0.9', status: 'DOWN', fixed_ip_address_scope: null }],
      port_forwardings_fip_set: [`${shared.floating_ip_address}/32`],
      fip_managed_by_port_forwardings: [shared.id],
    });
  });

  it('gives a router only to its host and only while it is enabled, and has its ports follow it', async () => {
    await using one = await node('one');
    const { alice, router } = await routedByAgents(api, outside);
    await using two = await node('two');
    await sync('one', router);
    expect(await sync('two', router)).toBeUndefined();
    expect(await hostsOfPorts(router)).toEqual(['router_gateway@one', 'router_interface@one']);

    await admin.send('DELETE', `agents/${one.id}/l3-routers/${router.id}`);
    await admin.send('POST', `agents/${two.id}/l3-routers`, { body: { router_id: router.id } });
    await sync('two', router);

    expect(await sync('one', router)).toBeUndefined();
    expect(await hostsOfPorts(router)).toEqual(['router_gateway@two', 'router_interface@two']);
    expect(await call('get_router_ids', { host: 'two' })).toContain(router.id);
    await alice.routers.update(router, { admin_state_up: false });
    expect(await sync('two', router)).toBeUndefined();
  });

  it('takes the same few queries for any number of routers, and writes nothing once they are bound', async () => {
    await using _one = await node('one');
    const ids = [];
    const cost = async () => {
      for (const mode of [{}, { ha: true }, { distributed: true }]) {
        const { router, serverOn, floatingIp } = await routedByAgents(api, outside, mode);
        await floatingIp({ port_id: (await serverOn('one')).id });
        ids.push(router.id);
      }
      const syncAll = async () =>
        expect(await call('sync_routers', { host: 'one', router_ids: ids })).toHaveLength(ids.length);
      await syncAll();
      return api.statementsDuring(syncAll, { direct: true });
    };

    const [few, more] = [await cost(), await cost()];

    expect(more.filter((text) => /^\s*(insert|update|delete)/i.test(text))).toEqual([]);
    expect([few.length, more.length]).toEqual([24, 24]);
  });

  it('gives each host of a VRRP router its own port, and binds the others to the active host', async () => {
    await using _one = await node('one');
    await using _two = await node('two');
    const { router } = await routedByAgents(api, outside, { ha: true });

    const [first, second] = [await sync('one', router), await sync('two', router)];

    expect(first).toMatchObject({ _ha_state: 'standby', gw_port_host: null, ha_vr_id: second.ha_vr_id });
    expect(first._ha_interface).toMatchObject({ 'binding:host_id': 'one', subnets: [{ cidr: '169.254.192.0/18' }] });
    expect(second._ha_interface['binding:host_id']).toBe('two');
    expect(await hostsOfPorts(router)).toContain('router_gateway@');
    expect(await call('get_host_ha_router_count', { host: 'one' })).toBe(1);

    await call('update_ha_routers_states', { host: 'two', states: { [router.id]: 'active' } });
    expect(await sync('one', router)).toMatchObject({ gw_port_host: 'two', gw_port: { 'binding:host_id': 'two' } });

    const ports = [first._ha_interface.id, second._ha_interface.id];
    await api.sql("UPDATE ports SET status = 'ACTIVE' WHERE id IN (?)", ports);
    await call('update_all_ha_network_port_statuses', { host: 'one' });
    expect(await Promise.all(ports.map(async (id) => (await admin.ports.show(id)).status))).toEqual(['DOWN', 'ACTIVE']);
  });

  it("puts a distributed router's floating IP on its port's host, or else on the SNAT host", async () => {
    await using _snat = await node('snat');
    await using _source = await node('source', 'dvr');
    await using _target = await node('target', 'dvr');
    await using _inner = await node('inner', 'dvr_no_external');
    const { alice, network, router, serverOn, floatingIp } = await routedByAgents(api, outside, { distributed: true });
    const ports = { own: await serverOn('source'), inner: await serverOn('inner'), idle: await alice.portOn(network) };
    for (const port of Object.values(ports)) await floatingIp({ port_id: port.id });
    const servedBy = async (host) =>
      (await sync(host, router))?._floatingips.map((each) => {
        const name = Object.keys(ports).find((key) => ports[key].id === each.port_id);
        return `${name}: ${each.dvr_snat_bound ? 'central' : [each.host, each.dest_host ?? []].flat().join(' > ')}`;
      });

    expect(await servedBy('source')).toEqual(['own: source']);
    expect(await servedBy('snat')).toEqual(['inner: central', 'idle: central']);
    expect(await servedBy('target')).toBeUndefined();
    expect(await hostsOfPorts(router)).toEqual([
      'router_centralized_snat@snat',
      'router_gateway@snat',
      'router_interface_distributed@',
    ]);

    await api.novaUser().ports.update(ports.own, { 'binding:profile': { migrating_to: 'target' } });
    expect(await servedBy('target')).toEqual(['own: source > target']);
    const bindings = await api.sql('SELECT host FROM ml2_distributed_port_bindings WHERE router_id = ?', router.id);
    expect(bindings.map(({ host }) => host).sort()).toEqual(['snat', 'source', 'target']);
  });
});

describe('a distributed router', () => {
  it('gives each host one gateway port, until the last such router leaves the external network', async () => {
    await using one = await node('one');
    const { network } = await api.externalNetwork();
    const ask = () => call('get_agent_gateway_port', { host: 'one', network_id: network.id });
    const stored = () => admin.ports.list({ network_id: network.id, device_id: one.id });
    const first = await routedByAgents(api, network, { distributed: true });
    const second = await routedByAgents(api, network, { distributed: true });

    const [port, again] = await Promise.all([ask(), ask()]);

    expect(port).toMatchObject({ id: again.id, 'binding:host_id': 'one', fixed_ips: [{ prefixlen: 24 }] });
    expect((await sync('one', first.router))._floatingip_agent_interfaces).toEqual([port]);
    await admin.routers.update(first.router, { external_gateway_info: {} });
    expect(await stored()).toHaveLength(1);
    await admin.routers.update(second.router, { external_gateway_info: {} });
    expect(await ask()).toBeNull();
    expect(await stored()).toEqual([]);
  });

  it('starts its ARP table with the bound ports of the subnet', async () => {
    await using _one = await node('one');
    const { alice, network, subnet, serverOn } = await routedByAgents(api, outside, { distributed: true });
    await alice.portOn(network);
    const { id, mac_address, fixed_ips } = await serverOn('one', {
      allowed_address_pairs: [{ ip_address: '10.9.9.9' }],
    });

    expect(await call('get_ports_by_subnet', { host: 'one', subnet_id: subnet.id })).toMatchObject([
      { id, mac_address, fixed_ips, allowed_address_pairs: [{ ip_address: '10.9.9.9', mac_address }] },
    ]);
  });
});

it("takes a floating IP's status from its present router only", async () => {
  await using _one = await node('one');
  const { alice, router, serverOn, floatingIp } = await routedByAgents(api, outside);
  const { id } = await floatingIp({ port_id: (await serverOn('one')).id });
  const afterReport = async (status, router_id = router.id) => {
    await call('update_floatingip_statuses', { router_id, fip_statuses: { [id]: status, [randomUUID()]: 'DOWN' } });
    return (await alice.floatingIps.show(id)).status;
  };

  expect(await afterReport('ACTIVE')).toBe('ACTIVE');
  expect(await afterReport(null)).toBe('ACTIVE');
  expect(await afterReport('DOWN', randomUUID())).toBe('ACTIVE');
  await alice.floatingIps.update(id, { port_id: null });
  expect(await afterReport('ACTIVE')).toBe('DOWN');
});

it('gives an interface driver the networks that it names', async () => {
  expect(await call('get_networks', { filters: { id: [outside.id] }, fields: ['mtu'] })).toEqual([{ mtu: 1500 }]);
  expect(await call('get_service_plugin_list', {})).toEqual(expect.arrayContaining(['L3_ROUTER_NAT', 'VPN']));
});

it.each([
  ['sync_routers', { host: 'nowhere' }, 'AgentNotFoundByTypeHost'],
  ['sync_routers', { host: 'one', router_ids: ['east'] }, 'TypeError'],
  ['update_floatingip_statuses', { router_id: randomUUID(), fip_statuses: { [randomUUID()]: 'UP' } }, 'TypeError'],
  ['update_ha_routers_states', { host: 'one', states: ['active'] }, 'TypeError'],
  ['get_agent_gateway_port', { host: 'one' }, 'TypeError'],
  ['get_networks', { filters: { name: ['public'] } }, 'TypeError'],
])('refuses a bad call of %s', async (method, args, type) => {
  await expect(call(method, args)).rejects.toMatchObject({ type });
});

describe('VPN', () => {
  const servicesOn = (host) => api.call('ipsec_driver', 'get_vpn_services_on_host', { host });
  const addressOf = (router) => router.external_gateway_info.external_fixed_ips[0].ip_address;

  it("runs on the router's SNAT host, and leaves PENDING_CREATE on a report that lacks the flag", async () => {
    await using _snat = await node('snat');
    await using _compute = await node('compute', 'dvr');
    const { alice, router, serverOn, vpnConnection } = await routedByAgents(api, outside, { distributed: true });
    await serverOn('compute');
    const { service, connection } = await vpnConnection();

    expect(service).toMatchObject({ status: 'PENDING_CREATE', external_v4_ip: addressOf(router) });
    expect(await servicesOn('compute')).toEqual([]);
    expect(await servicesOn('snat')).toMatchObject([
      { id: service.id, ipsec_site_connections: [{ local_cidrs: ['10.0.0.0/24'], external_ip: addressOf(router) }] },
    ]);

    const report = { status: 'ACTIVE', updated_pending_status: false };
    const status = [{ id: service.id, ...report, ipsec_site_connections: { [connection.id]: report } }];
    await api.call('ipsec_driver', 'update_status', { status });

    expect((await alice.vpnServices.show(service)).status).toBe('ACTIVE');
    expect((await alice.siteConnections.show(connection)).status).toBe('ACTIVE');
  });

  it("keeps the router's gateway and mode, and follows the gateway's address", async () => {
    const { network, subnet } = await api.externalNetwork();
    const { alice, router, vpnConnection } = await routedByAgents(api, network, { admin_state_up: false });
    const { service } = await vpnConnection();
    const externalIp = async () => (await alice.vpnServices.show(service)).external_v4_ip;

    for (const patch of [{ external_gateway_info: {} }, { distributed: true }])
      await expect(admin.routers.update(router, patch)).rejects.toFailWith(409, 'RouterInUse');

    const [first, second] = [251, 252].map((last) => [{ ip_address: subnet.cidr.replace('0/24', last) }]);
    await admin.routers.update(router, {
      external_gateway_info: { network_id: network.id, external_fixed_ips: first },
    });
    expect(await externalIp()).toBe(first[0].ip_address);
    const [gateway] = await admin.ports.list({ device_id: router.id, network_id: network.id });
    await admin.ports.update(gateway, { fixed_ips: second });
    expect(await externalIp()).toBe(second[0].ip_address);
  });
});
