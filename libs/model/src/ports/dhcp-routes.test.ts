import * as fc from 'fast-check';
import { dhcpRoutesOf } from './dhcp-routes.js';

const SUBNET = { cidr: '10.0.0.0/24', gateway_ip: '10.0.0.1', metadata_ip: '10.0.0.2', routes: [] };
const METADATA = '169.254.169.254/32,10.0.0.2';
const via = (destination, nexthop) => ({ routes: [{ destination, nexthop }] });

function told(subnet, options) {
  const { routers, classless } = dhcpRoutesOf(
    { ...SUBNET, ...subnet },
    Object.entries<string>(options).map(([opt_name, opt_value]) => ({ opt_name, opt_value, ip_version: 4 })),
  );
  return [routers.join(' '), classless.map(({ destination, nexthop }) => `${destination},${nexthop}`).join(' ')];
}

it.each([
  [{}, {}, '10.0.0.1', `${METADATA} 0.0.0.0/0,10.0.0.1`],
  [{ metadata_ip: null }, {}, '10.0.0.1', ''],
  [{}, { router: '' }, '', METADATA],
  [via('0.0.0.0/0', '10.0.0.9'), { router: ' ' }, '', METADATA],
  [{}, { 3: '10.0.0.7,10.0.0.8' }, '10.0.0.7 10.0.0.8', `${METADATA} 0.0.0.0/0,10.0.0.7`],
  [{}, { router: 'unreadable' }, '10.0.0.1', `${METADATA} 0.0.0.0/0,10.0.0.1`],
  [via('10.9.0.0/24', '10.0.0.9'), { 'classless-static-route': '' }, '10.0.0.1', ''],
  [via('0.0.0.0/0', '10.0.0.9'), {}, '10.0.0.9', `${METADATA} 0.0.0.0/0,10.0.0.9`],
  [via('169.254.169.254/32', '10.0.0.9'), {}, '10.0.0.1', '169.254.169.254/32,10.0.0.9 0.0.0.0/0,10.0.0.1'],
  [{}, { 121: '0.0.0.0/0,10.0.0.3' }, '10.0.0.3', `${METADATA} 0.0.0.0/0,10.0.0.3`],
  [{}, { 121: '10.9.0.0/24,10.0.0.3' }, '10.0.0.1', `${METADATA} 10.9.0.0/24,10.0.0.3 0.0.0.0/0,10.0.0.1`],
  [{ metadata_ip: null }, { 121: '{10.9.0.5/24, 10.0.0.3}' }, '10.0.0.1', '10.9.0.0/24,10.0.0.3 0.0.0.0/0,10.0.0.1'],
  [via('10.9.0.0/24', '10.0.0.9'), { 121: '10.9.0.0/24,10.0.0.3', router: '' }, '', `${METADATA} 10.9.0.0/24,10.0.0.3`],
  [{ gateway_ip: '192.0.2.1', metadata_ip: null }, {}, '192.0.2.1', '192.0.2.1/32,0.0.0.0 0.0.0.0/0,192.0.2.1'],
  [
    { gateway_ip: null, ...via('10.9.0.0/24', '192.0.2.9') },
    {},
    '',
    `192.0.2.9/32,0.0.0.0 ${METADATA} 10.9.0.0/24,192.0.2.9`,
  ],
])('tells a server on %j with the options %j its routes', (subnet, options, routers, classless) => {
  expect(told(subnet, options)).toEqual([routers, classless]);
});

it('gives clients the same default route, whichever of the two options they follow', () => {
  const hop = fc.constantFrom('10.0.0.1', '10.0.0.9', '192.0.2.1');
  const route = fc.record({ destination: fc.constantFrom('0.0.0.0/0', '10.9.0.0/24'), nexthop: hop });
  const subnets = fc.record({ gateway_ip: fc.option(hop), routes: fc.array(route, { maxLength: 3 }) });
  const options = fc.record({ router: fc.oneof(hop, fc.constant('')) }, { requiredKeys: [] });
  fc.assert(
    fc.property(subnets, options, (subnet, own) => {
      const [routers, classless] = told(subnet, own);
      expect([...classless.matchAll(/(?<= )0\.0\.0\.0\/0,(\S+)/g)].map(([, hop]) => hop).join(' ')).toBe(routers);
    }),
    { seed: 1, numRuns: 500 },
  );
});
