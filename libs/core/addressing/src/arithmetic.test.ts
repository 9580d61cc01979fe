import { Cidr, countAddresses, overlapsAnyOf, subtractRanges, toAddress } from '@deuteron/ip';
import * as fc from 'fast-check';
import { firstAddresses, randomAddresses } from './ipam/sampling.js';
import { carve } from './subnet-pools/prefixes.js';
import { checkGatewayOutside, checkPools, defaultPools, withRange } from './subnets/layout.js';

const holds = (property) => fc.assert(property, { seed: 2 });
const points = (values) => values.map((value) => ({ first: value, last: value }));

const blocks = fc
  .oneof(fc.tuple(fc.ipV4(), fc.integer({ min: 1, max: 30 })), fc.tuple(fc.ipV6(), fc.integer({ min: 1, max: 126 })))
  .map(([address, length]) => Cidr.parse(`${address}/${length}`));

it('gives a subnet default pools that are valid, and hold every host address but the gateway', () =>
  holds(
    fc.property(blocks, fc.bigInt(0n, 1n << 128n), (block, pick) => {
      const hosts = block.size - (block.version === 4 ? 2n : 1n);
      const gateway = toAddress(block.first + 1n + (pick % hosts), block.version);
      const pools = defaultPools(block, gateway);

      checkPools(block, pools);
      checkGatewayOutside(pools, gateway);
      expect(countAddresses(pools.map(withRange))).toBe(hosts - 1n);
    }),
  ));

it('draws as many different addresses as are asked for or exist, all from the pools', () =>
  holds(
    fc.property(blocks, fc.nat(60), fc.constantFrom(randomAddresses, firstAddresses), (block, count, draw) => {
      const pools = subtractRanges([block], points([block.first + 2n]));
      const drawn = draw(pools, count);

      expect(new Set(drawn).size).toBe(Math.min(count, Number(block.size - 1n)));
      expect(subtractRanges(points(drawn), pools)).toEqual([]);
    }),
  ));

it('cuts subnets from a pool without overlap, and refuses one only when too few addresses are left', () =>
  holds(
    fc.property(fc.array(fc.integer({ min: 24, max: 28 }), { maxLength: 25 }), (lengths) => {
      const whole = Cidr.parse('10.0.0.0/23');
      const pool = { id: 'p', ip_version: 4, prefixes: [String(whole)], min_prefixlen: '8', max_prefixlen: '32' };
      const taken = [];
      for (const length of lengths) {
        const cut = () =>
          carve(
            pool,
            taken.map((block) => ({ cidr: String(block), project_id: 'a' })),
            'a',
            length,
          );
        if (whole.size - countAddresses(taken) < 1n << BigInt(32 - length)) {
          expect(cut).toThrow('no room');
          continue;
        }
        const block = cut();
        expect([block.prefixLength, whole.covers(block), overlapsAnyOf(taken)(block)]).toEqual([length, true, false]);
        taken.push(block);
      }
    }),
  ));
