import { eventually, sharedCloud } from '@deuteron/testing';

const cloud = await sharedCloud();

const times = (count, action) => Promise.all(Array.from({ length: count }, (_, index) => action(index)));
const post = (user, port) => user.request('POST', '/v2.0/ports', { body: { port } });
const remove = (user, { id }, headers) => user.request('DELETE', `/v2.0/ports/${id}`, { headers });

it('gives each of many simultaneous requests its own port, and its own notification', async () => {
  const alice = cloud.member('alice');
  const { network } = await alice.networkWithSubnet();

  const created = await times(12, (index) => post(alice, { network_id: network.id, name: `vm${index}` }));

  const ports = created.map(({ body }) => body.port);
  expect(ports.map(({ name }) => name)).toEqual(ports.map((_, index) => `vm${index}`));
  expect(new Set(ports.map(({ fixed_ips }) => fixed_ips[0].ip_address)).size).toBe(12);
  for (const port of ports) expect(await cloud.northbound.portOf(port)).toBeDefined();

  const deleted = await times(12, (index) => remove(alice, ports[index]));

  await eventually(async () => {
    const heard = (await cloud.notifications(network)).filter(({ event_type }) => /^port\..*\.end$/.test(event_type));
    const expected = ports.flatMap(({ id }, index) => [
      ['port.create.end', id, created[index].headers['x-openstack-request-id']],
      ['port.delete.end', id, deleted[index].headers['x-openstack-request-id']],
    ]);
    expect(
      heard
        .map(({ event_type, payload, _context_request_id }) => [event_type, payload.port.id, _context_request_id])
        .sort(),
    ).toEqual(expected.sort());
  });
});

it('refuses only the faulty ones among simultaneous requests', async () => {
  const [alice, bob] = [cloud.member('alice'), cloud.member('bob')];
  const { network } = await alice.networkWithSubnet({ cidr: '10.0.30.0/24' });
  const bobsPort = await bob.portOn((await bob.networkWithSubnet()).network);
  const faults = { 5: { fixed_ips: [{ ip_address: '10.9.9.9' }] }, 7: { 'binding:host_id': 'compute1' } };

  const created = await times(10, (index) => post(alice, { network_id: network.id, ...faults[index] }));

  expect(created.map(({ status }) => status)).toEqual([201, 201, 201, 201, 201, 400, 201, 403, 201, 201]);

  const [twice, stale, ...others] = created.flatMap(({ body }) => body.port ?? []);
  const deleted = await Promise.all([
    ...others.map((port) => remove(alice, port)),
    remove(alice, stale, { 'If-Match': 'revision_number=99' }),
    remove(alice, bobsPort),
    remove(alice, twice),
    remove(alice, twice),
  ]);

  const statuses = deleted.map(({ status }) => status);
  expect(statuses.slice(0, -2)).toEqual([...others.map(() => 204), 412, 404]);
  expect(statuses.slice(-2).sort()).toEqual([204, 404]);
  expect(await alice.ports.list({ network_id: network.id, device_owner: '' })).toMatchObject([{ id: stale.id }]);
  expect(await bob.ports.show(bobsPort)).toEqual(bobsPort);
});
