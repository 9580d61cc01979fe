import { SouthboundSurvey } from '@deuteron/backends/ovn/liveness';
import { AgentOptions, MechanismOptions, reportedWithin, selectFrom } from '@deuteron/model';
import type { Database } from '@deuteron/platform/database';
import type { Config } from '@deuteron/platform/runtime';
import { neededServices } from '../../needed-services.js';
import { ServeOptions } from '../../services.js';
import { OVN_READY_MS } from '../connections.js';
import type { Outcome } from './outcome.js';

interface Agent {
  readonly agent_type: string;
  readonly host: string;
  readonly alive: boolean | 0 | 1;
}

/** The agents that call rpc-server, with the mechanism driver without which it has nothing for them. */
const CALLERS: Record<string, string | undefined> = {
  'DHCP agent': undefined,
  'Metadata agent': undefined,
  'L3 agent': 'openvswitch',
  'Open vSwitch agent': 'openvswitch',
  'NIC Switch agent': 'sriovnicswitch',
};
/** It only reports its state. */
const BAREMETAL = 'Baremetal Node';

function whyUnserved(config: Config, type: string): string | undefined {
  if (type === BAREMETAL) return undefined;
  if (!Object.hasOwn(CALLERS, type)) return 'Deuteron does not serve this type';
  const driver = CALLERS[type];
  if (driver && !config.get(MechanismOptions).mechanism_drivers.includes(driver))
    return `they need ${driver} in [ml2] mechanism_drivers`;
  const named = config.get(ServeOptions).services;
  const services = named.length > 0 ? named : neededServices(config);
  return services.includes('rpc-server') ? undefined : 'they need rpc-server, so name it in [deuteron] services';
}

async function ovnAgents(config: Config): Promise<Agent[]> {
  const southbound = new SouthboundSurvey(config);
  southbound.client.start();
  try {
    await southbound.client.whenReady(OVN_READY_MS);
    return southbound.take().agents;
  } finally {
    await southbound.client.stop();
  }
}

function describe(agents: readonly Agent[], obstacleFor: (type: string) => string | undefined) {
  return Array.from(
    Map.groupBy(agents, ({ agent_type }) => agent_type),
    ([type, group]) => {
      const dead = group.filter(({ alive }) => !alive).map(({ host }) => host);
      const obstacle = dead.length < group.length ? obstacleFor(type) : undefined;
      const parts = [
        `${type}: ${group.length - dead.length} alive`,
        dead.length > 0 && `dead on ${dead.join(', ')}`,
        obstacle,
      ];
      return { line: parts.filter(Boolean).join('; '), obstacle };
    },
  );
}

export async function checkAgents(config: Config, db: Database, withOvn: boolean): Promise<Outcome> {
  const alive = reportedWithin(config.get(AgentOptions).agent_down_time).as('alive');
  const query = selectFrom('agents').select(['agent_type', 'host', alive]).orderBy('agent_type').orderBy('host');
  const types = [
    ...describe(await db.autocommit((session) => session.rows(query)), (type) => whyUnserved(config, type)),
    ...describe(withOvn ? await ovnAgents(config) : [], () => undefined),
  ];
  const items = types.map(({ line }) => line);
  if (types.some(({ obstacle }) => obstacle)) return { verdict: 'warning', details: 'Some will not be served.', items };
  return { verdict: 'ok', details: items.length > 0 ? 'All that are alive will be served.' : 'There are none.', items };
}
