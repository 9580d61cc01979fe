/** What the configured mechanism drivers can enforce, and on which ports. */
import type { Backends, MechanismDriver, PortBinding, QosSupport } from '@deuteron/core/backends';
import { isBound, type QosRule } from '@deuteron/model';

export type Plugging = Omit<PortBinding, 'profile'>;

/** The port's own driver, or any that may bind it: a port is made before its host is chosen. */
export function driversServing(backends: Backends, port: Plugging): MechanismDriver[] {
  if (!isBound(port.vif_type)) return backends.drivers.filter(({ qos }) => qos.vnicTypes.includes(port.vnic_type));
  const driver = backends.boundDriverOf(port);
  return driver?.qos.vifTypes.includes(port.vif_type) ? [driver] : [];
}

export function anyEnforces(drivers: readonly MechanismDriver[], rule: QosRule): boolean {
  return drivers.some(
    ({ qos: { ruleTypes, directions } }) =>
      ruleTypes.includes(rule.type) &&
      (!('direction' in rule) || (directions?.[rule.type]?.includes(rule.direction) ?? true)),
  );
}

/** Whether a driver enforces on the port every rule that any driver takes, and so any policy that a network may have. */
export function takesEveryRule(backends: Backends, port: Plugging): boolean {
  return driversServing(backends, port).some(({ qos }) => backends.drivers.every((other) => covers(qos, other.qos)));
}

function covers(one: QosSupport, other: QosSupport): boolean {
  return (
    one === other ||
    other.ruleTypes.every((type) => one.ruleTypes.includes(type) && one.directions?.[type] === undefined)
  );
}
