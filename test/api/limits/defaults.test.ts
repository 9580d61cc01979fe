/** One project's largest requests under the default limits, while another project goes on working. */
import { randomUUID } from 'node:crypto';
import { sharedApi } from '@deuteron/testing';
import { attach, detach, routedProject } from '../../support/routers.ts';

const api = await sharedApi();
const { network: outside } = await api.externalNetwork();
const bob = api.member('bob');
const { network: bobs } = await bob.networkWithSubnet();

const times = (length, make) => Array.from({ length }, (_, number) => make(number));

/** Bob creates and deletes ports for as long as the work lasts, and any failure of his fails the test. */
async function besideBob<T>(work: () => Promise<T>): Promise<T> {
  let working = true;
  const bystander = async () => {
    while (working) await bob.ports.delete(await bob.portOn(bobs));
  };
  const [result] = await Promise.all([work().finally(() => (working = false)), bystander()]);
  return result;
}

it('lets 64 forwardings on a router with 10 networks widen only as far as the router has room', async () => {
  const { alice, router, portAt, floatingIp } = await routedProject(api, outside);
  for (let number = 1; number < 10; number++)
    await attach(alice, router, {
      subnet_id: (await alice.networkWithSubnet({ cidr: `10.0.${number}.0/24` })).subnet.id,
    });
  const port = await portAt('10.0.0.10');
  const forwardings = alice.floatingIps.nested(await floatingIp(), 'port_forwardings');
  const made = await forwardings.createMany(
    times(64, (number) => ({
      protocol: number % 2 ? 'udp' : 'tcp',
      internal_port_id: port.id,
      internal_ip_address: '10.0.0.10',
      internal_port: number + 1,
      external_port: 2000 * (number >> 1) + 1,
    })),
  );
  const widen = (each) =>
    forwardings.update(each, { external_port_range: `${each.external_port}:${each.external_port + 1999}` });

  await besideBob(async () => {
    for (const each of made.slice(0, 2)) await widen(each);
    for (const each of made.slice(2))
      await expect(widen(each)).rejects.toFailWith(400, 'BadRequest', /at most 4096 .* max_forwarded_ports/);
  });

  expect((await forwardings.list()).filter(({ external_port }) => !external_port)).toHaveLength(2);
});

it('gives a bulk of 400 ports their addresses from the first of 100 large subnets', async () => {
  const alice = api.member('alice');
  const { id: network_id } = await alice.networks.create();
  const [first] = await alice.subnets.createMany(
    times(100, (number) => ({ network_id, ip_version: 4, cidr: `10.${number}.0.0/16`, enable_dhcp: false })),
  );

  const ports = await besideBob(() => alice.ports.createMany(Array(400).fill({ network_id })));

  expect(ports.map(({ fixed_ips }) => fixed_ips.map(({ subnet_id }) => subnet_id))).toEqual(
    Array(400).fill([first.id]),
  );
});

it('adds and removes 2,000 routes on a router with 300 interfaces', async () => {
  const alice = api.member('alice');
  await api.admin().quotas.update(alice.projectId, { router_route: 2000 });
  const [router, network] = await Promise.all([alice.routers.create(), alice.networks.create()]);
  const links = times(300, (number) => ({ prefix: `10.${number >> 8}.${number & 255}`, subnet: randomUUID() }));
  const ports = await alice.ports.createMany(Array(300).fill({ network_id: network.id }));
  const { insertId } = await api.sql(
    'INSERT INTO standardattributes (resource_type, revision_number) VALUES ?',
    links.map(() => ['subnets', 1]),
  );
  await api.sql(
    'INSERT INTO subnets (id, project_id, network_id, ip_version, cidr, standard_attr_id) VALUES ?',
    links.map(({ prefix, subnet }, n) => [subnet, alice.projectId, network.id, 4, `${prefix}.0/24`, insertId + n]),
  );
  await api.sql(
    'INSERT INTO ipallocations (port_id, ip_address, subnet_id, network_id) VALUES ?',
    links.map(({ prefix, subnet }, n) => [ports[n].id, `${prefix}.1`, subnet, network.id]),
  );
  await api.sql(
    'INSERT INTO routerports (router_id, port_id, port_type) VALUES ?',
    ports.map(({ id }) => [router.id, id, 'network:router_interface']),
  );
  const routes = times(2000, (n) => ({
    destination: `172.16.${n >> 8}.${n & 255}/32`,
    nexthop: `${links[n % 300].prefix}.9`,
  }));

  await besideBob(async () => {
    expect((await alice.routers.update(router, { routes })).routes).toHaveLength(2000);
    await expect(detach(alice, router, { port_id: ports[299].id })).rejects.toFailWith(
      409,
      'RouterInterfaceInUseByRoute',
    );
    expect((await alice.routers.update(router, { routes: routes.slice(0, 1) })).routes).toEqual(routes.slice(0, 1));
  });
});

it('answers a query with thousands of tags or sort keys, or says what is too much', async () => {
  const alice = api.member('alice');
  const tags = times(1000, String);
  const [tagged, plain] = await alice.networks.createMany([{ name: 'a' }, { name: 'b' }]);
  await alice.send('PUT', `networks/${tagged.id}/tags`, { body: { tags: tags.slice(0, 50) } });
  const find = async (query) =>
    (await alice.networks.list({ project_id: alice.projectId, ...query })).map(({ id }) => id);
  const sort = { sort_key: Array(500).fill('name'), sort_dir: ['asc', ...Array(499).fill('desc')] };

  expect(await find({ 'tags-any': tags.join() })).toEqual([tagged.id]);
  expect(await find({ tags: tags.slice(0, 50).join() })).toEqual([tagged.id]);
  expect(await find({ 'not-tags': tags.slice(0, 50).join() })).toEqual([plain.id]);
  expect(await find({ tags: tags.slice(1, 51).join() })).toEqual([]);
  expect(await find({ ...sort, limit: 5, marker: tagged.id })).toEqual([plain.id]);
  await expect(find({ tags: tags.join() })).rejects.toFailWith(400, 'BadRequest', '50 tags');
  await expect(alice.ports.list({ fixed_ips: times(21, (n) => `ip_address_substr=${n}`) })).rejects.toFailWith(
    400,
    'BadRequest',
    'at most 20',
  );
});

it('lets an object with too many tags lose some', async () => {
  const alice = api.member('alice');
  const { id } = await alice.networks.create();
  const [{ standard_attr_id }] = await api.sql('SELECT standard_attr_id FROM networks WHERE id = ?', id);
  await api.sql(
    'INSERT INTO tags (standard_attr_id, tag) VALUES ?',
    times(60, (n) => [standard_attr_id, `t${n}`]),
  );

  await alice.send('DELETE', `networks/${id}/tags/t0`);

  await expect(alice.send('PUT', `networks/${id}/tags/t0`)).rejects.toFailWith(400, 'BadRequest', '50 tags');
});
