import { Backends } from '@deuteron/core/backends';
import { NetworkHooks, type Network, type NetworkPatch, type NewNetwork } from '@deuteron/core/networks';
import {
  PortHooks,
  PortStorageHooks,
  type Decision,
  type NewPort,
  type Port,
  type PortPatch,
  type StoredPort,
} from '@deuteron/core/ports';
import type { Session, Transaction } from '@deuteron/platform/database';
import { wants, type Query, type UpdateAttempt, type Viewer } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { attachPolicies } from './attachments.js';
import { GuaranteeAdmission } from './guarantee-admission.js';
import { NetworkPolicies } from './network-policies.js';
import { changePortPolicy, checkNewPortsPolicies, followNetworkPolicy } from './port-policies.js';
import { readResourceRequests } from './resource-requests.js';

@Injectable()
export class QosNetworkHooks extends NetworkHooks {
  constructor(
    private readonly policies: NetworkPolicies,
    private readonly guarantees: GuaranteeAdmission,
  ) {
    super();
  }

  override afterCreate(tx: Transaction, viewer: Viewer, network: NewNetwork & { id: string }): Promise<void> {
    return this.policies.attach(tx, viewer, network);
  }

  override aroundUpdate(attempt: UpdateAttempt): UpdateAttempt {
    return this.guarantees.guard(attempt);
  }

  override async afterUpdate(tx: Transaction, viewer: Viewer, network: Network, patch: NetworkPatch): Promise<void> {
    if (await this.policies.change(tx, viewer, network.id, patch.qos_policy_id))
      await followNetworkPolicy(tx, network.id, network.qos_policy_id, patch.qos_policy_id ?? null);
  }
}

@Injectable()
export class QosPortHooks extends PortHooks {
  constructor(private readonly guarantees: GuaranteeAdmission) {
    super();
  }

  override aroundUpdate(attempt: UpdateAttempt): UpdateAttempt {
    return this.guarantees.guard(attempt);
  }
}

@Injectable()
export class QosPortStorageHooks extends PortStorageHooks {
  constructor(private readonly backends: Backends) {
    super();
  }

  override async readAttributes(
    session: Session,
    query: Query,
    ports: readonly StoredPort[],
  ): Promise<Map<string, Partial<Port>>> {
    const requests = await readResourceRequests(session, wants(query, 'resource_request') ? ports : []);
    return new Map([...requests].map(([id, resource_request]) => [id, { resource_request }]));
  }

  override beforeInsert(
    tx: Transaction,
    viewer: Viewer,
    ports: readonly NewPort[],
    decisions: readonly Decision[],
  ): Promise<void> {
    return checkNewPortsPolicies(tx, this.backends, viewer, ports, decisions);
  }

  override afterInsert(tx: Transaction, ports: readonly (NewPort & { id: string })[]): Promise<void> {
    return attachPolicies(tx, 'port', ports);
  }

  override afterUpdate(
    tx: Transaction,
    viewer: Viewer,
    port: Port,
    patch: PortPatch,
    decision?: Decision,
  ): Promise<void> {
    return changePortPolicy(tx, this.backends, viewer, port, patch, decision);
  }
}
