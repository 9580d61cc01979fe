import { eventually, sharedCloud } from '@deuteron/testing';
import { natRows, routedProject } from '../../../support/routers.ts';

const cloud = await sharedCloud();
const { northbound } = cloud;
const admin = cloud.admin();
const finds = async (collection, { id }, filters) => expect(await collection.list({ id, ...filters })).toHaveLength(1);

it('keeps a port without a row for its port security filtered, as the API shows it', async () => {
  const alice = cloud.member('alice');
  const { network } = await alice.networkWithSubnet();
  await cloud.sql('DELETE FROM networksecuritybindings WHERE network_id = ?', network.id);
  const port = await alice.portOn(network);
  await cloud.sql('DELETE FROM portsecuritybindings WHERE port_id = ?', port.id);

  expect(await alice.ports.update(port, { name: 'old' })).toMatchObject({ port_security_enabled: true });

  const row = await northbound.portOf(port);
  const [dropped] = await northbound.rows('Port_Group', { name: 'neutron_pg_drop' });
  expect([...row.port_security]).toEqual([`${port.mac_address} ${port.fixed_ips[0].ip_address}`]);
  expect(dropped.ports).toContain(row._uuid);
  expect(await alice.networks.show(network)).toMatchObject({ port_security_enabled: true });

  await alice.ports.update(port, { port_security_enabled: false, security_groups: [] });
  expect((await northbound.portOf(port)).port_security).toHaveLength(0);
});

it.each([
  ['no binding', 'DELETE FROM ml2_port_bindings WHERE port_id = ?'],
  ['an unreadable profile', "UPDATE ml2_port_bindings SET profile = '{\"cut', vif_details = 'null' WHERE port_id = ?"],
])('reads a port with %s as unbound, and boots it', async (_, damage) => {
  const port = await admin.portOn((await admin.networkWithSubnet()).network);
  await cloud.sql(damage, port.id);

  expect(await admin.ports.update(port, { name: 'old' })).toMatchObject({
    'binding:vif_type': 'unbound',
    'binding:profile': {},
  });
  await finds(admin.ports, port, { 'binding:host_id': '' });

  await cloud.boot(port, 'compute1');
  await cloud.unplug(port, 'compute1');
});

it('stores a setting of a router that has no extra attributes', async () => {
  const router = await admin.routers.create();
  await cloud.sql('DELETE FROM router_extra_attributes WHERE router_id = ?', router.id);
  expect(await admin.routers.show(router)).toMatchObject({
    enable_default_route_ecmp: false,
    availability_zone_hints: [],
  });

  expect(await admin.routers.update(router, { enable_default_route_ecmp: true })).toMatchObject({
    enable_default_route_ecmp: true,
    enable_default_route_bfd: false,
  });
});

it('reads a switch that is NULL as off, in replies, in filters and in OVN', async () => {
  const [router, { subnet }] = await Promise.all([admin.routers.create(), admin.networkWithSubnet()]);
  await cloud.sql('UPDATE routers SET admin_state_up = NULL WHERE id = ?', router.id);
  await cloud.sql('UPDATE subnets SET enable_dhcp = NULL WHERE id = ?', subnet.id);

  expect(await admin.routers.update(router, { name: 'old' })).toMatchObject({ admin_state_up: false });
  expect(await admin.subnets.update(subnet, { name: 'old' })).toMatchObject({ enable_dhcp: false });

  expect((await northbound.routerOf(router)).enabled).toBe(false);
  expect(await northbound.dhcpOptionsOf(subnet)).toBeUndefined();
  await finds(admin.routers, router, { admin_state_up: false });
  await finds(admin.subnets, subnet, { enable_dhcp: false });
});

it("knows a router's gateway that has no port type", async () => {
  const { network: outside } = await cloud.externalNetwork();
  const { alice, router, portAt, floatingIp } = await routedProject(cloud, outside);
  await cloud.sql('UPDATE routerports SET port_type = NULL WHERE router_id = ?', router.id);

  await floatingIp({ port_id: (await portAt('10.0.0.5')).id });

  expect((await alice.routers.show(router)).external_gateway_info).toMatchObject({ network_id: outside.id });
  expect(await natRows(cloud, router, 'dnat_and_snat')).toHaveLength(1);
});

it('shows which host answers for a virtual port that has no binding', async () => {
  const { network } = await admin.networkWithSubnet();
  const vip = await admin.portOn(network);
  await cloud.sql('DELETE FROM ml2_port_bindings WHERE port_id = ?', vip.id);
  const parent = await admin.portOn(network, { allowed_address_pairs: [{ ip_address: vip.fixed_ips[0].ip_address }] });
  await cloud.boot(parent, 'compute1');
  await eventually(async () => expect((await cloud.southbound.bindingOf(vip)).type).toBe('virtual'));

  const { chassis } = await cloud.southbound.bindingOf(parent);
  await cloud.sbctl('set', 'Port_Binding', vip.id, `chassis=${chassis}`, `virtual_parent=${parent.id}`);

  await eventually(async () =>
    expect((await admin.ports.show(vip))['binding:vif_details']).toEqual({ parent_hostname: 'compute1' }),
  );
  await cloud.unplug(parent, 'compute1');
});
