import { FlavorProfileRow, Locks, ServiceProfileRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { BindingExists, ServiceProfileNotFound } from './errors.js';

/** Flavors and profiles have no revision and seldom change, so all their writers take turns. */
export const CATALOG_LOCK = Locks.named('flavors');

export async function bindProfiles(tx: Transaction, flavor_id: string, profileIds: readonly string[]): Promise<void> {
  for (const service_profile_id of profileIds) {
    const { profile, existing } = await allNamed({
      profile: tx.findOne(ServiceProfileRow, { id: service_profile_id }),
      existing: tx.findOne(FlavorProfileRow, { flavor_id, service_profile_id }),
    });
    if (!profile) throw new ServiceProfileNotFound(service_profile_id);
    if (existing) throw new BindingExists(flavor_id, service_profile_id);
    await tx.insert(FlavorProfileRow, [{ flavor_id, service_profile_id }]);
  }
}
