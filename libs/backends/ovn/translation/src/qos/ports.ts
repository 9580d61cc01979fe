import { defineExtension, type Draft } from '@deuteron/backends/ovn/engine';
import { isNetworkDevice } from '@deuteron/model';
import { ExternalId } from '@deuteron/ovn-schema';
import { sql, type Session } from '@deuteron/platform/database';
import { BindingData, typeOf } from '../ports/binding.js';
import type { PortState } from '../ports/load.js';
import { switchPort } from '../ports/rows.js';
import { Policies, type Governed } from './policies.js';
import { QosRows } from './rows.js';

const policies = new Policies(sql`ports t`, sql`t.network_id`, 'qos_port_policy_bindings', 'port_id');
const portQos = new QosRows(ExternalId.portId, 2002);
const portQueue = switchPort.amendment({ mapKeys: { options: ['qos_min_rate', 'qos_max_rate', 'qos_burst'] } });

interface PortPolicy extends Governed {
  /** Whether the host queues the port's outgoing traffic, which is the only way to keep a minimum rate. */
  readonly queued: boolean;
}

/** There are queues only on physical interfaces, and so only for a network that is one flat or VLAN segment. */
async function loadPortPolicies(session: Session, ids: readonly string[]): Promise<PortPolicy[]> {
  const governed = await policies.load(session, ids);
  const guaranteed = governed.filter(({ shapings }) => shapings.egress.least !== undefined).map(({ id }) => id);
  const physical =
    guaranteed.length === 0
      ? []
      : await session.rows<{ id: string }>(sql`
          SELECT ports.id FROM ports JOIN networksegments segment ON segment.network_id = ports.network_id AND NOT is_dynamic
          WHERE ports.id IN (${guaranteed}) GROUP BY ports.id HAVING COUNT(*) = 1 AND MAX(network_type) IN ('flat', 'vlan')`);
  const queued = new Set(physical.map(({ id }) => id));
  return governed.map((policy) => ({ ...policy, queued: queued.has(policy.id) }));
}

const inBits = (kilobits: number | undefined) => (kilobits === undefined ? undefined : String(kilobits * 1000));

function desiredQos(port: PortState, [policy]: readonly PortPolicy[]): Draft[] {
  if (!policy || isNetworkDevice(port.device_owner) || typeOf(port, new BindingData(port.profile)) === 'external')
    return [];
  const traffic = { ownerId: port.id, networkId: port.network_id, portId: port.id };
  if (!policy.queued) return portQos.shape(traffic, policy.shapings);
  const { least, rate, burst, dscp } = policy.shapings.egress;
  return [
    portQueue.row({ options: { qos_min_rate: inBits(least), qos_max_rate: inBits(rate), qos_burst: inBits(burst) } }),
    ...portQos.shape(traffic, { ...policy.shapings, egress: { dscp } }),
  ];
}

export const portWithQos = defineExtension<PortState, PortPolicy>({
  owns: [portQos, portQueue],
  dependsOn: {
    ...policies.dependsOn,
    // Whether a minimum rate can be kept follows the network's segments.
    network: (session, ids) =>
      session.rows(sql`
        SELECT ports.id FROM ports LEFT JOIN qos_port_policy_bindings own ON own.port_id = ports.id
        LEFT JOIN qos_network_policy_bindings inherited USING (network_id)
        JOIN qos_minimum_bandwidth_rules ON qos_policy_id = IFNULL(own.policy_id, inherited.policy_id)
        WHERE network_id IN (${ids})`),
  },
  load: loadPortPolicies,
  desired: desiredQos,
});
