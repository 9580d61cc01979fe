/** Northbound has one writer. A command asks the translator that runs, or stands for election itself and becomes it. */
import { Comparison, Translator } from '@deuteron/backends/ovn/engine';
import { catalogFor } from '@deuteron/backends/ovn/plugins';
import { TRANSLATOR, type PlanEntry, type RepairReply, type RepairScope } from '@deuteron/bus';
import type { Database } from '@deuteron/platform/database';
import { MessagingModule, RpcClient } from '@deuteron/platform/messaging';
import {
  createContext,
  Health,
  RuntimeModule,
  Unavailable,
  withDeadline,
  type Config,
} from '@deuteron/platform/runtime';
import { OVN_READY_MS } from './connections.js';

/** One call may compare a whole cloud. */
const LONG_CALL = { timeoutMs: 600_000 };

export interface Writer {
  plan(): Promise<PlanEntry[]>;
  repair(scope: RepairScope, after?: string): Promise<RepairReply>;
  force(keys: readonly string[]): Promise<unknown>;
  acceptFullRepair(): Promise<void>;
}

class RunningTranslator implements Writer {
  constructor(private readonly rpc: RpcClient) {}

  /** The request changes nothing, so it does no harm if it waits in the queue for a later translator. */
  async whenAnswering(): Promise<this> {
    await this.rpc.call(TRANSLATOR, 'routers_on_chassis', { chassis_name: '-' }, { timeoutMs: OVN_READY_MS });
    return this;
  }

  async plan(): Promise<PlanEntry[]> {
    return (await this.rpc.call(TRANSLATOR, 'plan', {}, LONG_CALL)).entries;
  }

  repair(scope: RepairScope, after?: string): Promise<RepairReply> {
    return this.rpc.call(TRANSLATOR, 'repair', { scope, after }, LONG_CALL);
  }

  force(keys: readonly string[]): Promise<unknown> {
    return this.rpc.call(TRANSLATOR, 'force', { keys: [...keys] }, LONG_CALL);
  }

  acceptFullRepair(): Promise<void> {
    return this.rpc.call(TRANSLATOR, 'accept', {}, LONG_CALL);
  }
}

export async function withWriter<T>(
  config: Config,
  db: Database,
  job: (writer: Writer, isService: boolean) => Promise<T>,
): Promise<T> {
  const bus = await createContext(RuntimeModule.of(config, new Health(), [MessagingModule]));
  const elected = Promise.withResolvers<Writer>();
  const own: Translator = new Translator(new Comparison(config, db, catalogFor(config)), db, {
    start() {
      elected.resolve(own);
      return Promise.resolve();
    },
    stop: () => Promise.resolve(),
  });
  own.start();
  try {
    const writer = await withDeadline(
      Promise.any([elected.promise, new RunningTranslator(bus.get(RpcClient)).whenAnswering()]),
      OVN_READY_MS,
      () => new Unavailable('The translator', 'none answers on the bus, and its lock in Northbound cannot be had'),
    );
    return await job(writer, writer !== own);
  } finally {
    await Promise.all([own.stop(), bus.close()]);
  }
}

/** Brings `ovn_revision_numbers` up to date with what it still lists as unwritten. Resolves to the keys that fail. */
export async function repairStale(writer: Writer): Promise<RepairReply['failed']> {
  const failed = [];
  let after: string | undefined;
  do {
    const page = await writer.repair('stale', after);
    failed.push(...page.failed);
    after = page.next ?? undefined;
  } while (after !== undefined);
  return failed;
}
