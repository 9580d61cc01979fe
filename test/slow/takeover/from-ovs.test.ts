import { join } from 'node:path';
import { eventually, execute, ROOT, startAll, startApi, startCloud } from '@deuteron/testing';
import { routedByAgents } from '../../support/l3-routers.ts';
import { recordAgent } from '../../support/stand-ins/recorded-agents.ts';

const classic = await startApi({
  classic: true,
  vpn: true,
  rpcServer: true,
  config: { ml2: { type_drivers: 'vxlan,gre,geneve,vlan,flat' } },
});
const cloud = await startCloud({ chassis: ['compute1'], services: [] });
const admin = classic.admin();

async function migrate(...flags) {
  const tool = join(ROOT, 'bin/neutron-ovn-db-sync-util.js');
  const args = [tool, '--config-file', cloud.configFile, '--ovn-neutron_sync_mode', 'migrate', ...flags];
  const { code = 0, stdout, stderr } = await execute(process.execPath, args).catch((failure) => failure);
  return { code, stdout, stderr };
}

const tunnelled = (type, id, attributes = {}) =>
  admin.networks.create({ 'provider:network_type': type, 'provider:segmentation_id': id, ...attributes });

it('moves a cloud with VRRP, DVR, DHCP, a trunk and a VPN from Open vSwitch to OVN, whole or not at all', async () => {
  await recordAgent(classic, 'ovs', 'compute1', { configurations: { ovs_hybrid_plug: true } });
  for (const kind of ['l3', 'dhcp']) await recordAgent(classic, kind, 'compute1');
  const [geneve, clashing, gre] = [
    await tunnelled('geneve', 1900),
    await tunnelled('vxlan', 1900),
    await tunnelled('gre', 70_000, { mtu: 1450 }),
  ];
  const { network: outside } = await classic.externalNetwork();
  const vrrp = await routedByAgents(classic, outside, { ha: true });
  const dvr = await routedByAgents(classic, outside, { distributed: true });
  const { alice, network, subnet } = dvr;
  await alice.subnets.update(subnet, { enable_dhcp: true });
  await admin.portOn(network, { device_owner: 'network:dhcp', device_id: 'reserved_dhcp_port' });
  const [server, parent, subport] = [
    await dvr.serverOn('compute1'),
    await alice.portOn(network),
    await admin.portOn(gre),
  ];
  await admin.trunks.create({
    port_id: parent.id,
    sub_ports: [{ port_id: subport.id, segmentation_type: 'vlan', segmentation_id: 7 }],
  });
  await classic.bind(parent, 'compute1');
  await admin.ports.update(subport, { 'binding:host_id': 'compute1', device_owner: 'trunk:subport' });
  const floatingIp = await dvr.floatingIp({ port_id: server.id });
  const { service } = await vrrp.vpnConnection();
  await classic.call(
    'q-l3-plugin',
    'sync_routers',
    { host: 'compute1', router_ids: [vrrp.router.id, dvr.router.id] },
    { version: '1.13' },
  );
  await admin.portOn(outside, { device_owner: 'network:floatingip_agent_gateway' });
  const owners = async () =>
    (await classic.sql('SELECT DISTINCT device_owner FROM ports ORDER BY 1')).map((row) => row.device_owner);
  const ownersBefore = await owners();
  expect(ownersBefore).toEqual(
    expect.arrayContaining(['network:router_ha_interface', 'network:router_centralized_snat']),
  );
  await classic.stopServices();
  await cloud.reconfigure({ database: { connection: classic.database.url } });

  const refused = await migrate();
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('--allow-new-vpn-addresses') });
  expect(refused.stdout).toContain(`${clashing.id} (1900 becomes `);
  expect(refused.stdout).toMatch(/^change: The MTU of networks is lowered to 1442 \(4\)$/m);
  expect(refused.stdout).toMatch(new RegExp(`^warning: Parents of trunks.*\n  ${parent.id}$`, 'm'));
  expect(refused.stdout).toMatch(new RegExp(`^warning: Networks keep an id outside.*\n  ${gre.id}$`, 'm'));
  await classic.sql("CREATE TRIGGER refusal BEFORE UPDATE ON vpnservices FOR EACH ROW SIGNAL SQLSTATE '45000'");
  const broken = await migrate('--allow-new-vpn-addresses');
  await classic.sql('DROP TRIGGER refusal');
  expect(broken).toMatchObject({ code: 1, stderr: expect.stringContaining('Unhandled user-defined exception') });
  expect(await owners()).toEqual(ownersBefore);

  const migrated = await migrate('--allow-new-vpn-addresses');
  expect(migrated).toMatchObject({ code: 0, stdout: expect.stringMatching(/agrees with the database.\n$/) });
  expect(await owners()).toEqual([
    'compute:nova',
    ...['distributed', 'floatingip', 'router_gateway', 'router_interface'].map((owner) => `network:${owner}`),
    'trunk:subport',
  ]);
  for (const table of ['agents', 'routerl3agentbindings', 'ha_router_networks', 'ml2_distributed_port_bindings'])
    expect(await classic.sql(`SELECT * FROM ${table}`)).toEqual([]);

  const apps = ['api-gateway', 'ovn-translator', 'port-status', 'agent-liveness'];
  await startAll(await Promise.all(apps.map((app) => cloud.prepareService(app, {}))));
  const operator = cloud.admin();
  const networks = await operator.networks.list();
  const segments = networks.filter(({ id }) => id !== outside.id);
  expect(segments.map((each) => [each['provider:network_type'], each.mtu])).toEqual(Array(5).fill(['geneve', 1442]));
  expect(new Set(segments.map((each) => each['provider:segmentation_id'])).size).toBe(5);
  expect(await operator.networks.show(geneve)).toMatchObject({ 'provider:segmentation_id': 1900 });
  await expect(
    operator.networks.create({ 'provider:network_type': 'geneve', 'provider:segmentation_id': 70_000 }),
  ).rejects.toHaveStatus(409);
  expect(await operator.vpnServices.show(service)).toMatchObject({ status: 'ERROR', external_v4_ip: null });
  expect(await cloud.northbound.rows('NAT')).toContainEqual(
    expect.objectContaining({ external_ip: floatingIp.floating_ip_address }),
  );
  expect(await cloud.northbound.portOf(subport)).toMatchObject({ parent_name: parent.id, tag: 7 });

  for (const port of [server, parent]) await cloud.plug(port);
  await cloud.untilStatus(subport, 'ACTIVE');
  const { 'binding:vif_details': details } = await cloud.untilStatus(parent, 'ACTIVE');
  expect(details).toMatchObject({ bridge_name: 'br-int', bound_drivers: { 0: 'ovn' } });
  expect(details).not.toHaveProperty('ovs_hybrid_plug');
  await cloud.untilStatus(server, 'ACTIVE');
  const fresh = await operator.portOn(network);
  await eventually(() => cloud.bind(fresh));
  await cloud.plug(fresh);
  await cloud.untilStatus(fresh, 'ACTIVE');
  await eventually(async () => expect(await cloud.plan()).toEqual([]));

  expect(await cloud.deuteron('ovn', 'migrate')).toMatchObject({
    code: 0,
    stdout: 'The database has nothing of Open vSwitch to migrate.\n',
  });
}, 180_000);
