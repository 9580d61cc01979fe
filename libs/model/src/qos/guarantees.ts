/** Minimum rules in Placement's terms. The API asks for them, Nova allocates them, and a change of policy moves them. */
import { Destination, type Transaction } from '@deuteron/platform/database';
import { v5 as uuid5 } from 'uuid';
import type { QosRule } from './rules.js';

export const GUARANTEE_TYPES = ['minimum_bandwidth', 'minimum_packet_rate'] as const;
type GuaranteeType = (typeof GUARANTEE_TYPES)[number];

export const BANDWIDTH_CLASSES = {
  egress: 'NET_BW_EGR_KILOBIT_PER_SEC',
  ingress: 'NET_BW_IGR_KILOBIT_PER_SEC',
} as const;

export const PACKET_RATE_CLASSES = {
  any: 'NET_PACKET_RATE_KILOPACKET_PER_SEC',
  ingress: 'NET_PACKET_RATE_IGR_KILOPACKET_PER_SEC',
  egress: 'NET_PACKET_RATE_EGR_KILOPACKET_PER_SEC',
} as const;

export const TUNNEL_TRAIT = 'CUSTOM_NETWORK_TUNNEL_PROVIDER';

function customTrait(name: string): string {
  return `CUSTOM_${name.replaceAll(/[^0-9A-Za-z]+/g, '_').toUpperCase()}`;
}

export const physnetTrait = (physicalNetwork: string): string => customTrait(`PHYSNET_${physicalNetwork}`);
export const vnicTrait = (vnicType: string): string => customTrait(`VNIC_TYPE_${vnicType}`);

/** A version 5 UUID. The namespace may be any UUID, also one whose version bits are not standard. */
export function derivedUuid(namespace: string, name: string): string {
  return uuid5(name, Buffer.from(namespace.replaceAll('-', ''), 'hex'));
}

/** What one port needs from one resource provider. */
export interface Guarantee {
  readonly type: GuaranteeType;
  /** The request group's id. Neutron derives it from the rules in no fixed order, so it may have given `formerId`. */
  readonly id: string;
  readonly formerId: string;
  readonly resources: Readonly<Record<string, number>>;
}

function demandOf(rule: QosRule): [resourceClass: string, amount: number][] {
  if (rule.type === 'minimum_bandwidth') return [[BANDWIDTH_CLASSES[rule.direction], rule.min_kbps ?? 0]];
  return rule.type === 'minimum_packet_rate' ? [[PACKET_RATE_CLASSES[rule.direction], rule.min_kpps]] : [];
}

export function guaranteesOf(portId: string, rules: readonly QosRule[]): Guarantee[] {
  return GUARANTEE_TYPES.flatMap((type) => {
    const own = rules.filter((rule) => rule.type === type);
    if (own.length === 0) return [];
    const ids = own.map(({ id }) => id).sort();
    return {
      type,
      id: derivedUuid(portId, ids.join(':')),
      formerId: derivedUuid(portId, ids.toReversed().join(':')),
      resources: Object.fromEntries(own.flatMap(demandOf)),
    };
  });
}

/** Nova writes into a binding's profile, under `allocation`, which provider serves each request group. */
export function providerOf(
  { id, formerId }: Guarantee,
  profile: Readonly<Record<string, unknown>>,
): string | undefined {
  const allocation = Object(profile.allocation) as Record<string, unknown>;
  const provider = allocation[id] ?? allocation[formerId];
  return typeof provider === 'string' ? provider : undefined;
}

/** What a port needs from the provider that serves one of its guarantees. */
export interface Demand {
  readonly port_id: string;
  readonly provider: string;
  readonly resources: Readonly<Record<string, number>>;
}

/** Asks that a server's allocations on these providers be made what its ports' policies guarantee. */
export interface Reallocation {
  readonly server: string;
  readonly providers: readonly string[];
  /** The guarantees that the change makes larger, at their new size. */
  readonly grown?: readonly Demand[];
  /** Only what is missing is to be added, and nothing taken away. */
  readonly top_up?: boolean;
}

export const REALLOCATIONS = new Destination<Reallocation>('placement');

/** Capacity that is set aside for a request. It lapses by itself if the request's process dies. */
export interface Reservation {
  /** Hands it over to the guarantees that `tx` stores. Resolves to false if it has lapsed. */
  consume(tx: Transaction): Promise<boolean>;
  /** Gives back whatever no stored guarantee needs. It never rejects. */
  release(): Promise<void>;
}

/** The provider lacks the capacity, the server holds nothing on that provider, or it holds nothing at all. */
export type ReservationRefusal = 'no_capacity' | 'other_provider' | 'no_allocation';

/** The service that accounts for guarantees. An application that serves the API provides it. */
export abstract class GuaranteedCapacity {
  /** Reserves all that has `grown`, or nothing. It calls another service, so never from a transaction. */
  abstract reserve(changes: readonly Reallocation[]): Promise<Reservation | ReservationRefusal>;
}
