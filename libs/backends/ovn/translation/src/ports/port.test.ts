import 'reflect-metadata';
import { Config } from '@deuteron/platform/runtime';
import * as fc from 'fast-check';
import { droppedPorts } from '../cloud.js';
import { switchPorts } from '../networks/network.js';
import { desiredPort } from './port.js';

const MAC = 'fa:16:3e:00:00:01';
const gateway = { name: 'gw', hostname: 'gw', isGateway: true, cmsOptions: [], zones: [], physicalNetworks: [] };
const context = {
  config: Config.fromText(''),
  observed: { chassis: [gateway], row: () => undefined, rows: () => [] },
} as never;

const fixedIp = fc.integer({ min: 2, max: 250 }).chain((host) =>
  fc.record({
    ip_address: fc.constant(`10.0.0.${host}`),
    enable_dhcp: fc.boolean(),
  }),
);
const SUBNET = {
  subnet_id: 'subnet',
  ip_version: 4,
  cidr: '10.0.0.0/24',
  ipv6_address_mode: null,
  address_scope_id: null,
};
const BARE = {
  id: 'port',
  name: '',
  project_id: 'project',
  network_id: 'network',
  mac_address: MAC,
  admin_state_up: true,
  device_id: '',
  device_owner: '',
  port_security_enabled: true,
  mtu: 1442,
  availability_zone_hints: null,
  host: '',
  vif_type: 'unbound',
  vnic_type: 'normal',
  profile: '',
  vif_details: '',
  router_id: null,
  trunk_port_id: null,
  trunk_tag: null,
  standard_attr_id: 1,
  revision_number: 1,
  fixed_ips: [],
  pairs: [],
  dhcp_options: [],
  security_group_ids: [],
  parents: [],
  subnets: [],
};

const PROFILE_KEYS = [
  'capabilities',
  'migrating_to',
  'parent_name',
  'tag',
  'pf_mac_address',
  'vf_num',
  'card_serial_number',
];
const ports = fc
  .record({
    device_owner: fc.constantFrom('', 'compute:nova', 'network:distributed', 'network:router_interface', 'Octavia'),
    device_id: fc.constantFrom('', 'server', 'ovnmeta-network'),
    port_security_enabled: fc.boolean(),
    host: fc.constantFrom('', 'compute1'),
    vif_type: fc.constantFrom('unbound', 'binding_failed', 'ovs'),
    trunk_port_id: fc.constantFrom(null, 'trunk-parent'),
    vnic_type: fc.constantFrom('normal', 'direct', 'baremetal', 'remote-managed'),
    profile: fc
      .dictionary(fc.constantFrom(...PROFILE_KEYS), fc.jsonValue({ maxDepth: 1 }))
      .map((profile) => JSON.stringify(profile)),
    fixed_ips: fc.array(fixedIp, { maxLength: 3 }).map((ips) => ips.map((ip) => ({ ...SUBNET, ...ip }))),
    pairs: fc.array(
      fc.record({
        mac_address: fc.constantFrom(MAC, '00:00:5e:00:01:07'),
        ip_address: fc.constantFrom('10.0.0.251', '172.16.0.0/24'),
        virtual_port_id: fc.constant(null),
      }),
      { maxLength: 3 },
    ),
    security_group_ids: fc.subarray(['web', 'db']),
    parents: fc.subarray([{ virtual_port_id: 'port', ip_address: '10.0.0.9', parent_id: 'parent' }]),
  })
  .map((port) => ({ ...BARE, ...port }));

function switchPortOf(port) {
  const [{ values, parents }] = desiredPort({ ...BARE, ...port }, context);
  return { ...values, holders: parents.map(({ holder }) => holder) } as Record<string, never>;
}

const forAnyPort = (check) =>
  fc.assert(
    fc.property(ports, (port) => check(port, switchPortOf(port))),
    { seed: 1, numRuns: 500 },
  );

it('puts a port on one switch, and in the drop group exactly when its addresses are checked', () =>
  forAnyPort((port, row) => {
    const isFiltered = port.port_security_enabled && !port.device_owner.startsWith('network:');
    expect(row.holders.filter((holder) => holder === switchPorts)).toHaveLength(1);
    expect(row.holders.includes(droppedPorts)).toBe(isFiltered);
    expect(row.port_security.length > 0).toBe(isFiltered);
    if (isFiltered) expect(row.addresses).not.toContain('unknown');
  }));

it('lets a filtered port use its own addresses and its pairs, and no other', () =>
  forAnyPort((port, row) => {
    fc.pre(row.port_security.length > 0);
    const allowed = [...port.fixed_ips, ...port.pairs].flatMap(({ ip_address, mac_address = MAC }) => [
      ip_address,
      mac_address,
    ]);
    const written = row.port_security.flatMap((entry) => entry.replace(/^VRRPv3 /, '').split(' '));
    expect(new Set(written)).toEqual(new Set([MAC, ...allowed]));
  }));

it('pins no port to a chassis that OVN places by itself', () =>
  forAnyPort((_, row) => {
    if (row.type === 'virtual' || row.type === 'external') expect(row.options['requested-chassis']).toBeUndefined();
    expect(row.ha_chassis_group !== undefined).toBe(row.type === 'external');
  }));

it('never makes a port that is in use virtual', () =>
  forAnyPort((port, row) => {
    fc.pre(port.vif_type === 'ovs' || port.trunk_port_id !== null || port.device_owner.startsWith('network:'));
    expect(row.type).not.toBe('virtual');
  }));

it("leaves a bound port to its host, though it has a health monitor's owner", () => {
  const monitor = { device_owner: 'ovn-lb-hm:distributed', device_id: 'ovn-lb-hm-1' };
  expect(switchPortOf(monitor).type).toBe('localport');
  expect(switchPortOf({ ...monitor, host: 'a', vif_type: 'ovs' }).type).toBe('');
});

it('writes only text to the maps, whatever the binding profile holds', () =>
  forAnyPort((_, row) => {
    for (const value of Object.values({ ...row.options, ...row.external_ids }))
      expect(typeof (value ?? '')).toBe('string');
  }));

it.each([
  ['ovs', 'rarp'],
  ['vhostuser', undefined],
])('lets both hosts claim a migrating %s port', (vif_type, strategy) => {
  expect(switchPortOf({ host: 'a', vif_type, profile: '{"migrating_to": "b"}' }).options).toEqual({
    'requested-chassis': 'a,b',
    'activation-strategy': strategy,
  });
});

it("gives a subport its VLAN at once, and leaves its place to its parent's", () => {
  expect(switchPortOf({ host: 'a', trunk_port_id: 'parent', trunk_tag: 7 })).toMatchObject({
    parent_name: 'parent',
    tag: 7,
    tag_request: 7,
  });
  expect(switchPortOf({ host: 'a', trunk_port_id: 'parent', trunk_tag: 7 }).options).toEqual({});
});

it("gives a floating IP's port no row", () => {
  expect(desiredPort({ ...BARE, device_owner: 'network:floatingip' }, context)).toEqual([]);
});
