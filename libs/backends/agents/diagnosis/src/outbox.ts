import { RPC_AGENTS } from '@deuteron/backends/agents/drivers';
import { activeProcessOf, duration, fault, ok, waitingFor, type Context, type Step } from '@deuteron/core/diagnosis';

export function outboxStep({ cloud, session }: Context, ids: readonly string[]): Step {
  return [
    'outbox',
    async () => {
      const { items, age } = await waitingFor(session, RPC_AGENTS, ids);
      if (items.length === 0) return ok('no change waits for the agents');
      await cloud.bus();
      const waited = `a change has waited ${duration(age)} for the agents`;
      const relay = await activeProcessOf(session, 'rpc-server');
      if ('state' in relay) return { ...relay, detail: `${waited}, and ${relay.detail}` };
      const trouble = relay.troubles[`relay ${RPC_AGENTS.name}`];
      const remedy = 'Ask again if "deuteron status" shows a backlog that shrinks. Otherwise restart rpc-server.';
      return fault('outbox_waiting', trouble ? `${waited}: ${trouble}` : waited, remedy);
    },
  ];
}
