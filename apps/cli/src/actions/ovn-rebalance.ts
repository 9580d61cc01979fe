import { rebalancePlanOf, type RebalancePlan, type StayReason } from '@deuteron/backends/ovn/translation';
import { MOVES_PER_CALL, TRANSLATOR, type GatewayMove } from '@deuteron/bus';
import { OvnAgentRow, OvnAgentType } from '@deuteron/model';
import { MessagingModule, RpcClient } from '@deuteron/platform/messaging';
import { createContext, Health, RuntimeModule, type Config } from '@deuteron/platform/runtime';
import { columns } from '../ask/text.js';
import { needsOvnError, usesOvn } from '../needed-services.js';
import { clearProgress, counted, showShare } from '../progress.js';
import { assertWritable, OVN_READY_MS, withComparison, withDatabase } from '../takeover/connections.js';

export interface RebalanceFlags {
  apply?: boolean;
  includePinned?: boolean;
  json?: boolean;
}

const STAYING: Record<StayReason, string> = {
  pinned: 'pinned; --include-pinned lets them move',
  chassis_down: 'a chassis of theirs is away or dead; bring it back, or delete its agent',
};

/** The plan is made here, so that a large one does not hold the translator up. */
function readPlan(config: Config, includePinned: boolean): Promise<RebalancePlan> {
  return withDatabase(config, async (db) => {
    await assertWritable(config, db);
    const dead = await db.autocommit((session) =>
      session.find(OvnAgentRow, { agent_type: OvnAgentType.gateway, alive: false }),
    );
    const limits = { dead: dead.map(({ chassis }) => chassis), includePinned };
    return withComparison(config, db, ({ observed }) => Promise.resolve(rebalancePlanOf(observed, limits)));
  });
}

/** Resolves to the routers that were skipped. */
async function move(config: Config, all: readonly GatewayMove[]): Promise<string[]> {
  const bus = await createContext(RuntimeModule.of(config, new Health(), [MessagingModule]));
  const rpc = bus.get(RpcClient);
  const skipped: string[] = [];
  try {
    for (let done = 0; done < all.length; done += MOVES_PER_CALL) {
      showShare('Moving', done, all.length);
      const moves = all.slice(done, done + MOVES_PER_CALL);
      skipped.push(...(await rpc.call(TRANSLATOR, 'move_gateways', { moves }, { timeoutMs: OVN_READY_MS })).skipped);
    }
    return skipped;
  } finally {
    clearProgress();
    await bus.close();
  }
}

function printPlan({ chassis, moves, staying }: RebalancePlan): void {
  const loads = chassis.map(({ name, hostname, before, after }) => [name, hostname, String(before), String(after)]);
  const moveRows = moves.map(({ router_id, from, to }) => [router_id, from, to]);
  if (moves.length > 0) console.log([...columns([['Router', 'From', 'To'], ...moveRows]), ''].join('\n'));
  console.log([...columns([['Chassis', 'Host', 'Before', 'After'], ...loads]), ''].join('\n'));
  for (const [reason, { length }] of Map.groupBy(staying, (router) => router.reason))
    console.log(`${counted(length, 'router')} cannot move (${STAYING[reason]}).`);
}

function conclusionOf({ length }: readonly GatewayMove[], skipped: readonly string[] | undefined): string {
  if (length === 0) return 'No move would make the load more even.';
  if (!skipped) return `Nothing was changed. --apply moves ${counted(length, 'gateway')}.`;
  const skips = skipped.map((id) => `Skipped router ${id}: it or its chassis changed after the plan was made.`);
  return [...skips, `Moved ${counted(length - skipped.length, 'gateway')}.`].join('\n');
}

/** Resolves to the exit code. */
export async function rebalanceGateways(config: Config, flags: RebalanceFlags): Promise<number> {
  if (!usesOvn(config)) throw needsOvnError('evening gateways out');
  const plan = await readPlan(config, flags.includePinned ?? false);
  if (!flags.json) printPlan(plan);
  const skipped = flags.apply ? await move(config, plan.moves) : undefined;
  console.log(flags.json ? JSON.stringify({ ...plan, skipped }, undefined, 2) : conclusionOf(plan.moves, skipped));
  return skipped?.length ? 1 : 0;
}
