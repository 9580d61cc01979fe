import type { PortBinding } from '@deuteron/core/backends';
import type { JsonObject } from '@deuteron/platform/rest';
import type { Port } from '../port.resource.js';

export { BINDING_FAILED, isBound, storedObject, UNBOUND } from '@deuteron/model';

/** A binding's profile and details are JSON text, and empty when they have no members. */
export function storedJson(object: JsonObject): string {
  return Object.keys(object).length > 0 ? JSON.stringify(object) : '';
}

/** A port's active binding, as `Backends.driverOf` takes it. */
export function bindingOfPort(port: Port): PortBinding {
  const [driver] = Object.values(Object(port['binding:vif_details'].bound_drivers) as Record<number, string>);
  return {
    driver,
    vif_type: port['binding:vif_type'],
    vnic_type: port['binding:vnic_type'],
    profile: port['binding:profile'],
  };
}
