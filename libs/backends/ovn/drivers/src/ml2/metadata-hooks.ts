import { SubnetHooks, type Subnet, type SubnetPatch } from '@deuteron/core/addressing';
import { NetworkHooks, type NewNetwork } from '@deuteron/core/networks';
import type { SubnetRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { MetadataPorts } from './metadata-ports.js';

@Injectable()
export class MetadataNetworkHooks extends NetworkHooks {
  constructor(private readonly metadata: MetadataPorts) {
    super();
  }

  override afterCreate(
    tx: Transaction,
    _viewer: Viewer,
    { id, project_id }: NewNetwork & { id: string },
  ): Promise<void> {
    return this.metadata.create(tx, id, project_id);
  }
}

@Injectable()
export class MetadataSubnetHooks extends SubnetHooks {
  constructor(private readonly metadata: MetadataPorts) {
    super();
  }

  override async afterCreate(tx: Transaction, subnets: readonly SubnetRow[]): Promise<void> {
    for (const subnet of subnets) await this.metadata.follow(tx, subnet);
  }

  override async afterUpdate(tx: Transaction, subnet: Subnet, patch: SubnetPatch): Promise<void> {
    if (patch.enable_dhcp !== undefined || patch.service_types) await this.metadata.follow(tx, { ...subnet, ...patch });
  }
}
