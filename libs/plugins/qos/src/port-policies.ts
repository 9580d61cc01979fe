/** Where ports meet QoS policies. */
import type { Backends } from '@deuteron/core/backends';
import {
  bindingOfPort,
  storedJson,
  storedObject,
  UNBOUND,
  type Decision,
  type NewPort,
  type Port,
  type PortPatch,
} from '@deuteron/core/ports';
import {
  GUARANTEE_TYPES,
  guaranteesOf,
  Locks,
  NetworkQosRow,
  PortBindingRow,
  PortRow,
  providerOf,
  readQosRules,
  REALLOCATIONS,
  selectFrom,
  type Demand,
  type QosRule,
} from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { changePolicy, referencePolicies } from './attachments.js';
import { takesEveryRule, type Plugging } from './drivers.js';
import { checkFitsPort } from './enforcement.js';

/** A port that is being bound by a driver which lacks some rules is checked by its VNIC type, as it is without a host. */
function pluggingOf(backends: Backends, decision: Decision | undefined): Plugging {
  const unbound = { vnic_type: decision?.vnic_type ?? 'normal', vif_type: UNBOUND, driver: undefined };
  const bound = { ...unbound, ...decision?.bound };
  return takesEveryRule(backends, bound) ? bound : unbound;
}

/** A network's policy fits any port whose driver takes every rule, so an ordinary port costs no query. */
export async function checkNewPortsPolicies(
  tx: Transaction,
  backends: Backends,
  viewer: Viewer,
  ports: readonly NewPort[],
  decisions: readonly Decision[],
): Promise<void> {
  const toCheck = ports
    .map(({ network_id, qos_policy_id }, index) => ({
      network_id,
      qos_policy_id,
      ...pluggingOf(backends, decisions[index]),
    }))
    .filter((port) => port.qos_policy_id ?? !takesEveryRule(backends, port));
  if (toCheck.length === 0) return;
  const { inherited } = await allNamed({
    inherited: tx.find(NetworkQosRow, {
      network_id: toCheck.flatMap((port) => (port.qos_policy_id ? [] : port.network_id)),
    }),
    referenced: referencePolicies(tx, viewer, [...new Set(toCheck.flatMap((port) => port.qos_policy_id ?? []))]),
  });
  const policyOf = (port: Pick<NewPort, 'network_id' | 'qos_policy_id'>): string | null =>
    port.qos_policy_id ?? inherited.find(({ network_id }) => network_id === port.network_id)?.policy_id ?? null;
  const rulesOf = await readQosRules(tx, toCheck.map(policyOf));
  for (const port of toCheck) checkFitsPort(backends, rulesOf(policyOf(port)), port, 'the new port');
}

/** Follows the rest of the port's update, which bound it anew if there is a `decision`. */
export async function changePortPolicy(
  tx: Transaction,
  backends: Backends,
  viewer: Viewer,
  port: Port,
  { qos_policy_id }: PortPatch,
  decision: Decision | undefined,
): Promise<void> {
  if (!(await changePolicy(tx, viewer, 'port', port.id, qos_policy_id))) return;
  const before = port.qos_policy_id ?? port.qos_network_policy_id;
  const after = qos_policy_id ?? port.qos_network_policy_id;
  const plugging = decision ? pluggingOf(backends, decision) : bindingOfPort(port);
  if (qos_policy_id) {
    const rulesOf = await readQosRules(tx, [after]);
    checkFitsPort(backends, rulesOf(after), plugging, `port ${port.id}`);
  }
  await moveAllocations(tx, (ports) => ports.where('ports.id', '=', port.id), before, after);
}

/** For the ports that have a network's policy because they have none of their own. */
export function followNetworkPolicy(
  tx: Transaction,
  networkId: string,
  before: string | null,
  after: string | null,
): Promise<void> {
  const inheriting = (ports: AllocatedPorts) =>
    ports
      .where('network_id', '=', networkId)
      .where((eb) =>
        eb.not(
          eb.exists(
            eb
              .selectFrom('qos_port_policy_bindings as own')
              .select('own.port_id')
              .whereRef('own.port_id', '=', 'ports.id'),
          ),
        ),
      );
  return moveAllocations(tx, inheriting, before, after);
}

interface Allocated extends Pick<PortBindingRow, 'port_id' | 'host' | 'profile'> {
  readonly device_id: string;
}

/** The ports of servers that have an allocation in Placement. */
function allocatedPorts() {
  return selectFrom('ports')
    .innerJoin('ml2_port_bindings as binding', (join) =>
      join.onRef('binding.port_id', '=', 'ports.id').on('binding.status', '=', 'ACTIVE'),
    )
    .select(['port_id', 'host', 'profile', 'device_id'])
    .where('device_owner', 'like', 'compute:%')
    .where('profile', 'like', '%"allocation"%');
}

type AllocatedPorts = ReturnType<typeof allocatedPorts>;

async function moveAllocations(
  tx: Transaction,
  among: (ports: AllocatedPorts) => AllocatedPorts,
  before: string | null,
  after: string | null,
): Promise<void> {
  if (before === after) return;
  const rulesOf = await readQosRules(tx, [before, after], GUARANTEE_TYPES);
  // Only Nova's scheduler can choose a provider for a guarantee that had none.
  if (rulesOf(before).length === 0) return;
  const allocated = () => tx.rows(among(allocatedPorts()));
  const ids = (await allocated()).map(({ port_id }) => port_id);
  // The profiles may have changed before the ports were locked, so they are read again.
  const bindings = await tx.lock(Locks.revise(PortRow, ids), () => allocated());
  await Promise.all(bindings.map((binding) => moveAllocation(tx, binding, rulesOf(before), rulesOf(after))));
}

/** A guarantee stays with the provider that served the former one of its type. */
async function moveAllocation(
  tx: Transaction,
  { port_id, host, device_id, ...stored }: Allocated,
  before: readonly QosRule[],
  after: readonly QosRule[],
): Promise<void> {
  const profile = storedObject(stored.profile);
  const providers = new Map(
    guaranteesOf(port_id, before).flatMap((guarantee) => {
      const provider = providerOf(guarantee, profile);
      return provider === undefined ? [] : [[guarantee.type, provider] as const];
    }),
  );
  if (providers.size === 0) return;
  const allocation = Object.fromEntries(
    guaranteesOf(port_id, after).flatMap(({ id, type }) => {
      const provider = providers.get(type);
      return provider === undefined ? [] : [[id, provider]];
    }),
  );
  const former = new Map(guaranteesOf(port_id, before).flatMap(({ resources }) => Object.entries(resources)));
  const grown = guaranteesOf(port_id, after).flatMap(({ type, resources }): Demand[] => {
    const provider = providers.get(type);
    const grows = Object.entries(resources).some(([name, amount]) => amount > (former.get(name) ?? 0));
    return provider !== undefined && grows ? [{ port_id, provider, resources }] : [];
  });
  tx.outbox.add(REALLOCATIONS, { server: device_id, providers: [...providers.values()], grown });
  await tx.update(PortBindingRow, { port_id, host }, { profile: storedJson({ ...profile, allocation }) });
}
