import type { SegmentRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import type { JsonObject } from '@deuteron/platform/rest';

export const UNBOUND = 'unbound';
export const BINDING_FAILED = 'binding_failed';

export function isBound(vifType: string): boolean {
  return vifType !== UNBOUND && vifType !== BINDING_FAILED;
}

/** A binding's profile and details are JSON text, and empty when they have no members. */
export function storedObject(json: string | null): JsonObject {
  return json ? (JSON.parse(json) as JsonObject) : {};
}

export function storedJson(object: JsonObject): string {
  return Object.keys(object).length > 0 ? JSON.stringify(object) : '';
}

/** Where and how a port is wanted. An empty host leaves it unbound. */
export interface BindRequest {
  readonly port_id: string;
  readonly network_id: string;
  readonly host: string;
  readonly vnic_type: string;
  readonly profile: JsonObject;
}

export interface Bound {
  readonly vif_type: string;
  readonly vif_details: JsonObject;
  readonly segment_id: string;
}

export interface Refused {
  /** For an operator: what is missing, as the end of a sentence. */
  readonly refusal: string;
}

/** One way to plug ports. It decides from SQL alone, inside the request's transaction. */
export interface MechanismDriver {
  /** As `[ml2] mechanism_drivers` names it. */
  readonly name: string;
  bind(session: Session, request: BindRequest, segments: readonly SegmentRow[]): Promise<Bound | Refused>;
}
