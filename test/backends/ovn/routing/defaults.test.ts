// These change what all projects share, so they have a cloud of their own.
import { startCloud } from '@deuteron/testing';
import { natRows, routedProject } from '../../../support/routers.ts';

const cloud = await startCloud({
  services: ['api-gateway', 'ovn-translator', 'agent-liveness'],
  config: {
    DEFAULT: { enable_snat_by_default: false, enable_default_route_ecmp: true },
    ovn: { ovn_router_indirect_snat: false },
  },
  chassis: [{ host: 'edge', gateway: true, zones: ['east'] }],
});
const admin = cloud.admin();
const { network: outside } = await cloud.externalNetwork();

it('gives routers the configured defaults, and the zones that they ask for', async () => {
  const { alice, router } = await routedProject(cloud, outside);

  expect(router).toMatchObject({ enable_default_route_ecmp: true, external_gateway_info: { enable_snat: false } });
  expect(await natRows(cloud, router, 'snat')).toEqual([]);
  expect(await alice.routers.create({ availability_zone_hints: ['east'] })).toMatchObject({
    availability_zones: ['east'],
  });
});

it('does not offer the choice of a router without indirect source NAT', async () => {
  const { alice, router, portAt, floatingIp } = await routedProject(cloud, outside);
  const port = await portAt('10.0.0.10');

  await expect(alice.extensions.show('floating-ip-router-writable')).rejects.toHaveStatus(404);
  await expect(floatingIp({ port_id: port.id, router_id: router.id })).rejects.toHaveStatus(400);
});

it('allocates one topology to a project, however many ask at once, and takes it all back', async () => {
  const alice = cloud.member('alice');
  const topologies = alice.collection('auto-allocated-topology', { singular: 'auto_allocated_topology' });
  const dryRun = () => topologies.show('None', { fields: 'dry-run' });
  const owned = async () => ({
    networks: await alice.networks.list({ project_id: alice.projectId }),
    routers: await alice.routers.list(),
  });
  await expect(dryRun()).rejects.toFailWith(409, 'AutoAllocationFailure', 'external network');
  await admin.networks.update(outside, { is_default: true });
  await expect(dryRun()).rejects.toFailWith(409, 'AutoAllocationFailure', 'subnet pool');
  await admin.subnetPools.createMany([
    { name: 'four', prefixes: ['10.64.0.0/24'], default_prefixlen: 24, is_default: true, shared: true },
    { name: 'six', prefixes: ['fd00:64::/48'], default_prefixlen: 64, is_default: true, shared: true },
  ]);
  expect(await dryRun()).toMatchObject({ id: 'dry-run=pass' });

  const replies = await Promise.all([1, 2, 3, 4, 5].map(() => topologies.show(alice.projectId)));

  const { networks, routers } = await owned();
  expect(networks).toMatchObject([{ name: 'auto_allocated_network', admin_state_up: true }]);
  expect(replies.map(({ id }) => id)).toEqual(Array(5).fill(networks[0].id));
  expect(routers).toMatchObject([{ external_gateway_info: { network_id: outside.id } }]);
  expect((await cloud.northbound.routerOf(routers[0])).ports).toHaveLength(3);

  const bob = cloud.member('bob');
  expect(await bob.request('GET', topologies.pathOf(alice.projectId))).toHaveStatus(403);
  expect(await bob.request('GET', topologies.pathOf('None'))).toFailWith(409, 'AutoAllocationFailure');
  expect(await bob.networks.list({ project_id: bob.projectId })).toEqual([]);

  const port = await alice.portOn(networks[0]);
  await expect(topologies.delete('None')).rejects.toFailWith(409, 'NetworkInUse');
  expect((await owned()).routers).toHaveLength(1);
  await alice.ports.delete(port);
  await topologies.delete('None');
  expect(await owned()).toEqual({ networks: [], routers: [] });
});
