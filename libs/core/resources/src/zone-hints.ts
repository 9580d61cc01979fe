import { readGatewayZones } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { apiError, Invalid, list, refine, text, type Type } from '@deuteron/platform/rest';

export const AvailabilityZoneNotFound = apiError(
  404,
  'AvailabilityZoneNotFound',
  (zones: readonly string[]) => `AvailabilityZone ${zones.join(', ')} could not be found: no gateway chassis is in it.`,
);

/** Hints are stored as a JSON list in one column. */
export function zoneHints(): Type<string[]> {
  return refine(list(text(), { unique: true }), (zones) => {
    if (JSON.stringify(zones).length > 255) throw new Invalid('names too many zones', 'InvalidInput');
    return zones;
  });
}

export async function checkZonesExist(session: Session, hints: readonly string[]): Promise<void> {
  if (hints.length === 0) return;
  const zones = await readGatewayZones(session);
  const unknown = hints.filter((hint) => !zones.includes(hint));
  if (unknown.length > 0) throw new AvailabilityZoneNotFound(unknown);
}
