/** Reads the bandwidth and packet rates that an Open vSwitch or SR-IOV agent reports in its `configurations`. */
import { INVENTORY_DEFAULTS, type BandwidthLink, type Inventories } from '@deuteron/integrations/placement';
import {
  BANDWIDTH_CLASSES,
  PACKET_RATE_CLASSES,
  physnetTrait,
  storedObject,
  TUNNEL_TRAIT,
  type AgentRow,
} from '@deuteron/model';
import { isObject, isString } from 'class-validator';

export interface DeclaredCapacity {
  readonly links: readonly BandwidthLink[];
  /** By hypervisor. */
  readonly packetRates: ReadonlyMap<string, Inventories>;
  /** All that the agent speaks for, with or without capacity. */
  readonly hypervisors: readonly string[];
}

const membersOf = (value: unknown): Record<string, unknown> => (isObject<Record<string, unknown>>(value) ? value : {});

/** `totals` has an amount for each direction. Every class is named, so that one without an amount is withdrawn. */
function inventoriesOf(classes: Readonly<Record<string, string>>, totals: unknown, defaults: unknown): Inventories {
  const settings = Object.entries(membersOf(defaults)).filter(
    ([name, value]) => Object.hasOwn(INVENTORY_DEFAULTS, name) && typeof value === 'number',
  );
  return Object.fromEntries(
    Object.entries(classes).map(([direction, name]) => {
      const total = membersOf(totals)[direction];
      const given = typeof total === 'number' && total > 0;
      return [name, given ? { ...INVENTORY_DEFAULTS, ...Object.fromEntries(settings), total } : undefined];
    }),
  );
}

export const NO_PACKET_RATES = inventoriesOf(PACKET_RATE_CLASSES, {}, {});

/** `tunnels` is the name that stands for the tunnelled networks. It may also be a bridge's, which then serves both. */
export function declaredCapacity(
  { host, configurations }: Pick<AgentRow, 'host' | 'configurations'>,
  tunnels: string,
): DeclaredCapacity {
  const reported = storedObject(configurations);
  const hypervisorOf = membersOf(reported.resource_provider_hypervisors);
  // A physical network has one bridge, or a list of cards.
  const mappings = Object.entries(membersOf(reported.bridge_mappings ?? reported.device_mappings));
  const links = Object.entries(membersOf(reported.resource_provider_bandwidths)).map(([name, totals]) => {
    const hypervisor = hypervisorOf[name];
    return {
      name,
      hypervisor: isString(hypervisor) ? hypervisor : host,
      traits: [
        ...(name === tunnels ? [TUNNEL_TRAIT] : []),
        ...mappings.flatMap(([physnet, devices]) => ([devices].flat().includes(name) ? physnetTrait(physnet) : [])),
      ],
      inventories: inventoriesOf(BANDWIDTH_CLASSES, totals, reported.resource_provider_inventory_defaults),
    };
  });
  const rates = Object.entries({
    ...membersOf(reported.resource_provider_packet_processing_with_direction),
    ...membersOf(reported.resource_provider_packet_processing_without_direction),
  });
  const defaults = reported.resource_provider_packet_processing_inventory_defaults;
  return {
    links,
    packetRates: new Map(rates.map(([name, totals]) => [name, inventoriesOf(PACKET_RATE_CLASSES, totals, defaults)])),
    hypervisors: [host, ...Object.values(hypervisorOf).filter(isString)],
  };
}
