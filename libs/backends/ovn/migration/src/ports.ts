/** A server's port stays bound to its host, but to OVN's driver and straight on the integration bridge. */
import { nestPort, storedJson } from '@deuteron/core/ports';
import {
  BindingFailureRow,
  isNetworkDevice,
  Locks,
  NO_BINDING,
  OVS_DRIVER,
  PortBindingLevelRow,
  PortBindingRow,
  PortRow,
  selectFrom,
  storedObject,
  TrunkRow,
} from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { about, idsOf, type StepReader } from './step.js';

const INTEGRATION_BRIDGE = 'br-int';

const isTrunkBridge = (name: unknown) => typeof name === 'string' && name.startsWith('tbr-');

/** Leaves each port one binding, without a host. */
export async function clearHosts(tx: Transaction, port_id: readonly string[]): Promise<void> {
  const { host, vif_type, vif_details } = NO_BINDING;
  await tx.delete(PortBindingLevelRow, { port_id });
  await tx.delete(BindingFailureRow, { port_id });
  await tx.delete(PortBindingRow, { port_id, status: 'INACTIVE' });
  await tx.update(PortBindingRow, { port_id }, { host, vif_type, vif_details });
}

function detailsUnderOvn(vif_details: string): string {
  const { ovs_hybrid_plug, bridge_name, ...rest } = storedObject(vif_details);
  return storedJson({
    ...rest,
    bridge_name: !bridge_name || isTrunkBridge(bridge_name) ? INTEGRATION_BRIDGE : bridge_name,
  });
}

export const portsStep: StepReader = async (session) => {
  const { bound, allSubports, limited } = await allNamed({
    bound: session.rows(
      selectFrom('ml2_port_binding_levels as level')
        .innerJoin('ml2_port_bindings as binding', (join) =>
          join.onRef('binding.port_id', '=', 'level.port_id').onRef('binding.host', '=', 'level.host'),
        )
        .innerJoin('ports', 'ports.id', 'level.port_id')
        .select(['ports.id', 'device_owner', 'binding.host', 'vnic_type', 'vif_details'])
        .where('driver', '=', OVS_DRIVER),
    ),
    allSubports: session.rows(
      selectFrom('subports')
        .innerJoin('trunks', 'trunks.id', 'trunk_id')
        .innerJoin('ml2_port_bindings as binding', 'binding.port_id', 'subports.port_id')
        .select(['subports.port_id as id', 'trunk_id', 'trunks.port_id as parent_name', 'segmentation_id as tag'])
        .select('profile')
        .where('binding.status', '=', 'ACTIVE'),
    ),
    limited: session.rows(
      selectFrom('qos_packet_rate_limit_rules')
        .select('qos_policy_id as id')
        .union(selectFrom('qos_minimum_packet_rate_rules').select('qos_policy_id as id').$narrowType<{ id: string }>()),
    ),
  });
  const subports = allSubports.filter(({ profile }) => storedObject(profile).parent_name === undefined);
  const nested = new Set(idsOf(subports));
  const bindings = bound.filter(({ id, device_owner }) => !nested.has(id) && !isNetworkDevice(device_owner));
  const rebound = new Set(idsOf(bindings));
  return {
    changes: [
      about(bindings, 'Ports are bound to the driver ovn, on the same hosts'),
      about(subports, "Subports get their parent's id and their tag in binding:profile, and no host of their own"),
    ],
    warnings: [
      about(
        bindings.filter(({ vif_details }) => storedObject(vif_details).ovs_hybrid_plug === true),
        "Ports are plugged through a Linux bridge until their servers are hard-rebooted or migrated. Remove the agent's iptables rules from their hosts",
      ),
      about(
        bindings.filter(({ vif_details }) => isTrunkBridge(storedObject(vif_details).bridge_name)),
        'Parents of trunks have no network until they are moved from their trunk bridges, as by a hard reboot',
      ),
      about(limited, 'QoS policies have packet rate rules, which OVN does not enforce'),
    ],
    blockers: [
      about(
        bindings.filter(({ vnic_type }) => vnic_type === 'smart-nic'),
        'OVN does not plug smart-nic ports: unbind them',
      ),
    ],
    async apply(tx) {
      await tx.lock(Locks.revise(PortRow, [...rebound]));
      const alike = Map.groupBy(bindings, ({ host, vif_details }) => `${host} ${vif_details}`);
      for (const group of alike.values()) {
        const { host = '', vif_details = '' } = group[0] ?? {};
        await tx.update(PortBindingRow, { port_id: idsOf(group), host }, { vif_details: detailsUnderOvn(vif_details) });
      }
      await clearHosts(tx, [...nested]);
      for (const { id, parent_name, tag } of subports) await nestPort(tx, id, { parent_name, tag });
      await tx.update(TrunkRow, { id: subports.map(({ trunk_id }) => trunk_id) }, { status: 'ACTIVE' });
      await tx.update(PortBindingLevelRow, { driver: OVS_DRIVER }, { driver: 'ovn' });
    },
  };
};
