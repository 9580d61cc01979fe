import { text } from './scalars.js';
import { Invalid, parseMember, quoted, type Type, type TypeOf } from './type.js';

export type Json = string | number | boolean | null | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function nullable<T>(type: Type<T>): Type<T | null> {
  const values = type.schema.enum as unknown[] | undefined;
  return {
    ...type,
    schema: { ...type.schema, nullable: true, ...(values && { enum: [...values, null] }) },
    parse: (value) => (value === null ? null : type.parse(value)),
  };
}

export interface ListRules {
  /** Refuses an item that appears twice, once normalised. */
  readonly unique?: boolean;
  readonly max?: number;
  /** Reads null as an empty list. */
  readonly orNull?: boolean;
}

export function list<T>(item: Type<T>, { unique = false, max = 10_000, orNull = false }: ListRules = {}): Type<T[]> {
  return {
    schema: { type: 'array', items: item.schema, ...(orNull && { nullable: true }) },
    parse(value) {
      if (value === null && orNull) return [];
      if (!Array.isArray(value)) throw new Invalid(`must be a list, not ${quoted(value)}`);
      if (value.length > max) throw new Invalid(`may hold at most ${max} items`);
      const items = value.map((each, index) => parseMember(index, item, each));
      if (unique) refuseRepeats(items);
      return items;
    },
  };
}

function refuseRepeats(items: readonly unknown[]): void {
  const seen = new Set<string>();
  for (const item of items) {
    if (seen.size === seen.add(JSON.stringify(item)).size) throw new Invalid(`holds a duplicate: ${quoted(item)}`);
  }
}

type Shape = Readonly<Record<string, Type>>;
type Parsed<S extends Shape> = { -readonly [Key in keyof S]: TypeOf<S[Key]> };

/** An object with these members and no others. */
export function object<Required extends Shape, Optional extends Shape = Required>(
  required: Required,
  optional?: Optional,
): Type<Parsed<Required> & Partial<Parsed<Optional>>> {
  const members = Object.entries<Type>({ ...required, ...optional });
  const names = members.map(([key]) => key);
  return {
    schema: {
      type: 'object',
      properties: Object.fromEntries(members.map(([key, type]) => [key, type.schema])),
      ...(Object.keys(required).length > 0 && { required: Object.keys(required) }),
    },
    parse(value) {
      if (!isRecord(value)) throw new Invalid(`must be an object, not ${quoted(value)}`);
      const unknown = Object.keys(value).find((key) => !names.includes(key));
      if (unknown !== undefined) throw new Invalid(`has no member ${quoted(unknown)}, only ${names.join(', ')}`);
      const missing = Object.keys(required).find((key) => value[key] === undefined);
      if (missing !== undefined) throw new Invalid(`lacks '${missing}'`);
      const given = members.filter(([key]) => value[key] !== undefined);
      const parsed = Object.fromEntries(given.map(([key, type]) => [key, parseMember(key, type, value[key])]));
      return parsed as Parsed<Required> & Partial<Parsed<Optional>>;
    },
  };
}

/** An object with any members, whose JSON fits in `max` characters. */
export function jsonObject(max = 4095): Type<JsonObject> {
  const storable = text(max);
  return {
    schema: { type: 'object', additionalProperties: true },
    parse(value) {
      if (!isRecord(value)) throw new Invalid(`must be an object, not ${quoted(value)}`);
      const json = JSON.stringify(value, (key, member: unknown) => {
        storable.parse(key);
        return typeof member === 'string' ? storable.parse(member) : member;
      });
      storable.parse(json);
      return value as JsonObject;
    },
  };
}
