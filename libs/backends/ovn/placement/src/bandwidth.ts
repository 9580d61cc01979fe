import {
  LinkProviders,
  TunnelProviderOptions,
  type BandwidthLink,
  type BandwidthSource,
  type ReportedResource,
} from '@deuteron/integrations/placement';
import { OvnAgentType, readChassis, type Chassis } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { createLogger } from '@deuteron/platform/runtime';
import { bandwidthSettingsOf, Misconfigured } from './bandwidth-settings.js';

const log = createLogger('placement');

const FAMILY = {
  agentType: OvnAgentType.controller,
  namespace: '5533233b-800c-11eb-b1f4-000056b2f5b8',
  vnicTypes: [
    'normal',
    'direct',
    'direct-physical',
    'macvtap',
    'vdpa',
    'remote-managed',
    'baremetal',
    'virtio-forwarder',
  ],
};

class Bandwidth implements ReportedResource<readonly BandwidthLink[]> {
  readonly name = 'bandwidth';
  /** The chassis whose settings could be read last time, and the chassis that each hypervisor was last seen with. */
  #readable = new Set<string>();
  readonly #chassisOf = new Map<string, string>();
  readonly #warnings = new Map<string, string>();

  constructor(
    private readonly providers: LinkProviders,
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

  present(): Promise<string[]> {
    return this.providers.hypervisors();
  }

  put(hypervisor: string, links: readonly BandwidthLink[]): Promise<void> {
    return this.providers.put(hypervisor, links);
  }

  /** A chassis leaves whenever its ovn-controller stops, so only one that is there can withdraw its links. */
  async remove(hypervisor: string): Promise<void> {
    if (this.#readable.has(this.#chassisOf.get(hypervisor) ?? '')) await this.providers.prune(hypervisor, []);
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

export const ovnBandwidth: BandwidthSource = (placement, config) => [
  new Bandwidth(new LinkProviders(placement, FAMILY), config.get(TunnelProviderOptions).tunnelled_network_rp_name),
];
