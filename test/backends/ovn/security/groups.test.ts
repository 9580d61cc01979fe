import { sharedCloud } from '@deuteron/testing';

const cloud = await sharedCloud();

const aclsOf = async (group) => cloud.northbound.follow('ACL', (await cloud.northbound.portGroupOf(group)).acls);
const allow = (user, group, attributes = {}) =>
  user.securityGroupRules.create({ security_group_id: group.id, direction: 'ingress', ...attributes });
const tcp = (port) => ({ protocol: 'tcp', port_range_min: port, port_range_max: port });
const share = (owner, object_type, object, guest) =>
  owner.rbacPolicies.create({
    object_type,
    object_id: object.id,
    action: 'access_as_shared',
    target_tenant: guest.projectId,
  });

describe('a group', () => {
  it('changes its statefulness, down to its ACLs, only while it has no ports', async () => {
    const alice = cloud.member('alice');
    const web = await alice.securityGroups.create();
    const port = await alice.portOn(await alice.networks.create(), { security_groups: [web.id] });

    const refused = alice.securityGroups.update(web, { stateful: false });
    await expect(refused).rejects.toFailWith(409, 'SecurityGroupInUse', port.id);
    await alice.ports.delete(port);
    await alice.securityGroups.update(web, { stateful: false });

    expect((await aclsOf(web)).map(({ action }) => action)).toEqual(['allow-stateless', 'allow-stateless']);
  });

  it('takes along the rules of other groups that name it, and leaves nothing behind', async () => {
    const alice = cloud.member('alice');
    const [web, database] = await alice.securityGroups.createMany([{}, {}]);
    const rule = await allow(alice, database, { remote_group_id: web.id, description: web.id });

    await alice.securityGroups.delete(web);

    await expect(alice.securityGroupRules.show(rule)).rejects.toFailWith(404, 'SecurityGroupRuleNotFound');
    expect(await aclsOf(database)).toHaveLength(2);
    expect(await cloud.sql('SELECT id FROM standardattributes WHERE description = ?', web.id)).toEqual([]);
  });

  it('can be used but not edited by a project that it is shared with', async () => {
    const [alice, bob] = [cloud.member('alice'), cloud.member('bob')];
    const web = await alice.securityGroups.create();
    const network = await bob.networks.create();
    await expect(bob.portOn(network, { security_groups: [web.id] })).rejects.toFailWith(404, 'SecurityGroupNotFound');

    await share(alice, 'security_group', web, bob);

    expect(await bob.securityGroups.list({ shared: true })).toMatchObject([{ id: web.id }]);
    await bob.portOn(network, { security_groups: [web.id] });
    await expect(allow(bob, web)).rejects.toHaveStatus(403);
    await expect(bob.securityGroupRules.delete(web.security_group_rules[0])).rejects.toHaveStatus(404);
    expect(await aclsOf(web)).toHaveLength(2);
  });
});

describe('a rule', () => {
  it('keeps its prefix as sent, and is matched and found by the block', async () => {
    const alice = cloud.member('alice');
    const web = await alice.securityGroups.create();

    const rule = await allow(alice, web, { ...tcp('22'), protocol: 'TCP', remote_ip_prefix: '10.0.0.77/24' });
    await allow(alice, web, { remote_ip_prefix: '10.0.1.77/24' });

    expect(rule).toMatchObject({ ...tcp(22), remote_ip_prefix: '10.0.0.77/24', normalized_cidr: '10.0.0.0/24' });
    expect(await alice.securityGroupRules.list({ normalized_cidr: '10.0.0.0/24' })).toEqual([rule]);
    expect(await aclsOf(web)).toContainEqual(
      expect.objectContaining({ match: expect.stringContaining('ip4.src == 10.0.0.0/24 && tcp && tcp.dst == 22') }),
    );
    expect((await alice.securityGroups.show(web)).revision_number).toBe(web.revision_number + 2);
  });

  it('comes in bulk for one group, all or nothing', async () => {
    const alice = cloud.member('alice');
    const [web, other] = await alice.securityGroups.createMany([{}, {}]);
    const rule = (port, group = web) => ({ security_group_id: group.id, direction: 'ingress', ...tcp(port) });
    const add = (...rules) => alice.securityGroupRules.createMany(rules);

    await expect(add(rule(80), rule(80))).rejects.toFailWith(409, 'DuplicateSecurityGroupRuleInPost');
    await expect(add(rule(80), rule(81, other))).rejects.toFailWith(400, 'SecurityGroupNotSingleGroupRules');
    expect(await add(rule(80), rule(443))).toMatchObject([tcp(80), tcp(443)]);
    await expect(add(rule(22), rule(443))).rejects.toFailWith(409, 'SecurityGroupRuleExists');

    expect(await aclsOf(web)).toHaveLength(4);
  });
});

describe('an address group', () => {
  const addressesOf = async (group) =>
    (await cloud.northbound.rows('Address_Set'))
      .filter(({ external_ids }) => external_ids['neutron:address_group_id'] === group.id)
      .flatMap(({ addresses }) => addresses)
      .sort();

  it('has its blocks in OVN as they are added and removed', async () => {
    const { addressGroups } = cloud.member('alice');
    const offices = await addressGroups.create({ addresses: ['192.0.2.9/25', '2001:DB8::/48'] });
    const change = (action, ...addresses) => addressGroups.act(offices, action, { addresses });

    await change('add_addresses', '198.51.100.7');
    await change('remove_addresses', '192.0.2.0/25');
    await expect(change('add_addresses', '10.0.0.0/8', '2001:db8::/48')).rejects.toFailWith(
      400,
      'AddressesAlreadyExist',
    );
    await expect(change('remove_addresses', '10.0.0.0/8')).rejects.toFailWith(404, 'AddressesNotFound');

    expect(await addressesOf(offices)).toEqual(['198.51.100.7/32', '2001:db8::/48']);
  });

  it('is not changed by a reader of its project', async () => {
    const alice = cloud.member('alice');
    const addresses = ['192.0.2.0/24'];
    const offices = await alice.addressGroups.create({ addresses });
    const { addressGroups } = cloud.reader('rita', alice);

    await expect(addressGroups.create()).rejects.toHaveStatus(403);
    await expect(addressGroups.update(offices, { name: 'x' })).rejects.toHaveStatus(403);
    await expect(addressGroups.act(offices, 'add_addresses', { addresses: ['10.0.0.0/8'] })).rejects.toHaveStatus(403);
    await expect(addressGroups.act(offices, 'remove_addresses', { addresses })).rejects.toHaveStatus(403);
    await expect(addressGroups.delete(offices)).rejects.toHaveStatus(403);

    expect(await addressGroups.show(offices)).toEqual(offices);
    expect(await addressesOf(offices)).toEqual(addresses);
  });
});
