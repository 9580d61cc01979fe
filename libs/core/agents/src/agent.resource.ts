import { ADMIN } from '@deuteron/core/resources';
import { bool, defineResource, int, jsonObject, notFound, nullable, text, type View } from '@deuteron/platform/rest';

export const AgentNotFound = notFound('AgentNotFound', 'Agent');

export const agents = defineResource({
  singular: 'agent',
  plural: 'agents',
  path: 'agents',
  extension: 'agent',
  notFound: AgentNotFound,
  attributes: {
    // A controller's id is its chassis's name, which need not be a UUID.
    id: { type: text(), filter: true, sort: true },
    agent_type: { type: text(), filter: true, sort: true },
    binary: { type: text(), filter: true, sort: true },
    topic: { type: text(), filter: true, sort: true },
    host: { type: text(), filter: true, sort: true },
    alive: { type: bool(), filter: true, sort: true },
    admin_state_up: { type: bool(), update: true, filter: true, sort: true },
    description: { type: nullable(text()), update: true, filter: true, sort: true },
    availability_zone: { type: nullable(text()), filter: true, sort: true, extension: 'availability_zone' },
    configurations: { type: jsonObject() },
    heartbeat_timestamp: { type: text(), sort: true },
    created_at: { type: text(), sort: true, shown: 'sometimes' },
    started_at: { type: text(), sort: true, shown: 'sometimes' },
    resources_synced: { type: nullable(bool()), extension: 'agent-resources-synced' },
    ha_chassis_priority: {
      type: nullable(int()),
      shown: 'sometimes',
      extension: 'l3-agent-scheduler-ha-chassis-priority',
    },
    /** Shown among a router's hosts. */
    ha_state: { type: nullable(text()), shown: 'sometimes' },
    /** Whether it is registered with a backend, rather than by reports over RPC. */
    of_backend: { type: bool(), shown: 'never' },
  },
  rules: { get_agent: ADMIN, update_agent: ADMIN, delete_agent: ADMIN },
});

export type Agent = View<typeof agents>;
