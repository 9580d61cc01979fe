import { eventually, startCloud } from '@deuteron/testing';
import { attach, detach, routedProject, staticRoutes } from '../../../support/routers.ts';
import { standInAgent } from '../../../support/stand-ins/vpn-agent.ts';

const PSK = 'correct horse';

const cloud = await startCloud({
  services: ['api-gateway', 'ovn-translator', 'agent-liveness', 'maintenance', 'vpnaas'],
  chassis: [
    { host: 'east', zones: ['east'] },
    { host: 'west', zones: ['west'] },
  ],
  config: {
    DEFAULT: { agent_down_time: 3600, allow_automatic_vpnagent_failover: true },
    deuteron: { vpn_check_interval: 0.25 },
  },
});
const admin = cloud.admin();
const { network: outside } = await cloud.externalNetwork();
const [east, west] = [await standInAgent(cloud, 'east'), await standInAgent(cloud, 'west')];

/** A project with all that a connection needs but the service. */
async function site() {
  const { alice, router, subnet } = await routedProject(cloud, outside);
  const [ike, ipsec, local, peers] = await Promise.all([
    alice.ikePolicies.create(),
    alice.ipsecPolicies.create(),
    alice.endpointGroups.create({ type: 'subnet', endpoints: [subnet.id] }),
    alice.endpointGroups.create({ type: 'cidr', endpoints: ['172.16.0.0/24', '172.17.0.9/24'] }),
  ]);
  const addService = (attributes = {}) => alice.vpnServices.create({ router_id: router.id, ...attributes });
  const connect = (service, attributes = {}) =>
    alice.siteConnections.create({
      vpnservice_id: service.id,
      ikepolicy_id: ike.id,
      ipsecpolicy_id: ipsec.id,
      peer_address: '192.0.2.7',
      peer_id: '192.0.2.7',
      psk: PSK,
      ...(service.subnet_id === null && { local_ep_group_id: local.id, peer_ep_group_id: peers.id }),
      ...attributes,
    });
  return { alice, router, subnet, ike, peers, addService, connect };
}

const vpnPorts = (router) =>
  admin.ports.list({ name: [`vpn-gw-${router.id}`, `vpn-ns-${router.id}`], sort_key: 'name', sort_dir: 'asc' });
const hostsOfPorts = async (router) => (await vpnPorts(router)).map((port) => port['binding:host_id']);
const vpnRoutes = async (router) =>
  (await staticRoutes(cloud, router)).filter((route) => route.endsWith('169.254.0.2'));
const agentsOf = async (router) => (await admin.routers.read(router, 'vpn-agents')).agents.map(({ id }) => id);

it('keeps a service in ERROR while there is no agent, and hands it to the first until that reports', async () => {
  const { alice, router, addService, connect } = await site();
  await expect(addService()).rejects.toFailWith(409, 'RouterReschedulingFailed');
  const [service] = await alice.vpnServices.list();
  expect(service).toMatchObject({ status: 'ERROR', external_v4_ip: null });
  const connection = await connect(service);

  await east.register();

  await eventually(() =>
    expect(east.told('vpnservice_added_to_agent', router)).toMatchObject([{ args: { router_ids: [router.id] } }]),
  );
  await eventually(() => expect(east.told('vpnservice_updated', router).length).toBeGreaterThan(1));
  expect(await vpnRoutes(router)).toEqual(['172.16.0.0/24 via 169.254.0.2', '172.17.0.0/24 via 169.254.0.2']);
  await east.report(connection, 'ACTIVE', { updated_pending_status: false });
  await expect(alice.siteConnections.update(connection, { name: 'early' })).rejects.toFailWith(
    400,
    'VPNStateInvalidToUpdate',
  );

  await east.report(connection, 'ACTIVE');

  expect(await alice.vpnServices.show(service)).toMatchObject({ status: 'ACTIVE', external_v4_ip: expect.any(String) });
  expect((await alice.siteConnections.show(connection)).status).toBe('ACTIVE');
  await eventually(async () => expect(await cloud.service('vpnaas').metric('deuteron_vpn_routers_in_trouble')).toBe(0));
});

it('builds one gateway for services that arrive together, and removes it with the last', async () => {
  const { alice, router, addService } = await site();

  const [first, second] = await Promise.all([addService(), addService()]);

  const [gateway, transit, ...others] = await vpnPorts(router);
  expect(others).toEqual([]);
  expect([first, second]).toMatchObject(Array(2).fill({ external_v4_ip: gateway.fixed_ips[0].ip_address }));
  expect((await cloud.northbound.portOf(transit)).options['requested-chassis']).toBe('east');
  await expect(admin.ports.delete(gateway)).rejects.toFailWith(409, 'ServicePortInUse');
  await expect(admin.networks.delete(transit.network_id)).rejects.toFailWith(409, 'VPNNetworkInUse');
  await expect(detach(alice, router, { subnet_id: transit.device_id })).rejects.toFailWith(
    409,
    'SubnetInUseByVPNService',
  );
  await expect(alice.routers.delete(router)).rejects.toFailWith(409, 'RouterInUse', 'VPN services');

  await alice.vpnServices.delete(first);
  expect(await vpnPorts(router)).toHaveLength(2);
  await alice.vpnServices.delete(second);

  expect(await vpnPorts(router)).toEqual([]);
  expect(await admin.networks.list({ id: transit.network_id })).toEqual([]);
  expect(await agentsOf(router)).toEqual([]);
});

it('describes a connection to its agent, keeps why it is down, and never announces its key', async () => {
  const { alice, router, ike, addService, connect } = await site();
  const service = await addService();
  const connection = await connect(service, {
    peer_address: 'localhost',
    peer_id: 'peer.example',
    dpd: { interval: 5 },
  });

  expect(await east.servicesOf(router)).toMatchObject([
    {
      id: service.id,
      subnet: { cidr: '10.0.0.0/24' },
      ipsec_site_connections: [
        {
          psk: PSK,
          peer_address: '127.0.0.1',
          peer_id: '@peer.example',
          dpd_interval: 5,
          dpd_timeout: 120,
          ikepolicy: { id: ike.id, lifetime_value: 3600 },
          local_cidrs: ['10.0.0.0/24'],
          peer_cidrs: ['172.16.0.0/24', '172.17.0.9/24'],
          external_ip: service.external_v4_ip,
        },
      ],
    },
  ]);
  expect(await west.servicesOf(router)).toEqual([]);
  const details = await east.ask('get_vpn_transit_network_details', { router_id: router.id });
  expect(details).toMatchObject({
    transit_gateway_ip: '169.254.0.1',
    transit_port: { fixed_ips: [{ ip_address: '169.254.0.2' }] },
    external_network: { id: outside.id, mtu: 1500 },
  });
  expect(await east.ask('get_subnet_info', details.gw_port.fixed_ips[0])).toMatchObject({ ip_version: 4 });
  expect(await east.ask('get_subnet_info', { subnet_id: router.id })).toBeNull();

  const reasons = () => cloud.sql('SELECT reason FROM deuteron_tunnel_failures WHERE connection_id = ?', connection.id);
  await east.report(connection, 'DOWN', { reason: 'authentication failed' });
  expect(await reasons()).toEqual([{ reason: 'authentication failed' }]);
  await alice.siteConnections.update(connection, { psk: `${PSK} battery` });
  await east.report(connection, 'ACTIVE');
  expect(await reasons()).toEqual([]);

  await alice.siteConnections.delete(connection);
  await eventually(async () =>
    expect((await cloud.notifications(connection)).map(({ event_type }) => event_type)).toContain(
      'ipsec_site_connection.delete.end',
    ),
  );
  expect(await cloud.notifications(PSK)).toEqual([]);
});

it('routes to the peers of all connections, and keeps what they use', async () => {
  const { alice, router, subnet, ike, peers, addService, connect } = await site();
  const { subnet: office } = await alice.networkWithSubnet({ cidr: '10.1.0.0/24' });
  await expect(addService({ subnet_id: office.id })).rejects.toFailWith(400, 'SubnetIsNotConnectedToRouter');
  await attach(alice, router, { subnet_id: office.id });
  const [modern, legacy] = [await addService(), await addService({ subnet_id: office.id })];
  const [grouped, listed] = [await connect(modern), await connect(legacy, { peer_cidrs: ['172.16.0.0/24'] })];

  await expect(alice.ikePolicies.update(ike, { pfs: 'group14' })).rejects.toFailWith(409, 'IKEPolicyInUse', grouped.id);
  await expect(alice.endpointGroups.delete(peers)).rejects.toFailWith(400, 'EndpointGroupInUse');
  await expect(alice.vpnServices.delete(modern)).rejects.toFailWith(409, 'VPNServiceInUse');
  await expect(alice.routers.update(router, { routes: [] })).rejects.toFailWith(409, 'RouteInUseByVPN');
  await expect(detach(alice, router, { subnet_id: subnet.id })).rejects.toFailWith(
    409,
    'SubnetInUseByIPsecSiteConnection',
  );
  await expect(detach(alice, router, { subnet_id: office.id })).rejects.toFailWith(409, 'SubnetInUseByVPNService');

  await alice.siteConnections.delete(grouped);
  expect(await vpnRoutes(router)).toEqual(['172.16.0.0/24 via 169.254.0.2']);
  await east.report(listed, 'ACTIVE');
  await alice.siteConnections.update(listed, { peer_cidrs: ['172.18.0.0/16'] });
  expect(await vpnRoutes(router)).toEqual(['172.18.0.0/16 via 169.254.0.2']);
});

it('refuses to join IPv6 subnets, which the router would send no packets for', async () => {
  const { alice, router, addService, connect } = await site();
  const { subnet } = await alice.networkWithSubnet({ ip_version: 6, cidr: '2001:db8:1::/64' });
  await attach(alice, router, { subnet_id: subnet.id });
  const service = await addService({ subnet_id: subnet.id });

  await expect(connect(service, { peer_cidrs: ['2001:db8:2::/64'] })).rejects.toFailWith(400, 'BadRequest', 'IPv4');
});

it("keeps the port API from moving an interface off a service's subnet", async () => {
  const { alice, router, subnet, addService } = await site();
  const { network_id } = subnet;
  await addService({ subnet_id: subnet.id });
  const other = await alice.subnets.create({ network_id, ip_version: 4, cidr: '10.9.0.0/24' });
  const [port] = await alice.ports.list({ device_id: router.id, network_id });

  await expect(alice.ports.update(port, { fixed_ips: [{ subnet_id: other.id }] })).rejects.toHaveStatus(409);
  await alice.ports.update(port, { fixed_ips: [{ ip_address: '10.0.0.254' }] });
});

it('lets go of the parts of a gateway that Neutron left after the last service', async () => {
  const { alice, router, subnet, addService } = await site();
  await cloud.sql('DELETE FROM vpnservices WHERE id = ?', (await addService()).id);
  const [outer, inner] = await vpnPorts(router);

  for (const port of [outer, inner]) await admin.ports.delete(port);
  for (const subnet_id of [subnet.id, inner.fixed_ips[0].subnet_id]) await detach(admin, router, { subnet_id });
  await admin.networks.delete(inner.network_id);
  await alice.routers.delete(router);

  expect(await cloud.sql('SELECT id FROM vpn_ext_gws WHERE router_id = ?', router.id)).toEqual([]);
});

it("refuses connections that could not work, or that use another project's objects", async () => {
  const { alice, addService, connect } = await site();
  const service = await addService();
  const v6 = await alice.endpointGroups.create({ type: 'cidr', endpoints: ['2001:db8::/64'] });
  const foreign = await cloud.member('bob').ikePolicies.create();

  await expect(connect(service, { peer_address: '10.1' })).rejects.toFailWith(400, 'VPNPeerAddressNotResolved');
  await expect(connect(service, { peer_address: '2001:db8::1' })).rejects.toFailWith(400, 'ExternalNetworkHasNoSubnet');
  await expect(connect(service, { peer_id: 'a\n  leftupdown=x' })).rejects.toFailWith(400, 'HTTPBadRequest', 'peer_id');
  await expect(connect(service, { peer_ep_group_id: v6.id })).rejects.toFailWith(
    400,
    'MixedIPVersionsForIPSecConnection',
  );
  await expect(connect(service, { ikepolicy_id: foreign.id })).rejects.toFailWith(404, 'IKEPolicyNotFound');
  expect(await alice.siteConnections.list()).toEqual([]);
});

it("schedules to the agent with the fewest routers, unless a router's zone has another", async () => {
  await west.register();
  const alice = cloud.member('alice');
  const place = async (availability_zone_hints: string[]) => {
    const router = await alice.routers.create({
      availability_zone_hints,
      external_gateway_info: { network_id: outside.id },
    });
    await alice.vpnServices.create({ router_id: router.id });
    return agentsOf(router);
  };

  expect(await place([])).toEqual([west.id]);
  expect(await place(['east'])).toEqual([east.id]);
});

it("leaves a router on its agent while the agent's chassis restarts", async () => {
  const routersOnWest = async () => (await admin.agents.read(west.id, 'vpn-routers')).routers.map(({ id }) => id);
  const rounds = () =>
    cloud.service('vpnaas').metric('deuteron_task_runs_total', { task: 'check VPN agents', outcome: 'success' });
  const expectToStay = async () => {
    const first = await rounds();
    await eventually(async () => expect(await rounds()).toBeGreaterThan(first + 1));
    expect(await routersOnWest()).toEqual(before);
  };
  const before = await routersOnWest();
  expect(before).not.toEqual([]);

  await cloud.chassis('west').controller.whileStopped(async () => {
    await cloud.sbctl(
      '--if-exists',
      'chassis-del',
      cloud.chassis('west').systemId,
      '--',
      '--if-exists',
      'destroy',
      'Chassis_Private',
      cloud.chassis('west').systemId,
    );
    await eventually(async () => expect((await admin.agents.show(west.id)).alive).toBe(false));
    await expectToStay();
  });

  await expectToStay();
  await west.register();
});

it('lets an operator move a router, and moves it by itself when its agent dies', async () => {
  const { alice, router, addService, connect } = await site();
  const connection = await connect(await addService());
  await west.report(connection, 'ACTIVE');
  const add = (agent: string, user = admin) =>
    user.request('POST', `agents/${agent}/vpn-routers`, { body: { router_id: router.id } });
  expect(await add(east.id, alice)).toHaveStatus(403);
  expect(await add(cloud.chassis('east').systemId)).toFailWith(404, 'InvalidVPNAgent');
  expect(await add(east.id)).toFailWith(409, 'RouterHostedByVPNAgent');

  await admin.send('DELETE', `agents/${west.id}/vpn-routers/${router.id}`);
  expect(await add(east.id)).toHaveStatus(201);

  expect(await hostsOfPorts(router)).toEqual(['east', 'east']);
  expect((await admin.agents.read(east.id, 'vpn-routers')).routers).toContainEqual(
    expect.objectContaining({ id: router.id }),
  );
  await eventually(async () => {
    expect(west.told('vpnservice_removed_from_agent', router)).toHaveLength(1);
    expect(
      (await cloud.notifications(router)).filter(({ event_type }) => event_type.startsWith('vpn_agent')),
    ).toMatchObject([
      { event_type: 'vpn_agent.router.remove', payload: { agent: { id: west.id, router_id: router.id } } },
      { event_type: 'vpn_agent.router.add', payload: { agent: { id: east.id, router_id: router.id } } },
    ]);
  });
  await east.report(connection, 'ACTIVE');

  await east.die();

  await eventually(async () => expect((await admin.agents.read(east.id, 'vpn-routers')).routers).toEqual([]));
  expect(await hostsOfPorts(router)).toEqual(['west', 'west']);
  expect((await alice.siteConnections.show(connection)).status).toBe('PENDING_UPDATE');
  await eventually(() => expect(west.told('vpnservice_added_to_agent', router)).toHaveLength(2));
});

it('answers reads while vpnaas is away, and leaves nothing of a create that it refused', async () => {
  const alice = cloud.member('alice');
  const policy = await alice.ikePolicies.create();
  const impatient = alice.via(await cloud.addService('api-gateway', { deuteron: { vpnaas_timeout: 0.3 } }));

  await cloud.service('vpnaas').whileStopped(async () => {
    await expect(impatient.ikePolicies.create()).rejects.toFailWith(503, 'ServiceUnavailable', 'vpnaas');
    expect(await alice.ikePolicies.list()).toEqual([policy]);
  });

  await alice.ikePolicies.delete(policy);
  expect(await alice.ikePolicies.list()).toEqual([]);
});

it("lets a subnet go although a guest's endpoint group names it", async () => {
  const [owner, guest] = [cloud.member('owner'), cloud.member('guest')];
  const { network, subnet } = await owner.networkWithSubnet();
  const sharing = { object_type: 'network', object_id: network.id, action: 'access_as_shared' };
  await owner.rbacPolicies.create({ ...sharing, target_tenant: guest.projectId });
  const group = { type: 'subnet', endpoints: [subnet.id] };
  const [own, guests] = [await owner.endpointGroups.create(group), await guest.endpointGroups.create(group)];

  await expect(owner.subnets.delete(subnet)).rejects.toFailWith(409, 'SubnetInUseByEndpointGroup');
  await owner.endpointGroups.delete(own);
  await owner.subnets.delete(subnet);
  await guest.endpointGroups.delete(guests);
});

it('says that a delete is only stored while the translator is away, if it takes access away', async () => {
  const { alice, router, subnet, addService, connect } = await site();
  const service = await addService();
  const connection = await connect(service);
  const { network } = await alice.networkWithSubnet({ cidr: '10.1.0.0/24' });
  const port = () => alice.portOn({ id: subnet.network_id });
  const floatingIp = (attributes = {}) => alice.floatingIps.create({ floating_network_id: outside.id, ...attributes });
  const [idle, bound, novas, exposed, target, parent, child] = await Promise.all(Array.from({ length: 7 }, port));
  for (const each of [bound, novas]) await cloud.bind(each, 'east');
  await floatingIp({ port_id: exposed.id });
  const associated = await floatingIp({ port_id: parent.id });
  const forwardings = alice.floatingIps.nested(await floatingIp(), 'port_forwardings');
  const forwarding = await forwardings.create({
    protocol: 'tcp',
    external_port: 80,
    internal_port: 80,
    internal_port_id: target.id,
    internal_ip_address: target.fixed_ips[0].ip_address,
  });
  const sub_ports = [{ port_id: child.id, segmentation_type: 'vlan', segmentation_id: 5 }];
  const trunk = await alice.trunks.create({ port_id: parent.id, sub_ports });
  const [group, spareGroup] = [await alice.securityGroups.create(), await alice.securityGroups.create()];
  const [spareRouter, addresses] = [await alice.routers.create(), await alice.addressGroups.create()];
  const sharing = { object_type: 'network', object_id: subnet.network_id, action: 'access_as_shared' };
  const policy = await alice.rbacPolicies.create({ ...sharing, target_tenant: cloud.member('bob').projectId });
  const nova = alice.through(cloud.novaUser());

  const stored = (deletion) => expect(deletion).rejects.toFailWith(503, 'ServiceUnavailable', /deletion is stored/);
  await cloud
    .service('ovn-translator')
    .whileStopped(() =>
      Promise.all([
        stored(alice.securityGroupRules.delete(group.security_group_rules[0])),
        stored(alice.securityGroups.delete(spareGroup)),
        stored(alice.floatingIps.delete(associated)),
        stored(forwardings.delete(forwarding)),
        stored(alice.trunks.delete(trunk)),
        stored(alice.siteConnections.delete(connection)),
        stored(alice.ports.delete(exposed)),
        stored(cloud.admin().ports.delete(bound)),
        nova.ports.delete(novas),
        cloud.member('colleague', alice).ports.delete(idle),
        alice.networks.delete(network),
        alice.routers.delete(spareRouter),
        alice.addressGroups.delete(addresses),
        alice.rbacPolicies.delete(policy),
      ]),
    );

  await cloud.settled('ovn');
  await expect(alice.securityGroupRules.delete(group.security_group_rules[0])).rejects.toHaveStatus(404);
  expect((await cloud.northbound.portGroupOf(group)).acls).toHaveLength(1);
  expect(await vpnRoutes(router)).toEqual([]);
});
