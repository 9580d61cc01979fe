import type { SegmentTypes } from '@deuteron/core/networks';
import type { Session, Transaction } from '@deuteron/platform/database';
import type { Config } from '@deuteron/platform/runtime';
import type { Writers } from './writers.js';

/** A sentence, and the objects that it is about. */
export interface Remark {
  readonly text: string;
  readonly objects: readonly string[];
}

export interface MigrationPlan {
  readonly changes: readonly Remark[];
  /** What the operator must see to outside the database. */
  readonly warnings: readonly Remark[];
  /** While there is one, nothing is changed. */
  readonly blockers: readonly Remark[];
}

export interface PlanContext {
  /** The configuration that the cloud will have under OVN. */
  readonly config: Config;
  readonly segmentTypes: SegmentTypes;
  /** The plugins that it turns on, by their own names. */
  readonly servedPlugins: readonly string[];
  readonly allowsNewVpnAddresses: boolean;
}

/** One subject's part of the plan. A remark without objects does not apply. */
export interface Step extends Partial<MigrationPlan> {
  apply?(tx: Transaction, writers: Writers): Promise<void>;
}

/** It only reads, and names no column that Neutron 2024.1 lacks, so it can run beside a live server. */
export type StepReader = (session: Session, context: PlanContext) => Promise<Step>;

export const idsOf = (rows: readonly { id: string }[]): string[] => [...new Set(rows.map(({ id }) => id))];

export const about = (rows: readonly { id: string }[], text: string): Remark => ({ text, objects: idsOf(rows) });
