import type { FixedIpRequest } from '@deuteron/core/addressing';
import type { Ports } from '@deuteron/core/ports';
import type { Transaction } from '@deuteron/platform/database';
import { EVERYTHING } from '@deuteron/platform/rest';
import type { RouterPort } from './router-ports.js';

export async function readdress(
  tx: Transaction,
  ports: Ports,
  routerPort: RouterPort,
  fixed_ips: FixedIpRequest[],
): Promise<void> {
  await ports.update(tx, EVERYTHING, await ports.lockAndGet(tx, EVERYTHING, routerPort.id), { fixed_ips });
}
