import { NetworkHooks } from '@deuteron/core/networks';
import type { Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { FloatingIps } from '../floating-ips/floating-ips.js';

@Injectable()
export class RouterNetworkHooks extends NetworkHooks {
  constructor(private readonly floatingIps: FloatingIps) {
    super();
  }

  override beforeDelete(tx: Transaction, viewer: Viewer, networkId: string): Promise<void> {
    return this.floatingIps.removeIdleOn(tx, viewer, networkId);
  }
}
