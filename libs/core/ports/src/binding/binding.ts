import type { SegmentRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import type { JsonObject } from '@deuteron/platform/rest';

export { BINDING_FAILED, isBound, storedObject, UNBOUND } from '@deuteron/model';

/** A binding's profile and details are JSON text, and empty when they have no members. */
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
