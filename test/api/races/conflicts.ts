import { ROUNDS, type Racers } from '../../support/racers.ts';

const SLAAC = { cidr: '2001:db8::/64', ip_version: 6, ipv6_ra_mode: 'slaac', ipv6_address_mode: 'slaac' };

/** For each type that can be shared: its collection, what it is made with, and a guest's way to put it to use. */
const SHAREABLE = {
  network: { collection: 'networks', use: async (_guest, network) => (guest) => guest.portOn(network) },
  security_group: {
    collection: 'securityGroups',
    async use({ networks }, { id }) {
      const network = await networks.create();
      return (guest) => guest.portOn(network, { security_groups: [id] });
    },
  },
  address_group: {
    collection: 'addressGroups',
    async use({ securityGroups }, { id }) {
      const rule = { security_group_id: (await securityGroups.create()).id, direction: 'ingress' };
      return (guest) => guest.securityGroupRules.create({ ...rule, remote_address_group_id: id });
    },
  },
  qos_policy: {
    collection: 'qosPolicies',
    async use({ networks }, { id }) {
      const network = await networks.create();
      return (guest) => guest.networks.update(network, { qos_policy_id: id });
    },
  },
  address_scope: {
    collection: 'addressScopes',
    attributes: { ip_version: 4 },
    async use(_guest, { id }) {
      return (guest) => guest.subnetPools.create({ name: 'pool', prefixes: ['10.8.0.0/16'], address_scope_id: id });
    },
  },
  subnetpool: {
    collection: 'subnetPools',
    attributes: { name: 'pool', prefixes: ['10.9.0.0/16'], default_prefixlen: 24 },
    async use({ networks }, { id }) {
      const network_id = (await networks.create()).id;
      return (guest) => guest.subnets.create({ network_id, ip_version: 4, subnetpool_id: id });
    },
  },
};

/** One request puts an object to use while another takes it away. They change no row in common. */
export function conflicts(racers: Racers): void {
  const { system: api } = racers;
  const admin = api.admin();

  function race(title: string, round: () => Promise<void>) {
    it(title, async () => {
      for (let count = 0; count < ROUNDS; count++) await round();
    });
  }

  /** One succeeds, and the other is told why it cannot. */
  async function expectOneWinner(...contenders: Parameters<Racers['race']>) {
    expect((await racers.race(...contenders)).sort()).toEqual([expect.stringMatching(/^40[0349] /), 'ok']);
  }

  describe.each(Object.entries(SHAREABLE))('a shared %s', (object_type, { collection, attributes, use }) => {
    async function shared() {
      const [owner, bob] = [api.admin(), api.member('bob')];
      const object = await owner[collection].create(attributes);
      const grant = { object_type, object_id: object.id, target_tenant: bob.projectId, action: 'access_as_shared' };
      const [policy, putToUse] = await Promise.all([owner.rbacPolicies.create(grant), use(bob, object)]);
      return { object, policy, using: (at) => putToUse(at(bob)) };
    }

    race('is either used or withdrawn', async () => {
      const { policy, using } = await shared();
      await expectOneWinner(using, (at) => at(admin).rbacPolicies.delete(policy));
    });

    race('is either used or deleted', async () => {
      const { object, using } = await shared();
      await expectOneWinner(using, (at) => at(admin)[collection].delete(object));
    });
  });

  race("a network either gets a stranger's port or stops being shared", async () => {
    const network = await admin.networks.create({ shared: true });

    await expectOneWinner(
      (at) => at(api.member('bob')).portOn(network, { security_groups: [] }),
      (at) => at(admin).networks.update(network, { shared: false }),
    );
  });

  race("a network either gets a router's gateway or stops being external", async () => {
    const alice = api.member('alice');
    const [{ network }, router] = await Promise.all([api.externalNetwork(), alice.routers.create()]);

    await expectOneWinner(
      (at) => at(alice).routers.update(router, { external_gateway_info: { network_id: network.id } }),
      (at) => at(admin).networks.update(network, { 'router:external': false }),
    );
  });

  race('a subnet either gives a port an address or is deleted', async () => {
    const alice = api.member('alice');
    const { network, subnet } = await alice.networkWithSubnet();

    await expectOneWinner(
      (at) => at(alice).portOn(network, { fixed_ips: [{ subnet_id: subnet.id }] }),
      (at) => at(alice).subnets.delete(subnet),
    );
  });

  race('a port either becomes the parent of a trunk or is deleted', async () => {
    const alice = api.member('alice');
    const port = await alice.portOn(await alice.networks.create());

    await expectOneWinner(
      (at) => at(alice).trunks.create({ port_id: port.id }),
      (at) => at(alice).ports.delete(port),
    );
  });

  race('a router either gets an interface or is deleted', async () => {
    const alice = api.member('alice');
    const [{ subnet }, router] = await Promise.all([alice.networkWithSubnet(), alice.routers.create()]);

    await expectOneWinner(
      (at) => at(alice).routers.act(router, 'add_router_interface', { subnet_id: subnet.id }),
      (at) => at(alice).routers.delete(router),
    );
  });

  race('a port that is made together with a SLAAC subnet gets an address on it', async () => {
    const alice = api.member('alice');
    const network = await alice.networks.create();

    const outcomes = await racers.race(
      (at) => at(alice).portOn(network),
      (at) => at(alice).subnets.create({ network_id: network.id, ...SLAAC }),
    );

    expect(outcomes).toEqual(['ok', 'ok']);
    expect((await alice.ports.list()).map(({ fixed_ips }) => fixed_ips.length)).toEqual([1, 1]);
  });

  race('a segment either gets a port bound to it or is deleted', async () => {
    const network = await admin.networks.create();
    const [port, [segment]] = await Promise.all([
      admin.portOn(network),
      admin.segments.list({ network_id: network.id }),
    ]);

    const [bound, deleted] = await racers.race(
      (at) => at(admin).ports.update(port, { 'binding:host_id': 'compute1' }),
      (at) => at(admin).segments.delete(segment),
    );

    expect([
      ['ok', '409 SegmentInUse', 'ovs'],
      ['ok', 'ok', 'binding_failed'],
    ]).toContainEqual([bound, deleted, (await admin.ports.show(port))['binding:vif_type']]);
  });
}
