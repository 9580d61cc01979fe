import { AGENT_HOST } from './agents.js';
import type { Api, Resource } from './api.js';
import { unlessGone, type Cleanup } from './cleanup.js';
import { repeat } from './measure.js';
import type { Progress } from './progress.js';
import type { Settings } from './settings.js';

/** Everything is named so, which lets a user find what a killed run left. */
export const NAME = 'deuteron-bench';
const LARGE_CIDR = '10.200.0.0/16';
const FILL_BATCH = 20;
/** Limits, not -1, with which a server skips the check that is being timed. */
const QUOTAS = {
  network: 1000,
  subnet: 1000,
  port: 200_000,
  router: 1000,
  floatingip: 1000,
  security_group_rule: 100_000,
};

/** The workload cannot run with this cloud or these flags. */
export class Skipped extends Error {}

export const deviceId = (index: number) => `00000000-0000-4000-8000-${String(index).padStart(12, '0')}`;

/** Makes and removes what workloads need, none of it timed. */
export class Fixtures {
  private listed?: Promise<Resource>;

  constructor(
    private readonly api: Api,
    private readonly settings: Settings,
    private readonly progress: Progress,
    private readonly stop: AbortSignal,
    private readonly afterRun: Cleanup,
  ) {}

  async create(cleanup: Cleanup, collection: string, attributes: object): Promise<Resource> {
    const made = await this.api.create(collection, attributes);
    cleanup.defer(`${collection}/${made.id}`, () => this.api.delete(collection, made.id));
    return made;
  }

  /** A network with room for any workload. Its ports go with it. */
  async network(cleanup: Cleanup, name = NAME, owner = this.api): Promise<Resource> {
    const zone = this.settings.configFile && { availability_zone_hints: [AGENT_HOST] };
    const network = await owner.create('networks', { name, ...zone });
    this.removeLater(cleanup, network);
    await owner.create('subnets', { name, network_id: network.id, ip_version: 4, cidr: LARGE_CIDR });
    return network;
  }

  async removeNetwork(id: string): Promise<void> {
    await this.removePorts(id);
    await this.api.delete('networks', id);
  }

  /** Asks which ports there are, and so also finds those whose create was never answered. */
  async removePorts(networkId: string): Promise<void> {
    const ports = await this.api.list('ports', `network_id=${networkId}&fields=id&fields=device_owner`);
    const ids = ports.filter(({ device_owner }) => !String(device_owner).startsWith('network:')).map(({ id }) => id);
    await repeat({ count: ids.length, seconds: Infinity, clients: 8 }, async (index) => {
      this.progress.show(`removing ports, ${index} of ${ids.length}`);
      await this.api.delete('ports', String(ids[index])).catch(unlessGone);
    });
  }

  /** Creates up to `count` ports within `seconds`. Given addresses spare the clients a race for free ones. */
  async fill(network: Resource, count: number, seconds: number): Promise<Resource[]> {
    const ports: Resource[] = [];
    const port = (index: number) => ({
      network_id: network.id,
      device_id: deviceId(index),
      fixed_ips: [{ ip_address: `10.200.${1 + Math.floor(index / 250)}.${1 + (index % 250)}` }],
    });
    const createBatch = async (batch: number) => {
      const first = batch * FILL_BATCH;
      const wanted = Array.from({ length: Math.min(FILL_BATCH, count - first) }, (_, offset) => port(first + offset));
      ports.push(...(await this.api.createPorts(wanted)));
      this.progress.show(`preparing ports, ${ports.length} of ${count}`);
    };
    await repeat({ count: Math.ceil(count / FILL_BATCH), seconds, clients: 4 }, createBatch, this.stop);
    this.stop.throwIfAborted();
    return ports;
  }

  /** The network whose ports the reading workloads share. Port `n` belongs to the device `deviceId(n)`. */
  listedNetwork(): Promise<Resource> {
    return (this.listed ??= this.findOrFillListed());
  }

  async host(): Promise<string> {
    if (this.settings.host) return this.settings.host;
    if (this.settings.configFile) return AGENT_HOST;
    const agents = await this.api.list('agents', 'binary=ovn-controller');
    const hosts = agents.filter(({ alive }) => alive).map(({ host }) => String(host));
    const [first] = hosts.sort();
    if (!first) throw new Skipped('this user sees no live OVN controller; sign in as an admin or give --host');
    return first;
  }

  async externalNetworkId(): Promise<string> {
    if (this.settings.externalNetwork) return this.settings.externalNetwork;
    const networks = await this.api.list('networks', 'router:external=true');
    const usable = networks.filter(({ subnets }) => Array.isArray(subnets) && subnets.length > 0);
    const chosen = usable.find(({ is_default }) => is_default) ?? usable[0];
    if (!chosen) throw new Skipped('there is no external network with a subnet');
    return chosen.id;
  }

  async raiseQuotas(): Promise<void> {
    await using probe = this.afterRun.nested();
    const project = String((await this.create(probe, 'networks', { name: NAME })).project_id);
    const current = await this.api.show('quotas', project);
    const isTight = ([name, wanted]: [string, number]) => Number(current[name]) >= 0 && Number(current[name]) < wanted;
    const raised = Object.entries(QUOTAS).filter(isTight);
    if (raised.length === 0) return;
    await this.api.update('quotas', project, Object.fromEntries(raised));
    const before = Object.fromEntries(raised.map(([name]) => [name, current[name]]));
    this.afterRun.defer(`the quotas of ${project}`, () =>
      this.api.update('quotas', project, { ...before, force: true }),
    );
  }

  private async findOrFillListed(): Promise<Resource> {
    const { listSize, fillSeconds, keepList } = this.settings;
    const name = `${NAME}-list-${listSize}`;
    const [kept] = await this.api.list('networks', `name=${name}`);
    const network = kept ?? (await this.network(this.afterRun, `${NAME}-filling`));
    if (kept && !keepList) this.removeLater(this.afterRun, kept);
    if (kept) return kept;
    const { length } = await this.fill(network, listSize, fillSeconds);
    if (length < listSize) throw new Error(`only ${length} of ${listSize} ports were made; raise --fill-seconds`);
    if (keepList) {
      // Only a complete network gets the name by which later runs find it.
      await this.api.update('networks', network.id, { name });
      this.afterRun.cancel(`networks/${network.id}`);
    }
    return network;
  }

  private removeLater(cleanup: Cleanup, network: Resource): void {
    cleanup.defer(`networks/${network.id}`, () => this.removeNetwork(network.id));
  }
}
