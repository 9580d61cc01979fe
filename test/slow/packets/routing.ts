import { eventually, Fabric } from '@deuteron/testing';
import { becomesDropped, isDropped, reaches } from './probes.ts';
import { HOSTS, type World } from './world.ts';

const OUTSIDE = Fabric.OUTSIDE.v4;

export function routing(world: World): void {
  let alice, router, back, web, db, outside, gatewayIp;

  beforeAll(async () => {
    alice = world.cloud.member('alice');
    outside = world.fabric.outside;
    const front = await alice.networkWithSubnet({ cidr: '10.0.1.0/24' });
    back = await alice.networkWithSubnet({ cidr: '10.0.2.0/24' });
    const external_gateway_info = { network_id: world.publicNetwork.id };
    router = await world.router(alice, [front.subnet, back.subnet], { external_gateway_info });
    gatewayIp = router.external_gateway_info.external_fixed_ips.find(({ ip_address }) =>
      ip_address.includes('.'),
    ).ip_address;
    [web, db] = await Promise.all([
      world.server(alice, front.network, 'compute1'),
      world.server(alice, back.network, 'gateway2'),
    ]);
    await alice.securityGroupRules.create({
      security_group_id: web.port.security_groups[0],
      direction: 'ingress',
      protocol: 'tcp',
    });
    await Promise.all([web.listen(80), db.listen(80), outside.listen(80)]);
  });

  const floatingIp = (attributes = {}) =>
    alice.floatingIps.create({ floating_network_id: world.publicNetwork.id, ...attributes });
  const cableOf = (lan: string, host: string) => `${lan}${HOSTS.indexOf(host) + 1}`;

  /** The node behind which the physical switch has last seen an address. */
  async function nodeWith(address: string): Promise<string> {
    const [{ lladdr }] = JSON.parse(await outside.run('ip', '-json', 'neighbour', 'show', address));
    const { ifname } = JSON.parse(await outside.run('bridge', '-json', 'fdb', 'get', lladdr, 'br', 'public'))[0];
    return HOSTS.find((host) => cableOf('public', host) === ifname);
  }

  /** The hosts of the router's gateway, the active one first. */
  async function gatewayHosts(): Promise<string[]> {
    return (await world.cloud.admin().routers.read(router, 'l3-agents')).agents.map(({ host }) => host);
  }

  const leavesThrough = (host: string, address: string) =>
    eventually(async () => {
      expect(await reaches(web, OUTSIDE, 80)).toBe(address);
      expect(await nodeWith(address)).toBe(host);
    });

  it('routes between nodes, in packets of the full size, while the subnet is attached', async () => {
    expect(await reaches(web, db.v4, 80)).toBe(web.v4);
    const bulk = 'x'.repeat(200_000);
    expect((await eventually(() => web.exchange(db.v4, 80, bulk))).echo).toHaveLength(bulk.length);

    await alice.routers.act(router, 'remove_router_interface', { subnet_id: back.subnet.id });
    await becomesDropped(web, db.v4, 80);
  });

  it("hides servers behind the gateway's address, unless SNAT is off", async () => {
    const snat = (enable_snat: boolean) =>
      world.cloud
        .admin()
        .routers.update(router, { external_gateway_info: { network_id: world.publicNetwork.id, enable_snat } });
    await leavesThrough((await gatewayHosts())[0], gatewayIp);

    await snat(false);
    await outside.ip(`route add 10.0.1.0/24 via ${gatewayIp}`);
    await eventually(async () => expect(await reaches(web, OUTSIDE, 80)).toBe(web.v4));

    await outside.ip('route delete 10.0.1.0/24');
    await snat(true);
  });

  it('forwards one port of a floating IP, and no other', async () => {
    const shared = await floatingIp();
    const forwardings = alice.floatingIps.nested(shared, 'port_forwardings');
    const forwarding = await forwardings.create({
      protocol: 'tcp',
      external_port: 8080,
      internal_port_id: web.port.id,
      internal_ip_address: web.v4,
      internal_port: 80,
    });

    expect(await reaches(outside, shared.floating_ip_address, 8080)).toBe(OUTSIDE);
    await isDropped(outside, shared.floating_ip_address, 80);

    await forwardings.delete(forwarding);
    await becomesDropped(outside, shared.floating_ip_address, 8080);
  });

  it("serves a distributed floating IP from the server's own node, until it is taken away", async () => {
    const fip = await floatingIp({ port_id: web.port.id });

    expect(await reaches(outside, fip.floating_ip_address, 80)).toBe(OUTSIDE);
    await leavesThrough('compute1', fip.floating_ip_address);

    await alice.floatingIps.update(fip, { port_id: null });
    await becomesDropped(outside, fip.floating_ip_address, 80);
  });

  it('serves a centralised floating IP from the gateway, and moves both when that node fails', async () => {
    await world.cloud.reconfigure({ ovn: { enable_distributed_floating_ip: false } }, ['ovn-translator']);
    const { floating_ip_address: address } = await floatingIp({ port_id: web.port.id });
    const [active, standby] = await gatewayHosts();

    expect(await reaches(outside, address, 80)).toBe(OUTSIDE);
    await leavesThrough(active, address);

    await outside.ip(...['underlay', 'public'].map((lan) => `link set ${cableOf(lan, active)} down`));
    await leavesThrough(standby, address);
    expect(await reaches(outside, address, 80)).toBe(OUTSIDE);
  });
}
