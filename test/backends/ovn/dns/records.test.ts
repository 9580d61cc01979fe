import { eventually, sharedCloud } from '@deuteron/testing';

const cloud = await sharedCloud();

async function rowOf(network) {
  const rows = await cloud.northbound.rows('DNS');
  return rows.find(({ external_ids }) => external_ids.ls_name === `neutron-${network.id}`);
}

const recordsOf = async (network) => (await rowOf(network))?.records;
const at = (ip_address) => ({ fixed_ips: [{ ip_address }] });

it("answers for a port's name while it belongs to a device, under its network's domain too", async () => {
  const alice = cloud.member('alice');
  const { network } = await alice.networkWithSubnet({ cidr: '10.0.0.0/24' }, { dns_domain: 'example.org.' });
  const port = await alice.portOn(network, { dns_name: 'Web', ...at('10.0.0.5') });
  expect(port.dns_assignment).toEqual([{ ip_address: '10.0.0.5', hostname: 'web', fqdn: 'web.openstackgate.local.' }]);
  expect(await rowOf(network)).toBeUndefined();

  await alice.ports.update(port, { device_id: 'server' });
  expect(await recordsOf(network)).toEqual({
    web: '10.0.0.5',
    'web.example.org': '10.0.0.5',
    'web.openstackgate.local': '10.0.0.5',
    '5.0.0.10.in-addr.arpa': 'web.openstackgate.local',
  });

  await alice.networks.update(network, { dns_domain: '' });
  await alice.ports.update(port, at('10.0.0.6'));
  expect(await recordsOf(network)).toEqual({
    web: '10.0.0.6',
    'web.openstackgate.local': '10.0.0.6',
    '6.0.0.10.in-addr.arpa': 'web.openstackgate.local',
  });

  await alice.ports.delete(port);
  expect(await rowOf(network)).toBeUndefined();
});

it('gives a shared name to every port that has it, and keeps it for the last', async () => {
  const alice = cloud.member('alice');
  const { network } = await alice.networkWithSubnet({ cidr: '10.0.0.0/24' });
  const twin = (address) => alice.portOn(network, { dns_name: 'constructor', device_id: address, ...at(address) });
  const [first, second] = await Promise.all([twin('10.0.0.5'), twin('10.0.0.6')]);
  expect((await recordsOf(network)).constructor).toBe('10.0.0.5 10.0.0.6');

  await alice.ports.delete(first);
  expect((await recordsOf(network)).constructor).toBe('10.0.0.6');

  await alice.ports.update(second, { dns_name: 'db.openstackgate.local.' });
  expect(Object.keys(await recordsOf(network)).sort()).toEqual([
    '6.0.0.10.in-addr.arpa',
    'db',
    'db.openstackgate.local',
  ]);
});

it("does not read a port's siblings, and repairs records that someone edits", async () => {
  const alice = cloud.member('alice');
  const { network } = await alice.networkWithSubnet({ cidr: '10.0.0.0/24' });
  const web = await alice.portOn(network, { dns_name: 'web', device_id: 'a', ...at('10.0.0.5') });
  const db = await alice.portOn(network, { dns_name: 'db', device_id: 'b', ...at('10.0.0.6') });

  await cloud.sql("UPDATE portdnses SET dns_name = 'unseen' WHERE port_id = ?", db.id);
  await alice.ports.update(web, { dns_name: 'www' });
  expect(await recordsOf(network)).toMatchObject({ www: '10.0.0.5', db: '10.0.0.6' });

  await cloud.nbctl('set', 'DNS', (await rowOf(network))._uuid, 'records:www="192.0.2.1"');
  await eventually(async () => expect(await recordsOf(network)).toMatchObject({ www: '10.0.0.5', unseen: '10.0.0.6' }));
});

it.each([
  ['dns_name', 'web.elsewhere.org.'],
  ['dns_name', 'two words'],
  ['dns_domain', 'example.org'],
  ['dns_domain', 'a<project_id>.example.org.'],
])('refuses the %s %s', async (attribute, value) => {
  const alice = cloud.member('alice');
  const network = await alice.networks.create();
  await expect(alice.portOn(network, { [attribute]: value })).rejects.toFailWith(400, 'HTTPBadRequest', /dns_/);
  expect(await alice.ports.list({ device_owner: '' })).toEqual([]);
});
