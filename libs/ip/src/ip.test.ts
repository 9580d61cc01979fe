import { SocketAddress } from 'node:net';
import * as fc from 'fast-check';
import { ADDRESS_BITS, addressVersion, canonicalAddress, toAddress, toNumber } from './address.js';
import { canonicalPrefix, Cidr, eui64Address } from './cidr.js';
import { canonicalMac } from './mac.js';
import { countAddresses, mergeRanges, overlapsAnyOf, subtractRanges, toCidrs } from './ranges.js';

const holds = (property) => fc.assert(property, { seed: 4 });

const addresses = fc
  .constantFrom(4, 6)
  .chain((version) => fc.tuple(fc.constant(version), fc.bigInt(0n, (1n << BigInt(ADDRESS_BITS[version])) - 1n)));

/** Small enough to compare with plain sets. */
const ranges = fc.array(
  fc.tuple(fc.bigInt(0n, 80n), fc.bigInt(0n, 20n)).map(([first, more]) => ({ first, last: first + more })),
  { maxLength: 6 },
);
const members = (list) =>
  list.flatMap(({ first, last }) => Array.from({ length: Number(last - first) + 1 }, (_, i) => Number(first) + i));
const sorted = (set) => [...set].sort((a, b) => a - b);
const setOf = (list) => new Set(members(list));

describe('addresses', () => {
  it('survive being written and read', () =>
    holds(
      fc.property(addresses, ([version, value]) => {
        const text = toAddress(value, version);
        expect([addressVersion(text), toNumber(text), canonicalAddress(text)]).toEqual([version, value, text]);
      }),
    ));

  it('have one canonical spelling', () =>
    holds(
      fc.property(fc.ipV6(), (text) => {
        expect(toNumber(canonicalAddress(text))).toBe(toNumber(text));
        expect(canonicalAddress(text.toUpperCase())).toBe(canonicalAddress(text));
      }),
    ));

  it('are read and printed as by inet_pton and inet_ntop', () => {
    const group = fc.oneof({ arbitrary: fc.constant(0), weight: 6 }, fc.constant(0xffff), fc.nat(0xffff));
    const spellings = fc.array(group, { minLength: 8, maxLength: 8 }).map((groups) => {
      const hex = groups.map((each) => each.toString(16));
      const dotted = groups.slice(6).flatMap((each) => [each >> 8, each & 255]);
      return [hex.join(':'), [...hex.slice(0, 6), dotted.join('.')].join(':')];
    });
    const agree = (texts) => {
      const { address } = new SocketAddress({ address: texts[0], family: 'ipv6' });
      expect([...texts, address].map(canonicalAddress)).toEqual([address, address, address]);
    };
    fc.assert(fc.property(spellings, agree), { seed: 4, numRuns: 1000 });
  });

  it.each([
    ['2001:0DB8:0:0:1:0:0:1', '2001:db8::1:0:0:1'],
    ['2001:db8:0:1:1:1:1:1', '2001:db8:0:1:1:1:1:1'],
    ['0:0:0:0:0:0:0:0', '::'],
    ['::10.0.0.1', '::10.0.0.1'],
    ['::a00:1', '::10.0.0.1'],
    ['::0.0.0.2', '::2'],
    ['::FFFF:a00:1', '::ffff:10.0.0.1'],
    ['64:ff9b::10.0.0.1', '64:ff9b::a00:1'],
    ['1:2:3:4:5:6:7::', '1:2:3:4:5:6:7:0'],
  ])('spell %s as %s', (text, canonical) => expect(canonicalAddress(text)).toBe(canonical));

  it.each([
    '',
    '10.1',
    '010.0.0.1',
    '0x7f.0.0.1',
    '10.0.0.256',
    ' 10.0.0.1',
    'fe80::1%eth0',
    '::010.0.0.1',
    '167772161',
    '1::2::3',
  ])("do not include '%s'", (text) => expect(addressVersion(text)).toBeUndefined());

  it('follow from a MAC by EUI-64', () => {
    expect(eui64Address(Cidr.parse('2001:db8::/64'), 'fa:16:3e:01:02:03')).toBe('2001:db8::f816:3eff:fe01:203');
    expect(eui64Address(Cidr.parse('2001:db8::/64'), '00:00:5e:00:53:01')).toBe('2001:db8::200:5eff:fe00:5301');
  });
});

describe('MAC addresses', () => {
  it('are the same in every notation', () =>
    holds(
      fc.property(fc.bigInt(0n, (1n << 48n) - 1n), (value) => {
        const digits = value.toString(16).padStart(12, '0');
        const [pairs, fours, halves] = [/../g, /.{4}/g, /.{6}/g].map((group) => digits.match(group));
        const short = (groups) => groups.map((group) => group.replace(/^0+(?=.)/, ''));
        const written = [digits.toUpperCase(), pairs.join('-'), short(pairs).join(':'), short(fours).join('.')];
        for (const text of [...written, fours.join(':'), halves.join('-')])
          expect(canonicalMac(text)).toBe(pairs.join(':'));
      }),
    ));

  it.each(['', 'fa:16:3e:00:01', 'fa:16-3e:00:00:01', 'fa.16.3e.00.00.01', 'f:a163e:000001', 'fa163e000001:'])(
    "do not include '%s'",
    (text) => expect(canonicalMac(text)).toBeUndefined(),
  );
});

describe('blocks', () => {
  it('are the same with a length, a netmask or a host mask', () =>
    holds(
      fc.property(addresses, fc.nat(), ([version, value], pick) => {
        const length = 1 + (pick % (ADDRESS_BITS[version] - 1));
        const address = toAddress(value, version);
        const masks = [new Cidr(version, (1n << BigInt(ADDRESS_BITS[version])) - 1n, length).first];
        masks.push(new Cidr(version, 0n, length).last);
        for (const suffix of [length, ...masks.map((mask) => toAddress(mask, version))]) {
          expect(canonicalPrefix(`${address}/${suffix}`)).toBe(`${address}/${length}`);
          expect(Cidr.parse(`${address}/${suffix}`)).toEqual(new Cidr(version, value, length));
        }
      }),
    ));

  it.each(['10.0.0.0/', '10.0.0.0/33', '10/8', '10.0.0.0/255.0.255.0', '10.0.0.0/ff00::', '10.0.0.0/8/8'])(
    "do not include '%s'",
    (text) => expect(canonicalPrefix(text)).toBeUndefined(),
  );

  it('hold the address that they were made from, and lie in their parent', () =>
    holds(
      fc.property(addresses, fc.nat(), ([version, value], pick) => {
        const length = 1 + (pick % ADDRESS_BITS[version]);
        const block = Cidr.parse(`${toAddress(value, version)}/${length}`);
        const parent = new Cidr(version, value, length - 1);
        expect(block.has(toAddress(value, version))).toBe(true);
        expect(Cidr.parse(block.toString())).toEqual(block);
        expect([parent.covers(block), block.covers(parent), block.overlaps(parent)]).toEqual([true, false, true]);
        expect(parent.size).toBe(block.size * 2n);
      }),
    ));

  it('never overlap across IP versions', () =>
    expect(Cidr.parse('0.0.0.0/0').overlaps(Cidr.parse('::/0'))).toBe(false));

  it('are read from any text without throwing', () =>
    holds(
      fc.property(fc.string({ unit: fc.constantFrom(...'0129af.:/ -') }), (text) => {
        const block = Cidr.tryParse(text);
        expect(block === undefined || block.has(text.split('/')[0])).toBe(true);
      }),
    ));
});

describe('ranges', () => {
  it('merge into the same addresses, with a gap between each two', () =>
    holds(
      fc.property(ranges, (list) => {
        const merged = mergeRanges(list);
        expect(members(merged)).toEqual(sorted(setOf(list)));
        expect(countAddresses(merged)).toBe(BigInt(setOf(list).size));
        expect(merged.slice(1).every(({ first }, index) => first > merged[index].last + 1n)).toBe(true);
      }),
    ));

  it('subtract and intersect as sets do', () =>
    holds(
      fc.property(ranges, ranges, (a, b) => {
        expect(members(subtractRanges(a, b))).toEqual(sorted(setOf(a).difference(setOf(b))));
        expect(a.some(overlapsAnyOf(b))).toBe(!setOf(a).isDisjointFrom(setOf(b)));
      }),
    ));

  it('become blocks of which no two make a larger one', () =>
    holds(
      fc.property(ranges, (list) => {
        const blocks = toCidrs(list, 4);
        const parents = blocks.map(({ first, prefixLength }) => new Cidr(4, first, prefixLength - 1).toString());
        expect(members(blocks)).toEqual(sorted(setOf(list)));
        expect(new Set(parents).size).toBe(blocks.length);
      }),
    ));

  it('reach both ends of the address space', () => {
    const halves = [Cidr.parse('::/1'), Cidr.parse('8000::/1')];
    expect(toCidrs(halves, 6).map(String)).toEqual(['::/0']);
  });
});
