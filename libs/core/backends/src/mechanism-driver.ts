import type { Alias } from '@deuteron/core/extensions';
import type { QosRuleType, SegmentRow } from '@deuteron/model';
import type { Condition, Session, Sql } from '@deuteron/platform/database';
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

/** What decides whose a port is. `driver` is that of its first binding level, if it has one. */
export interface PortBinding extends Pick<BindRequest, 'vnic_type' | 'profile'> {
  readonly vif_type: string;
  readonly driver: string | null | undefined;
}

export interface QosSupport {
  /** As the details of a rule type show it. */
  readonly name: string;
  /** Of the driver's ports, rules reach the bound ones of these VIF types, and the unbound ones of these VNIC types. */
  readonly vifTypes: readonly string[];
  readonly vnicTypes: readonly string[];
  readonly ruleTypes: readonly QosRuleType[];
  /** For the types that it does not take in every direction. */
  readonly directions?: Partial<Record<QosRuleType, readonly string[]>>;
  /** Its rule types are listed only while `[ml2] extension_drivers` names qos. */
  readonly needsExtensionDriver?: boolean;
}

/** For a driver whose hosts are in zones of their own, which then stand in for those of the DHCP and L3 agents. */
export interface ZoneSupport {
  /** What must be in a zone for it to exist, such as `gateway chassis`. */
  readonly member: string;
  read(session: Session): Promise<string[]>;
  /** The zones of the network `t`, as a JSON list. */
  readonly ofNetwork: Sql<string | null>;
}

/** One way to plug ports. It decides from SQL alone, inside the request's transaction. */
export interface MechanismDriver {
  /** As `[ml2] mechanism_drivers` and the binding levels name it. */
  readonly name: string;
  readonly vifTypes: readonly string[];
  readonly segmentTypes: readonly string[];
  readonly qos: QosSupport;
  /** Whether a trunk on one of its ports takes effect at once, also under a running guest. */
  readonly trunks: boolean;
  /** Which of the `dependsOnBackend` extensions it serves. */
  readonly aliases?: readonly Alias[];
  readonly zones?: ZoneSupport;
  /** For a driver whose hosts do not report over RPC: holds once they have been read for the first time. */
  readonly hostsKnown?: Condition;
  /** Whether it takes this kind of port at all, on any host. */
  plugs(port: Pick<BindRequest, 'vnic_type' | 'profile'>): boolean;
  /** It is given only the segments of its `segmentTypes`. They are still being read, so its own reads share that round trip. */
  bind(session: Session, request: BindRequest, carried: Promise<readonly SegmentRow[]>): Promise<Bound | Refused>;
  /** Whether one of its ports may send from the MAC address of an allowed pair, which is not the port's own. */
  allowsOtherMac?(macAddress: string, ipAddress: string): boolean;
}

/** A card in switchdev mode takes its rules from the host's switch, so its ports do not bypass the switch. */
export function isOffloaded({ profile: { capabilities } }: Pick<BindRequest, 'profile'>): boolean {
  return Array.isArray(capabilities) && capabilities.includes('switchdev');
}
