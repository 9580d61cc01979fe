import { AgentNotifier, type Changes } from '@deuteron/backends/agents/ml2';
import { AgentRow } from '@deuteron/model';
import { Database } from '@deuteron/platform/database';
import { defineTopic, RpcClient } from '@deuteron/platform/messaging';
import { Injectable } from '@nestjs/common';

/** Tells a DHCP or L3 agent that it was enabled or disabled. It then asks for its networks or routers again. */
@Injectable()
export class AgentUpdates extends AgentNotifier {
  constructor(
    private readonly db: Database,
    private readonly rpc: RpcClient,
  ) {
    super();
  }

  async notify(changes: Changes): Promise<void> {
    const id = changes.events('agent_updated').map(({ about }) => about);
    if (id.length === 0) return;
    const agents = await this.db.autocommit((session) =>
      session.find(AgentRow, { id, topic: ['dhcp_agent', 'l3_agent'] }),
    );
    for (const { topic, host, admin_state_up } of agents) {
      const agent = defineTopic<{ agent_updated(args: { payload: { admin_state_up: boolean } }): void }>({
        topic,
        version: '1.0',
      });
      await this.rpc.cast({ ...agent, server: host }, 'agent_updated', { payload: { admin_state_up } });
    }
  }
}
