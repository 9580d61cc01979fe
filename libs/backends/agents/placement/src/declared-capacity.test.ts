import { declaredCapacity } from './declared-capacity.js';

const read = (configurations) =>
  declaredCapacity({ host: 'node1', configurations: JSON.stringify(configurations) }, 'rp_tunnelled');

it("reads an Open vSwitch agent's bridges, tunnels and packet rate", () => {
  const { links, packetRates } = read({
    bridge_mappings: { public: 'br-ex' },
    resource_provider_bandwidths: { 'br-ex': { egress: 1000, ingress: null }, rp_tunnelled: { egress: 5, ingress: 6 } },
    resource_provider_inventory_defaults: { allocation_ratio: 1.5 },
    resource_provider_hypervisors: { 'br-ex': 'node1.example' },
    resource_provider_packet_processing_without_direction: { node1: { any: 70 } },
  });

  expect(links).toMatchObject([
    {
      name: 'br-ex',
      hypervisor: 'node1.example',
      traits: ['CUSTOM_PHYSNET_PUBLIC'],
      inventories: {
        NET_BW_EGR_KILOBIT_PER_SEC: { total: 1000, allocation_ratio: 1.5 },
        NET_BW_IGR_KILOBIT_PER_SEC: undefined,
      },
    },
    { name: 'rp_tunnelled', hypervisor: 'node1', traits: ['CUSTOM_NETWORK_TUNNEL_PROVIDER'] },
  ]);
  expect(packetRates.get('node1')).toEqual({
    NET_PACKET_RATE_KILOPACKET_PER_SEC: expect.objectContaining({ total: 70 }),
  });
});

it("finds the physical network of an SR-IOV agent's card", () => {
  const { links } = read({
    device_mappings: { fast: ['eth1', 'eth2'] },
    resource_provider_bandwidths: { eth2: { egress: 9 } },
  });

  expect(links).toMatchObject([{ name: 'eth2', traits: ['CUSTOM_PHYSNET_FAST'] }]);
});

it('takes values of the wrong type for missing ones', () => {
  expect(read({ resource_provider_bandwidths: 'br-ex:1:1', resource_provider_hypervisors: [] })).toEqual({
    links: [],
    packetRates: new Map(),
    hypervisors: ['node1'],
  });
});
