import { OVS_AGENT, ovsVnicTypes, sriovVnicTypes } from '@deuteron/backends/agents/drivers';
import {
  LinkProviders,
  Refused,
  TunnelProviderOptions,
  type BandwidthLink,
  type BandwidthSource,
  type Inventories,
  type ReportedResource,
} from '@deuteron/integrations/placement';
import { AgentRow, MechanismOptions, OVS_DRIVER, RpcAgentType, selectFrom, SRIOV_DRIVER } from '@deuteron/model';
import type { Database, Session } from '@deuteron/platform/database';
import { declaredCapacity, NO_PACKET_RATES } from './declared-capacity.js';

const DRIVERS = [
  {
    driver: OVS_DRIVER,
    agentType: OVS_AGENT,
    namespace: '87ee7d5c-73bb-11e8-9008-c4d987b2a692',
    vnicTypesOf: ovsVnicTypes,
  },
  {
    driver: SRIOV_DRIVER,
    agentType: RpcAgentType.sriov,
    namespace: '87f1895c-73bb-11e8-9008-c4d987b2a692',
    vnicTypesOf: sriovVnicTypes,
  },
];

interface Hypervisor {
  readonly agentId: string;
  readonly links: readonly BandwidthLink[];
  readonly packetRates: Inventories;
}

/** What the agents of one type declare, by hypervisor. It also keeps their `resources_synced`. */
class AgentBandwidth implements ReportedResource<Hypervisor> {
  #withAgent = new Set<string>();
  /** The agent of each hypervisor that Placement refused last time. */
  readonly #refused = new Map<string, string>();

  constructor(
    readonly name: string,
    private readonly agentType: string,
    private readonly providers: LinkProviders,
    private readonly tunnels: string,
    private readonly db: Database,
  ) {}

  async wanted(session: Session): Promise<Map<string, Hypervisor>> {
    const agents = await session.rows(
      selectFrom('agents')
        .select(['id', 'host', 'configurations'])
        .where('agent_type', '=', this.agentType)
        .orderBy('started_at')
        .orderBy('id'),
    );
    const declared = agents.map((agent) => ({ agentId: agent.id, ...declaredCapacity(agent, this.tunnels) }));
    this.#withAgent = new Set(declared.flatMap(({ hypervisors }) => hypervisors));
    // The agent that started last overrules one that a renamed host left behind.
    return new Map(
      declared.flatMap(({ agentId, links, packetRates }) =>
        [...links.map(({ hypervisor }) => hypervisor), ...packetRates.keys()].map((name) => [
          name,
          {
            agentId,
            links: links.filter(({ hypervisor }) => hypervisor === name),
            packetRates: packetRates.get(name) ?? NO_PACKET_RATES,
          },
        ]),
      ),
    );
  }

  present(): Promise<string[]> {
    return this.providers.hypervisors();
  }

  async put(name: string, { agentId, links, packetRates }: Hypervisor): Promise<void> {
    try {
      await this.providers.put(name, links, packetRates);
      this.#refused.delete(name);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      this.#refused.set(name, agentId);
      await this.#markSynced(agentId);
      throw error;
    }
    await this.#markSynced(agentId);
  }

  /** Servers may still hold the bandwidth of a deleted agent, so only one that is there can withdraw its links. */
  async remove(name: string): Promise<void> {
    this.#refused.delete(name);
    if (this.#withAgent.has(name)) await this.providers.prune(name, [], NO_PACKET_RATES);
  }

  async #markSynced(id: string): Promise<void> {
    const resources_synced = !this.#refused.values().some((agentId) => agentId === id);
    await this.db.transaction('mark_resources_synced', (tx) => tx.update(AgentRow, { id }, { resources_synced }));
  }
}

export const agentBandwidth: BandwidthSource = (placement, config, db) =>
  DRIVERS.filter(({ driver }) => config.get(MechanismOptions).mechanism_drivers.includes(driver)).map(
    ({ driver, agentType, namespace, vnicTypesOf }) =>
      new AgentBandwidth(
        `${driver} bandwidth`,
        agentType,
        new LinkProviders(placement, { agentType, namespace, vnicTypes: vnicTypesOf(config) }),
        config.get(TunnelProviderOptions).tunnelled_network_rp_name,
        db,
      ),
  );
