// What two projects on one network cannot do to each other.
import { sharedCloud } from '@deuteron/testing';

const cloud = await sharedCloud();
const admin = cloud.admin();

const share = (owner, object_type, object, guest) =>
  owner.rbacPolicies.create({
    object_type,
    object_id: object.id,
    action: 'access_as_shared',
    target_tenant: guest.projectId,
  });

async function sharedNetwork(networkAttributes = {}) {
  const [owner, guest] = [cloud.member('owner'), cloud.member('guest')];
  const { network, subnet } = await owner.networkWithSubnet({ cidr: '10.0.0.0/24' }, networkAttributes);
  await share(owner, 'network', network, guest);
  return { owner, guest, network, subnet };
}

describe("a system port's role", () => {
  it.each(['Network:distributed', 'nétwork:distributed', 'NETWORK:DISTRIBUTED '])(
    'does not come with the device_owner %j',
    async (device_owner) => {
      const { owner, guest, network, subnet } = await sharedNetwork();
      const [metadata] = await owner.ports.list({ network_id: network.id });
      // The guest gets the lower address, which is the one that the route would take.
      await admin.ports.update(metadata, { fixed_ips: [{ ip_address: '10.0.0.99' }] });
      const identity = { device_owner, device_id: `ovnmeta-${network.id}` };
      const created = await admin.portOn(network, {
        project_id: guest.projectId,
        fixed_ips: [{ ip_address: '10.0.0.10' }],
      });
      await guest.ports.update(created, identity);
      await guest.portOn(network, identity);

      await owner.subnets.update(subnet, { dns_nameservers: ['192.0.2.53'] });

      const { options } = await cloud.northbound.dhcpOptionsOf(subnet);
      expect(options.classless_static_route).toContain('169.254.169.254/32,10.0.0.99');
      expect(await owner.ports.list({ device_owner: 'network:distributed' })).toMatchObject([{ id: metadata.id }]);
      await owner.subnets.update(subnet, { enable_dhcp: false });
      expect((await guest.ports.show(created)).fixed_ips).toHaveLength(1);
    },
  );
});

describe('a name on a shared network', () => {
  async function recordsOf(network) {
    const rows = await cloud.northbound.rows('DNS');
    return rows.find(({ external_ids }) => external_ids.ls_name === `neutron-${network.id}`)?.records ?? {};
  }
  const server = (user, network, dns_name) => user.portOn(network, { dns_name, device_id: 'server' });
  const addressOf = (port) => port.fixed_ips[0].ip_address;

  it("stays within the cloud's and the network's domains if it is a guest's", async () => {
    const { owner, guest, network } = await sharedNetwork({ dns_domain: 'shop.test.' });
    await server(guest, network, 'www.example.org');
    await server(guest, network, 'mail.example.org.openstackgate.local.');
    await server(owner, network, 'own.example.org');

    const names = Object.keys(await recordsOf(network));
    expect(names.filter((name) => !/\.(arpa|openstackgate\.local|shop\.test)$/.test(name))).toEqual([
      'own.example.org',
    ]);
    expect(names).toContain('www.example.org.openstackgate.local');
  });

  it("is the owner's, or else the first project's, and passes on when that gives it up", async () => {
    const { owner, guest, network } = await sharedNetwork();
    const latecomer = cloud.member('latecomer');
    await share(owner, 'network', network, latecomer);
    const old = await server(latecomer, network, 'old');
    const first = await server(guest, network, 'db');
    const second = await server(latecomer, network, 'db.openstackgate.local.');
    const expectAnswer = async (port) =>
      expect(await recordsOf(network)).toMatchObject({
        db: addressOf(port),
        'db.openstackgate.local': addressOf(port),
      });

    await expectAnswer(first);
    await expect(latecomer.ports.update(old, { dns_name: 'db' })).rejects.toFailWith(409, 'DnsNameInUse');

    const owners = await server(owner, network, 'db');
    await expectAnswer(owners);
    await owner.ports.update(owners, { dns_name: '' });
    await expectAnswer(first);
    await guest.ports.delete(first);
    await expectAnswer(second);
  });
});
