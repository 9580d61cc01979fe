import { subnets, Subnets, type NewSubnet, type Subnet, type SubnetPatch } from '@deuteron/core/addressing';
import { Networks } from '@deuteron/core/networks';
import { Locks, SubnetRow } from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import type { Target } from '@deuteron/platform/policy';
import { HandlesResource, type Caller, type Query, type ResourceHandler } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { SubnetLifecycle } from './subnet-lifecycle.js';

@HandlesResource()
@Injectable()
export class SubnetsHandler implements ResourceHandler<typeof subnets> {
  readonly definition = subnets;

  constructor(
    private readonly service: Subnets,
    private readonly lifecycle: SubnetLifecycle,
    private readonly networks: Networks,
  ) {}

  read(session: Session, query: Query): Promise<Subnet[]> {
    return this.service.read(session, query);
  }

  lock(id: string): Locking {
    return Locks.revise(SubnetRow, [id]);
  }

  policyFacts(tx: Transaction, caller: Caller, bodies: readonly NewSubnet[]): Promise<Target[]> {
    const networkIds = bodies.map(({ network_id }) => network_id);
    return this.networks.policyFacts(tx, caller, networkIds);
  }

  create(tx: Transaction, caller: Caller, bodies: readonly NewSubnet[]): Promise<string[]> {
    return this.lifecycle.create(tx, caller, bodies);
  }

  /** A client gets back the routes that it sent, without those that were added to the other segments. */
  asCreated(subnet: Subnet, { host_routes = [] }: NewSubnet): Subnet {
    return { ...subnet, host_routes };
  }

  update(tx: Transaction, caller: Caller, subnet: Subnet, patch: SubnetPatch): Promise<void> {
    return this.lifecycle.update(tx, caller, subnet, patch);
  }

  delete(tx: Transaction, caller: Caller, subnet: Subnet): Promise<void> {
    return this.lifecycle.delete(tx, caller, subnet);
  }
}
