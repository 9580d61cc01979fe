import { ON_GALERA, type Racers } from '../../support/racers.ts';

const addressesOf = (ports) => ports.flatMap(({ fixed_ips }) => fixed_ips.map(({ ip_address }) => ip_address)).sort();

/** Thirty clients want what only some can have. */
export function concurrentClients(racers: Racers): void {
  const { system: api } = racers;
  const [admin, nova] = [api.admin(), api.novaUser()];
  const usage = async (user, resource) => (await user.quotas.read(user.projectId, 'details')).quota[resource].used;

  it('gives one address to one of them', async () => {
    const alice = api.member('alice');
    const { network } = await alice.networkWithSubnet({ enable_dhcp: false });

    const outcomes = await racers.allAtOnce((at) =>
      at(alice).portOn(network, { fixed_ips: [{ ip_address: '10.0.0.9' }] }),
    );

    expect(outcomes).toEqual({ ok: 1, '409 IpAddressAlreadyAllocated': 29 });
    expect(addressesOf(await alice.ports.list())).toEqual(['10.0.0.9']);
  });

  it('gives each address of a small subnet away once', async () => {
    const alice = api.member('alice');
    const { network } = await alice.networkWithSubnet({ cidr: '10.0.0.0/28', enable_dhcp: false });

    const outcomes = await racers.allAtOnce((at) => at(alice).portOn(network));

    expect(outcomes).toEqual({ ok: 13, '409 IpAddressGenerationFailure': 17 });
    expect(addressesOf(await alice.ports.list())).toEqual(
      Array.from({ length: 13 }, (_, index) => `10.0.0.${index + 2}`).sort(),
    );
  });

  it('gives one MAC address to one of them', async () => {
    const alice = api.member('alice');
    const network = await alice.networks.create();

    const outcomes = await racers.allAtOnce((at) => at(alice).portOn(network, { mac_address: 'fa:16:3e:00:00:01' }));

    expect(outcomes).toEqual({ ok: 1, '409 MacAddressInUse': 29 });
  });

  it('gives each VLAN of a range away once', async () => {
    const vlan = { 'provider:network_type': 'vlan', 'provider:physical_network': 'foo' };

    const outcomes = await racers.allAtOnce((at) => at(api.admin()).networks.create(vlan));

    expect(outcomes).toEqual({ ok: 10, '503 NoNetworkAvailable': 20 });
    const made = await admin.networks.list(vlan);
    expect(new Set(made.map((network) => network['provider:segmentation_id'])).size).toBe(10);
  });

  it('makes one of their overlapping subnets', async () => {
    const alice = api.member('alice');
    const network_id = (await alice.networks.create()).id;

    const outcomes = await racers.allAtOnce((at, index) =>
      at(alice).subnets.create({ network_id, ip_version: 4, cidr: `10.0.0.0/${20 + (index % 7)}` }),
    );

    expect(outcomes).toEqual({ ok: 1, '400 InvalidInput': 29 });
  });

  it('lets one writer of a revision through', async () => {
    const alice = api.member('alice');
    const network = await alice.networks.create();
    const headers = { 'if-match': `revision_number=${network.revision_number}` };

    const outcomes = await racers.allAtOnce((at, index) =>
      at(alice).networks.update(network, { name: `take ${index}` }, { headers }),
    );

    expect(outcomes).toEqual({ ok: 1, '412 RevisionNumberConstraintFailed': 29 });
    expect((await alice.networks.show(network)).revision_number).toBe(network.revision_number + 1);
  });

  // Only Galera aborts a transaction from outside, and it takes many tries to hit the moment before a commit.
  it('acknowledges no change that was rolled back', async () => {
    const alice = api.member('alice');
    const pool = await alice.subnetPools.create({ name: 'pool', prefixes: ['10.0.0.0/8'] });
    const waves = ON_GALERA ? 25 : 1;

    for (let wave = 0; wave < waves; wave++)
      expect(await racers.allAtOnce((at) => at(alice).subnetPools.update(pool, { name: 'pool' }))).toEqual({ ok: 30 });

    expect((await alice.subnetPools.show(pool)).revision_number).toBe(pool.revision_number + 30 * waves);
  }, 300_000);

  it('admits as many as a small quota has room for, the metadata port counted', async () => {
    const alice = api.member('alice');
    await admin.quotas.update(alice.projectId, { port: 10 });
    const { network } = await alice.networkWithSubnet();

    expect(await racers.allAtOnce((at) => at(alice).portOn(network))).toEqual({ ok: 9, '409 OverQuota': 21 });
    expect(await usage(alice, 'port')).toBe(10);
  });

  it('admits as many as a quota has room for that is large enough to be drawn on without a count', async () => {
    const alice = api.member('alice');
    await admin.quotas.update(alice.projectId, { port: 101 });
    const network_id = (await alice.networks.create()).id;
    const wave = () => racers.allAtOnce((at) => at(alice).ports.createMany([{ network_id }, { network_id }]));

    expect([await wave(), await wave()]).toEqual([{ ok: 30 }, { ok: 20, '409 OverQuota': 10 }]);
    expect(await usage(alice, 'port')).toBe(101);
  });

  it("counts a project's ports once, not once for each, when its credit has expired", async () => {
    const alice = api.member('alice');
    const network = await alice.networks.create();
    await alice.portOn(network);
    const credit = "project_id = ? AND resource = 'port'";
    const counts = `SELECT MAX(turn) AS n FROM deuteron_quota_credits WHERE ${credit}`;
    const [before] = await api.sql(counts, alice.projectId);
    await api.sql(`UPDATE deuteron_quota_credits SET expires_at = NOW() WHERE ${credit}`, alice.projectId);

    expect(await racers.allAtOnce((at) => at(alice).portOn(network))).toEqual({ ok: 30 });
    expect(await api.sql(counts, alice.projectId)).toEqual([{ n: before.n + 1 }]);
  });

  it('gives a new project one default security group', async () => {
    const alice = api.member('alice');

    expect(await racers.allAtOnce((at) => at(alice).networks.create())).toEqual({ ok: 30 });

    expect(await alice.securityGroups.list()).toHaveLength(1);
  });

  it('lets one make the binding on a host, and one activate it', async () => {
    const alice = api.member('alice');
    const port = await alice.portOn((await alice.networkWithSubnet()).network);
    await api.bind(port, 'compute1');
    const bindings = (user) => user.ports.nested(port, 'bindings');

    const made = await racers.allAtOnce((at) => bindings(at(nova)).create({ host: 'compute2' }));
    const activated = await racers.allAtOnce((at) => bindings(at(nova)).act('compute2', 'activate'));

    expect(made).toEqual({ ok: 1, '409 PortBindingAlreadyExists': 29 });
    expect(activated).toEqual({ ok: 1, '409 PortBindingAlreadyActive': 29 });
    expect(await bindings(nova).list({ status: 'ACTIVE' })).toMatchObject([{ host: 'compute2' }]);
  });

  it('gives a fixed IP to one of their floating IPs', async () => {
    const alice = api.member('alice');
    const [outside, { network, subnet }] = await Promise.all([api.externalNetwork(), alice.networkWithSubnet()]);
    const router = await alice.routers.create({ external_gateway_info: { network_id: outside.network.id } });
    await alice.routers.act(router, 'add_router_interface', { subnet_id: subnet.id });
    const wanted = { floating_network_id: outside.network.id, port_id: (await alice.portOn(network)).id };

    const outcomes = await racers.allAtOnce((at) => at(alice).floatingIps.create(wanted));

    expect(outcomes).toEqual({ ok: 1, '409 FloatingIPPortAlreadyAssociated': 29 });
  });
}
