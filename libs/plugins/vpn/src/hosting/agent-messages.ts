import { IPSEC_AGENT } from '@deuteron/bus';
import { Database, Destination, Relay, type Transaction } from '@deuteron/platform/database';
import { RpcClient, type RequestTo } from '@deuteron/platform/messaging';
import { withRequestId } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { VpnBackend } from '../vpn-backend.js';

type AgentRequest = RequestTo<typeof IPSEC_AGENT>;

function requestOf({ method, router_id }: AgentMessage): AgentRequest {
  switch (method) {
    case 'vpnservice_updated':
      return { method, args: { router: { id: router_id } } };
    case 'vpnservice_added_to_agent':
      return { method, args: { router_ids: [router_id] } };
    case 'vpnservice_removed_from_agent':
      return { method, args: { router_id } };
  }
}

/** Each only makes the agent look at a router again, so one that arrives twice does no harm. */
export interface AgentMessage {
  readonly method: AgentRequest['method'];
  readonly host: string;
  readonly router_id: string;
}

export const VPN_AGENTS = new Destination<AgentMessage>('vpn-agents');

/** Upstream's agent calls back with the context that it is sent, and reports on other projects only for an admin. */
const context = { is_admin: true, roles: ['admin'], user_id: null, project_id: null };

export function castToAgent(rpc: RpcClient, message: AgentMessage, ttlMs?: number): Promise<void> {
  const { method, args } = requestOf(message);
  return rpc.cast({ ...IPSEC_AGENT, server: message.host }, method, args, { context, ttlMs });
}

/** An agent that counts as dead is notified too, since its queue keeps the message. */
export async function notifyHosts(tx: Transaction, backend: VpnBackend, router_id: string): Promise<void> {
  if (!tx.firstTime(`vpnservice_updated:${router_id}`)) return;
  for (const host of await backend.hostsOf(tx, router_id))
    tx.outbox.add(VPN_AGENTS, { method: 'vpnservice_updated', host, router_id });
}

@Injectable()
export class AgentRelay extends Relay<AgentMessage> {
  constructor(db: Database, rpc: RpcClient) {
    super(db, VPN_AGENTS, {
      keysOf: ({ host }) => [host],
      describe: ({ method, host, router_id }) => `${method} for router ${router_id} on ${host}`,
      concurrency: 8,
      keysPerCall: 1,
      itemsPerKey: 200,
      deliver: async (pending) => {
        for (const { item, requestId } of pending) await withRequestId(requestId, () => castToAgent(rpc, item));
      },
    });
  }
}
