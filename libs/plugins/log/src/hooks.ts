import { PortStorageHooks } from '@deuteron/core/ports';
import { SecurityGroupHooks } from '@deuteron/core/security-groups';
import type { Transaction } from '@deuteron/platform/database';
import { deleteLogs, syncCoveredOnMove } from './coverage.js';

export class LogPortHooks extends PortStorageHooks {
  override beforeRemove(tx: Transaction, ids: readonly string[]): Promise<void> {
    return deleteLogs(tx, { target_id: ids });
  }
}

export class LogSecurityGroupHooks extends SecurityGroupHooks {
  override onPortMove(tx: Transaction, portId: string, groupIds: readonly string[]): Promise<void> {
    return syncCoveredOnMove(tx, portId, groupIds);
  }

  override onDelete(tx: Transaction, ids: readonly string[]): Promise<void> {
    return deleteLogs(tx, { resource_id: ids });
  }
}
