import { Comparison, keyOf, Translator, type Failures } from '@deuteron/backends/ovn/engine';
import { awaitsGroup, hostChangeOf, hostsOf, movesOf, routersOn } from '@deuteron/backends/ovn/translation';
import {
  ChassisRelease,
  CompareRequest,
  ForceRequest,
  HostChange,
  HostedRequest,
  HostsRequest,
  MoveRequest,
  RepairRequest,
  SyncRequest,
  TRANSLATOR,
  type HostChangeReply,
  type HostedReply,
  type HostsReply,
  type MoveReply,
  type PlanReply,
  type RepairReply,
  type SurveyReply,
  type SyncReply,
} from '@deuteron/bus';
import { Requeue, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Inject } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';

export const UNHOSTED_ROUTERS = Symbol('unhosted routers');

function replyOf(failures: Failures): SyncReply {
  return { failed: Array.from(failures, ([key, reason]) => ({ key, reason })) };
}

@RpcController({ ...TRANSLATOR, standby: true, idempotent: true })
export class TranslatorController {
  constructor(
    private readonly translator: Translator,
    private readonly comparison: Comparison,
    @Inject(UNHOSTED_ROUTERS) private readonly unhostedRouterIds: () => string[],
  ) {}

  @RpcMethod(TRANSLATOR, 'sync')
  async sync(@Payload() { keys, outbox_ids, project_id, wait_ms }: SyncRequest): Promise<SyncReply> {
    const options = { outboxIds: outbox_ids, project: project_id, waitMs: wait_ms };
    const result = await this.orHandOver(this.translator.sync(keys, options));
    return typeof result === 'string' ? { failed: [], pending: result } : replyOf(result);
  }

  @RpcMethod(TRANSLATOR, 'plan')
  async plan(): Promise<PlanReply> {
    return { entries: await this.orHandOver(this.translator.plan()) };
  }

  @RpcMethod(TRANSLATOR, 'compare')
  async compare(@Payload() { keys }: CompareRequest): Promise<PlanReply> {
    return { entries: await this.orHandOver(this.translator.compare(keys)) };
  }

  @RpcMethod(TRANSLATOR, 'survey')
  async survey(): Promise<SurveyReply> {
    const unhosted = await this.orHandOver(this.translator.betweenBatches(this.unhostedRouterIds));
    const unrepaired = await this.orHandOver(this.translator.unrepaired());
    return { unhosted_gateways: unhosted.length, unhosted_example: unhosted[0], ...unrepaired };
  }

  @RpcMethod(TRANSLATOR, 'repair')
  repair(@Payload() { scope, after }: RepairRequest): Promise<RepairReply> {
    return this.orHandOver(this.translator.repair(scope, after ?? undefined));
  }

  @RpcMethod(TRANSLATOR, 'force')
  async force(@Payload() { keys }: ForceRequest): Promise<SyncReply> {
    return replyOf(await this.orHandOver(this.translator.force(keys)));
  }

  @RpcMethod(TRANSLATOR, 'accept')
  accept(): Promise<void> {
    return this.orHandOver(this.translator.acceptFullRepair());
  }

  @RpcMethod(TRANSLATOR, 'hosts_of_router')
  async hostsOfRouter(@Payload() { router_id }: HostsRequest): Promise<HostsReply> {
    const hosts = await this.orHandOver(this.translator.betweenBatches((observed) => hostsOf(observed, router_id)));
    return { hosts: hosts.map(({ chassis_name, priority }) => ({ chassis_name, priority })) };
  }

  @RpcMethod(TRANSLATOR, 'routers_on_chassis')
  routersOnChassis(@Payload() { chassis_name }: HostedRequest): Promise<HostedReply> {
    return this.orHandOver(
      this.translator.betweenBatches((observed) => ({ router_ids: routersOn(observed, chassis_name) })),
    );
  }

  @RpcMethod(TRANSLATOR, 'change_host')
  async changeHost(@Payload() change: HostChange): Promise<HostChangeReply> {
    await this.giveGroups([change.router_id]);
    return this.orHandOver(
      this.translator.betweenBatches(async (observed, write) => {
        const operations = hostChangeOf(observed, change);
        if (typeof operations === 'string') return { refusal: operations };
        await write(operations);
        return {};
      }),
    );
  }

  @RpcMethod(TRANSLATOR, 'move_gateways')
  async moveGateways(@Payload() { moves }: MoveRequest): Promise<MoveReply> {
    await this.giveGroups(moves.map(({ router_id }) => router_id));
    return this.orHandOver(
      this.translator.betweenBatches(async (observed, write) => {
        const { operations, skipped } = movesOf(observed, moves);
        await write(operations);
        return { skipped };
      }),
    );
  }

  @RpcMethod(TRANSLATOR, 'release_chassis')
  releaseChassis(@Payload() { chassis_name, deleted_row }: ChassisRelease): void {
    this.comparison.chassis.release(chassis_name, deleted_row);
  }

  /** Hosts are changed in a router's chassis group, which a router of an older release gets when it is translated. */
  private async giveGroups(routerIds: readonly string[]): Promise<void> {
    const older = await this.orHandOver(
      this.translator.betweenBatches((observed) => routerIds.filter((id) => awaitsGroup(observed, id))),
    );
    if (older.length > 0)
      await this.orHandOver(
        this.translator.sync(
          older.map((id) => keyOf('router', id)),
          {},
        ),
      );
  }

  /** A change of leader is routine, so a request that it interrupts goes back to the queue for the next one. */
  private async orHandOver<T>(work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (error) {
      throw this.translator.isInterruption(error) ? new Requeue() : error;
    }
  }
}
