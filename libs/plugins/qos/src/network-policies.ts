import { Backends } from '@deuteron/core/backends';
import { QosDefaultPolicyRow, readQosRules, recordNetworkPolicyChange } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { EVERYTHING, Features, type Viewer } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { attachPolicies, changePolicy, referencePolicies } from './attachments.js';
import { checkFitsNetwork, checkFitsPorts, inheritingPorts } from './enforcement.js';

/** The policy that a network's ports, floating IPs and gateways have unless they have their own. */
@Injectable()
export class NetworkPolicies {
  constructor(
    private readonly features: Features,
    private readonly backends: Backends,
  ) {}

  /** A new network that names no policy gets its project's default one. */
  async attach(
    tx: Transaction,
    viewer: Viewer,
    { id, project_id, qos_policy_id: named }: { id: string; project_id: string; qos_policy_id?: string | null },
  ): Promise<void> {
    if (!this.features.has('qos') || !this.features.has('driver:qos')) return;
    const qos_policy_id = named ?? (await tx.findOne(QosDefaultPolicyRow, { project_id }))?.qos_policy_id;
    if (qos_policy_id === undefined) return;
    const { rulesOf } = await allNamed({
      referenced: referencePolicies(tx, named ? viewer : EVERYTHING, [qos_policy_id]),
      rulesOf: readQosRules(tx, [qos_policy_id]),
    });
    checkFitsNetwork(this.backends, rulesOf(qos_policy_id), 'the new network');
    await attachPolicies(tx, 'network', [{ id, qos_policy_id }]);
  }

  /** Resolves to whether the policy changed. */
  async change(tx: Transaction, viewer: Viewer, id: string, policyId: string | null | undefined): Promise<boolean> {
    if (!(await changePolicy(tx, viewer, 'network', id, policyId))) return false;
    recordNetworkPolicyChange(tx, id);
    if (policyId) {
      const { rulesOf, ports } = await allNamed({
        rulesOf: readQosRules(tx, [policyId]),
        ports: inheritingPorts(tx, [id]),
      });
      checkFitsNetwork(this.backends, rulesOf(policyId), `network ${id}`);
      checkFitsPorts(this.backends, viewer, rulesOf(policyId), ports);
    }
    return true;
  }
}
