/** What the definitions of the VPN resources share. */
import {
  ADMIN,
  either,
  MEMBER,
  nameAttribute,
  OLD_ANYONE,
  OLD_OWNER,
  ownedAttributes,
  replacing,
  standardAttributes,
} from '@deuteron/core/resources';
import type { PolicyRules } from '@deuteron/platform/policy';
import type { Type } from '@deuteron/platform/rest';

export const vpnAttributes = {
  ...ownedAttributes,
  ...nameAttribute,
  description: standardAttributes.description,
} as const;

export const LISTED = { filter: true, sort: true } as const;
export const MUTABLE = { ...LISTED, update: true } as const;

/** A reader sees none of them, since a connection shows its key. */
export function vpnRules(noun: string): PolicyRules {
  const check = either(ADMIN, MEMBER);
  return {
    [`get_${noun}`]: replacing(OLD_OWNER, check),
    [`create_${noun}`]: replacing(OLD_ANYONE, check),
    [`update_${noun}`]: replacing(OLD_OWNER, check),
    [`delete_${noun}`]: replacing(OLD_OWNER, check),
  };
}

/** Reads null as an object with no members. */
export function orEmpty<T>(type: Type<T>): Type<T> {
  return { schema: { ...type.schema, nullable: true }, parse: (value) => type.parse(value ?? {}) };
}

/** Reads null as an empty list, and a lone value as a list of it. */
export function orSingle<T>(type: Type<T[]>): Type<T[]> {
  return {
    schema: { ...type.schema, nullable: true },
    parse: (value) => type.parse(Array.isArray(value) ? value : [value ?? []].flat()),
  };
}
