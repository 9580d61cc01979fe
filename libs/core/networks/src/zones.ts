import type { Backends } from '@deuteron/core/backends';
import { AvailabilityZoneNotFound, readAgentZones } from '@deuteron/core/resources';
import type { Session } from '@deuteron/platform/database';

export async function checkZonesExist(session: Session, { zones }: Backends, hints: readonly string[]): Promise<void> {
  if (hints.length === 0) return;
  const known = zones
    ? await zones.read(session)
    : (await readAgentZones(session)).filter((zone) => zone.resource === 'network').map(({ name }) => name);
  const unknown = hints.filter((hint) => !known.includes(hint));
  if (unknown.length > 0) throw new AvailabilityZoneNotFound(unknown, zones?.member ?? 'DHCP agent');
}
