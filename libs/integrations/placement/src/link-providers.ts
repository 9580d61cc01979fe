/**
 * Each hypervisor's provider, which Nova makes, gets a child for a type of agent, and that one a child for each link.
 * Names and UUIDs are Neutron's, so that providers and their allocations outlast a change of server.
 */
import { derivedUuid, vnicTrait } from '@deuteron/model';
import type { Inventory, PlacementClient, Provider } from './client.js';
import { Refused } from './refusals.js';

/** By resource class, where undefined withdraws one. */
export type Inventories = Readonly<Record<string, Inventory | undefined>>;

/** A bridge, a card, or the tunnels as a whole, with bandwidth to hand out. */
export interface BandwidthLink {
  readonly name: string;
  readonly hypervisor: string;
  readonly traits: readonly string[];
  readonly inventories: Inventories;
}

export interface ProviderFamily {
  readonly agentType: string;
  /** The mechanism driver's namespace for UUIDs. */
  readonly namespace: string;
  readonly vnicTypes: readonly string[];
}

const OUR_TRAITS = /^CUSTOM_(PHYSNET_|VNIC_TYPE_|NETWORK_TUNNEL_PROVIDER$)/;

export class LinkProviders {
  constructor(
    private readonly placement: PlacementClient,
    private readonly family: ProviderFamily,
  ) {}

  /** Those that have a link in Placement. */
  async hypervisors(): Promise<string[]> {
    return (await this.placement.providers()).flatMap((provider) => this.#hypervisorOf(provider) ?? []);
  }

  /** `ofSwitch` is what belongs to no single link, such as a packet rate. */
  async put(hypervisor: string, links: readonly BandwidthLink[], ofSwitch?: Inventories): Promise<void> {
    const { placement } = this;
    const vnicTraits = this.family.vnicTypes.map(vnicTrait);
    const [root] = await placement.providers({ name: hypervisor });
    if (!root) throw new Refused('Placement has no provider of that name, which nova-compute makes when it starts');
    const agent = this.#agentProvider(hypervisor);
    await placement.ensureProvider({ ...agent, parent_provider_uuid: root.uuid });
    await placement.setTraits(agent.uuid, vnicTraits, OUR_TRAITS);
    for (const link of links) {
      const provider = this.#linkProvider(link);
      await placement.ensureProvider(provider);
      await placement.setTraits(provider.uuid, [...link.traits, ...vnicTraits], OUR_TRAITS);
      await placement.setInventories(provider.uuid, link.inventories);
    }
    await this.prune(hypervisor, links, ofSwitch);
  }

  /** Withdraws all but the given links and inventories. */
  async prune(hypervisor: string, links: readonly BandwidthLink[], ofSwitch?: Inventories): Promise<void> {
    const agent = this.#agentProvider(hypervisor);
    const kept = links.map((link) => this.#linkProvider(link).uuid);
    for (const provider of await this.placement.providers({ in_tree: agent.uuid })) {
      if (ofSwitch && provider.uuid === agent.uuid) await this.placement.setInventories(agent.uuid, ofSwitch);
      if (this.#hypervisorOf(provider) === hypervisor && !kept.includes(provider.uuid))
        await this.placement.deleteProvider(provider);
    }
  }

  #agentProvider(hypervisor: string): Provider {
    return { uuid: derivedUuid(this.family.namespace, hypervisor), name: `${hypervisor}:${this.family.agentType}` };
  }

  #linkProvider({ hypervisor, name }: Pick<BandwidthLink, 'hypervisor' | 'name'>): Provider {
    const agent = this.#agentProvider(hypervisor);
    return {
      uuid: derivedUuid(this.family.namespace, `${hypervisor}:${name}`),
      name: `${agent.name}:${name}`,
      parent_provider_uuid: agent.uuid,
    };
  }

  /** The hypervisor of a provider that stands for a link. */
  #hypervisorOf(provider: Provider): string | undefined {
    const [hypervisor = '', name] = provider.name.split(`:${this.family.agentType}:`);
    return name !== undefined && this.#linkProvider({ hypervisor, name }).uuid === provider.uuid
      ? hypervisor
      : undefined;
  }
}
