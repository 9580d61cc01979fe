/** What a takeover of OVN would do to gateways and ports. */
import { OVN_BACKEND } from '@deuteron/backends/ovn/drivers';
import { hasKind, parseKey, type Comparison } from '@deuteron/backends/ovn/engine';
import { OvnObserver, updateFor } from '@deuteron/backends/ovn/port-status';
import { plannedMoveOf } from '@deuteron/backends/ovn/translation';
import type { PlanEntry } from '@deuteron/bus';
import { readPortStates } from '@deuteron/core/port-status';
import { selectFrom } from '@deuteron/model';
import type { Database } from '@deuteron/platform/database';
import { Health, type Config } from '@deuteron/platform/runtime';
import { backendsOf } from '../../backends.js';
import { OVN_READY_MS } from '../connections.js';
import { keysOf } from '../plan.js';
import { listing, type Outcome } from './outcome.js';

const PORTS_PER_READ = 500;
const PORT_FILTER = /^(port_security|enabled|addresses):|^(joins|leaves) ports of Port_Group/;
const RULE_FILTER = /^(match|action|direction|priority|addresses):/;

export async function checkGateways({ planner, observed }: Comparison, plan: readonly PlanEntry[]): Promise<Outcome> {
  const hostnames = new Map(observed.chassis.map(({ name, hostname }) => [name, hostname]));
  const named = (names: string[]) => names.map((name) => hostnames.get(name) || name).join(' and ') || 'no chassis';
  const moves = [];
  for (const key of keysOf(plan).filter((each) => hasKind(each, 'router'))) {
    const { id } = parseKey(key);
    const { large } = await planner.readLarge(key, 'sweep');
    const move = large.target.loaded.exists && plannedMoveOf(observed, id, [...large.target.loaded.desired()]);
    if (move) moves.push(`router ${id}: from ${named(move.from)} to ${named(move.to)}`);
  }
  return listing(
    'warning',
    moves,
    'These would change their chassis, which breaks their connections.',
    'None would move.',
  );
}

export function checkFiltering(plan: readonly PlanEntry[]): Outcome {
  const changes = plan.flatMap(({ key, action, table = '', details }) => {
    const isRule = ['ACL', 'Address_Set'].includes(table);
    if (!isRule && table !== 'Logical_Switch_Port') return [];
    if (action !== 'update') return `${key}: its ${table} would be ${action}d`;
    return details.filter((line) => (isRule ? RULE_FILTER : PORT_FILTER).test(line)).map((line) => `${key}: ${line}`);
  });
  return listing(
    'warning',
    [...new Set(changes)],
    'These would pass other traffic than now. A rule concerns every port of its group.',
    'No port would be filtered otherwise.',
  );
}

export async function checkPortStatus(config: Config, db: Database): Promise<Outcome> {
  const backends = backendsOf(config);
  const ovn = new OvnObserver(config, new Health());
  const changes = [];
  ovn.start();
  try {
    await ovn.whenReady(OVN_READY_MS);
    const all = await db.autocommit((session) => session.rows(selectFrom('ports').select('id').orderBy('id')));
    while (all.length > 0) {
      const ids = all.splice(0, PORTS_PER_READ).map(({ id }) => id);
      for (const port of (await db.snapshot((session) => readPortStates(session, ids))).ports) {
        const { next } = updateFor(port, backends.owns(OVN_BACKEND, port), { ...ovn.observe(port.id), wasDown: false });
        if (next.status !== port.status) changes.push(`port ${port.id}: ${port.status} -> ${next.status}`);
      }
    }
  } finally {
    await ovn.stop();
  }
  return listing('warning', changes, 'These would take the status that OVN shows.', 'No port would change its status.');
}
