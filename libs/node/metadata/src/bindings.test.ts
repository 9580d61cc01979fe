import * as fc from 'fast-check';
import { instanceOf, metadataPortOf, networkOfMetadataPort, sourceKey, sourceKeysOf } from './bindings.js';

const NETWORK = '0b1c2d3e-0000-4000-8000-000000000001';
const binding = (mac: string[], external_ids = {}, type = '') => ({
  logical_port: 'port',
  type,
  mac: new Set(mac),
  external_ids: { 'neutron:network_name': `neutron-${NETWORK}`, ...external_ids },
});

it("knows an instance by its addresses and its link-local one, and not by a pair's MAC address", () => {
  const keys = sourceKeysOf(binding(['00:00:5e:00:01:01', 'fa:16:3e:00:00:01 10.0.0.5 2001:DB8:0::5', 'unknown']));

  expect(keys).toEqual(['10.0.0.5', '2001:db8::5', 'fe80::f816:3eff:fe00:1'].map((ip) => `${NETWORK} ${ip}`));
});

it('finds any address that a port has', () => {
  const found = fc.property(fc.array(fc.oneof(fc.ipV4(), fc.ipV6()), { minLength: 1 }), (addresses) => {
    const keys = sourceKeysOf(binding([`fa:16:3e:00:00:01 ${addresses.join(' ')}`]));
    return addresses.every((address) => keys.includes(sourceKey(NETWORK, address)));
  });
  fc.assert(found, { seed: 1 });
});

it.each([
  ['without addresses', binding(['unknown'])],
  ['of a router', binding(['fa:16:3e:00:00:01 10.0.0.1'], {}, 'l3gateway')],
  ['of the metadata service', binding(['fa:16:3e:00:00:01 10.0.0.2'], {}, 'localport')],
  [
    "on a switch that is not Neutron's",
    binding(['fa:16:3e:00:00:01 10.0.0.5'], { 'neutron:network_name': 'neutron-../x' }),
  ],
])('passes over a port %s', (_, port) => {
  expect(sourceKeysOf(port)).toEqual([]);
});

it.each(['', 'a\r\nX-Tenant-ID: b', 'サーバー'])('takes the device id %j for no instance', (id) => {
  expect(instanceOf(binding([], { 'neutron:device_id': id, 'neutron:project_id': 'p' }))).toBeUndefined();
});

it("reads a metadata port, and tells it from a load balancer's monitor", () => {
  const externalIds = { 'neutron:cidrs': '2001:db8::2/64 10.0.0.2/24', 'neutron:mtu': '1442' };
  const ownedBy = (owner) =>
    binding(['fa:16:3e:00:00:02 10.0.0.2'], { ...externalIds, 'neutron:device_owner': owner }, 'localport');

  expect(networkOfMetadataPort(ownedBy('network:distributed'))).toBe(NETWORK);
  expect(networkOfMetadataPort(ownedBy('ovn-lb-hm:distributed'))).toBeUndefined();
  expect(metadataPortOf(ownedBy('network:distributed'))).toEqual({
    portId: 'port',
    mac: 'fa:16:3e:00:00:02',
    mtu: 1442,
    addresses: ['10.0.0.2/24'],
  });
});
