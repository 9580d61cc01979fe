import type { SegmentRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import type { JsonObject } from '@deuteron/platform/rest';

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

/** A card in switchdev mode takes its rules from the host's switch, so its ports do not bypass the switch. */
export function isOffloaded({ profile: { capabilities } }: Pick<BindRequest, 'profile'>): boolean {
  return Array.isArray(capabilities) && capabilities.includes('switchdev');
}
