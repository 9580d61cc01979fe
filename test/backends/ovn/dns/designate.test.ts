import { eventually, startCloud } from '@deuteron/testing';
import { Designate } from '../../../support/stand-ins/designate.ts';

const designate = new Designate();
await designate.start();
afterAll(() => designate.stop());

const cloud = await startCloud({
  services: ['api-gateway', 'ovn-translator'],
  chassis: ['compute1'],
  config: {
    DEFAULT: { external_dns_driver: 'designate' },
    deuteron: { census_interval: 1 },
  },
});
await cloud.addService('maintenance', {
  designate: { url: `${designate.origin}/v2`, ...cloud.keystone.account('neutron') },
});

const delivered = () => cloud.settled('designate');
const setAsideIn = (zone) =>
  cloud.sql('SELECT id, error FROM deuteron_set_aside WHERE INSTR(subject, ?) ORDER BY id', zone);
const retryNow = () => cloud.sql('UPDATE deuteron_set_aside SET retry_at = NOW(6) WHERE retry_at IS NOT NULL');
const at = (...addresses) => ({ fixed_ips: addresses.map((ip_address) => ({ ip_address })) });

/** A user with a zone, and a network under it whose addresses are published. */
async function publisher(subnet = { dns_publish_fixed_ip: true }) {
  const number = cloud.nextNumber();
  const [alice, zone, prefix] = [cloud.member('alice'), `zone${number}.example.`, `10.${number}.0`];
  designate.addZone(zone, alice.projectId);
  const made = await alice.networkWithSubnet({ cidr: `${prefix}.0/24`, ...subnet }, { dns_domain: zone });
  return { alice, zone, prefix, reverse: `0.${number}.10.in-addr.arpa.`, ...made };
}

it("follows a port's name and addresses, forward and in reverse", async () => {
  const { alice, network, zone, prefix, reverse } = await publisher();
  const port = await alice.portOn(network, { dns_name: 'web', ...at(`${prefix}.5`) });
  expect(port.dns_assignment[0].fqdn).toBe(`web.${zone}`);
  await delivered();
  expect(designate.recordsIn(zone)).toEqual({ [`web.${zone} A`]: [`${prefix}.5`] });
  expect(designate.recordsIn(reverse)).toEqual({ [`5.${reverse} PTR`]: [`web.${zone}`] });

  const six = { network_id: network.id, ip_version: 6, cidr: '2001:db8::/64', dns_publish_fixed_ip: true };
  await alice.subnets.create(six);
  await alice.ports.update(port, at(`${prefix}.6`, '2001:db8::6'));
  await alice.ports.update(port, { dns_name: 'www' });
  await delivered();
  expect(designate.recordsIn(zone)).toEqual({
    [`www.${zone} A`]: [`${prefix}.6`],
    [`www.${zone} AAAA`]: ['2001:db8::6'],
  });
  expect(designate.recordsIn(reverse)).toEqual({ [`6.${reverse} PTR`]: [`www.${zone}`] });
  expect(Object.values(designate.recordsIn(`${'0.'.repeat(22)}8.b.d.0.1.0.0.2.ip6.arpa.`))).toEqual([[`www.${zone}`]]);

  await alice.ports.delete(port);
  await delivered();
  expect([designate.recordsIn(zone), designate.recordsIn(reverse)]).toEqual([{}, {}]);
});

it("publishes a provider network's ports, with keywords filled in, and not a project network's", async () => {
  const { alice, network, zone } = await publisher({});
  await alice.portOn(network, { dns_name: 'private' });
  const admin = cloud.admin();
  const own = designate.addZone(`${admin.projectId}.example.`, admin.projectId).name;
  const flat = { 'provider:network_type': 'flat', 'provider:physical_network': 'public' };
  const provider = await admin.networkWithSubnet({ cidr: '192.0.2.0/24' }, flat);
  await admin.portOn(provider.network, { dns_name: 'web', dns_domain: '<project_id>.example.', ...at('192.0.2.9') });
  await delivered();
  expect(designate.recordsIn(zone)).toEqual({});
  expect(designate.recordsIn(own)).toEqual({ [`web.${own} A`]: ['192.0.2.9'] });
});

it("publishes a floating IP under its own name, or else its port's", async () => {
  const { alice, network, subnet, zone } = await publisher({});
  const floating_network_id = (await cloud.externalNetwork()).network.id;
  const router = await alice.routers.create({ external_gateway_info: { network_id: floating_network_id } });
  await alice.routers.act(router, 'add_router_interface', { subnet_id: subnet.id });
  const port = await alice.portOn(network, { dns_name: 'web' });
  await expect(alice.floatingIps.create({ floating_network_id, dns_name: 'shop' })).rejects.toFailWith(
    400,
    'BadRequest',
  );

  const shop = await alice.floatingIps.create({ floating_network_id, dns_name: 'shop', dns_domain: zone });
  const web = await alice.floatingIps.create({ floating_network_id, port_id: port.id });
  expect([shop.dns_name, web.dns_name]).toEqual(['shop', '']);
  await delivered();
  expect(designate.recordsIn(zone)).toEqual({
    [`shop.${zone} A`]: [shop.floating_ip_address],
    [`web.${zone} A`]: [web.floating_ip_address],
  });

  await alice.ports.delete(port);
  await alice.floatingIps.delete(shop);
  await delivered();
  expect(designate.recordsIn(zone)).toEqual({});
});

it("leaves others' zones and records alone, and goes on after a refusal", async () => {
  const { alice, network, zone, prefix, reverse } = await publisher();
  const foreign = designate.addZone('foreign.example.', 'someone').name;
  await alice.portOn(network, { dns_name: 'web', dns_domain: foreign });
  await alice.portOn(network, { dns_name: 'web', ...at(`${prefix}.205`) });
  await alice.ports.delete(await alice.portOn(network, { dns_name: 'web' }));
  await delivered();
  expect(designate.recordsIn(foreign)).toEqual({});
  expect(designate.recordsIn(zone)).toEqual({ [`web.${zone} A`]: [`${prefix}.205`] });
  expect(Object.keys(designate.recordsIn(reverse))).toEqual([`205.${reverse} PTR`]);
});

it('holds up only the name on which Designate fails, and shows it until an operator drops it', async () => {
  const [{ alice, network, zone, prefix }, other] = [await publisher(), await publisher()];
  const released = await other.alice.portOn(other.network, { dns_name: 'shop' });
  await delivered();
  const failure = { status: 500, body: { type: 'no_servers_configured' } };
  designate.intercept = ({ body }) => (body?.records?.includes(`${prefix}.5`) ? failure : undefined);

  const port = await alice.portOn(network, { dns_name: 'bad', ...at(`${prefix}.5`) });
  await alice.ports.update(port, at(`${prefix}.6`));
  await alice.portOn(network, { dns_name: 'good', ...at(`${prefix}.7`) });
  await other.alice.ports.delete(released);

  await eventually(async () => {
    expect([designate.recordsIn(other.zone), designate.recordsIn(zone)]).toEqual([
      {},
      { [`good.${zone} A`]: [`${prefix}.7`] },
    ]);
    expect(await setAsideIn(zone)).toHaveLength(2);
    expect(
      await cloud.service('maintenance').metric('deuteron_set_aside_items', { destination: 'designate' }),
    ).toBeGreaterThan(1);
  });
  const [first] = await setAsideIn(zone);
  const [explained, status, listed] = await Promise.all([
    cloud.ask('explain', 'port', port.id),
    cloud.ask('status'),
    cloud.deuteron('set-aside', 'list', '--destination', 'designate'),
  ]);
  expect(explained.links.at(-1)).toMatchObject({
    cause: 'set_aside',
    detail: expect.stringContaining('no_servers_configured'),
  });
  expect(status.faults).toContainEqual(expect.objectContaining({ link: 'designate', cause: 'set_aside' }));
  expect(listed.stdout).toMatch(
    new RegExp(`bad.${zone} for port ${port.id}\\n.*500.*\\n.*\\n +waits behind ${first.id}`),
  );

  expect(await cloud.deuteron('set-aside', 'drop', `${first.id}`)).toMatchObject({ stdout: 'Dropped 1 item.\n' });
  await delivered();
  expect(designate.recordsIn(zone)[`bad.${zone} A`]).toEqual([`${prefix}.6`]);
});

it('publishes a name once its zone is there, unless its port has gone, and keeps nobody else from that name', async () => {
  const [{ alice, network, prefix }, owner] = [await publisher(), await publisher()];
  const dns_domain = `late${cloud.nextNumber()}.example.`;
  await alice.portOn(network, { dns_name: 'web', dns_domain, ...at(`${prefix}.5`) });
  await alice.ports.delete(await alice.portOn(network, { dns_name: 'gone', dns_domain }));
  await alice.portOn(network, { dns_name: 'web', dns_domain: owner.zone });
  await owner.alice.portOn(owner.network, { dns_name: 'web', ...at(`${owner.prefix}.5`) });
  await delivered();
  expect(designate.recordsIn(owner.zone)).toEqual({ [`web.${owner.zone} A`]: [`${owner.prefix}.5`] });
  expect(await setAsideIn(dns_domain)).toMatchObject([{ error: `the project has no zone ${dns_domain}` }]);

  designate.addZone(dns_domain, alice.projectId);
  await retryNow();

  await eventually(async () => expect(await setAsideIn(dns_domain)).toEqual([]));
  expect(designate.recordsIn(dns_domain)).toEqual({ [`web.${dns_domain} A`]: [`${prefix}.5`] });
});

it('takes an address from its name although the quota keeps the new one out, which follows when there is room', async () => {
  const { alice, network, zone, prefix } = await publisher();
  const port = await alice.portOn(network, { dns_name: 'web', ...at(`${prefix}.5`) });
  await delivered();
  const full = { status: 413, body: { type: 'over_quota' } };
  designate.intercept = ({ body }) => (body?.records?.includes(`${prefix}.6`) ? full : undefined);

  await alice.ports.update(port, at(`${prefix}.6`));
  await delivered();
  expect(designate.recordsIn(zone)).toEqual({});

  designate.intercept = undefined;
  await retryNow();
  await eventually(async () => expect(await setAsideIn(zone)).toEqual([]));
  expect(designate.recordsIn(zone)).toEqual({ [`web.${zone} A`]: [`${prefix}.6`] });
});

it('loses nothing while Designate fails', async () => {
  const { alice, network, zone, prefix } = await publisher();
  await designate.whileFailing(503, async () => {
    const asked = designate.requests.length;
    await alice.ports.delete(await alice.portOn(network, { dns_name: 'web', ...at(`${prefix}.5`) }));
    await alice.portOn(network, { dns_name: 'web', ...at(`${prefix}.6`) });
    await eventually(() => expect(designate.requests.length).toBeGreaterThan(asked));
  });
  await delivered();
  expect(designate.recordsIn(zone)).toEqual({ [`web.${zone} A`]: [`${prefix}.6`] });
});

it.each([
  ['POST', { status: 404 }],
  ['POST', { status: 307, headers: { location: '/elsewhere' } }],
  ['DELETE', { status: 404, body: { code: 404, type: 'not_found' } }],
  ['GET', { status: 200, body: { versions: [] } }],
])('loses nothing while a wrong endpoint answers a %s with %j', async (method, answer) => {
  const { alice, network, zone, prefix } = await publisher();
  const port = await alice.portOn(network, { dns_name: 'web', ...at(`${prefix}.5`) });
  await delivered();

  let intercepted = 0;
  // Names that earlier tests left without a zone are tried again meanwhile.
  const isOurs = ({ headers }) => headers['x-auth-sudo-project-id'] === alice.projectId;
  designate.intercept = (request) =>
    isOurs(request) && request.method === method && ++intercepted === 1 ? answer : undefined;
  await alice.ports.update(port, { dns_name: 'www' });
  await delivered();

  expect(intercepted).toBeGreaterThan(1);
  expect(designate.recordsIn(zone)).toEqual({ [`www.${zone} A`]: [`${prefix}.5`] });
});

it('delivers a change that names neither its holder nor its caller', async () => {
  const { alice, zone, prefix } = await publisher();
  const change = { project_id: alice.projectId, zone, fqdn: `old.${zone}`, before: [], after: [`${prefix}.5`] };
  await cloud.sql(
    "INSERT INTO deuteron_outbox (destination, items, created_at) VALUES ('designate', ?, NOW(6))",
    JSON.stringify([change]),
  );
  await delivered();
  expect(designate.recordsIn(zone)).toEqual({ [`old.${zone} A`]: [`${prefix}.5`] });
});

describe("the operator's zone", () => {
  const admin = cloud.admin();

  async function operatorsZone() {
    const made = await publisher();
    const zone = designate.addZone(`cloud${cloud.nextNumber()}.example.`, admin.projectId);
    const floating_network_id = (await cloud.externalNetwork()).network.id;
    const named = (dns_name) => ({ project_id: made.alice.projectId, dns_name, dns_domain: zone.name });
    return { ...made, zone, floating_network_id, named, records: () => designate.recordsIn(zone.name) };
  }

  it("has the names that an administrator gives a project's addresses, until their owner lets them go", async () => {
    const { alice, network, prefix, zone, floating_network_id, named, records } = await operatorsZone();
    const floatingIp = await admin.floatingIps.create({ floating_network_id, ...named('shop') });
    const port = await admin.portOn(network, { ...named('web'), ...at(`${prefix}.5`) });
    const renamed = await admin.portOn(network, named('db'));
    await admin.ports.update(port, at(`${prefix}.6`));
    await alice.ports.update(renamed, { dns_name: 'login' });
    await delivered();
    expect(records()).toEqual({
      [`shop.${zone.name} A`]: [floatingIp.floating_ip_address],
      [`web.${zone.name} A`]: [`${prefix}.6`],
    });

    await alice.floatingIps.delete(floatingIp);
    await cloud.novaUser().ports.delete(port);
    await delivered();
    expect(records()).toEqual({});
  });

  it('loses the records that Neutron made, when any administrator deletes their holders', async () => {
    const { network, zone, floating_network_id, named, records } = await operatorsZone();
    const floatingIp = await admin.floatingIps.create({ floating_network_id, ...named('shop') });
    const port = await admin.portOn(network, named('web'));
    await delivered();
    expect(zone.sets).toHaveLength(2);
    for (const set of zone.sets) delete set.description;

    const colleague = cloud.user({ name: 'colleague', roles: ['admin', 'member', 'reader'] });
    await colleague.floatingIps.delete(floatingIp);
    await colleague.ports.delete(port);
    await delivered();
    expect(records()).toEqual({});
  });

  it('is closed to a member, also through Nova and with a matching name and address', async () => {
    const { alice, network, prefix, reverse, zone, floating_network_id, named, records } = await operatorsZone();
    await admin.portOn(network, { ...named('web'), ...at(`${prefix}.5`) });
    await delivered();
    zone.sets.push({
      id: 'own',
      name: `db.${zone.name}`,
      type: 'A',
      records: [`${prefix}.6`],
      project_id: admin.projectId,
    });
    const before = [records(), designate.recordsIn(reverse)];

    const nova = cloud.novaUser();
    const twin = await alice.networkWithSubnet({ cidr: `${prefix}.0/24`, dns_publish_fixed_ip: true });
    await alice.floatingIps.create({ floating_network_id, ...named('shop') });
    await nova.ports.update(await alice.portOn(network, named('')), { dns_name: 'login' });
    for (const deleter of [alice, nova]) {
      await deleter.ports.delete(await alice.portOn(twin.network, { ...named('web'), ...at(`${prefix}.5`) }));
      await deleter.ports.delete(await alice.portOn(twin.network, { ...named('db'), ...at(`${prefix}.6`) }));
    }
    await delivered();
    expect([records(), designate.recordsIn(reverse)]).toEqual(before);
  });
});
