import { eventually, sharedCloud } from '@deuteron/testing';

const cloud = await sharedCloud();
const admin = cloud.admin();

const unusedPhysnet = () => `rack${cloud.nextNumber()}`;

/** The chassis reach the near segment, and none reaches the far one. */
async function routedNetwork(owner) {
  const project_id = owner.projectId;
  const network = await admin.networks.create({
    project_id,
    'provider:network_type': 'vlan',
    'provider:physical_network': 'public',
  });
  const network_id = network.id;
  const [near] = await admin.segments.list({ network_id });
  const far = await admin.segments.create({ network_id, network_type: 'flat', physical_network: unusedPhysnet() });
  const [nearSubnet, farSubnet] = await admin.subnets.createMany([
    { project_id, network_id, ip_version: 4, cidr: '10.1.0.0/24', segment_id: near.id },
    { project_id, network_id, ip_version: 4, cidr: '10.2.0.0/24', segment_id: far.id },
  ]);
  return { network, near, far, nearSubnet, farSubnet };
}

describe('a segment', () => {
  it('has a localnet port, and holds its physical network, until it is deleted', async () => {
    const network = await admin.networks.create();
    const attributes = { network_id: network.id, network_type: 'flat', physical_network: unusedPhysnet() };
    const segment = await admin.segments.create(attributes);
    const localnets = () => cloud.northbound.rows('Logical_Switch_Port', { name: `provnet-${segment.id}` });

    expect(await localnets()).toMatchObject([{ options: { network_name: attributes.physical_network } }]);
    await expect(admin.segments.create(attributes)).rejects.toFailWith(409, 'FlatNetworkInUse');

    await admin.segments.delete(segment);
    expect(await localnets()).toEqual([]);
    await admin.segments.create(attributes);
  });
});

describe('a routed network', () => {
  it('gives a port its address once its host is known', async () => {
    const alice = cloud.member('alice');
    const { network, nearSubnet } = await routedNetwork(alice);
    const port = await alice.portOn(network);
    expect(port).toMatchObject({ ip_allocation: 'deferred', fixed_ips: [] });

    await expect(admin.ports.update(port, { 'binding:host_id': 'elsewhere' })).rejects.toFailWith(
      409,
      'HostNotConnectedToAnySegment',
    );
    const { fixed_ips } = await admin.ports.update(port, { 'binding:host_id': 'compute1' });

    expect(fixed_ips).toMatchObject([{ subnet_id: nearSubnet.id }]);
    expect((await cloud.northbound.portOf(port)).external_ids['neutron:cidrs']).toBe(`${fixed_ips[0].ip_address}/24`);
  });
});

describe('segment ranges', () => {
  it('show the configured ones, which cannot be changed', async () => {
    const range = await eventually(async () => {
      const ranges = await admin.segmentRanges.list({ physical_network: 'foo', default: true });
      expect(ranges).toMatchObject([{ network_type: 'vlan', minimum: 1, maximum: 10, shared: true }]);
      return ranges[0];
    });

    await expect(admin.segmentRanges.delete(range)).rejects.toFailWith(400, 'NetworkSegmentRangeDefaultReadOnly');
  });
});
