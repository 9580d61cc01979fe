import { randomUUID } from 'node:crypto';
import { AGENT_HOST, type Agents } from './agents.js';
import type { Api, Resource } from './api.js';
import type { Cleanup } from './cleanup.js';
import { NAME, type Fixtures } from './fixtures.js';
import { repeat } from './measure.js';
import type { Progress } from './progress.js';
import type { Settings } from './settings.js';

export const PORTS_PER_NETWORK = 10;
const ROUTED = `${NAME}-routed`;
const EXTERNAL = `${NAME}-external`;
const CLIENTS = 4;

export interface RoutedIds {
  routers: string[];
  networks: string[];
  /** The security group of all the servers' ports. */
  group: string;
}

/** What the agents' calls read: routers, each with a gateway, a floating IP and a network of bound ports. */
export class RoutedNetworks {
  private ids?: Promise<RoutedIds>;

  constructor(
    private readonly api: Api,
    readonly agents: Agents,
    private readonly fixtures: Fixtures,
    private readonly settings: Settings,
    private readonly progress: Progress,
    private readonly stop: AbortSignal,
    private readonly afterRun: Cleanup,
  ) {}

  ready(): Promise<RoutedIds> {
    return (this.ids ??= this.findOrBuild());
  }

  private async findOrBuild(): Promise<RoutedIds> {
    const name = `${ROUTED}-${this.settings.routers}`;
    const everything = `the routers and networks named ${ROUTED}`;
    const [kept] = await this.api.list('security-groups', `name=${name}`);
    if (!kept || !this.settings.keepRouters) this.afterRun.defer(everything, () => this.remove());
    const group = kept ?? (await this.build());
    // Only once all is there does the group get the name by which later runs find it.
    if (!kept) await this.api.update('security-groups', group.id, { name });
    if (this.settings.keepRouters) this.afterRun.cancel(everything);
    const idsOf = async (collection: string) => (await this.named(collection, ROUTED)).map(({ id }) => id);
    const ids = { routers: await idsOf('routers'), networks: await idsOf('networks'), group: group.id };
    if (!kept || !(await this.areScheduled(ids))) await this.schedule(ids);
    return ids;
  }

  private async build(): Promise<Resource> {
    const { routers, fillSeconds } = this.settings;
    await this.remove();
    const group = await this.api.create('security-groups', { name: ROUTED });
    const { id: network_id } = await this.api.create('networks', { name: EXTERNAL, 'router:external': true });
    await this.api.create('subnets', { network_id, ip_version: 4, cidr: '100.64.0.0/16', enable_dhcp: false });
    const buildOne = async (index: number) => {
      this.progress.show(`preparing routers, ${index} of ${routers}`);
      await this.buildRouter(network_id, group);
    };
    const built = await repeat({ count: routers, seconds: fillSeconds, clients: CLIENTS }, buildOne, this.stop);
    this.stop.throwIfAborted();
    if (built < routers) throw new Error(`only ${built} of ${routers} routers were made; raise --fill-seconds`);
    return group;
  }

  private async buildRouter(externalId: string, group: Resource): Promise<void> {
    const placed = { name: ROUTED, availability_zone_hints: [AGENT_HOST] };
    const { id: network_id } = await this.api.create('networks', placed);
    const subnet = await this.api.create('subnets', { network_id, ip_version: 4, cidr: '10.202.0.0/24' });
    const external_gateway_info = { network_id: externalId };
    const router = await this.api.create('routers', {
      ...placed,
      ha: false,
      distributed: false,
      external_gateway_info,
    });
    await this.api.send('PUT', `routers/${router.id}/add_router_interface`, { subnet_id: subnet.id });
    const onHost = { network_id, security_groups: [group.id], device_owner: 'compute:nova' };
    const [port] = await this.api.createPorts(
      Array.from({ length: PORTS_PER_NETWORK }, () => ({
        ...onHost,
        device_id: randomUUID(),
        'binding:host_id': AGENT_HOST,
      })),
    );
    if (port?.['binding:vif_type'] !== 'ovs') {
      throw new Error('a port was not bound; the cloud needs the openvswitch driver, and tunnels for project networks');
    }
    await this.api.create('floatingips', { floating_network_id: externalId, port_id: port.id });
  }

  /** A server takes routers and networks from agents that were silent between two runs. */
  private async areScheduled({ routers, networks }: RoutedIds): Promise<boolean> {
    const lists = [`routers/${routers[0] ?? ''}/l3-agents`, `networks/${networks[0] ?? ''}/dhcp-agents`];
    const replies = await Promise.all(lists.map((path) => this.api.send('GET', path)));
    return replies.every((text) =>
      (JSON.parse(text) as { agents: Resource[] }).agents.some(({ host }) => host === AGENT_HOST),
    );
  }

  /** The first of each call also schedules, or binds the routers' ports, which a restarted agent finds done. */
  private async schedule({ routers }: RoutedIds): Promise<void> {
    await this.agents.routerIds();
    await this.agents.syncRouters(routers);
    await this.agents.activeNetworks();
  }

  /** Goes by names, and so also removes what an earlier run of another size, or a killed one, has left. */
  private async remove(): Promise<void> {
    const externals = await this.named('networks', EXTERNAL);
    for (const external of externals) {
      const floatingIps = await this.api.list('floatingips', `floating_network_id=${external.id}&fields=id`);
      await this.removeEach('floating IPs', floatingIps, (id) => this.api.delete('floatingips', id));
    }
    await this.removeEach('routers', await this.named('routers', ROUTED), (id) => this.removeRouter(id));
    const networks = [...(await this.named('networks', ROUTED)), ...externals];
    await this.removeEach('networks', networks, (id) => this.fixtures.removeNetwork(id));
    const groups = await this.api.list('security-groups', 'fields=id&fields=name');
    const own = groups.filter(({ name }) => String(name).startsWith(ROUTED));
    await this.removeEach('groups', own, (id) => this.api.delete('security-groups', id));
  }

  private async removeRouter(id: string): Promise<void> {
    const interfaces = await this.api.list('ports', `device_id=${id}&device_owner=network:router_interface&fields=id`);
    for (const port of interfaces) {
      await this.api.send('PUT', `routers/${id}/remove_router_interface`, { port_id: port.id });
    }
    await this.api.delete('routers', id);
  }

  private async removeEach(what: string, all: Resource[], remove: (id: string) => Promise<void>): Promise<void> {
    await repeat({ count: all.length, seconds: Infinity, clients: CLIENTS }, async (index) => {
      this.progress.show(`removing ${what}, ${index} of ${all.length}`);
      await remove(String(all[index]?.id));
    });
  }

  private named(collection: string, name: string): Promise<Resource[]> {
    return this.api.list(collection, `name=${name}&fields=id`);
  }
}
