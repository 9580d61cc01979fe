import { sharedApi } from '@deuteron/testing';
import { recordAgent } from '../../support/stand-ins/recorded-agents.ts';

const api = await sharedApi({ classic: true });
const [admin, nova] = [api.admin(), api.novaUser()];

const networkOfType = (type, more = {}) => admin.networks.create({ 'provider:network_type': type, ...more });

async function boundPort(host, network?, attributes = {}) {
  return api.bind(await nova.portOn(network ?? (await admin.networks.create({})), attributes), host);
}

async function refusalOf(port) {
  const [{ reason }] = await api.sql('SELECT reason FROM deuteron_binding_failures WHERE port_id = ?', port.id);
  return reason;
}

describe('binding', () => {
  it("tells Nova how to plug a port, from the report of the host's agent", async () => {
    const dpdk = {
      datapath_type: 'netdev',
      ovs_capabilities: { iface_types: ['dpdkvhostuserclient'] },
      vhostuser_socket_dir: '/run/vhost',
    };
    await using _plain = await recordAgent(api, 'ovs', 'plain');
    await using _hybrid = await recordAgent(api, 'ovs', 'hybrid', { configurations: { ovs_hybrid_plug: true } });
    await using _fast = await recordAgent(api, 'ovs', 'fast', { configurations: dpdk });
    const usual = {
      connectivity: 'l2',
      port_filter: true,
      datapath_type: 'system',
      bridge_name: 'br-int',
      bound_drivers: { 0: 'openvswitch' },
    };

    expect((await boundPort('plain'))['binding:vif_details']).toEqual({
      ...usual,
      ovs_hybrid_plug: false,
      ovs_create_tap: true,
    });
    expect((await boundPort('hybrid'))['binding:vif_details']).toEqual({ ...usual, ovs_hybrid_plug: true });
    const port = await boundPort('fast');
    expect(port).toMatchObject({
      'binding:vif_type': 'vhostuser',
      'binding:vif_details': { vhostuser_mode: 'server', vhostuser_socket: `/run/vhost/vhu${port.id.slice(0, 11)}` },
    });
  });

  it("plugs a trunk's parent into a bridge of its own", async () => {
    await using _agent = await recordAgent(api, 'ovs', 'trunking');
    const port = await admin.portOn(await admin.networks.create({}));
    const trunk = await admin.trunks.create({ port_id: port.id });

    expect((await api.bind(port, 'trunking'))['binding:vif_details'].bridge_name).toBe(`tbr-${trunk.id.slice(0, 10)}`);
  });

  it('records what a host lacks for a port', async () => {
    await using agent = await recordAgent(api, 'ovs', 'lacking');
    const flat = await networkOfType('flat', { 'provider:physical_network': `storage${api.nextNumber()}` });

    expect(await refusalOf(await boundPort('nowhere'))).toBe('host nowhere has no Open vSwitch agent');
    expect(await refusalOf(await boundPort('lacking', flat))).toMatch(/lacks storage\d+ in bridge_mappings$/);
    expect(await refusalOf(await boundPort('lacking', await networkOfType('gre')))).toMatch(
      /lacks gre in tunnel_types$/,
    );
    expect(await refusalOf(await boundPort('lacking', undefined, { 'binding:vnic_type': 'direct' }))).toMatch(
      /does not plug direct/,
    );
    expect(await boundPort('lacking', await networkOfType('local'))).toMatchObject({ 'binding:vif_type': 'ovs' });
    await agent.die();
    expect(await refusalOf(await boundPort('lacking'))).toBe('the Open vSwitch agent of lacking is dead');
  });

  it('takes a report with values of the wrong type for one without them', async () => {
    const configurations = { bridge_mappings: 'public', tunnel_types: 7, ovs_capabilities: null };
    await using _agent = await recordAgent(api, 'ovs', 'odd', { configurations });

    expect(await refusalOf(await boundPort('odd'))).toMatch(/lacks vxlan in tunnel_types$/);
  });
});

describe('network types', () => {
  it("hands out GRE keys, frees them with their network, and leaves room for GRE's header", async () => {
    const network = await networkOfType('gre');
    const key = { 'provider:segmentation_id': network['provider:segmentation_id'] };

    expect(network.mtu).toBe(1458);
    await expect(networkOfType('gre', key)).rejects.toFailWith(409, 'TunnelIdInUse');
    await admin.networks.delete(network);
    expect(await networkOfType('gre', key)).toMatchObject(key);
  });

  it('gives a local network neither an id nor a physical network', async () => {
    expect(await networkOfType('local')).toMatchObject({ 'provider:segmentation_id': null, mtu: 1500 });
    await expect(networkOfType('local', { 'provider:segmentation_id': 5 })).rejects.toHaveStatus(400);
    await expect(networkOfType('local', { 'provider:physical_network': 'public' })).rejects.toHaveStatus(400);
  });
});

describe('attributes that OVN lacks', () => {
  it("keeps a port's hints, for administrators only", async () => {
    const alice = api.member('alice');
    const port = await alice.portOn(await alice.networks.create({}));
    const steering = (value) => ({ hints: { openvswitch: { other_config: { 'tx-steering': value } } } });

    await expect(alice.ports.update(port, steering('hash'))).rejects.toHaveStatus(403);
    await expect(admin.ports.update(port, steering('other'))).rejects.toHaveStatus(400);
    expect(await admin.ports.update(port, steering('hash'))).toMatchObject(steering('hash'));
    expect(await alice.ports.show(port)).not.toHaveProperty('hints');
    expect(await admin.ports.update(port, { hints: null })).toMatchObject({ hints: null });
  });

  it("lets an integrator, but no member, set a port's data plane status", async () => {
    const alice = api.member('alice');
    const integrator = api.user({
      name: 'monitor',
      projectId: alice.projectId,
      roles: ['member', 'reader', 'data_plane_integrator'],
    });
    const port = await alice.portOn(await alice.networks.create({}));

    expect(port.data_plane_status).toBeNull();
    await expect(alice.ports.update(port, { data_plane_status: 'DOWN' })).rejects.toHaveStatus(403);
    await integrator.ports.update(port, { data_plane_status: 'DOWN' });
    expect(await alice.ports.show(port)).toMatchObject({ data_plane_status: 'DOWN' });
  });
});
