import { setTimeout as sleep } from 'node:timers/promises';
import { pullPorts, readActiveNetworks, syncRouters } from './agent-calls.js';
import { portsIn, type Api } from './api.js';
import { Chassis } from './chassis.js';
import type { Cleanup } from './cleanup.js';
import { deviceId, NAME, Skipped, type Fixtures } from './fixtures.js';
import type { Bounds, Step } from './measure.js';
import type { Northbound } from './northbound.js';
import { bind, boot } from './nova-boot.js';
import { NovaEvents } from './nova-events.js';
import type { Projects } from './projects.js';
import { PORTS_PER_NETWORK, type RoutedNetworks } from './routed-networks.js';
import type { Settings } from './settings.js';

const EVENT_TIMEOUT_MS = 30_000;
const EVENT_POLL_MS = 50;

export interface Context {
  api: Api;
  settings: Settings;
  fixtures: Fixtures;
  projects: Projects;
  routed?: RoutedNetworks;
  northbound?: Northbound;
  /** Runs when the workload ends, so that each one meets the same cloud. */
  cleanup: Cleanup;
  bounds: Bounds;
}

/** A workload that is ready to be timed. It has a `count` when it could prepare for fewer steps than were asked. */
export interface Trial {
  step: Step;
  count?: number;
}

export interface Workload {
  name: string;
  title(settings: Settings): string;
  count: number;
  /** Run by many clients and judged by its rate; otherwise by one, and judged by its median. */
  concurrent?: boolean;
  prepare(context: Context): Promise<Trial>;
}

/** In the order in which they run. Those that share projects, ports or routers come last, since these stay until the end. */
export const WORKLOADS: readonly Workload[] = [
  { name: 'create', title: () => 'Create a port', count: 500, prepare: createPort },
  {
    name: 'create-parallel',
    title: (s) => `Create ports, ${s.clients} clients`,
    count: 2000,
    concurrent: true,
    prepare: createPort,
  },
  { name: 'bulk', title: (s) => `Create ${s.bulkSize} ports in one call`, count: 20, prepare: createInBulk },
  {
    name: 'delete',
    title: (s) => `Delete ports, ${s.clients} clients`,
    count: 2000,
    concurrent: true,
    prepare: deletePort,
  },
  { name: 'bind', title: () => 'Bind a port', count: 300, prepare: bindPort },
  { name: 'rule', title: () => 'Add a rule to a group', count: 200, prepare: addRule },
  { name: 'topology', title: () => "A project's topology", count: 50, prepare: buildTopology },
  { name: 'event', title: () => "Port up in OVN until Nova's event", count: 50, prepare: announcePlugging },
  {
    name: 'create-projects',
    title: (s) => `Create ports, ${s.clients} projects`,
    count: 2000,
    concurrent: true,
    prepare: createInProjects,
  },
  {
    name: 'boot',
    title: (s) => `Nova's boot sequence, ${s.clients} projects`,
    count: 1000,
    concurrent: true,
    prepare: bootServer,
  },
  { name: 'list', title: (s) => `List ${s.listSize} ports`, count: 100, prepare: listPorts },
  {
    name: 'by-device',
    title: (s) => `Ports by device_id, ${s.clients} clients`,
    count: 20_000,
    concurrent: true,
    prepare: findByDevice,
  },
  { name: 'sync-routers', title: (s) => `sync_routers, ${s.routers} routers`, count: 50, prepare: syncRouters },
  {
    name: 'bulk-pull',
    title: (s) => `bulk_pull, ${s.routers * PORTS_PER_NETWORK} ports`,
    count: 50,
    prepare: pullPorts,
  },
  {
    name: 'active-networks',
    title: (s) => `get_active_networks_info, ${s.routers} networks`,
    count: 50,
    prepare: readActiveNetworks,
  },
];

async function createPort({ api, fixtures, northbound, cleanup }: Context): Promise<Trial> {
  const network = await fixtures.network(cleanup);
  return {
    async step(stopwatch) {
      const port = await stopwatch.time(() => api.create('ports', { network_id: network.id }));
      northbound?.expect('port', port.id);
    },
  };
}

async function createInProjects({ projects, northbound, cleanup }: Context): Promise<Trial> {
  const projectOf = await projects.byClient(cleanup);
  return {
    async step(stopwatch, _index, client) {
      const { api, networkId } = projectOf(client);
      const port = await stopwatch.time(() => api.create('ports', { network_id: networkId }));
      northbound?.expect('port', port.id);
    },
  };
}

async function createInBulk({ api, settings, fixtures, northbound, cleanup }: Context): Promise<Trial> {
  const network = await fixtures.network(cleanup);
  const wanted = Array.from({ length: settings.bulkSize }, () => ({ network_id: network.id }));
  return {
    async step(stopwatch) {
      const ports = await stopwatch.time(() => api.createPorts(wanted));
      if (ports.length !== wanted.length) throw new Error(`asked for ${wanted.length} ports and got ${ports.length}`);
      for (const { id } of ports) northbound?.expect('port', id);
    },
  };
}

async function deletePort({ api, fixtures, northbound, cleanup, bounds }: Context): Promise<Trial> {
  const ports = await fixtures.fill(await fixtures.network(cleanup), bounds.count, bounds.seconds);
  return {
    count: ports.length,
    async step(stopwatch, index) {
      const id = String(ports[index]?.id);
      await stopwatch.time(() => api.delete('ports', id));
      northbound?.expect('deletion of port', id);
    },
  };
}

async function bindPort({ api, fixtures, northbound, cleanup }: Context): Promise<Trial> {
  const host = await fixtures.host();
  const network = await fixtures.network(cleanup);
  return {
    async step(stopwatch) {
      const port = await api.create('ports', { network_id: network.id });
      await stopwatch.time(() => bind(api, port, host));
      northbound?.expect('binding of port', port.id);
    },
  };
}

async function bootServer({ api, fixtures, projects, northbound, cleanup }: Context): Promise<Trial> {
  const host = await fixtures.host();
  const projectOf = await projects.byClient(cleanup);
  return {
    async step(stopwatch, _index, client) {
      const port = await stopwatch.time(() => boot(api, projectOf(client), host));
      northbound?.expect('binding of port', port.id);
    },
  };
}

async function addRule({ api, fixtures, northbound, cleanup }: Context): Promise<Trial> {
  const group = await fixtures.create(cleanup, 'security-groups', { name: NAME });
  const ingress = { security_group_id: group.id, direction: 'ingress', protocol: 'tcp' };
  return {
    async step(stopwatch, index) {
      const ports = { port_range_min: 1000 + index, port_range_max: 1000 + index };
      const rule = await stopwatch.time(() => api.create('security-group-rules', { ...ingress, ...ports }));
      northbound?.expect('rule', rule.id);
    },
  };
}

async function buildTopology(context: Context): Promise<Trial> {
  const externalId = await context.fixtures.externalNetworkId();
  return {
    async step(stopwatch) {
      await using cleanup = context.cleanup.nested();
      await stopwatch.time(() => createTopology({ ...context, cleanup }, externalId));
      await context.northbound?.settle();
    },
  };
}

async function createTopology({ api, fixtures, northbound, cleanup }: Context, externalId: string): Promise<void> {
  const create = (collection: string, attributes: object) => fixtures.create(cleanup, collection, attributes);
  const network = await create('networks', { name: NAME });
  northbound?.expect('network', network.id);
  const subnet = await api.create('subnets', { network_id: network.id, ip_version: 4, cidr: '10.201.0.0/24' });
  northbound?.expect('subnet', subnet.id);
  const router = await create('routers', { name: NAME, external_gateway_info: { network_id: externalId } });
  northbound?.expect('router', router.id);
  const change = (action: string) => api.send('PUT', `routers/${router.id}/${action}`, { subnet_id: subnet.id });
  const { port_id } = JSON.parse(await change('add_router_interface')) as { port_id: string };
  cleanup.defer(`the interface of routers/${router.id}`, () => change('remove_router_interface'));
  northbound?.expect('router interface', port_id);
  const port = await create('ports', { network_id: network.id });
  northbound?.expect('port', port.id);
  const floatingIp = await create('floatingips', { floating_network_id: externalId, port_id: port.id });
  northbound?.expect('floating IP', floatingIp.id);
}

async function announcePlugging({ api, settings, fixtures, northbound, cleanup }: Context): Promise<Trial> {
  if (!northbound || !settings.vswitch || !settings.novaEvents) {
    throw new Skipped('needs --northbound, --vswitch and --nova-events');
  }
  const nova = new NovaEvents(settings.novaEvents);
  const chassis = await Chassis.connect(settings.vswitch, cleanup);
  const host = chassis.host ?? (await fixtures.host());
  const network = await fixtures.network(cleanup);
  const upAt = new Map<string, number>();
  northbound.onPortUp((id) => upAt.set(id, performance.timeOrigin + performance.now()));
  return {
    async step(stopwatch) {
      const port = await api.create('ports', { network_id: network.id });
      await bind(api, port, host);
      await chassis.plug(port.id, cleanup);
      const up = await waitFor('the port did not come up in Northbound', () => upAt.get(port.id));
      const told = await waitFor('Nova got no network-vif-plugged', () => nova.pluggedAt(port.id));
      stopwatch.record(told - up);
    },
  };
}

/** Both ends of that measurement carry their own time, so polling adds nothing to it. */
async function waitFor(
  otherwise: string,
  moment: () => Promise<number | undefined> | number | undefined,
): Promise<number> {
  const end = Date.now() + EVENT_TIMEOUT_MS;
  while (Date.now() < end) {
    const found = await moment();
    if (found !== undefined) return found;
    await sleep(EVENT_POLL_MS);
  }
  throw new Error(`${otherwise} within ${EVENT_TIMEOUT_MS / 1000} s`);
}

async function listPorts({ api, settings, fixtures }: Context): Promise<Trial> {
  const network = await fixtures.listedNetwork();
  return {
    async step(stopwatch) {
      const { length } = portsIn(await stopwatch.time(() => api.send('GET', `ports?network_id=${network.id}`)));
      if (length < settings.listSize) throw new Error(`the list has ${length} of ${settings.listSize} ports`);
    },
  };
}

async function findByDevice({ api, settings, fixtures }: Context): Promise<Trial> {
  await fixtures.listedNetwork();
  return {
    async step(stopwatch, index) {
      const device = deviceId(index % settings.listSize);
      const ports = portsIn(await stopwatch.time(() => api.send('GET', `ports?device_id=${device}`)));
      if (ports.length === 0 || ports.some(({ device_id }) => device_id !== device)) {
        throw new Error(`the ports of device ${device} are wrong`);
      }
    },
  };
}
