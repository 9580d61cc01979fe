import type { Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { PARENT_GROUP } from '../groups/security-groups.js';
import { useAddressGroups, useSecurityGroups } from '../references.js';
import type { Criteria } from './criteria.js';

/** Refuses rules that name a group or an address group which the project may not use. */
export async function useRemotes(
  tx: Transaction,
  viewer: Viewer,
  projectId: string | null,
  rules: readonly Criteria[],
): Promise<void> {
  const groupIds = rules.flatMap(({ remote_group_id }) => remote_group_id ?? []).filter((id) => id !== PARENT_GROUP);
  const addressGroupIds = rules.flatMap(({ remote_address_group_id }) => remote_address_group_id ?? []);
  await Promise.all([
    useSecurityGroups(tx, viewer, projectId, groupIds),
    useAddressGroups(tx, viewer, projectId, addressGroupIds),
  ]);
}
