import type { Transaction } from '@deuteron/platform/database';

/** Follow-ups that share the round trip of the change, so only a hook's first statement sees the rows as they were. */
export abstract class SecurityGroupHooks {
  /** A port's groups are replaced by these. */
  onPortMove?(tx: Transaction, portId: string, groupIds: readonly string[]): Promise<void>;

  onDelete?(tx: Transaction, ids: readonly string[]): Promise<void>;
}
