import { Cidr } from '@deuteron/ip';
import * as fc from 'fast-check';
import { obstaclesOf } from './extra-routes.js';

const portOn = (cidr, ip_address = '') => ({ addresses: [{ cidr, ip_address }] });

it('accepts a next hop exactly when it is on a subnet of the router', () => {
  const hosts = fc.nat(255).map((last) => `10.0.0.${last}`);
  const cidrs = fc.tuple(hosts, fc.integer({ min: 26, max: 32 })).map((parts) => parts.join('/'));
  fc.assert(
    fc.property(fc.array(cidrs, { maxLength: 8 }), hosts, (subnets, nexthop) => {
      // This IPv6 block spans the same numbers as all of IPv4.
      const obstacleTo = obstaclesOf([...subnets, '::/96'].map((cidr) => portOn(cidr)));
      const isOnLink = subnets.some((cidr) => Cidr.parse(cidr).has(nexthop));
      expect(obstacleTo({ destination: '0.0.0.0/0', nexthop }) === undefined).toBe(isOnLink);
    }),
    { seed: 1 },
  );
});

it("reads a router's subnets once, however many routes it checks", () => {
  let reads = 0;
  const ports = Array.from({ length: 300 }, (_, n) => ({
    addresses: [
      {
        ip_address: `10.${n >> 8}.${n & 255}.1`,
        get cidr() {
          reads++;
          return `10.${n >> 8}.${n & 255}.0/24`;
        },
      },
    ],
  }));
  const routes = Array.from({ length: 2000 }, (_, n) => ({
    destination: `172.16.${n >> 8}.${n & 255}/32`,
    nexthop: '10.1.43.9',
  }));

  expect(routes.filter(obstaclesOf(ports))).toEqual([]);
  expect(reads).toBe(300);
});
