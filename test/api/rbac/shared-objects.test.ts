// What two projects on one network cannot do to each other.
import { sharedApi } from '@deuteron/testing';
import { attach } from '../../support/routers.ts';

const api = await sharedApi();
const admin = api.admin();

const share = (owner, object_type, object, guest) =>
  owner.rbacPolicies.create({
    object_type,
    object_id: object.id,
    action: 'access_as_shared',
    target_tenant: guest.projectId,
  });

async function sharedNetwork(networkAttributes = {}) {
  const [owner, guest] = [api.member('owner'), api.member('guest')];
  const { network, subnet } = await owner.networkWithSubnet({ cidr: '10.0.0.0/24' }, networkAttributes);
  await share(owner, 'network', network, guest);
  return { owner, guest, network, subnet };
}

describe("a system port's role", () => {
  it.each([{ device_owner: 'ovn-lb-hm:distributed', device_id: 'ovn-lb-hm-1' }, { device_id: 'reserved_dhcp_port' }])(
    "is the network's owner's to give with %j",
    async (identity) => {
      const { owner, guest, network } = await sharedNetwork();
      await expect(guest.portOn(network, identity)).rejects.toFailWith(403, 'PolicyNotAuthorized');
      await expect(guest.ports.update(await guest.portOn(network), identity)).rejects.toHaveStatus(403);
      expect(await owner.portOn(network, identity)).toMatchObject(identity);
    },
  );

  it("does not come with the id of another project's router", async () => {
    const [alice, bob] = [api.member('alice'), api.member('bob')];
    const [router, network] = await Promise.all([alice.routers.create(), bob.networks.create()]);
    const gateway = { device_owner: 'network:router_gateway', device_id: router.id };
    await expect(bob.portOn(network, gateway)).rejects.toFailWith(409, 'DeviceIDNotOwnedByTenant');
  });
});

it('takes another spelling of a project for another project, and still finds a project by its index', async () => {
  const [owner, bob] = [api.member('owner'), api.member('bob')];
  const network = await owner.networks.create();
  await share(owner, 'network', network, { projectId: bob.projectId.toUpperCase() });
  await expect(bob.networks.show(network)).rejects.toHaveStatus(404);
  await expect(share(owner, 'network', network, bob)).rejects.toFailWith(409, 'DuplicateRbacPolicy');

  for (const condition of ['= BINARY ?', "IN (BINARY ?, 'other')"]) {
    const [plan] = await api.sql(`EXPLAIN SELECT * FROM ports WHERE project_id ${condition}`, bob.projectId);
    expect(plan.possible_keys).toContain('project_id');
  }
});

describe("another project's object", () => {
  it("cannot be put in a trunk by the network's owner, only by an administrator", async () => {
    const { owner, guest, network } = await sharedNetwork();
    const [own, theirs] = await Promise.all([owner.portOn(network), guest.portOn(network)]);
    const sub_ports = [{ port_id: theirs.id, segmentation_type: 'vlan', segmentation_id: 5 }];

    await expect(owner.trunks.create({ port_id: theirs.id })).rejects.toFailWith(403, 'PolicyNotAuthorized');
    await expect(owner.trunks.create({ port_id: own.id, sub_ports })).rejects.toHaveStatus(403);
    const trunk = await owner.trunks.create({ port_id: own.id });
    await expect(owner.trunks.act(trunk, 'add_subports', { sub_ports })).rejects.toHaveStatus(403);

    await admin.trunks.act(trunk, 'add_subports', { sub_ports });
    await owner.trunks.delete(trunk);
    await guest.ports.delete(theirs);
  });

  it('is not logged by a project that it is only shared with', async () => {
    const [owner, guest] = [api.member('owner'), api.manager('guest')];
    const group = await owner.securityGroups.create();
    await share(owner, 'security_group', group, guest);
    const log = { resource_type: 'security_group', resource_id: group.id };
    await expect(guest.logs.create(log)).rejects.toFailWith(403, 'PolicyNotAuthorized', 'target_id');
  });

  it("does not carry a floating IP's traffic: a guest's router is passed over", async () => {
    const { owner, guest, network, subnet } = await sharedNetwork();
    const { network: outside } = await api.externalNetwork();
    const withGateway = { external_gateway_info: { network_id: outside.id } };
    const guests = await guest.routers.create(withGateway);
    await attach(guest, guests, { port_id: (await guest.portOn(network)).id });
    const floatingIpFor = async (user) =>
      user.floatingIps.create({ floating_network_id: outside.id, port_id: (await user.portOn(network)).id });

    await expect(floatingIpFor(owner)).rejects.toFailWith(404, 'ExternalGatewayForFloatingIPNotFound');
    expect((await floatingIpFor(guest)).router_id).toBe(guests.id);

    const owners = await owner.routers.create(withGateway);
    await attach(owner, owners, { subnet_id: subnet.id });
    expect((await floatingIpFor(guest)).router_id).toBe(owners.id);
  });
});

it('keeps the SNAT and the QoS policy that an administrator set when a member repeats or moves the gateway', async () => {
  const alice = api.member('alice');
  const [{ network: outside }, { network: other }] = [await api.externalNetwork(), await api.externalNetwork()];
  const router = await alice.routers.create();
  const policy = await admin.qosPolicies.create();
  const set = { network_id: outside.id, enable_snat: false, qos_policy_id: policy.id };
  const { external_gateway_info: imposed } = await admin.routers.update(router, { external_gateway_info: set });
  const gateways = (action, ...networks) =>
    alice.routers.act(router, action, {
      router: { external_gateways: networks.map(({ id }) => ({ network_id: id })) },
    });
  const gateway = async () => (await admin.routers.show(router)).external_gateway_info;

  await alice.routers.update(router, { external_gateway_info: { network_id: outside.id } });
  expect(await gateway()).toEqual(imposed);
  await gateways('update_external_gateways', outside, other);
  expect(await gateway()).toEqual(imposed);
  await gateways('remove_external_gateways', outside);
  expect(await gateway()).toMatchObject({ ...set, network_id: other.id });
  await alice.routers.update(router, { external_gateway_info: { network_id: outside.id } });
  expect(await gateway()).toMatchObject(set);
});
