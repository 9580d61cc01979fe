import { startApi } from '@deuteron/testing';
import { inCommunity, ISOLATED, WITH_PVLAN } from '../../support/private-vlans.ts';

const api = await startApi({ config: { DEFAULT: WITH_PVLAN } });

const roleOf = ({ pvlan_type, pvlan_community }) => [pvlan_type, pvlan_community];
const ids = (items) => items.map(({ id }) => id);

it('makes a port promiscuous unless it asks, and keeps a community while the type stays', async () => {
  const alice = api.member('alice');
  const network = await alice.networks.create({ pvlan: true });
  const plain = await alice.networks.create();
  const [usual, red, outside] = await alice.ports.createMany([
    { network_id: network.id },
    { network_id: network.id, ...inCommunity('red') },
    { network_id: plain.id },
  ]);
  expect([usual, red, outside].map(roleOf)).toEqual([
    ['promiscuous', null],
    ['community', 'red'],
    [null, null],
  ]);
  expect(ids(await alice.networks.list({ pvlan: true }))).toEqual([network.id]);
  expect(ids(await alice.networks.list({ pvlan: false, project_id: alice.projectId }))).toEqual([plain.id]);
  expect(ids(await alice.ports.list({ pvlan_type: 'community', pvlan_community: 'red' }))).toEqual([red.id]);

  const after = async (patch) => roleOf(await alice.ports.update(red, patch));
  expect(await after({ name: 'renamed' })).toEqual(['community', 'red']);
  expect(await after({ pvlan_community: 'blue' })).toEqual(['community', 'blue']);
  expect(await after({ pvlan_type: 'community' })).toEqual(['community', 'blue']);
  expect(await after(ISOLATED)).toEqual(['isolated', null]);
  expect(await after({ pvlan_type: null })).toEqual(['promiscuous', null]);
  await expect(alice.ports.update(outside, ISOLATED)).rejects.toFailWith(400, 'PVLANNotEnabledOnNetwork');
  await expect(alice.portOn(plain, ISOLATED)).rejects.toFailWith(400, 'PVLANNotEnabledOnNetwork');
});

it.each([
  [{ pvlan_type: 'community' }, 'PVLANCommunityNameRequired'],
  [{ ...ISOLATED, pvlan_community: 'red' }, 'PVLANCannotSetCommunityName'],
  [{ port_security_enabled: false, security_groups: [] }, 'PVLANPortSecurityDisabled'],
  [{ ...ISOLATED, 'binding:vnic_type': 'baremetal' }, 'PVLANUnsupportedType'],
  [inCommunity('a || ip4'), 'HTTPBadRequest'],
  [inCommunity('red\n'), 'HTTPBadRequest'],
  [inCommunity('r'.repeat(233)), 'HTTPBadRequest'],
])('refuses a port with %j', async (attributes, type) => {
  const alice = api.member('alice');
  const network = await alice.networks.create({ pvlan: true });

  await expect(alice.portOn(network, attributes)).rejects.toFailWith(400, type);
  await expect(alice.ports.update(await alice.portOn(network), attributes)).rejects.toFailWith(400, type);
});

it('turns on for all ports of a network or for none, and off again', async () => {
  const alice = api.member('alice');
  const network = await alice.networks.create();
  const port = await alice.portOn(network, { port_security_enabled: false });
  await expect(alice.networks.update(network, { pvlan: true })).rejects.toFailWith(400, 'PVLANPortSecurityDisabled');

  await alice.ports.update(port, { port_security_enabled: true });
  expect(await alice.networks.update(network, { pvlan: true })).toMatchObject({ pvlan: true });
  expect(roleOf(await alice.ports.show(port))).toEqual(['promiscuous', null]);
  await alice.ports.update(port, ISOLATED);
  await alice.networks.update(network, { pvlan: true });
  expect(roleOf(await alice.ports.show(port))).toEqual(['isolated', null]);
  await expect(alice.networks.update(network, { port_security_enabled: false })).rejects.toFailWith(
    400,
    'PVLANNetworkPortSecurityDisabled',
  );

  await alice.networks.update(network, { pvlan: false });
  expect(roleOf(await alice.ports.show(port))).toEqual([null, null]);
});

it('leaves no port without a role when the network turns into a private VLAN meanwhile', async () => {
  const alice = api.member('alice');
  const network = await alice.networks.create();

  await Promise.all([
    ...Array.from({ length: 5 }, () => alice.portOn(network)),
    alice.networks.update(network, { pvlan: true }),
    ...Array.from({ length: 5 }, () => alice.portOn(network)),
  ]);

  const ports = await alice.ports.list({ network_id: network.id });
  expect(new Set(ports.map(({ pvlan_type }) => pvlan_type))).toEqual(new Set(['promiscuous']));
});

it('hides from the users of a shared network whether it is a private VLAN', async () => {
  const network = await api.admin().networks.create({ pvlan: true, shared: true });

  expect(network.pvlan).toBe(true);
  expect(await api.member('bob').networks.show(network)).not.toHaveProperty('pvlan');
});
