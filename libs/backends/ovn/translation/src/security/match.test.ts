import { PROTOCOL_NUMBERS } from '@deuteron/ip';
import * as fc from 'fast-check';
import { matchOf } from './match.js';

const GROUP = '11111111-2222-4333-8444-555555555555';
const open = {
  security_group_id: GROUP,
  direction: 'ingress' as const,
  ethertype: 'IPv4',
  protocol: null,
  port_range_min: null,
  port_range_max: null,
  remote_ip_prefix: null,
  remote_group_id: null,
  remote_address_group_id: null,
};
const termsOf = (rule) =>
  matchOf({ ...open, ...rule })
    .split(' && ')
    .slice(2);

it.each([
  [{ protocol: 'TCP', port_range_min: 22, port_range_max: 22 }, ['tcp', 'tcp.dst == 22']],
  [{ protocol: '17', port_range_min: 5, port_range_max: 9 }, ['udp', 'udp.dst >= 5', 'udp.dst <= 9']],
  [{ protocol: 'icmp', port_range_min: 0, port_range_max: 0 }, ['icmp4', 'icmp4.type == 0', 'icmp4.code == 0']],
  [{ protocol: 'icmp', ethertype: 'IPv6', port_range_min: 128 }, ['icmp6', 'icmp6.type == 128']],
  [
    { protocol: 'icmpv6', ethertype: 'IPv6', port_range_min: 1, port_range_max: 4 },
    ['icmp6', 'icmp6.type == 1', 'icmp6.code == 4'],
  ],
  [{ protocol: 'icmpv6' }, ['ip.proto == 58']],
  [{ protocol: 'dccp' }, ['ip.proto == 33']],
  [{ protocol: 'dccp', port_range_min: 1, port_range_max: 65535 }, ['ip.proto == 33']],
  [{ protocol: 'dccp', port_range_min: 80, port_range_max: 80 }, ['ip.proto == 33', '0']],
  [{ protocol: '136', port_range_min: 1, port_range_max: 80 }, ['ip.proto == 136', '0']],
  [{ port_range_min: 80, port_range_max: 80 }, ['0']],
  [{ protocol: '0' }, ['ip.proto == 0']],
  [{ remote_ip_prefix: '10.0.0.77/24' }, ['ip4.src == 10.0.0.0/24']],
  [{ direction: 'egress', ethertype: 'IPv6', remote_ip_prefix: '2001:DB8::1' }, ['ip6.dst == 2001:db8::1/128']],
  [{ remote_address_group_id: GROUP }, ['ip4.src == $ag_11111111_2222_4333_8444_555555555555_ip4']],
])('matches %j by %j', (rule, terms) => {
  expect(termsOf(rule)).toEqual(terms);
});

it('gives a protocol the same match by name as by number', () => {
  for (const [name, number] of PROTOCOL_NUMBERS)
    expect(termsOf({ protocol: name })).toEqual(termsOf({ protocol: String(number) }));
});

it('lets no stored text widen a match', async () => {
  const text = fc.string({
    unit: fc.constantFrom('tcp', '6', '10.0.0.0', '/8', '::', ' ', '||', '1', '"', ')', '\n'),
    maxLength: 4,
  });
  await fc.assert(
    fc.property(fc.option(text), fc.option(text), (protocol, remote_ip_prefix) => {
      let terms;
      try {
        terms = termsOf({ protocol, remote_ip_prefix });
      } catch (error) {
        return expect(error).toBeInstanceOf(RangeError);
      }
      for (const term of terms) expect(term).toMatch(/^[\w.]+( == [\w.:/]+)?$/);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
