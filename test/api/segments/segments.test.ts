import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();
const admin = api.admin();

const unusedPhysnet = () => `rack${api.nextNumber()}`;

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
  it("must carry its network's MTU, and is not for members to see", async () => {
    const alice = api.member('alice');
    const { network, near } = await routedNetwork(alice);

    await expect(admin.segments.create({ network_id: network.id, network_type: 'geneve' })).rejects.toFailWith(
      400,
      'InvalidInput',
      'mtu',
    );
    await expect(alice.segments.show(near)).rejects.toHaveStatus(404);
  });

  it('stays while a subnet or a bound port is on it', async () => {
    const { far, farSubnet } = await routedNetwork(admin);
    await expect(admin.segments.delete(far)).rejects.toFailWith(409, 'SegmentInUse', farSubnet.id);

    const network = await admin.networks.create();
    const port = await admin.portOn(network, { 'binding:host_id': 'compute1' });
    const [segment] = await admin.segments.list({ network_id: network.id });
    await expect(admin.segments.delete(segment)).rejects.toFailWith(409, 'SegmentInUse', port.id);
  });
});

describe('a routed network', () => {
  it('keeps a port on the segment of its address', async () => {
    const { network, nearSubnet, farSubnet } = await routedNetwork(admin);
    const on = (...subnets) => admin.portOn(network, { fixed_ips: subnets.map(({ id }) => ({ subnet_id: id })) });
    const port = await on(farSubnet);

    await expect(on(nearSubnet, farSubnet)).rejects.toFailWith(400, 'FixedIpsSubnetsNotOnSameSegment');
    await expect(admin.ports.update(port, { 'binding:host_id': 'compute1' })).rejects.toFailWith(
      409,
      'HostNotCompatibleWithFixedIps',
    );
  });

  it('routes each subnet to the others through its own gateway', async () => {
    const { nearSubnet, farSubnet } = await routedNetwork(admin);
    const own = { destination: '172.16.0.0/16', nexthop: '10.1.0.9' };
    const routesAfter = async (patch) => (await admin.subnets.update(nearSubnet, patch)).host_routes;
    expect(farSubnet.host_routes).toEqual([]);
    expect((await admin.subnets.show(farSubnet)).host_routes).toEqual([
      { destination: '10.1.0.0/24', nexthop: '10.2.0.1' },
    ]);

    expect(await routesAfter({ host_routes: [own] })).toEqual([
      { destination: '10.2.0.0/24', nexthop: '10.1.0.1' },
      own,
    ]);
    expect(await routesAfter({ gateway_ip: '192.0.2.1' })).toEqual([
      { destination: '10.2.0.0/24', nexthop: '192.0.2.1' },
      own,
    ]);

    await admin.subnets.delete(farSubnet);
    expect((await admin.subnets.show(nearSubnet)).host_routes).toEqual([own]);
  });

  it('has a subnet outside the segments only while that is for routed addresses', async () => {
    const { network } = await routedNetwork(admin);
    const routed = { network_id: network.id, ip_version: 4, cidr: '10.3.0.0/24', service_types: ['network:routed'] };
    const subnet = await admin.subnets.create(routed);

    await expect(admin.subnets.update(subnet, { service_types: [] })).rejects.toFailWith(
      400,
      'SubnetsNotAllAssociatedWithSegments',
    );
  });

  it('can be made from a network with one subnet, and then has all its subnets on segments', async () => {
    const { network, subnet } = await admin.networkWithSubnet();
    const [segment] = await admin.segments.list({ network_id: network.id });

    await admin.subnets.update(subnet, { segment_id: segment.id });

    expect((await admin.networks.show(network)).l2_adjacency).toBe(false);
    await expect(admin.subnets.update(subnet, { segment_id: null })).rejects.toFailWith(
      400,
      'SubnetSegmentAssociationChangeNotAllowed',
    );
    const loose = { network_id: network.id, ip_version: 4, cidr: '10.9.0.0/24' };
    await expect(admin.subnets.create(loose)).rejects.toFailWith(400, 'SubnetsNotAllAssociatedWithSegments');
    await admin.subnets.create({ ...loose, service_types: ['network:routed'] });
  });
});

describe('segment ranges', () => {
  const vlans = (physical_network, minimum, maximum, owner?) =>
    admin.segmentRanges.create({
      network_type: 'vlan',
      physical_network,
      minimum,
      maximum,
      shared: !owner,
      project_id: owner?.projectId,
    });
  const networkOn = (physicalNetwork, { projectId }) =>
    admin.networks.create({
      project_id: projectId,
      'provider:network_type': 'vlan',
      'provider:physical_network': physicalNetwork,
    });
  const idOf = (network) => network['provider:segmentation_id'];

  it('serve a project from its own first, and others never from it', async () => {
    const [alice, bob, physnet] = [api.member('alice'), api.member('bob'), unusedPhysnet()];
    await expect(networkOn(physnet, bob)).rejects.toFailWith(400, 'InvalidInput');
    await vlans(physnet, 10, 10, alice);
    await expect(networkOn(physnet, bob)).rejects.toFailWith(503, 'NoNetworkAvailable');
    await vlans(physnet, 20, 20);

    expect([idOf(await networkOn(physnet, alice)), idOf(await networkOn(physnet, alice))]).toEqual([10, 20]);
  });

  it("cut a project's ids out of the configured ones", async () => {
    const range = await admin.segmentRanges.create({ network_type: 'vxlan', minimum: 1, maximum: 1999, shared: false });

    const network = await admin.networks.create({
      project_id: api.member('bob').projectId,
      'provider:network_type': 'vxlan',
    });

    await admin.networks.delete(network);
    // Other tests' networks may have ids in the range, which the API would then keep.
    await api.sql(
      'DELETE FROM standardattributes WHERE id = (SELECT standard_attr_id FROM network_segment_ranges WHERE id = ?)',
      range.id,
    );
    expect(idOf(network)).toBe(2000);
  });

  it('hand out low ids first', async () => {
    const physnet = unusedPhysnet();
    await vlans(physnet, 1, 4094);

    const networks = await Promise.all([1, 2, 3].map(() => networkOn(physnet, admin)));

    expect(Math.max(...networks.map(idOf))).toBeLessThanOrEqual(128);
  });

  it('keep the ids in use, and do not overlap', async () => {
    const [alice, physnet] = [api.member('alice'), unusedPhysnet()];
    const range = await vlans(physnet, 10, 10, alice);
    const network = await networkOn(physnet, alice);

    expect(await admin.segmentRanges.update(range, { maximum: 12 })).toMatchObject({
      used: { 10: alice.projectId },
      available: [11, 12],
    });
    await expect(admin.segmentRanges.update(range, { minimum: 11 })).rejects.toHaveStatus(409);
    await expect(admin.segmentRanges.delete(range)).rejects.toFailWith(409, 'NetworkSegmentRangeReferencedByProject');
    await expect(vlans(physnet, 12, 20)).rejects.toFailWith(409, 'NetworkSegmentRangeOverlaps', range.id);
    await expect(vlans(physnet, 4000, 4095)).rejects.toFailWith(400, 'NetworkVlanRangeError');

    await admin.networks.delete(network);
    await admin.segmentRanges.delete(range);
  });
});
