import type { FixedIpRequest } from '@deuteron/core/addressing';
import type { Ports } from '@deuteron/core/ports';
import type { Transaction } from '@deuteron/platform/database';
import { EVERYTHING } from '@deuteron/platform/rest';
import type { Leg } from './legs.js';

export async function readdress(tx: Transaction, ports: Ports, leg: Leg, fixed_ips: FixedIpRequest[]): Promise<void> {
  await ports.update(tx, EVERYTHING, await ports.claim(tx, EVERYTHING, leg.id), { fixed_ips });
}
