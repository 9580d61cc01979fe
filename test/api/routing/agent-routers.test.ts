import { eventually, startApi } from '@deuteron/testing';
import { attach, detach, outcomes, routedProject } from '../../support/routers.ts';
import { recordAgent } from '../../support/stand-ins/recorded-agents.ts';

const api = await startApi({
  classic: true,
  rpcServer: true,
  config: { DEFAULT: { agent_down_time: 1, allow_automatic_l3agent_failover: true } },
});
const admin = api.admin();
const { network: outside } = await api.externalNetwork();
const gateway = { external_gateway_info: { network_id: outside.id } };

const l3Agent = (host, agent_mode = 'dvr_snat', columns = {}) =>
  recordAgent(api, 'l3', host, { configurations: { agent_mode }, ...columns });
const callAs = ({ host }, method, args = {}) => api.call('q-l3-plugin', method, { host, ...args }, '1.9');
const agentsOf = async (router) => (await admin.routers.read(router, 'l3-agents')).agents;
const hostsOf = async (router) => (await agentsOf(router)).map(({ host }) => host).sort();
const statesOf = async (router) => Object.fromEntries((await agentsOf(router)).map((a) => [a.host, a.ha_state]));
const add = (router, agent) => admin.send('POST', `agents/${agent.id}/l3-routers`, { body: { router_id: router.id } });
const remove = (router, agent) => admin.send('DELETE', `agents/${agent.id}/l3-routers/${router.id}`);
const portsOf = (router, owner) => admin.ports.list({ device_id: router.id, device_owner: `network:${owner}` });
const hiddenNetworksOf = ({ projectId }) => admin.networks.list({ name: `HA network project ${projectId}` });

/** A router of the user's project in a mode that only an administrator may choose. */
const routerFor = (user, attributes) => admin.routers.create({ project_id: user.projectId, ...attributes });

/** How many ports of each owner a router has. */
async function ownersOf(router) {
  const ports = await admin.ports.list({ device_id: router.id });
  const groups = Object.groupBy(ports, ({ device_owner }) => device_owner.slice('network:'.length));
  return Object.fromEntries(Object.entries(groups).map(([owner, own]) => [owner, own.length]));
}

async function providerOf(router) {
  const [row] = await api.sql('SELECT * FROM providerresourceassociations WHERE resource_id = ?', router.id);
  return row.provider_name;
}

/** The hosts of which a request records that a router may have come or gone, as `router's name@host`. */
async function toldDuring(routers, work) {
  const inserts = (await api.statementsDuring(work)).filter((text) => text.includes('INSERT INTO `deuteron_outbox`'));
  const events = inserts
    .join()
    .replaceAll('\\', '')
    .matchAll(/"about":"([\w-]+)","host":"(\w+)"/g);
  const named = events.flatMap(([, id, host]) =>
    routers.filter((router) => router.id === id).map(({ name }) => `${name}@${host}`),
  );
  return [...new Set(named)].sort();
}

describe('the API', () => {
  it('has the attributes and routes of L3 agents, and not those of OVN', async () => {
    const alice = api.member('alice');
    const router = await alice.routers.create(gateway);
    const ofOvn = ['external_gateways', 'enable_snat', 'enable_default_route_bfd', 'enable_default_route_ecmp'];

    const shown = await admin.routers.show(router);

    expect(shown).toMatchObject({ ha: false, distributed: false, external_gateway_info: { enable_snat: true } });
    expect(ofOvn.filter((name) => name in shown)).toEqual([]);
    expect(['ha', 'distributed'].filter((name) => name in router)).toEqual([]);
    await expect(alice.routers.create({ distributed: false })).rejects.toHaveStatus(403);
    await expect(alice.routers.update(router, { distributed: true })).rejects.toHaveStatus(403);
    await expect(admin.routers.update(router, { enable_default_route_bfd: true })).rejects.toHaveStatus(400);
    const body = { router: { external_gateways: [{ network_id: outside.id }] } };
    await expect(admin.routers.act(router, 'add_external_gateways', body)).rejects.toHaveStatus(404);
  });

  it("keeps an interface's IPv4 address", async () => {
    const { alice, router, subnet } = await routedProject(api, outside);
    const [port] = await portsOf(router, 'router_interface');

    await expect(
      alice.ports.update(port, { fixed_ips: [{ subnet_id: subnet.id, ip_address: '10.0.0.9' }] }),
    ).rejects.toFailWith(400, 'IPAddressChangeNotAllowed');
    expect(await alice.ports.update(port, { fixed_ips: port.fixed_ips })).toMatchObject({ fixed_ips: port.fixed_ips });
  });

  it("leaves a floating IP's status to its agent", async () => {
    const { alice, portAt, floatingIp } = await routedProject(api, outside);
    const address = await floatingIp({ port_id: (await portAt('10.0.0.5')).id });
    expect(address.status).toBe('DOWN');

    await api.sql("UPDATE floatingips SET status = 'ACTIVE' WHERE id = ?", address.id);

    expect(await alice.floatingIps.update(address, { description: 'web' })).toMatchObject({ status: 'ACTIVE' });
    expect(await alice.floatingIps.update(address, { port_id: null })).toMatchObject({ status: 'DOWN' });
  });

  it("runs a router in the mode of its flavor's provider", async () => {
    const providers = await admin.collection('service-providers').list({ service_type: 'L3_ROUTER_NAT' });
    expect(providers.map(({ name }) => name).sort()).toEqual(['dvr', 'dvrha', 'ha', 'single_node']);
    const profile = await admin.serviceProfiles.create({
      driver: 'neutron.services.l3_router.service_providers.dvr.DvrDriver',
    });
    const { id: flavor_id } = await admin.flavors.create({
      service_type: 'L3_ROUTER_NAT',
      service_profiles: [profile.id],
    });

    const router = await admin.routers.create({ flavor_id, admin_state_up: false });

    expect([router.distributed, router.ha, await providerOf(router)]).toEqual([true, false, 'dvr']);
    await expect(admin.routers.create({ flavor_id, ha: true })).rejects.toFailWith(400, 'InvalidInput', 'ha=true');
    await expect(admin.routers.update(router, { distributed: false })).rejects.toFailWith(400, 'InvalidInput');
  });
});

describe('scheduling', () => {
  it('gives a router that has work to the suitable agent with the fewest routers', async () => {
    await using a = await l3Agent('a', 'legacy');
    await using b = await l3Agent('b');
    await using _compute = await l3Agent('compute', 'dvr');
    await using _disabled = await l3Agent('disabled', 'legacy', { admin_state_up: false });
    await using dead = await l3Agent('dead');
    await dead.die();
    const [idle, first, second] = [
      await admin.routers.create(),
      await admin.routers.create({ ...gateway, name: 'first', distributed: true }),
      await admin.routers.create(gateway),
    ];

    expect(await Promise.all([idle, first, second].map(hostsOf))).toEqual([[], [b.host], [a.host]]);
    expect([idle.availability_zones, first.availability_zones]).toEqual([[], ['nova']]);
    expect(await statesOf(first)).toEqual({ b: null });
    expect((await admin.agents.read(b, 'l3-routers')).routers).toMatchObject([{ name: 'first' }]);
  });

  it("keeps to a router's zones, and spreads a VRRP router over them", async () => {
    const inZone = (host, availability_zone) => l3Agent(host, 'legacy', { availability_zone });
    await using _a = await inZone('a', 'east');
    await using _b = await inZone('b', 'east');
    await using _c = await inZone('c', 'east');
    await using _d = await inZone('d', 'west');
    const west = await admin.routers.create({ ...gateway, availability_zone_hints: ['west'] });

    const spread = await api.admin().routers.create({ ha: true });

    expect([await hostsOf(west), await hostsOf(spread)]).toEqual([['d'], ['a', 'b', 'd']]);
    expect(spread.availability_zones).toEqual(['east', 'west']);
    expect(await admin.availabilityZones.list({ resource: 'router' })).toHaveLength(2);
    await expect(admin.routers.create({ availability_zone_hints: ['north'] })).rejects.toHaveStatus(404);
  });

  it('lets an administrator move a router, and tells both hosts', async () => {
    await using a = await l3Agent('a');
    const router = await admin.routers.create({ ...gateway, name: 'r', distributed: true });
    await using b = await l3Agent('b');
    await using legacy = await l3Agent('legacy', 'legacy');
    await using compute = await l3Agent('compute', 'dvr');
    await using disabled = await l3Agent('disabled', 'dvr_snat', { admin_state_up: false });
    await using dhcp = await recordAgent(api, 'dhcp', 'a');

    await expect(add(router, b)).rejects.toFailWith(409, 'RouterHostedByL3Agent');
    await expect(add(router, legacy)).rejects.toFailWith(409, 'RouterL3AgentMismatch');
    await expect(add(router, compute)).rejects.toFailWith(409, 'DVRL3CannotAssignToDvrAgent');
    await expect(remove(router, compute)).rejects.toFailWith(409, 'DVRL3CannotRemoveFromDvrAgent');
    for (const agent of [disabled, dhcp]) await expect(add(router, agent)).rejects.toFailWith(404, 'InvalidL3Agent');
    expect(await toldDuring([router], () => add(router, a))).toEqual([]);

    expect(await toldDuring([router], () => remove(router, a))).toEqual(['r@a']);
    expect(await toldDuring([router], () => add(router, b))).toEqual(['r@b']);
    expect(await hostsOf(router)).toEqual(['b']);
  });

  it('gives the routers that lack hosts to an agent that asks for its own', async () => {
    const alice = api.member('alice');
    const [single, distributed, vrrp] = await Promise.all(
      [{}, { distributed: true }, { ha: true }].map((mode) => routerFor(alice, mode)),
    );
    await using legacy = await l3Agent('legacy', 'legacy');

    const ids = await callAs(legacy, 'get_router_ids');

    expect([single, distributed, vrrp].map(({ id }) => ids.includes(id))).toEqual([true, false, true]);
    expect(await ownersOf(vrrp)).toEqual({ router_ha_interface: 1 });
  });

  it('moves routers off a dead agent, past a VRRP router that has nowhere to go', async () => {
    await using a = await l3Agent('a');
    const single = await admin.routers.create(gateway);
    await using _b = await l3Agent('b');
    const vrrp = await api.admin().routers.create({ ha: true });

    await a.die();

    await eventually(async () => expect(await hostsOf(single)).toEqual(['b']));
    expect(await hostsOf(vrrp)).toEqual(['a', 'b']);
    await using _c = await l3Agent('c');
    await eventually(async () => expect(await hostsOf(vrrp)).toEqual(['b', 'c']));
    expect(await ownersOf(vrrp)).toEqual({ router_ha_interface: 2 });
  });
});

describe('VRRP', () => {
  it("gives a project's routers one hidden network and their own VRIDs, until the last one goes", async () => {
    await using _a = await l3Agent('a');
    await using _b = await l3Agent('b', 'legacy');
    const alice = api.member('alice');

    const routers = await Promise.all([1, 2, 3].map(() => routerFor(alice, { ha: true })));

    const [network, ...others] = await hiddenNetworksOf(alice);
    expect([network.project_id, others]).toEqual(['', []]);
    expect(await admin.subnets.list({ network_id: network.id })).toMatchObject([
      { cidr: '169.254.192.0/18', gateway_ip: null, enable_dhcp: false },
    ]);
    expect([await alice.networks.list({ id: network.id }), await alice.ports.list()]).toEqual([[], []]);
    const ids = routers.map(({ id }) => id);
    const extras = await api.sql('SELECT ha_vr_id FROM router_extra_attributes WHERE router_id IN (?)', ids);
    expect(extras.map(({ ha_vr_id }) => ha_vr_id).sort()).toEqual([1, 2, 3]);
    const [port] = await portsOf(routers[0], 'router_ha_interface');
    await expect(admin.ports.delete(port)).rejects.toFailWith(409, 'ServicePortInUse');
    const claim = { device_owner: port.device_owner, device_id: routers[0].id };
    const mallory = api.member('mallory');
    await expect(mallory.portOn(await mallory.networks.create(), claim)).rejects.toFailWith(
      409,
      'DeviceIDNotOwnedByTenant',
    );
    await expect(detach(admin, routers[0], { port_id: port.id })).rejects.toFailWith(404, 'RouterInterfaceNotFound');

    await alice.routers.delete(routers[0]);
    expect(await admin.ports.list({ network_id: network.id })).toHaveLength(4);
    expect(await outcomes(routers.slice(1).map((router) => alice.routers.delete(router)))).toEqual([200, 200]);
    expect(await hiddenNetworksOf(alice)).toEqual([]);
  });

  it('uses the network that the project made for it, and refuses a router when its VRIDs are used up', async () => {
    await using _a = await l3Agent('a');
    const alice = api.member('alice');
    const network = await alice.networks.create({ ha: true });
    await expect(alice.networks.create({ ha: true })).rejects.toFailWith(409, 'DuplicatedHANetwork');
    const taken = Array.from({ length: 253 }, (_, index) => [network.id, index + 1]);
    await api.sql('INSERT INTO ha_router_vrid_allocations VALUES ?', taken);

    const router = await routerFor(alice, { ha: true });

    expect(await portsOf(router, 'router_ha_interface')).toMatchObject([{ network_id: network.id }]);
    await expect(routerFor(alice, { ha: true })).rejects.toFailWith(409, 'NoVRIDAvailable');
    expect(await alice.routers.list()).toHaveLength(1);
  });

  it("binds a router's ports to the host that says it is active, and stops believing a dead one", async () => {
    await using a = await l3Agent('a');
    await using b = await l3Agent('b');
    const router = await api.admin().routers.create({ ...gateway, ha: true });
    const says = (agent, state) => callAs(agent, 'update_ha_routers_states', { states: { [router.id]: state } });
    const gatewayHost = async () => (await portsOf(router, 'router_gateway'))[0]['binding:host_id'];

    await says(a, 'active');
    expect([await statesOf(router), await gatewayHost()]).toEqual([{ a: 'active', b: 'standby' }, 'a']);

    await a.die();
    expect(await statesOf(router)).toEqual({ a: 'standby', b: 'standby' });
    await says(b, 'active');
    await a.revive();
    expect([await statesOf(router), await gatewayHost()]).toEqual([{ a: 'standby', b: 'active' }, 'b']);

    await Promise.all([a.die(), b.die()]);
    expect(await statesOf(router)).toEqual({ a: 'standby', b: 'unknown' });
  });

  it('replaces the port of a deleted agent, and of a binding that Neutron left unfinished', async () => {
    await using a = await l3Agent('a');
    await using b = await l3Agent('b');
    const router = await api.admin().routers.create({ ha: true });
    const before = await portsOf(router, 'router_ha_interface');
    await admin.agents.delete(a);
    await api.sql('UPDATE ha_router_agent_port_bindings SET l3_agent_id = NULL WHERE l3_agent_id = ?', b.id);

    await admin.routers.update(router, { name: 'touched' });

    const after = await portsOf(router, 'router_ha_interface');
    expect([after.length, await statesOf(router)]).toEqual([1, { b: 'standby' }]);
    expect(before.map(({ id }) => id)).not.toContain(after[0].id);
  });
});

describe('a distributed router', () => {
  it('has a SNAT address on each subnet while it has a gateway', async () => {
    const alice = api.member('alice');
    const router = await routerFor(alice, { distributed: true });
    const { network, subnet: v4 } = await alice.networkWithSubnet();
    const slaac = { network_id: network.id, ip_version: 6, ipv6_ra_mode: 'slaac', ipv6_address_mode: 'slaac' };
    const first = await alice.subnets.create({ ...slaac, cidr: 'fd00:1::/64' });
    const second = await alice.subnets.create({ ...slaac, cidr: 'fd00:2::/64' });
    const snatSubnets = async () =>
      (await portsOf(router, 'router_centralized_snat'))
        .map(({ fixed_ips }) => fixed_ips.map(({ subnet_id }) => subnet_id).sort())
        .sort((x, y) => x.length - y.length);
    for (const { id } of [v4, first]) await attach(alice, router, { subnet_id: id });
    expect(await ownersOf(router)).toEqual({ router_interface_distributed: 2 });

    await alice.routers.update(router, gateway);
    await attach(alice, router, { subnet_id: second.id });
    expect(await snatSubnets()).toEqual([[v4.id], [first.id, second.id].sort()]);

    for (const { id } of [v4, first]) await detach(alice, router, { subnet_id: id });
    expect(await snatSubnets()).toEqual([[second.id]]);

    await alice.routers.update(router, { external_gateway_info: null });
    expect(await ownersOf(router)).toEqual({ router_interface_distributed: 1 });
  });

  it('comes to the hosts of its servers with the routers that share a network with it, and leaves with them', async () => {
    await using _compute = await l3Agent('compute', 'dvr');
    await using _legacy = await l3Agent('legacy', 'legacy');
    const alice = api.member('alice');
    const [near, far] = await Promise.all(['near', 'far'].map((name) => routerFor(alice, { name, distributed: true })));
    const [servers, transit] = await Promise.all(
      ['10.1.0.0/24', '10.2.0.0/24'].map((cidr) => alice.networkWithSubnet({ cidr })),
    );
    for (const host of ['COMPUTE', 'legacy']) await api.bind(await alice.portOn(servers.network), host);
    await attach(alice, near, { subnet_id: transit.subnet.id });
    const { id: port_id } = await admin.portOn(transit.network, {
      project_id: alice.projectId,
      'binding:host_id': 'legacy',
    });
    await attach(alice, far, { port_id });
    expect(await admin.ports.show(port_id)).toMatchObject({ 'binding:host_id': '', 'binding:vif_type': 'distributed' });
    const change = (verb) => toldDuring([near, far], () => verb(alice, near, { subnet_id: servers.subnet.id }));

    expect(await change(attach)).toEqual(['far@compute', 'near@compute']);
    expect(await change(detach)).toEqual(['far@compute', 'near@compute']);
  });
});

describe('changing the mode', () => {
  it('needs a disabled router', async () => {
    const router = await api.admin().routers.create();

    for (const patch of [{ ha: true }, { distributed: true }, { distributed: true, admin_state_up: false }])
      await expect(admin.routers.update(router, patch)).rejects.toFailWith(400, 'BadRequest', 'admin_state_up');

    expect(await admin.routers.update(router, { ha: false, distributed: false })).toMatchObject({ ha: false });
    expect(await admin.routers.update(router, { ha: true, admin_state_up: false })).toMatchObject({ ha: true });
  });

  it('leaves the ports, hosts and provider of the new mode, from each mode to each other', async () => {
    await using _a = await l3Agent('a');
    await using _b = await l3Agent('b');
    const { alice, router, subnet } = await routedProject(api, outside);
    await admin.routers.update(router, { admin_state_up: false });
    const dvr = { router_interface_distributed: 1, router_centralized_snat: 1 };
    const MODES = {
      single_node: { ha: false, distributed: false, owners: { router_interface: 1 } },
      ha: { ha: true, distributed: false, owners: { ha_router_replicated_interface: 1, router_ha_interface: 2 } },
      dvr: { ha: false, distributed: true, owners: dvr },
      dvrha: { ha: true, distributed: true, owners: { ...dvr, router_ha_interface: 2 } },
    };
    const tour = 'ha dvr dvrha single_node dvr ha dvrha dvr single_node dvrha ha single_node';

    for (const name of tour.split(' ')) {
      const { ha, distributed, owners } = MODES[name];
      await admin.routers.update(router, { ha, distributed });

      expect([await providerOf(router), await ownersOf(router)]).toEqual([name, { ...owners, router_gateway: 1 }]);
      expect(await hostsOf(router)).toHaveLength(ha ? 2 : 1);
      expect(await hiddenNetworksOf(alice)).toHaveLength(ha ? 1 : 0);
    }

    await detach(alice, router, { subnet_id: subnet.id });
    await alice.routers.delete(router);
    expect(await ownersOf(router)).toEqual({});
  });

  it('reads a router that is older than its extra attributes, provider and port types as a legacy one', async () => {
    const { router } = await routedProject(api, outside);
    await api.sql('DELETE FROM router_extra_attributes WHERE router_id = ?', router.id);
    await api.sql('DELETE FROM providerresourceassociations WHERE resource_id = ?', router.id);
    await api.sql('UPDATE routerports SET port_type = NULL WHERE router_id = ?', router.id);

    const disabled = await admin.routers.update(router, { admin_state_up: false });
    await admin.routers.update(router, { distributed: true });

    expect(disabled).toMatchObject({ ha: false, distributed: false });
    expect([await providerOf(router), await ownersOf(router)]).toEqual([
      'dvr',
      { router_gateway: 1, router_interface_distributed: 1, router_centralized_snat: 1 },
    ]);
  });
});
