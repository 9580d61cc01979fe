// The three calls with which Neutron's agents read all that they serve after a restart. Each is first made for a single
// object, untimed, since a slow server may have time for only one sample.
import { Skipped } from './fixtures.js';
import { PORTS_PER_NETWORK } from './routed-networks.js';
import type { Context, Trial } from './workloads.js';

async function prepared({ routed }: Context) {
  if (!routed) throw new Skipped('needs --config-file, and a cloud without OVN');
  return { agents: routed.agents, ...(await routed.ready()) };
}

function expectCount(what: string, found: number, wanted: number): void {
  if (found !== wanted) throw new Error(`the reply has ${found} of ${wanted} ${what}`);
}

export async function syncRouters(context: Context): Promise<Trial> {
  const { agents, routers } = await prepared(context);
  await agents.syncRouters(routers.slice(0, 1));
  return {
    async step(stopwatch) {
      const reply = await stopwatch.time(() => agents.syncRouters(routers));
      const complete = reply.filter(({ _interfaces }) => _interfaces?.length === 1);
      expectCount('routers with their interface', complete.length, context.settings.routers);
    },
  };
}

/** An Open vSwitch agent asks so for the members of a group that a rule names. */
export async function pullPorts(context: Context): Promise<Trial> {
  const { agents, networks, group } = await prepared(context);
  const ports = await context.api.list('ports', `network_id=${networks[0] ?? ''}&fields=id`);
  await agents.pullPorts({ id: ports.slice(0, 1).map(({ id }) => id) });
  return {
    async step(stopwatch) {
      const reply = await stopwatch.time(() => agents.pullPorts({ security_group_ids: [group] }));
      expectCount('ports', reply.length, context.settings.routers * PORTS_PER_NETWORK);
    },
  };
}

export async function readActiveNetworks(context: Context): Promise<Trial> {
  const { agents, networks } = await prepared(context);
  await agents.networkInfo(networks[0] ?? '');
  const own = new Set(networks);
  return {
    async step(stopwatch) {
      const reply = await stopwatch.time(() => agents.activeNetworks());
      const complete = reply.filter(({ id, ports }) => own.has(id) && ports.length > PORTS_PER_NETWORK);
      expectCount('networks with their ports', complete.length, context.settings.routers);
    },
  };
}
