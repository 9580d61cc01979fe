import { randomUUID } from 'node:crypto';
import { startApi } from '@deuteron/testing';

const api = await startApi({ vpn: true });

it('keeps a policy for its project, and changes only the part of a lifetime that is given', async () => {
  const alice = api.member('alice');
  const [weak, strong] = await alice.ikePolicies.createMany([
    { lifetime: null },
    { encryption_algorithm: 'aes-256-gcm-16' },
  ]);

  expect(weak).toMatchObject({ auth_algorithm: 'sha256', pfs: 'group5', lifetime: { units: 'seconds', value: 3600 } });
  expect((await alice.ikePolicies.update(weak, { lifetime: { value: 90 } })).lifetime).toEqual({
    units: 'seconds',
    value: 90,
  });
  expect((await alice.ikePolicies.update(weak, { lifetime: { units: 'seconds' } })).lifetime.value).toBe(90);
  expect(await alice.ikePolicies.list({ encryption_algorithm: 'aes-256-gcm-16' })).toEqual([strong]);
  await expect(api.member('bob').ikePolicies.delete(weak)).rejects.toFailWith(404, 'IKEPolicyNotFound');
  await expect(api.reader('carol', alice).ipsecPolicies.create()).rejects.toFailWith(403, 'PolicyNotAuthorized');
});

it('repeats a lifetime that an update gives as text, and stores it as a number', async () => {
  const { ipsecPolicies } = api.member('alice');
  const policy = await ipsecPolicies.create();

  expect((await ipsecPolicies.update(policy, { lifetime: { value: '900' } })).lifetime.value).toBe('900');
  expect((await ipsecPolicies.show(policy)).lifetime.value).toBe(900);
});

it.each([{ lifetime: { value: 2 ** 40 } }, { lifetime: { value: 10 } }, { auth_algorithm: 'sha1' }])(
  'refuses the policy %j',
  async (attributes) => {
    await expect(api.member().ipsecPolicies.create(attributes)).rejects.toFailWith(400, 'HTTPBadRequest');
  },
);

it('counts VPN objects against their quota', async () => {
  const alice = api.member('alice');
  await api.admin().send('PUT', `quotas/${alice.projectId}`, { body: { quota: { ipsecpolicy: 1 } } });

  await expect(alice.ipsecPolicies.createMany([{}, {}])).rejects.toFailWith(409, 'OverQuota');

  expect(await alice.ipsecPolicies.list()).toEqual([]);
});

it.each([
  ['cidr', ['10.0.0.0/24', '10.0.0.0/24'], 'InvalidEndpointInEndpointGroup'],
  ['cidr', ['2001:db8::/64', '2001:DB8:0::/64'], 'InvalidEndpointInEndpointGroup'],
  ['cidr', ['10.0.0.0'], 'InvalidEndpointInEndpointGroup'],
  ['cidr', [], 'MissingEndpointForEndpointGroup'],
  ['subnet', ['10.0.0.0/24'], 'InvalidEndpointInEndpointGroup'],
  ['subnet', [randomUUID()], 'NonExistingSubnetInEndpointGroup'],
])('refuses a group of type %s with %j', async (type, endpoints, error) => {
  await expect(api.member().endpointGroups.create({ type, endpoints })).rejects.toFailWith(400, error);
});

it('keeps a subnet while an endpoint group names it', async () => {
  const alice = api.member('alice');
  const { subnet } = await alice.networkWithSubnet();
  const local = { type: 'subnet', endpoints: subnet.id };
  await expect(api.member('bob').endpointGroups.create(local)).rejects.toFailWith(
    400,
    'NonExistingSubnetInEndpointGroup',
  );
  const group = await alice.endpointGroups.create(local);
  expect(await alice.endpointGroups.list({ type: 'subnet', sort_key: 'type', sort_dir: 'asc' })).toEqual([group]);

  await expect(alice.subnets.delete(subnet)).rejects.toFailWith(409, 'SubnetInUseByEndpointGroup', group.id);

  await alice.endpointGroups.delete(group);
  await alice.subnets.delete(subnet);
});
