import {
  IPSEC_AGENT,
  relayTopic,
  WakeRequest,
  type AddedToAgentRequest,
  type RemovedFromAgentRequest,
  type ServiceUpdatedRequest,
} from '@deuteron/bus';
import { Database, Destination, OutboxRelay, type Transaction } from '@deuteron/platform/database';
import { RpcClient, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { withRequestId } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { agentHosting } from './bindings.js';

const ARGUMENTS = {
  vpnservice_updated: (id: string): ServiceUpdatedRequest => ({ router: { id } }),
  vpnservice_added_to_agent: (id: string): AddedToAgentRequest => ({ router_ids: [id] }),
  vpnservice_removed_from_agent: (router_id: string): RemovedFromAgentRequest => ({ router_id }),
};

/** Each only makes the agent look at a router again, so one that arrives twice does no harm. */
export interface AgentMessage {
  readonly method: keyof typeof ARGUMENTS;
  readonly host: string;
  readonly router_id: string;
}

export const VPN_AGENTS = new Destination<AgentMessage>('vpn-agents');

/** Upstream's agent calls back with the context that it is sent, and reports on other projects only for an admin. */
const context = { is_admin: true, roles: ['admin'], user_id: null, project_id: null };

export function castToAgent(rpc: RpcClient, { method, host, router_id }: AgentMessage, ttlMs?: number): Promise<void> {
  return rpc.cast({ ...IPSEC_AGENT, server: host }, method, ARGUMENTS[method](router_id), { context, ttlMs });
}

/** Also an agent that counts as dead is told: its queue keeps the message. */
export async function tellHost(tx: Transaction, router_id: string): Promise<void> {
  if (!tx.firstTime(`vpnservice_updated:${router_id}`)) return;
  const agent = await agentHosting(tx, router_id);
  if (agent) tx.outbox.add(VPN_AGENTS, { method: 'vpnservice_updated', host: agent.host, router_id });
}

@Injectable()
export class AgentRelay extends OutboxRelay<AgentMessage> {
  constructor(db: Database, rpc: RpcClient) {
    super(db, VPN_AGENTS, async (entries) => {
      for (const { items, requestId } of entries) {
        await withRequestId(requestId ?? undefined, () => Promise.all(items.map((item) => castToAgent(rpc, item))));
      }
    });
  }
}

@RpcController({ ...relayTopic(VPN_AGENTS), fanout: true })
export class AgentRelayController {
  constructor(private readonly relay: AgentRelay) {}

  @RpcMethod('wake')
  wake(@Payload() { released }: WakeRequest): void {
    this.relay.wake(released);
  }
}
