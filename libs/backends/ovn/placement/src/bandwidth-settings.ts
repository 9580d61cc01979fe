/** Reads what an operator has declared in a chassis's `ovn-cms-options`. */
import { INVENTORY_DEFAULTS, LARGEST_AMOUNT, type BandwidthLink } from '@deuteron/integrations/placement';
import { BANDWIDTH_CLASSES, physnetTrait, TUNNEL_TRAIT, type Chassis } from '@deuteron/model';

export interface BandwidthSettings {
  readonly links: readonly BandwidthLink[];
  /** Why declared links were left out. */
  readonly problems: readonly string[];
}

export class Misconfigured extends Error {}

type ChassisOptions = Pick<Chassis, 'cms_options' | 'bridge_mappings'>;

function fieldsOf(text: string, separator: string): string[][] {
  const entries = text.split(separator).filter((entry) => entry.trim() !== '');
  return entries.map((entry) => entry.split(':').map((field) => field.trim()));
}

/** An option is `name=key:value:value;key:value:value`. */
function entriesOf(
  { cms_options }: ChassisOptions,
  name: string,
  valueCounts: readonly number[],
): Map<string, string[]> {
  const text = cms_options.map((option) => option.split('=')).find(([key]) => key?.trim() === name)?.[1] ?? '';
  const entries = new Map<string, string[]>();
  for (const [key = '', ...values] of fieldsOf(text, ';')) {
    if (key === '' || !valueCounts.includes(values.length))
      throw new Misconfigured(`${name} has the malformed entry '${[key, ...values].join(':')}'`);
    if (entries.has(key)) throw new Misconfigured(`${name} names ${key} twice`);
    entries.set(key, values);
  }
  return entries;
}

function amountOf(what: string, text: string, pattern = /^\d+$/): number {
  if (pattern.test(text) && Number(text) <= LARGEST_AMOUNT) return Number(text);
  throw new Misconfigured(`${what} must be a number from 0 to ${LARGEST_AMOUNT}, not '${text}'`);
}

function inventoryDefaultsOf(chassis: ChassisOptions): typeof INVENTORY_DEFAULTS {
  const option = 'resource_provider_inventory_defaults';
  const given = Array.from(entriesOf(chassis, option, [1]), ([key, [value = '']]) => {
    if (!Object.hasOwn(INVENTORY_DEFAULTS, key))
      throw new Misconfigured(`${option} has ${key}, which is not among ${Object.keys(INVENTORY_DEFAULTS).join(', ')}`);
    return [key, amountOf(key, value, key === 'allocation_ratio' ? /^(\d+\.?\d*|\.\d+)$/ : undefined)] as const;
  });
  return { ...INVENTORY_DEFAULTS, ...Object.fromEntries(given) };
}

/** `tunnels` is the name that stands for the tunnelled networks. It may also be a bridge's, which then serves both. */
export function bandwidthSettingsOf(chassis: ChassisOptions, tunnels: string): BandwidthSettings {
  const hypervisors = entriesOf(chassis, 'resource_provider_hypervisors', [1]);
  const defaults = inventoryDefaultsOf(chassis);
  const bridges = fieldsOf(chassis.bridge_mappings, ',');
  const links: BandwidthLink[] = [];
  const problems: string[] = [];

  for (const [name, [egress, ingress]] of entriesOf(chassis, 'resource_provider_bandwidths', [0, 2])) {
    const inventoryOf = (text = '') => {
      const total = text === '' ? 0 : amountOf(`the bandwidth of ${name}`, text);
      return total > 0 ? { ...defaults, total } : undefined;
    };
    const inventories = {
      [BANDWIDTH_CLASSES.egress]: inventoryOf(egress),
      [BANDWIDTH_CLASSES.ingress]: inventoryOf(ingress),
    };
    const traits = [
      ...(name === tunnels ? [TUNNEL_TRAIT] : []),
      ...bridges.flatMap(([physnet = '', bridge]) => (bridge === name ? physnetTrait(physnet) : [])),
    ];
    const [hypervisor] = hypervisors.get(name) ?? [];
    if (!hypervisor) problems.push(`resource_provider_hypervisors names no hypervisor for ${name}`);
    else if (traits.length === 0) problems.push(`${name} is neither in ovn-bridge-mappings nor ${tunnels}`);
    else links.push({ name, hypervisor, traits, inventories });
  }
  return { links, problems };
}
