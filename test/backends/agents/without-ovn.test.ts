import { eventually, startCloud } from '@deuteron/testing';
import { connect } from 'amqplib';
import { rpcAgent } from '../../support/stand-ins/rpc-agent.ts';

const cloud = await startCloud({
  ovn: false,
  config: {
    DEFAULT: { agent_down_time: 600, service_plugins: 'qos,segments,log' },
    ovn: { ovn_metadata_enabled: true },
  },
});
const [admin, nova] = [cloud.admin(), cloud.novaUser()];

const pci_slot = '0000:03:10.1';
const ON_SRIOV1 = {
  'binding:host_id': 'sriov1',
  'binding:vnic_type': 'direct',
  'binding:profile': { pci_slot, pci_vendor_info: '8086:10ed', physical_network: 'foo' },
};
const plugsOf = (port) => cloud.nova.eventNamesFor(port).filter((name) => name === 'network-vif-plugged');

it('has every service ready, and leaves nothing for OVN', async () => {
  const { network } = await admin.networkWithSubnet();
  await cloud.settled();

  for (const { healthUrl } of cloud.services) expect((await fetch(new URL('/readyz', healthUrl))).status).toBe(200);
  expect(await cloud.deuteron('status')).toMatchObject({ code: 0 });
  expect(await admin.ports.list({ network_id: network.id })).toEqual([]);
  expect(await cloud.sql("SELECT id FROM deuteron_outbox WHERE destination = 'ovn'")).toEqual([]);
});

it('offers no packet logs, which only OVN writes', async () => {
  const aliases = (await admin.collection('extensions').list()).map(({ alias }) => alias);

  expect(aliases).toContain('qos');
  expect(aliases).not.toContain('logging');
});

it('tells Nova once of a port that is reported twice, and again after it was unbound and bound', async () => {
  await using agent = await rpcAgent(cloud, 'sriov', 'sriov1');
  const server = { device_id: crypto.randomUUID(), device_owner: 'compute:nova' };
  const port = await admin.portOn(await admin.networks.create({}), server);
  await nova.ports.update(port, ON_SRIOV1);
  const reportUp = () => agent.call('update_device_up', { device: [port.mac_address, pci_slot] }, '1.9');

  await reportUp();
  await reportUp();
  await cloud.settled();
  expect(await admin.ports.show(port)).toMatchObject({ status: 'ACTIVE' });
  expect(plugsOf(port)).toHaveLength(1);

  await nova.ports.update(port, { 'binding:host_id': '' });
  await nova.ports.update(port, ON_SRIOV1);
  await reportUp();
  await eventually(() => expect(plugsOf(port)).toHaveLength(2));
});

it("takes a network's zones from the DHCP agents", async () => {
  await using _agent = await rpcAgent(cloud, 'dhcp', 'dhcp1');
  await cloud.sql("UPDATE agents SET availability_zone = 'east' WHERE host = 'dhcp1'");
  const inZone = (zone) => admin.networks.create({ availability_zone_hints: [zone] });

  await expect(inZone('west')).rejects.toFailWith(404, 'AvailabilityZoneNotFound');
  const network = await inZone('east');
  expect(network.availability_zones).toEqual([]);

  await admin.subnets.create({ network_id: network.id, cidr: '10.9.0.0/24', ip_version: 4 });
  await eventually(async () => expect((await admin.networks.show(network)).availability_zones).toEqual(['east']));
});

it('refuses a network a QoS rule that SR-IOV cannot enforce', async () => {
  const policy = await admin.qosPolicies.create({ name: 'marked' });
  await admin.collection(`qos/policies/${policy.id}/dscp_marking_rules`).create({ dscp_mark: 16 });

  await expect(admin.networks.create({ qos_policy_id: policy.id })).rejects.toFailWith(
    409,
    'QosRuleNotSupportedByNetwork',
  );
});

it("removes a host's segment mappings with its agent", async () => {
  await using _agent = await rpcAgent(cloud, 'sriov', 'sriov2');
  await admin.networks.create({});
  const mappings = () => cloud.sql("SELECT segment_id FROM segmenthostmappings WHERE host = 'sriov2'");
  expect(await mappings()).not.toEqual([]);

  const agents = admin.collection('agents');
  await agents.delete((await agents.list({ host: 'sriov2' }))[0]);

  expect(await mappings()).toEqual([]);
});

it('does not start beside a Neutron that stores heartbeats or reads its queues', async () => {
  await using _agent = await rpcAgent(cloud, 'sriov', 'sriov3');
  expect((await cloud.deuteron('check')).stdout).not.toContain('taking the reports');

  await Promise.all(cloud.services.map((service) => service.stop()));
  await cloud.sql('DELETE FROM deuteron_leases');
  expect((await cloud.deuteron('check')).stdout).toContain('taking the reports');
  await expect(cloud.service('api-gateway').start()).rejects.toThrow(/Neutron seems to run/);

  // Once Neutron's own queue exists, its readers decide, however fresh or old the heartbeats are.
  const neutron = await connect(cloud.vhost.amqpUrl);
  const channel = await neutron.createChannel();
  const { queue } = await channel.assertQueue('q-server-resource-versions');
  await channel.consume(queue, () => undefined);
  await expect(cloud.service('api-gateway').start()).rejects.toThrow(/Neutron still runs.*RPC workers/);
  await neutron.close();

  await Promise.all(cloud.services.map((service) => service.start()));
});
