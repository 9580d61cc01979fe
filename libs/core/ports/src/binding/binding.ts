import type { JsonObject } from '@deuteron/platform/rest';

export { BINDING_FAILED, isBound, storedObject, UNBOUND } from '@deuteron/model';

/** A binding's profile and details are JSON text, and empty when they have no members. */
export function storedJson(object: JsonObject): string {
  return Object.keys(object).length > 0 ? JSON.stringify(object) : '';
}
