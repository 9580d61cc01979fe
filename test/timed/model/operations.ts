// What users and Nova do. A move resolves to whether the API accepted it.
import { randomUUID } from 'node:crypto';
import { HOSTS, type Play } from './play.ts';

type Move = [weight: number, play: (play: Play) => Promise<unknown>];

const [GROUPS, RULES, POLICIES] = ['security-groups', 'security-group-rules', 'qos/policies'];
const isIpv4 = ({ ip_version }) => ip_version === 4;
const isFree = ({ device_owner }) => device_owner === '';
const isOfServer = ({ device_owner }) => device_owner === 'compute:nova';
const hasIpv4 = ({ fixed_ips }) => fixed_ips.some(({ ip_address }) => ip_address.includes('.'));
const deleting = (kind: string) => (p: Play) => p.world.delete(p.pick(kind));
const subnetBeside = (p: Play, port) => p.pick('subnets', ({ network_id }) => network_id === port.shown.network_id);
const gatewayInfo = (p: Play) => ({ network_id: p.random.oneOf(p.outside), enable_snat: p.random.chance(70) });
const addresses = (p: Play) => p.random.someOf(['192.0.2.0/28', '192.0.2.77/32', '2001:db8::/64']);

const networks: Record<string, Move> = {
  'create a network': [
    4,
    (p) => {
      const vlan = { 'provider:network_type': 'vlan', 'provider:physical_network': 'foo' };
      return p.create('networks', p.random.chance(25) ? vlan : {});
    },
  ],
  'update a network': [
    4,
    (p) =>
      p.change(
        p.pick('networks'),
        () => ({ name: p.word() }),
        () => ({ mtu: p.random.between(1300, 1440) }),
        () => ({ port_security_enabled: p.random.chance(80) }),
        () => ({ dns_domain: `${p.word()}.example.` }),
        () => ({ qos_policy_id: p.idOrNull(POLICIES) }),
      ),
  ],
  'tear a network down': [
    1,
    async (p) => {
      const network = p.pick('networks');
      for (const port of p.world.all('ports')) if (port.shown.network_id === network.id) await p.world.delete(port);
      for (const port of await p.list('ports', `network_id=${network.id}&device_owner=network:router_interface`)) {
        await p.world.send('PUT', `routers/${port.device_id}/remove_router_interface`, { port_id: port.id });
      }
      return p.world.delete(network);
    },
  ],
  'create a subnet': [
    6,
    (p) => {
      const [network, number] = [p.pick('networks'), p.random.between(1, 200)];
      const mode = p.random.oneOf(['slaac', 'dhcpv6-stateful', 'dhcpv6-stateless']);
      const range = p.random.chance(70)
        ? { ip_version: 4, cidr: `10.0.${number}.0/24`, enable_dhcp: p.random.chance(80) }
        : { ip_version: 6, cidr: `fd00:${number}::/64`, ipv6_ra_mode: mode, ipv6_address_mode: mode };
      return p.create('subnets', { network_id: network.id, ...range }, [network]);
    },
  ],
  'update a subnet': [
    4,
    (p) => {
      const subnet = p.pick('subnets');
      const destination = isIpv4(subnet.shown) ? '172.16.0.0/16' : 'fd99::/64';
      return p.change(
        subnet,
        () => ({ enable_dhcp: p.random.chance() }),
        () => ({ dns_nameservers: p.random.someOf([p.addressIn(subnet)]) }),
        () => ({ host_routes: p.random.someOf([{ destination, nexthop: p.addressIn(subnet) }]) }),
        () => ({ gateway_ip: p.random.chance(25) ? null : subnet.shown.cidr.replace(/0?\/\d+$/, '1') }),
      );
    },
  ],
  'delete a subnet': [2, deleting('subnets')],
};

const ports: Record<string, Move> = {
  'create a port': [
    12,
    (p) => {
      const extras = p.random.someOf([{ security_groups: p.someIds(GROUPS) }, { dns_name: p.word() }], 40);
      return p.create('ports', Object.assign({ network_id: p.pick('networks').id }, ...extras));
    },
  ],
  'update a port': [
    14,
    (p) => {
      const port = p.pick('ports', ({ device_owner }) => !device_owner.startsWith('network:'));
      return p.change(
        port,
        () => ({ name: p.word(), dns_name: p.random.chance() ? p.word() : '' }),
        () => ({ admin_state_up: p.random.chance(70) }),
        () => ({ security_groups: p.someIds(GROUPS), port_security_enabled: true }),
        () => ({ security_groups: [], allowed_address_pairs: [], port_security_enabled: false }),
        () => ({ allowed_address_pairs: p.random.someOf([{ ip_address: p.addressIn(subnetBeside(p, port)) }], 80) }),
        () => ({ fixed_ips: [{ subnet_id: subnetBeside(p, port).id }] }),
        () => ({ fixed_ips: [{ ip_address: p.addressIn(subnetBeside(p, port)) }] }),
        () => ({ mac_address: `fa:16:3e:00:00:${p.random.between(10, 99)}` }),
        () => ({ extra_dhcp_opts: [{ opt_name: 'tftp-server', opt_value: p.random.chance() ? p.word() : null }] }),
        () => ({ qos_policy_id: p.idOrNull(POLICIES) }),
      );
    },
  ],
  'delete a port': [5, deleting('ports')],
  'create a trunk': [1, (p) => p.create('trunks', { port_id: p.pick('ports').id })],
  'add a subport': [
    2,
    (p) => {
      const vlan = { segmentation_type: 'vlan', segmentation_id: p.random.between(1, 20) };
      return p.act(p.pick('trunks'), 'add_subports', { sub_ports: [{ port_id: p.pick('ports', isFree).id, ...vlan }] });
    },
  ],
  'remove a subport': [
    1,
    (p) => {
      const trunk = p.pick('trunks', ({ sub_ports }) => sub_ports.length > 0);
      return p.act(trunk, 'remove_subports', { sub_ports: [{ port_id: trunk.shown.sub_ports[0].port_id }] });
    },
  ],
  'delete a trunk': [2, deleting('trunks')],
};

const servers: Record<string, Move> = {
  'boot a server': [
    6,
    async (p) => {
      const [port, host] = [p.pick('ports', isFree), p.random.oneOf(HOSTS)];
      const binding = { device_id: randomUUID(), device_owner: 'compute:nova', 'binding:host_id': host };
      return (await p.world.update(port, binding)) && p.plug(port, host);
    },
  ],
  'plug a port': [3, (p) => p.plug(p.pick('ports', isOfServer), p.random.oneOf(HOSTS))],
  'unplug a port': [2, (p) => p.unplug(p.pick('ports', isOfServer), p.random.oneOf(HOSTS))],
  'migrate a server': [
    2,
    async (p) => {
      const port = p.pick('ports', (shown) => isOfServer(shown) && shown['binding:host_id']);
      const source = port.shown['binding:host_id'];
      const [host, bindings] = [HOSTS.find((each) => each !== source), `ports/${port.id}/bindings`];
      await p.world.send('POST', bindings, { binding: { host } });
      await p.world.update(port, { 'binding:profile': { migrating_to: host } });
      await p.plug(port, host);
      const moved = await p.world.send('PUT', `${bindings}/${host}/activate`);
      await p.unplug(port, moved ? source : host);
      await p.world.send('DELETE', `${bindings}/${moved ? source : host}`);
      return (await p.world.update(port, { 'binding:profile': {} })) && moved;
    },
  ],
  'detach a port': [
    1,
    (p) => p.world.update(p.pick('ports', isOfServer), { device_id: '', device_owner: '', 'binding:host_id': '' }),
  ],
};

const security: Record<string, Move> = {
  'create a security group': [2, (p) => p.create(GROUPS)],
  'update a security group': [
    1,
    (p) =>
      p.change(
        p.pick(GROUPS),
        () => ({ name: p.word() }),
        () => ({ stateful: p.random.chance() }),
      ),
  ],
  'delete a security group': [2, deleting(GROUPS)],
  'create a rule': [
    5,
    (p) => {
      const [group, remote, port] = [p.pick(GROUPS), p.pick(GROUPS), p.random.between(1, 999)];
      const rule = { security_group_id: group.id, direction: p.random.oneOf(['ingress', 'egress']), protocol: 'tcp' };
      const source = p.random.oneOf([
        { remote_group_id: remote.id },
        { remote_ip_prefix: '192.0.2.0/24' },
        { remote_address_group_id: p.idOrNull('address-groups') },
      ]);
      const diesWith = source.remote_group_id ? [group, remote] : [group];
      return p.create(RULES, { ...rule, port_range_min: port, port_range_max: port, ...source }, diesWith);
    },
  ],
  'delete a rule': [3, deleting(RULES)],
  'create an address group': [1, (p) => p.create('address-groups', { addresses: addresses(p) })],
  'change an address group': [
    2,
    (p) =>
      p.act(p.pick('address-groups'), p.random.oneOf(['add_addresses', 'remove_addresses']), {
        addresses: addresses(p),
      }),
  ],
  'delete an address group': [1, deleting('address-groups')],
  'start a log': [
    1,
    (p) => {
      const covered = p.random.someOf([p.pick(GROUPS)], 70);
      const log = { resource_type: 'security_group', event: p.random.oneOf(['ALL', 'ACCEPT', 'DROP']) };
      return p.create('log/logs', { ...log, resource_id: covered[0]?.id }, covered);
    },
  ],
  'update a log': [1, (p) => p.world.update(p.pick('log/logs'), { enabled: p.random.chance() })],
  'delete a log': [1, deleting('log/logs')],
};

const qos: Record<string, Move> = {
  'create a QoS policy': [1, (p) => p.create(POLICIES)],
  'add a QoS rule': [
    3,
    (p) => {
      const [type, rule] = p.random.oneOf([
        [
          'bandwidth_limit',
          { max_kbps: p.random.between(1000, 9000), direction: p.random.oneOf(['ingress', 'egress']) },
        ],
        ['dscp_marking', { dscp_mark: p.random.oneOf([8, 16, 26]) }],
      ]);
      return p.world.send('POST', `${POLICIES}/${p.pick(POLICIES).id}/${type}_rules`, { [`${type}_rule`]: rule });
    },
  ],
  'delete a QoS rule': [
    1,
    (p) => {
      const policy = p.pick(POLICIES, ({ rules }) => rules.length > 0);
      const { id, type } = p.random.oneOf(policy.shown.rules);
      return p.world.send('DELETE', `${POLICIES}/${policy.id}/${type}_rules/${id}`);
    },
  ],
  'delete a QoS policy': [1, deleting(POLICIES)],
};

const interfacesOf = (p: Play, router) =>
  p.list('ports', `device_id=${router.id}&device_owner=network:router_interface`);

const routing: Record<string, Move> = {
  'create a router': [2, (p) => p.create('routers', { external_gateway_info: gatewayInfo(p) })],
  'update a router': [
    4,
    (p) =>
      p.change(
        p.pick('routers'),
        () => ({ name: p.word(), admin_state_up: p.random.chance(80) }),
        () => ({ external_gateway_info: p.random.chance(20) ? null : gatewayInfo(p) }),
        () => ({ external_gateway_info: { ...gatewayInfo(p), qos_policy_id: p.idOrNull(POLICIES) } }),
        () => ({ routes: [{ destination: '172.16.0.0/16', nexthop: p.addressIn(p.pick('subnets', isIpv4)) }] }),
        () => ({ routes: [] }),
        () => ({ enable_default_route_bfd: p.random.chance(), enable_default_route_ecmp: p.random.chance() }),
      ),
  ],
  'add an interface': [5, (p) => p.act(p.pick('routers'), 'add_router_interface', { subnet_id: p.pick('subnets').id })],
  'remove an interface': [
    2,
    async (p) => {
      const router = p.pick('routers');
      const port = p.random.oneOf(await interfacesOf(p, router));
      return port && p.act(router, 'remove_router_interface', { subnet_id: port.fixed_ips[0].subnet_id });
    },
  ],
  'tear a router down': [
    1,
    async (p) => {
      const router = p.pick('routers');
      for (const { id } of await interfacesOf(p, router)) {
        await p.act(router, 'remove_router_interface', { port_id: id });
      }
      return p.world.delete(router);
    },
  ],
  'create a floating IP': [
    3,
    (p) => {
      const port_id = p.random.chance() ? p.pick('ports', hasIpv4).id : null;
      return p.create('floatingips', { floating_network_id: p.random.oneOf(p.outside), port_id });
    },
  ],
  'update a floating IP': [
    8,
    (p) =>
      p.change(
        p.pick('floatingips'),
        () => ({ port_id: p.pick('ports', hasIpv4).id }),
        () => ({ port_id: p.pick('ports', isOfServer).id }),
        () => ({ port_id: p.idOrNull('ports'), qos_policy_id: p.idOrNull(POLICIES) }),
      ),
  ],
  'delete a floating IP': [1, deleting('floatingips')],
  'forward a port': [
    4,
    (p) => {
      const [floating, port] = [p.pick('floatingips', ({ port_id }) => !port_id), p.pick('ports', hasIpv4)];
      const port_forwarding = {
        protocol: p.random.oneOf(['tcp', 'udp']),
        external_port: p.random.between(1, 99),
        internal_port: p.random.between(1, 99),
        internal_port_id: port.id,
        internal_ip_address: port.shown.fixed_ips.find(({ ip_address }) => ip_address.includes('.')).ip_address,
      };
      return p.world.send('POST', `floatingips/${floating.id}/port_forwardings`, { port_forwarding });
    },
  ],
  'end a forwarding': [
    2,
    async (p) => {
      const path = `floatingips/${p.pick('floatingips', (shown) => shown.port_forwardings?.length).id}/port_forwardings`;
      const forwarding = p.random.oneOf(await p.list(path, 'fields=id'));
      return forwarding && p.world.send('DELETE', `${path}/${forwarding.id}`);
    },
  ],
};

export const MOVES = { ...networks, ...ports, ...servers, ...security, ...qos, ...routing };
