// Writes dump/ beside itself. It is run in a checkout of a release, as docs/testing.md describes, and not by `npm test`.
import { randomUUID } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually, Placement, ROOT, run, startCloud } from '@deuteron/testing';
import { policyWith } from '../../support/qos-policies.ts';
import { routedProject } from '../../support/routers.ts';
import { Designate } from '../../support/stand-ins/designate.ts';
import { rpcAgent } from '../../support/stand-ins/rpc-agent.ts';
import { standInAgent } from '../../support/stand-ins/vpn-agent.ts';

const [placement, designate] = [new Placement(), new Designate()];
await Promise.all([placement.start(), designate.start()]);
afterAll(() => Promise.all([placement.stop(), designate.stop()]));

const cloud = await startCloud({
  services: ['api-gateway', 'ovn-translator', 'port-status', 'agent-liveness', 'vpnaas', 'rpc-server'],
  chassis: ['compute1'],
  config: {
    DEFAULT: { external_dns_driver: 'designate', agent_down_time: 3600 },
    placement: { auth_type: 'none', endpoint_override: placement.origin },
    deuteron: { placement_retry_interval: 600 },
  },
});
await cloud.addService('maintenance', {
  designate: { url: `${designate.origin}/v2`, ...cloud.keystone.account('neutron') },
});
const vpnAgent = await standInAgent(cloud, 'compute1');

const outbox = (condition) => cloud.sql(`SELECT * FROM deuteron_outbox WHERE ${condition}`);
const untilOutboxHas = (condition) => eventually(async () => expect(await outbox(condition)).not.toEqual([]));

it('dumps a cloud whose outbox has rows for every destination', async () => {
  const [admin, alice] = [cloud.admin(), cloud.member('alice')];
  await using _dhcpAgent = await rpcAgent(cloud, 'dhcp', 'dhcp1');
  await vpnAgent.register();
  designate.addZone('shop.example.', alice.projectId);

  const { network: outside, subnet: outsideSubnet } = await cloud.externalNetwork({}, { name: 'public' });
  const { network, subnet, router, portAt, floatingIp } = await routedProject(cloud, outside, alice);
  await alice.networks.update(network, { name: 'shop', dns_domain: 'shop.example.' });
  await alice.subnets.update(subnet, { name: 'shop', dns_publish_fixed_ip: true });
  const [web, doomed, unbound] = [await portAt('10.0.0.5'), await portAt('10.0.0.6'), await portAt('10.0.0.7')];
  await alice.ports.update(web, { name: 'web', dns_name: 'web' });
  await cloud.bind(web);
  await cloud.plug(web);
  await cloud.sql("DELETE FROM provisioningblocks WHERE entity = 'DHCP'");
  await cloud.untilStatus(web, 'ACTIVE');
  await cloud.bind(doomed);
  await cloud.bind(unbound, 'no-such-host');
  const address = await floatingIp();
  const group = await alice.securityGroups.create({ name: 'servers' });
  const ssh = { direction: 'ingress', protocol: 'tcp', port_range_min: 22, port_range_max: 22 };
  const rule = await alice.securityGroupRules.create({ security_group_id: group.id, ...ssh });
  const offices = await alice.addressGroups.create({ name: 'offices', addresses: ['192.0.2.0/25'] });
  const log = await admin.logs.create({ resource_type: 'security_group', project_id: alice.projectId });
  const groupLog = await admin.logs.create({ resource_type: 'security_group', resource_id: group.id });
  const limited = await policyWith(cloud, alice, { bandwidth_limit: { max_kbps: 1000 } }, { name: 'limited' });

  const [ike, ipsec, local, peers] = await Promise.all([
    alice.ikePolicies.create(),
    alice.ipsecPolicies.create(),
    alice.endpointGroups.create({ type: 'subnet', endpoints: [subnet.id] }),
    alice.endpointGroups.create({ type: 'cidr', endpoints: ['172.16.0.0/24'] }),
  ]);
  const connection = await alice.siteConnections.create({
    vpnservice_id: (await alice.vpnServices.create({ router_id: router.id })).id,
    ikepolicy_id: ike.id,
    ipsecpolicy_id: ipsec.id,
    local_ep_group_id: local.id,
    peer_ep_group_id: peers.id,
    peer_address: '192.0.2.7',
    peer_id: '192.0.2.7',
    psk: 'not a secret',
  });
  await vpnAgent.report(connection, 'DOWN', { reason: 'negotiating with the peer' });

  const [small, large] = await Promise.all(
    [100, 300].map((min_kbps) => policyWith(cloud, alice, { minimum_bandwidth: { min_kbps } })),
  );
  const nic = placement.add({ name: 'nic' });
  nic.inventories.NET_BW_EGR_KILOBIT_PER_SEC = { total: 200, reserved: 0 };
  const guaranteed = await alice.networks.create({ name: 'guaranteed', qos_policy_id: small.id });
  const serverPort = async (name) => {
    const port = await cloud.bind(await alice.portOn(guaranteed, { name }), 'compute1', randomUUID());
    const allocations = { [nic.uuid]: { resources: { NET_BW_EGR_KILOBIT_PER_SEC: 100 } } };
    placement.consumers.set(port.device_id, { generation: 1, allocations });
    const allocation = { [port.resource_request.same_subtree[0]]: nic.uuid };
    return cloud.novaUser().ports.update(port, { 'binding:profile': { allocation } });
  };
  const [refused, waiting] = [await serverPort('refused'), await serverPort('waiting')];
  await alice.ports.update(refused, { qos_policy_id: large.id });
  await untilOutboxHas("destination = 'placement-refused'");
  await eventually(async () => expect(await outbox("destination <> 'placement-refused'")).toEqual([]));

  // From here on nothing is delivered. vpnaas has to run to store a change, so it is kept from deleting its rows.
  const relays = ['ovn-translator', 'port-status', 'agent-liveness', 'rpc-server', 'maintenance'];
  await Promise.all(relays.map((name) => cloud.service(name).kill()));
  await cloud.sql("CREATE TRIGGER keep BEFORE DELETE ON deuteron_outbox FOR EACH ROW SIGNAL SQLSTATE '45000'");
  const replies = await Promise.allSettled([
    alice.networks.update(network, { mtu: 1300, qos_policy_id: limited.id }),
    alice.subnets.update(subnet, { dns_nameservers: ['192.0.2.99'] }),
    alice.ports.update(web, { dns_name: 'www' }),
    cloud.novaUser().ports.delete(doomed),
    alice.ports.update(waiting, { qos_policy_id: large.id }),
    alice.routers.update(router, { name: 'renamed' }),
    alice.floatingIps.update(address, { port_id: web.id }),
    alice.securityGroups.update(group, { stateful: false }),
    alice.securityGroupRules.delete(rule),
    alice.addressGroups.act(offices, 'add_addresses', { addresses: ['192.0.2.128/25'] }),
    admin.logs.update(log, { enabled: false }),
    admin.qosPolicies.nested(limited, 'bandwidth_limit_rules').update(limited.rules[0], { max_kbps: 2000 }),
    admin.logs.update(groupLog, { enabled: false }),
    admin.subnets.update(outsideSubnet, { enable_dhcp: true }),
    alice.siteConnections.update(connection, { mtu: 1400 }),
  ]);
  expect(replies.filter(({ reason }) => reason && !/Northbound|OVN|translator/.test(reason.message))).toEqual([]);

  // A gateway that dies while a create waits for Northbound leaves the create's notification held.
  const gateway = cloud.service('api-gateway');
  await gateway.restart();
  const creating = alice.networks.create({ name: 'held' }).catch(() => undefined);
  await untilOutboxHas("destination = 'notifications' AND held_until IS NOT NULL");
  await Promise.all([gateway.kill(), cloud.service('vpnaas').kill(), creating]);
  await cloud.sql('DROP TRIGGER keep');
  await cloud.sql("UPDATE deuteron_services SET heartbeat = JSON_SET(heartbeat, '$.host', 'controller')");
  cloud.leaveBroken();

  const folder = join(ROOT, 'test/slow/upgrade/dump');
  await mkdir(folder, { recursive: true });
  const statements = await cloud.database.mariadb.dump(cloud.database.name);
  await writeFile(join(folder, 'database.sql'), compact(statements));
  const backup = await run('ovsdb-client', ['backup', cloud.ovn.northbound.remote, 'OVN_Northbound']);
  const tables = Object.entries(JSON.parse(backup.trim().split('\n').at(-1))).filter(([name]) => name[0] !== '_');
  const inserts = tables.flatMap(([table, rows]) =>
    Object.entries(rows).map(([uuid, row]) => JSON.stringify({ op: 'insert', table, uuid, row })),
  );
  await writeFile(join(folder, 'northbound.jsonl'), `${inserts.join('\n')}\n`);
}, 400_000);

/** Drops the comments and the settings around each table, and puts each definition on one line. */
function compact(statements: string): string {
  const lines = statements.split('\n').filter((line) => !/^(--|\/\*|$)/.test(line));
  return `SET NAMES utf8mb4, foreign_key_checks = 0;\n${lines.join('\n').replaceAll(/\n( +|(?=\)))/g, '')}\n`;
}
