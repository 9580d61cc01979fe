import {
  ForceRequest,
  RepairRequest,
  SyncRequest,
  TRANSLATOR,
  type PlanReply,
  type RepairReply,
  type SyncReply,
} from '@deuteron/bus';
import { Translator, type Failures } from '@deuteron/ovn/engine';
import { Requeue, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Payload } from '@nestjs/microservices';

function replyOf(failures: Failures): SyncReply {
  return { failed: Array.from(failures, ([key, reason]) => ({ key, reason })) };
}

@RpcController({ ...TRANSLATOR, standby: true, idempotent: true })
export class TranslatorController {
  constructor(private readonly translator: Translator) {}

  @RpcMethod('sync')
  async sync(@Payload() { keys, outbox_ids }: SyncRequest): Promise<SyncReply> {
    return replyOf(await this.orHandOver(this.translator.sync(keys, outbox_ids)));
  }

  @RpcMethod('plan')
  async plan(): Promise<PlanReply> {
    return { entries: await this.orHandOver(this.translator.plan()) };
  }

  @RpcMethod('repair')
  repair(@Payload() { scope, after }: RepairRequest): Promise<RepairReply> {
    return this.orHandOver(this.translator.repair(scope, after ?? undefined));
  }

  @RpcMethod('force')
  async force(@Payload() { keys }: ForceRequest): Promise<SyncReply> {
    return replyOf(await this.orHandOver(this.translator.force(keys)));
  }

  @RpcMethod('accept')
  accept(): Promise<void> {
    return this.orHandOver(this.translator.acceptFullRepair());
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
