/**
 * Each hypervisor's provider, which Nova makes, gets a child for OVN, and that one a child for each link. Names and
 * UUIDs are Neutron's, so that providers and their allocations outlast a change of server.
 */
import { Refused, type PlacementClient, type Provider, type ReportedResource } from '@deuteron/integrations/placement';
import { derivedUuid, OvnAgentType, readChassis, vnicTrait, type Chassis } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { createLogger } from '@deuteron/platform/runtime';
import { bandwidthSettingsOf, Misconfigured, type BandwidthLink } from './bandwidth-settings.js';

const log = createLogger('placement');

const NAMESPACE = '5533233b-800c-11eb-b1f4-000056b2f5b8';
const OUR_TRAITS = /^CUSTOM_(PHYSNET_|VNIC_TYPE_|NETWORK_TUNNEL_PROVIDER$)/;
const VNIC_TRAITS = [
  'normal',
  'direct',
  'direct-physical',
  'macvtap',
  'vdpa',
  'remote-managed',
  'baremetal',
  'virtio-forwarder',
].map(vnicTrait);

function agentProvider(hypervisor: string): Provider {
  return { uuid: derivedUuid(NAMESPACE, hypervisor), name: `${hypervisor}:${OvnAgentType.controller}` };
}

function linkProvider({ hypervisor, name }: Pick<BandwidthLink, 'hypervisor' | 'name'>): Provider {
  const agent = agentProvider(hypervisor);
  return {
    uuid: derivedUuid(NAMESPACE, `${hypervisor}:${name}`),
    name: `${agent.name}:${name}`,
    parent_provider_uuid: agent.uuid,
  };
}

/** The hypervisor of a provider that stands for a link. */
function hypervisorOf(provider: Provider): string | undefined {
  const [hypervisor = '', name] = provider.name.split(`:${OvnAgentType.controller}:`);
  return name !== undefined && linkProvider({ hypervisor, name }).uuid === provider.uuid ? hypervisor : undefined;
}

export class Bandwidth implements ReportedResource<readonly BandwidthLink[]> {
  readonly name = 'bandwidth';
  /** The chassis whose settings could be read last time, and the chassis that each hypervisor was last seen with. */
  #readable = new Set<string>();
  readonly #chassisOf = new Map<string, string>();
  readonly #warnings = new Map<string, string>();

  constructor(
    private readonly placement: PlacementClient,
    private readonly tunnels: string,
  ) {}

  async wanted(session: Session): Promise<Map<string, BandwidthLink[]>> {
    const links = new Map<string, BandwidthLink>();
    const readable = new Set<string>();
    // Live chassis come last, and so overrule a dead one that a reinstalled host left behind.
    for (const chassis of (await readChassis(session)).reverse()) {
      const own = this.#linksOf(chassis);
      this.#chassisOf.set(chassis.hostname, chassis.name);
      if (own) readable.add(chassis.name);
      for (const link of own ?? []) {
        this.#chassisOf.set(link.hypervisor, chassis.name);
        links.set(`${link.hypervisor}:${link.name}`, link);
      }
    }
    this.#readable = readable;
    return Map.groupBy(links.values(), ({ hypervisor }) => hypervisor);
  }

  async present(): Promise<string[]> {
    return (await this.placement.providers()).flatMap((provider) => hypervisorOf(provider) ?? []);
  }

  async put(hypervisor: string, links: readonly BandwidthLink[]): Promise<void> {
    const { placement } = this;
    const [root] = await placement.providers({ name: hypervisor });
    if (!root) throw new Refused('Placement has no provider of that name, which nova-compute makes when it starts');
    const agent = agentProvider(hypervisor);
    await placement.ensureProvider({ ...agent, parent_provider_uuid: root.uuid });
    await placement.setTraits(agent.uuid, VNIC_TRAITS, OUR_TRAITS);
    for (const link of links) {
      const provider = linkProvider(link);
      await placement.ensureProvider(provider);
      await placement.setTraits(provider.uuid, [...link.traits, ...VNIC_TRAITS], OUR_TRAITS);
      await placement.setInventories(provider.uuid, link.inventories);
    }
    await this.#prune(hypervisor, links);
  }

  /** A chassis leaves whenever its ovn-controller stops, so only one that is there can withdraw its links. */
  async remove(hypervisor: string): Promise<void> {
    if (this.#readable.has(this.#chassisOf.get(hypervisor) ?? '')) await this.#prune(hypervisor, []);
  }

  async #prune(hypervisor: string, links: readonly BandwidthLink[]): Promise<void> {
    const kept = links.map((link) => linkProvider(link).uuid);
    for (const provider of await this.placement.providers({ in_tree: agentProvider(hypervisor).uuid })) {
      if (hypervisorOf(provider) === hypervisor && !kept.includes(provider.uuid))
        await this.placement.deleteProvider(provider);
    }
  }

  /** Undefined when the settings cannot be read, which leaves the chassis's providers as they are. */
  #linksOf(chassis: Chassis): readonly BandwidthLink[] | undefined {
    try {
      const { links, problems } = bandwidthSettingsOf(chassis, this.tunnels);
      this.#warnOnce(chassis, problems.join('; '));
      return links;
    } catch (error) {
      if (!(error instanceof Misconfigured)) throw error;
      this.#warnOnce(chassis, error.message);
      return undefined;
    }
  }

  #warnOnce({ name, hostname }: Chassis, problem: string): void {
    if (problem !== '' && problem !== this.#warnings.get(name))
      log.warn(`The ovn-cms-options of ${hostname} are invalid: ${problem}`);
    this.#warnings.set(name, problem);
  }
}
