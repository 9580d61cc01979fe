import type { ChangeKey } from '@deuteron/model';
import { Destination } from '@deuteron/platform/database';
import { defineTopic, type Topic } from '@deuteron/platform/messaging';
import { IsArray, IsInt, IsOptional, IsString, Min } from 'class-validator';
import type {
  ChassisRelease,
  HostChange,
  HostChangeReply,
  HostedReply,
  HostedRequest,
  HostsReply,
  HostsRequest,
  MoveReply,
  MoveRequest,
} from './gateways.js';
import type { CompareRequest, ForceRequest, PlanReply, RepairReply, RepairRequest } from './repair.js';

/** The keys that wait for the translator. */
export const OVN = new Destination<ChangeKey>('ovn');

export const TRANSLATOR = defineTopic<{
  sync(args: SyncRequest): SyncReply;
  plan(): PlanReply;
  compare(args: CompareRequest): PlanReply;
  survey(): SurveyReply;
  repair(args: RepairRequest): RepairReply;
  force(args: ForceRequest): SyncReply;
  accept(): void;
  hosts_of_router(args: HostsRequest): HostsReply;
  routers_on_chassis(args: HostedRequest): HostedReply;
  change_host(args: HostChange): HostChangeReply;
  move_gateways(args: MoveRequest): MoveReply;
  release_chassis(args: ChassisRelease): void;
}>({ topic: 'deuteron-translator', version: '1.0' });

/** What waits for an operator. */
export interface SurveyReply {
  unhosted_gateways: number;
  /** The id of one such router. */
  unhosted_example?: string;
  orphans: number;
  /** Repairs that wait until the plan of an adopted cloud is accepted. */
  withheld: number;
}

export class SyncRequest {
  @IsArray() @IsString({ each: true }) keys!: ChangeKey[];
  /** The outbox rows that hold these keys, for the translator to delete once they are in Northbound. */
  @IsArray() @IsInt({ each: true }) outbox_ids!: number[];
  /** Whose turn the keys are served in. Requests that name no project share one turn. */
  @IsOptional() @IsString() project_id?: string;
  /** After this long the reply may be `pending`. A translator that is making no progress does not say so. */
  @IsOptional() @IsInt() @Min(0) wait_ms?: number;
}

/** What keeps a change from being in Northbound yet, while Northbound is well. */
export type SyncDelay = 'large_change' | 'earlier_changes' | 'busy';

export interface SyncReply {
  /** Keys that could not be written although Northbound is well. An outage is a failure of the call instead. */
  failed: { key: string; reason: string }[];
  /** The work goes on. The same request, sent again, waits for the rest of it. */
  pending?: SyncDelay;
}

/** The topic on which a destination's relay takes `wake`. It is sent to every copy, and only the active one acts. */
export function relayTopic({ name }: Destination<unknown>): Topic<{ wake(args: WakeRequest): void }> {
  return { topic: `deuteron-relay-${name}`, version: '1.0' };
}

/** The arguments of a relay's `wake`. */
export class WakeRequest {
  /** Held outbox rows that may now be delivered. */
  @IsArray() @IsInt({ each: true }) released!: number[];
}
