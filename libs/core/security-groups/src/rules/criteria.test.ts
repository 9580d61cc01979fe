import { PROTOCOL_NUMBERS } from '@deuteron/ip';
import { ApiError, Invalid } from '@deuteron/platform/rest';
import * as fc from 'fast-check';
import { criteriaAttributes } from './criteria-attributes.js';
import { checked, fingerprint } from './criteria.js';

const BLANK = {
  direction: 'ingress',
  ethertype: 'IPv4',
  protocol: null,
  port_range_min: null,
  port_range_max: null,
  remote_ip_prefix: null,
  remote_group_id: null,
  remote_address_group_id: null,
} as const;

function stored(sent) {
  const parsed = Object.entries(sent).map(([name, value]) => [name, criteriaAttributes[name].type.parse(value)]);
  return checked({ ...BLANK, ...Object.fromEntries(parsed) });
}

function refusal(sent) {
  try {
    stored(sent);
  } catch (error) {
    if (error instanceof ApiError || error instanceof Invalid) return error.type;
    throw error;
  }
}

const ports = (protocol, port_range_min, port_range_max) => ({ protocol, port_range_min, port_range_max });

it.each([
  [ports('tcp', 0, 80), 'SecurityGroupInvalidPortValue'],
  [ports('tcp', 80, 65536), 'SecurityGroupInvalidPortValue'],
  [ports('udp', 80, null), 'SecurityGroupInvalidPortRange'],
  [ports(null, 80, 80), 'SecurityGroupProtocolRequiredWithPorts'],
  [ports('gre', 80, 80), 'SecurityGroupInvalidProtocolForPort'],
  [ports('dccp', 80, 80), 'SecurityGroupInvalidProtocolForPort'],
  [ports(33, 80, 90), 'SecurityGroupInvalidProtocolForPort'],
  [ports('UDPLite', 80, 80), 'SecurityGroupInvalidProtocolForPort'],
  [ports('136', 80, 80), 'SecurityGroupInvalidProtocolForPort'],
  [ports('icmp', 256, null), 'SecurityGroupInvalidIcmpValue'],
  [ports('icmp', null, 0), 'SecurityGroupMissingIcmpType'],
  [{ protocol: 256 }, 'SecurityGroupRuleInvalidProtocol'],
  [{ protocol: 58 }, 'SecurityGroupEthertypeConflictWithProtocol'],
  [{ remote_ip_prefix: '::/0' }, 'SecurityGroupRuleParameterConflict'],
  [{ remote_ip_prefix: '10.0.0.0/8', remote_group_id: crypto.randomUUID() }, 'SecurityGroupMultipleRemoteEntites'],
])('refuses %j as %s', (sent, type) => expect(refusal(sent)).toBe(type));

it.each([
  [ports('dccp', 1, 65535), ports('dccp', null, null)],
  [ports('TCP', '1', 65535), ports('tcp', null, null)],
  [
    { ethertype: 'ipv6', protocol: 'icmp' },
    { ethertype: 'IPv6', protocol: 'ipv6-icmp' },
  ],
  [{ ethertype: 'IPv6', remote_ip_prefix: '2001:DB8:0::1' }, { remote_ip_prefix: '2001:db8::1/128' }],
  [{ protocol: 'any', remote_ip_prefix: '' }, BLANK],
])('stores %j as %j', (sent, expected) => expect(stored(sent)).toMatchObject(expected));

it("takes a protocol's name and its number for the same rule", () => {
  for (const [name, number] of PROTOCOL_NUMBERS) {
    const [byName, byNumber] = [name, number].map((protocol) => fingerprint(stored({ ethertype: 'IPv6', protocol })));
    expect(byName).toBe(byNumber);
  }
});

it('either refuses any JSON by type, or stores what it would store again unchanged', () => {
  const plausible = fc.constantFrom('tcp', 'icmp', 'IPv6', 1, 22, 65535, '10.0.0.1/8', '::/0', null);
  const value = fc.oneof({ arbitrary: plausible, weight: 4 }, fc.jsonValue({ maxDepth: 1 }));

  const rule = fc.dictionary(fc.constantFrom(...Object.keys(BLANK)), value, { maxKeys: 3 });
  fc.assert(
    fc.property(rule, (sent) => {
      if (refusal(sent) === undefined) expect(stored(stored(sent))).toEqual(stored(sent));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
