/** Evens gateways out at an operator's request. Any replica can make the plan; the translator checks and writes each move. */
import type { Observed } from '@deuteron/backends/ovn/engine';
import type { GatewayMove } from '@deuteron/bus';
import { nb } from '@deuteron/ovn-schema';
import type { Operation } from '@deuteron/platform/ovsdb';
import { namesOf, type Member } from '../chassis/groups.js';
import { routerChassisGroup } from '../routers/rows.js';
import { balance, loadsOf, type Gateway } from './balance.js';
import { loadOn } from './chassis-load.js';
import { gatewayRouterIds, hostingOf, pinOf } from './hosting.js';
import { isPinnedByAdministrator, pinning } from './priorities.js';
import { isSettled, Scheduler, validMembers, type Hosting } from './scheduler.js';

export interface RebalanceLimits {
  /** Chassis that are in Southbound and do not answer. */
  readonly dead: readonly string[];
  readonly includePinned: boolean;
}

/** Why a router is not considered for a move. */
export type StayReason = 'pinned' | 'chassis_down';

export interface RebalancePlan {
  /** For how many routers each chassis has the highest priority. */
  readonly chassis: readonly { name: string; hostname: string; before: number; after: number }[];
  readonly moves: readonly GatewayMove[];
  readonly staying: readonly { router_id: string; reason: StayReason }[];
}

/** Where a router may go. Nowhere while a member is away, whose place is being kept. */
function choicesOf(hosting: Hosting): string[] {
  const { members, candidates, excluded } = hosting;
  if (!isSettled(hosting) || validMembers(hosting).length < members.length) return [];
  const names = namesOf(members);
  return candidates.map(({ name }) => name).filter((name) => names.includes(name) || !excluded.includes(name));
}

function gatewayOf(observed: Observed, routerId: string, { dead, includePinned }: RebalanceLimits) {
  const hosting = hostingOf(observed, routerId);
  const [host, ...standbys] = namesOf(hosting.members);
  if (host === undefined) return undefined;
  const choices = choicesOf(hosting).filter((name) => !dead.includes(name));
  const gateway: Gateway & { reason?: StayReason } = { routerId, host, standbys, choices };
  const staying = (reason: StayReason) => ({ ...gateway, choices: [], reason });
  const isPinned = pinOf(observed, routerId) !== undefined || isPinnedByAdministrator(observed, routerId);
  if (isPinned && !includePinned) return staying('pinned');
  return choices.includes(host) ? gateway : staying('chassis_down');
}

export function rebalancePlanOf(observed: Observed, limits: RebalanceLimits): RebalancePlan {
  const gateways = gatewayRouterIds(observed)
    .sort()
    .flatMap((id) => gatewayOf(observed, id, limits) ?? []);
  const moves = balance(gateways);
  const targets = new Map(moves.map(({ router_id, to }) => [router_id, to]));
  const before = loadsOf(gateways.map(({ host }) => host));
  const after = loadsOf(gateways.map(({ routerId, host }) => targets.get(routerId) ?? host));
  const hostnames = new Map(observed.chassis.map(({ name, hostname }) => [name, hostname]));
  const names = new Set([
    ...observed.chassis.flatMap(({ name, isGateway }) => (isGateway ? [name] : [])),
    ...before.keys(),
  ]);
  return {
    chassis: Array.from(names, (name) => ({
      name,
      hostname: hostnames.get(name) ?? '',
      before: before.get(name) ?? 0,
      after: after.get(name) ?? 0,
    })),
    moves,
    staying: gateways.flatMap(({ routerId, reason }) => (reason ? [{ router_id: routerId, reason }] : [])),
  };
}

/** A chassis that joins takes over the row of the one that leaves. */
function reordering(observed: Observed, routerId: string, members: readonly Member[]): Operation[] {
  const rows = observed.rows(routerChassisGroup.members, routerId);
  const joining = members.find((member) => !rows.some((row) => row.chassis_name === member.chassis_name));
  return rows.flatMap((row) => {
    const member = members.find(({ chassis_name }) => chassis_name === row.chassis_name) ?? joining;
    return member
      ? nb.update('HA_Chassis', row._uuid, { chassis_name: member.chassis_name, priority: member.priority })
      : [];
  });
}

/** A move that has been made already counts as done, so a request can be repeated. */
export function movesOf(
  observed: Observed,
  moves: readonly GatewayMove[],
): { operations: Operation[]; skipped: string[] } {
  const scheduler = new Scheduler((role) => loadOn(observed, role));
  const operations: Operation[] = [];
  const skipped: string[] = [];
  for (const { router_id, from, to } of new Map(moves.map((move) => [move.router_id, move])).values()) {
    const hosting = hostingOf(observed, router_id);
    const [host] = namesOf(hosting.members);
    if (host === to) continue;
    const group = observed.row(routerChassisGroup.group, router_id);
    if (group && host === from && choicesOf(hosting).includes(to))
      operations.push(
        ...reordering(observed, router_id, scheduler.move(hosting, to, router_id)),
        pinning(group._uuid, null),
      );
    else skipped.push(router_id);
  }
  return { operations, skipped };
}
