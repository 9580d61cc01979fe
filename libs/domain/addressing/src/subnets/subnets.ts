import { deleteObjects, IpamSubnetRow, SubnetRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { Injectable } from '@nestjs/common';
import { AddressSpaces } from '../ipam/address-spaces.js';

@Injectable()
export class Subnets {
  constructor(private readonly spaces: AddressSpaces) {}

  /** For a network that is being deleted, once its ports are gone. */
  async removeAllOf(tx: Transaction, networkId: string): Promise<void> {
    const ids = (await tx.find(SubnetRow, { network_id: networkId })).map(({ id }) => id);
    const ipamIds = await Promise.all(ids.map((id) => this.spaces.ipamId(tx, id)));
    await Promise.all([tx.delete(IpamSubnetRow, { id: ipamIds }), deleteObjects(tx, SubnetRow, ids)]);
  }
}
