import { defineExtension, type Draft } from '@deuteron/backends/ovn/engine';
import { isNetworkDevice, selectFrom } from '@deuteron/model';
import { ExternalId } from '@deuteron/ovn-schema';
import type { Session } from '@deuteron/platform/database';
import { BindingData, typeOf } from '../ports/binding.js';
import type { PortState } from '../ports/load.js';
import { switchPort } from '../ports/rows.js';
import { Policies, type ObjectPolicy } from './policies.js';
import { QosRows } from './rows.js';

const policies = new Policies(
  selectFrom('ports')
    .leftJoin('qos_port_policy_bindings as own', 'own.port_id', 'ports.id')
    .select(['ports.id', 'ports.network_id', 'own.policy_id'])
    .as('object'),
);
const portQos = new QosRows(ExternalId.portId, 2002);
const portQueue = switchPort.amendment({ mapKeys: { options: ['qos_min_rate', 'qos_max_rate', 'qos_burst'] } });

interface PortPolicy extends ObjectPolicy {
  /** Whether the host queues the port's outgoing traffic, which is the only way to keep a minimum rate. */
  readonly queued: boolean;
}

function portsOnOnePhysicalSegment(portIds: readonly string[]) {
  return selectFrom('ports')
    .innerJoin('networksegments as segment', 'segment.network_id', 'ports.network_id')
    .select('ports.id')
    .where('ports.id', 'in', portIds)
    .where('segment.is_dynamic', '=', false)
    .groupBy('ports.id')
    .having((eb) => eb.fn.countAll(), '=', 1)
    .having((eb) => eb.fn.max('segment.network_type'), 'in', ['flat', 'vlan']);
}

/** There are queues only on physical interfaces, and so only for a network that is one flat or VLAN segment. */
async function loadPortPolicies(session: Session, ids: readonly string[]): Promise<PortPolicy[]> {
  const withPolicy = await policies.load(session, ids);
  const guaranteed = withPolicy.filter(({ shapings }) => shapings.egress.minRate !== undefined).map(({ id }) => id);
  const physical = guaranteed.length === 0 ? [] : await session.rows(portsOnOnePhysicalSegment(guaranteed));
  const queued = new Set(physical.map(({ id }) => id));
  return withPolicy.map((policy) => ({ ...policy, queued: queued.has(policy.id) }));
}

const inBits = (kilobits: number | undefined) => (kilobits === undefined ? undefined : String(kilobits * 1000));

function desiredQos(port: PortState, [policy]: readonly PortPolicy[]): Draft[] {
  if (!policy || isNetworkDevice(port.device_owner) || typeOf(port, new BindingData(port.profile)) === 'external')
    return [];
  const traffic = { ownerId: port.id, networkId: port.network_id, portId: port.id };
  if (!policy.queued) return portQos.shape(traffic, policy.shapings);
  const { minRate, rate, burst, dscp } = policy.shapings.egress;
  return [
    portQueue.row({ options: { qos_min_rate: inBits(minRate), qos_max_rate: inBits(rate), qos_burst: inBits(burst) } }),
    ...portQos.shape(traffic, { ...policy.shapings, egress: { dscp } }),
  ];
}

export const portWithQos = defineExtension<PortState, PortPolicy>({
  owns: [portQos, portQueue],
  dependsOn: {
    ...policies.dependsOn,
    // Whether a minimum rate can be kept follows the network's segments.
    network: (session, ids) =>
      session.rows(
        selectFrom('ports')
          .leftJoin('qos_port_policy_bindings as own', 'own.port_id', 'ports.id')
          .leftJoin('qos_network_policy_bindings as inherited', 'inherited.network_id', 'ports.network_id')
          .innerJoin('qos_minimum_bandwidth_rules as rule', (join) =>
            join.on((eb) => eb('rule.qos_policy_id', '=', eb.fn.coalesce('own.policy_id', 'inherited.policy_id'))),
          )
          .select('ports.id')
          .where('ports.network_id', 'in', ids),
      ),
  },
  load: loadPortPolicies,
  desired: desiredQos,
});
