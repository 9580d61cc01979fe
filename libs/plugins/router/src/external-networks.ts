import { Networks } from '@deuteron/core/networks';
import { ExternalNetworkRow, SubnetRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { BadRequest, type Viewer } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';

@Injectable()
export class ExternalNetworks {
  constructor(private readonly networks: Networks) {}

  /** Resolves to the subnets of an external network that the viewer may use, and keeps it so until the commit. */
  async hold(tx: Transaction, viewer: Viewer, network_id: string): Promise<SubnetRow[]> {
    const [, external, subnets] = await Promise.all([
      this.networks.policyFacts(tx, viewer, [network_id]),
      tx.findOne(ExternalNetworkRow, { network_id }),
      tx.find(SubnetRow, { network_id }),
    ]);
    if (!external) throw new BadRequest(`Network ${network_id} is not an external network.`);
    return subnets;
  }
}
