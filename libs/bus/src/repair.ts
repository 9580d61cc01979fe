/** The translator's methods for comparing and repairing, which share its topic with `sync`. */
import { IsArray, IsIn, IsOptional, IsString } from 'class-validator';

/** Keys whose recorded revision is behind, or every key. */
export type RepairScope = 'stale' | 'all';

/** The arguments of `repair`, which handles one page of keys after the requests that are waiting. */
export class RepairRequest {
  @IsIn(['stale', 'all']) scope!: RepairScope;
  /** The `next` of the page before. */
  @IsOptional() @IsString() after?: string;
}

export interface RepairReply {
  next: string | null;
  checked: number;
  repaired: number;
  /** Keys that differ and were left so, because the operator of an adopted cloud has not yet called `accept`. */
  reported: number;
  /** Keys with rows in Northbound of which SQL has no record. Only `force` deletes them. */
  orphans: string[];
  failed: { key: string; error: string }[];
}

export interface PlanEntry {
  key: string;
  /** An `orphan` has rows but nothing in SQL. A key that would `fail` cannot be translated or written. */
  action: 'create' | 'update' | 'delete' | 'orphan' | 'fail';
  table?: string;
  /** The row's name, or its UUID if it has none. */
  row?: string;
  /** A line for each column, map key and membership that differs, or the reason for failing. */
  details: string[];
}

/** The answer to `plan`: the whole difference between SQL and Northbound. */
export interface PlanReply {
  entries: PlanEntry[];
}

/** The arguments of `compare`, which replies as `plan` does, for these keys only. */
export class CompareRequest {
  @IsArray() @IsString({ each: true }) keys!: string[];
}

/** The arguments of `force`, an operator's `sync`: it also deletes orphans and lowers revisions. */
export class ForceRequest {
  @IsArray() @IsString({ each: true }) keys!: string[];
}
