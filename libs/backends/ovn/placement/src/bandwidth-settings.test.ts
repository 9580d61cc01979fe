import * as fc from 'fast-check';
import { bandwidthSettingsOf, Misconfigured } from './bandwidth-settings.js';

const read = (cms_options, tunnels = 'rp_tunnelled') =>
  bandwidthSettingsOf({ cms_options, bridge_mappings: 'public:br-ex, storage-net:br-st' }, tunnels);
const HYPERVISORS = 'resource_provider_hypervisors=br-ex:h1;br-st:h1;br-none:h1;rp_tunnelled:h2';
const totalsOf = ({ inventories }) => Object.values(inventories).map((inventory) => inventory?.total);

it('reads egress before ingress, and takes a blank or a zero for none', () => {
  const { links } = read([HYPERVISORS, 'resource_provider_bandwidths=br-ex:10:20; br-st::0;rp_tunnelled;']);

  expect(links.map((link) => [link.hypervisor, link.traits, totalsOf(link)])).toEqual([
    ['h1', ['CUSTOM_PHYSNET_PUBLIC'], [10, 20]],
    ['h1', ['CUSTOM_PHYSNET_STORAGE_NET'], [undefined, undefined]],
    ['h2', ['CUSTOM_NETWORK_TUNNEL_PROVIDER'], [undefined, undefined]],
  ]);
});

it('lets one bridge carry a physical network and the tunnels', () => {
  const { links } = read([HYPERVISORS, 'resource_provider_bandwidths=br-ex:1:1'], 'br-ex');

  expect(links[0].traits).toEqual(['CUSTOM_NETWORK_TUNNEL_PROVIDER', 'CUSTOM_PHYSNET_PUBLIC']);
});

it('says why it leaves a link out', () => {
  expect(read([HYPERVISORS, 'resource_provider_bandwidths=br-none:1:1;br-other:1:1'])).toEqual({
    links: [],
    problems: [expect.stringMatching(/br-none.*ovn-bridge-mappings/), expect.stringMatching(/hypervisor for br-other/)],
  });
});

it.each([
  ['resource_provider_bandwidths=br-ex:10', /malformed entry 'br-ex:10'/],
  ['resource_provider_bandwidths=br-ex:1G:1G', /br-ex must be a number/],
  ['resource_provider_bandwidths=br-ex:2147483648:1', /br-ex must be a number/],
  ['resource_provider_bandwidths=br-ex;br-ex', /br-ex twice/],
  ['resource_provider_inventory_defaults=total:5', /has total/],
  ['resource_provider_inventory_defaults=min_unit:1.5', /min_unit must be a number/],
])('refuses %s', (option, message) => {
  expect(() => read([HYPERVISORS, option])).toThrow(message);
});

it('gives totals that Placement accepts, or a complaint, for any text', () => {
  const piece = fc.constantFrom('br-ex', 'br-st', ':', ':', ';', '=', ' ', '0', '7', '-1', '99999999999');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      try {
        const { links } = read([HYPERVISORS, `resource_provider_bandwidths=${pieces.join('')}`]);
        return links.flatMap(totalsOf).every((total = 1) => Number.isInteger(total) && total > 0 && total < 2 ** 31);
      } catch (error) {
        return error instanceof Misconfigured;
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
