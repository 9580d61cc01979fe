/** The pure part: from Southbound, the stored agents and the time to the rows that SQL should hold. */
import { LEFT_WITH_CHASSIS, OvnAgentType, type ChassisRow, type OvnAgentRow } from '@deuteron/model';
import { settingsOf } from '@deuteron/ovn-schema';
import {
  BRIDGE_KEY,
  CONTROLLER_DESCRIPTION_KEY,
  nodeAgentsOf,
  type ChassisPrivate,
  type SouthboundChassis,
} from './registry.js';

export interface Observation {
  /** The newest ping that chassis can see. Northbound's may be ahead, which is ovn-northd's fault and not theirs. */
  ping: number;
  chassis: Iterable<SouthboundChassis>;
  privates: Iterable<ChassisPrivate>;
  nowMs: number;
  downTimeMs: number;
}

export interface Survey {
  chassis: ChassisRow[];
  agents: OvnAgentRow[];
}

export function survey(observation: Observation, stored: readonly Readonly<OvnAgentRow>[]): Survey {
  const known = new Map(stored.map((agent) => [agent.id, agent]));
  const chassisByName = new Map(Array.from(observation.chassis, (row) => [row.name, row]));
  const privateByName = new Map(Array.from(observation.privates, (row) => [row.name, row]));

  const agents = new Map(
    stored.map((agent) => {
      const acknowledged = chassisByName.has(agent.chassis) ? agent.acknowledged : LEFT_WITH_CHASSIS;
      return [agent.id, { ...agent, acknowledged, alive: false }];
    }),
  );
  for (const [name, row] of privateByName) {
    for (const agent of agentsOn(row, chassisByName.get(name), known, observation)) agents.set(agent.id, agent);
  }
  const chassis = Array.from(chassisByName, ([name, row]) =>
    chassisRow(row, privateByName.get(name), agents.get(fit(name))?.alive ?? false),
  );
  return { chassis, agents: [...agents.values()] };
}

function agentsOn(
  row: ChassisPrivate,
  chassis: SouthboundChassis | undefined,
  known: ReadonlyMap<string, OvnAgentRow>,
  observation: Observation,
): OvnAgentRow[] {
  const agent = (id: string, acknowledged: number, descriptionKey: string) => {
    const before = known.get(fit(id));
    const heartbeat_timestamp = heartbeatOf(acknowledged, before, row, observation.nowMs);
    return {
      ...placeOf(row, chassis, before),
      id: fit(id),
      acknowledged,
      heartbeat_timestamp,
      alive: chassis !== undefined && answers(acknowledged, heartbeat_timestamp, observation),
      // ovn-controller takes its row away whenever it stops cleanly, and the description with it.
      description: fit(row.external_ids[descriptionKey] ?? before?.description ?? ''),
    };
  };
  const controller = {
    ...agent(row.name, row.nb_cfg, CONTROLLER_DESCRIPTION_KEY),
    agent_type: controllerType(chassis, known.get(fit(row.name))),
    binary: 'ovn-controller',
  };
  const others = nodeAgentsOf(row).map(({ kind: { type, binary, keys }, id }) => {
    const facts = agent(id, counterIn(row.external_ids[keys.acknowledged]), keys.description);
    return { ...facts, agent_type: type, binary, alive: facts.alive && controller.alive };
  });
  return [...others, controller];
}

function controllerType(chassis: SouthboundChassis | undefined, before: OvnAgentRow | undefined): OvnAgentType {
  const isGateway = chassis ? settingsOf(chassis).isGateway : before?.agent_type === OvnAgentType.gateway;
  return isGateway ? OvnAgentType.gateway : OvnAgentType.controller;
}

type Place = Pick<OvnAgentRow, 'chassis' | 'host' | 'availability_zone' | 'configurations'>;

function placeOf({ name }: ChassisPrivate, chassis: SouthboundChassis | undefined, before: Place | undefined): Place {
  if (!chassis && before) return before;
  const settings = chassis && settingsOf(chassis);
  return {
    chassis: fit(name),
    host: fit(chassis?.hostname ?? ''),
    availability_zone: fit(settings?.zones.join(', ') ?? ''),
    configurations: JSON.stringify({ chassis_name: name, 'bridge-mappings': settings?.bridgeMappings ?? '' }),
  };
}

/** An answer is timed by our clock. Only for an agent seen for the first time does the chassis's clock stand in. */
function heartbeatOf(
  acknowledged: number,
  before: OvnAgentRow | undefined,
  row: ChassisPrivate,
  nowMs: number,
): string {
  if (before?.acknowledged === acknowledged) return before.heartbeat_timestamp;
  const isFresh = before !== undefined || acknowledged === 0 || row.nb_cfg_timestamp <= 0;
  const ms = isFresh ? nowMs : Math.min(row.nb_cfg_timestamp, nowMs);
  return new Date(ms).toISOString().slice(0, 19).replace('T', ' ');
}

/** The newest ping may still be on its way, so an agent dies only by missing two and staying silent for the down time. */
function answers(acknowledged: number, heartbeat: string, { ping, nowMs, downTimeMs }: Observation): boolean {
  if (acknowledged === ping || acknowledged === ping - 1) return true;
  return nowMs - Date.parse(`${heartbeat.replace(' ', 'T')}Z`) < downTimeMs;
}

function chassisRow(chassis: SouthboundChassis, row: ChassisPrivate | undefined, alive: boolean): ChassisRow {
  const settings = settingsOf(chassis);
  const bridge = row?.external_ids[BRIDGE_KEY] ?? '';
  return {
    name: fit(chassis.name),
    hostname: fit(chassis.hostname),
    alive,
    is_gateway: settings.isGateway,
    datapath_type: fit(settings.datapathType),
    bridge_name: fit(bridge || 'br-int'),
    card_serial_number: settings.cardSerialNumber ? fit(settings.cardSerialNumber) : null,
    bridge_mappings: settings.bridgeMappings,
    physical_networks: JSON.stringify(settings.physicalNetworks),
    iface_types: JSON.stringify(settings.ifaceTypes),
    cms_options: JSON.stringify(settings.cmsOptions),
    zones: JSON.stringify(settings.zones),
  };
}

function counterIn(text = ''): number {
  return /^\d{1,15}$/.test(text) ? Number(text) : 0;
}

/** Southbound's strings have no limit, and one node's long text must not fail the projection of all. */
function fit(text: string): string {
  return text.length <= 255 ? text : Array.from(text).slice(0, 255).join('');
}
