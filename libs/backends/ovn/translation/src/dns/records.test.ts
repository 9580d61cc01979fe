import { reverseName } from '@deuteron/ip';
import * as fc from 'fast-check';
import { changedRecords, editRecords } from './records.js';

it('names reverse records and their zones', () => {
  expect(reverseName('192.0.2.5')).toBe('5.2.0.192.in-addr.arpa');
  expect(reverseName('192.0.2.5', 16)).toBe('0.192.in-addr.arpa');
  expect(reverseName('2001:db8::1', 32)).toBe('8.b.d.0.1.0.0.2.ip6.arpa');
  expect(reverseName('2001:db8::1f')).toBe(`f.1.${'0.'.repeat(22)}8.b.d.0.1.0.0.2.ip6.arpa`);
});

it('comes to the same records address by address as all at once, without ever listing them', () => {
  const address = fc.constantFrom('10.0.0.1', '10.0.0.10', '10.0.0.2', '2001:db8::1');
  const host = fc.option(fc.constantFrom('web', 'db', 'constructor'));
  fc.assert(
    fc.property(fc.array(fc.tuple(address, host)), (steps) => {
      const named = new Map();
      const records = {};
      const unlisted = new Proxy(records, { ownKeys: refuseListing });
      const namesOf = (address) => Object.keys(records).filter((name) => records[name].split(' ').includes(address));
      let size = 0;
      for (const [address, host] of steps) {
        const added = host ? [{ address, names: [host, `${host}.example`], fqdn: `${host}.example` }] : [];
        const { entries, growth } = changedRecords(unlisted, namesOf, [address], added);
        for (const [name, value] of entries) {
          if (value === undefined) Reflect.deleteProperty(records, name);
          else records[name] = value;
        }
        size += growth;
        named.set(address, added);
      }
      expect(Object.entries(records).sort()).toEqual(
        Object.entries(editRecords({}, [], [...named.values()].flat())).sort(),
      );
      expect(Object.keys(records)).toHaveLength(size);
    }),
    { seed: 53 },
  );
});

function refuseListing(): never {
  throw new Error('all records were listed');
}
