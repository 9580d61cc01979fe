import type { Destination } from '@deuteron/platform/database';
import type { OvnKey } from '@deuteron/model';
import { IsArray, IsInt, IsString } from 'class-validator';

export const TRANSLATOR = { topic: 'deuteron-translator', version: '1.0' };

/** The arguments of the translator's `sync`. */
export class SyncRequest {
  @IsArray() @IsString({ each: true }) keys!: OvnKey[];
  /** The outbox rows that hold these keys, for the translator to delete once they are in Northbound. */
  @IsArray() @IsInt({ each: true }) outbox_ids!: number[];
}

export interface SyncReply {
  /** Keys that could not be written although Northbound is well. An outage is a failure of the call instead. */
  failed: { key: string; reason: string }[];
}

/** The topic on which a destination's relay takes `wake`. It is sent to every copy, and only the active one acts. */
export function relayTopic({ name }: Destination<unknown>): { topic: string; version: string } {
  return { topic: `deuteron-relay-${name}`, version: '1.0' };
}

/** The arguments of a relay's `wake`. */
export class WakeRequest {
  /** Held outbox rows that may now be delivered. */
  @IsArray() @IsInt({ each: true }) released!: number[];
}
