import { eventually, type TestCloud } from '@deuteron/testing';
import { routedByAgents } from '../../../support/l3-routers.ts';
import { detach } from '../../../support/routers.ts';
import { rpcAgent } from '../../../support/stand-ins/rpc-agent.ts';

/** A host whose L3 agent learns of routers only as a real one does: it reads those that a cast names. */
async function l3Node(cloud: TestCloud, host: string, agent_mode = 'dvr_snat') {
  const routers = new Map();
  const arp = new Map();
  let work = Promise.resolve();
  const read = (router_ids) => l3.call('sync_routers', { router_ids });

  async function handle({ method, args }) {
    const { router_id, arp_table } = args.payload ?? args;
    if (method === 'add_arp_entry') arp.set(arp_table.ip_address, arp_table.mac_address);
    if (method === 'del_arp_entry') arp.delete(arp_table.ip_address);
    if (method === 'router_deleted' || method === 'router_removed_from_agent') routers.delete(router_id);
    if (method !== 'routers_updated') return;
    const found = await read(args.routers);
    for (const id of args.routers) routers.delete(id);
    for (const router of found) routers.set(router.id, router);
  }

  const ovs = await rpcAgent(cloud, 'ovs', host);
  const onCast = (cast) => void (work = work.then(() => handle(cast)));
  const l3 = await rpcAgent(cloud, 'l3', host, { configurations: { agent_mode }, onCast });
  return {
    ...l3,
    ovs,
    arp,
    router: ({ id }) => routers.get(id),
    floatingIps: ({ id }) => routers.get(id)?._floatingips.map((each) => each.floating_ip_address),
    expectCurrent: ({ id }) => eventually(async () => expect([routers.get(id) ?? []].flat()).toEqual(await read([id]))),
    async [Symbol.asyncDispose]() {
      await cloud.settled();
      await work;
      await Promise.all([ovs, l3].map((agent) => agent[Symbol.asyncDispose]()));
    },
  };
}

export function l3AgentScenarios(cloud: TestCloud) {
  describe('an L3 agent', () => {
    it('hears of each change to its router', async () => {
      await using node = await l3Node(cloud, 'router1');
      const { network: outside } = await cloud.externalNetwork();
      const { alice, network, subnet, router, floatingIp } = await routedByAgents(cloud, outside);
      const expectRouter = (shape) => eventually(() => expect(node.router(router)).toMatchObject(shape));
      await expectRouter({ _interfaces: [{ 'binding:host_id': 'router1' }] });

      const port = await alice.portOn(network);
      const floating = await floatingIp({ port_id: port.id });
      await expectRouter({ _floatingips: [{ id: floating.id }] });
      await alice.floatingIps.delete(floating);
      await expectRouter({ _floatingips: [] });

      const extra = await cloud
        .admin()
        .subnets.create({ network_id: outside.id, cidr: '203.0.113.0/24', ip_version: 4 });
      await expectRouter({ gw_port: { extra_subnets: [{ gateway_ip: '203.0.113.1' }] } });
      await cloud.admin().subnets.update(extra, { gateway_ip: null });
      await expectRouter({ gw_port: { extra_subnets: [{ gateway_ip: null }] } });
      await alice.networks.update(network, { mtu: 1400 });
      await expectRouter({ _interfaces: [{ mtu: 1400 }] });
      await alice.ports.update(node.router(router)._interfaces[0], { admin_state_up: false });
      await expectRouter({ _interfaces: [{ admin_state_up: false }] });
      await node.expectCurrent(router);

      await detach(alice, router, { subnet_id: subnet.id });
      await alice.routers.delete(router);
      await eventually(() => expect(node.heard('router_deleted')).toContainEqual({ router_id: router.id }));
    });

    it('reads a VRRP router again when its port is wired', async () => {
      await using node = await l3Node(cloud, 'router1');
      const { router } = await routedByAgents(cloud, (await cloud.externalNetwork()).network, { ha: true });
      await cloud.settled();
      await eventually(() => expect(node.router(router)._ha_interface).toMatchObject({ status: 'DOWN' }));

      const devices_up = [node.router(router)._ha_interface.id];
      await node.ovs.call('update_device_list', { devices_up, devices_down: [], agent_id: 'ovs' }, '1.9');

      await eventually(() => expect(node.router(router)._ha_interface).toMatchObject({ status: 'ACTIVE' }));
    });

    it('runs a distributed router, its ARP entries and its floating IPs where the servers are', async () => {
      await using snat = await l3Node(cloud, 'router1');
      await using source = await l3Node(cloud, 'router2', 'dvr');
      await using target = await l3Node(cloud, 'router3', 'dvr');
      const { network: outside } = await cloud.externalNetwork();
      const { alice, router, serverOn, floatingIp } = await routedByAgents(cloud, outside, { distributed: true });
      const [moving, staying] = [await serverOn('router2'), await serverOn('router2')];
      const address = moving.fixed_ips[0].ip_address;
      await eventually(() => expect(source.floatingIps(router)).toEqual([]));
      await eventually(() => expect(snat.arp.get(address)).toBe(moving.mac_address));
      const floating = await floatingIp({ port_id: moving.id });
      await eventually(() => expect(source.floatingIps(router)).toEqual([floating.floating_ip_address]));
      expect(target.casts.filter(({ fanout }) => !fanout)).toEqual([]);

      const bindings = cloud.novaUser().ports.nested(moving, 'bindings');
      await bindings.create({ host: 'router3' });
      await eventually(() => expect(target.floatingIps(router)).toEqual([]));
      await bindings.act('router3', 'activate');
      await bindings.delete('router2');
      await eventually(() =>
        expect([source, target].map((each) => each.floatingIps(router))).toEqual([[], [floating.floating_ip_address]]),
      );

      await cloud.novaUser().ports.delete(staying);
      await eventually(() => expect(source.router(router)).toBeUndefined());
      await target.call('get_agent_gateway_port', { network_id: outside.id }, '1.2');
      await cloud.novaUser().ports.delete(moving);
      await eventually(() => expect(snat.arp.has(address)).toBe(false));
      for (const node of [snat, source, target]) await node.expectCurrent(router);

      await alice.routers.update(router, { external_gateway_info: {} });
      await eventually(() =>
        expect(target.heard('fipnamespace_delete_on_ext_net')).toEqual([{ ext_net_id: outside.id }]),
      );
    });

    it('is reminded of a VPN connection until it reports, unless that is disabled', async () => {
      await using node = await l3Node(cloud, 'router1');
      const { alice, router, vpnConnection } = await routedByAgents(cloud, (await cloud.externalNetwork()).network);
      const { connection } = await vpnConnection({ admin_state_up: false });

      await eventually(() => expect(node.heard('vpnservice_updated').length).toBeGreaterThan(1));

      expect(node.heard('vpnservice_updated')).toContainEqual({ router: { id: router.id } });
      await eventually(async () => expect((await alice.siteConnections.show(connection)).status).toBe('DOWN'));
    });
  });
}
