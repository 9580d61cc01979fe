import { eventually, type TestCloud } from '@deuteron/testing';
import { routedByAgents } from '../../../support/l3-routers.ts';
import { rpcAgent } from '../../../support/stand-ins/rpc-agent.ts';

export function diagnosisScenarios(cloud: TestCloud) {
  async function explain(kind: string, { id }) {
    await cloud.settled();
    return cloud.ask('explain', kind, id);
  }
  const linksOf = ({ links }) => links.map(({ link }) => link).join(' ');
  const silence = (host: string, type: string) =>
    cloud.sql(
      'UPDATE agents SET heartbeat_timestamp = UTC_TIMESTAMP() - INTERVAL 15 MINUTE WHERE host = ? AND agent_type = ?',
      host,
      type,
    );
  const wire = (agent, ports) =>
    agent.call('update_device_list', { devices_up: ports.map(({ id }) => id), devices_down: [] }, '1.9');

  it('says why a port cannot be bound, in explain, status and the log', async () => {
    await using agent = await rpcAgent(cloud, 'ovs', 'narrow1', { configurations: { bridge_mappings: {} } });
    await using dead = await rpcAgent(cloud, 'ovs', 'silent1');
    await silence(dead.host, 'Open vSwitch agent');
    const { network } = await cloud.externalNetwork();
    const portOn = async (host) => cloud.bind(await cloud.admin().portOn(network), host);
    const ports = await Promise.all(['narrow1.example.org', dead.host, agent.host].map(portOn));

    const [status, misnamed, silent, unmapped] = await Promise.all([
      cloud.ask('status', agent.host),
      ...ports.map((port) => explain('port', port)),
    ]);

    expect(misnamed).toMatchObject({ code: 1, fault: { link: 'agent', cause: 'no_agent' } });
    expect(misnamed.fault.detail).toContain('but there is one on narrow1');
    expect(silent.fault).toMatchObject({ cause: 'dead_agent', remedy: expect.stringContaining('--host silent1') });
    expect(unmapped.fault).toMatchObject({ cause: 'unmapped_physical_network' });
    expect(status).toMatchObject({
      code: 1,
      faults: [{ cause: 'binding_failed', detail: '1 port could not be bound on narrow1' }],
    });
    expect(cloud.service('api-gateway').log()).toMatch(
      new RegExp(`${ports[2].id}.*"cause":"the Open vSwitch agent of narrow1 lacks \\w+ in bridge_mappings`),
    );
    for (const port of ports) await cloud.admin().ports.delete(port);
  });

  it('follows a port through its blocks to Nova', async () => {
    await using ovs = await rpcAgent(cloud, 'ovs', 'blocked1');
    await using dhcp = await rpcAgent(cloud, 'dhcp', 'blocked1');
    // Ports wait for DHCP only once rpc-server has noticed the cloud's first such agent.
    await eventually(async () =>
      expect(await cloud.sql("SELECT 1 FROM deuteron_leases WHERE name = 'rpc-agents-served'")).toHaveLength(1),
    );
    const alice = cloud.member('alice');
    const port = await cloud.bind(await alice.portOn((await alice.networkWithSubnet()).network), ovs.host);
    expect((await explain('port', port)).fault).toMatchObject({ link: 'interface', cause: 'not_plugged' });

    await wire(ovs, [port]);
    expect((await explain('port', port)).fault).toMatchObject({
      cause: 'provisioning_blocked',
      detail: expect.stringContaining('the DHCP agent of blocked1'),
    });

    await dhcp.call('dhcp_ready_on_ports', { port_ids: [port.id] }, '1.5');
    const working = await explain('port', port);
    expect(working).toMatchObject({ code: 0, fault: null });
    expect(linksOf(working)).toBe('database outbox agent binding interface status nova');
    const changes = await cloud
      .service('rpc-server')
      .metric('deuteron_port_status_changes_total', { status: 'ACTIVE' });
    expect(changes).toBeGreaterThan(0);
  });

  it('names a VRRP router without a host, with no active one and with two', async () => {
    const { network: outside } = await cloud.externalNetwork();
    const { alice, router, serverOn, floatingIp, vpnConnection } = await routedByAgents(cloud, outside, { ha: true });
    const [unhosted, drawn] = await Promise.all([explain('router', router), cloud.ask('topology', alice.projectId)]);
    expect(unhosted.fault).toMatchObject({
      cause: 'no_agent',
      detail: expect.stringContaining('no L3 agent is alive'),
    });
    expect(drawn.routers).toContainEqual(expect.objectContaining({ id: router.id, fault: 'no agent' }));

    await using ovs = await rpcAgent(cloud, 'ovs', 'vrrp1');
    await using _ovs2 = await rpcAgent(cloud, 'ovs', 'vrrp2');
    await using one = await rpcAgent(cloud, 'l3', 'vrrp1');
    await using two = await rpcAgent(cloud, 'l3', 'vrrp2');
    const says = (agent, state) => agent.call('update_ha_routers_states', { states: { [router.id]: state } }, '1.5');
    for (const agent of [one, two]) {
      const id = (await cloud.admin().collection('agents').list({ host: agent.host, agent_type: 'L3 agent' }))[0].id;
      await cloud.admin().send('POST', `agents/${id}/l3-routers`, { body: { router_id: router.id } });
      await agent.call('sync_routers', { router_ids: [router.id] });
    }
    expect((await explain('router', router)).fault).toMatchObject({
      cause: 'no_active_host',
      detail: expect.stringContaining('the VRRP port of vrrp1'),
    });

    await says(two, 'active');
    await says(one, 'active');
    const [split, status] = await Promise.all([explain('router', router), cloud.ask('status')]);
    expect(split.fault).toMatchObject({ cause: 'several_active_hosts', detail: 'vrrp1 and vrrp2 are active at once' });
    expect(status.faults).toContainEqual(expect.objectContaining({ link: 'routers', cause: 'several_active_hosts' }));
    await eventually(async () => {
      const labels = { trouble: 'several_active_hosts' };
      expect(await cloud.service('maintenance').metric('deuteron_l3_agent_routers_in_trouble', labels)).toBe(1);
    });

    await says(two, 'standby');
    const server = await serverOn('vrrp1');
    await wire(ovs, [server, ...(await cloud.admin().ports.list({ device_id: router.id }))]);
    const [floating, { connection }] = await Promise.all([floatingIp({ port_id: server.id }), vpnConnection()]);
    const [ofFloatingIp, ofVpn] = await Promise.all([explain('floatingip', floating), explain('vpn', connection)]);
    expect(linksOf(ofFloatingIp)).toBe('database outbox router port status');
    expect(ofFloatingIp.fault).toMatchObject({ cause: 'not_set_up' });
    expect(linksOf(ofVpn)).toBe('database outbox router agent tunnel');
    expect(ofVpn.fault).toMatchObject({ cause: 'tunnel_down' });
  });

  it("follows a distributed router's floating IP to its port's own host", async () => {
    await using snat = await rpcAgent(cloud, 'ovs', 'snat1');
    await using l3 = await rpcAgent(cloud, 'l3', 'snat1');
    await using compute = await rpcAgent(cloud, 'ovs', 'inland1', { configurations: { bridge_mappings: {} } });
    await using _dvr = await rpcAgent(cloud, 'l3', 'inland1', { configurations: { agent_mode: 'dvr' } });
    const { network: outside } = await cloud.externalNetwork();
    const { router, serverOn, floatingIp } = await routedByAgents(cloud, outside, { distributed: true });
    const server = await serverOn(compute.host);
    await l3.call('sync_routers', { router_ids: [router.id] });
    await wire(snat, await cloud.admin().ports.list({ device_id: router.id }));
    await wire(compute, [server]);
    const floating = await floatingIp({ port_id: server.id });

    const [ofRouter, ofFloatingIp] = await Promise.all([explain('router', router), explain('floatingip', floating)]);

    expect(ofRouter.fault).toBeNull();
    expect(linksOf(ofRouter)).toBe('database outbox agent gateway interface snat distributed');
    expect(ofFloatingIp.fault).toMatchObject({ link: 'agent', cause: 'unmapped_physical_network' });
  });
}
