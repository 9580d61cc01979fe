import { eventually, sharedCloud } from '@deuteron/testing';

const cloud = await sharedCloud();
const { northbound } = cloud;
const nova = cloud.novaUser();
const pairing = (ip_address, mac_address?) => ({ allowed_address_pairs: [{ ip_address, mac_address }] });
const typeOf = async (port) => (await northbound.portOf(port)).type;

async function project(subnet = {}) {
  const alice = cloud.member('alice');
  const { network } = await alice.networkWithSubnet({ cidr: '10.0.0.0/24', ...subnet });
  const portAt = (ip_address) => alice.portOn(network, { fixed_ips: [{ ip_address }] });
  return { alice, network, portAt };
}

describe("a port whose address is another's pair", () => {
  it('goes on running, and is virtual only once it is unbound', async () => {
    const { alice, network, portAt } = await project();
    const running = await portAt('10.0.0.5');
    await cloud.boot(running, 'compute1');

    await alice.portOn(network, pairing('10.0.0.5'));

    expect(await northbound.portOf(running)).toMatchObject({ type: '', options: { 'requested-chassis': 'compute1' } });
    await cloud.settled();
    expect((await alice.ports.show(running)).status).toBe('ACTIVE');
    expect(cloud.nova.eventNamesFor(running)).not.toContain('network-vif-unplugged');

    await cloud.unplug(running, 'compute1');
    await nova.ports.update(running, { 'binding:host_id': '' });
    expect(await typeOf(running)).toBe('virtual');
  });

  it('comes up when it is bound later, as a shelved server is', async () => {
    const { alice, network, portAt } = await project();
    const shelved = await portAt('10.0.0.5');
    await cloud.bind(shelved, '');
    await alice.portOn(network, pairing('10.0.0.5'));
    await eventually(async () => expect((await cloud.southbound.bindingOf(shelved)).type).toBe('virtual'));

    await nova.ports.update(shelved, { 'binding:host_id': 'compute1' });
    await cloud.plug(shelved, 'compute1');

    await cloud.untilStatus(shelved, 'ACTIVE');
    await cloud.unplug(shelved, 'compute1');
  });

  it("is not virtual while it is a trunk's subport", async () => {
    const { alice, network, portAt } = await project();
    const [subport, parent] = [await portAt('10.0.0.5'), await alice.portOn(network, pairing('10.0.0.5'))];
    const sub_ports = [{ port_id: subport.id, segmentation_type: 'vlan', segmentation_id: 7 }];

    const trunk = await alice.trunks.create({ port_id: parent.id, sub_ports });
    expect(await typeOf(subport)).toBe('');

    await alice.trunks.delete(trunk);
    expect(await typeOf(subport)).toBe('virtual');
  });

  it.each([
    ['10.0.0.0/24', '10.0.0.5', '10.0.0.5/32', 'virtual'],
    ['10.0.0.0/24', '10.0.0.4', '10.0.0.4/31', ''],
    ['2001:db8::/64', '2001:db8::a', '2001:DB8:0:0::A/128', 'virtual'],
  ])('on %s at %s, with the pair %s, has the type "%s" whichever came first', async (cidr, address, pair, type) => {
    const { alice, network, portAt } = await project({ cidr, ip_version: cidr.includes(':') ? 6 : 4 });
    const first = await portAt(address);
    await alice.portOn(network, pairing(pair));
    expect(await typeOf(first)).toBe(type);

    await alice.ports.delete(first);
    expect(await typeOf(await portAt(address))).toBe(type);
  });

  it("stays virtual in the form that an older Neutron stored: any spelling, and its parent's host", async () => {
    const { alice, network, portAt } = await project({ cidr: '2001:db8::/64', ip_version: 6 });
    const [vip, parent] = [await portAt('2001:db8::a'), await alice.portOn(network, pairing('2001:db8::a'))];
    await cloud.sql("UPDATE allowedaddresspairs SET ip_address = '2001:0DB8:0::A' WHERE port_id = ?", parent.id);
    await cloud.sql("UPDATE ml2_port_bindings SET host = 'compute1' WHERE port_id = ?", vip.id);

    await alice.ports.update(parent, { name: 'parent' });
    await alice.ports.update(vip, { name: 'vip' });

    expect(await typeOf(vip)).toBe('virtual');
    await expect(cloud.bind(vip, 'compute2')).rejects.toFailWith(400, 'BadRequest', /is virtual/);
  });
});

describe("a pair with a MAC address that is neither the port's nor VRRP's", () => {
  const foreign = pairing('10.0.0.99', 'fa:16:3e:00:00:99');
  const refused = (request) => expect(request).rejects.toFailWith(400, 'InvalidVirtualMACAddress');

  it('keeps the port from being bound, in every way', async () => {
    const { network } = await nova.networkWithSubnet();
    const port = await nova.portOn(network, { ...foreign, device_owner: 'compute:nova' });

    await refused(cloud.bind(port, 'compute1'));
    await refused(nova.ports.nested(port, 'bindings').create({ host: 'compute1' }));
    await refused(nova.portOn(network, { ...foreign, 'binding:host_id': 'compute1' }));

    await nova.ports.update(port, { ...pairing('10.0.0.99', '00:00:5e:00:01:07'), 'binding:host_id': 'compute1' });
    await refused(nova.ports.update(port, foreign));
  });

  it('keeps an earlier binding from being activated', async () => {
    const port = await nova.portOn((await nova.networkWithSubnet()).network, { device_owner: 'compute:nova' });
    await nova.ports.nested(port, 'bindings').create({ host: 'compute1' });
    await nova.ports.update(port, foreign);

    expect(await nova.request('PUT', `ports/${port.id}/bindings/compute1/activate`)).toFailWith(
      400,
      'InvalidVirtualMACAddress',
    );
  });

  it('is also one that a new MAC address of the port leaves behind', async () => {
    const port = await nova.portOn((await nova.networkWithSubnet()).network, pairing('10.0.0.99'));

    await refused(nova.ports.update(port, { mac_address: 'fa:16:3e:00:00:98', 'binding:host_id': 'compute1' }));
  });
});
