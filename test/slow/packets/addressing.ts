import { eventually } from '@deuteron/testing';
import { startIpv6 } from './probes.ts';
import type { World } from './world.ts';

export function addressing(world: World): void {
  let alice, web, db;

  /** A dual-stack network, whose IPv6 addresses are given out in one of two ways. */
  async function dualStack(number: number, mode: string, subnetAttributes = {}, networkAttributes = {}) {
    const { network, subnet } = await alice.networkWithSubnet(
      { cidr: `10.0.${number}.0/24`, ...subnetAttributes },
      networkAttributes,
    );
    const subnet6 = await alice.subnets.create({
      network_id: network.id,
      ip_version: 6,
      cidr: `fd00:${number}::/64`,
      ipv6_address_mode: mode,
      ipv6_ra_mode: mode,
      dns_nameservers: ['fd00:53::53'],
    });
    return { network, subnets: [subnet, subnet6] };
  }

  beforeAll(async () => {
    alice = world.cloud.member('alice');
    const host_routes = [{ destination: '172.16.0.0/16', nexthop: '10.0.1.254' }];
    const front = await dualStack(1, 'dhcpv6-stateful', { host_routes }, { mtu: 1400 });
    const back = await dualStack(2, 'slaac');
    await world.router(alice, [...front.subnets, ...back.subnets]);
    [web, db] = await Promise.all([
      world.server(alice, front.network, 'compute1', { dns_name: 'web' }),
      world.server(alice, back.network, 'gateway1', { dns_name: 'db' }),
    ]);
  });

  it('leases an IPv4 address with its routes and MTU', async () => {
    const [link] = JSON.parse(await web.run('ip', '-json', '-4', 'address', 'show', 'eth0'));
    const routes = JSON.parse(await web.run('ip', '-json', 'route'));
    const [metadataPort] = await alice.ports.list({
      network_id: web.port.network_id,
      device_owner: 'network:distributed',
    });

    expect(link).toMatchObject({ mtu: 1400, addr_info: [{ local: web.v4, prefixlen: 24 }] });
    expect(
      Object.fromEntries(routes.filter(({ gateway }) => gateway).map(({ dst, gateway }) => [dst, gateway])),
    ).toEqual({
      default: '10.0.1.1',
      '172.16.0.0/16': '10.0.1.254',
      '169.254.169.254': metadataPort.fixed_ips.find(({ ip_address }) => ip_address.includes('.')).ip_address,
    });
  });

  it('gives IPv6 addresses by DHCP and by SLAAC, advertises the route and MTU, and routes between them', async () => {
    await web.ip('link set eth0 mtu 1500');
    await Promise.all([startIpv6(web), startIpv6(db)]);
    await eventually(async () => expect(await web.run('ip', '-6', 'route', 'show', 'default')).toContain('mtu 1400'));
    // With `env` as its script, the client prints the lease and changes nothing.
    const files = ['-cf', '/dev/null', '-sf', '/usr/bin/env', '-lf', '/run/leases', '-pf', '/run/dhclient.pid'];
    const client = await web.daemon('dhclient', ['dhclient', '-6', '-d', ...files, 'eth0']);

    await eventually(() => expect(client.log()).toContain(`new_ip6_address=${web.v6}\n`));
    expect(client.log()).toContain('new_dhcp6_name_servers=fd00:53::53\n');
    await eventually(async () => expect(await db.run('ip', '-6', 'address')).toContain(`${db.v6}/64`));

    await web.ip(`address add ${web.v6}/64 dev eth0 nodad`, 'link set eth0 mtu 1400');
    await eventually(() => web.ping(db.v6));
  });

  it('answers for the names on a network, follows a new name, and knows none of another network', async () => {
    const lookUp = (name: string, type = 'a') =>
      web.run('busybox', 'nslookup', `-type=${type}`, '-timeout=1', '-retry=1', name, '192.0.2.53');
    const resolves = (name: string, answer: string, type?: string) =>
      eventually(async () => expect(await lookUp(name, type)).toContain(answer));

    await resolves('web.openstackgate.local', web.v4);
    await resolves('web.openstackgate.local', web.v6, 'aaaa');
    await resolves(`${web.v4.split('.').reverse().join('.')}.in-addr.arpa`, 'web.openstackgate.local', 'ptr');
    await alice.ports.update(web.port, { dns_name: 'shop' });
    await resolves('shop.openstackgate.local', web.v4);

    await Promise.all(
      ['web', 'db'].map((name) => expect(lookUp(`${name}.openstackgate.local`)).rejects.toMatchObject({ code: 1 })),
    );
  });
}
