import { randomInt } from 'node:crypto';
import { Locks } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { apiError } from '@deuteron/platform/rest';
import { IntOption, Section } from '@deuteron/platform/runtime';
import { Max, Min } from 'class-validator';
import { TapVlanRow } from '../entities.js';

@Section('taas')
export class TapVlanOptions {
  @IntOption('The first VLAN that agents may use for a tap service.') @Min(1) @Max(4094) vlan_range_start = 3900;
  @IntOption('The first VLAN after that range.') @Min(2) @Max(4095) vlan_range_end = 4000;
}

const TapServiceLimitReached = apiError(
  409,
  'TapServiceLimitReached',
  () => 'Every VLAN for tap services is in use: delete a service, or ask an operator to widen [taas] vlan_range_end.',
);

/** Picks at random, so that a VLAN that an unreachable agent may still send on is seldom the next to be used. */
export async function allocateVlans(
  tx: Transaction,
  range: TapVlanOptions,
  serviceIds: readonly string[],
): Promise<void> {
  const stored = await tx.lock(Locks.named('tap service vlans'), () => tx.find(TapVlanRow));
  const used = new Set(stored.filter((row) => row.tap_service_id !== null).map((row) => row.taas_id));
  const length = range.vlan_range_end - range.vlan_range_start;
  const free = Array.from({ length }, (_, index) => range.vlan_range_start + index).filter((id) => !used.has(id));
  if (free.length < serviceIds.length) throw new TapServiceLimitReached();
  await tx.upsert(
    TapVlanRow,
    serviceIds.flatMap((tap_service_id) =>
      free.splice(randomInt(free.length), 1).map((taas_id) => ({ tap_service_id, taas_id })),
    ),
  );
}

export async function vlansOf(session: Session, serviceIds: readonly string[]): Promise<Map<string | null, number>> {
  const rows = await session.find(TapVlanRow, { tap_service_id: serviceIds });
  return new Map(rows.map(({ tap_service_id, taas_id }) => [tap_service_id, taas_id]));
}
