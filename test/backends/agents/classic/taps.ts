import { eventually, type TestCloud } from '@deuteron/testing';
import { rpcAgent } from '../../../support/stand-ins/rpc-agent.ts';

async function tappingNode(cloud: TestCloud, host: string) {
  const agent = await rpcAgent(cloud, 'ovs', host, { topics: ['n-taas_agent'] });
  const alice = cloud.member('alice');
  const network = await alice.networks.create();
  const [source, sink] = await Promise.all([alice.portOn(network), alice.portOn(network)]);
  const tell = (method, args = {}) => agent.call(method, args, '1.0', 'n-taas-plugin');
  return {
    ...agent,
    alice,
    source,
    sink,
    tell,
    say: (kind, { id }, status) => tell(`set_tap_${kind}_status`, { msg: { id }, status }),
    async boot({ id }) {
      await cloud.admin().ports.update(id, { 'binding:host_id': host, device_owner: 'compute:nova' });
      await agent.call('update_device_list', { devices_up: [id], devices_down: [] }, '1.9');
    },
    /** The message of the last such cast about the tap. */
    told: (verb, kind, { id }) =>
      eventually(() => {
        const cast = agent
          .heard(`${verb}_tap_${kind}`)
          .findLast((args) => args[`tap_${kind}_msg`][`tap_${kind}`].id === id);
        expect(cast).toMatchObject({ host });
        return cast[`tap_${kind}_msg`];
      }),
  };
}

export function tapScenarios(cloud: TestCloud) {
  it('sends a service and a flow once their ports are up, and keeps both until the agent has removed the flow', async () => {
    await using node = await tappingNode(cloud, 'tapped1');
    const { alice, source, sink } = node;
    const service = await alice.tapServices.create({ port_id: sink.id });
    const flow = await alice.tapFlows.create({ tap_service_id: service.id, source_port: source.id, direction: 'BOTH' });
    const statuses = async () =>
      [...(await alice.tapServices.list()), ...(await alice.tapFlows.list())].map((tap) => tap.status);
    expect(await statuses()).toEqual(['DOWN', 'DOWN']);

    await Promise.all([node.boot(source), node.boot(sink)]);

    const { taas_id, port } = await node.told('create', 'service', service);
    expect(port).toMatchObject({ id: sink.id, 'binding:vnic_type': 'normal' });
    expect(taas_id).toBeGreaterThanOrEqual(3900);
    expect(await node.told('create', 'flow', flow)).toMatchObject({
      taas_id,
      tap_flow: { direction: 'BOTH' },
      port_mac: source.mac_address,
      tap_service_port: { id: sink.id },
      tf_nw: { network_type: 'vxlan', physical_network: null },
    });
    await Promise.all([node.say('service', service, 'ACTIVE'), node.say('flow', flow, 'ACTIVE')]);
    expect(await statuses()).toEqual(['ACTIVE', 'ACTIVE']);

    await alice.tapServices.delete(service);

    expect(await node.told('delete', 'flow', flow)).toMatchObject({ taas_id, port: { id: source.id } });
    expect(await node.told('delete', 'service', service)).toMatchObject({ taas_id });
    await node.say('flow', flow, 'ACTIVE');
    await node.say('service', service, 'INACTIVE');
    expect(await statuses()).toEqual(['PENDING_DELETE', 'PENDING_DELETE']);
    await node.say('flow', flow, 'INACTIVE');
    expect(await statuses()).toEqual([]);
  });

  it('sends a mirror again to an agent that has restarted, and removes every tap with its port', async () => {
    await using node = await tappingNode(cloud, 'tapped2');
    const { alice, source, sink } = node;
    await node.boot(source);
    const tunnel = { port_id: source.id, remote_ip: '192.0.2.9', mirror_type: 'gre' };
    await expect(alice.tapMirrors.create({ ...tunnel, directions: { BOTH: 1 } })).rejects.toFailWith(
      400,
      'BadRequest',
      /BOTH/,
    );
    const mirror = await alice.tapMirrors.create({ ...tunnel, directions: { IN: '7' } });
    const service = await alice.tapServices.create({ port_id: sink.id });
    const flow = await alice.tapFlows.create({ tap_service_id: service.id, source_port: source.id, direction: 'IN' });
    await node.told('create', 'flow', flow);
    await cloud.settled();
    node.casts.length = 0;

    await node.tell('sync_tap_resources', { sync_tap_res: { host_id: node.host } });
    expect(await node.told('create', 'mirror', mirror)).toMatchObject({
      tap_mirror: { ...tunnel, directions: { IN: '7' } },
    });

    await cloud.admin().ports.delete(source);
    expect(await node.told('delete', 'mirror', mirror)).toMatchObject({ port: { mac_address: source.mac_address } });
    await node.told('delete', 'flow', flow);
    await alice.ports.delete(sink);
    for (const taps of [alice.tapMirrors, alice.tapFlows, alice.tapServices]) expect(await taps.list()).toEqual([]);
  });

  it("keeps a network's owner from tapping another project's port on it, and one project from taking every VLAN", async () => {
    const [alice, bob] = [cloud.member('alice'), cloud.member('bob')];
    const network = await alice.networks.create();
    const theirs = await cloud.admin().portOn(network, { project_id: bob.projectId });
    const own = { port_id: (await alice.portOn(network)).id };
    const service = await alice.tapServices.create(own);

    const flow = { tap_service_id: service.id, source_port: theirs.id, direction: 'BOTH' };
    await expect(alice.tapFlows.create(flow)).rejects.toFailWith(403, 'PortDoesNotBelongToTenant');
    await expect(alice.tapServices.createMany(Array(10).fill(own))).rejects.toFailWith(
      400,
      'BadRequest',
      /max_tap_services/,
    );
  });
}
